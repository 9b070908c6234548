package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.disruption.TimeNotice;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The pod condition that carries a {@link TimeNotice}. It is False during the warning, so that a
 * Job's rule can match the end alone.
 */
public final class TimeLimitCondition {
  public static final String TYPE = Keys.PREFIX + "TimeLimitReached";

  private TimeLimitCondition() {}

  public static PodCondition of(TimeNotice notice, Instant now) {
    PodCondition condition = new PodCondition();
    condition.setType(TYPE);
    condition.setStatus(notice.hasEnded() ? "True" : "False");
    condition.setReason(
        (notice.hasEnded() ? Reason.TIME_LIMIT_REACHED : Reason.TIME_LIMIT_NEAR).publicName());
    condition.setMessage(notice.message());
    condition.setLastTransitionTime(now.truncatedTo(ChronoUnit.SECONDS).toString());
    return condition;
  }

  /** Null if there is none, or Berth did not write it. */
  static @Nullable TimeNotice read(@Nullable PodCondition condition) {
    return condition == null
        ? null
        : TimeNotice.read(requireNonNullElse(condition.getMessage(), ""));
  }
}
