package dev.berth.core.volumes;

import dev.berth.core.model.Mounts.Attachment;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact.Attached;
import dev.berth.core.model.storage.StorageFact.NodeDrivers;
import dev.berth.core.model.storage.StorageFact.Unreadable;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How many volumes each node's drivers can attach, and how many they have. The pods are counted
 * afresh for each question, so a claim that changes leaves no sum to correct.
 */
final class AttachLimits {
  private static final NodeDrivers NO_DRIVERS = new NodeDrivers("", Map.of(), Set.of());

  private final Claims claims;
  private final Set<Unreadable> unreadable;
  private final LongConsumer work;
  private final Map<String, NodeDrivers> driversByNode = new HashMap<>();
  private final Map<String, Integer> limitedNodesByDriver = new HashMap<>();
  private final OwnLimits ownLimits = new OwnLimits();
  private final Map<String, List<Attached>> attachedByNode = new HashMap<>();

  AttachLimits(Claims claims, Set<Unreadable> unreadable, LongConsumer work) {
    this.claims = claims;
    this.unreadable = unreadable;
    this.work = work;
  }

  void count(NodeDrivers node, int sign) {
    driversByNode.compute(node.name(), (unused, old) -> sign > 0 ? node : null);
    for (String driver : node.limits().keySet()) {
      limitedNodesByDriver.merge(driver, sign, (sum, more) -> sum + more == 0 ? null : sum + more);
    }
  }

  void count(Attached attached, int sign) {
    List<Attached> all =
        attachedByNode.computeIfAbsent(attached.node(), unused -> new ArrayList<>());
    if (sign > 0) {
      all.add(attached);
    } else {
      all.remove(attached);
    }
    if (all.isEmpty()) {
      attachedByNode.remove(attached.node());
    }
  }

  void setOwn(String node, Map<String, Integer> byDriver) {
    ownLimits.set(node, byDriver);
  }

  /** A CSINode's count goes before the node's own, and any CSINode ends an in-tree limit. */
  @Nullable Integer limitOn(Node node, String driver) {
    Integer reported = driversOf(node).limits().get(driver);
    boolean migrated = Attachment.isInTree(driver) && driversByNode.containsKey(node.name());
    return reported != null || migrated || unreadable.contains(Unreadable.CSINODES)
        ? reported
        : ownLimits.of(node.name(), driver);
  }

  NodeDrivers driversOf(Node node) {
    return unreadable.contains(Unreadable.CSINODES)
        ? NO_DRIVERS
        : driversByNode.getOrDefault(node.name(), NO_DRIVERS);
  }

  List<Attached> attachedTo(Node node) {
    return attachedByNode.getOrDefault(node.name(), List.of());
  }

  Stream<Attached> allAttached() {
    return attachedByNode.values().stream().flatMap(List::stream);
  }

  boolean isLimited(String driver) {
    return limitedNodesByDriver.containsKey(driver) || ownLimits.anyFor(driver);
  }

  /** The kind without which Berth cannot tell where there is room to attach the volume. */
  @Nullable Unreadable unreadableFor(Attachment volume) {
    if (unreadable.contains(Unreadable.CSINODES)) {
      return Unreadable.CSINODES;
    }
    return limitedNodesByDriver.containsKey(volume.driver())
            && unreadable.contains(Unreadable.VOLUMEATTACHMENTS)
        ? Unreadable.VOLUMEATTACHMENTS
        : null;
  }

  void forEachVolumeOf(Pod pod, Consumer<Attachment> action) {
    if (pod.constraints().hasVolumes()) {
      pod.constraints().mounts().attachments().forEach(action);
      for (ClaimInfo claim : claims.of(pod)) {
        if (claim.attachment() != null) {
          action.accept(claim.attachment());
        }
        if (claim.inTree() != null) {
          action.accept(claim.inTree());
        }
      }
    }
  }

  /**
   * Whether the node can attach the pod's {@code own} volumes of one driver: {@code now}, or else
   * once its leaving pods are gone and their volumes detached.
   */
  boolean hasRoom(Pod pod, String driver, Set<Attachment> own, Node node, boolean now) {
    Integer limit = limitOn(node, driver);
    if (limit == null) {
      return true;
    }
    work.accept(own.size() + (node.boundPods().size() + node.heldPods().size()) / 4);
    // Nothing leaves a node whose kubelet is not there.
    boolean allStay = now || !node.info().ready();
    Set<Attachment> used = new HashSet<>();
    for (Pod other : node.boundPods()) {
      if (allStay || !other.isLeaving()) {
        collect(other, driver, used);
      }
    }
    // A node that is over its limit of CSI volumes still takes a pod that needs nothing new.
    if (used.containsAll(own) && !Attachment.isInTree(driver)) {
      return true;
    }
    // These count even if the pod wants that very volume, as they do for kube-scheduler.
    long unused =
        unreadable.contains(Unreadable.VOLUMEATTACHMENTS)
            ? 0
            : attachedTo(node).stream()
                .filter(it -> (allStay || it.stuck()) && it.volume().driver().equals(driver))
                .filter(it -> !used.contains(it.volume()))
                .count();
    // Among the holds on one node, room that comes free goes to one after the other.
    boolean awaitsItsTurn = now && node.equals(pod.node());
    for (Pod other : node.heldPods()) {
      if (!awaitsItsTurn || other.hasReached(Hold.Stage.ROOM_FREE)) {
        collect(other, driver, used);
      }
    }
    used.addAll(own);
    return used.size() + unused <= limit;
  }

  /**
   * Whether the pod's volumes are all attached for as long as some terminating pods take to go, and
   * no other hold waits for those attachments. A node that is over its limit then still takes it.
   */
  boolean canTakeOver(Pod pod, String driver, Set<Attachment> own, Node node) {
    Set<Attachment> used = new HashSet<>();
    Set<Attachment> held = new HashSet<>();
    node.boundPods().stream()
        .filter(other -> other.isTerminating() || !other.isLeaving())
        .forEach(other -> collect(other, driver, used));
    node.heldPods().stream()
        .filter(other -> !other.equals(pod))
        .forEach(other -> collect(other, driver, held));
    return !Attachment.isInTree(driver) && used.containsAll(own) && own.containsAll(held);
  }

  private void collect(Pod pod, String driver, Set<Attachment> used) {
    work.accept(
        pod.constraints().claims().size() + pod.constraints().mounts().attachments().size());
    forEachVolumeOf(
        pod,
        volume -> {
          if (volume.driver().equals(driver)) {
            used.add(volume);
          }
        });
  }
}
