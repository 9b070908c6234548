package dev.berth.importer.yarn;

import dev.berth.importer.Acl;
import dev.berth.importer.InvalidImport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue of YARN's tree, and the way to its settings. */
final class YarnQueue {
  static final String SUBMIT = "acl_submit_applications";
  private static final int DEEPEST = 100;

  final String name;
  final String path;
  final @Nullable YarnQueue parent;
  final List<YarnQueue> children = new ArrayList<>();
  final Acl ownAcl;

  /** A match on the queue or on any ancestor lets a user submit. */
  final Acl acl;

  private final Settings settings;

  private YarnQueue(String name, @Nullable YarnQueue parent, Settings settings) {
    this.name = name;
    this.path = parent == null ? name : parent.path + "." + name;
    this.parent = parent;
    this.settings = settings;
    this.ownAcl =
        settings
            .useEvenIfBlank(key(SUBMIT))
            .map(YarnQueue::parseAcl)
            .orElse(parent == null ? Acl.EVERYONE : Acl.NOBODY);
    this.acl = parent == null ? ownAcl : parent.acl.or(ownAcl);
  }

  static YarnQueue readTree(String file, Settings settings) {
    YarnQueue root = new YarnQueue("root", null, settings);
    root.readChildren(0);
    if (root.isLeaf()) {
      throw new InvalidImport(
          "%s: %s names no queue. Is this capacity-scheduler.xml?"
              .formatted(file, root.key("queues")));
    }
    return root;
  }

  private void readChildren(int depth) {
    Optional<Setting> list = use("queues");
    Set<String> seen = new HashSet<>();
    for (String child : list.map(Setting::items).orElse(List.of())) {
      if (child.contains(".") || !seen.add(child)) {
        throw list.orElseThrow()
            .invalid(child + (child.contains(".") ? " has a dot in it" : " is listed twice"));
      }
      if (depth == DEEPEST) {
        throw list.orElseThrow().invalid("the tree is over " + DEEPEST + " levels deep");
      }
      YarnQueue queue = new YarnQueue(child, this, settings);
      children.add(queue);
      queue.readChildren(depth + 1);
    }
  }

  /** Users come before the first space, and groups after it. */
  private static Acl parseAcl(Setting setting) {
    String text = setting.raw();
    if (text.chars().anyMatch(c -> c != ' ' && Character.isSpaceChar(c))) {
      throw setting.invalid(
          "it has a no-break or wide space. Only a plain one parts users from groups");
    }
    int space = text.indexOf(' ');
    String users = space < 0 ? text : text.substring(0, space);
    String groups = space < 0 ? "" : text.substring(space + 1);
    return users.strip().equals("*") || groups.strip().equals("*")
        ? Acl.EVERYONE
        : new Acl(false, Set.copyOf(Setting.items(users)), Set.copyOf(Setting.items(groups)));
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isRoot() {
    return parent == null;
  }

  /** The parent, unless that is the root, for which there is no Queue. */
  Optional<YarnQueue> importedParent() {
    return Optional.ofNullable(parent).filter(above -> !above.isRoot());
  }

  /** This queue and all below it, parents first. */
  List<YarnQueue> subtree() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(c -> c.subtree().stream()))
        .toList();
  }

  /** This queue, then its ancestors. */
  List<YarnQueue> lineage() {
    List<YarnQueue> lineage = new ArrayList<>();
    for (YarnQueue queue = this; queue != null; queue = queue.parent) {
      lineage.add(queue);
    }
    return lineage;
  }

  String key(String suffix) {
    return Settings.PREFIX + path + "." + suffix;
  }

  Optional<Setting> use(String suffix) {
    return settings.use(key(suffix));
  }

  Optional<Setting> peek(String suffix) {
    return settings.peek(key(suffix));
  }

  /** Its own, else the nearest ancestor's. */
  Optional<Setting> inherited(String suffix) {
    Optional<Setting> above = parent == null ? Optional.empty() : parent.inherited(suffix);
    return use(suffix).or(() -> above);
  }

  /** Its own, else the one for all queues. */
  Optional<Setting> ownOrGlobal(String suffix) {
    Optional<Setting> global = settings.use(Settings.PREFIX + suffix);
    return use(suffix).or(() -> global);
  }
}
