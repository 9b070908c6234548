package dev.berth.core.eviction;

import static java.util.Objects.requireNonNull;

import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The units taken so far, out of the way in a trial. It lets in only what the rules allow. */
final class VictimSet {
  private final Ask ask;
  private final Limits limits;
  private final Eligibility rules;
  private final Trial trial;
  private final Consumer<Unit> onDeadEnd;
  private final List<Unit> order = new ArrayList<>();
  // For each unit that is out of the way, the holds that it had.
  private final Map<Unit, Map<Pod, Hold>> taken = new HashMap<>();

  /** {@code onDeadEnd} hears of each gang that is given back while an extra needs it to go. */
  VictimSet(Ask ask, Limits limits, Eligibility rules, Trial trial, Consumer<Unit> onDeadEnd) {
    this.onDeadEnd = onDeadEnd;
    this.ask = ask;
    this.limits = limits;
    this.rules = rules;
    this.trial = trial;
  }

  /** In the order in which they were taken. */
  List<Unit> units() {
    return since(0);
  }

  int mark() {
    return order.size();
  }

  List<Unit> since(int mark) {
    return order.subList(mark, order.size()).stream()
        .filter(taken::containsKey)
        .distinct()
        .toList();
  }

  boolean contains(Unit unit) {
    return taken.containsKey(unit);
  }

  /** Whether the unit is worth a try, going by the state before any was taken. */
  boolean isCandidate(Unit unit) {
    return unit.anyPod(Pod::isBound) ? rules.isCandidate(unit) : rules.mayOvertake(unit);
  }

  /**
   * Takes the unit, and with a running gang its extras and a driver its workers, or else changes
   * nothing.
   */
  boolean take(Unit unit) {
    ask.state().work().spend(8L * unit.pods().size());
    if (contains(unit) || !isCandidate(unit)) {
      return false;
    }
    if (!unit.anyPod(Pod::isBound)) {
      return remove(unit);
    }
    int start = trial.savepoint();
    if (takeWorkersOf(unit) && takeRunning(unit)) {
      return true;
    }
    trial.undoTo(start);
    return false;
  }

  /** Each must be a fair victim by itself, so a driver is no way round what protects them. */
  private boolean takeWorkersOf(Unit unit) {
    return !unit.isDriver()
        || (!unit.workload().equals(ask.unit().workload())
            && unit.workers().stream()
                .sorted(Comparator.comparingInt(Unit::rank).reversed())
                .allMatch(worker -> contains(worker) || take(worker)));
  }

  private boolean takeRunning(Unit unit) {
    List<Unit> group = new ArrayList<>();
    if (unit.isGang()) {
      unit.workload().extras().stream()
          .filter(
              extra ->
                  !contains(extra) && extra.anyPod(pod -> pod.node() != null && !pod.isVictim()))
          .forEach(group::add);
    }
    group.add(unit);
    List<Pod> pods =
        group.stream().flatMap(each -> each.podsWhere(pod -> pod.node() != null).stream()).toList();
    if (pods.stream().anyMatch(pod -> pod.isVictim() || pod.hasReached(Hold.Stage.PASSED))
        || group.stream().anyMatch(each -> each.eviction() == Eviction.Stage.ANNOUNCED)) {
      return false;
    }
    if (!rules.isFair(unit, Unit.requestsOf(pods))) {
      ask.obstacles().noteFairness();
      return false;
    }
    return group.stream().allMatch(this::remove);
  }

  private boolean remove(Unit unit) {
    Map<Pod, Hold> holds = new LinkedHashMap<>();
    for (Pod pod : unit.pods()) {
      Hold hold = pod.hold();
      if (hold != null) {
        holds.put(pod, hold);
        trial.setHold(pod, null);
      } else if (pod.isBound()) {
        if (!limits.waivesBudgets() && isProtected(pod)) {
          ask.obstacles().noteBudget(BudgetWaiver.deadlineOf(unit, ask) != null);
          return false;
        }
        trial.condemn(pod, ask.unit());
      }
    }
    order.add(unit);
    taken.put(unit, holds);
    trial.onUndo(
        () -> {
          order.remove(order.size() - 1);
          taken.remove(unit);
        });
    return true;
  }

  /** A deadline overrides budgets, and no other refusal of the API server. */
  private boolean isProtected(Pod pod) {
    BudgetWaiver waiver = limits.waiver();
    if (waiver != null && !rules.askerBorrows() && waiver.covers(pod.unit(), ask)) {
      return pod.isEvictionRefused()
          && !(pod.isEvictionRefusedByBudget() && ask.state().budgets().guards(pod));
    }
    return pod.isEvictionRefused() || !ask.state().budgets().allows(pod);
  }

  /** The nodes that the unit was on before it was taken. */
  List<Node> nodesOf(Unit unit) {
    return Stream.concat(
            unit.podsWhere(Pod::isBound).stream().map(Pod::node),
            taken.getOrDefault(unit, Map.of()).values().stream().map(Hold::node))
        .map(Objects::requireNonNull)
        .toList();
  }

  /**
   * Gives back each of the units without which {@code stillFits} holds: running ones before holds,
   * drivers before workers, and the highest-ranked first. {@code changed} hears of each node whose
   * room changes.
   */
  void trim(List<Unit> units, BooleanSupplier stillFits, Consumer<Node> changed) {
    Comparator<Unit> dearestFirst =
        Comparator.comparing((Unit unit) -> !unit.anyPod(Pod::isBound))
            .thenComparing(unit -> !unit.isDriver())
            .thenComparingInt(Unit::rank);
    for (Unit unit : units.stream().sorted(dearestFirst).toList()) {
      Unit gang = unit.gangAbove();
      Unit driver = unit.driverAbove();
      if ((gang != null && contains(gang) && gang.anyPod(Pod::isBound))
          || (driver != null && contains(driver))) {
        continue;
      }
      ask.state().work().spend(8);
      List<Node> nodes = nodesOf(unit);
      int start = trial.savepoint();
      giveBack(unit);
      nodes.forEach(changed);
      if (!stillFits.getAsBoolean()) {
        trial.undoTo(start);
        nodes.forEach(changed);
      }
    }
    for (Unit unit : units) {
      Unit gang = unit.gangAbove();
      if (gang != null && contains(unit) && !contains(gang) && !isCandidate(unit)) {
        onDeadEnd.accept(gang);
      }
    }
  }

  private void giveBack(Unit unit) {
    Map<Pod, Hold> holds = requireNonNull(taken.remove(unit));
    trial.onUndo(() -> taken.put(unit, holds));
    holds.forEach(trial::setHold);
    unit.podsWhere(Pod::isBound).forEach(trial::spare);
  }

  /** Takes units that were found together earlier, leaving extras to go with their gang. */
  boolean takeAll(List<Unit> units) {
    Set<Unit> all = new HashSet<>(units);
    for (Unit unit : units) {
      Unit gang = unit.gangAbove();
      boolean goesWithGang = gang != null && all.contains(gang) && gang.anyPod(Pod::isBound);
      if (!goesWithGang && !contains(unit) && !take(unit)) {
        return false;
      }
    }
    return true;
  }
}
