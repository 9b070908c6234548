package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Judges the capping of grace periods for pods that their own users deleted. */
final class SlowExitCheck {
  private final Knowledge known;

  SlowExitCheck(Knowledge known) {
    this.known = known;
  }

  void checkShortened(PodInfo pod, Duration gracePeriod) {
    String queue = known.shares().queueOf(pod);
    Promise.HOW_TO_EVICT.require(
        Pods.isTerminating(pod)
            && known.facts.policy().mode() == Policy.Mode.ENFORCE
            && gracePeriod.equals(known.timesOf(queue).maxGrace()),
        () -> "%s gets %s to stop".formatted(pod.ref(), gracePeriod));
    Promise.GUARANTEE_SAFE.require(
        known.isOutOfReach(pod)
            || known.census().units().stream()
                .anyMatch(unit -> !unit.waiting().isEmpty() && mayHurry(unit, pod)),
        () -> pod.ref() + " is hurried for nobody who could have evicted it");
  }

  private boolean mayHurry(Unit asker, PodInfo pod) {
    String queue = known.shares().queueOf(pod);
    if (asker.queue.equals(queue)) {
      return asker.priority > known.census().priorityOf(pod);
    }
    return Pools.areApart(queue, asker.queue) || borrows(pod, asker, known.bound(other -> true));
  }

  private boolean borrows(PodInfo pod, Unit asker, List<Seat> seats) {
    Shares shares = known.shares();
    return shares.lineage().apartFrom(shares.queueOf(pod), asker.queue).stream()
        .allMatch(
            level -> shares.excess(level, shares.usage(level, seats), pod.spec().requests()) > 0);
  }

  /** The borrowers of other queues that an entitled unit need not wait out. */
  List<PodInfo> slowBorrowersFor(Unit asker) {
    List<Seat> staying =
        known.bound(
            pod ->
                isVerySlow(pod)
                    || !(known.isLeaving(pod) || known.plan.victims().contains(pod.ref().uid())));
    return known.facts.pods().stream()
        .filter(
            pod ->
                pod.managed()
                    && Pods.isOnNode(pod)
                    && isVerySlow(pod)
                    && !Denial.EVICTION.appliesTo(pod))
        .filter(
            pod ->
                !known.shares().queueOf(pod).equals(asker.queue)
                    && !Pools.areApart(known.shares().queueOf(pod), asker.queue))
        .filter(pod -> known.ranking().isEntitled(asker) && borrows(pod, asker, staying))
        .toList();
  }

  private boolean isVerySlow(PodInfo pod) {
    Instant deadline = pod.status().deletionDeadline();
    return deadline != null
        && deadline.isAfter(
            known
                .now()
                .plus(known.timesOf(known.shares().queueOf(pod)).maxGrace())
                .plusSeconds(30));
  }
}
