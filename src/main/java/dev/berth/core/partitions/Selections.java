package dev.berth.core.partitions;

import static java.util.stream.Collectors.toCollection;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Topology;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which partitions have a node that a pod's selectors match. Cordoned nodes count too, so that
 * maintenance changes no pod's partition.
 */
public final class Selections {
  /** Selectors are read outside any search's budget. */
  private static final int MOST_TESTS = 32;

  private record Member(NodeInfo info, String partition) {
    boolean isLike(@Nullable Member other) {
      return other != null
          && partition.equals(other.partition)
          && info.labels().equals(other.info.labels());
    }
  }

  // Empty while no Partition is declared.
  private Map<String, Member> nodes = Map.of();
  // For each set of selectors, how many nodes it matches in each partition that has any.
  private final Map<List<NodeSelector>, Map<String, Integer>> matches = new HashMap<>();

  /** The open partitions that the pods' selectors all match. Empty if none has a selector. */
  Set<String> partitionsFor(List<Constraints> pods, Predicate<String> open) {
    Set<String> common = null;
    for (Constraints pod : pods) {
      if (!nodes.isEmpty() && !pod.nodeSelectors().isEmpty() && isSmall(pod)) {
        Set<String> own = matches.computeIfAbsent(pod.nodeSelectors(), this::count).keySet();
        if (common == null) {
          common = own.stream().filter(open).collect(toCollection(HashSet::new));
        } else {
          common.retainAll(own);
        }
      }
    }
    return common == null ? Set.of() : common;
  }

  private static boolean isSmall(Constraints pod) {
    return pod.sizeOfNodeRules() - pod.onAnyNode().sizeOfNodeRules() <= MOST_TESTS;
  }

  private Map<String, Integer> count(List<NodeSelector> selectors) {
    Map<String, Integer> counts = new HashMap<>();
    nodes.values().forEach(node -> add(counts, selectors, node, 1));
    return counts;
  }

  private static void add(
      Map<String, Integer> counts, List<NodeSelector> selectors, Member node, int sign) {
    for (NodeSelector selector : selectors) {
      if (!selector.matches(node.info())) {
        return;
      }
    }
    counts.merge(node.partition(), sign, (sum, more) -> sum + more == 0 ? null : sum + more);
  }

  /** Takes in the nodes as they are now. Returns whether any answer may have changed. */
  public boolean follow(Topology topology) {
    Map<String, Member> before = nodes;
    Map<String, Member> after = new HashMap<>();
    if (!topology.partitions().declared().isEmpty()) {
      for (Node node : topology.nodes()) {
        after.put(node.name(), new Member(node.info(), node.partition().name()));
      }
    }
    nodes = after;
    if (before.isEmpty() || after.isEmpty()) {
      matches.clear();
      return before.isEmpty() != after.isEmpty();
    }
    List<Member> gone = missing(before, after);
    List<Member> come = missing(after, before);
    boolean changed = false;
    for (Map.Entry<List<NodeSelector>, Map<String, Integer>> known : matches.entrySet()) {
      Set<String> partitions = Set.copyOf(known.getValue().keySet());
      gone.forEach(node -> add(known.getValue(), known.getKey(), node, -1));
      come.forEach(node -> add(known.getValue(), known.getKey(), node, 1));
      changed |= !partitions.equals(known.getValue().keySet());
    }
    return changed;
  }

  private static List<Member> missing(Map<String, Member> these, Map<String, Member> among) {
    return these.values().stream()
        .filter(node -> !node.isLike(among.get(node.info().name())))
        .toList();
  }

  /** Drops what is kept if it is more than that. Returns whether it did: ask again for each pod. */
  public boolean forgetAbove(int most) {
    boolean tooMany = matches.size() > most;
    if (tooMany) {
      matches.clear();
    }
    return tooMany;
  }
}
