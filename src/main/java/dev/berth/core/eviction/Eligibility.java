package dev.berth.core.eviction;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Who may be evicted for one asker. Make it before any of the asker's victims is taken. */
final class Eligibility {
  private record Exposure(Resources request, boolean exposed) {}

  private final Map<Account, Exposure> exposures = new HashMap<>();
  private final Ask ask;
  private final Unit asker;
  private final Resources request;
  private final Policy policy;
  private final QueueTree queues;
  private final Instant now;
  private final Limits limits;
  private final Obstacles obstacles;
  private final Set<Unit> overruns;
  private final boolean askerBorrows;
  private final Map<Account, Resources> usageAtStart = new HashMap<>();
  // A hold may yet be lost, so no running pod is evicted for what its queue only holds.
  private final Map<Account, Resources> runningAtStart = new HashMap<>();
  // The excess that the asker's queue and each of its ancestors will have once it is placed.
  private final Map<Account, Double> askerExcess = new HashMap<>();

  /**
   * Reads the usage of the asker's queues.
   *
   * @param relief how much each of them will shed with the victims
   */
  Eligibility(Ask ask, Limits limits, Function<Account, Resources> relief) {
    this.ask = ask;
    asker = ask.unit();
    request = Unit.requestsOf(ask.pods());
    policy = ask.state().policy();
    queues = ask.queues();
    now = ask.now();
    obstacles = ask.obstacles();
    overruns = ask.overruns();
    this.limits = limits;
    for (Account account = asker.account(); account != null; account = account.parent()) {
      askerExcess.put(
          account,
          queues
              .of(account)
              .excess(account.usage().plus(request).minus(relief.apply(account)), asker.request()));
    }
    askerBorrows = !asker.isBooked() && excessOfAsker(asker.account()) > 0;
  }

  boolean askerBorrows() {
    return askerBorrows;
  }

  /** Whether the asker may take over the unit's holds. */
  boolean mayOvertake(Unit unit) {
    if (!ranksBelow(unit) || unit.anyPod(pod -> pod.hasReached(Hold.Stage.PASSED))) {
      return false;
    }
    // Or it would evict in a fallback, beside the room that it has emptied in another partition.
    if (asker.isAway()
        && !isOfOnePartitionWith(unit)
        && !unit.anyPod(pod -> pod.isIn(asker.account().partition()))) {
      return false;
    }
    if (unit.isBooked() && !(asker.isBooked() && isOfOneLeafWith(unit))) {
      return false;
    }
    rememberUsage(unit);
    return switch (unit.eviction()) {
      case NONE -> !usesIdleGuarantee(unit);
      // Its room is not certain yet. The next review plans both units again, in rank order.
      case ANNOUNCED -> false;
      // Pods have died for this room, so it goes only to a unit that could take it back at once.
      case BEGUN ->
          policy.mode() == Policy.Mode.ENFORCE
              && !unit.hasStayingVictims()
              && coverOf(unit) == null
              // A borrower's turn rests on a rank that lacks the victims until they are replaced.
              && (!askerBorrows || unit.account().equals(asker.account()));
    };
  }

  /** Free room that a queue has taken within its guarantee is not for another's borrower. */
  private boolean usesIdleGuarantee(Unit unit) {
    Account account = unit.account();
    return !asker.isEntitled()
        && !account.equals(asker.account())
        && isOfOnePartitionWith(unit)
        && !unit.failsToBind()
        && queues.of(account).excess(requireNonNull(usageAtStart.get(account)), unit.request())
            <= 0;
  }

  /** Whether the running unit could be the first victim. */
  boolean isCandidate(Unit unit) {
    if (!limits.allow(asker, unit) || ask.protectionByRule(unit) != null) {
      return false;
    }
    if (overruns(unit)) {
      return protectionOf(unit) == null;
    }
    return ranksBelow(unit) && isExposed(unit) && (!askerBorrows || isMature(unit));
  }

  /** Most units of a queue are alike in all that this depends on, and one answer does for them. */
  private boolean isExposed(Unit unit) {
    if (unit.pods().size() > 1
        || unit.isEntitled()
        || unit.account().equals(asker.account())
        || !isOfOnePartitionWith(unit)
        || unit.reservation() != null
        || !unit.sharedClaims().isEmpty()
        || queues.hasHadItsTurn(unit)
        || !unit.isRunning()) {
      return isUncoveredAndFair(unit);
    }
    Exposure last = exposures.get(unit.account());
    if (last == null || !last.request().equals(unit.request())) {
      last = new Exposure(unit.request(), isUncoveredAndFair(unit));
      exposures.put(unit.account(), last);
    }
    return last.exposed();
  }

  /** Usage only falls as victims are taken, so what is unfair at first stays so. */
  private boolean isUncoveredAndFair(Unit unit) {
    return coverOf(unit) == null
        && isFair(unit, () -> Unit.requestsOf(unit.podsWhere(Pod::isBound)), this::runningAtStart);
  }

