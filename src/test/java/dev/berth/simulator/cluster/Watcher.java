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
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import java.util.Map;

/** Takes watch events, and ignores the kinds that it has no use for. */
public interface Watcher {
  default void putNode(NodeInfo node) {}

  default void removeNode(String name) {}

  default void putPod(PodInfo pod) {}

  default void removePod(PodRef pod) {}

  /** The wake annotation of the pod has changed. */
  default void woken(PodRef pod) {}

  default void putController(ControllerInfo controller) {}

  default void removeController(ControllerInfo controller) {}

  default void putBudget(BudgetInfo budget) {}

  default void removeBudget(BudgetInfo budget) {}

  default void putNamespace(String name, Map<String, String> labels) {}

  default void putQueue(QueueSpec queue) {}

  default void removeQueue(String name) {}

  default void putPartition(PartitionSpec partition) {}

  default void removePartition(String name) {}

  default void putReservation(ReservationSpec reservation) {}

  default void removeReservation(String name) {}

  default void setPolicy(Policy policy) {}

  default void setPastUsage(PastUsage past) {}

  default void putClaim(ClaimInfo claim) {}

  default void putStorage(StorageFact fact) {}

  default void removeStorage(StorageFact fact) {}

  default void putDevices(DeviceFact fact) {}

  default void removeDevices(DeviceFact fact) {}
}
