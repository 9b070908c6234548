package dev.berth.core.model;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pod asks for.
 *
 * @param requests its effective request, without {@link Resources#PODS}
 * @param mayEvict false for {@code preemptionPolicy: Never}
 * @param gates the names of its scheduling gates, without {@link Keys#GATE}
 * @param activeDeadline how long its kubelet lets it run
 * @param serviceAccount its name, in the pod's namespace
 */
public record PodSpec(
    Resources requests,
    int priority,
    boolean mayEvict,
    Duration gracePeriod,
    List<String> gates,
    Constraints constraints,
    @Nullable Duration activeDeadline,
    String serviceAccount) {
  /** The service account of a pod that names none. */
  public static final String DEFAULT_SERVICE_ACCOUNT = "default";

  /** For a pod that names no service account. */
  public PodSpec(
      Resources requests,
      int priority,
      boolean mayEvict,
      Duration gracePeriod,
      List<String> gates,
      Constraints constraints,
      @Nullable Duration activeDeadline) {
    this(
        requests,
        priority,
        mayEvict,
        gracePeriod,
        gates,
        constraints,
        activeDeadline,
        DEFAULT_SERVICE_ACCOUNT);
  }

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

  public PodSpec withServiceAccount(String name) {
    return new PodSpec(
        requests, priority, mayEvict, gracePeriod, gates, constraints, activeDeadline, name);
  }

  public PodSpec requesting(Resources others) {
    return new PodSpec(
        others,
        priority,
        mayEvict,
        gracePeriod,
        gates,
        constraints,
        activeDeadline,
        serviceAccount);
  }

  public PodSpec with(Constraints others) {
    return new PodSpec(
        requests, priority, mayEvict, gracePeriod, gates, others, activeDeadline, serviceAccount);
  }

  public PodSpec evicting() {
    return new PodSpec(
        requests, priority, true, gracePeriod, gates, constraints, activeDeadline, serviceAccount);
  }

  public PodSpec withoutGates() {
    return new PodSpec(
        requests,
        priority,
        mayEvict,
        gracePeriod,
        List.of(),
        constraints,
        activeDeadline,
        serviceAccount);
  }

  public boolean gated() {
    return !gates.isEmpty();
  }

  public PodSpec withActiveDeadline(Duration deadline) {
    return new PodSpec(
        requests, priority, mayEvict, gracePeriod, gates, constraints, deadline, serviceAccount);
  }
}
