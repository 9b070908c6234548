package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Required pod affinity, anti-affinity and spread for one pod, as kube-scheduler judges them, with
 * held pods counted as placed. Make a new one after a change.
 */
final class PeerRules {
  /** More pods than this with one term are counted once for a whole search. */
  private static final int CROWD = 16;

  private final Pod pod;
  private final ClusterState state;
  private final PodIndex index;
  private final Horizon horizon;
  // Label key to label values.
  private final Map<String, Set<String>> forbidden = new HashMap<>();
  private final List<TermCount> repellers = new ArrayList<>();
  private final List<Skew> skews = new ArrayList<>();
  private final Attraction attraction;
  private final @Nullable NamespaceDoubt doubt;
  private final HeldPeers heldPeers;

  /** {@code places} is 1 if the pod counts towards its own spread, else 0. */
  private record Skew(SpreadCount count, int places) {}

  PeerRules(Pod pod, ClusterState state, Horizon horizon) {
    this.pod = pod;
    this.state = state;
    this.index = state.index();
    this.horizon = horizon;
    for (Constraints.PeerTerm term : pod.constraints().antiAffinity()) {
      repellers.add(
          TermCount.of(
              List.of(term, horizon),
              term,
              index,
              () -> index.matching(term.pods()),
              other -> horizon.sees(other) && index.matches(term.pods(), other)));
    }
    index.repelling(pod).forEach(entry -> keepFromCarriers(entry.getKey(), entry.getValue()));
    attraction = new Attraction(pod, pod.constraints().affinity(), index, horizon);
    // Free room costs nobody anything, so there kube-scheduler is left to judge.
    doubt = horizon == Horizon.SOON ? new NamespaceDoubt(pod, index) : null;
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
    int terms = repellers.size() + skews.size() + pod.constraints().affinity().size();
    index.work().spend(forbidden.size() + 2L * terms);
    for (TermCount count : repellers) {
      if (count.hasAnyNear(node, pod)) {
        return new Objection(Misfit.ANTI_AFFINITY, count.term().topologyKey());
      }
    }
    for (Skew skew : skews) {
      String domain = skew.count().domainOf(node);
      if (domain == null
          || (skew.count().placesLeftIn(domain) < skew.places() && !keepsSpreadForNowOn(node))) {
        return new Objection(Misfit.SPREAD, skew.count().key());
      }
    }
    Objection lasting = lastingObjectionTo(node);
    return lasting == null ? heldPeers.objectionTo(node) : lasting;
  }

  /** It may have been placed while a victim elsewhere still counts, and can be bound until then. */
  private boolean keepsSpreadForNowOn(Node node) {
    return horizon == Horizon.SOON
        && isHeldWithoutNoticeOn(node)
        && pod.constraints().spread().stream()
            .allMatch(
                spread ->
                    new SpreadCount(pod.constraints(), spread, pod, state, Horizon.NOW)
                        .allows(node));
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
    return lastingObjectionTo(node) == null;
  }

  /** One that evicting the pods on the node is not meant to lift. */
  private @Nullable Objection lastingObjectionTo(Node node) {
    Constraints.PeerTerm unmet = attraction.unmetOn(node);
    if (!isHeldWithoutNoticeOn(node)) {
      if (unmet != null) {
        return new Objection(Misfit.AFFINITY, unmet);
      }
      return doubt == null ? null : doubt.objectionTo(node);
    }
    // It may have been placed beside a leaving pod, and can be bound for as long as that is there.
    return unmet == null
            || new Attraction(pod, pod.constraints().affinity(), index, Horizon.NOW).unmetOn(node)
                == null
        ? null
        : new Objection(Misfit.AFFINITY, unmet);
  }

  /** Whether the pod has its hold there, and no victim of its unit is yet to be evicted. */
  private boolean isHeldWithoutNoticeOn(Node node) {
    return node.equals(pod.node())
        && pod.hasUnit()
        && pod.unit().eviction() != Eviction.Stage.ANNOUNCED;
  }

  private void keepFromCarriers(Constraints.PeerTerm term, Set<Pod> carriers) {
    if (carriers.size() > CROWD) {
      repellers.add(
          TermCount.of(
              List.of("carriers", term, horizon),
              term,
              index,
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
}
