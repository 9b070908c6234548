package dev.berth.core.timelimits;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps out of a queue the pods that it would only end before they are done. */
public record RuntimeRules(Lifetimes lifetimes) implements AdmissionRule {
  @Override
  public @Nullable Refusal objectionTo(Unit unit) {
    for (Pod pod : unit.pods()) {
      TimeLimit limit =
          pod.isWaiting() && Lifetimes.runtimeOf(pod) != null ? lifetimes.limitOf(pod) : null;
      String excess = limit == null || unit.isStandIn() ? null : excessOf(pod, limit);
      if (limit != null && excess != null) {
        Reason reason = Reason.RUNTIME_TOO_LONG;
        Step step =
            Step.of(
                Step.Kind.LIMIT, "queue " + limit.queue(), Step.State.REJECTED, reason.summary());
        return new Refusal(reason, excess, List.of(step));
      }
    }
    return null;
  }

  /**
   * Why these running pods may not come under the limit. One that is past it could otherwise leave
   * and return for a new warning each time.
   */
  public static @Nullable String obstacleToMove(
      List<Pod> pods, @Nullable TimeLimit limit, Instant now) {
    if (limit == null) {
      return null;
    }
    for (Pod pod : pods) {
      Instant start = Lifetimes.limitedSince(pod, now);
      if (start != null && !start.plus(limit.runtime()).isAfter(now)) {
        return "%s, and %s has run for longer".formatted(limit.describe(), pod.ref().name());
      }
      String excess = excessOf(pod, limit);
      if (excess != null) {
        return excess;
      }
    }
    return null;
  }

  private static @Nullable String excessOf(Pod pod, TimeLimit limit) {
    Duration declared = Lifetimes.runtimeOf(pod);
    return declared == null || declared.compareTo(limit.runtime()) <= 0
        ? null
        : "%s, and %s declares %s"
            .formatted(limit.describe(), pod.ref().name(), Durations.withDays(declared));
  }
}
