package dev.berth.core.report;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The whole plan as plain values, for checks and comparisons. Taking one reads every pod.
 *
 * @param holds by pod UID
 * @param waits why each unbound managed pod waits, by UID; a pod that may start now has no entry
 * @param gangMembers the UIDs of the waiting pods that are among the {@code min-pods} of their
 *     workload
 * @param victims the UIDs of the pods chosen for eviction that are not terminating yet
 * @param askers the name of the unit that each of those goes for, if it goes for one
 * @param nodeUsage what the bound pods request, by node
 * @param heldNodes by name
 * @param partitions the queues in each declared partition
 */
public record PlanSnapshot(
    Map<String, HoldView> holds,
    Map<String, Refusal> waits,
    Set<String> gangMembers,
    Set<String> victims,
    Map<String, String> askers,
    Map<String, Resources> nodeUsage,
    List<QueueReport> queues,
    Map<String, HeldNode> heldNodes,
    Map<String, List<QueueReport>> partitions,
    List<Move> moves) {
  public PlanSnapshot withHoldsOf(List<StandIn> standIns) {
    Map<String, HoldView> all = new TreeMap<>(holds);
    for (StandIn standIn : standIns) {
      String node = standIn.node();
      if (node != null) {
        all.put(standIn.pod().ref().uid(), new HoldView(node, false, false));
      }
    }
    return new PlanSnapshot(
        all, waits, gangMembers, victims, askers, nodeUsage, queues, heldNodes, partitions, moves);
  }

  /** A node in a node hold. {@code holder} is the UID of one of the holder's pods. */
  public record HeldNode(
      String holder,
      NodeHold.Cause cause,
      Instant since,
      @Nullable Instant neededAt,
      @Nullable Instant nextChoice) {
    public static Map<String, HeldNode> byName(NodeHolds holds) {
      Map<String, HeldNode> nodes = new TreeMap<>();
      for (NodeHold hold : holds.all()) {
        List<Pod> waiting = hold.holder().waitingPods();
        for (Node node : waiting.isEmpty() ? Set.<Node>of() : hold.nodes()) {
          nodes.put(
              node.name(),
              new HeldNode(
                  waiting.get(0).ref().uid(),
                  Objects.requireNonNull(hold.causeOf(node)),
                  hold.since(),
                  hold.neededAt(),
                  hold.nextChoice()));
        }
      }
      return nodes;
    }
  }

  /** A pod that is moved, and may be gone, with the node that is kept for its replacement. */
  public record Move(PodInfo pod, String destination) {}

  /** A pod that only the planner has, and the node on which it keeps room for a reservation. */
  public record StandIn(PodInfo pod, @Nullable String node) {}

  /** Room set aside: {@code ready} once it is free, {@code passed} once filter let the pod by. */
  public record HoldView(String node, boolean ready, boolean passed) {}
}
