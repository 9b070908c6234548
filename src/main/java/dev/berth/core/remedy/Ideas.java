package dev.berth.core.remedy;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.state.graph.Pod;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What is worth trying for each reason to wait, the most fitting first. */
final class Ideas {
  /** These rest on what others do or say, which a copy of the planner cannot play. */
  private static final Set<Reason> NOT_PLAYABLE =
      EnumSet.of(
          Reason.GROUP_UNSEEN,
          Reason.GROUP_UNREADABLE,
          Reason.DEVICE_CLAIM,
          Reason.EVICTION_REFUSED,
          Reason.TURNED_DOWN,
          Reason.BIND_FAILED,
          Reason.SEARCHING,
          Reason.FAULT,
          Reason.PLANNING,
          Reason.HELD_ELSEWHERE,
          Reason.DRIVER_LEAVING);

  private final Wait wait;
  private final PodChanges pods;
  private final ShareChanges shares;
  private final LimitChanges limits;

  private Ideas(Wait wait) {
    this.wait = wait;
    pods = new PodChanges(wait);
    shares = new ShareChanges(wait);
    limits = new LimitChanges(wait);
  }

  static boolean canPlay(Reason reason) {
    return !NOT_PLAYABLE.contains(reason);
  }

  static List<Ladder> of(Wait wait) {
    return new Ideas(wait).all().filter(ladder -> !ladder.rungs().isEmpty()).toList();
  }

  private Stream<Ladder> all() {
    QueueAccessChanges access = new QueueAccessChanges(wait);
    EvictionChanges evictions = new EvictionChanges(wait);
    return switch (wait.refusal().reason()) {
      case INVALID_ANNOTATION -> Stream.of(pods.correctKeys());
      case UNKNOWN_QUEUE -> access.forUnknownQueue();
      case QUEUE_INVALID -> access.forInvalidQueue();
      case QUEUE_FORBIDDEN -> access.forForbiddenQueue();
      case QUEUE_IS_PARENT -> access.forParentQueue();
      case QUEUE_STOPPED -> access.forStoppedQueue();
      case UNKNOWN_PARTITION, PARTITION_FORBIDDEN -> access.forPartition();
      case UNKNOWN_RESERVATION,
          RESERVATION_REFUSED,
          RESERVATION_FORBIDDEN,
          RESERVATION_ENDED,
          RESERVATION_NOT_OPEN ->
          Stream.of(pods.remove(Keys.RESERVATION, ", to do without the booking"));
      case GATED -> Stream.of(Ladder.of(pods.liftGates()));
      case VOLUME_CLAIM -> Stream.of(pods.provideClaims());
      case GANG_INCOMPLETE -> pods.completeGang();
      case NO_MATCHING_NODE, TOO_BIG -> forNoNode();
      case POD_TOO_LARGE ->
          Stream.of(limits.raiseLargestPod(), PodChanges.askForAtMost(limits.passedPodLimits()));
      case RUNTIME_TOO_LONG -> new RuntimeChanges(wait).fitIntoTheLimit();
      case ABOVE_MAXIMUM ->
          Stream.of(shares.raiseMaximums(), PodChanges.askForAtMost(shares.mostUnderMaximums()));
      case AT_MAXIMUM -> Stream.of(limits.raiseMaxPriority(), shares.raiseMaximums());
      case TOO_MANY_WORKLOADS, RUNNING_LIMIT -> limits.raiseCounts();
      case USER_LIMIT -> Stream.of(limits.raiseLimitFactor());
      case LIMIT_HELD -> Stream.of(shares.raiseMaximums(), limits.raiseLimitFactor());
      case DRIVER_SHARE -> limits.raiseDriversShare();
      case NOT_ENTITLED ->
          Stream.of(
              Ladder.of(pods.set(Keys.EVICTABLE, "true", ", so that it may borrow")),
              shares.raiseGuarantee());
      case NODE_MAINTENANCE -> Stream.concat(aroundMaintenance(), forRoomAfter(Ladder.NONE));
      case MIN_RUNTIME -> forRoomAfter(evictions.lowerMinRuntime());
      case BUDGET -> forRoomAfter(evictions.liftBudgets());
      case EVICTION_OFF -> forRoomAfter(Ladder.of(evictions.enforce()));
      case NEVER_EVICTS -> forRoomAfter(Ladder.of(PodChanges.mayEvict()));
      case POD_CONSTRAINTS ->
          Stream.of(
                  Stream.of(more().likeThePresent(), pods.withoutPeerRules()),
                  pods.withoutPlacementKeys())
              .flatMap(it -> it);
      case NO_ROOM,
          VOLUME_UNKNOWN,
          DEVICE_UNKNOWN,
          NODES_HELD,
          ROOM_BOOKED,
          ROOM_FOR_WORKERS,
          WORKERS_DO_NOT_FIT,
          BORROWING_BLOCKED ->
          forRoomAfter(limits.raiseMaxPriority());
      default -> Stream.empty();
    };
  }

  private Stream<Ladder> aroundMaintenance() {
    MaintenanceChanges changes = new MaintenanceChanges(wait);
    return Stream.of(changes.declareAnEnd(), changes.endMaintenance());
  }

  private Stream<Ladder> forNoNode() {
    MoreNodes more = more();
    return Stream.of(
            aroundMaintenance(),
            new ClosedNodes(wait, more.pod()).openAny(),
            Stream.of(
                more.likeThePresent(),
                more.ofANewKind(),
                PodChanges.askForAtMost(more.mostOnOneNode())),
            pods.withoutPlacementKeys())
        .flatMap(it -> it);
  }

  private Stream<Ladder> forRoomAfter(Ladder first) {
    MoreNodes more = more();
    return Stream.of(
            Stream.of(first),
            new ClosedNodes(wait, more.pod()).bringBack(),
            Stream.of(
                shares.raiseGuarantee(),
                new EvictionChanges(wait).allowMoves(),
                shares.lowerAnotherGuarantee(),
                more.likeThePresent(),
                shares.raiseMaximums()),
            pods.withoutPlacementKeys())
        .flatMap(it -> it);
  }

  /** For a pod that no node takes, else the largest. */
  private MoreNodes more() {
    List<Pod> kinds =
        wait.ask()
            .placer()
            .hardestFirst(
                Shape.group(wait.ask().pods(), wait.state().index()).values().stream()
                    .map(like -> like.get(0))
                    .toList());
    return new MoreNodes(
        wait,
        kinds.stream()
            .filter(pod -> !MoreNodes.hasAnyNode(wait, pod))
            .findFirst()
            .orElse(kinds.get(0)));
  }
}
