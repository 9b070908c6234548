package dev.berth.simulator.cluster;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * kube-scheduler's filters for host ports, pod affinity and spread. Each reads all the other seats.
 */
public final class PeerFilters {
  public static final String HOSTNAME = "kubernetes.io/hostname";

  private final Facts facts;

  public PeerFilters(Facts facts) {
    this.facts = facts;
  }

  /** Whether the pod has a rule that reaches beyond its node. */
  public static boolean applyTo(PodInfo pod) {
    return dependOnOrder(pod) || !pod.spec().constraints().antiAffinity().isEmpty();
  }

  /** Whether it matters which pods were bound before this one. */
  public static boolean dependOnOrder(PodInfo pod) {
    Constraints rules = pod.spec().constraints();
    return !rules.affinity().isEmpty() || !rules.spread().isEmpty();
  }

  /** Simulated ports are on every address. */
  public boolean isPortTaken(Seat seat, List<Seat> others) {
    return others.stream()
        .filter(other -> other.node().equals(seat.node()))
        .anyMatch(
            other -> !Collections.disjoint(seat.rules().hostPorts(), other.rules().hostPorts()));
  }

  /** By the anti-affinity of either. */
  public boolean isRepelled(Seat seat, List<Seat> others) {
    for (Seat other : others) {
      if (repels(seat, other) || repels(other, seat)) {
        return true;
      }
    }
    return false;
  }

  private boolean repels(Seat seat, Seat other) {
    for (Constraints.PeerTerm term : seat.rules().antiAffinity()) {
      if (selects(term.pods(), other.pod()) && areNear(seat, other, term.topologyKey())) {
        return true;
      }
    }
    return false;
  }

  /** The first pod of a group that attracts itself needs only the labels. */
  public boolean isAttracted(Seat seat, List<Seat> others) {
    for (Constraints.PeerTerm term : seat.rules().affinity()) {
      String key = term.topologyKey();
      List<Seat> attractors =
          others.stream()
              .filter(other -> attracts(other.pod(), seat) && labelOf(other.node(), key) != null)
              .toList();
      if (attractors.isEmpty()
          ? labelOf(seat.node(), key) == null || !attracts(seat.pod(), seat)
          : attractors.stream().noneMatch(other -> areNear(seat, other, key))) {
        return false;
      }
    }
    return true;
  }

  private static boolean attracts(PodInfo pod, Seat seat) {
    return seat.rules().affinity().stream().allMatch(term -> selects(term.pods(), pod));
  }

  public boolean keepsSpread(Seat seat, List<Seat> others) {
    return seat.rules().spread().stream().allMatch(spread -> keeps(spread, seat, others));
  }

  private boolean keeps(Constraints.Spread spread, Seat seat, List<Seat> others) {
    Map<String, Long> counts = new HashMap<>();
    for (NodeInfo node : facts.nodes()) {
      if (node.labels().containsKey(spread.topologyKey())
          && (!spread.honorsNodeAffinity() || seat.rules().selects(node))
          && (!spread.honorsTaints() || seat.rules().toleratesHardTaints(node))) {
        long there =
            others.stream()
                .filter(other -> other.node().equals(node.name()) && Pods.isLive(other.pod()))
                .filter(other -> selects(spread.pods(), other.pod()))
                .count();
        counts.merge(node.labels().get(spread.topologyKey()), there, Long::sum);
      }
    }
    Long own = counts.get(labelOf(seat.node(), spread.topologyKey()));
    return own != null
        && own + (selects(spread.pods(), seat.pod()) ? 1 : 0)
            <= spread.maxSkew()
                + (counts.size() < spread.minDomains() ? 0 : Collections.min(counts.values()));
  }

  /** A simulated selector lists its namespaces, or takes all. */
  public static boolean selects(Constraints.PodSelector selector, PodInfo pod) {
    return selector.labels().matches(pod.labels())
        && (selector.namespaceLabels().equals(LabelSelector.EVERYTHING)
            || selector.namespaces().contains(pod.ref().namespace()));
  }

  private boolean areNear(Seat seat, Seat other, String key) {
    String domain = labelOf(seat.node(), key);
    return domain != null && domain.equals(labelOf(other.node(), key));
  }

  private @Nullable String labelOf(String name, String key) {
    NodeInfo node = facts.node(name);
    return node == null ? null : node.labels().get(key);
  }
}
