package dev.berth.simulator.promises;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Seat;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/** Who may be evicted, and what the budgets allow. */
final class Victims {
  /** A rule that a set of victims breaks. */
  record Breach(Promise promise, Supplier<String> how) {}

  private final Knowledge known;
  private final Unit asker;
  private final List<Seat> ownSeats;
  private final List<Seat> otherSeats;
  private final BiPredicate<Unit, Unit> overruns;

  /**
   * Each list has what counts towards the excess before any of this asker's victims goes.
   *
   * @param ownSeats for the asker's queue, without the asker's waiting pods
   * @param otherSeats for the other queues
   * @param overruns takes a victim and the asker
   */
  Victims(
      Knowledge known,
      Unit asker,
      List<Seat> ownSeats,
      List<Seat> otherSeats,
      BiPredicate<Unit, Unit> overruns) {
    this.overruns = overruns;
    this.known = known;
    this.asker = asker;
    this.ownSeats = ownSeats;
    this.otherSeats = otherSeats;
  }

  /** An extra pod whose gang is among the victims goes with it, so the gang answers for it. */
  Optional<Breach> breachBy(Collection<Unit> victims) {
    Lineage lineage = known.shares().lineage();
    Map<String, Resources> gone = new HashMap<>();
    Comparator<Unit> lowestFirst = Comparator.comparingInt(unit -> -known.ranking().placeOf(unit));
    for (Unit victim : victims.stream().sorted(lowestFirst).toList()) {
      if (victim.gang != null && victims.contains(victim.gang)) {
        continue;
      }
      Resources freed =
          victims.stream()
              .filter(unit -> unit.equals(victim) || victim.equals(unit.gang))
              .map(unit -> Unit.requestsOf(unit.bound()))
              .reduce(Resources.NONE, Resources::plus);
      Optional<Breach> breach =
          breachOfStanding(victim).or(() -> breachOfFairness(victim, victims, gone, freed));
      lineage.of(victim.queue).forEach(level -> gone.merge(level, freed, Resources::plus));
      if (breach.isPresent()) {
        return breach;
      }
    }
    return Optional.empty();
  }

  /** The rules that hold whoever else goes. */
  Optional<Breach> breachOfStanding(Unit victim) {
    if (overruns.test(victim, asker)) {
      return Optional.empty();
    }
    Ranking ranking = known.ranking();
    if (Pools.areApart(victim.queue, asker.queue)) {
      return known.shares().pools().isGuest(victim, asker)
              && ranking.placeOf(victim) > ranking.placeOf(asker)
          ? Optional.empty()
          : breach(Promise.GUARANTEE_SAFE, victim, "is in another partition");
    }
    boolean sameQueue = victim.queue.equals(asker.queue);
    boolean sameLeaf = victim.leaf().equals(asker.leaf());
    if (!sameLeaf && ranking.isEntitled(victim)) {
      return breach(Promise.GUARANTEE_SAFE, victim, "is entitled");
    }
    for (String level : known.shares().lineage().apartFrom(victim.queue, asker.queue)) {
      if (!known.bookings().hasLapsed(victim)
          && excessOf(level, victim, known.shares().usage(level, otherSeats)) <= 0) {
        return breach(Promise.GUARANTEE_SAFE, victim, "queue " + level + " is not borrowing");
      }
    }
    if (ranking.placeOf(victim) <= ranking.placeOf(asker)) {
      return breach(Promise.WHO_MAY_BE_EVICTED, victim, "ranks above it in " + ranking);
    }
    return sameQueue
            && (sameLeaf || !ranking.isEntitled(asker))
            && victim.priority >= asker.priority
        ? breach(Promise.WHO_MAY_BE_EVICTED, victim, "has no lower priority")
        : Optional.empty();
  }

