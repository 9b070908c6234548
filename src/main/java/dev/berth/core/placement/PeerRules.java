package dev.berth.core.placement;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.PodIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Required pod affinity, anti-affinity and spread for one pod, as kube-scheduler judges them, with
 * held pods counted as placed. It is a snapshot: make a new one after a change.
 */
final class PeerRules {
  private final Pod pod;
  private final PodIndex index;
  private final Horizon horizon;
  // Label key to label values.
  private final Map<String, Set<String>> forbidden = new HashMap<>();
  private final Map<String, Set<String>> attracting = new HashMap<>();
  private final List<Skew> skews = new ArrayList<>();
  private final HeldPeers heldPeers;

  /** {@code places} is 1 if the pod counts towards its own spread, else 0. */
  private record Skew(SpreadCount count, int places) {}

  PeerRules(Pod pod, ClusterState state, Horizon horizon) {
    this.pod = pod;
    this.index = state.index();
    this.horizon = horizon;
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      forbidNear(index.matching(term.pods()), term.topologyKey());
    }
    index
        .repelling(pod)
        .forEach(entry -> forbidNear(entry.getValue(), entry.getKey().topologyKey()));
    findAttractors();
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
    for (Skew skew : skews) {
      String domain = skew.count().domainOf(node);
      if (domain == null || skew.count().placesLeftIn(domain) < skew.places()) {
        return new Objection(Misfit.SPREAD, skew.count().key());
      }
    }
    Constraints.PeerTerm unmet = unmetAffinityOn(node);
    return unmet == null ? heldPeers.objectionTo(node) : new Objection(Misfit.AFFINITY, unmet);
  }

  boolean attractTo(Node node) {
    return unmetAffinityOn(node) == null;
  }

  private Constraints.@Nullable PeerTerm unmetAffinityOn(Node node) {
    Map<String, String> labels = node.info().labels();
    for (Constraints.PeerTerm term : pod.constraints().affinity()) {
      String value = labels.get(term.topologyKey());
      // The first of a group of pods that attract one another may go anywhere.
      boolean attracted =
          attracting.isEmpty()
              ? meetsAllAffinityTerms(pod)
              : attracting.getOrDefault(term.topologyKey(), Set.of()).contains(value);
      if (value == null || !attracted) {
        return term;
      }
    }
    return null;
  }

  private void forbidNear(Set<Pod> others, String key) {
    for (Pod other : others) {
      if (horizon.sees(other)) {
        note(forbidden, other, key);
      }
    }
  }

  private void findAttractors() {
    List<Constraints.PeerTerm> terms = pod.constraints().affinity();
    if (terms.isEmpty()) {
      return;
    }
    for (Pod other : index.matching(terms.get(0).pods())) {
      if (!other.isLeaving() && meetsAllAffinityTerms(other)) {
        terms.forEach(term -> note(attracting, other, term.topologyKey()));
      }
    }
  }

  private boolean meetsAllAffinityTerms(Pod other) {
    return pod.constraints().affinity().stream()
        .allMatch(term -> index.matches(term.pods(), other));
  }

  private void note(Map<String, Set<String>> domains, Pod other, String key) {
    Node node = other.node();
    String value = node == null || other.equals(pod) ? null : node.info().labels().get(key);
    if (value != null) {
      domains.computeIfAbsent(key, unused -> new HashSet<>()).add(value);
    }
  }
}
