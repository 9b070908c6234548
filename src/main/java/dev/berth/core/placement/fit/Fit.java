package dev.berth.core.placement.fit;

import static java.util.Objects.requireNonNull;

import dev.berth.core.devices.DeviceObstacle;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.segments.Home;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Obstacle;
import dev.berth.core.volumes.PodVolumes;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether one pod fits a node. Its view of other pods dates from its first test. */
public final class Fit implements Predicate<Node> {
  private final Pod pod;
  private final ClusterState state;
  private final Horizon horizon;
  private final NodeHolds.Regard regard;
  private final NodeRules nodeRules;
  private final @Nullable PodVolumes volumes;
  private final @Nullable PodDevices devices;
  private final @Nullable Home home;
  private final boolean hasPeerRules;
  private final boolean hasCardinality;
  private @Nullable PeerRules peerRules;
  private @Nullable CardinalityRules cardinalityRules;

  public Fit(Pod pod, ClusterState state, FitContext context) {
    this(pod, state, context, pod.workload().hasCardinality());
  }

  /**
   * For a pod whose node is known. Cardinality rules judge a unit as a whole, and each test of them
   * reads every member, so they are tested only if it {@code standsForUnit}.
   */
  public static Fit ofMember(
      Pod pod, boolean standsForUnit, ClusterState state, FitContext context) {
    return new Fit(pod, state, context, standsForUnit && pod.workload().hasCardinality());
  }

  private Fit(Pod pod, ClusterState state, FitContext context, boolean hasCardinality) {
    this.pod = pod;
    this.state = state;
    horizon = context.horizon();
    regard = context.regard();
    nodeRules = new NodeRules(pod, state, context);
    volumes = nodeRules.volumes();
    devices = nodeRules.devices();
    home = Home.of(pod);
    hasPeerRules = PeerRules.applyTo(pod, state.index());
    this.hasCardinality = hasCardinality;
  }

  @Override
  public boolean test(Node node) {
    state.work().spend(1);
    return pod.footprint().fitsIn(nodeRules.roomOn(node, horizon))
        && allows(node)
        && getsAlongOn(node);
  }

  /** Whether the node would do if it were empty. */
  public boolean allows(Node node) {
    return objectionTo(node) == null;
  }

  /** Whether the node would do if it were empty and held for nobody. */
  public boolean suits(Node node) {
    return pod.footprint().fitsIn(node.allocatable()) && nodeRules.objectionTo(node) == null;
  }

  @Nullable Objection objectionTo(Node node) {
    Set<String> only = pod.onlyNodes();
    Objection objection = nodeRules.objectionTo(node);
    if (objection != null) {
      return objection;
    }
    if (home != null && !home.admits(node)) {
      return new Objection(Misfit.OTHER_SEGMENT_DOMAIN, home.level());
    }
    if (only != null && !only.contains(node.name())) {
      return Objection.of(Misfit.NOT_OFFERED);
    }
    return state.nodeHolds().against(pod, node, regard) == null
        ? null
        : Objection.of(Misfit.NODE_HELD);
  }

  NodeRules nodeRules() {
    return nodeRules;
  }

  /** Whether other pods can keep this one off a node that has room for it. */
  public boolean dependsOnNeighbours() {
    return !isCountable() || pod.workload().hasMaxPerNode();
  }

  /** Whether counting {@link #copiesOn} tells exactly how many such pods fit. */
  public boolean isCountable() {
    return !hasCardinality && !involvesPeers() && (devices == null || !devices.reachesBeyondNode());
  }

  /** Whether affinity, spread or host ports apply to it, or volumes that it cannot share. */
  boolean involvesPeers() {
    return hasPeerRules
        || !pod.constraints().hostPorts().isEmpty()
        || (volumes != null && volumes.excludesOthers());
  }

  /** Whether a pod of another workload must go, however much room the node has. */
  public boolean isKeptOffByIsolation(Node node) {
    return Isolation.objectionTo(pod, node, horizon) != null;
  }

  /** Whether a pod with a volume must go, however much room the node has. */
  public boolean lacksAttachmentsOn(Node node) {
    return volumeShortageOn(node) != null;
  }

  private @Nullable Obstacle volumeShortageOn(Node node) {
    return volumes == null ? null : volumes.shortageOn(node, horizon == Horizon.NOW);
  }

  /** Whether a pod with a device must go, however much room the node has. */
  public boolean lacksDevicesOn(Node node) {
    return deviceShortageOn(node) != null;
  }

  /** Whether a stand-in's room may be kept by a pod that is charged none of it. */
  public boolean mayNeedSharersGoneFrom(Node node) {
    return pod.ref().isStandIn()
        && node.boundPods().stream().anyMatch(other -> !other.demand().shared().isEmpty());
  }

  private @Nullable DeviceObstacle deviceShortageOn(Node node) {
    return devices == null ? null : devices.shortageOn(node, horizon == Horizon.NOW);
  }

  /** Whether the other pods, here and nearby, let this one use the node. */
  public boolean getsAlongOn(Node node) {
    return neighboursObjectionTo(node) == null;
  }

