package dev.berth.core;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;
import java.util.function.Consumer;

/** Hands a planner's actions to the test, drops its other output, and fails at a fault. */
public class FakeOutbox implements Outbox {
  private final Consumer<Action> actions;

  public FakeOutbox() {
    this(action -> {});
  }

  public FakeOutbox(Consumer<Action> actions) {
    this.actions = actions;
  }

  @Override
  public void act(Action action) {
    actions.accept(action);
  }

  @Override
  public void record(Decision decision) {}

  @Override
  public void workloadPlaced(String queue, int racks) {}

  @Override
  public void fault(String workload, RuntimeException cause) {
    throw new AssertionError("planning " + workload + " failed: " + cause, cause);
  }
}
