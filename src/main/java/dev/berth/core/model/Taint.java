package dev.berth.core.model;

import java.util.List;

/** A node's taint. A missing value is the empty string. */
public record Taint(String key, String value, Effect effect) {
  /** The prefix of the taints by which Kubernetes tells of a node's state. */
  public static final String OF_A_CONDITION = "node.kubernetes.io/";

  /** What a pod must tolerate to start on a cordoned node, whether or not the node shows it. */
  static final Taint CORDON = ofCondition("unschedulable");

  /**
   * Kubernetes gives a node that is not ready one of these. Pods do not tolerate them by default.
   */
  static final List<Taint> NOT_READY =
      List.of(ofCondition("not-ready"), ofCondition("unreachable"));

  private static Taint ofCondition(String name) {
    return new Taint(OF_A_CONDITION + name, "", Effect.NO_SCHEDULE);
  }

  public enum Effect {
    NO_SCHEDULE,
    PREFER_NO_SCHEDULE,
    NO_EXECUTE
  }

  /** As kubectl writes it. */
  @Override
  public String toString() {
    String effectName =
        switch (effect) {
          case NO_SCHEDULE -> "NoSchedule";
          case PREFER_NO_SCHEDULE -> "PreferNoSchedule";
          case NO_EXECUTE -> "NoExecute";
        };
    return key + (value.isEmpty() ? "" : "=" + value) + ":" + effectName;
  }
}
