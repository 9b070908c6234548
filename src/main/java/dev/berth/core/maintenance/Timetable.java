package dev.berth.core.maintenance;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Works back from the maintenance times to when each departure's notice must begin. A budget lets
 * its pods go in waves, and each wave must be replaced before the next gets its notice.
 */
final class Timetable {
  /** The time allowed for an evicted pod's replacement to become ready. */
  private static final Duration TO_BE_REPLACED = Duration.ofMinutes(5);

  /** Each eviction is several writes to the API server. */
  private static final Duration FOR_EACH_POD = Duration.ofMillis(50);

  /** The earliest of a budget's waves so far, with room for so many more pods. */
  private record Wave(Instant start, Instant end, int room) {
    Instant endOfTheOneBefore() {
      return start.minus(TO_BE_REPLACED);
    }
  }

  private final Exits exits;
  private final Budgets budgets;
  private final Duration margin;
  private final Map<BudgetInfo, Wave> waves = new HashMap<>();

  /** {@code pods} is how many must leave in all. */
  Timetable(Exits exits, Budgets budgets, int pods) {
    this.exits = exits;
    this.budgets = budgets;
    margin = Exits.MARGIN.plus(FOR_EACH_POD.multipliedBy(pods));
  }

  /** When its notice begins. Call it for each departure, from the last to go to the first. */
  Instant enter(Departure departure) {
    List<Pod> pods = departure.toEvict();
    Map<BudgetInfo, Integer> spent = new LinkedHashMap<>();
    pods.forEach(pod -> budgets.infosOver(pod).forEach(its -> spent.merge(its, 1, Integer::sum)));
    Instant latest = departure.time().minus(margin);
    for (Map.Entry<BudgetInfo, Integer> share : spent.entrySet()) {
      Wave wave = waves.get(share.getKey());
      if (wave != null) {
        latest =
            Exits.earlier(
                latest, share.getValue() <= wave.room() ? wave.end() : wave.endOfTheOneBefore());
      }
    }
    Instant end = latest;
    Instant start = end.minus(exits.longestGrace(pods)).minus(exits.longestNotice(pods));
    spent.forEach((budget, count) -> join(budget, count, start, end));
    return start;
  }

  private void join(BudgetInfo budget, int pods, Instant start, Instant end) {
    Wave wave = waves.get(budget);
    waves.put(
        budget,
        wave == null || !end.isAfter(wave.endOfTheOneBefore())
            ? new Wave(start, end, Math.max(1, budgets.disruptionsLeft(budget)) - pods)
            : new Wave(Exits.earlier(start, wave.start()), wave.end(), wave.room() - pods));
  }
}
