package dev.berth.core.volumes;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Mounts;
import dev.berth.core.model.Mounts.Attachment;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Location;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Obstacle.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tests of a node for one waiting pod's volumes. It sees the other pods as they are at each
 * test: all of them {@code now}, and otherwise without those that are leaving. Make a new one after
 * a fact has changed.
 */
public final class PodVolumes {
  private final Pod pod;
  private final Claims claims;
  private final AttachLimits limits;
  private final Bindings bindings;
  private final LongConsumer work;

  private final List<ClaimInfo> own;
  private final List<ClaimInfo> unbound;
  private final List<ClaimInfo> forOnePod;
  // Unbound claims whose volume another pod is waiting for, on their selected node.
  private final Set<ClaimInfo.Id> underWay = new HashSet<>();
  private final Map<String, Set<Attachment>> limitedByDriver = new TreeMap<>();
  private final Map<String, Boolean> shareableByDisk = new HashMap<>();
  private final boolean competes;

  PodVolumes(
      Pod pod,
      Claims claims,
      AttachLimits limits,
      Stock stock,
      Bindings bindings,
      LongConsumer work) {
    this.pod = pod;
    this.claims = claims;
    this.limits = limits;
    this.bindings = bindings;
    this.work = work;
    own = claims.of(pod);
    unbound = Claims.unboundAmong(own);
    forOnePod =
        own.stream().filter(it -> it.forOnePod() && !Claims.isEphemeral(pod, it.name())).toList();
    competes = unbound.stream().anyMatch(it -> stock.isScarce(requireNonNull(it.request())));
    unbound.stream().filter(this::isUnderWay).forEach(claim -> underWay.add(claim.id()));
    limits.forEachVolumeOf(
        pod,
        volume -> {
          if (limits.isLimited(volume.driver())) {
            limitedByDriver.computeIfAbsent(volume.driver(), unused -> new HashSet<>()).add(volume);
          }
        });
    for (Mounts.Disk disk : pod.constraints().mounts().disks()) {
      shareableByDisk.merge(disk.id(), disk.shareable(), Boolean::logicalAnd);
    }
  }

  private boolean isUnderWay(ClaimInfo claim) {
    String selected = requireNonNull(claim.request()).selectedNode();
    return selected != null
        && usersOf(claim).stream()
            .filter(other -> other.hasReached(Hold.Stage.PASSED))
            .anyMatch(other -> requireNonNull(other.node()).name().equals(selected));
  }

  private Set<Pod> usersOf(ClaimInfo claim) {
    Set<Pod> users = claims.usersOf(claim.id());
    work.accept(users.size() / 4);
    return users;
  }

  /** Whether two such pods can be in each other's way, although they share their attachments. */
  public boolean excludesOthers() {
    return competes || isSoleUser() || !shareableByDisk.isEmpty();
  }

  /** Whether no other pod with its claims can run anywhere. */
  public boolean isSoleUser() {
    return !forOnePod.isEmpty();
  }

  /** A claim that kube-scheduler waits for before it binds the pod. */
  public @Nullable String unboundClaim() {
    return unbound.isEmpty() ? null : unbound.get(0).name();
  }

  boolean isLimited() {
    return !limitedByDriver.isEmpty();
  }

  /** What no eviction would remove. */
  public @Nullable Obstacle lastingObstacleOn(Node node) {
    work.accept(own.size());
    Set<String> migrated = limits.driversOf(node).migratedPlugins();
    for (ClaimInfo claim : own) {
      Location location = claim.location();
      if (!location.affinityWith(migrated).includes(node.info())
          || !(location.isInZoneOf(node.info()) || Claims.isEphemeral(pod, claim.name()))) {
        return new Obstacle(Kind.OUT_OF_REACH, claim.name());
      }
    }
    Obstacle obstacle = selectedNodeBesides(node, false);
    if (obstacle == null && !unbound.isEmpty()) {
      obstacle = bindings.obstacleAlone(pod, unbound, node);
    }
    return obstacle != null ? obstacle : limitBelowItsOwnOn(node);
  }

