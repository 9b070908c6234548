package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.evict.Marks;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plans units in the order of a fresh rank. Each may take free room, the holds of lower units, or
 * victims.
 */
final class RankedRound implements Round {
  private final ClusterState state;
  private final Placer placer;
  private final SearchBudgets searches;
  private final Book book;
  private final UnitPlanner planner;
  private final Grants grants;
  private final SlowExits slowExits;
  private final PriorityQueue<Unit> line = new PriorityQueue<>(IN_TURN);
  private final Set<Unit> inLine = new HashSet<>();
  private final Map<@Nullable Unit, Set<Pod>> marked;
  private final LikeUnits<Verdict> alike;
  private final LikeUnits<Optional<Clearance>> lastResorts;
  private final Set<String> lending = new HashSet<>();
  private boolean anyRefused;
  private boolean placedAfterARefusal;

  /**
   * {@code restless} have holds on room that is not free yet, and take free room if there is any.
   */
  RankedRound(
      ClusterState state,
      Placer placer,
      SearchBudgets searches,
      Book book,
      UnitPlanner planner,
      Grants grants,
      SlowExits slowExits,
      Marks marks,
      List<Unit> restless) {
    this.state = state;
    this.placer = placer;
    this.searches = searches;
    this.book = book;
    this.planner = planner;
    this.grants = grants;
    this.slowExits = slowExits;
    marked = marks.byAsker();
    alike = new LikeUnits<>(state.index(), planner::termsOf, Verdict::standsFor);
    lastResorts = planner.newLastResorts();
    enqueue(book.takeUnplanned());
    enqueue(restless);
  }

  private void enqueue(List<Unit> units) {
    units.stream().filter(inLine::add).forEach(line::add);
  }

  /** Whether a later unit's victims or holds might overturn an earlier unit's refusal. */
  boolean isUnsettled() {
    return placedAfterARefusal && !(marked.isEmpty() && book.askers().isEmpty());
  }

  @Override
  public @Nullable Unit next() {
    // Those that the last unit displaced rank below it, and so still get their turn.
    enqueue(book.takeUnplanned());
    while (!line.isEmpty() && !inLine.contains(line.element())) {
      line.remove();
    }
    Unit unit = isAtBorrowers() ? null : line.poll();
    inLine.remove(unit);
    return unit;
  }

  /** The round stops once before each partition's first unit that is not entitled. */
  boolean isAtBorrowers() {
    Unit first = line.peek();
    return first != null && !first.isEntitled() && !lending.contains(first.account().partition());
  }

  /** Returns the units of that partition that are still in line. */
  List<Unit> goOnToBorrowers() {
    String partition = line.element().account().partition();
    lending.add(partition);
    return line.stream().filter(unit -> unit.account().partition().equals(partition)).toList();
  }

  void placedEarly(Unit unit) {
    inLine.remove(unit);
    alike.forget();
    lastResorts.forget();
    placedAfterARefusal |= anyRefused;
  }

  @Override
  public SearchBudget budget() {
    return grants.byRank();
  }

  @Override
  public Verdict search(Unit unit, List<Pod> pods) {
    Verdict verdict = alike.resultFor(unit, pods, () -> plan(unit, pods));
    if (verdict instanceof Verdict.Placed) {
      alike.forget();
      lastResorts.forget();
    }
    return planner.judged(unit, pods, verdict);
  }

  private Verdict plan(Unit unit, List<Pod> pods) {
    // Marks that are for nobody still have their notice running, so any asker tries them first.
    Set<Pod> noticed = marked.getOrDefault(unit, marked.getOrDefault(null, Set.of()));
    Verdict verdict = planner.plan(unit, pods, noticed);
    if (slowExits.shortenFor(unit, pods, verdict)) {
      verdict = planner.plan(unit, pods, noticed);
    }
    return slowExits.explained(
        unit, pods, planner.orLastResort(verdict, unit, noticed, lastResorts));
  }

  @Override
  public void settle(Unit unit, @Nullable Verdict verdict) {
    if (verdict == null) {
      book.searchLater(unit);
    } else {
      grants.enter(unit, verdict);
    }
    placedAfterARefusal |= anyRefused && verdict instanceof Verdict.Placed;
    anyRefused |= !(verdict instanceof Verdict.Placed);
  }

  @Override
  public void revisit(Unit unit) {
    book.skip(unit);
    List<Pod> pods =
        unit.podsWhere(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.PASSED));
    // Calling its eviction off could take that free room away again, and so on for ever.
    if (unit.eviction() != Eviction.Stage.ANNOUNCED
        && !unit.hasStayingVictims()
        && !pods.stream().allMatch(pod -> pod.hasReached(Hold.Stage.ROOM_FREE))) {
      searches.of(SearchBudget.Stage.FREE_ROOM).run(unit, () -> moveToFreeRoom(unit, pods));
    }
  }

  private boolean moveToFreeRoom(Unit unit, List<Pod> pods) {
    Map<Pod, Node> nodes;
    try (Trial trial = state.ledger().trial()) {
      pods.forEach(pod -> trial.setHold(pod, null));
      nodes = placer.place(pods, FitContext.NOW);
    }
    if (nodes == null || nodes.equals(Placer.nodesOf(pods))) {
      return false;
    }
    book.withdraw(unit);
    grants.enter(unit, Verdict.Placed.inFreeRoom(nodes));
    return true;
  }
}
