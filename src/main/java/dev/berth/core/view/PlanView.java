package dev.berth.core.view;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.rank.DetachedRanking;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the state between passes, on the planner's thread. What grows with the cluster is first
 * listed, which is quick, and then copied a slice at a time, so that the planner can work in
 * between. No other thread may look into the listed nodes and units.
 */
public final class PlanView {
  private final ClusterState state;
  private final QueueTree queues;
  private final Function<Pod, @Nullable Refusal> refusalOf;
  private final Supplier<HoldHistory> holds;
  private final Map<String, MaintenanceView> maintenance;

  public PlanView(
      ClusterState state,
      QueueTree queues,
      Function<Pod, @Nullable Refusal> refusalOf,
      Supplier<HoldHistory> holds,
      Map<String, MaintenanceView> maintenance) {
    this.state = state;
    this.queues = queues;
    this.refusalOf = refusalOf;
    this.holds = holds;
    this.maintenance = maintenance;
  }

  public Policy.Order order() {
    return state.policy().order();
  }

  public Totals totals() {
    List<Queue> top =
        queues.everywhere().stream().filter(queue -> queue.account().parent() == null).toList();
    return new Totals(
        state.policy().mode(),
        state.topology().capacity(),
        state.topology().nodes().size(),
        queues.queues().size(),
        top.stream().mapToInt(queue -> queue.account().boundPods()).sum(),
        top.stream().mapToInt(queue -> queue.account().waitingPods()).sum(),
        state.topology().nodes().stream().mapToInt(node -> node.heldPods().size()).sum(),
        holds.get());
  }

  /** In name order. */
  public List<QueueControls> controls() {
    return queues.queues().stream()
        .map(queue -> new ControlsSurvey(state, queue).controls(hasBoundPods(queue)))
        .toList();
  }

  public InvalidQueues invalidQueues() {
    return queues.access().invalidQueues();
  }

  /** The names of the queue and of all under it. Empty if there is no such queue. */
  public Set<String> queuesUnder(String name) {
    Queue top = queues.named(name);
    return top == null
        ? Set.of()
        : queues.queues().stream()
            .filter(queue -> top.account().contains(queue.account()))
            .map(Queue::name)
            .collect(Collectors.toSet());
  }

  /** Every namespace, those first that the queue lists or that have pods in it. */
  public List<String> namespacesToTryFor(String name) {
    Set<String> namespaces = new LinkedHashSet<>();
    for (Queue queue : queues.everywhere(name)) {
      namespaces.addAll(queue.spec().namespaces());
      queue.account().units().forEach(unit -> namespaces.add(unit.workloadKey().namespace()));
    }
    namespaces.addAll(queues.access().namespacesKnownOrWithLeaf());
    namespaces.remove(PodRef.STAND_INS);
    return List.copyOf(namespaces);
  }

  private boolean hasBoundPods(Queue queue) {
    return queues.everywhere(queue.name()).stream().anyMatch(it -> it.account().boundPods() > 0);
  }

  /** By queue, the users that are the namespace or its service accounts. */
  public Map<String, List<QueueControls.User>> usersIn(String namespace) {
    Map<String, List<QueueControls.User>> users = new HashMap<>();
    queues
        .queues()
        .forEach(
            queue -> users.put(queue.name(), new ControlsSurvey(state, queue).users(namespace)));
    return users;
  }

  public int flakyNodes() {
    return state.flakyNodes().isEmpty()
        ? 0
        : (int) state.topology().nodes().stream().filter(state.flakyNodes()::contains).count();
  }

  public int isolatedNodes() {
    return state.policy().isolation().queues().isEmpty()
        ? 0
        : (int) state.topology().nodes().stream().filter(Node::hasIsolatedPods).count();
  }

  /** How many nodes are in node holds, for each cause that has any. */
  public Map<NodeHold.Cause, Integer> heldNodes() {
    Map<NodeHold.Cause, Integer> counts = new EnumMap<>(NodeHold.Cause.class);
    for (NodeHold hold : state.nodeHolds().all()) {
      hold.nodes().forEach(node -> counts.merge(hold.causeOf(node), 1, Integer::sum));
    }
    return counts;
  }

  /** The nodes that have a maintenance time, in name order. */
  public List<MaintenanceView> maintenance() {
    return List.copyOf(maintenance.values());
  }

  public List<Node> listNodes() {
    return new ArrayList<>(state.topology().nodes());
  }

  /** Leaves out those that have gone since they were listed. */
  public List<NodeView> copyNodes(List<Node> slice) {
    List<Level> further =
        state.topology().levels().stream()
            .filter(level -> !TopologyKeys.BUILT_IN.contains(level.name()))
            .toList();
    return slice.stream()
        .filter(Node::isKnown)
        .map(
            node ->
                NodeView.of(
                    node, further, state.flakyNodes().until(node), maintenance.get(node.name())))
        .toList();
  }

  public List<Unit> listUnits() {
    List<Unit> units = new ArrayList<>(state.pods().size());
    queues.everywhere().forEach(queue -> units.addAll(queue.account().units()));
    units.removeIf(Unit::isStandIn);
    return units;
  }

  /** Leaves out those that have gone since they were listed. */
  public List<UnitCopy> copyUnits(List<Unit> slice) {
    return slice.stream()
        .filter(unit -> !unit.isGone())
        .map(unit -> new UnitCopy(unit, refusalOf, state.lifetimes()))
        .toList();
  }

  public DetachedRanking ranking() {
    return new DetachedRanking(state, queues);
  }
}
