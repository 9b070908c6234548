package dev.berth.core.model.devices;

import dev.berth.core.model.Toleration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The devices that a claim asks for. */
public record ClaimSpec(List<Request> requests, List<Constraint> constraints) {
  /** The count of a request for every device that matches. */
  public static final int ALL = -1;

  /** The first alternative that can be met is taken. Most requests have one. */
  public record Request(String name, List<Alternative> alternatives) {}

  /**
   * One way to meet a request.
   *
   * @param name as constraints and allocations have it: {@code request} or {@code
   *     request/subrequest}
   * @param adminAccess whether it only looks on, and so takes nothing from others
   * @param capacity what it asks of each device
   */
  public record Alternative(
      String name,
      String deviceClass,
      List<DeviceSelector> selectors,
      int count,
      boolean adminAccess,
      List<Toleration> tolerations,
      Map<String, Long> capacity) {}

  /**
   * The devices of some requests all have the same value of an attribute, or all different ones.
   *
   * @param requests names of requests or alternatives; empty for all
   */
  public record Constraint(Set<String> requests, String attribute, boolean distinct) {}

  /** So many devices of a class, with no further test. */
  public static ClaimSpec of(String deviceClass, int count) {
    Alternative only =
        new Alternative("devices", deviceClass, List.of(), count, false, List.of(), Map.of());
    return new ClaimSpec(List.of(new Request(only.name(), List.of(only))), List.of());
  }

  public Stream<Alternative> alternatives() {
    return requests.stream().flatMap(request -> request.alternatives().stream());
  }
}
