package dev.berth.core.model;

import org.jspecify.annotations.Nullable;

/**
 * What an owner or a PodGroup says of its pods.
 *
 * @param size how many must start together, a driver included; 0 if it does not say
 * @param together whether its driver and workers are all created before any of them runs
 * @param queue the queue that it names for another scheduler
 */
public record Terms(int size, boolean together, @Nullable String queue) {
  /** The size of an owner that states one which cannot be read. */
  public static final int NOT_A_NUMBER = -1;

  /** The size of an owner that has {@link Keys#MIN_PODS} itself, which is no key for an owner. */
  public static final int MISPLACED = -2;

  public static final Terms NONE = new Terms(0, false, null);
}
