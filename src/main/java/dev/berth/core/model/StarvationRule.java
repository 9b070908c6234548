package dev.berth.core.model;

import java.time.Duration;

/**
 * When nodes are held for a unit that lower-ranked work keeps overtaking.
 *
 * @param maxHeldPercent how much of the cluster may be held so; zero if none ever is
 */
public record StarvationRule(Duration after, int maxHeldPercent) {
  public static final StarvationRule DEFAULT = new StarvationRule(Duration.ofSeconds(30), 50);
}
