package dev.berth.core.limits;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Shortage;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.nodeholds.Backfill;
import dev.berth.core.nodeholds.Draining;
import dev.berth.core.nodeholds.Starvation;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.LimitHold;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds room under a maximum or another limit, as it comes free, for the first unit of each queue
 * that has waited long for it. Smaller units would otherwise take that room bit by bit for ever.
 */
public final class LimitStarvation implements Feature {
  private static final Set<Reason> AT_A_LIMIT =
      EnumSet.of(Reason.AT_MAXIMUM, Reason.USER_LIMIT, Reason.RUNNING_LIMIT, Reason.DRIVER_SHARE);

  /** Each reads the pods under a limit, and the first for a unit reads all pods. */
  private static final int MOST_EXAMINED = 32;

  private static final Duration BETWEEN_COSTLY_REVIEWS = Duration.ofSeconds(5);

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Placer placer;
  private final Timers timers;
  private final Book book;
  private final Holds holds;
  private final Evictions evictions;
  private final StartRule limits;
  private final LimitHolds limitHolds;
  private final Backfill backfill;
  private final SearchBudget budget;
  private Instant nextReview = Instant.MIN;

  public LimitStarvation(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      Placer placer,
      Timers timers,
      SearchBudgets searches,
      Book book,
      Holds holds,
      Evictions evictions,
      StartRule limits,
      LimitHolds limitHolds,
      Backfill backfill) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.placer = placer;
    this.timers = timers;
    this.book = book;
    this.holds = holds;
    this.evictions = evictions;
    this.limits = limits;
    this.limitHolds = limitHolds;
    this.backfill = backfill;

