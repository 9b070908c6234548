package dev.berth.importer.yarn;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Keys;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Node labels as Partitions, with each queue's access to them and its shares of them. */
final class YarnLabels {
  static final String ACCESSIBLE = "accessible-node-labels";
  private static final String DEFAULT_LABEL = "default-node-label-expression";
  private static final String ALL = "*";

  private record Label(String partition, YarnShares shares) {}

  private final Settings settings;
  private final Import result;
  private final Set<String> known = new TreeSet<>();
  private final Map<String, Label> labels = new TreeMap<>();

  /** {@code sharesOf} reads the capacities of a label, for the queues that may use it. */
  YarnLabels(
      YarnQueue root,
      Settings settings,
      Import result,
      BiFunction<String, Predicate<YarnQueue>, YarnShares> sharesOf) {
    this.settings = settings;
    this.result = result;
    for (YarnQueue queue : root.subtree()) {
      listed(queue).ifPresent(known::addAll);
      queue.peek(DEFAULT_LABEL).ifPresent(label -> known.add(label.text()));
      for (String suffix : List.of(".capacity", ".maximum-capacity")) {
        known.addAll(settings.between(queue.key(ACCESSIBLE + "."), suffix));
      }
    }
    known.remove(ALL);
    Names names = new Names();
    for (String label : known) {
      YarnShares shares = sharesOf.apply(label, queue -> accessible(queue).contains(label));
      labels.put(label, new Label(names.claim(label), shares));
      // The root's share can be nothing else.
      for (String suffix : List.of(".capacity", ".maximum-capacity")) {
        String key = ACCESSIBLE + "." + label + suffix;
        root.peek(key)
            .filter(it -> it.text().matches("100(\\.0*)?"))
            .ifPresent(it -> root.use(key));
      }
    }
  }

  void writePartitions() {
    labels.forEach(
        (label, it) -> {
          ObjectNode spec = result.addPartition(it.partition(), label);
          spec.putObject("nodeSelector")
              .putObject("matchLabels")
              .put(Keys.PARTITION, it.partition());
          spec.put("mode", "Exclusive");
          result.note(
              "Label the nodes that have YARN's label %s: kubectl label node NODE %s=%s"
                  .formatted(label, Keys.PARTITION, it.partition()));
        });
    if (!labels.isEmpty()) {
      result.note(
          "These files do not say which node labels are exclusive, so every Partition is. Set mode:"
              + " Lendable where yarn cluster --list-node-labels shows exclusivity=false");
      result.note(
          "Access to all node labels became access to those that the file names. For any other, add"
              + " a Partition and list it in the Queues");
    }
  }

  /** Access and the default are inherited here too, but a queue that has shares lists them all. */
  void writeTo(ObjectNode spec, YarnQueue queue) {
    Set<String> own = accessible(queue);
    listed(queue).orElse(List.of()).stream()
        .filter(label -> !label.equals(ALL) && !own.contains(label))
        .forEach(
            label ->
                result.leaveOut(
                    queue.key(ACCESSIBLE) + ": " + label,
                    "The queue's parent has no access to this label"));
    ArrayNode shares = spec.arrayNode();
    labels.forEach(
        (label, it) -> {
          if (own.contains(label)) {
            ObjectNode share = shares.addObject().put("name", it.partition());
            if (queue.subtree().stream().anyMatch(under -> it.shares().of(under).guaranteesAny())) {
              YarnShares.write(share, "guarantee", it.shares().of(queue).guarantee);
            }
            YarnShares.write(share, "max", it.shares().of(queue).max);
          }
        });
    if (!own.equals(queue.importedParent().map(this::accessible).orElse(Set.of()))
        || shares.valueStream().anyMatch(share -> share.size() > 1)) {
      spec.set("partitions", shares);
    }
    String partition = defaultPartition(queue);
    if (!partition.equals(
        queue.importedParent().map(this::defaultPartition).orElse(Names.DEFAULT))) {
      spec.put("defaultPartition", partition);
    }
  }

  /** The weights that the children of {@code parent} leave to nobody, as a Queue's partitions. */
  void writeUnassigned(ObjectNode spec, YarnQueue parent) {
    for (Label label : labels.values()) {
      Map<String, String> weights = label.shares().of(parent).unassigned;
      if (!weights.isEmpty()) {
        YarnShares.write(
            spec.withArrayProperty("partitions").addObject().put("name", label.partition()),
            "guarantee",
            weights);
      }
    }
  }

  boolean leavesUnassigned(YarnQueue parent) {
    return labels.values().stream().anyMatch(it -> !it.shares().of(parent).unassigned.isEmpty());
  }

  /** The root may use every label, whatever it lists, and no queue more than its parent. */
  private Set<String> accessible(YarnQueue queue) {
    Set<String> own = new TreeSet<>(known);
    for (YarnQueue at : queue.lineage()) {
      if (!at.isRoot()) {
        listed(at).filter(list -> !list.contains(ALL)).ifPresent(own::retainAll);
      }
    }
    return own;
  }

  /** A blank value lists none, where no value at all inherits. */
  private Optional<List<String>> listed(YarnQueue queue) {
    return settings.useEvenIfBlank(queue.key(ACCESSIBLE)).map(Setting::items);
  }

  private String defaultPartition(YarnQueue queue) {
    Set<String> usable = accessible(queue);
    Optional<Setting> own = queue.use(DEFAULT_LABEL);
    if (own.isPresent() && !own.get().text().equals(ALL) && !usable.contains(own.get().text())) {
      throw own.get().invalid("the queue has no access to this label");
    }
    return queue.lineage().stream()
        .flatMap(at -> settings.useEvenIfBlank(at.key(DEFAULT_LABEL)).stream())
        .findFirst()
        .map(Setting::text)
        .filter(usable::contains)
        .map(labels::get)
        .map(Label::partition)
        .orElse(Names.DEFAULT);
  }
}
