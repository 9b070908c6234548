package dev.berth.core.eviction;

import java.util.Comparator;
import java.util.List;

/**
 * Why a running unit is no victim for an asker, as {@code why} shows it.
 *
 * @param diagnostic says it of several pods, and calls the asker "it"
 */
public record Protection(String publicName, String diagnostic) {
  static final Protection RANKS_AHEAD = new Protection("RanksAhead", "they rank ahead of it");
  public static final Protection OWN_ENTITLED =
      new Protection(
          "OwnEntitled",
          "they are entitled and it is not, so its higher priority does not count against them");
  public static final Protection PRIORITY =
      new Protection("Priority", "they are of its own queue, and their priority is not lower");
  static final Protection ENTITLED =
      new Protection("Entitled", "their queue's guarantee covers them");
  static final Protection NOT_BORROWING =
      new Protection("NotBorrowing", "their queue, or one above it, is not borrowing");
  static final Protection OTHER_PARTITION =
      new Protection("OtherPartition", "they run in another partition");
  static final Protection TOO_YOUNG =
      new Protection("MinRuntime", "they have not run for minRuntime, and it would be borrowing");
  static final Protection FAIR_SHARE =
      new Protection(
          "FairShare", "taking them would not make the borrowing of the two queues fairer");
  static final Protection BUDGET =
      new Protection("Budget", "a PodDisruptionBudget or the API server allows no eviction");

  private static final List<Protection> BUILT_IN =
      List.of(
          RANKS_AHEAD,
          OWN_ENTITLED,
          PRIORITY,
          ENTITLED,
          NOT_BORROWING,
          OTHER_PARTITION,
          TOO_YOUNG,
          FAIR_SHARE,
          BUDGET);

  /** Those of {@link VictimRule}s come first. */
  static final Comparator<Protection> AS_SHOWN =
      Comparator.<Protection>comparingInt(BUILT_IN::indexOf).thenComparing(Protection::publicName);
}
