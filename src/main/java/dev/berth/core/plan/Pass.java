package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Policy;
import dev.berth.core.state.Changes;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import dev.berth.core.state.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One round of planning: take in what changed, give out holds, and act on the result. */
final class Pass {
  /** Refused units are retried at once when room comes free, and otherwise at most this often. */
  private static final Duration BETWEEN_REVIEWS = Duration.ofSeconds(1);

  private static final int MOST_FUTILE_REVIEWS = 10;

  /** A verb waits for no more new units than this to be planned. */
  private static final int MOST_UNITS_AT_ONCE = 32;

  private final World world;
  private final Parts parts;
  private final Admission admission;
  private final Allocator allocator;
  private final Starvation starvation;
  private final LimitStarvation limitStarvation;
  private final NewNodes newNodes;
  private @Nullable Instant lastReview;
  // Reviews that were to begin an eviction, since the last that did.
  private int futileReviews;
  private boolean running;

  Pass(World world, Parts parts) {
    this.world = world;
    this.parts = parts;
    admission = new Admission(world, parts.waitlist());
    newNodes = new NewNodes(world, parts.waitlist());
    starvation = new Starvation(world, parts);
    limitStarvation = new LimitStarvation(world, parts);
    allocator =
        new Allocator(
            world,
            parts.waitlist(),
            parts.holds(),
            parts.keeper(),
            parts.evictions(),
            parts.marks(),
            parts.departures(),
            parts.reporter());
  }

  /** Whether a pass is under way, so that holds may be missing that it is about to give. */
  boolean isRunning() {
    return running;
  }

  void run(Runnable pause) {
    running = true;
    try {
      world.state().regroup();
      parts.answers().read(world.state(), parts);
      world.timers().runDue(world.now());
      absorbChanges(isReviewDue());
      boolean first = lastReview == null;
      boolean review = isReviewDue() || isEvictionDue();
      if (review) {
        startReview();
      }
      allocate(review, pause);
      // Until the holds under limits are back, units that they keep waiting look like overtakers.
      if (first && limitStarvation.review()) {
        reopenEvictions();
        allocate(true, pause);
      }
      if (review && holdForTheStarving(pause)) {
        reopenEvictions();
        allocate(true, pause);
      }
      finish(review);
    } finally {
      running = false;
    }
  }

  /**
   * Plans new units for a verb that is waiting, if that is quick and takes no other unit's turn.
   */
  void runQuickly() {
    running = true;
    try {
      absorbChanges(false);
      Waitlist waitlist = parts.waitlist();
      boolean othersFirst =
          (world.changes().isRoomFreed() || parts.holds().anyReleased()) && waitlist.hasRefused();
      if (!othersFirst && waitlist.unplanned() <= MOST_UNITS_AT_ONCE) {
        allocator.placeUncontested(() -> {});
      }
      parts.keeper().repair();
      parts.keeper().clear();
      parts.reporter().endPass();
    } finally {
      running = false;
    }
  }

  private void absorbChanges(boolean review) {
    Changes changes = world.changes();
    world.state().nodeHolds().startPass(world.now());
    world.state().regroup();
    boolean nodesChanged = changes.takeNodesChanged();
    if (nodesChanged) {
      parts.departures().reconsider();
    }
    boolean queuesChanged = world.queues().resolve(world.state().topology(), nodesChanged);
    parts.reservations().update(queuesChanged, review);
    if (queuesChanged) {
      new Stops(world.queues()).recallAll(changes);
      parts.keeper().recheckGuests();
      changes.changeSupply();
      changes.freeRoom();
    }
    List<Workload> gangs = changes.takeGangs();
    parts.gangs().observe(gangs);
    if (lastReview == null) {
      parts.gangs().recover(gangs);
    }
    admitChangedUnits();
    admission.resume();
    if (parts.reservations().standInForMissingPods()) {
      admitChangedUnits();
    }
    world.state().nodeHolds().dropEnded();
    if (nodesChanged) {
      newNodes.update();
      admission.judgeThoseLeftOutFor(Reason.TOO_BIG, Reason.NO_MATCHING_NODE);
    }
    if (queuesChanged) {
      admission.judgeThoseLeftOutFor(Reason.QUEUE_STOPPED, Reason.ABOVE_MAXIMUM);
      admission.judgeThoseTheirQueueNowRefuses();
    }
  }

  private void admitChangedUnits() {
    List<Unit> waiting = new ArrayList<>();
    for (Unit unit : world.changes().takeUnits()) {
      parts.keeper().withdraw(unit);
      if (unit.anyPod(pod -> pod.node() == null)) {
        parts.waitlist().add(unit);
        waiting.add(unit);
      } else {
        parts.retire(unit);
      }
    }
    parts.keeper().repair();
    admission.judge(waiting);
  }

