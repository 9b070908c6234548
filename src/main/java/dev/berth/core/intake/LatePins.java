package dev.berth.core.intake;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a running borrower evictable. A unit that is not goes to the front of its queue, so one
 * that became so after starting would push others out of the guarantee.
 */
final class LatePins {

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Outbox outbox;
  private final Reporter reporter;

  LatePins(
      ClusterState state, QueueTree queues, Ranking ranking, Outbox outbox, Reporter reporter) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.outbox = outbox;
    this.reporter = reporter;
  }

  /** The pod as it is to be planned. */
  PodInfo checked(PodInfo seen, @Nullable Pod known) {
    if (seen.annotations().containsKey(Keys.STAYS_EVICTABLE)) {
      return PodKeys.with(seen, Keys.EVICTABLE, "true");
    }
    if (known == null || !gainsPin(seen, known) || isEntitled(known)) {
      return seen;
    }
    reporter.warn(
        known,
        Reason.STAYS_EVICTABLE,
        "It stays evictable, since the guarantee of queue %s does not cover it"
            .formatted(known.account().name()));
    outbox.act(new Action.Note(seen.ref(), Keys.STAYS_EVICTABLE, "true"));
    return PodKeys.with(seen, Keys.EVICTABLE, "true");
  }

  private boolean gainsPin(PodInfo seen, Pod known) {
    if (!seen.managed()
        || !seen.status().isLive()
        || !known.hasUnit()
        || Objects.equals(
            PodKeys.valueOf(seen, Keys.EVICTABLE), PodKeys.valueOf(known.info(), Keys.EVICTABLE))
        || (seen.status().node() == null && !known.hasReached(Hold.Stage.PASSED))) {
      return false;
    }
    QueueOptions options = queues.of(known.account()).options();
    return options.pins(PodOptions.parse(PodKeys.optionsOf(seen)).evictable())
        && !options.pins(known.options().evictable());
  }

  private boolean isEntitled(Pod pod) {
    state.regroup();
    ranking.refresh(() -> {});
    return pod.unit().isEntitled();
  }
}
