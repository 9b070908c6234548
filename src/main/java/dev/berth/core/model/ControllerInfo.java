package dev.berth.core.model;

import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A controller or a PodGroup, which gives its workload an age and a size.
 *
 * @param expectedPods how many pods it runs at once
 * @param succeededPods a Job's own count, which includes pods that are gone
 * @param onEviction matters for a Job alone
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
    JobEviction onEviction,
    @Nullable Instant deadline,
    Replacement replacement) {

  /** For a controller that replaces every pod, with no deadline and no failure policy. */
  public ControllerInfo(
      String namespace,
      String kind,
      String name,
      Instant createdAt,
      int expectedPods,
      int succeededPods,
      Terms terms) {
    this(
        namespace,
        kind,
        name,
        createdAt,
        expectedPods,
        succeededPods,
        terms,
        JobEviction.UNTRACK,
        null,
        Replacement.ALWAYS);
  }

  /** For a controller that states no terms. */
  public ControllerInfo(
      String namespace,
      String kind,
      String name,
      Instant createdAt,
      int expectedPods,
      int succeededPods) {
    this(namespace, kind, name, createdAt, expectedPods, succeededPods, Terms.NONE);
  }

  /** For a controller whose pods never succeed. */
  public ControllerInfo(
      String namespace, String kind, String name, Instant createdAt, int expectedPods) {
    this(namespace, kind, name, createdAt, expectedPods, 0);
  }
}