    budget = searches.of(SearchBudget.Stage.LIMIT_HOLDS);
  }

  /**
   * Until the holds under limits are back, the units that they keep waiting look like overtakers.
   */
  @Override
  public boolean recover() {
    return review();
  }

  /** The node holds must have been given. */
  @Override
  public boolean keepRoom(Runnable pause) {
    return review();
  }

  private boolean review() {
    if (timers.now().isBefore(nextReview)) {
      timers.reviewAt(nextReview);
      return false;
    }
    Map<Unit, LimitHold> before = limitHolds.takeAll();
    Map<Unit, LimitHold> after = new HashMap<>();
    Set<Account> served = new HashSet<>();
    int examined = 0;
    for (Unit unit : candidates(before.keySet())) {
      if (served.contains(unit.account()) || examined == MOST_EXAMINED) {
        continue;
      }
      examined++;
      LimitHold hold =
          unit.unplacedPods().isEmpty()
              ? before.get(unit)
              : holdFor(unit, before.containsKey(unit));
      if (hold != null) {
        served.add(unit.account());
        limitHolds.hold(unit, hold);
        after.put(unit, hold);
      }
    }
    nextReview =
        examined > 0 && ranking.isCostly()
            ? timers.now().plus(BETWEEN_COSTLY_REVIEWS)
            : Instant.MIN;
    if (after.equals(before)) {
      return false;
    }
    after.keySet().stream()
        .filter(unit -> !before.containsKey(unit))
        .mapToInt(Unit::rank)
        .min()
        .ifPresent(this::takeBackHoldsBelow);
    state.changes().freeRoom();
    return true;
  }

  /** In rank order. A holder that has been given room stays one until it has started. */
  private List<Unit> candidates(Set<Unit> holders) {
    Policy policy = state.policy();
    if (policy.starvation().maxHeldPercent() == 0) {
      return List.of();
    }
    List<Unit> units = new ArrayList<>();
    holders.stream()
        .filter(unit -> unit.anyPod(Pod::isWaiting) && unit.unplacedPods().isEmpty())
        .forEach(units::add);
    Instant next = Instant.MAX;
    for (Unit unit : book.refusedUnits()) {
      if (unit.rank() != Unit.UNRANKED
          && !unit.isStandIn()
          && !unit.failsToBind()
          && mayStarve(unit)) {
        Instant at = Starvation.starvesAt(unit, policy);
        if (!at.isAfter(timers.now())) {
          units.add(unit);
        } else if (at.isBefore(next)) {
          next = at;
        }
      }
    }
    if (!next.equals(Instant.MAX)) {
      timers.reviewAt(next);
    }
    units.sort(Comparator.comparingInt(Unit::rank));
    return units;
  }

  /** While nodes drain for a unit, the room that it has under its limits must not go either. */
  private boolean mayStarve(Unit unit) {
    Reason reason = book.refusalOf(unit).reason();
    return AT_A_LIMIT.contains(reason)
        || (Shortage.of(reason).isCuredByDraining() && (isLimited(unit) || hasDrainingNodes(unit)));
  }

  private boolean hasDrainingNodes(Unit unit) {
    NodeHold nodes = state.nodeHolds().of(unit);
    return nodes != null && !nodes.nodes(NodeHold.Cause.STARVATION).isEmpty();
  }

  private boolean isLimited(Unit unit) {
    return fullQueueOf(unit) != null || limits.refusalOf(unit) != null;
  }

  private @Nullable Queue fullQueueOf(Unit unit) {
    return queues.blocking(unit.account(), Account::planned, Unit.requestsOf(unit.unplacedPods()));
  }

  /**
   * Judged as if no lower unit had been given room. The result decides whether they keep it, so it
   * would otherwise flip back and forth, or differ after a restart.
   */
  private @Nullable LimitHold holdFor(Unit unit, boolean held) {
    try (Trial trial = state.ledger().trial()) {
      for (Unit lower : unitsWithRoomBelow(unit.rank())) {
        lower.waitingPods().forEach(pod -> trial.setHold(pod, null));
        evictions.announcedVictimsOf(lower).forEach(trial::spare);
      }
      return holdAsItStands(unit, held);
    }
  }

  /** Null if the unit could not start even once every pod that ends has ended. */
  private @Nullable LimitHold holdAsItStands(Unit unit, boolean held) {
    if (!isLimited(unit)) {
      return hasDrainingNodes(unit)
          ? new LimitHold(requireNonNull(state.nodeHolds().of(unit)).neededAt(), Set.of(), Set.of())
          : null;
    }
    List<Pod> ending = podsThatEndBeside(unit).toList();
    Map<Boolean, List<Pod>> byBackfill =
        ending.stream().collect(Collectors.partitioningBy(pod -> isBackfill(pod, unit)));
    Set<Unit> overruns = overrunsAmong(requireNonNull(byBackfill.get(true)), unit);
    List<Pod> others = new ArrayList<>(requireNonNull(byBackfill.get(false)));
    others.sort(Comparator.comparing(this::endOf, Comparator.nullsLast(Comparator.naturalOrder())));
    Instant neededAt = null;
    try (Trial trial = state.ledger().trial()) {
      // Backfill starts a little after it is let in, which must not put the need off.
      requireNonNull(byBackfill.get(true)).forEach(trial::uncharge);
      for (int next = 0; isLimited(unit); next++) {
        if (next == others.size()) {
          return null;
        }
        neededAt = endOf(others.get(next));
        trial.uncharge(others.get(next));
      }
    }
    boolean fits =
        (held && ranking.isCostly())
            || budget
                .find(
                    unit,
                    new Draining(state, placer, timers, backfill, unit, new HashMap<>())
                        ::fitsInTheEnd,
                    found -> found)
                .orElse(held);
    return fits ? new LimitHold(neededAt, overruns, blockersAmong(ending, unit)) : null;
  }

  private Set<Pod> blockersAmong(List<Pod> ending, Unit holder) {
    Resources claim = Unit.requestsOf(holder.unplacedPods());
    try (Trial trial = state.ledger().trial()) {
      ending.forEach(trial::uncharge);

      return ending.stream()
          .filter(Pod::isStaying)
          .filter(
              pod ->
                  queues.blocking(
                          holder.account(),
                          level ->
                              level.contains(pod.unit().account())
                                  ? level.planned().plus(pod.requests())
                                  : level.planned(),
                          claim)
                      != null)
          .collect(Collectors.toSet());
    }
  }

  /** Drivers share a limit with all others of their partition. */
  private Stream<Pod> podsThatEndBeside(Unit unit) {
    Account top = unit.account();
    while (top.parent() != null) {
      top = top.parent();
    }
    Account branch = top;
    return ranking.units().stream()
        .filter(other -> branch.contains(other.account()) || (unit.isDriver() && other.isDriver()))
        .filter(
            other ->
                !other.equals(unit)
                    && !other.equals(unit.gangAbove())
                    && !other.equals(unit.driverAbove()))
        .flatMap(other -> other.pods().stream())
        .filter(pod -> pod.node() != null && !state.lifetimes().isEndless(pod, timers.now()));
  }

  private boolean isBackfill(Pod pod, Unit holder) {
    return pod.unit().rank() > holder.rank()
        && !pod.unit().isEntitled()
        && state.lifetimes().endOf(pod, timers.now()) != null
        && backfill.isBackfill(pod, holder);
  }

  /** Null if it declares no end, or is late. */
  private @Nullable Instant endOf(Pod pod) {
    Instant end = state.lifetimes().endOf(pod, timers.now());
    return end != null && end.isAfter(timers.now()) ? end : null;
  }

  /** A victim frees room under a maximum. It counts against the other limits until it has gone. */
  private Set<Unit> overrunsAmong(List<Pod> pods, Unit holder) {
    Queue full = fullQueueOf(holder);
    return pods.stream()
        .filter(pod -> pod.isBound() && full != null && full.account().contains(pod.account()))
        .filter(pod -> backfill.hasOverrun(pod))
        .map(Pod::unit)
        .collect(Collectors.toSet());
  }

  /** After a restart, this keeps the room that had come free from the first pods in line. */
  private void takeBackHoldsBelow(int rank) {
    unitsWithRoomBelow(rank).forEach(book::replan);
  }

  private List<Unit> unitsWithRoomBelow(int rank) {
    return holds.unpassed().stream()
        .filter(unit -> unit.rank() > rank && !LimitHolds.isExempt(unit))
        .toList();
  }
}
