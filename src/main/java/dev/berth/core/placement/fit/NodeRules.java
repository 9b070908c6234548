package dev.berth.core.placement.fit;

import dev.berth.core.devices.DeviceObstacle;
import dev.berth.core.devices.Devices;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.MaintenanceRule;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partitions;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Obstacle;
import dev.berth.core.volumes.PodVolumes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tests of a node that do not depend on what else runs on it. */
public final class NodeRules {
  private final Pod pod;
  private final FitContext context;
  private final Partitions.Rule partitions;
  private final MaintenanceRule maintenance;
  private final NodeMatches.Of matches;
  private final @Nullable PodVolumes volumes;
  private final @Nullable PodDevices devices;
  private final Devices allDevices;
  private @Nullable Map<String, Resources> keptDevices;

  public NodeRules(Pod pod, ClusterState state, boolean asGuest) {
    this(pod, state, asGuest ? FitContext.GUEST : FitContext.SOON);
  }

  public NodeRules(Pod pod, ClusterState state, FitContext context) {
    this.pod = pod;
    this.context = context;
    partitions = state.partitionRule();
    maintenance = state.maintenance();
    matches = state.nodeMatches().of(pod.constraints());
    state.work().spend(4 + 2L * pod.constraints().claims().size());
    volumes = state.volumes().of(pod);
    allDevices = state.devices();
    devices = allDevices.of(pod);
  }

  /** Null if the pod has none. */
  @Nullable PodVolumes volumes() {
    return volumes;
  }

  /** Null if it has none. */
  @Nullable PodDevices devices() {
    return devices;
  }

  /** Whether some node is cordoned or not ready, and one of the pods may tolerate that. */
  public static boolean mayOpenClosedNodes(List<Pod> pods, ClusterState state) {
    return !state.topology().closedNodes().isEmpty()
        && pods.stream()
            .anyMatch(pod -> state.nodeMatches().of(pod.constraints()).mayUseClosedNodes());
  }

  /** What the pod finds on the node at that moment, if it may use the node at all. */
  Resources roomOn(Node node, Horizon horizon) {
    if (pod.ref().isStandIn() && node.info().ready()) {
      return roomForStandInOn(node, horizon);
    }
    if (node.info().ready() || !matches.mayUseClosedNodes()) {
      return horizon.roomOn(node);
    }
    // No kubelet removes a pod from there, so an eviction would free nothing.
    Resources room = node.allocatable().minus(node.present());
    return node.heldPods().stream().map(Pod::footprint).reduce(room, Resources::minus);
  }

  /** It has no claim whose search would show the devices that the node's sums miss. */
  private Resources roomForStandInOn(Node node, Horizon horizon) {
    if (keptDevices == null) {
      keptDevices = allDevices.keptByWaitingPods();
    }
    Resources room =
        horizon.roomOn(node).minus(keptDevices.getOrDefault(node.name(), Resources.NONE));
    return horizon == Horizon.SOON ? room.minus(allDevices.stillSharedOn(node)) : room;
  }

  public boolean allow(Node node) {
    return objectionTo(node) == null;
  }

  @Nullable Objection objectionTo(Node node) {
    boolean asGuest = context.asGuest() && !context.full().contains(node.partition().name());
    if (!partitions.admits(pod, node, asGuest) && !NodeAgents.isDaemonOn(pod, node)) {
      return new Objection(Misfit.PARTITION, node.partition().name());
    }
    // The selector goes first, so that a cordon is blamed only on a node that the pod wants.
    NodeSelector unmet = matches.unmetSelector(node);
    if (unmet != null) {
      return new Objection(Misfit.SELECTOR, unmet);
    }
    if (!node.isKnown() || matches.isShutOutOf(node)) {
      return Objection.of(Misfit.UNSCHEDULABLE);
    }
    Taint taint = matches.forbiddingTaint(node);
    if (taint != null) {
      return new Objection(Misfit.TAINT, taint);
    }
    Obstacle storage = volumes == null ? null : volumes.lastingObstacleOn(node);
    if (storage != null) {
      return new Objection(Misfit.VOLUME, storage);
    }
    DeviceObstacle lacking = devices == null ? null : devices.lastingObstacleOn(node);
    if (lacking != null) {
      return new Objection(Misfit.DEVICE, lacking);
    }
    if (isExcluded(pod, node)) {
      return Objection.of(Misfit.EXCLUDED);
    }
    Cardinality rule = pod.options().cardinality();
    String missing = rule == null ? null : CardinalityRules.missingLevel(rule, node);
    if (missing != null) {
      return new Objection(Misfit.NO_LEVEL, missing);
    }
    Segment segment = pod.segment();
    if (segment != null && node.labelledAt(segment.level()) == null) {
      return new Objection(Misfit.NO_SEGMENT_DOMAIN, segment.level());
    }
    String within = pod.options().within();
    if (within != null && node.labelledAt(within) == null) {
      return new Objection(Misfit.NO_DOMAIN, within);
    }
    Instant due = node.maintenanceAt();
    Instant start = context.notBefore();
    return due == null || start == null || maintenance.admits(pod, node, start)
        ? null
        : new Objection(Misfit.MAINTENANCE, due);
  }

  public static boolean isExcluded(Pod pod, Node node) {
    Set<String> excluded = pod.options().excluded();
    return excluded.contains(node.name())
        || excluded.contains(node.host().name())
        || excluded.contains(node.rack().name());
  }
}
