package dev.berth.core.whatif;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Lookup;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notes whether the start of an awaited pod rests on something that a rehearsal does not play. */
final class Races {
  private final Lookup lookup;
  private final Instant start;
  private final Collection<PodInfo> pods;
  private final Set<PodRef> waiting;
  private @Nullable PodRef awaited;
  private boolean anyReplaced;
  private boolean metAReplacement;
  private Instant firstUnplayed = Instant.MAX;
  private Instant awaitedRanAt = Instant.MIN;

  /** It reads the rehearsal's own collections as they change. */
  Races(Lookup lookup, Instant start, Collection<PodInfo> pods, Set<PodRef> waiting) {
    this.lookup = lookup;
    this.start = start;
    this.pods = pods;
    this.waiting = waiting;
  }

  void await(PodRef pod) {
    awaited = pod;
  }

  void noteAwaitedRan(Instant now) {
    awaitedRanAt = now;
  }

  void noteReplacement() {
    metAReplacement |= awaited != null && !lookup.hasFirmRoom(awaited);
    anyReplaced = awaited != null;
  }

  void note(Decision decision, Instant now) {
    if (decision.outcome() == Outcome.EVICTING) {
      metAReplacement |= anyReplaced && waiting.contains(awaited);
    }
    if (now.isAfter(start) && now.isBefore(firstUnplayed) && leadsToWhatIsNotPlayed(decision)) {
      firstUnplayed = now;
    }
  }

  private boolean leadsToWhatIsNotPlayed(Decision decision) {
    PodRef pod = decision.pod();
    if (decision.outcome() == Outcome.PLACED) {
      return lookup.bringsMorePods(pod)
          || waiting.stream().anyMatch(rival -> lookup.mayPreempt(rival, pod));
    }
    return decision.reason() == Reason.EVICTION_OFF
        && pods.stream()
            .anyMatch(
                other -> other.status().node() != null && lookup.mayPreempt(pod, other.ref()));
  }

  /**
   * Whether room was still contested when a victim was replaced, or the pod started only after
   * kube-scheduler could preempt for another, or a controller could create more pods.
   */
  boolean any() {
    return metAReplacement || awaitedRanAt.isAfter(firstUnplayed);
  }
}
