package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.simulator.cluster.Controllers;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.History;
import java.util.List;

/** Promise 13: no Job counts an eviction, and each still counts its other pods. */
final class JobCheck {
  private final History history;
  private int eventsRead;

  JobCheck(History history) {
    this.history = history;
  }

  void check() {
    for (List<History.Event> events = history.events(); eventsRead < events.size(); eventsRead++) {
      History.Event event = events.get(eventsRead);
      Promise.FAILS_NO_JOB.require(
          event.kind() != History.Kind.COUNTED
              || !event.detail().equals(Controllers.FOR_AN_EVICTION),
          () -> "its Job counts the eviction of " + event.subject());
    }
  }

  static void checkQuiet(Facts facts) {
    for (PodInfo pod : facts.pods()) {
      Promise.FAILS_NO_JOB.require(
          !pod.status().untracked() || pod.status().deletionDeadline() != null,
          () -> pod.ref() + " stays, and its Job would not count it");
    }
  }
}
