package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.DomainCounts;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Required pod affinity, anti-affinity and spread for one pod, as kube-scheduler judges them, with
 * held pods counted as placed. Make a new one after a change.
 */
final class PeerRules {
  /** More pods than this with one term are counted once for a whole search. */
  private static final int CROWD = 16;

  private final Pod pod;
  private final PodIndex index;
  private final Horizon horizon;
  // Label key to label values.
  private final Map<String, Set<String>> forbidden = new HashMap<>();
  private final List<Near> repellers = new ArrayList<>();
  private final List<Near> attractors = new ArrayList<>();
  private final List<Skew> skews = new ArrayList<>();
  private final HeldPeers heldPeers;

  /** {@code places} is 1 if the pod counts towards its own spread, else 0. */
  private record Skew(SpreadCount count, int places) {}

  /** The pods that one term is about. */
  private record Near(Constraints.PeerTerm term, DomainCounts pods) {}

  PeerRules(Pod pod, ClusterState state, Horizon horizon) {
    this.pod = pod;
    this.index = state.index();
    this.horizon = horizon;
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      repellers.add(
          near(
              List.of(term, horizon),
              term,
              () -> index.matching(term.pods()),
              other -> horizon.sees(other) && index.matches(term.pods(), other)));
    }
    index.repelling(pod).forEach(entry -> keepFromCarriers(entry.getKey(), entry.getValue()));
    List<Constraints.PeerTerm> affinity = pod.constraints().affinity();
    for (Constraints.PeerTerm term : affinity) {
      attractors.add(
          near(
              List.of(term, affinity),
              term,
              () -> index.matching(term.pods()),
              other -> !other.isLeaving() && meetsAllAffinityTerms(other)));
    }
    for (Constraints.Spread spread : pod.constraints().spread()) {
      SpreadCount count = new SpreadCount(pod.constraints(), spread, pod, state, horizon);
      skews.add(new Skew(count, index.matches(spread.pods(), pod) ? 1 : 0));
    }
    heldPeers = new HeldPeers(pod, state);
  }

  static boolean applyTo(Pod pod, PodIndex index) {
    Constraints constraints = pod.constraints();
    return !constraints.affinity().isEmpty()
        || !constraints.antiAffinity().isEmpty()
        || !constraints.spread().isEmpty()
        || !index.repelling(pod).isEmpty()
        || HeldPeers.applyTo(pod, index);
  }

  @Nullable Objection objectionTo(Node node) {
    Map<String, String> labels = node.info().labels();
    for (Map.Entry<String, Set<String>> entry : forbidden.entrySet()) {
      if (entry.getValue().contains(labels.get(entry.getKey()))) {
        return new Objection(Misfit.ANTI_AFFINITY, entry.getKey());
      }
    }
    index
        .work()
        .spend(forbidden.size() + 2L * (repellers.size() + skews.size() + attractors.size()));
    for (Near near : repellers) {
      if (near.pods().in(near.pods().domainOf(node), pod) > 0) {
        return new Objection(Misfit.ANTI_AFFINITY, near.term().topologyKey());
      }
    }
    for (Skew skew : skews) {
      String domain = skew.count().domainOf(node);
      if (domain == null || skew.count().placesLeftIn(domain) < skew.places()) {
        return new Objection(Misfit.SPREAD, skew.count().key());
      }
    }
    Constraints.PeerTerm unmet = unmetAffinityOn(node);
    return unmet == null ? heldPeers.objectionTo(node) : new Objection(Misfit.AFFINITY, unmet);
  }

  /** At most how many pods like this one its own anti-affinity and spread let onto these nodes. */
  long mostOn(Collection<Node> nodes) {
    long most = Long.MAX_VALUE;
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      Set<@Nullable String> domains = domainsOf(nodes, term.topologyKey());
      if (!domains.contains(null) && index.matches(term.pods(), pod)) {
        most = Math.min(most, domains.size());
      }
    }
    for (Skew skew : skews) {
      if (skew.places() > 0) {
        most = Math.min(most, skew.count().mostPlacesIn(domainsOf(nodes, skew.count().key())));
      }
    }
    return most;
  }

  private Set<@Nullable String> domainsOf(Collection<Node> nodes, String key) {
    index.work().spend(nodes.size());
    Set<@Nullable String> domains = new HashSet<>();
    nodes.forEach(node -> domains.add(node.info().labels().get(key)));
    return domains;
  }

  boolean attractTo(Node node) {
    return unmetAffinityOn(node) == null;
  }

  private Constraints.@Nullable PeerTerm unmetAffinityOn(Node node) {
    for (Near near : attractors) {
      String domain = near.pods().domainOf(node);
      if (domain == null || (near.pods().in(domain, pod) == 0 && !isFirstOfItsGroup())) {
        return near.term();
      }
    }
    return null;
  }

  /** The first of a group of pods that attract one another may go anywhere. */
  private boolean isFirstOfItsGroup() {
    return attractors.stream().allMatch(near -> near.pods().inAll(pod) == 0)
        && meetsAllAffinityTerms(pod);
  }

  private Near near(
      Object key, Constraints.PeerTerm term, Supplier<Set<Pod>> pods, Predicate<Pod> counted) {
    index.work().spend(term.pods().size());
    return new Near(
        term,
        index.counts(
            key,
            () ->
                new DomainCounts(
                    pods.get(),
                    counted,
                    List.of(),
                    node -> node.info().labels().get(term.topologyKey()))));
  }

  private void keepFromCarriers(Constraints.PeerTerm term, Set<Pod> carriers) {
    if (carriers.size() > CROWD) {
      repellers.add(
          near(
              List.of("carriers", term, horizon),
              term,
              () -> carriers,
              other -> horizon.sees(other) && other.constraints().antiAffinity().contains(term)));
      return;
    }
    index.work().spend(carriers.size());
    for (Pod other : carriers) {
      Node node = other.node();
      String value =
          node == null || other.equals(pod) || !horizon.sees(other)
              ? null
              : node.info().labels().get(term.topologyKey());
      if (value != null) {
        forbidden.computeIfAbsent(term.topologyKey(), unused -> new HashSet<>()).add(value);
      }
    }
  }

  private boolean meetsAllAffinityTerms(Pod other) {
    return pod.constraints().affinity().stream()
        .allMatch(term -> index.matches(term.pods(), other));
  }
}
