package dev.berth.simulator.promises;

import java.util.function.Supplier;

/** The promises, then the rules that are checked beside them. */
enum Promise {
  GUARANTEE_DELIVERED("promise 1, a guarantee is delivered"),
  GUARANTEE_SAFE("promise 2, a guarantee is safe"),
  MAXIMUM_HOLDS("promise 3, a maximum holds"),
  NO_USELESS_EVICTION("promise 4, no useless eviction"),
  ROOM_GOES_TO_ASKER("promise 5, freed room goes to the asker"),
  SETTLES("promise 6, it settles"),
  GANGS_WHOLE("promise 7, gangs are whole"),
  LIMITS_ON_HARM("promise 8, limits on harm"),
  RESTARTS_LOSE_NOTHING("promise 9, restarts lose nothing"),
  TRUE_REASONS("promise 10, every wait has a true reason"),
  NO_WORSE_THAN_STOCK("promise 11, no worse than the stock scheduler"),
  FAILS_NO_JOB("promise 13, an eviction fails no Job"),
  NAMES_STAY_HIDDEN("the rule that tenants do not learn one another's names"),
  BOOKINGS_FIT("the rule of which reservations are accepted"),
  OPENS_ON_TIME("the rule that a reservation opens on time"),
  WHO_MAY_BE_EVICTED("the rule of who may be evicted"),
  WHO_MAY_BE_MOVED("the rule of who may be moved"),
  REPLACEMENT_GETS_ROOM("the rule that a moved pod's replacement gets its room"),
  TIME_LIMITS("the rule of time limits"),
  EMPTY_IN_TIME("the rule that a node is empty by its maintenance time"),
  HOW_TO_EVICT("the rule of how to evict"),
  WHERE_TO_PLACE("the rule of where a pod may go");

  private final String title;

  Promise(String title) {
    this.title = title;
  }

  void require(boolean kept, Supplier<String> breach) {
    if (!kept) {
      throw new AssertionError(title + ", is broken: " + breach.get());
    }
  }
}