  private Optional<Breach> breachOfFairness(
      Unit victim, Collection<Unit> victims, Map<String, Resources> gone, Resources freed) {
    if (known.isBooked(asker)
        || excessOfAsker(asker.queue, victims) <= 0
        || overruns.test(victim, asker)) {
      return Optional.empty();
    }
    if (!hasRunLongEnough(known, victim)) {
      return breach(Promise.WHO_MAY_BE_EVICTED, victim, "has not run for minRuntime");
    }
    if (victim.queue.equals(asker.queue)
        || Pools.areApart(victim.queue, asker.queue)
        || known.facts.policy().order() == Policy.Order.NEWEST_FIRST) {
      return Optional.empty();
    }
    Lineage lineage = known.shares().lineage();
    double askerExcess = excessOfAsker(lineage.branch(asker.queue, victim.queue), victims);
    if (askerExcess <= 0) {
      return Optional.empty();
    }
    String branch = lineage.branch(victim.queue, asker.queue);
    Resources before =
        known.shares().usage(branch, otherSeats).minus(gone.getOrDefault(branch, Resources.NONE));
    if (known.facts.policy().order() == Policy.Order.HISTORY) {
      Credits credits = known.shares().credits();
      double kept = excessOf(branch, victim, before.minus(freed)) / credits.weightOf(branch);
      double askers = askerExcess / credits.weightOf(lineage.branch(asker.queue, victim.queue));
      return credits.hasHadItsTurn(victim) || (kept > 0 && kept > askers - 1e-12)
          ? Optional.empty()
          : breach(
              Promise.WHO_MAY_BE_EVICTED, victim, "leaves its queue with less than the asker's");
    }
    if (excessOf(branch, victim, before) <= askerExcess) {
      return breach(Promise.WHO_MAY_BE_EVICTED, victim, "is in a queue that borrows no more");
    }
    return excessOf(branch, victim, before.minus(freed)) < 0
        ? breach(Promise.WHO_MAY_BE_EVICTED, victim, "takes its queue below its guarantee")
        : Optional.empty();
  }

  /** The excess of the asker's queue, or of an ancestor, once the asker is placed. */
  private double excessOfAsker(String level, Collection<Unit> victims) {
    Shares shares = known.shares();
    Resources own = shares.usage(level, ownSeats).plus(Unit.requestsOf(asker.waiting()));
    for (Unit victim : victims) {
      if (shares.lineage().of(victim.queue).contains(level)) {
        own = own.minus(Unit.requestsOf(victim.bound()));
      }
    }
    return shares.excess(level, own, Unit.requestsOf(asker.pods));
  }

  private double excessOf(String level, Unit victim, Resources used) {
    return known.shares().excess(level, used, Charges.keptBy(known.facts, victim.bound()));
  }

  private Optional<Breach> breach(Promise promise, Unit victim, String how) {
    return Optional.of(
        new Breach(promise, () -> "%s is evicted for %s, but %s".formatted(victim, asker, how)));
  }

  static boolean hasRunLongEnough(Knowledge known, Unit unit) {
    Instant latestStart = known.now().minus(known.timesOf(unit.queue).minRuntime());
    return latestStart.equals(known.now())
        || unit.bound().stream()
            .map(pod -> pod.status().runningSince())
            .allMatch(since -> since != null && !since.isAfter(latestStart));
  }

  /** Whether the Eviction API would accept all of these, by the budgets that the planner has. */
  static boolean budgetsAllow(Knowledge known, Collection<PodInfo> pods) {
    Map<BudgetInfo, Integer> charged = new HashMap<>();
    for (PodInfo pod : pods) {
      List<BudgetInfo> budgets = known.facts.budgetsOf(pod);
      if (pod.status().phase() != Phase.RUNNING || budgets.isEmpty()) {
        continue;
      }
      BudgetInfo budget = budgets.get(0);
      boolean free =
          budget.disruptedPods().contains(pod.ref().name())
              || (budget.freesUnready() && !pod.status().ready());
      if (budgets.size() > 1
          || (!free && charged.merge(budget, 1, Integer::sum) > budget.disruptionsAllowed())) {
        return false;
      }
    }
    return true;
  }
}
