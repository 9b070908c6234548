package dev.berth.core.allocate;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.Reason;
import dev.berth.core.evict.Marks;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Optional;

/** Gives room out. One loop serves every kind of {@link Round}. */
public final class Allocator {
  /** Each round can choose or spare victims, which changes what the units before them can do. */
  private static final int MOST_ROUNDS = 6;

  private final ClusterState state;
  private final QueueTree queues;
  private final Placer placer;
  private final Asks asks;
  private final SearchBudgets searches;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Evictions evictions;
  private final Reporter reporter;
  private final FreeRoom freeRoom;
  private final RefusalFinder refusalFinder;
  private final UnitPlanner planner;
  private final Grants grants;
  private final SlowExits slowExits;
  private final HoldKeeper keeper;
  private final Marks marks;

  public Allocator(
      ClusterState state,
      QueueTree queues,
      Placer placer,
      Asks asks,
      SearchBudgets searches,
      Outbox outbox,
      Book book,
      Holds holds,
      Evictions evictions,
      Reporter reporter,
      FreeRoom freeRoom,
      RefusalFinder refusalFinder,
      UnitPlanner planner,
      Grants grants,
      SlowExits slowExits,
      HoldKeeper keeper,
      Marks marks) {
    this.state = state;
    this.queues = queues;
    this.placer = placer;
    this.asks = asks;
    this.searches = searches;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
    this.evictions = evictions;
    this.reporter = reporter;
    this.freeRoom = freeRoom;
    this.refusalFinder = refusalFinder;
    this.planner = planner;
    this.grants = grants;
    this.slowExits = slowExits;
    this.keeper = keeper;
    this.marks = marks;
  }

  private void run(Round round, Runnable pause) {
    for (Unit next = round.next(); next != null; next = round.next()) {
      Unit unit = next;
      pause.run();
      if (!outbox.guarded(unit.workload(), () -> serve(unit, round))) {
        book.withdraw(unit);
        round.settle(unit, Verdict.Refused.because(Reason.FAULT, ""));
      }
    }
  }

  private void serve(Unit unit, Round round) {
    List<Pod> pods = unit.unplacedPods();
    if (pods.isEmpty()) {
      round.revisit(unit);
      return;
    }
    Verdict verdict = planner.barred(unit);
    if (verdict == null) {
      verdict =
          round
              .budget()
              .find(unit, () -> round.search(unit, pods), Verdict.Placed.class::isInstance)
              .orElse(null);
    }
    round.settle(unit, verdict);
  }

  /** Returns whether that left no unit to be planned, so that no rank is needed. */
  public boolean placeUncontested(Runnable pause) {
    if (book.isContested()) {
      return false;
    }
    UncontestedRound round =
        new UncontestedRound(searches, book, freeRoom, planner, grants, book.takeUnplanned());
    run(round, pause);
    return !round.isContested();
  }

  public void placeByStaleRank(Runnable pause) {
    giveOutFreeRoom(new StaleLine(book), pause);
  }

  private void giveOutFreeRoom(FreeRoomRound.Line line, Runnable pause) {
    run(new FreeRoomRound(state, searches, freeRoom, planner, grants, line), pause);
  }

  private RankedRound runByRank(List<Unit> restless, Runnable pause) {
    RankedRound round =
        new RankedRound(state, placer, searches, book, planner, grants, slowExits, marks, restless);
    run(round, pause);
    while (round.isAtBorrowers()) {
      giveOutFreeRoom(
          new IdleGuaranteeLine(queues, round.goOnToBorrowers(), round::placedEarly), pause);
      run(round, pause);
    }
    return round;
  }

  /** The rank must be fresh. */
  public void placeByRank(List<Unit> restless, Runnable pause) {
    RankedRound round = runByRank(restless, pause);
    // Reviews start from scratch, so each must reach the plan that later passes would.
    for (int again = 0;
        again < MOST_ROUNDS && (spareVictims(pause) || round.isUnsettled());
        again++) {
      keeper.repair();
      book.retryRefused();
      round = runByRank(List.of(), pause);
    }
  }

  /** One round by a fresh rank, for the units that are in line and no others. */
  void placeUnplanned(Runnable pause) {
    runByRank(List.of(), pause);
  }

  private boolean spareVictims(Runnable pause) {
    List<Unit> askers = book.askers();
    if (askers.size() < 2) {
      return false;
    }
    SecondLook look = new SecondLook(state, queues, asks, book, holds, evictions, freeRoom);
    boolean spared = false;
    for (Unit asker : askers) {
      pause.run();
      List<Pod> victims = evictions.announcedVictimsOf(asker);
      Optional<Clearance> fewer =
          victims.isEmpty()
              ? Optional.empty()
              : searches
                  .of(SearchBudget.Stage.SECOND_LOOK)
                  .find(
                      asker,
                      () -> Optional.ofNullable(look.withFewerVictims(asker, victims)),
                      Optional::isPresent)
                  .flatMap(found -> found)
                  .filter(planner::isInTime);
      if (fewer.isPresent()) {
        book.withdraw(asker);
        grants.enter(asker, new Verdict.Placed(fewer.get()));
        spared = true;
      }
    }
    return spared;
  }

  /** The rank must be fresh. No verb is served meanwhile, since it would see the trial. */
  public void observe() {
    try (Trial trial = state.ledger().trial()) {
      run(
          new ObservedRound(
              state,
              asks,
              searches,
              reporter,
              freeRoom,
              refusalFinder,
              planner,
              book.refusedUnits(),
              trial),
          () -> {});
    }
  }
}
