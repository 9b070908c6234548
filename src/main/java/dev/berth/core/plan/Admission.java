package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.ClaimInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.EmptyCluster;
import dev.berth.core.placement.GangLimits;
import dev.berth.core.placement.Shape;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import dev.berth.core.state.WorkloadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Leaves out of the rank the waiting units that could not start on an empty cluster. */
final class Admission {
  /** Time for a PodGroup that is applied after its pods, and for Berth to find a new CRD. */
  private static final Duration WAIT_FOR_GROUP = Duration.ofSeconds(10);

  private record Likeness(Map<Shape, Integer> shapes, boolean mayBeGuest) {}

  private final World world;
  private final Waitlist waitlist;
  private final Set<Unit> toResume = new LinkedHashSet<>();
  private final SearchBudget budget;
  private Stops stops;

  Admission(World world, Waitlist waitlist) {
    this.world = world;
    this.waitlist = waitlist;
    budget = new SearchBudget(world, SearchBudget.Stage.ADMISSION, toResume::addAll);
    stops = new Stops(world.queues());
  }

  /** Moves each unit to where it now belongs: among those left out, or those to be planned. */
  void judge(List<Unit> units) {
    Map<Likeness, Optional<Refusal>> verdicts = new HashMap<>();
    stops = new Stops(world.queues());
    for (Unit unit : units) {
      if (!world.guarded(unit.workload(), () -> apply(unit, refusalOf(unit, verdicts)))) {
        apply(unit, Refusal.of(Reason.FAULT));
      }
    }
  }

  /** Goes on with the searches whose turn has come. */
  void resume() {
    List<Unit> units =
        toResume.stream().filter(unit -> unit.anyPod(pod -> pod.node() == null)).toList();
    toResume.clear();
    judge(units);
  }

  void endPass() {
    budget.endPass(true);
  }

  /** Until they are back in the rank, a newer unit would be entitled in their place. */
  void judgeThoseLeftOutFor(Reason... reasons) {
    List<Reason> lifted = List.of(reasons);
    judge(
        waitlist.leftOutUnits().stream()
            .filter(unit -> lifted.contains(waitlist.refusalOf(unit).reason()))
            .toList());
  }

  /** Until they are out of the rank, they could start against a limit that has just been set. */
  void judgeThoseTheirQueueNowRefuses() {
    judge(
        Stream.concat(waitlist.unplannedUnits().stream(), waitlist.refusedUnits().stream())
            .filter(unit -> !unit.isStandIn() && unit.problem() == null)
            .filter(
                unit ->
                    unit.anyPod(
                        pod ->
                            pod.isWaiting()
                                && new QueueGates(world, unit).objectionTo(pod) != null))
            .toList());
  }

  private void apply(Unit unit, @Nullable Refusal refusal) {
    Refusal before = unit.leftOut();
    unit.setLeftOut(refusal);
    if (refusal != null) {
      waitlist.leaveOut(unit, refusal);
    } else if (before != null && before.reason() == Reason.GANG_INCOMPLETE) {
      // Nearly every gang comes this way, and is as new to the competition as a pod is.
      waitlist.add(unit);
    } else if (before != null) {
      waitlist.addContender(unit);
    }
  }

  /** Started at once, the first pods of a gang could run without the rest. */
  private @Nullable Refusal unseenGroupOf(Pod pod) {
    if (pod.membership().unreadable() != null) {
      return pod.membership().unreadable();
    }
    WorkloadKey group = pod.membership().unseen();
    Instant until = pod.info().createdAt().plus(WAIT_FOR_GROUP);
    if (group == null || !world.now().isBefore(until)) {
      return null;
    }
    world.timers().at(until, world.changes()::changeSupply);
    return new Refusal(Reason.GROUP_UNSEEN, group.kind() + " " + group.name());
  }

  private @Nullable Refusal refusalOf(Unit unit, Map<Likeness, Optional<Refusal>> verdicts) {
    if (unit.problem() != null) {
      return unit.problem();
    }
    Unit gang = unit.gangAbove();
    if (gang != null && gang.problem() != null) {
      return gang.problem();
    }
    Refusal unbooked = world.queues().bookings().refusalOf(unit);
    if (unbooked != null) {
      return unbooked;
    }
    Refusal stopped = stops.refusalOf(unit);
    if (stopped != null) {
      return stopped;
    }

    QueueGates gates = new QueueGates(world, unit);
    for (Pod pod : unit.waitingPods()) {
      Refusal objection = unit.isStandIn() ? null : gates.objectionTo(pod);
      if (objection != null) {
        return objection;
      }
      Refusal unseen = unseenGroupOf(pod);
      if (unseen != null) {
        return unseen;
      }
      for (String name : pod.constraints().claims()) {
        ClaimInfo claim = world.state().claim(pod.ref().namespace(), name);
        if (claim == null || claim.state() == ClaimInfo.State.UNUSABLE) {
          return new Refusal(
              Reason.VOLUME_CLAIM,
              "claim " + name + (claim == null ? " does not exist" : " is not bound"));
        }
      }
    }
    Resources request = Unit.requestsOf(unit.pods());
    Queue queue = world.queues().blocking(unit.account(), account -> Resources.NONE, request);
    if (queue != null) {
      return new Refusal(Reason.ABOVE_MAXIMUM, queue.describeMaximum(Resources.NONE, request));
    }
    Refusal tooMany = GangLimits.refusalOf(unit.waitingPods());
    if (tooMany != null) {
      return tooMany;
    }
    return budget
        .find(unit, () -> onEmptyCluster(unit, verdicts), Optional::isEmpty)
        .orElseGet(() -> lastFinding(unit))
        .orElse(null);
  }

  /** Until a search has shown otherwise, a unit is taken to fit. */
  private static Optional<Refusal> lastFinding(Unit unit) {
    return Optional.ofNullable(unit.leftOut())
        .filter(it -> it.reason() == Reason.TOO_BIG || it.reason() == Reason.NO_MATCHING_NODE);
  }

  private Optional<Refusal> onEmptyCluster(Unit unit, Map<Likeness, Optional<Refusal>> verdicts) {
    // Members that are running have their nodes, even ones that are cordoned by now.
    List<Pod> pods = unit.waitingPods();
    return verdicts.computeIfAbsent(
        new Likeness(Shape.count(pods, world.state().index()), Guests.mayInclude(unit, world)),
        like -> Optional.ofNullable(onEmptyCluster(pods, like.mayBeGuest())));
  }

  private @Nullable Refusal onEmptyCluster(List<Pod> pods, boolean mayBeGuest) {
    EmptyCluster empty = new EmptyCluster(world.state());
    return mayBeGuest ? Guests.search(world, () -> empty.refusalOf(pods)) : empty.refusalOf(pods);
  }
}
