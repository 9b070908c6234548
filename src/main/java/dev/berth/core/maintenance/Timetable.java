package dev.berth.core.maintenance;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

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
  // For each maintenance time, when its pods are to be gone if all are evicted at once.
  private final Map<Instant, Instant> aims = new HashMap<>();
  private final Map<BudgetInfo, Wave> waves = new HashMap<>();

  /** Later evictions bring earlier ones forward only if they would have to overlap. */
  Timetable(Exits exits, Budgets budgets, Collection<Pod> mustGo) {
    this.exits = exits;
    this.budgets = budgets;
    NavigableMap<Instant, Integer> counts = new TreeMap<>();
    mustGo.forEach(pod -> counts.merge(Departure.timeFor(pod), 1, Integer::sum));
    Instant aim = Instant.MAX;
    for (Map.Entry<Instant, Integer> count : counts.descendingMap().entrySet()) {
      aim =
          Exits.earlier(aim, count.getKey().minus(Exits.MARGIN))
              .minus(FOR_EACH_POD.multipliedBy(count.getValue()));
      aims.put(count.getKey(), aim);
    }
  }

  /** When its notice begins. Call it for each departure, from the last to go to the first. */
  Instant enter(Departure departure) {
    List<Pod> pods = departure.toEvict();
    Map<BudgetInfo, Integer> spent = new LinkedHashMap<>();
    pods.forEach(pod -> budgets.infosOver(pod).forEach(its -> spent.merge(its, 1, Integer::sum)));
    Instant latest = requireNonNull(aims.get(departure.time()));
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
