package dev.berth.core.decision;

import java.util.List;

/**
 * The causes of a decision. A summary never holds a number or a name: kube-scheduler copies it into
 * the pod's condition, and retries the pod whenever that text changes.
 */
public enum Reason {
  // Left out of the rank: it could not start on an empty cluster.
  INVALID_ANNOTATION("InvalidAnnotation", "an annotation or label is invalid"),
  UNKNOWN_QUEUE("UnknownQueue", "its queue does not exist"),
  QUEUE_INVALID("QueueInvalid", "its Queue is invalid"),
  QUEUE_FORBIDDEN("QueueForbidden", "its namespace may not submit to the queue it names"),
  QUEUE_IS_PARENT("QueueIsParent", "its queue has queues under it, and only a leaf holds pods"),
  QUEUE_STOPPED("QueueStopped", "its queue is stopped, and starts no new workload"),
  UNKNOWN_RESERVATION("UnknownReservation", "its reservation does not exist"),
  RESERVATION_REFUSED("ReservationRefused", "its reservation was refused or cancelled"),
  RESERVATION_FORBIDDEN(
      "ReservationForbidden", "it may not use the queue of its reservation, or asks for another"),
  RESERVATION_ENDED("ReservationEnded", "its reservation has ended"),
  RESERVATION_NOT_OPEN("ReservationNotOpen", "the window of its reservation is not open yet"),
  UNKNOWN_PARTITION("UnknownPartition", "its partition does not exist"),
  PARTITION_FORBIDDEN("PartitionForbidden", "its queue may not use the partition that it asks for"),
  GATED("Gated", "it has a scheduling gate"),
  VOLUME_CLAIM("VolumeClaim", "a volume claim is missing or cannot be used"),
  DEVICE_CLAIM("DeviceClaim", "a device claim is missing or cannot be used"),
  MEMBERS_DISAGREE("MembersDisagree", "the pods of its gang disagree"),
  GROUP_UNSEEN("GroupUnseen", "Berth has not yet seen the PodGroup or owner that gives its size"),
  GROUP_UNREADABLE(
      "GroupUnreadable", "Berth cannot read the PodGroup or owner that gives its size"),
  GANG_INCOMPLETE("GangIncomplete", "not all pods of its gang exist yet"),
  NO_MATCHING_NODE("NoMatchingNode", "no schedulable node matches its constraints"),
  TOO_BIG("TooBig", "it would not fit even on an empty cluster"),
  POD_TOO_LARGE("PodTooLarge", "it asks for more than its queue allows one pod"),
  RUNTIME_TOO_LONG("RuntimeTooLong", "it declares a longer runtime than its queue allows"),
  TOO_MANY_RULES("TooManyRules", "it or its gang has more rules than Berth accepts"),
  ABOVE_MAXIMUM("AboveMaximum", "it asks for more than its queue's maximum"),

  // Ranked, and without a hold.
  GANG_FIRST("GangFirst", "its workload's gang must start first"),
  GANG_LEAVING("GangLeaving", "its gang is being evicted"),
  DRIVER_LEAVING("DriverLeaving", "its driver is being evicted or deleted"),
  TOO_MANY_WORKLOADS("TooManyWorkloads", "its queue or its user has all the workloads it may have"),
  RUNNING_LIMIT("RunningLimit", "its queue or its user runs all the workloads it may run"),
  USER_LIMIT("UserLimit", "its user is at its limit in the queue"),
  NOT_ENTITLED("NotEntitled", "it is not evictable, and so starts only within the guarantee"),
  DRIVER_SHARE("DriverShare", "drivers have their share, and the rest is kept for workers"),
  WORKERS_DO_NOT_FIT("WorkersDoNotFit", "there is room for this driver, but not for its workers"),
  ROOM_FOR_WORKERS(
      "RoomForWorkers", "the room is kept for workers that a driver is about to create"),
  ROOM_BOOKED("RoomBooked", "the free room is kept for a reservation"),
  AT_MAXIMUM("AtMaximum", "its queue is at its maximum"),
  LIMIT_HELD(
      "LimitHeld", "the room under a limit of its queue is held for a unit that waits ahead of it"),
  NO_ROOM("NoRoom", "there is no room, and evicting what it may evict would not make any"),
  NODES_HELD("NodesHeld", "the nodes that it could use are held for a unit that waits ahead of it"),
  NODE_MAINTENANCE(
      "NodeMaintenance", "it may not end before the maintenance of the nodes it needs"),
  POD_CONSTRAINTS(
      "PodConstraints", "the nodes that have room do not meet its constraints on other pods"),
  NEVER_EVICTS("NeverEvicts", "there is no room, and its preemptionPolicy is Never"),
  EVICTION_OFF("EvictionOff", "there is no room, and eviction is not enforced"),
  VOLUME_UNKNOWN(
      "VolumeUnknown", "there is no room, and Berth cannot tell where its volumes would fit"),
  DEVICE_UNKNOWN(
      "DeviceUnknown", "there is no room, and Berth cannot tell where its devices would fit"),
  MIN_RUNTIME("MinRuntime", "the pods it could evict have not run for minRuntime yet"),
  BUDGET("Budget", "a PodDisruptionBudget protects the pods it could evict"),
  EVICTION_REFUSED("EvictionRefused", "the API server refuses to evict the pods it could evict"),
  BORROWING_BLOCKED(
      "BorrowingBlocked", "its queue may not borrow while its budgets block a reclaim"),
  TURNED_DOWN(
      "TurnedDown",
      "kube-scheduler turned down the node that Berth chose, or gave its room to an unmanaged pod"),
  BIND_FAILED(
      "BindFailed",
      "kube-scheduler failed to bind it, so it takes only room that nobody else wants"),
  SEARCHING(
      "Searching",
      "Berth is still searching for room, since its queue has more to search than one pass allows"),
  FAULT("Fault", "Berth failed to plan it, and will try again"),

