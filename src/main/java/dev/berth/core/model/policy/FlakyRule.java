package dev.berth.core.model.policy;

import java.time.Duration;

/**
 * A node that drops out {@code strikes} times within {@code window} is flaky for {@code avoidFor}.
 *
 * @param strikes zero if no node is ever flaky
 */
public record FlakyRule(int strikes, Duration window, Duration avoidFor) {
  public static final int MOST_STRIKES = 100;

  public static final FlakyRule DEFAULT =
      new FlakyRule(3, Duration.ofMinutes(5), Duration.ofMinutes(30));
}