  void skipPauseBetweenReviews() {
    if (lastReview != null) {
      lastReview = world.now().minus(BETWEEN_REVIEWS);
    }
  }

  private boolean isReviewDue() {
    return lastReview == null
        || (world.changes().isReviewWanted()
            && !world.now().isBefore(lastReview.plus(BETWEEN_REVIEWS)));
  }

  /** Should a plan ever flip back and forth, it does so once a second and not at full speed. */
  private boolean isEvictionDue() {
    if (!parts.evictions().anyDue()) {
      return false;
    }
    world.changes().wantReview();
    return futileReviews < MOST_FUTILE_REVIEWS;
  }

  private void startReview() {
    futileReviews += parts.evictions().anyDue() ? 1 : 0;
    lastReview = world.now();
    parts.departures().reconsider();
    parts.gangs().cancelNeedless(new UnitPlanner(world, parts.holds(), parts.waitlist()));
    parts.bindFailures().yieldRoom();
    reopenEvictions();
    Waitlist waitlist = parts.waitlist();
    waitlist.retryRefused();
    if (world.changes().takeReview()) {
      admission.judge(
          Stream.concat(waitlist.leftOutUnits().stream(), waitlist.unplannedUnits().stream())
              .toList());
    }
    if (parts.reservations().standInForMissingPods()) {
      admitChangedUnits();
    }
    world.state().nodeHolds().dropEnded();
    starvation.findOverruns();
    parts.gangs().finishBroken();
  }

  /** Returns whether that changed who may use which room. */
  private boolean holdForTheStarving(Runnable pause) {
    boolean nodesChanged = starvation.review(pause);
    return limitStarvation.review() || nodesChanged;
  }

  private void reopenEvictions() {
    parts.evictions().askers().forEach(parts.keeper()::displace);
    parts.keeper().repair();
  }

  private void allocate(boolean review, Runnable pause) {
    List<Unit> restless = List.of();
    if (world.changes().takeRoomFreed() || parts.holds().anyReleased() || review) {
      parts.waitlist().retryRefused();
      restless = parts.holds().uncleared();
    }
    if (!review && world.ranking().isCostly()) {
      if (!allocator.placeUncontested(pause)) {
        new FreeRoomFiller(world, parts, allocator.freeRoomBudget()).fill(pause);
      }
    } else if (!restless.isEmpty() || !allocator.placeUncontested(pause)) {
      allocator.placeByRank(restless, pause);
    }
  }

  private void finish(boolean review) {
    parts.keeper().repair();
    if (review) {
      newNodes.update();
      parts.gangs().rollBackStalled();
      futileReviews = parts.evictions().anyDue() ? 0 : futileReviews;
      parts.evictions().beginDue();
      if (world.state().policy().mode() == Policy.Mode.OBSERVE && parts.waitlist().hasRefused()) {
        allocator.observe();
      }
    }
    parts.keeper().clear();
    parts.waitlist().reportRefusals(parts.nominations()::reasonChanged);
    parts.nominations().sync(parts.waitlist()::refusalOf);
    if (review) {
      parts.gates().review();
      parts.waitlist().backlogs().forgetStarted();
    }
    parts.gates().release();
    parts.evictions().sync(this::keepsItsMark);
    parts.scaleDown().sync(newNodes.heldNames());
    parts.holds().settleReleases();
    endSearches(review);
    parts.reporter().endPass();
  }

  /** After a restart, an asker may take several passes to find its victims again. */
  private boolean keepsItsMark(Pod pod) {
    return parts.gangs().keepsItsMark(pod)
        || (world.enforces()
            && parts
                .marks()
                .isFor(
                    pod, asker -> parts.waitlist().refusalOf(asker).reason() == Reason.SEARCHING));
  }

  private void endSearches(boolean review) {
    admission.endPass();
    allocator.endPass(review);
    if (review) {
      starvation.endReview();
      limitStarvation.endReview();
    }
    newNodes.endPass(review);
  }

  Optional<Instant> next() {
    if (lastReview == null
        || world.state().hasUrgentChanges()
        || parts.waitlist().unplanned() > 0
        || !parts.answers().isEmpty()
        || parts.nominations().hasWork()
        || isEvictionDue()) {
      return Optional.of(world.now());
    }
    Optional<Instant> review =
        world.changes().isReviewWanted()
            ? Optional.of(lastReview.plus(BETWEEN_REVIEWS))
            : Optional.empty();
    return Stream.concat(review.stream(), world.timers().next().stream())
        .min(Comparator.naturalOrder());
  }
}
