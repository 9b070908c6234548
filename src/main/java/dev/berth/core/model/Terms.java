package dev.berth.core.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an owner or a PodGroup says of its pods.
 *
 * @param size how many must start together, a driver included; 0 if it does not say
 * @param together whether its driver and workers are all created before any of them runs
 * @param queue the queue that it names for another scheduler
 * @param stages if its pods are created in stages: for each role, how many pods of its stage can
 *     start together
 * @param least with so many running it goes on, as its size may be raised while it runs; 0 if it
 *     needs all
 * @param roles how many of its {@code size} pods must have each role
 * @param podsPerJob for each replicated job of a JobSet
 */
public record Terms(
    int size,
    boolean together,
    @Nullable String queue,
    Map<String, Integer> stages,
    int least,
    Map<String, Integer> roles,
    Map<String, Integer> podsPerJob) {
  /** The size of an owner that states one which cannot be read. */
  public static final int NOT_A_NUMBER = -1;

  /** The size of an owner that has {@link Keys#MIN_PODS} itself, which is no key for an owner. */
  public static final int MISPLACED = -2;

  public static final Terms NONE = new Terms(0, false, null);

  /** For an owner with no stages. */
  public Terms(int size, boolean together, @Nullable String queue) {
    this(size, together, queue, Map.of(), 0, Map.of(), Map.of());
  }

  /** How many pods its largest stage has; 0 if it has no stages. */
  public int largestStage() {
    return stages.values().stream().max(Integer::compare).orElse(0);
  }
}
