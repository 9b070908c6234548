package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.VolumeFilters;
import java.util.ArrayList;
import java.util.List;

/** What the seats of a {@link Room} leave to one more pod, by pod rules, volumes and devices. */
final class Neighbours {
  private final Facts facts;
  private final PeerFilters peers;
  private final VolumeFilters volumes;
  private final DeviceRoom devices;
  private final List<Seat> seats = new ArrayList<>();

  Neighbours(Facts facts) {
    this.facts = facts;
    peers = new PeerFilters(facts);
    volumes = new VolumeFilters(facts);
    devices = new DeviceRoom(facts);
  }

  void take(Seat seat) {
    seats.add(seat);
  }

  /** Only the latest seats are given up. */
  void leave(Seat seat) {
    seats.remove(seats.lastIndexOf(seat));
  }

  /** What the pod needs of the node's allocatable. */
  Resources footprint(PodInfo pod, NodeInfo node) {
    return devices.drawsOnSlice(pod, node)
        ? Gpus.without(Pods.footprint(pod))
        : Pods.footprint(pod);
  }

  /** Whether its volumes and its devices would let it use the empty node. */
  boolean matches(PodInfo pod, NodeInfo node) {
    return devices.matches(pod, node)
        && (!pod.spec().constraints().hasVolumes()
            || (volumes.reaches(pod, node)
                && volumes.attaches(new Seat(pod, node.name()), List.of(), attached -> false)));
  }

  /** Whether the node has attachments and devices left for it. */
  boolean haveRoomFor(Seat seat, NodeInfo node, List<PodInfo> unit, Reading reading) {
    return devices.admits(seat, node, seats, unit, reading)
        && (reading == Reading.APART
            || !seat.rules().hasVolumes()
            || (volumes.attaches(
                    seat, withoutHeldTwinsOf(seat), it -> it.stuck() || reading == Reading.AT_ONCE)
                && !(reading == Reading.SURE && volumes.isSelectedElsewhere(seat))));
  }

  /** A volume that only held pods share is not attached yet, and so needs room like any other. */
  private List<Seat> withoutHeldTwinsOf(Seat seat) {
    return seats.stream()
        .filter(
            other ->
                !Pods.isWaiting(other.pod())
                    || !other.pod().ref().namespace().equals(seat.pod().ref().namespace())
                    || !other.rules().claims().equals(seat.rules().claims()))
        .toList();
  }

  /** Whether its rules and theirs let it be there. */
  boolean allow(Seat seat, List<PodInfo> unit, Reading reading) {
    if (reading == Reading.APART || !facts.anyPodHasRules()) {
      return true;
    }
    List<Seat> present = withThoseOutOfReach();
    return !peers.isPortTaken(seat, present)
        && !peers.isRepelled(seat, present)
        && !volumes.isTaken(seat.pod(), present)
        && (reading == Reading.AT_ONCE
            || (peers.isAttracted(seat, present) && peers.keepsSpread(seat, seats)))
        && !(reading == Reading.SURE && breaksAHold(seat, unit));
  }

  /** No kubelet removes a pod from a node that is not ready, whoever evicts it. */
  private List<Seat> withThoseOutOfReach() {
    List<Seat> all = new ArrayList<>(seats);
    for (PodInfo pod : facts.pods()) {
      NodeInfo node = Pods.isOnNode(pod) ? facts.node(Pods.nodeOf(pod)) : null;
      if (Pods.isOnNode(pod) && (node == null || !node.ready())) {
        all.add(Seat.of(pod));
      }
    }
    return all;
  }

  /** Whether a pod that has its room could no longer be bound, were this one bound first. */
  private boolean breaksAHold(Seat seat, List<PodInfo> unit) {
    for (Seat held : seats) {
      boolean attaches =
          held.node().equals(seat.node()) && held.rules().hasVolumes() && seat.rules().hasVolumes();
      if (Pods.isWaiting(held.pod()) && (attaches || PeerFilters.dependOnOrder(held.pod()))) {
        List<Seat> others = new ArrayList<>(seats);
        others.remove(held);
        others.add(seat);
        // Berth orders the binds of one unit by affinity and spread, but not by attachments.
        boolean ordered = unit.contains(held.pod());
        if ((!ordered && !(peers.keepsSpread(held, others) && peers.isAttracted(held, others)))
            || (attaches && !volumes.attaches(held, others, StorageFact.Attached::stuck))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether a volume is about to be detached, or a claim to be deallocated. */
  boolean anyBeingReleased() {
    return devices.anyBeingReleased()
        || facts.attachments().stream().anyMatch(it -> !it.stuck() && !volumes.isInUse(it));
  }

  /** Whether the pod could go anywhere but for a claim that is allocated already. */
  boolean isPinned(PodInfo pod) {
    return FirstFit.hasClaims(pod)
        && Charges.claimsOf(facts, pod).stream().anyMatch(claim -> claim.allocation() != null);
  }
}
