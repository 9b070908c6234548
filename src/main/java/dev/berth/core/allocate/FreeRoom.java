package dev.berth.core.allocate;

import dev.berth.core.devices.Devices;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Horizon;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds room that is free or on its way, under the unit's maximums. */
public final class FreeRoom {

  private final ClusterState state;
  private final QueueTree queues;
  private final Placer placer;

  public FreeRoom(ClusterState state, QueueTree queues, Placer placer) {
    this.state = state;
    this.queues = queues;
    this.placer = placer;
  }

  Choices choices() {
    return placer.choices();
  }

  /** Nodes that take nothing from anybody. This needs no rank. */
  @Nullable Map<Pod, Node> findUnheld(Unit unit, List<Pod> pods) {
    return within(unit, pods, FitContext.SOON.regarding(NodeHolds.Regard.ALL));
  }

  /** The same, or else free room on nodes that are held for lower units. */
  @Nullable Map<Pod, Node> find(Unit unit, List<Pod> pods) {
    return find(unit, pods, FitContext.SOON);
  }

  @Nullable Map<Pod, Node> find(Unit unit, List<Pod> pods, FitContext context) {
    Map<Pod, Node> nodes = within(unit, pods, context.regarding(NodeHolds.Regard.ALL));
    return nodes != null || state.nodeHolds().isEmpty() ? nodes : within(unit, pods, context);
  }

  /** With no liking for nodes that are held for nobody. */
  @Nullable Map<Pod, Node> within(Unit unit, List<Pod> pods, FitContext context) {
    return isAtAMaximum(unit, pods)
        ? whereDevicesCountLess(unit, pods, context)
        : place(pods, context);
  }

  private boolean isAtAMaximum(Unit unit, List<Pod> pods) {
    return queues.blocking(unit.account(), Account::planned, Unit.requestsOf(pods)) != null;
  }

  private @Nullable Map<Pod, Node> place(List<Pod> pods, FitContext context) {
    Map<Pod, Node> nodes = placer.place(pods, context.at(Horizon.NOW));
    return nodes != null || !mayHaveRoomOnItsWay(pods)
        ? nodes
        : placer.place(pods, context.at(Horizon.SOON));
  }

  /**
   * A waiting pod is charged the most that its claims could get. The maximum may leave room for
   * less.
   */
  private @Nullable Map<Pod, Node> whereDevicesCountLess(
      Unit unit, List<Pod> pods, FitContext context) {
    Devices devices = state.devices();
    for (Node kind :
        pods.stream()
            .filter(pod -> !pod.demand().isFixed())
            .flatMap(pod -> devices.kindsOfNodeFor(pod).stream())
            .distinct()
            .toList()) {
      try (Trial trial = state.ledger().trial()) {
        pods.forEach(pod -> trial.setDemand(pod, devices.demandOn(pod, kind)));
        Map<Pod, Node> nodes = isAtAMaximum(unit, pods) ? null : place(pods, context);
        if (nodes != null) {
          return nodes;
        }
      }
    }
    return null;
  }

  /** A volume is detached, and a claim deallocated, some time after its pod has gone. */
  private boolean mayHaveRoomOnItsWay(List<Pod> pods) {
    return state.ledger().anyLeaving()
        || pods.stream()
            .anyMatch(pod -> pod.constraints().hasVolumes() || pod.demand().bearsOnFit());
  }
}
