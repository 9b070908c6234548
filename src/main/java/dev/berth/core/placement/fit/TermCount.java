package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.state.DomainCounts;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The pods that one affinity or anti-affinity term is about, in each of its domains. */
record TermCount(PeerTerm term, DomainCounts pods) {
  /** Equal keys share one count, so {@code key} has all that {@code counted} depends on. */
  static TermCount of(
      Object key, PeerTerm term, PodIndex index, Supplier<Set<Pod>> pods, Predicate<Pod> counted) {
    index.work().spend(term.pods().size());
    return new TermCount(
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

  /** Whether the node's domain has one, other than the pod being placed. */
  boolean hasAnyNear(Node node, Pod placed) {
    return pods.in(pods.domainOf(node), placed) > 0;
  }
}
