package dev.berth.core.nodeholds;

import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The pods that were given room while a unit that outranks them waited. */
final class Overtakers {
  private final Instant now;
  // The lowest-ranked first.
  private final List<Pod> pods = new ArrayList<>();

  /** Looks only below that rank, at pods that started after that time. */
  Overtakers(Ranking ranking, Timers timers, int highestRank, Instant earliest) {
    now = timers.now();
    List<Unit> ranked = ranking.units();
    for (int i = ranked.size() - 1; i >= 0 && ranked.get(i).rank() > highestRank; i--) {
      for (Pod pod : ranked.get(i).pods()) {
        if (pod.node() != null && !Lifetimes.startOf(pod, now).isBefore(earliest)) {
          pods.add(pod);
        }
      }
    }
  }

  boolean isEmpty() {
    return pods.isEmpty();
  }

  /** Whether one of them has taken, from a node that {@code waiting} could use, what it lacks. */
  boolean haveTakenFrom(Pod waiting, Fit fit, Instant since) {
    for (Pod pod : pods) {
      if (pod.unit().rank() <= waiting.unit().rank()) {
        break;
      }
      Node node = pod.node();
      if (node != null
          && node.isKnown()
          && (!pod.isBound() || !Lifetimes.startOf(pod, now).isBefore(since))
          && pod.footprint().overlaps(lackOn(node, waiting.footprint()))
          && fit.couldBeClearedOn(node)) {
        return true;
      }
    }
    return false;
  }

  /** What keeps the node from taking one more such pod than it does. */
  private static Resources lackOn(Node node, Resources footprint) {
    Resources room = node.roomSoon();
    return footprint.times(footprint.copiesIn(room, Short.MAX_VALUE) + 1).shortfallIn(room);
  }
}
