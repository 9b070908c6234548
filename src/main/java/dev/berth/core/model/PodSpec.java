package dev.berth.core.model;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pod asks for.
 *
 * @param requests its effective request, without {@link Resources#PODS}
 * @param mayEvict false for {@code preemptionPolicy: Never}
 * @param gates the names of its scheduling gates
 * @param activeDeadline how long its kubelet lets it run
 */
public record PodSpec(
    Resources requests,
    int priority,
    boolean mayEvict,
    Duration gracePeriod,
    List<String> gates,
    Constraints constraints,
    @Nullable Duration activeDeadline) {
  /** For a pod with no deadline. */
  public PodSpec(
      Resources requests,
      int priority,
      boolean mayEvict,
      Duration gracePeriod,
      List<String> gates,
      Constraints constraints) {
    this(requests, priority, mayEvict, gracePeriod, gates, constraints, null);
  }

  public boolean gated() {
    return !gates.isEmpty();
  }
}
