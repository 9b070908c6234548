package dev.berth.core.rules;

/** What must happen at each point of a pass. The methods are in the order of their calls. */
public interface Feature {
  /** What a pass found to have changed. */
  record News(boolean firstPass, boolean nodes, boolean queues, boolean reviewDue) {}

  /** The queues' shares are up to date, and the units that changed are not yet admitted. */
  default void absorb(News news) {}

  default void afterAdmission(News news) {}

  /** The announced evictions still stand. */
  default void beforeReview() {}

  /** They are called off, and every waiting unit is about to be planned. */
  default void inReview() {}

  /** In the first pass, once every unit is planned. Returns whether to plan them again. */
  default boolean recover() {
    return false;
  }

  /**
   * A review has planned every unit. Returns whether to plan them again, as room is now kept for
   * others.
   */
  default boolean keepRoom(Runnable pause) {
    return false;
  }

  /**
   * The evictions that are due are about to begin. Returns whether room is coming free that their
   * askers have not counted on.
   */
  default boolean afterReview() {
    return false;
  }

  /** Ends every pass. */
  default void publish() {}
}
