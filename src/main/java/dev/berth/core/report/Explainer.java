package dev.berth.core.report;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Asks;
import dev.berth.core.explain.WaitGrounds;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.LastResort;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the grounds of waits, at a cost that stays a small part of planning. A survey of the nodes
 * and the rank is shared by the like units that one refusal stands for, and is paid for from an
 * allowance.
 */
final class Explainer {
  /** The allowance counts the nodes and units looked at. */
  private static final long MOST_SAVED = 100_000;

  private static final long EARNED_EACH_MILLISECOND = 3;

  /** A survey that takes more {@link Work} than this is left out. */
  private static final long MOST_STEPS = 300_000;

  private static final long MOST_STEPS_FOR_WHY = 3_000_000;

  /** Only a survey of costly rules takes enough steps to count. */
  private static final long STEPS_PER_LOOK = 16;

  /** What a unit is told, and what another must have in common with it to be told the same. */
  record Told(String message, Grounds grounds, Unit unit, boolean brief) {
    boolean holdsFor(Unit other) {
      return other.account().equals(unit.account())
          && other.priority() == unit.priority()
          && other.isGang() == unit.isGang()
          && (other.rank() >= unit.rank() || other.leftOut() != null)
          && (!other.isGang() || other.equals(unit))
          && other.pods().get(0).requests().equals(unit.pods().get(0).requests());
    }
  }

  private final ClusterState state;
  private final Ranking ranking;
  private final Asks asks;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final LastResort lastResort;

  // Like units are given the very same refusal, and only within one pass.
  private IdentityHashMap<Refusal, Told> told = new IdentityHashMap<>();
  private long allowance = MOST_SAVED;
  private @Nullable Instant paidAt;

  Explainer(
      ClusterState state,
      Ranking ranking,
      Asks asks,
      Timers timers,
      Outbox outbox,
      Book book,
      LastResort lastResort) {
    this.state = state;
    this.ranking = ranking;
    this.asks = asks;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.lastResort = lastResort;
  }

  /** What was found so far is out of date. */
  void endPass() {
    if (!told.isEmpty()) {
      told = new IdentityHashMap<>();
    }
  }

  Told waiting(Unit unit, Refusal refusal) {
    Told known = told.get(refusal);
    if (known != null && !known.unit().isGone() && known.holdsFor(unit)) {
      return known;
    }
    Told fresh;
    try {
      WaitGrounds.Depth depth = depthFor(refusal.reason());
      WaitGrounds found = find(unit, refusal, depth);
      fresh = new Told(found.message(), found.grounds(), unit, found.isBrief());
    } catch (RuntimeException defect) {
      // A defect in an explanation must not stop the plan.
      outbox.fault(unit.workload().toString(), defect);
      String summary = "It waits because " + refusal.reason().summary() + ".";
      fresh = new Told("Waiting because " + refusal.message(), Grounds.of(summary), unit, true);
    }
    told.put(refusal, fresh);
    return fresh;
  }

  WaitGrounds find(Unit unit, Refusal refusal, WaitGrounds.Depth depth) {
    Ask ask = asks.asItWaits(unit);
    Work work = state.work();
    long start = work.done();
    List<WaitGrounds> found = new ArrayList<>(1);
    work.within(
        depth == WaitGrounds.Depth.FULL ? MOST_STEPS_FOR_WHY : MOST_STEPS,
        null,
        () -> found.add(new WaitGrounds(ask, refusal, depth, book::refusalOf, lastResort)));
    if (depth != WaitGrounds.Depth.FULL) {
      allowance -= (work.done() - start) / STEPS_PER_LOOK;
    }
    return found.isEmpty()
        ? new WaitGrounds(ask, refusal, WaitGrounds.Depth.BRIEF, book::refusalOf, lastResort)
        : found.get(0);
  }

  private WaitGrounds.Depth depthFor(Reason reason) {
    Instant now = timers.now();
    long millis = paidAt == null ? 0 : Duration.between(paidAt, now).toMillis();
    if (paidAt == null || millis > 0) {
      paidAt = now;
      allowance = Math.min(MOST_SAVED, allowance + millis * EARNED_EACH_MILLISECOND);
    }
    int effort =
        WaitGrounds.effortOf(reason, state.topology().nodes().size(), ranking.units().size());
    if (effort > 0 && allowance <= 0) {
      return WaitGrounds.Depth.BRIEF;
    }
    allowance -= effort;
    return WaitGrounds.Depth.SHARED;
  }
}
