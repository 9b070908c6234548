package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints.PeerTerm;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where one pod's required pod affinity is met at one moment. As for kube-scheduler, a pod attracts
 * for as long as it is on its node, terminating or not.
 *
 * <p>Its <i>fellows</i> are the held pods with the same terms. They attract only while no other pod
 * does, since kube-scheduler would bind none of them away from that pod.
 */
final class Attraction {
  private final Pod pod;
  private final List<PeerTerm> terms;
  private final PodIndex index;
  private final Horizon horizon;
  private final Predicate<Pod> among;
  private final List<TermCount> others;
  private @Nullable List<TermCount> fellows;

  Attraction(Pod pod, List<PeerTerm> terms, PodIndex index, Horizon horizon) {
    this(pod, terms, index, horizon, Turn.EVERY_POD);
  }

  Attraction(Pod pod, List<PeerTerm> terms, PodIndex index, Horizon horizon, Predicate<Pod> among) {
    this.among = among;
    this.pod = pod;
    this.terms = terms;
    this.index = index;
    this.horizon = horizon;
    others = count(false);
  }

  @Nullable PeerTerm unmetOn(Node node) {
    if (terms.isEmpty()) {
      return null;
    }
    List<TermCount> attractors = areNowhere(others) ? fellows() : others;
    // The first of a group of pods that attract one another may go anywhere.
    boolean isFirst = areNowhere(attractors) && meetsAllTerms(pod);
    for (TermCount count : attractors) {
      if (count.pods().domainOf(node) == null || !(isFirst || count.hasAnyNear(node, pod))) {
        return count.term();
      }
    }
    return null;
  }

  private boolean areNowhere(List<TermCount> counts) {
    return counts.stream().allMatch(count -> count.pods().inAll(pod) == 0);
  }

  private List<TermCount> fellows() {
    if (fellows == null) {
      fellows = count(true);
    }
    return fellows;
  }

  private List<TermCount> count(boolean ofFellows) {
    List<PeerTerm> own = pod.constraints().affinity();
    return terms.stream()
        .map(
            term ->
                TermCount.of(
                    List.of(term, terms, own, horizon, among, ofFellows),
                    term,
                    index,
                    () -> index.matching(term.pods()),
                    other ->
                        (!other.isBound() && other.constraints().affinity().equals(own))
                                == ofFellows
                            && horizon.sees(other)
                            && among.test(other)
                            && meetsAllTerms(other)))
        .toList();
  }

  private boolean meetsAllTerms(Pod other) {
    return terms.stream().allMatch(term -> index.matches(term.pods(), other));
  }
}
