package dev.berth.kube.loop;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;

/** For a planner whose output a test does not look at. */
public final class IdleOutbox implements Outbox {
  @Override
  public void act(Action action) {}

  @Override
  public void record(Decision decision) {}

  @Override
  public void workloadPlaced(String queue, int racks) {}

  @Override
  public void fault(String workload, RuntimeException cause) {
    throw cause;
  }
}