  @Nullable Objection neighboursObjectionTo(Node node) {
    Obstacle shortage = volumeShortageOn(node);
    if (shortage != null) {
      return new Objection(Misfit.VOLUME_LIMIT, shortage);
    }
    DeviceObstacle taken = deviceShortageOn(node);
    if (taken != null) {
      return new Objection(Misfit.DEVICE_IN_USE, taken);
    }
    Objection isolation = Isolation.objectionTo(pod, node, horizon);
    if (isolation != null) {
      return isolation;
    }
    if (placesLeftOn(node) <= 0) {
      return new Objection(Misfit.MAX_PER_NODE, requireNonNull(limitOn(node)));
    }
    state
        .work()
        .spend(
            (hasCardinality ? 8 : 0)
                + (long) pod.constraints().hostPorts().size()
                    * (1 + node.boundPods().size() + node.heldPods().size()));
    Cardinality broken = hasCardinality ? cardinalityRules().brokenOn(node) : null;
    if (broken != null) {
      return new Objection(Misfit.CARDINALITY, broken);
    }
    for (Constraints.HostPort port : pod.constraints().hostPorts()) {
      if (isTaken(port, node)) {
        return new Objection(Misfit.HOST_PORT, port);
      }
    }
    Obstacle conflict = volumes == null ? null : volumes.conflictOn(node, horizon == Horizon.NOW);
    if (conflict != null) {
      return new Objection(Misfit.VOLUME_IN_USE, conflict);
    }
    return hasPeerRules ? peerRules().objectionTo(node) : null;
  }

  /** Whether the node passes the tests that no eviction from it can change. */
  public boolean couldBeClearedOn(Node node) {
    state.work().spend(2);
    return pod.footprint().fitsIn(node.roomWhenEmpty())
        && allows(node)
        && (volumes == null || !volumes.isBlockedFromOutside(node, horizon == Horizon.NOW))
        && (!hasPeerRules || peerRules().attractTo(node));
  }

  private PeerRules peerRules() {
    if (peerRules == null) {
      peerRules = new PeerRules(pod, state, horizon);
    }
    return peerRules;
  }

  private CardinalityRules cardinalityRules() {
    if (cardinalityRules == null) {
      state.work().spend(CardinalityRules.stepsFor(pod));
      cardinalityRules = CardinalityRules.of(pod, horizon);
    }
    return cardinalityRules;
  }

  /** How many pods of this shape its cardinality rule lets into the scope, up to {@code limit}. */
  int mostAllowedIn(Scope scope, int limit) {
    return hasCardinality
        ? (int) Math.min(limit, cardinalityRules().mostIn(scope, node -> copiesOn(node, limit)))
        : limit;
  }

  /** At most how many pods of this shape their rules about one another let into the scope. */
  long mostTogetherIn(Scope scope) {
    if (volumes != null && volumes.isSoleUser()) {
      return 1;
    }
    long most = pod.constraints().hostPorts().isEmpty() ? Long.MAX_VALUE : scope.nodes().size();
    return hasPeerRules ? Math.min(most, peerRules().mostOn(scope.nodes())) : most;
  }

  /** False if its cardinality rule leaves no way to put just so many like pods in the scope. */
  boolean mayDivide(int pods, Scope scope) {
    return !hasCardinality
        || cardinalityRules().mayDivide(pods, scope, node -> copiesOn(node, pods));
  }

  /** At most how many pods of this shape the node takes, up to {@code limit}. */
  public int copiesOn(Node node, int limit) {
    state.work().spend(1);
    int copies = pod.footprint().copiesIn(nodeRules.roomOn(node, horizon), limit);
    if (copies == 0 || isKeptOffByIsolation(node) || !allows(node) || lacksAttachmentsOn(node)) {
      return 0;
    }
    copies = Math.max(0, Math.min(copies, placesLeftOn(node)));
    return devices == null ? copies : devices.copiesOn(node, horizon == Horizon.NOW, copies);
  }

  /** A pod that joined a held one beyond that one's limit would cost it its hold. */
  private @Nullable Integer limitOn(Node node) {
    Integer most = pod.options().maxPerNode();
    for (Pod other : node.heldPods()) {
      Integer its = other.options().maxPerNode();
      if (its != null && (most == null || its < most) && other.workload().equals(pod.workload())) {
        most = its;
      }
    }
    return most;
  }

  private int placesLeftOn(Node node) {
    Integer most = pod.workload().hasMaxPerNode() ? limitOn(node) : null;
    return most == null
        ? Integer.MAX_VALUE
        : most
            - pod.workload().placedIn(node)
            - ownVictimsOn(node)
            + (node.equals(pod.node()) ? 1 : 0);
  }

  /** A victim may yet be spared, so it keeps its place until it is terminating. */
  private int ownVictimsOn(Node node) {
    return horizon == Horizon.SOON
        ? 0
        : (int)
            node.boundPods().stream()
                .filter(
                    other ->
                        other.isVictim()
                            && other.hasUnit()
                            && other.workload().equals(pod.workload()))
                .count();
  }

  private boolean isTaken(Constraints.HostPort port, Node node) {
    return Stream.concat(node.boundPods().stream(), node.heldPods().stream())
        .filter(other -> !other.equals(pod) && horizon.sees(other))
        .anyMatch(other -> other.constraints().hostPorts().stream().anyMatch(port::conflictsWith));
  }

  public static boolean portsConflict(Pod pod, Pod other) {
    return pod.constraints().hostPorts().stream()
        .anyMatch(port -> other.constraints().hostPorts().stream().anyMatch(port::conflictsWith));
  }
}
