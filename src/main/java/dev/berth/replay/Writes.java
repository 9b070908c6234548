package dev.berth.replay;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;
import java.util.ArrayList;
import java.util.List;

/** Gathers the planner's actions. A defect ends the replay, whose figures it would spoil. */
final class Writes implements Outbox {
  private List<Action> actions = new ArrayList<>();

  List<Action> take() {
    List<Action> taken = actions;
    actions = new ArrayList<>();
    return taken;
  }

  @Override
  public void act(Action action) {
    actions.add(action);
  }

  @Override
  public void record(Decision decision) {}

  @Override
  public void workloadPlaced(String queue, int racks) {}

  @Override
  public void fault(String workload, RuntimeException cause) {
    // An Error, because the planner is built to survive any RuntimeException.
    throw new AssertionError("planning " + workload + " failed", cause);
  }
}
