package dev.berth.core.volumes;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.storage.Reach;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what a node can reach without reading it all, for clusters with local disks. */
final class LabelIndex<T> {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  /** Where a term is filed that names no value of any label. */
  private static final Requirement UNFILED = Requirement.equalTo("", "");

  private final Function<T, Reach> reach;
  private final Comparator<T> order;
  private final Map<String, Map<String, Set<T>>> byLabel = new HashMap<>();

  LabelIndex(Function<T, Reach> reach, Comparator<T> order) {
    this.reach = reach;
    this.order = order;
  }

  boolean isEmpty() {
    return byLabel.isEmpty();
  }

  void add(T item) {
    for (Requirement label : labelsOf(item)) {
      for (String value : label.values()) {
        byLabel
            .computeIfAbsent(label.key(), unused -> new HashMap<>())
            .computeIfAbsent(value, unused -> new TreeSet<>(order))
            .add(item);
      }
    }
  }

  void remove(T item) {
    for (Requirement label : labelsOf(item)) {
      Map<String, Set<T>> byValue = byLabel.get(label.key());
      if (byValue != null) {
        for (String value : label.values()) {
          byValue.computeIfPresent(
              value, (unused, items) -> items.remove(item) && items.isEmpty() ? null : items);
        }
        if (byValue.isEmpty()) {
          byLabel.remove(label.key());
        }
      }
    }
  }

  /** The first in order that the node reaches, among those that are wanted. */
  @Nullable T first(NodeInfo node, Predicate<T> wanted) {
    T best = null;
    for (Map.Entry<String, Map<String, Set<T>>> label : byLabel.entrySet()) {
      String value = node.labels().getOrDefault(label.getKey(), "");
      for (T item : label.getValue().getOrDefault(value, Set.of())) {
        if (wanted.test(item) && reach.apply(item).includes(node)) {
          best = best == null || order.compare(item, best) < 0 ? item : best;
          break;
        }
      }
    }
    return best;
  }

  /** For each term, one label that a node must have. The host's rules out most. */
  private List<Requirement> labelsOf(T item) {
    return reach.apply(item).terms().stream()
        .map(
            term ->
                term.requirements().stream()
                    .filter(test -> test.operator() == Requirement.Operator.IN)
                    .min(Comparator.comparing(test -> !test.key().equals(HOSTNAME)))
                    .orElse(UNFILED))
        .toList();
  }
}