  // With a hold, or about to get one.
  ROOM_ON_ITS_WAY("RoomOnItsWay", "room is held for it, and the pods in it are leaving"),
  PLANNING("Planning", "Berth is planning it"),
  HELD_ELSEWHERE("HeldElsewhere", "Berth holds room for it on another node"),

  // Of a pod that was bound.
  FREE_ROOM("FreeRoom", "there was room"),
  ROOM_MADE("RoomMade", "pods were evicted to make room"),

  // Of an eviction.
  RECLAIM("Reclaim", "a queue takes back its guarantee"),
  BOOKED("Booked", "a reservation takes the room that it booked"),
  FAIR_SHARE("FairShare", "a queue that borrows less gets its share of the idle room"),
  PRIORITY("Priority", "a pod of the same queue has a higher priority"),
  OVERRUN("Overrun", "backfill has outlived its expected runtime, and its room is needed"),
  MOVE("Move", "unbroken room is needed, and the pods in the way move to free room elsewhere"),
  GUEST("Guest", "a partition takes back the room that it lent"),
  BUDGET_DEADLINE(
      "BudgetDeadline", "budgets have kept a queue from its guarantee for budgetDeadline"),
  MAINTENANCE("Maintenance", "a node that its work runs on must be empty in time"),
  GANG_TIMEOUT("GangTimeout", "its gang stayed partly started for gangTimeout"),
  GANG_BROKEN("GangBroken", "the rest of its gang has been evicted"),

  // Of a warning.

  MOVE_REFUSED("MoveRefused", "it cannot move to the queue that its label names"),
  QUEUE_LOST("QueueLost", "the queue that it ran in no longer takes it"),
  STAYS_EVICTABLE("StaysEvictable", "it is borrowing, and so cannot become not evictable"),
  EVICTION_NOTICE("EvictionNotice", "it is to be evicted when its notice runs out"),
  TIME_LIMIT_NEAR("TimeLimitNear", "it is to be ended when it reaches its queue's maxRuntime"),
  TIME_LIMIT_LIFTED("TimeLimitLifted", "the end that it was warned of is called off"),
  TIME_LIMIT_REACHED("TimeLimitReached", "it has reached its queue's maxRuntime, and is ended"),
  TIME_LIMIT_OBSERVED(
      "TimeLimitObserved", "it is past its queue's maxRuntime, and Enforce mode would end it"),
  GRACE_CAPPED("GraceCapped", "its grace period is longer than an eviction will give it"),
  UNKNOWN_ANNOTATION("UnknownAnnotation", "it has a berth.dev annotation that Berth does not know");

  /** These hold only until Berth has seen, or planned, the whole of a workload. */
  public static final List<Reason> INTERIM =
      List.of(GROUP_UNSEEN, GANG_INCOMPLETE, DEVICE_CLAIM, PLANNING);

  private final String publicName;
  private final String summary;

  Reason(String publicName, String summary) {
    this.publicName = publicName;
    this.summary = summary;
  }

  /** As it appears in Events and metrics. */
  public String publicName() {
    return publicName;
  }

  public String summary() {
    return summary;
  }

  /** Whether the pod has not got into its queue, and counts in another meanwhile. */
  boolean isOutsideItsQueue() {
    return this == UNKNOWN_QUEUE
        || this == QUEUE_INVALID
        || this == QUEUE_FORBIDDEN
        || this == QUEUE_IS_PARENT;
  }

  /** Whether the pod's queue is what turns it away. */
  boolean isOfTheQueue() {
    return this == QUEUE_STOPPED
        || this == ABOVE_MAXIMUM
        || this == AT_MAXIMUM
        || this == LIMIT_HELD
        || this == POD_TOO_LARGE
        || this == RUNTIME_TOO_LONG
        || this == TOO_MANY_WORKLOADS
        || this == RUNNING_LIMIT
        || this == USER_LIMIT
        || this == NOT_ENTITLED
        || this == DRIVER_SHARE
        || this == BORROWING_BLOCKED;
  }
}
