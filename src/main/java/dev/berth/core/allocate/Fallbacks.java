package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes waiting units down their lists of partitions. A unit is ranked in one at a time: at home,
 * which is the first where it could ever start, unless it has holds in a later one. So where it is
 * ranked follows from the facts, and a restart loses nothing.
 *
 * <p>Away from home it takes free room, and evicts only with a guarantee that its queue's other
 * units leave over. So it pushes none of them out of theirs, and no chain of evictions runs from
 * one partition's borrowers to the next.
 */
public final class Fallbacks {
  /** Each unit that comes home changes two ranks, which may cost another its room. */
  private static final int MOST_HOMECOMINGS = 4;

  /** Each has all askers planned again, which may free room and so bring about another pass. */
  private static final int MOST_FUTILE_BETWEEN_REVIEWS = 16;

  private static final Refusal WOULD_EVICT =
      new Refusal(Reason.NO_ROOM, "it would have to evict, beyond its guarantee");

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final SearchBudgets searches;
  private final Book book;
  private final HoldKeeper keeper;
  private final FreeRoom freeRoom;
  private final Allocator allocator;
  private final Set<Unit> away = new LinkedHashSet<>();
  // Passes since the last review in which a unit went to a later partition in vain.
  private int futile;

  public Fallbacks(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      SearchBudgets searches,
      Book book,
      HoldKeeper keeper,
      FreeRoom freeRoom,
      Allocator allocator) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.searches = searches;
    this.book = book;
    this.keeper = keeper;
    this.freeRoom = freeRoom;
    this.allocator = allocator;
  }

  /** A unit that has lost its holds starts again from home. Returns whether there was one. */
  public boolean bringHome() {
    if (away.isEmpty()) {
      return false;
    }
    away.removeIf(unit -> unit.isGone() || !unit.isAway() || unit.isRunning());
    List<Unit> back = away.stream().filter(this::mayMove).toList();
    back.forEach(unit -> move(unit, unit.home()));
    return !back.isEmpty();
  }

  /** A search that is put off goes on where it began. */
  private boolean mayMove(Unit unit) {
    return unit.mayChangePartition()
        && !(unit.isAway() && book.refusalOf(unit).reason() == Reason.SEARCHING);
  }

  /** For when every unit has been planned by a fresh rank. It leaves the rank fresh. */
  public void place(boolean review, Runnable pause) {
    if (state.topology().partitions().declared().isEmpty()) {
      return;
    }
    if (review) {
      futile = 0;
    } else if (futile >= MOST_FUTILE_BETWEEN_REVIEWS) {
      state.changes().wantReview();
      return;
    }
    Set<Unit> keptOff =
        tour(Stream.concat(book.refusedUnits().stream(), book.askers().stream()).toList(), pause);
    if (!keptOff.isEmpty()) {
      // The others are home again, so it shows now who ranks above a holder.
      tour(List.copyOf(keptOff), pause);
    }
  }

  /** Returns the units whose right to a held node was judged while others were away. */
  private Set<Unit> tour(List<Unit> units, Runnable pause) {
    Set<Unit> keptOff = new LinkedHashSet<>();
    Set<Unit> settled = onHeldNodes().collect(Collectors.toSet());
    List<Unit> going = moveOn(units, pause);
    boolean moved = !going.isEmpty();
    while (!going.isEmpty()) {
      // The others are not planned meanwhile, or they would take what is held at home for these.
      keeper.repair();
      ranking.refresh(pause);
      allocator.placeUnplanned(pause);
      if (state.nodeHolds().all().stream().anyMatch(hold -> hold.holder().isAway())) {
        going.stream().filter(this::isKeptOffHeldNodes).forEach(keptOff::add);
      }
      going = moveOn(going, pause);
    }
    futile += away.stream().anyMatch(unit -> unit.isAway() && mayMove(unit)) ? 1 : 0;
    // An eviction must rest on the rank as it ends up.
    for (int round = 0; bringHome() || (moved && round == 0); round++) {
      book.askers().forEach(book::replan);
      keeper.repair();
      book.retryRefused();
      ranking.refresh(pause);
      // With units of its queue away, one may have ranked above a holder that is above it now.
      for (Unit unit :
          onHeldNodes().filter(each -> !settled.contains(each) && intrudes(each)).toList()) {
        book.replan(unit);
        keptOff.add(unit);
      }
      allocator.placeByRank(List.of(), pause);
      if (round == MOST_HOMECOMINGS) {
        state.changes().wantReviewToResume();
        break;
      }
    }
    return keptOff;
  }

  private Stream<Unit> onHeldNodes() {
    return state.nodeHolds().all().stream()
        .flatMap(hold -> hold.nodes().stream())
        .flatMap(node -> node.heldPods().stream())
        .filter(Pod::hasUnit)
        .map(Pod::unit)
        .distinct();
  }

  private boolean intrudes(Unit unit) {
    return !unit.isEntitled() && state.nodeHolds().intrudes(unit);
  }

  private boolean isKeptOffHeldNodes(Unit unit) {
    return unit.state() instanceof UnitState.Refused
        && book.refusalOf(unit).reason() == Reason.NODES_HELD;
  }

  /** Moves each unit that is still seeking to the next partition that may take it. */
  private List<Unit> moveOn(List<Unit> units, Runnable pause) {
    Prospects prospects = new Prospects(state, queues, freeRoom);
    SearchBudget budget = searches.of(SearchBudget.Stage.FALLBACKS);
    Map<Unit, Account> moves = new LinkedHashMap<>();
    for (Unit unit : units.stream().filter(this::isSeeking).sorted(Round.IN_TURN).toList()) {
      pause.run();
      away.add(unit);
      unit.noteRefusal(
          unit.account(),
          unit.state() instanceof UnitState.Refused ? book.refusalOf(unit) : WOULD_EVICT);
      budget
          .find(unit, () -> prospects.nextFor(unit), next -> next.isPresent())
          .flatMap(next -> next)
          .ifPresent(next -> moves.put(unit, next));
    }
    Set<String> entered = new HashSet<>();
    moves.forEach(
        (unit, next) -> {
          move(unit, next);
          entered.add(next.partition());
        });
    // An announced eviction cannot be overtaken, so its asker competes with the newcomers afresh.
    book.askers().stream()
        .filter(asker -> entered.contains(asker.account().partition()))
        .forEach(book::replan);
    return new ArrayList<>(moves.keySet());
  }

  /** Free room in a later partition comes before evicting as a borrower. */
  private boolean isSeeking(Unit unit) {
    return !unit.choices().isEmpty()
        && (unit.state() instanceof UnitState.Evicting
            ? !unit.isEntitled() && unit.hasOnlyHolds()
            : unit.state() instanceof UnitState.Refused && mayMove(unit));
  }

  private void move(Unit unit, Account account) {
    book.replan(unit);
    state.rankIn(unit, account);
  }
}
