package dev.berth.importer.yarn;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.importer.Identities;
import dev.berth.importer.Identities.Namespace;
import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.importer.Names;
import dev.berth.kube.resources.MappingSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Plays YARN's mappings through for each namespace. A rule in Berth gives access, whereas YARN goes
 * on to check the ACL. So those whom YARN would have refused are sent to a stopped queue.
 */
final class YarnMappings {
  private static final String KEY = Settings.PREFIX + "queue-mappings";
  private static final String ANYBODY = "%user";

  /** One of a namespace whose users are not named. No name is empty. */
  private static final String SOMEBODY = "";

  private static final Namespace OTHERS = new Namespace("", new TreeSet<>(), new TreeSet<>());

  private record Rule(boolean ofGroup, String source, String target) {
    boolean matches(String user, Namespace namespace) {
      return ofGroup
          ? namespace.groups().contains(source)
          : source.equals(ANYBODY) || source.equals(user);
    }

    String text() {
      return "%s: %s:%s:%s".formatted(KEY, ofGroup ? "g" : "u", source, target);
    }
  }

  private final Settings settings;
  private final QueueNames names;
  private final Identities identities;
  private final Import result;
  private final List<Rule> rules = new ArrayList<>();
  private @Nullable String stoppedQueue;

  YarnMappings(Settings settings, QueueNames names, Identities identities, Import result) {
    this.settings = settings;
    this.names = names;
    this.identities = identities;
    this.result = result;
  }

  void writeTo(ObjectNode policy) {
    if (!names.hasDefault()) {
      stoppedQueue = Names.DEFAULT;
      result.addStoppedQueue(Names.DEFAULT);
      result.note(
          "YARN had no default queue that is open to all, so Berth's is stopped: a pod needs a"
              + " mapping or the label berth.dev/queue");
    }
    boolean override = settings.isOn(KEY + "-override.enable");
    Optional<Setting> format = settings.peek(Settings.PREFIX + "mapping-rule-format");
    ArrayNode written = policy.arrayNode();
    if (format.filter(setting -> setting.oneOf("legacy", "json").equals("json")).isPresent()) {
      written.addObject().put("queue", stoppedQueue()).putObject("namespaceSelector");
      result.note(
          "Mapping rules in JSON are not imported, and they may refuse people. So every namespace is"
              + " mapped to the stopped queue %s until you write the rules"
                  .formatted(stoppedQueue()));
    } else {
      settings.use(Settings.PREFIX + "mapping-rule-format");
      settings.use(KEY).ifPresent(list -> list.items().forEach(item -> read(list, item)));
      writeRules(written);
    }
    if (written.size() > MappingSettings.MOST_RULES) {
      throw new InvalidImport(
          "%s maps %d namespaces, and a policy has at most %d rules"
              .formatted(KEY, written.size(), MappingSettings.MOST_RULES));
    }
    if (!written.isEmpty() || override) {
      ObjectNode mappings = policy.putObject("mappings").put("override", override);
      if (!written.isEmpty()) {
        mappings.set("rules", written);
      }
    }
  }

  private void read(Setting list, String item) {
    List<String> parts = Arrays.stream(item.split(":", -1)).map(String::strip).toList();
    if (parts.size() != 3 || parts.contains("") || !Set.of("u", "g").contains(parts.get(0))) {
      throw list.invalid(item + " is neither u:user:queue nor g:group:queue");
    }
    Rule rule = new Rule(parts.get(0).equals("g"), parts.get(1), parts.get(2));
    if (!rule.target().contains("%") && leaf(rule.target()).isEmpty()) {
      throw list.invalid(rule.target() + " does not name exactly one leaf queue");
    }
    if (rule.target().replace(ANYBODY, "").contains("%")) {
      result.leaveOut(rule.text(), "A namespace has no primary or secondary group");
    }
    if (rule.ofGroup()
        ? !identities.knowsGroup(rule.source())
        : !rule.source().equals(ANYBODY) && !identities.knowsUser(rule.source())) {
      result.leaveOut(rule.text(), Identities.UNKNOWN);
    }
    rules.add(rule);
  }

  private void writeRules(ArrayNode written) {
    for (Namespace namespace : identities.namespaces()) {
      queueOf(namespace)
          .ifPresent(
              queue -> written.addObject().put("namespace", namespace.name()).put("queue", queue));
    }
    queueOf(OTHERS)
        .ifPresent(queue -> written.addObject().put("queue", queue).putObject("namespaceSelector"));
  }

  private Optional<String> queueOf(Namespace namespace) {
    Set<String> users = namespace.users().isEmpty() ? Set.of(SOMEBODY) : namespace.users();
    if (users.stream().allMatch(user -> firstRule(user, namespace).isEmpty())) {
      return Optional.empty();
    }
    List<Optional<YarnQueue>> targets =
        users.stream().map(user -> target(user, namespace)).distinct().toList();
    if (targets.size() > 1) {
      return refuse(namespace, "its users are mapped to different queues");
    }
    if (targets.get(0).isEmpty()) {
      return refuse(namespace, "its mapping leads to no leaf that is known");
    }
    YarnQueue queue = targets.get(0).get();
    return namespace.isAdmittedBy(queue.acl)
        ? Optional.of(names.of(queue))
        : refuse(namespace, "it is mapped to " + queue.path + ", whose ACL does not admit it");
  }

  private Optional<YarnQueue> target(String user, Namespace namespace) {
    return firstRule(user, namespace)
        .map(Rule::target)
        .or(() -> Optional.of(Names.DEFAULT))
        .filter(target -> !user.equals(SOMEBODY) || !target.contains(ANYBODY))
        .flatMap(target -> leaf(target.replace(ANYBODY, user)));
  }

  private Optional<Rule> firstRule(String user, Namespace namespace) {
    return rules.stream().filter(rule -> rule.matches(user, namespace)).findFirst();
  }

  private Optional<YarnQueue> leaf(String reference) {
    return names
        .find(reference)
        .or(() -> names.find("root." + reference))
        .filter(YarnQueue::isLeaf);
  }

  private Optional<String> refuse(Namespace namespace, String cause) {
    result.note(
        "Pods of %s go to the stopped queue %s: %s"
            .formatted(
                namespace.equals(OTHERS) ? "other namespaces" : "namespace " + namespace.name(),
                stoppedQueue(),
                cause));
    return Optional.of(stoppedQueue());
  }

  private String stoppedQueue() {
    if (stoppedQueue == null) {
      stoppedQueue = names.claim("refused");
      result.addStoppedQueue(stoppedQueue);
    }
    return stoppedQueue;
  }
}
