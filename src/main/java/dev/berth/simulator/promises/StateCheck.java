package dev.berth.simulator.promises;

import dev.berth.core.decision.Decision;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Action;
import dev.berth.core.plan.Outbox;
import dev.berth.core.plan.PlanSnapshot;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.PlannerFeed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Promise 9: the planner's state follows from the facts, whatever came before them. */
final class StateCheck {
  private static final Outbox NOWHERE =
      new Outbox() {
        @Override
        public void act(Action action) {}

        @Override
        public void record(Decision decision) {}

        @Override
        public void workloadPlaced(String queue, int racks) {}

        @Override
        public void fault(String workload, RuntimeException cause) {
          throw new AssertionError("a new planner fails on " + workload + ": " + cause, cause);
        }
      };

  private StateCheck() {}

  /** Its running sums equal a fresh count. */
  static void checkSums(Knowledge known, Planner planner) {
    requireSame(
        "the capacity", withoutSlots(planner.capacity()), withoutSlots(known.shares().capacity()));
    List<Seat> seats = known.bound(pod -> true);
    Map<String, Resources> byNode = new HashMap<>();
    seats.forEach(seat -> byNode.merge(seat.node(), seat.pod().spec().requests(), Resources::plus));
    for (NodeInfo node : known.facts.nodes()) {
      requireSame(
          "the usage of " + node.name(),
          withoutSlots(known.plan.nodeUsage().getOrDefault(node.name(), Resources.NONE)),
          byNode.getOrDefault(node.name(), Resources.NONE));
    }
    known.holds(known.plan).stream().filter(hold -> known.isReady(hold.uid())).forEach(seats::add);
    for (QueueReport queue : known.plan.queues()) {
      requireSame(
          "the usage of queue " + queue.name(),
          withoutSlots(queue.usage()),
          known.shares().usage(queue.name(), seats));
      requireSame(
          "the guarantee of queue " + queue.name(),
          Resources.of(queue.guarantee()),
          known.shares().guarantee(queue.name()));
    }
  }

  /** On a quiet cluster a new planner comes to the same plan. */
  static void checkColdStart(Knowledge known) {
    Planner fresh = new Planner(known::now, NOWHERE);
    PlannerFeed feed = new PlannerFeed(fresh);
    known.facts.list(new Dice(known.facts.pods().size())).forEach(change -> change.tell(feed));
    fresh.plan(() -> {});
    PlanSnapshot cold = fresh.snapshot();
    if (!termsOfNodeHolds(cold).equals(termsOfNodeHolds(known.plan))) {
      checkDiffersOnlyByNodeHolds(known, cold);
      return;
    }
    requireSame("the holds", known.plan.holds(), cold.holds());
    requireSame("the victims", known.plan.victims(), cold.victims());
    requireSame("the waiting pods", known.plan.waits().keySet(), cold.waits().keySet());
    requireSame("the queues", known.plan.queues(), cold.queues());
  }

  private static List<String> termsOfNodeHolds(PlanSnapshot plan) {
    List<String> terms = new ArrayList<>();
    plan.heldNodes()
        .forEach((node, held) -> terms.add(node + " " + held.holder() + " " + held.neededAt()));
    return terms;
  }

  /**
   * Node holds rest on history: the pods that caused one may have ended. So a new planner may put
   * pods on a node that was held, but has no other cause to start or evict any.
   */
  private static void checkDiffersOnlyByNodeHolds(Knowledge known, PlanSnapshot cold) {
    if (cold.holds().values().stream()
        .noneMatch(hold -> known.plan.heldNodes().containsKey(hold.node()))) {
      requireSame("the holds", known.plan.holds(), cold.holds());
      requireSame("the victims", known.plan.victims(), cold.victims());
    }
  }

  private static Resources withoutSlots(Resources resources) {
    return resources.minus(Resources.of(Resources.PODS, resources.get(Resources.PODS)));
  }

  private static void requireSame(String what, Object kept, Object rebuilt) {
    Promise.RESTARTS_LOSE_NOTHING.require(
        kept.equals(rebuilt),
        () -> "%s: the planner has (%s), and the facts give (%s)".formatted(what, kept, rebuilt));
  }
}
