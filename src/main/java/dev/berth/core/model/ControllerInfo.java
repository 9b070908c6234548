package dev.berth.core.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A controller or a PodGroup, which gives its workload an age and a size.
 *
 * @param expectedPods how many pods it runs at once
 * @param succeededPods a Job's own count, which includes pods that are gone
 * @param evictionsBorne how many of its pods can be evicted before it fails for good
 * @param deadline when a Job's {@code activeDeadlineSeconds} ends its pods
 */
public record ControllerInfo(
    String namespace,
    String kind,
    String name,
    Instant createdAt,
    int expectedPods,
    int succeededPods,
    Terms terms,
    int evictionsBorne,
    @Nullable Instant deadline) {
  public static final int ANY_NUMBER = Integer.MAX_VALUE;

  /** For a controller with no deadline. */
  public ControllerInfo(
      String namespace,
      String kind,
      String name,
      Instant createdAt,
      int expectedPods,
      int succeededPods,
      Terms terms,
      int evictionsBorne) {
    this(
        namespace, kind, name, createdAt, expectedPods, succeededPods, terms, evictionsBorne, null);
  }

  /** For a controller that states no terms, and outlives any eviction. */
  public ControllerInfo(
      String namespace,
      String kind,
      String name,
      Instant createdAt,
      int expectedPods,
      int succeededPods) {
    this(namespace, kind, name, createdAt, expectedPods, succeededPods, Terms.NONE, ANY_NUMBER);
  }

  /** For a controller whose pods never succeed. */
  public ControllerInfo(
      String namespace, String kind, String name, Instant createdAt, int expectedPods) {
    this(namespace, kind, name, createdAt, expectedPods, 0);
  }
}
