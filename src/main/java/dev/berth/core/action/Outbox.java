package dev.berth.core.action;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.state.graph.Workload;

/** Takes the planner's output, on the planner's thread. It must neither block nor call back. */
public interface Outbox {
  void act(Action action);

  default void markNode(NodeMarking marking) {}

  default void warnOfNode(NodeWarning warning) {}

  void record(Decision decision);

  /** A workload of several pods has all of them bound, in this many racks. */
  void workloadPlaced(String queue, int racks);

  /** A unit lost the room that was held for it, and is planned again. */
  default void holdLost(HoldLoss cause) {}

  /** A node that was in service stopped being ready, or was deleted. */
  default void nodeDroppedOut() {}

  /** Planning one workload failed with a defect. The others went on. */
  void fault(String workload, RuntimeException cause);

  /**
   * Runs one workload's step, so that a defect in it stops no other. Returns whether it ran well.
   */
  default boolean guarded(Workload workload, Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException defect) {
      fault(workload.toString(), defect);
      return false;
    }
  }
}
