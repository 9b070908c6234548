package dev.berth.core.moves;

import dev.berth.core.eviction.Protection;
import dev.berth.core.model.Keys;

/** Why pods are not moved for an asker, as {@code why} shows it. */
final class Stays {
  static final Protection NOT_MOVABLE =
      new Protection("NotMovable", "they are not movable, by their Queue or by " + Keys.MOVABLE);
  static final Protection NOT_EVICTABLE = new Protection("NotEvictable", "they are not evictable");
  static final Protection OTHER_PARTITION =
      new Protection("OtherPartition", "they are guests, or of another partition");
  static final Protection TIED =
      new Protection("Tied", "other pods, such as their gang, would have to move with them");
  static final Protection NOT_REPLACED =
      new Protection(
          "NotReplaced", "no controller is sure to replace them with pods that fit the held room");
  static final Protection LIMITED =
      new Protection("Limited", "their queue's state or limits could keep a replacement waiting");
  static final Protection BUDGET =
      new Protection("Budget", "a PodDisruptionBudget or the API server allows no eviction");
  static final Protection TOO_YOUNG =
      new Protection("MinRuntime", "they have not run for minRuntime yet");
  static final Protection RESTING =
      new Protection(
          "Resting",
          "they may have been moved in the last %d minutes".formatted(MoveRules.REST.toMinutes()));
  static final Protection NOTHING =
      new Protection("Movable", "each may be moved, if it has room elsewhere");

  private Stays() {}
}
