package dev.berth.core.placement.fit;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where one pod would break the spread or the affinity of a pod that has a hold. kube-scheduler
 * checks those only when it binds, so whichever of the two came second would lose. A snapshot.
 */
final class HeldPeers {
  private record Bar(String key, Predicate<Node> covers) {}

  private final Pod pod;
  private final ClusterState state;
  private final List<Bar> bars = new ArrayList<>(0);

  HeldPeers(Pod pod, ClusterState state) {
    this.pod = pod;
    this.state = state;
    for (Map.Entry<Constraints, Set<Pod>> group : state.index().heldByRules().entrySet()) {
      Constraints rules = group.getKey();
      if (concern(rules, pod, state.index())) {
        rules.spread().stream()
            .filter(spread -> state.index().matches(spread.pods(), pod))
            .forEach(spread -> keepSpread(rules, spread, group.getValue()));
        keepAffinity(rules, group.getValue());
      }
    }
  }

  static boolean applyTo(Pod pod, PodIndex index) {
    index.work().spend(index.heldByRules().size());
    for (Constraints rules : index.heldByRules().keySet()) {
      if (concern(rules, pod, index)) {
        return true;
      }
    }
    return false;
  }

  /** A pod that keeps the same rules itself cannot break them for another. */
  private static boolean concern(Constraints rules, Pod pod, PodIndex index) {
    return (attracts(pod, rules, index)
            || rules.spread().stream().anyMatch(spread -> index.matches(spread.pods(), pod)))
        && !rules.equals(pod.constraints());
  }

  private static boolean attracts(Pod pod, Constraints rules, PodIndex index) {
    return !rules.affinity().isEmpty()
        && rules.affinity().stream().allMatch(term -> index.matches(term.pods(), pod));
  }

  @Nullable Objection objectionTo(Node node) {
    for (Bar bar : bars) {
      if (bar.covers().test(node)) {
        return new Objection(Misfit.HELD_PEER, bar.key());
      }
    }
    return null;
  }

  /** A domain that has too many already is lost to the held pod, whatever this one does. */
  private void keepSpread(Constraints rules, Constraints.Spread spread, Set<Pod> held) {
    SpreadCount count = new SpreadCount(rules, spread, pod, state, Horizon.SOON);
    Set<String> full = new HashSet<>();
    state.work().spend(3L * held.size());
    for (Pod other : held) {
      String domain = count.domainOf(requireNonNull(other.node()));
      if (domain != null && count.placesLeftIn(domain) == 0) {
        full.add(domain);
      }
    }
    if (!full.isEmpty()) {
      bars.add(
          new Bar(
              count.key(), node -> full.contains(count.domainOf(node)) && count.takesPart(node)));
    }
  }

  /** The first pods of a group may go anywhere only while no other pod attracts them. */
  private void keepAffinity(Constraints rules, Set<Pod> held) {
    PodIndex index = state.index();
    Pod first = held.stream().filter(it -> attracts(it, rules, index)).findFirst().orElse(null);
    if (first == null || !attracts(pod, rules, index) || isAttractedFromOutside(rules, held)) {
      return;
    }
    Map<String, String> there = requireNonNull(first.node()).info().labels();
    List<String> keys = rules.affinity().stream().map(Constraints.PeerTerm::topologyKey).toList();
    for (String key : keys) {
      String domain = there.get(key);
      if (domain != null) {
        bars.add(
            new Bar(
                key, node -> hasAny(keys, node) && !domain.equals(node.info().labels().get(key))));
      }
    }
  }

  private boolean isAttractedFromOutside(Constraints rules, Set<Pod> held) {
    return state.index().matching(rules.affinity().get(0).pods()).stream()
        .anyMatch(
            other ->
                other.node() != null
                    && !other.equals(pod)
                    && !other.isLeaving()
                    && !held.contains(other)
                    && attracts(other, rules, state.index()));
  }

  /** A pod on a node with none of the keys attracts nobody. */
  private static boolean hasAny(List<String> keys, Node node) {
    return keys.stream().anyMatch(node.info().labels()::containsKey);
  }
}
