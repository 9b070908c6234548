package dev.berth.core.model.policy;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The three times that shield a victim. The victim's own queue decides them. */
public record EvictionTimes(Duration minRuntime, Duration notice, Duration maxGrace) {
  public static final EvictionTimes DEFAULT =
      new EvictionTimes(Duration.ofMinutes(5), Duration.ZERO, Duration.ofMinutes(10));

  /** A queue's own values; null leaves the policy's in force. */
  public record Overrides(
      @Nullable Duration minRuntime, @Nullable Duration notice, @Nullable Duration maxGrace) {
    public static final Overrides NONE = new Overrides(null, null, null);
  }

  public EvictionTimes overriddenBy(Overrides overrides) {
    return new EvictionTimes(
        Objects.requireNonNullElse(overrides.minRuntime(), minRuntime),
        Objects.requireNonNullElse(overrides.notice(), notice),
        Objects.requireNonNullElse(overrides.maxGrace(), maxGrace));
  }
}
