package dev.berth.kube.remedy;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.remedy.RemedySearch;
import dev.berth.kube.actuator.EventLane;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;

/**
 * Checks the remedies of Events in a small share of one core, of which no namespace gets more than
 * half. For one thread.
 */
public final class EventRemedies implements EventLane.Remedies {
  private static final long LONGEST_SEARCH_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int TIME_FOR_EACH_SPENT = 20;

  /** So much that was not spent may be spent at once. */
  private static final long SAVED_NANOS = Duration.ofSeconds(40).toNanos();

  /** Has the planner's thread run {@link RemedyChecks#copy}. */
  @FunctionalInterface
  public interface Copies {
    Optional<PlannerCopy> take() throws InterruptedException, ExecutionException;
  }

  private final Copies copies;
  private final LongSupplier nanoTime;

  // When all that was spent will have been earned.
  private final Map<String, Long> paidUpByNamespace = new HashMap<>();
  private long paidUpAt;

  public EventRemedies(Copies copies, LongSupplier nanoTime) {
    this.copies = copies;
    this.nanoTime = nanoTime;
    paidUpAt = nanoTime.getAsLong();
  }

  @Override
  public Optional<Advice> check(PodRef pod, WaitNotice notice)
      throws InterruptedException, ExecutionException {
    long start = nanoTime.getAsLong();
    paidUpByNamespace.values().removeIf(time -> time - start <= 0);
    long ownDebt = paidUpByNamespace.getOrDefault(pod.namespace(), start) - start;
    long debt = Math.max(0, paidUpAt - start);
    if (!RemedySearch.canPlay(notice.reason()) || Math.max(ownDebt, debt) > SAVED_NANOS) {
      return Optional.empty();
    }
    Optional<Advice> advice =
        copies
            .take()
            .flatMap(
                copy ->
                    RemedyChecks.check(
                        copy,
                        pod,
                        notice.advice().text(),
                        () -> nanoTime.getAsLong() - start > LONGEST_SEARCH_NANOS));
    long cost = (nanoTime.getAsLong() - start) * TIME_FOR_EACH_SPENT;
    paidUpAt = start + debt + cost;
    paidUpByNamespace.put(pod.namespace(), start + ownDebt + 2 * cost);
    return advice;
  }
}
