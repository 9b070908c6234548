package dev.berth.core.allocate;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.EmptyCluster;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a later partition may take a unit, without ranking it there. It errs towards yes,
 * since the unit is then planned there by all the rules. Good until the cluster changes.
 */
final class Prospects {
  private final ClusterState state;
  private final QueueTree queues;
  private final FreeRoom freeRoom;
  private final LikeUnits<Optional<Refusal>> alike;
  private final Map<Account, Resources> guaranteeLeft = new HashMap<>();

  Prospects(ClusterState state, QueueTree queues, FreeRoom freeRoom) {
    this.state = state;
    this.queues = queues;
    this.freeRoom = freeRoom;
    alike = new LikeUnits<>(state.index(), unit -> List.of(unit.account()), (found, like) -> true);
  }

  /**
   * The next of its choices that has free room or a guarantee for it. It notes why not the others.
   */
  Optional<Account> nextFor(Unit unit) {
    List<Account> choices = unit.choices();
    for (Account next : choices.subList(choices.indexOf(unit.account()) + 1, choices.size())) {
      Refusal refusal = refusalIn(next, unit).or(() -> notEntitledIn(next, unit)).orElse(null);
      if (refusal == null || (isForLackOfRoom(refusal) && takesGuarantee(next, unit))) {
        return Optional.of(next);
      }
      unit.noteRefusal(next, refusal);
    }
    return Optional.empty();
  }

  /** Ranked there in vain, it would take the place of a smaller unit under the queue's limits. */
  private Optional<Refusal> notEntitledIn(Account account, Unit unit) {
    Queue queue = queues.of(account);
    return queue.options().pins(unit.evictable())
            && !queue.entitles(requestIn(account, unit), leftOverIn(account))
        ? Optional.of(Refusal.of(Reason.NOT_ENTITLED))
        : Optional.empty();
  }

  private static boolean isForLackOfRoom(Refusal refusal) {
    return refusal.reason() == Reason.NO_ROOM || refusal.reason() == Reason.AT_MAXIMUM;
  }

  private Optional<Refusal> refusalIn(Account account, Unit unit) {
    try (Trial trial = state.ledger().trial()) {
      // A borrower that has announced an eviction has holds.
      unit.podsWhere(pod -> pod.hold() != null).forEach(pod -> trial.setHold(pod, null));
      chargeTo(account, unit, trial);
      return alike.resultFor(unit, unit.pods(), () -> search(unit));
    }
  }

  private void chargeTo(Account account, Unit unit, Trial trial) {
    trial.chargeTo(account, unit);
    unit.podsWhere(Prospects::sharesAClaim)
        .forEach(pod -> trial.setDemand(pod, state.devices().demandAfterMoving(pod)));
  }

  private static boolean sharesAClaim(Pod pod) {
    return !pod.demand().shared().isEmpty();
  }

  private Resources requestIn(Account account, Unit unit) {
    if (!unit.anyPod(Prospects::sharesAClaim)) {
      return unit.request();
    }
    try (Trial trial = state.ledger().trial()) {
      chargeTo(account, unit, trial);
      return Unit.requestsOf(unit.pods());
    }
  }

  private Optional<Refusal> search(Unit unit) {
    List<Pod> pods = unit.pods();
    if (freeRoom.within(unit, pods, FitContext.SOON.regarding(NodeHolds.Regard.NONE)) != null) {
      return Optional.empty();
    }
    Resources request = Unit.requestsOf(pods);
    Queue small = queues.blocking(unit.account(), level -> Resources.NONE, request);
    if (small != null) {
      return Optional.of(
          new Refusal(Reason.ABOVE_MAXIMUM, small.describeMaximum(Resources.NONE, request)));
    }
    Refusal never = new EmptyCluster(state, FitContext.SOON).refusalOf(pods);
    if (never != null) {
      return Optional.of(never);
    }
    Queue full = queues.blocking(unit.account(), Account::planned, request);
    return Optional.of(
        full != null
            ? new Refusal(
                Reason.AT_MAXIMUM, full.describeMaximum(full.account().planned(), request))
            : new Refusal(
                Reason.NO_ROOM, "in a fallback it evicts only within its queue's guarantee there"));
  }

  private boolean takesGuarantee(Account account, Unit unit) {
    Resources left = guaranteeLeft.computeIfAbsent(account, this::leftOverIn);
    Resources request = requestIn(account, unit);
    boolean takes =
        state.policy().enforces()
            && !unit.neverEvicts()
            && queues.of(account).entitles(request, left);
    if (takes) {
      guaranteeLeft.put(account, left.minus(request));
    }
    return takes;
  }

  private Resources leftOverIn(Account account) {
    Queue queue = queues.of(account);
    Resources left = queue.booked().values().stream().reduce(queue.guarantee(), Resources::minus);
    for (Unit unit : account.units()) {
      if (unit.isEntitled() && !unit.isBooked()) {
        left = left.minus(unit.request());
      }
    }
    return left;
  }
}
