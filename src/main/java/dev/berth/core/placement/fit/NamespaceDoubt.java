package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.model.Constraints.PodSelector;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The nodes on which kube-scheduler's verdict depends on its version. From 1.34 on, it takes a
 * pod's own namespace selector to select every namespace if it would select one with no labels, as
 * {@code NotIn} does. No eviction lifts such a doubt, so nobody is evicted on a guess.
 */
final class NamespaceDoubt {
  private final Pod pod;
  // The pods that only the wider reading of an anti-affinity term selects.
  private final List<TermCount> repellers = new ArrayList<>(0);
  private final @Nullable Attraction attraction;

  NamespaceDoubt(Pod pod, PodIndex index) {
    this.pod = pod;
    for (PeerTerm term : pod.constraints().antiAffinity()) {
      if (isInDoubt(term)) {
        PodSelector wide = widened(term).pods();
        repellers.add(
            TermCount.of(
                List.of("doubt", term),
                term,
                index,
                () -> index.matching(wide),
                other ->
                    !other.isTerminating()
                        && index.matches(wide, other)
                        && !index.matches(term.pods(), other)));
      }
    }
    List<PeerTerm> affinity = pod.constraints().affinity();
    attraction =
        affinity.stream().anyMatch(NamespaceDoubt::isInDoubt)
            ? new Attraction(
                pod, affinity.stream().map(NamespaceDoubt::widened).toList(), index, Horizon.NOW)
            : null;
  }

  @Nullable Objection objectionTo(Node node) {
    for (TermCount count : repellers) {
      if (count.hasAnyNear(node, pod)) {
        return new Objection(Misfit.ANTI_AFFINITY, count.term().topologyKey());
      }
    }
    PeerTerm unmet = attraction == null ? null : attraction.unmetOn(node);
    return unmet == null ? null : new Objection(Misfit.AFFINITY, unmet);
  }

  private static boolean isInDoubt(PeerTerm term) {
    LabelSelector namespaces = term.pods().namespaceLabels();
    return !namespaces.requirements().isEmpty() && namespaces.matches(Map.of());
  }

  private static PeerTerm widened(PeerTerm term) {
    return isInDoubt(term)
        ? new PeerTerm(
            new PodSelector(term.pods().labels(), List.of(), LabelSelector.EVERYTHING),
            term.topologyKey())
        : term;
  }
}
