package dev.berth.core.rank;

import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.queue.Queue;
import java.util.HashMap;
import java.util.Map;

/** What is left of one queue's guarantee in a walk: of each booking, and of the part not booked. */
final class Allowances {
  private final Queue queue;
  private final Map<String, Resources> booked;
  private Resources unbooked;

  Allowances(Queue queue) {
    this.queue = queue;
    booked = new HashMap<>(queue.booked());
    unbooked = booked.values().stream().reduce(queue.guarantee(), Resources::minus);
  }

  boolean cover(Rankable unit, Resources request) {
    String name = unit.reservation();
    return queue.entitles(
        request, name == null ? unbooked : booked.getOrDefault(name, Resources.NONE));
  }

  void spend(Rankable unit, Resources request) {
    String name = unit.reservation();
    if (name == null) {
      unbooked = unbooked.minus(request);
    } else {
      booked.computeIfPresent(name, (unused, left) -> left.minus(request));
    }
  }
}
