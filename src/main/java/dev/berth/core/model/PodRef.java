package dev.berth.core.model;

/** Names one pod. The UID tells it from a later pod of the same name. */
public record PodRef(String namespace, String name, String uid) {
  /** No namespace can have this name. */
  public static final String STAND_INS = "(reservation)";

  /** For a pod that only the planner has, which keeps room for a reservation. */
  public static PodRef standIn(String name) {
    return new PodRef(STAND_INS, name, STAND_INS + name);
  }

  public boolean isStandIn() {
    return namespace.equals(STAND_INS);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
