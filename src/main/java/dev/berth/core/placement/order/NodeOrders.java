package dev.berth.core.placement.order;

import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Workload;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Picks the node order for a pod. */
public final class NodeOrders {
  private NodeOrders() {}

  /** The pod's placement, with {@code Auto} resolved. */
  public static Placement placementOf(Pod pod, Policy policy) {
    Placement placement = declaredFor(pod, policy);
    if (placement != Placement.AUTO) {
      return placement;
    }
    if (pod.unit().usesDevices()) {
      return Placement.PACK;
    }
    return isReplica(pod.workload()) ? Placement.SPREAD : Placement.PROXIMITY;
  }

  private static Placement declaredFor(Pod pod, Policy policy) {
    return Objects.requireNonNullElse(pod.placement(), policy.placement());
  }

  private static boolean isReplica(Workload workload) {
    return workload.key().isService() && workload.gang() == null;
  }

  /** Whether its workload is to outlast a failure, and so is not kept to one rack. */
  public static boolean keepsApart(Pod pod, Policy policy) {
    Placement placement = declaredFor(pod, policy);
    return placement == Placement.SPREAD
        || (placement == Placement.AUTO && isReplica(pod.workload()));
  }

  private static NodeOrder packing(Pod pod, ClusterState state) {
    Workload workload = pod.workload();
    NodeOrder order = new PackOrder(pod.nodeRequests(), workload::placedIn);
    return keepsApart(pod, state.policy()) ? new ReplicaOrder(pod, state.topology(), order) : order;
  }

  public static NodeOrder of(Pod pod, ClusterState state) {
    Map<Domain, Integer> own = pod.workload().placedByDomain();
    Resources request = pod.nodeRequests();
    NodeOrder order =
        switch (placementOf(pod, state.policy())) {
          case AUTO, PROXIMITY -> new ShareOrder(ShareOrder.Sort.OWN_AVERAGE_MINIMUM, request, own);
          case PROXIMITY_AVERAGE -> new ShareOrder(ShareOrder.Sort.OWN_AVERAGE, request, own);
          case PROXIMITY_MINIMUM ->
              new ShareOrder(ShareOrder.Sort.OWN_MINIMUM_AVERAGE, request, own);
          case SPREAD -> new ShareOrder(ShareOrder.Sort.SPREAD, request, own);
          case PACK -> packing(pod, state);
        };
    PodOptions options = pod.options();
    state
        .work()
        .spend(
            8
                + 8L * (options.favored().size() + options.unfavored().size())
                + pod.constraints().preferredNodes().size() / 4);
    if (!options.favored().isEmpty() || !options.unfavored().isEmpty()) {
      order =
          new ListedOrder(
              called(options.favored(), state.topology()),
              order,
              called(options.unfavored(), state.topology()));
    }
    order = new WishOrder(pod.constraints(), state.nodeMatches().of(pod.constraints()), order);
    order = state.flakyNodes().isEmpty() ? order : new FlakyLastOrder(state.flakyNodes(), order);
    return NodeRules.mayOpenClosedNodes(List.of(pod), state)
        ? new ClosedLastOrder(state.topology().closedNodes(), order)
        : order;
  }

  /** Whether the pod names nodes to try first or last, which outweighs keeping to a rack. */
  public static boolean hasOwnPreferences(Pod pod) {
    return !pod.options().favored().isEmpty()
        || !pod.options().unfavored().isEmpty()
        || !pod.constraints().preferredNodes().isEmpty();
  }

  private static List<Node> called(List<String> names, Topology topology) {
    return names.stream().flatMap(name -> topology.nodesCalled(name).stream()).toList();
  }
}
