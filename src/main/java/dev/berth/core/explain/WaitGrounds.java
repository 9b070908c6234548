package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.WaitingGrounds;
import dev.berth.core.decision.Why;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.rules.LastResort;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The grounds of a refusal. The reason is always the planner's; this adds the figures as they
 * stand. A new reason to wait needs one more case in {@link #find}.
 */
public final class WaitGrounds {
  private static final Step NOT_SURVEYED =
      Step.of(
          Step.Kind.NODES,
          "NotSurveyed",
          Step.State.INFO,
          "too many unlike pods were refused at once; why gives the nodes and the rank as they"
              + " stand");

  /** How much to look at. */
  public enum Depth {
    /** Neither the nodes nor the rank. */
    BRIEF,
    /** Everything, in words that hold for like units of a lower rank too. */
    SHARED,
    /** Everything, for this unit alone. */
    FULL
  }

  private final Ask ask;
  private final Unit unit;
  private final Refusal refusal;
  private final Depth depth;
  private final LastResort lastResort;
  private final Resources request;
  private final Finding finding;
  private final String cause;
  private @Nullable Room surveyed;

  /** {@code refusals} tells why another unit waits. */
  public WaitGrounds(
      Ask ask,
      Refusal refusal,
      Depth depth,
      Function<Unit, Refusal> refusals,
      LastResort lastResort) {
    this.lastResort = lastResort;
    this.ask = ask;
    this.refusal = refusal;
    this.depth = depth;
    unit = ask.unit();
    request = Unit.requestsOf(ask.pods());
    finding =
        depth == Depth.FULL
            ? OtherPartitions.addTo(HeldNodes.addOwn(ask, find(refusals)), unit)
            : find(refusals);
    cause = new Refusal(refusal.reason(), finding.detail()).message();
  }

  /** About how many nodes and units it takes to explain the reason in full. */
  public static int effortOf(Reason reason, int nodes, int rankedUnits) {
    return switch (reason) {
      case NO_MATCHING_NODE, TOO_BIG -> nodes;
      case AT_MAXIMUM -> rankedUnits;
      case NO_ROOM,
          NODE_MAINTENANCE,
          POD_CONSTRAINTS,
          NEVER_EVICTS,
          EVICTION_OFF,
          VOLUME_UNKNOWN,
          DEVICE_UNKNOWN,
          TURNED_DOWN,
          BUDGET,
          EVICTION_REFUSED,
          MIN_RUNTIME ->
          nodes + rankedUnits;
      default -> 0;
    };
  }

  public boolean isBrief() {
    return depth == Depth.BRIEF;
  }

  /** One line, for {@link Why#cause}. */
  public String headline() {
    return OtherPartitions.headline(unit, refusal)
        .orElseGet(() -> Headline.of(ask, refusal, finding.detail(), surveyed));
  }

  /** For the pod's Event. Like the cause, it names nothing of another namespace. */
  public String message() {
    Reason reason = refusal.reason();
    boolean namesQueues = reason == Reason.BUDGET || reason == Reason.MIN_RUNTIME;
    return "Waiting because "
        + (namesQueues && !refusal.detail().isEmpty()
            ? refusal.message() + "; " + finding.detail()
            : cause);
  }

  public Grounds grounds() {
    int rank = depth == Depth.FULL && unit.leftOut() == null ? unit.rank() : Unit.UNRANKED;
    List<Figure> figures = Figures.ofRequest(request, ask.pods().size(), unit.priority(), rank);
    return new WaitingGrounds(
        cause,
        finding.remedy(),
        finding.blanks(),
        Figures.ofQueue(ask.queues().of(unit.account()), request),
        figures,
        finding.steps());
  }

  private Finding find(Function<Unit, Refusal> refusals) {
    return switch (refusal.reason()) {
      case INVALID_ANNOTATION -> problem("Correct or remove the annotation or label.");
      case UNKNOWN_QUEUE ->
          problem(
              "Correct or remove the label, or create that Queue with the namespace among its"
                  + " submitters.");
      case QUEUE_INVALID -> problem("Correct that Queue, and see that the namespace may use it.");
      case QUEUE_STOPPED ->
          problem(
              "Set that Queue's state to Running, restore its parent if that is gone, or use"
                  + " another queue.");
      case QUEUE_IS_PARENT ->
          problem(
              "Name a leaf that has the namespace among its submitters, or list the namespace in a"
                  + " leaf.");
      case QUEUE_FORBIDDEN ->
          problem(
              "Add the namespace to that Queue's submitters, or remove the label "
                  + Keys.QUEUE
                  + ".");
      case UNKNOWN_RESERVATION ->
          problem("Create that Reservation, or correct or remove the label.");
      case RESERVATION_REFUSED ->
          problem("Book less or at another time, or remove the label " + Keys.RESERVATION + ".");
      case RESERVATION_FORBIDDEN ->
          problem(
              "Add the namespace to that Queue's submitters, and ask for no other queue or"
                  + " partition.");
      case RESERVATION_ENDED ->
          problem("Book again, or remove the label " + Keys.RESERVATION + ".");
      case RESERVATION_NOT_OPEN ->
          problem(
              "Wait for the window, or remove the label " + Keys.RESERVATION + " to compete now.");
      case ROOM_BOOKED ->
          problem(
              "Wait: booked room that no pod asks for is lent again five minutes after the window"
                  + " opens.");
      case UNKNOWN_PARTITION ->
          problem("Create that Partition, or ask for another in the label " + Keys.PARTITION + ".");
      case PARTITION_FORBIDDEN ->
          problem(
              "Add it to that Queue's partitions, or correct or remove the label "
                  + Keys.PARTITION
                  + ".");
      case GATED ->
          problem(
              "Wait for the controller that owns the gate to remove it from spec.schedulingGates.");
      case VOLUME_CLAIM -> problem("Create the claim, or see its Events for why it is not bound.");
      case DEVICE_CLAIM ->
          problem(
              "Create what is missing. The pod's Events say why a claim is not made from its"
                  + " template.");
      case MEMBERS_DISAGREE -> problem("Give every pod of the gang the same value.");
      case GROUP_UNSEEN ->
          problem("Create that object, or wait: without it the pod is soon planned as no gang.");
      case GROUP_UNREADABLE ->
          problem("Ask the cluster's operator: Berth's log has the error, after \"Cannot watch\".");
      case GANG_INCOMPLETE -> Gangs.incomplete(unit.workload(), refusal);
      case NO_MATCHING_NODE, TOO_BIG -> onEmptyCluster();
      case ABOVE_MAXIMUM -> Maximums.above(ask, refusal);
      case GANG_FIRST -> behindGang(refusals);
      case GANG_LEAVING -> problem("Wait: it is planned again once the gang's pods are gone.");
      case WORKERS_DO_NOT_FIT ->
          problem(
              "Wait for room, or declare fewer workers. It starts without their room once it is"
                  + " older than the policy's drivers.workersTimeout.");
      case ROOM_FOR_WORKERS ->
          problem(
              "Wait: room that they do not take is given up after the policy's"
                  + " drivers.workersTimeout.");
      case DRIVER_LEAVING ->
          problem("Wait: it goes with its driver, or starts under the next one.");
      case DRIVER_SHARE ->
          limit(
              "Wait for another driver to end, or raise drivers.maxShare in the policy or the"
                  + " Queue's limits.driversShare.");
      case POD_TOO_LARGE -> limit("Request less, or raise the Queue's limits.largestPod.");
      case RUNTIME_TOO_LONG ->
          limit(
              "Declare a shorter "
                  + Keys.EXPECTED_RUNTIME
                  + ", use another queue, or raise the Queue's limits.maxRuntime.");
      case TOO_MANY_WORKLOADS ->
          limit(
              "Wait for an older workload to end, or raise workloads in the Queue's limits or"
                  + " users.");
      case RUNNING_LIMIT ->
          limit(
              "Wait for a workload to end, or raise runningWorkloads in the Queue's limits or"
                  + " users.");
      case USER_LIMIT ->
          limit(
              "Wait for the user's pods to end, or raise the Queue's users.limitFactor or its"
                  + " weight.");
      case NOT_ENTITLED ->
          problem(
              "Wait for room in the guarantee, or set "
                  + Keys.EVICTABLE
                  + " to true to let it borrow.");
      case AT_MAXIMUM -> atMaximum();
      case NO_ROOM, POD_CONSTRAINTS -> withoutRoom("", true);
      case NODES_HELD -> HeldNodes.against(ask, refusal);
      case NODE_MAINTENANCE ->
          new Finding(
              refusal.detail(),
              "Wait for other nodes, or for the maintenance to end. Work whose "
                  + Keys.EXPECTED_RUNTIME
                  + " ends before it may use those nodes.",
              withoutRoom("", false).steps());
      case NEVER_EVICTS ->
          withoutRoom(" Only a pod without preemptionPolicy: Never may evict.", false);
      case EVICTION_OFF ->
          withoutRoom(" Berth evicts only if the policy's eviction.mode is Enforce.", false);
      case VOLUME_UNKNOWN ->
          withoutRoom(
              " Berth evicts for it once it can read that kind, or that claim is bound.", false);
      case DEVICE_UNKNOWN ->
          withoutRoom(
              " Berth evicts for it once it can read its claims and evaluate their selectors.",
              false);
      case TURNED_DOWN ->
          withoutRoom(" See its FailedScheduling Event for what kube-scheduler objects to.", false);
      case MIN_RUNTIME -> obstructed(Obstructions.ofYoungUnits(refusal.steps(), ask.now()));
      case BUDGET -> obstructed(Obstructions.withDeadline(Obstructions.ofBudgets(refusal.steps())));
      case EVICTION_REFUSED ->
          obstructed(
              new Finding(
                  refusal.detail(),
                  "Have the admission policy or webhook allow pods/eviction for them. Berth asks"
                      + " again by itself.",
                  refusal.steps()));
      case LIMIT_HELD ->
          limit(
              "Wait until that unit has started. Work whose "
                  + Keys.EXPECTED_RUNTIME
                  + " ends before the room is needed may use it.");
      case BIND_FAILED ->
          problem(
              "Its FailedScheduling Event, or Berth's log, has the cause. Once that is mended it"
                  + " starts in free room, and a pod that replaces it may also evict.");
      case BORROWING_BLOCKED ->
          problem(
              "Loosen the PodDisruptionBudgets over the queue's borrowing pods, so that the owner"
                  + " gets its room back.");
      case SEARCHING ->
          problem(
              "Wait: the search goes on. Pods of fewer sizes and rules, or fewer waiting workloads"
                  + " in its queue, are quicker to plan.");
      case TOO_MANY_RULES ->
          problem(
              "Shorten the rules, or split the gang. A topology spread or "
                  + Keys.MAX_PER_NODE
                  + " can often replace "
                  + Keys.CARDINALITY
                  + ".");
      case FAULT -> problem("Wait for the next try. If it lasts, report the fault in Berth's log.");
      case ROOM_ON_ITS_WAY -> LeavingPods.of(ask, refusal);
      case PLANNING, HELD_ELSEWHERE -> new Finding(refusal.detail(), "Wait a moment.", List.of());
      case FREE_ROOM,
          ROOM_MADE,
          RECLAIM,
          BOOKED,
          FAIR_SHARE,
          PRIORITY,
          OVERRUN,
          MOVE,
          GUEST,
          BUDGET_DEADLINE,
          MAINTENANCE,
          GANG_TIMEOUT,
          GANG_BROKEN,
          MOVE_REFUSED,
          QUEUE_LOST,
          STAYS_EVICTABLE,
          EVICTION_NOTICE,
          TIME_LIMIT_NEAR,
          TIME_LIMIT_LIFTED,
          TIME_LIMIT_REACHED,
          TIME_LIMIT_OBSERVED,
          GRACE_CAPPED,
          UNKNOWN_ANNOTATION ->
          throw new IllegalArgumentException(refusal.reason() + " is no reason to wait");
    };
  }

  private Finding limit(String remedy) {
    return new Finding(refusal.detail(), remedy, refusal.steps());
  }

  private Finding problem(String remedy) {
    Step step =
        Step.of(
            Step.Kind.PROBLEM,
            refusal.reason().publicName(),
            Step.State.REJECTED,
            refusal.message());
    return new Finding(refusal.detail(), remedy, List.of(step));
  }

  private Finding behindGang(Function<Unit, Refusal> refusals) {
    Unit gang = unit.gangAbove();
    return gang == null ? problem("Wait a moment.") : Gangs.first(gang, refusals.apply(gang));
  }

  private Finding brief(String remedy) {
    return new Finding(refusal.detail(), remedy, List.of(NOT_SURVEYED));
  }

  private Finding onEmptyCluster() {
    if (depth == Depth.BRIEF) {
      return brief("Change the pod, or add a node that takes it.");
    }
    Room room = survey(true);
    if (room.failsOnCardinalityAlone()) {
      return unmetCardinality();
    }
    String asks = refusal.reason() == Reason.TOO_BIG ? refusal.detail() + "; " : "";
    return new Finding(asks + room.describe(), room.remedy(), room.steps());
  }

  private Room survey(boolean whenEmpty) {
    surveyed = new Room(ask.pods(), ask.state(), whenEmpty);
    return surveyed;
  }

  private Finding unmetCardinality() {
    return problem(
        "Loosen "
            + Keys.CARDINALITY
            + ", or start the pods that it counts on together, as a gang.");
  }

  private Finding atMaximum() {
    Finding limit = Maximums.at(ask, refusal);
    if (depth == Depth.BRIEF) {
      return limit;
    }
    List<Step> steps = new ArrayList<>(limit.steps());
    steps.addAll(Rivals.ahead(ask, depth == Depth.SHARED));
    return new Finding(limit.detail(), limit.remedy(), steps);
  }

  private Finding withoutRoom(String hint, boolean searchedVictims) {
    if (depth == Depth.BRIEF) {
      return brief("It starts when a node that it may use has room." + hint);
    }
    Room room = survey(false);
    if (refusal.reason() == Reason.POD_CONSTRAINTS && room.failsOnCardinalityAlone()) {
      return unmetCardinality();
    }
    Rivals rivals = new Rivals(ask);
    List<Step> steps = new ArrayList<>(room.steps());
    steps.addAll(Rivals.ahead(ask, depth == Depth.SHARED));
    if (searchedVictims && ask.state().policy().mode() == Policy.Mode.ENFORCE) {
      steps.add(rivals.evictions());
      if (depth == Depth.FULL && refusal.reason() == Reason.NO_ROOM) {
        Optional.ofNullable(lastResort.explain(ask)).ifPresent(steps::add);
      }
    }
    return switch (refusal.reason()) {
      case TURNED_DOWN ->
          new Finding(refusal.detail(), "Wait: Berth tries again after a pause." + hint, steps);
      case POD_CONSTRAINTS -> new Finding(room.describe(), room.peersRemedy(), steps);
      default ->
          new Finding(
              refusal.detail()
                  + Headline.overpromised(ask).map(sentence -> ", yet " + sentence).orElse("")
                  + "; "
                  + room.describe(),
              room.remedy() + (searchedVictims ? rivals.remedy() : hint),
              steps);
    };
  }

  private Finding obstructed(Finding obstruction) {
    List<Step> steps = new ArrayList<>();
    steps.add(
        Step.of(
                Step.Kind.EVICTION,
                refusal.reason().publicName(),
                Step.State.REJECTED,
                "these alone are in the way")
            .withChildren(obstruction.steps()));
    steps.addAll(Maximums.at(ask, refusal).steps());
    if (depth == Depth.BRIEF) {
      steps.add(NOT_SURVEYED);
    } else {
      steps.addAll(new Room(ask.pods(), ask.state(), false).steps());
      steps.addAll(Rivals.ahead(ask, depth == Depth.SHARED));
    }
    return new Finding(obstruction.detail(), obstruction.remedy(), obstruction.blanks(), steps);
  }
}
