package dev.berth.core.state.graph;

import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.TopologyKeys;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node with its pods and holds. A pod can name one before the watch has shown it. */
public final class Node extends Domain {
  NodeInfo info;
  final Set<Pod> bound = new LinkedHashSet<>();
  final Set<Pod> held = new LinkedHashSet<>(2);
  // At the levels other than zone, rack and host.
  final Map<String, Domain> furtherDomains = new HashMap<>();
  Resources devices = Resources.NONE;
  Resources allocatable = Resources.NONE;
  Resources present = Resources.NONE;
  Resources planned = Resources.NONE;
  Resources unmanaged = Resources.NONE;
  Resources keptForMoves = Resources.NONE;
  Resources room = Resources.NONE;
  Resources capacity = Resources.NONE;
  int leavingPods;
  int isolatedPods;
  @Nullable NodeHold nodeHold;
  Partition partition;

  Node(String name, Partition partition) {
    super(name, true);
    this.partition = partition;
    info = unknown(name);
  }

  static NodeInfo unknown(String name) {
    return new NodeInfo(name, Map.of(), List.of(), Resources.NONE, false);
  }

  public NodeInfo info() {
    return info;
  }

  /** What its ResourceSlices offer. */
  public Resources devices() {
    return devices;
  }

  /** What it offers itself, and its {@link #devices}. */
  public Resources allocatable() {
    return allocatable;
  }

  void describe(NodeInfo newInfo, Resources newDevices) {
    info = newInfo;
    devices = newDevices;
    allocatable = newInfo.allocatable().plus(newDevices);
  }

  /** Whether the node exists, and so has a host, a rack and a zone. */
  public boolean isKnown() {
    return parent != null;
  }

  public Partition partition() {
    return partition;
  }

  public Domain host() {
    return parent();
  }

  public Domain rack() {
    return host().parent();
  }

  public Domain zone() {
    return rack().parent();
  }

  /** Null if there is no level of that name. */
  public @Nullable Domain domainAt(String level) {
    return switch (level) {
      case TopologyKeys.HOST -> host();
      case TopologyKeys.RACK -> rack();
      case TopologyKeys.ZONE -> zone();
      default -> furtherDomains.get(level);
    };
  }

  /** What stands for its domain at a level or a label key, or null if it lacks the label. */
  public @Nullable Object labelledAt(String level) {
    if (!isKnown()) {
      return null;
    }
    Domain domain = domainAt(level);
    if (domain != null && domain.isLabelled()) {
      return domain;
    }
    return TopologyKeys.BUILT_IN.contains(level) ? null : info.labels().get(level);
  }

  /** When it must be empty. Null if it has no such time, or one that cannot be read. */
  public @Nullable Instant maintenanceAt() {
    MaintenanceTime time = info.maintenance();
    return time == null ? null : time.at();
  }

  public @Nullable NodeHold nodeHold() {
    return nodeHold;
  }

  public Set<Pod> boundPods() {
    return bound;
  }

  public Set<Pod> heldPods() {
    return held;
  }

  /** Whether any pod on it, be it held or leaving, is isolated. */
  public boolean hasIsolatedPods() {
    return isolatedPods > 0;
  }

  /** What its bound pods take up, terminating ones too. */
  public Resources present() {
    return present;
  }

  /** The part of {@link #present} that is only kept for the replacements of moved pods. */
  public Resources keptForMoves() {
    return keptForMoves;
  }

  /** What it would offer were all managed pods gone. */
  public Resources roomWhenEmpty() {
    return allocatable.minus(unmanaged);
  }

  /** What nobody holds once the leaving pods are gone. Negative where it is overcommitted. */
  public Resources roomSoon() {
    return room;
  }

  /** What a pod could start in at once without touching a hold. */
  public Resources roomNow() {
    if (leavingPods == 0) {
      return room;
    }
    Resources unclaimed = allocatable.minus(present);
    Map<Unit, Resources> awaited = new LinkedHashMap<>();
    for (Pod pod : held) {
      if (pod.hasReached(Hold.Stage.ROOM_FREE)) {
        unclaimed = unclaimed.minus(pod.footprint());
      } else {
        awaited.merge(pod.unit(), pod.footprint(), Resources::plus);
      }
    }
    for (Map.Entry<Unit, Resources> entry : awaited.entrySet()) {
      unclaimed = unclaimed.minus(entry.getValue().shortfallIn(leavingFor(entry.getKey())));
    }
    return unclaimed.min(room);
  }

  /** What this asker's victims still take up here. */
  public Resources leavingFor(Unit asker) {
    Resources sum = Resources.NONE;
    if (leavingPods > 0) {
      for (Pod pod : bound) {
        if (pod.isLeaving() && asker.equals(pod.asker)) {
          sum = sum.plus(pod.footprint());
        }
      }
    }
    return sum;
  }

  /** What the pods of other schedulers take, and abandoned ones. */
  public Resources unmanaged() {
    return unmanaged;
  }
}
