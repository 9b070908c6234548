package dev.berth.simulator.cluster;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import java.util.Map;

/** Hands watch events to a planner. */
public record PlannerFeed(Planner planner) implements Watcher {
  @Override
  public void putNode(NodeInfo node) {
    planner.putNode(node);
  }

  @Override
  public void removeNode(String name) {
    planner.removeNode(name);
  }

  @Override
  public void putPod(PodInfo pod) {
    planner.putPod(pod);
  }

  @Override
  public void removePod(PodRef pod) {
    planner.removePod(pod);
  }

  @Override
  public void putController(ControllerInfo controller) {
    planner.putController(controller);
  }

  @Override
  public void removeController(ControllerInfo controller) {
    planner.removeController(controller.namespace(), controller.kind(), controller.name());
  }

  @Override
  public void putBudget(BudgetInfo budget) {
    planner.putBudget(budget);
  }

  @Override
  public void removeBudget(BudgetInfo budget) {
    planner.removeBudget(budget.namespace(), budget.name());
  }

  @Override
  public void putNamespace(String name, Map<String, String> labels) {
    planner.putNamespace(name, labels);
  }

  @Override
  public void putQueue(QueueSpec queue) {
    planner.putQueue(queue);
  }

  @Override
  public void removeQueue(String name) {
    planner.removeQueue(name);
  }

  @Override
  public void putReservation(ReservationSpec reservation) {
    planner.putReservation(reservation);
  }

  @Override
  public void removeReservation(String name) {
    planner.removeReservation(name);
  }

  @Override
  public void setPolicy(Policy policy) {
    planner.setPolicy(policy);
  }

  @Override
  public void setPastUsage(PastUsage past) {
    planner.setPastUsage(past);
  }

  @Override
  public void putPartition(PartitionSpec partition) {
    planner.putPartition(partition);
  }

  @Override
  public void removePartition(String name) {
    planner.removePartition(name);
  }

  @Override
  public void putClaim(ClaimInfo claim) {
    planner.putClaim(claim);
  }

  @Override
  public void putStorage(StorageFact fact) {
    planner.putStorage(fact);
  }

  @Override
  public void removeStorage(StorageFact fact) {
    planner.removeStorage(fact);
  }

  @Override
  public void putDevices(DeviceFact fact) {
    planner.putDevices(fact);
  }

  @Override
  public void removeDevices(DeviceFact fact) {
    planner.removeDevices(fact);
  }
}
