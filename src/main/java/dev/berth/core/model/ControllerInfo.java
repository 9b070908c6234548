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
 * @param podsToCome how many more pods a Job creates as those succeed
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
    Replacement replacement,
    int podsToCome) {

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
        Replacement.ALWAYS,
        0);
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

  public ControllerInfo withPodsToCome(int pods) {
    return counting(expectedPods, succeededPods, pods);
  }

  /** A Job as it stands once one more of its pods has succeeded. */
  public ControllerInfo afterASuccess() {
    return podsToCome > 0
        ? counting(expectedPods, succeededPods + 1, podsToCome - 1)
        : counting(expectedPods - 1, succeededPods + 1, 0);
  }

  private ControllerInfo counting(int expected, int succeeded, int toCome) {
    return new ControllerInfo(
        namespace,
        kind,
        name,
        createdAt,
        expected,
        succeeded,
        terms,
        onEviction,
        deadline,
        replacement,
        toCome);
  }
}
