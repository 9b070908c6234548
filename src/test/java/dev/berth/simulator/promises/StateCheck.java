package dev.berth.simulator.promises;

import dev.berth.core.FakeOutbox;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.memory.Memory;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.report.PlanSnapshot.HeldNode;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.PlannerFeed;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Watcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Promise 9: the planner's state follows from the facts and its stored memories. */
final class StateCheck {
  /** The first pass of a new planner. */
  private static final class ColdStart {
    final List<Action> actions = new ArrayList<>();
    final Knowledge known;

    ColdStart(Knowledge old, List<Memory> memories, Map<String, HeldNode> heldNodes) {
      known = new Knowledge(old::now, List.of(), old.exemptions);
      Planner planner = new Planner(old::now, new FakeOutbox(actions::add));
      PlannerFeed feed = new PlannerFeed(planner);
      for (Change change : old.facts.list(new Dice(old.facts.pods().size()))) {
        change.tell(change.kind() == Change.Kind.POD ? asWritten(feed) : feed);
        known.learn(change);
      }
      planner.recall(memories);
      known.recall(old.past());
      planner.recallNodeHolds(heldNodes);
      planner.plan(() -> {});
      // Victims are marked once their dry runs have passed.
      for (Action action : actions) {
        if (action instanceof Action.DryRun || action instanceof Action.DryBind) {
          planner.answered((Action.Request) action, EvictionAnswer.ACCEPTED, "");
        }
      }
      if (actions.stream().anyMatch(Action.DryRun.class::isInstance)) {
        planner.plan(() -> {});
      }
      known.planIs(planner);
    }
  }

  private StateCheck() {}

  private static Watcher asWritten(Watcher feed) {
    return new Watcher() {
      @Override
      public void putPod(PodInfo pod) {
        feed.putPod(Charges.asWritten(pod));
      }
    };
  }

  /** Its running sums equal a fresh count. */
  static void checkSums(Knowledge known, Planner planner) {
    requireSame(
        "the capacity",
        withoutSlots(planner.capacity()),
        withoutSlots(
            known.shares().pools().all().stream()
                .map(name -> known.shares().in(name).capacity())
                .reduce(Resources.NONE, Resources::plus)));
    List<Seat> seats = known.bound(pod -> true);
    Map<String, Resources> byNode = new HashMap<>();
    seats.forEach(
        seat -> byNode.merge(seat.node(), known.charges.onNode(seat.pod()), Resources::plus));
    for (NodeInfo node : known.facts.nodes()) {
      requireSame(
          "the usage of " + node.name(),
          withoutSlots(known.plan.nodeUsage().getOrDefault(node.name(), Resources.NONE)),
          byNode.getOrDefault(node.name(), Resources.NONE));
    }
    known.holds(known.plan).stream().filter(hold -> known.isReady(hold.uid())).forEach(seats::add);
    for (Map.Entry<String, QueueReport> entry : known.reports().entrySet()) {
      QueueReport queue = entry.getValue();
      requireSame(
          "the usage of queue " + entry.getKey(),
          withoutSlots(queue.usage()),
          known.shares().usage(entry.getKey(), seats));
      requireSame(
          "the guarantee of queue " + entry.getKey(),
          Resources.of(queue.guarantee()),
          known.shares().guarantee(entry.getKey()));
    }
  }

  /**
   * On a quiet cluster a new planner comes to the same plan, if it is told the node holds. Those
   * rest on history, since the pods that caused one may have ended. Without them it may start other
   * pods, and must keep the rules in doing so.
   */
  static void checkColdStart(Knowledge known, List<Memory> memories) {
    ColdStart cold = new ColdStart(known, memories, Map.of());
    if (termsOfNodeHolds(cold.known.plan).equals(termsOfNodeHolds(known.plan))
        && cold.known.plan.holds().values().stream()
            .noneMatch(hold -> known.plan.heldNodes().containsKey(hold.node()))) {
      requireSamePlan(known.plan, cold.known.plan);
      return;
    }
    requireSamePlan(known.plan, new ColdStart(known, memories, known.plan.heldNodes()).known.plan);
    new HarmCheck(cold.known, new StruckGangs(), asker -> {})
        .checkAnnounced(cold.actions, known.plan.victims());
  }

  private static void requireSamePlan(PlanSnapshot warm, PlanSnapshot cold) {
    requireSame("the holds", warm.holds(), cold.holds());
    requireSame("the victims", warm.victims(), cold.victims());
    requireSame("the waiting pods", warm.waits().keySet(), cold.waits().keySet());
    requireSame("the queues", warm.queues(), cold.queues());
    requireSame("the partitions", warm.partitions(), cold.partitions());
  }

  private static List<String> termsOfNodeHolds(PlanSnapshot plan) {
    List<String> terms = new ArrayList<>();
    plan.heldNodes()
        .forEach((node, held) -> terms.add(node + " " + held.holder() + " " + held.neededAt()));
    return terms;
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
