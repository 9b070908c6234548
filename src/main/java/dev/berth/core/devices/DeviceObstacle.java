package dev.berth.core.devices;

import dev.berth.core.model.devices.Demand.Need;

/**
 * Why a pod's devices keep it off a node.
 *
 * @param subject the pod's own claim or request, and never another tenant's
 */
public record DeviceObstacle(Kind kind, String subject, String cause) {
  public enum Kind {
    NO_DEVICES("no ResourceSlice offers devices for %s"),
    TOO_FEW("too few devices match %s"),
    ONLY_FOR_CLAIMS("its %s is only for pods with a claim"),
    ELSEWHERE("out of reach of the devices of %s"),
    ABOVE_MAXIMUM("%s could get more there than its queue's maximum"),
    SELECTOR_FAILS("a selector for %s fails"),
    IN_USE("the devices for %s are in use, or held for other pods"),
    BEING_ALLOCATED("%s is being allocated for another pod"),
    FULLY_SHARED("%s has all the pods that it may have");

    private final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  static DeviceObstacle of(Kind kind, Need need) {
    return of(kind, nameOf(need));
  }

  static DeviceObstacle of(Kind kind, String subject) {
    return new DeviceObstacle(kind, subject, "");
  }

  static String nameOf(Need need) {
    return need.plain() ? need.name() : "claim " + need.name();
  }

  @Override
  public String toString() {
    return kind.words.formatted(subject) + (cause.isEmpty() ? "" : " (" + cause + ")");
  }
}
