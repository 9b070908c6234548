package dev.berth.core.eviction;

/** Why a running unit is no victim for an asker. */
public enum Protection {
  RANKS_AHEAD("RanksAhead", "they rank ahead of it"),
  OWN_ENTITLED(
      "OwnEntitled",
      "they are entitled and it is not, so its higher priority does not count against them"),
  PRIORITY("Priority", "they are of its own queue, and their priority is not lower"),
  ENTITLED("Entitled", "their queue's guarantee covers them"),
  NOT_BORROWING("NotBorrowing", "their queue, or one above it, is not borrowing"),
  OTHER_PARTITION("OtherPartition", "they run in another partition"),
  GROUP_UNREADABLE(
      "GroupUnreadable", "they may be a gang, and Berth cannot read the object that would say so"),
  NODE_AGENT("NodeAgent", "they are agents of their nodes: DaemonSet or system-critical pods"),
  TOO_YOUNG("MinRuntime", "they have not run for minRuntime, and it would be borrowing"),
  FAIR_SHARE("FairShare", "taking them would not make the borrowing of the two queues fairer"),
  BUDGET("Budget", "a PodDisruptionBudget or the API server allows no eviction");

  private final String publicName;
  private final String diagnostic;

  Protection(String publicName, String diagnostic) {
    this.publicName = publicName;
    this.diagnostic = diagnostic;
  }

  public String publicName() {
    return publicName;
  }

  public String diagnostic() {
    return diagnostic;
  }
}