  private Resources runningAtStart(Account account) {
    return requireNonNull(runningAtStart.get(account));
  }

  /** What keeps the running unit from being the first victim. */
  @Nullable Protection protectionOf(Unit unit) {
    Protection byRule = ask.protectionByRule(unit);
    if (byRule != null) {
      return byRule;
    }
    if (overruns(unit)) {
      rememberUsage(unit);
      return null;
    }
    Protection protection = ranksBelow(unit) ? coverOf(unit) : Protection.RANKS_AHEAD;
    return protection != null || !askerBorrows() || isMature(unit)
        ? protection
        : Protection.TOO_YOUNG;
  }

  /**
   * Backfill had the asker's room on the promise of ending in time, so nothing else covers it. An
   * entitled unit may use held room whatever its runtime, so it is no backfill.
   */
  private boolean overruns(Unit unit) {
    return overruns.contains(unit) && !unit.isEntitled() && ranksBelow(unit);
  }

  /** Each booking is a leaf of its own inside its queue. */
  private boolean isOfOneLeafWith(Unit unit) {
    return unit.account().equals(asker.account())
        && Objects.equals(unit.reservation(), asker.reservation());
  }

  boolean isOfOnePartitionWith(Unit unit) {
    return unit.account().partition().equals(asker.account().partition());
  }

  private boolean ranksBelow(Unit unit) {
    return unit.rank() > asker.rank() && unit.rank() != Unit.UNRANKED;
  }

  private @Nullable Protection coverOf(Unit unit) {
    if (!isOfOnePartitionWith(unit)) {
      return ask.state().partitionRule().isGuestOf(unit, asker) ? null : Protection.OTHER_PARTITION;
    }
    if (unit.account().equals(asker.account())) {
      if (!isOfOneLeafWith(unit) && (unit.isEntitled() || asker.isEntitled())) {
        return unit.isEntitled() ? Protection.ENTITLED : null;
      }
      if (unit.isStandIn()) {
        return asker.isEntitled() ? null : Protection.ENTITLED;
      }
      return unit.priority() < asker.priority() ? null : Protection.PRIORITY;
    }
    if (unit.isEntitled()) {
      return Protection.ENTITLED;
    }
    rememberUsage(unit);
    if (queues.hasLapsed(unit)) {
      return null;
    }
    for (Account account = unit.account();
        account != null && !account.contains(asker.account());
        account = account.parent()) {
      Resources usage =
          requireNonNull((unit.anyPod(Pod::isBound) ? runningAtStart : usageAtStart).get(account));
      if (queues.of(account).excess(usage, unit.keepsInUse()) <= 0) {
        return Protection.NOT_BORROWING;
      }
    }
    return null;
  }

  /** Every unit is judged before it is taken, so the first look at a queue sees it untouched. */
  private void rememberUsage(Unit unit) {
    for (Account account = unit.account(); account != null; account = account.parent()) {
      usageAtStart.putIfAbsent(account, account.usage());
      runningAtStart.putIfAbsent(account, account.running());
    }
  }

  private boolean isMature(Unit unit) {
    if (limits.waivesMinRuntime()) {
      return true;
    }
    Instant maturesAt = ask.maturityOf(unit);
    if (maturesAt.isAfter(now)) {
      obstacles.noteTooYoung(maturesAt);
    }
    return !maturesAt.isAfter(now);
  }

  /** Whether a borrower may take {@code freed} from the unit's queue, as its usage stands now. */
  boolean isFair(Unit unit, Resources freed) {
    return isFair(unit, () -> freed, unit.anyPod(Pod::isBound) ? Account::running : Account::usage);
  }

  private boolean isFair(
      Unit unit, Supplier<Resources> freed, Function<Account, Resources> usageOf) {
    if (!askerBorrows()
        || !isOfOnePartitionWith(unit)
        || overruns(unit)
        || unit.account().equals(asker.account())
        || policy.order() == Policy.Order.NEWEST_FIRST
        || queues.hasHadItsTurn(unit)) {
      return true;
    }
    Account own = asker.account().branchApartFrom(unit.account());
    double askers = excessOfAsker(own);
    Account branch = unit.account().branchApartFrom(asker.account());
    Queue queue = queues.of(branch);
    Resources usage = usageOf.apply(branch);
    if (askers <= 0) {
      return true;
    }
    if (policy.order() == Policy.Order.HISTORY) {
      // This rank changes with time, so queues that could swap places would do so again and again.
      return queue.borrowsAsMuchAs(
          queues.of(own), queue.excess(usage.minus(freed.get()), unit.keepsInUse()), askers);
    }
    return queue.excess(usage, unit.keepsInUse()) > askers
        && queue.excess(usage.minus(freed.get()), unit.keepsInUse()) >= 0;
  }

  private double excessOfAsker(Account account) {
    return requireNonNull(askerExcess.get(account));
  }
}
