package dev.berth.core.drivers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.core.decision.Reason;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges one unit's placement by the workers that drivers have declared: it must leave them the
 * room that they have, and a driver must leave room for its own. Nothing is evicted for a worker
 * before it exists.
 */
final class WorkersRoom {
  /** The workers that a placed driver still lacks. */
  private record Claim(Pod driver, ExpectedPods workers, Instant until) {}

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Timers timers;
  private final Unit unit;
  private final Duration timeout;
  private final List<Claim> claims = new ArrayList<>(0);
  private final @Nullable Claim own;

  WorkersRoom(ClusterState state, QueueTree queues, Ranking ranking, Timers timers, Unit unit) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.timers = timers;
    this.unit = unit;
    timeout = state.policy().drivers().workersTimeout();
    for (Pod driver : state.ledger().declaringDrivers()) {
      Instant since = requireNonNullElse(driver.status().runningSince(), driver.boundAt());
      Claim claim = claimOf(driver, driver.isBound() ? since : timers.now());
      if (claim != null && binds(driver)) {
        claims.add(claim);
      }
    }
    claims.sort(Comparator.comparing(Claim::driver, Pod.BY_AGE));
    // With no other driver about it cannot be in a deadlock, and its workers may bring new nodes.
    Pod pod = unit.pods().get(0);
    own =
        unit.isDriver() && !state.ledger().driversBeside(unit.account()).isEmpty()
            ? claimOf(pod, pod.info().createdAt())
            : null;
  }

  private @Nullable Claim claimOf(Pod driver, Instant since) {
    Instant until = since.plus(timeout);
    int lacking = lackingWorkers(driver);
    return lacking > 0 && timers.now().isBefore(until)
        ? new Claim(
            driver,
            new ExpectedPods(lacking, requireNonNull(driver.options().workers()).requests()),
            until)
        : null;
  }

  private static int lackingWorkers(@Nullable Pod driver) {
    ExpectedPods declared = driver == null ? null : driver.options().workers();
    if (driver == null
        || declared == null
        || driver.isVictim()
        || !driver.equals(driver.workload().driver())) {
      return 0;
    }
    return declared.count() - driver.workload().placedPods() + (driver.node() == null ? 0 : 1);
  }

  /** A declared worker takes the room that was kept, and a higher priority would evict for it. */
  private boolean binds(Pod driver) {
    boolean isExpected = !unit.isDriver() && lackingWorkers(unit.workload().driver()) > 0;
    return !isExpected
        && !(unit.account().equals(driver.account()) && unit.priority() > driver.unit().priority());
  }

  /** Whether the unit can have these free nodes at no cost to any worker. This needs no rank. */
  boolean allows(Map<Pod, Node> nodes) {
    return objectionTo(Verdict.Placed.inFreeRoom(nodes).clearance()) == null;
  }

  /** The same placement, one beside the kept room, or a refusal. Needs the rank. */
  Verdict judge(Verdict.Placed placed, Supplier<@Nullable Map<Pod, Node>> inFreeRoom) {
    Claim hurt = objectionTo(placed.clearance());
    if (hurt == null) {
      return placed;
    }
    Map<Pod, Node> beside;
    try (Trial trial = state.ledger().trial()) {
      Stream.concat(claims.stream(), Stream.ofNullable(own)).forEach(each -> setAside(each, trial));
      beside = inFreeRoom.get();
    }
    if (beside != null && allows(beside)) {
      return Verdict.Placed.inFreeRoom(beside);
    }
    boolean isOwn = hurt.equals(own);
    // A booking is carved out of the guarantee, so no workers outside it have a claim on its room.
    if ((unit.isBooked() && !isOwn)
        || isGuaranteed()
        || (isOwn && ranking.outranksRunningPeers(unit))) {
      // The decision is recorded with the keys of the latest search.
      Map<Pod, Node> again = inFreeRoom.get();
      return again == null ? placed : Verdict.Placed.inFreeRoom(again);
    }
    claims.forEach(claim -> timers.reviewAt(claim.until()));
    if (own != null) {
      timers.reviewAt(own.until());
    }
    return Verdict.Refused.because(
        isOwn ? Reason.WORKERS_DO_NOT_FIT : Reason.ROOM_FOR_WORKERS,
        "%d %s, each asking for %s"
            .formatted(
                hurt.workers().count(),
                isOwn ? "declared" : "still to come",
                hurt.workers().requests()));
  }

  /** The first claim that the placement would leave short. */
  private @Nullable Claim objectionTo(Clearance clearance) {
    if (claims.isEmpty() && own == null) {
      return null;
    }
    try (Trial trial = state.ledger().trial()) {
      List<Integer> before = claims.stream().map(claim -> setAside(claim, trial)).toList();
      trial.undoTo(0);
      clearance.applyIn(trial, unit);
      for (int i = 0; i < claims.size(); i++) {
        Claim claim = claims.get(i);
        boolean stays = claim.driver().node() != null && !claim.driver().isVictim();
        if (stays && setAside(claim, trial) < before.get(i)) {
          return claim;
        }
      }
      return own != null && setAside(own, trial) < own.workers().count() ? own : null;
    }
  }

  private int setAside(Claim claim, Trial trial) {
    Fit fit = new Fit(claim.driver(), state, FitContext.SOON);
    return ExpectedRoom.setAside(
        state,
        queues,
        trial,
        claim.workers(),
        claim.driver().account(),
        node -> !isHeldAgainst(claim, node),
        fit::allows);
  }

  /** Workers that are kept off this unit's own held nodes have no room there to lose. */
  private boolean isHeldAgainst(Claim claim, Node node) {
    NodeHold hold = node.nodeHold();
    return hold != null
        && hold.holder().equals(unit)
        && !claim.equals(own)
        && state.nodeHolds().withstands(hold, node, claim.driver().unit());
  }

  /** Whether its guarantee has room for it and for its queue's workers, which can then reclaim. */
  private boolean isGuaranteed() {
    Queue queue = queues.of(unit.account());
    Resources request = Unit.requestsOf(unit.unplacedPods());
    Resources left = queue.guarantee().minus(unit.account().usage());
    for (Claim claim : claims) {
      if (claim.driver().account().equals(unit.account())) {
        left = left.minus(claim.workers().total());
      }
    }
    return queue.entitles(own == null ? request : request.plus(own.workers().total()), left);
  }
}
