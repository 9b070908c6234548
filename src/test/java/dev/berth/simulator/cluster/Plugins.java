package dev.berth.simulator.cluster;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.storage.ClaimInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** kube-scheduler's built-in filters beyond room and the node's own rules, on its own cache. */
final class Plugins {
  /** With a slow bind on top, that is still over before a new leader would take over. */
  private static final int PROVISIONING_MILLIS = 850;

  final Facts seen = new Facts();
  final DevicePlugin devices;
  private final World world;
  private final ApiServer api;
  private final SchedulerCache cache;
  private final PeerFilters peers = new PeerFilters(seen);
  private final VolumeFilters volumes = new VolumeFilters(seen);
  private boolean inUse;

  Plugins(World world, ApiServer api, SchedulerCache cache) {
    this.world = world;
    this.api = api;
    this.cache = cache;
    devices = new DevicePlugin(world, api, seen);
  }

  /** These filters read every pod, so they rest until some pod calls for them. */
  void notice(PodInfo pod) {
    Constraints rules = pod.spec().constraints();
    inUse |= PeerFilters.applyTo(pod) || rules.hasVolumes() || !rules.hostPorts().isEmpty();
  }

  /** Whether a pod that is bound, or that begins to terminate, can let another one fit. */
  boolean dependOnOtherPods() {
    return inUse;
  }

  /** What the pod needs of the node's allocatable. */
  Resources footprint(PodInfo pod, NodeInfo node) {
    return devices.serves(pod, node) ? Gpus.without(Pods.footprint(pod)) : Pods.footprint(pod);
  }

  /** As if the pods with the UIDs in {@code removed} were gone. */
  boolean pass(PodInfo pod, NodeInfo node, Collection<String> removed) {
    return passButForDevices(pod, node, removed) && devices.allocate(pod, node) != null;
  }

  /** It must pass both with the node's nominees of no lower priority, and without them. */
  boolean passButForDevices(PodInfo pod, NodeInfo node, Collection<String> removed) {
    if (!inUse) {
      return true;
    }
    Seat seat = new Seat(pod, node.name());
    List<Seat> placed = new ArrayList<>();
    for (String name : cache.nodes().keySet()) {
      cache.podsOn(name).forEach(other -> placed.add(new Seat(other, name)));
    }
    placed.removeIf(other -> removed.contains(other.uid()));
    if (volumes.lacksAClaim(pod)
        || !volumes.reaches(pod, node)
        || volumes.isSelectedElsewhere(seat)
        || !getsAlong(seat, placed)) {
      return false;
    }
    cache.nomineesAhead(pod, node).forEach(other -> placed.add(new Seat(other, node.name())));
    return getsAlong(seat, placed);
  }

  private boolean getsAlong(Seat seat, List<Seat> others) {
    return !peers.isPortTaken(seat, others)
        && !peers.isRepelled(seat, others)
        && peers.isAttracted(seat, others)
        && peers.keepsSpread(seat, others)
        && !volumes.isTaken(seat.pod(), others)
        && volumes.attaches(seat, others, attached -> true);
  }

  /** Has a volume made in the node's zone for each unbound claim. Returns how long that takes. */
  Duration provision(PodInfo pod, NodeInfo node) {
    Duration wait = Duration.ZERO;
    for (ClaimInfo claim : volumes.claimsOf(pod)) {
      if (claim.request() != null) {
        wait = world.lag(PROVISIONING_MILLIS, PROVISIONING_MILLIS);
      }
      if (claim.request() != null && claim.request().selectedNode() == null) {
        ClaimInfo selected = Volume.selecting(node.name(), claim);
        ClaimInfo bound = Volume.boundIn(node.labels().get(Volume.ZONE), claim);
        seen.putClaim(selected);
        world.agenda().expect(world.lag(2, 20), () -> api.putClaim(selected));
        world.agenda().expect(world.lag(50, PROVISIONING_MILLIS), () -> api.putClaim(bound));
      }
    }
    return wait;
  }
}
