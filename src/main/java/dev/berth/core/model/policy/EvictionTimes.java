package dev.berth.core.model.policy;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The times that shield a victim. The victim's own queue decides them.
 *
 * @param budgetDeadline how long its budgets may keep an entitled unit waiting; null for ever
 */
public record EvictionTimes(
    Duration minRuntime, Duration notice, Duration maxGrace, @Nullable Duration budgetDeadline) {
  public static final EvictionTimes DEFAULT =
      new EvictionTimes(Duration.ofMinutes(5), Duration.ZERO, Duration.ofMinutes(10));

  /** A queue's own values; null leaves the policy's in force. */
  public record Overrides(
      @Nullable Duration minRuntime,
      @Nullable Duration notice,
      @Nullable Duration maxGrace,
      @Nullable Duration budgetDeadline) {
    public static final Overrides NONE = new Overrides(null, null, null);

    public Overrides(
        @Nullable Duration minRuntime, @Nullable Duration notice, @Nullable Duration maxGrace) {
      this(minRuntime, notice, maxGrace, null);
    }
  }

  public EvictionTimes(Duration minRuntime, Duration notice, Duration maxGrace) {
    this(minRuntime, notice, maxGrace, null);
  }

  /** The deadline protects other queues from this one, so an override can only shorten it. */
  public EvictionTimes overriddenBy(Overrides overrides) {
    Duration own = overrides.budgetDeadline();
    return new EvictionTimes(
        Objects.requireNonNullElse(overrides.minRuntime(), minRuntime),
        Objects.requireNonNullElse(overrides.notice(), notice),
        Objects.requireNonNullElse(overrides.maxGrace(), maxGrace),
        own != null && (budgetDeadline == null || own.compareTo(budgetDeadline) < 0)
            ? own
            : budgetDeadline);
  }
}
