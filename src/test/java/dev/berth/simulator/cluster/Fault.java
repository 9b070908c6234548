package dev.berth.simulator.cluster;

/** What can go wrong between Berth and the cluster. */
public enum Fault {
  /** One kind's watch stalls for up to eight seconds, while the other kinds go on. */
  LATE_WATCH(0.03),
  /** A bind takes up to two seconds. */
  SLOW_BIND(0.1),
  FAILED_BIND(0.1),
  /** The Eviction API says no, although no budget does. */
  REFUSED_EVICTION(0.1),
  /** An eviction times out, and may or may not have happened. */
  UNANSWERED_EVICTION(0.1),
  /** A nomination or a mark never reaches the API server. */
  LOST_WRITE(0.1),
  /** A terminating pod stays for minutes past its grace period. */
  STUCK_POD(0.05),
  /** Berth dies just after a write, and its other writes are lost. */
  CRASH(0.01),
  /** Berth dies just after an eviction, and its other writes are lost. */
  CRASH_WHILE_EVICTING(0.1),
  /** The planner throws in the middle of a pass, and is rebuilt from fresh lists. */
  PLANNER_THROWS(0.005);

  private final double usualChance;

  Fault(double usualChance) {
    this.usualChance = usualChance;
  }

  /** A chance for each occasion, at which a run still makes headway. */
  public double usualChance() {
    return usualChance;
  }
}
