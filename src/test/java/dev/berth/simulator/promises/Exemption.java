package dev.berth.simulator.promises;

/** The cases in which the checker leaves a check out. Each is counted when it does so. */
public enum Exemption {
  /** kube-scheduler keeps the unit's workload off a node, by a rule that the planner cannot see. */
  HIDDEN_REFUSAL,
  /**
   * kube-scheduler counts another pod on a node that the unit could use, before its room is free.
   */
  NOMINEE_IN_THE_WAY,
  /** kube-scheduler has failed to bind the unit, so that it steps aside. */
  BINDS_FAIL,
  /** A pod need not be a victim, because its eviction has lately been refused. */
  RECENT_REFUSAL,
  /** A new planner is not compared, because it has yet to learn whose eviction is denied. */
  REFUSAL_FROM_HISTORY,
  /** A new planner is not compared, because it cannot know for whom kube-scheduler preempted. */
  PREEMPTION_FROM_HISTORY,
  /** An unmanaged pod may lately have taken the room that was made for the unit. */
  INTRUDER,
  /** A check at rest is put off, or an opening is not judged, because a fault has just struck. */
  RECENT_FAULT,
  /** A check at rest falls when Berth is down, or about to plan. */
  PLANNER_NOT_AT_REST,
  /** An opening is not judged, because the cluster changed too shortly before or after it. */
  CHANGE_NEAR_OPENING,
  /** A node need not be empty yet, because something changed too shortly before its time. */
  CHANGE_NEAR_MAINTENANCE,
  /** A pod in the room of a reservation has outstayed its grace period, and is not stuck yet. */
  OVERDUE_POD,
  /**
   * A booked unit starts late, because a volume in its room is still attached or a claim allocated.
   */
  SLOW_RELEASE,
  /**
   * A unit need not evict, because another pod may decide where the volume of its claim will be.
   */
  SHARED_UNBOUND_CLAIM,
  /**
   * A gang counts as half evicted, since it lost a member and its notice ran out before a restart.
   */
  LOST_WHILE_DOWN,
  /**
   * The pods in a reservation's room may have been protected until their queue lately grew
   * elsewhere.
   */
  LATE_BORROWER,
  /** A unit passes a maximum, which fell, or under which usage grew, after it began to start. */
  MAXIMUM_CHANGED_IN_FLIGHT,
  /** A unit need not borrow, because its queue's budgets block another queue's reclaim. */
  BORROWING_BLOCKED,
  /** Not all sets of an asker's victims under budgets are tried, since there are too many. */
  TOO_MANY_BUDGETS
}
