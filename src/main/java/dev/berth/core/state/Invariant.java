package dev.berth.core.state;

/** What must be true of the planner. The service answers a broken one by building a new planner. */
public final class Invariant {
  private Invariant() {}

  /** Throws an Error, since an exception would be taken for the fault of one workload. */
  public static void require(boolean holds, String what, Object subject) {
    if (!holds) {
      throw new AssertionError("it is not true that " + what + ": " + subject);
    }
  }
}