  private @Nullable Obstacle limitBelowItsOwnOn(Node node) {
    for (Map.Entry<String, Set<Attachment>> volumes : limitedByDriver.entrySet()) {
      String driver = volumes.getKey();
      Integer most = limits.limitOn(node, driver);
      if (most != null
          && volumes.getValue().size() > most
          && !limits.hasRoom(pod, driver, volumes.getValue(), node, false)
          && !limits.canTakeOver(pod, driver, volumes.getValue(), node)) {
        return new Obstacle(Kind.LIMIT, driver);
      }
    }
    return null;
  }

  /**
   * Once a volume that is under way is bound, other nodes may reach it. So holds there are kept.
   */
  private @Nullable Obstacle selectedNodeBesides(Node node, boolean now) {
    for (ClaimInfo claim : unbound) {
      String selected = requireNonNull(claim.request()).selectedNode();
      if (selected != null
          && !selected.equals(node.name())
          && (now || !underWay.contains(claim.id()))) {
        return new Obstacle(Kind.SELECTED_NODE, claim.name());
      }
    }
    return null;
  }

  /**
   * What keeps the node from attaching its volumes. That is the same for any number of such pods.
   */
  public @Nullable Obstacle shortageOn(Node node, boolean now) {
    for (Map.Entry<String, Set<Attachment>> volumes : limitedByDriver.entrySet()) {
      String driver = volumes.getKey();
      if (!canAttach(driver, volumes.getValue(), node, now)) {
        return new Obstacle(Kind.LIMIT, driver);
      }
    }
    return selectedNodeBesides(node, now);
  }

  private boolean canAttach(String driver, Set<Attachment> volumes, Node node, boolean now) {
    if (limits.hasRoom(pod, driver, volumes, node, false)) {
      return !now || limits.hasRoom(pod, driver, volumes, node, true);
    }
    // That chance ends with the terminating pod, so nobody is evicted for it.
    return (now || node.equals(pod.node())) && limits.canTakeOver(pod, driver, volumes, node);
  }

  /** What other pods, here or elsewhere, keep from it. */
  public @Nullable Obstacle conflictOn(Node node, boolean now) {
    ClaimInfo taken = takenClaim(now, other -> true);
    if (taken != null) {
      return new Obstacle(Kind.CLAIM_IN_USE, taken.name());
    }
    Obstacle disk = shareableByDisk.isEmpty() ? null : takenDiskOn(node, now);
    return disk != null || !competes ? disk : bindings.obstacleBesideHolds(pod, unbound, node);
  }

  /** Whether a pod on another node has a claim that this one needs to itself. */
  public boolean isBlockedFromOutside(Node node, boolean now) {
    return takenClaim(now, other -> !node.equals(other.node())) != null;
  }

  private @Nullable ClaimInfo takenClaim(boolean now, Predicate<Pod> counted) {
    for (ClaimInfo claim : forOnePod) {
      for (Pod other : usersOf(claim)) {
        if (sees(other, now) && !Claims.isEphemeral(other, claim.name()) && counted.test(other)) {
          return claim;
        }
      }
    }
    return null;
  }

  private @Nullable Obstacle takenDiskOn(Node node, boolean now) {
    for (Set<Pod> pods : List.of(node.boundPods(), node.heldPods())) {
      for (Pod other : pods) {
        List<Mounts.Disk> disks = other.constraints().mounts().disks();
        work.accept(1 + disks.size());
        for (Mounts.Disk disk : disks) {
          Boolean shareable = shareableByDisk.get(disk.id());
          if (shareable != null && !(shareable && disk.shareable()) && sees(other, now)) {
            return new Obstacle(Kind.DISK_IN_USE, disk.id());
          }
        }
      }
    }
    return null;
  }

  private boolean sees(Pod other, boolean now) {
    return !other.equals(pod) && (now || !other.willBeGone());
  }
}
