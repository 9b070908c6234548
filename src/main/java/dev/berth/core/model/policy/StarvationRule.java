package dev.berth.core.model.policy;

import java.time.Duration;

/**
 * When nodes are held for a unit that lower-ranked work keeps overtaking.
 *
 * @param maxHeldPercent how much of the cluster may be held so; zero if none ever is
 * @param boundsTheFirst whether that share may deny a hold to the first unit in rank too
 */
public record StarvationRule(Duration after, int maxHeldPercent, boolean boundsTheFirst) {
  public static final StarvationRule DEFAULT =
      new StarvationRule(Duration.ofSeconds(30), 50, false);

  /** With a share that the policy states. */
  public StarvationRule(Duration after, int maxHeldPercent) {
    this(after, maxHeldPercent, true);
  }
}
