package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Whether a pod gets its devices beside the given seats, found by trying every order of arrival.
 */
final class DeviceRoom {
  private final Facts facts;
  private final FirstFit firstFit;

  DeviceRoom(Facts facts) {
    this.facts = facts;
    firstFit = new FirstFit(facts);
  }

  /** Whether its GPUs would come from the node's slice. A stand-in keeps any that are free. */
  boolean drawsOnSlice(PodInfo pod, NodeInfo node) {
    return FirstFit.hasClaims(pod)
        || (pod.ref().isStandIn()
            ? gpusOf(pod) > 0 && !facts.devicesOn(node.name()).isEmpty()
            : firstFit.serves(pod, node));
  }

  private static long gpusOf(PodInfo pod) {
    return pod.spec().requests().get(Workload.GPU);
  }

  /** Whether it would get its devices on the empty node, and no more than it is charged. */
  boolean matches(PodInfo pod, NodeInfo node) {
    if (pod.ref().isStandIn()) {
      return true;
    }
    if (!drawsOnSlice(pod, node)) {
      return gpusOf(pod) == 0 || facts.devicesOn(node.name()).isEmpty();
    }
    List<ClaimSpec> open = new ArrayList<>();
    for (ResourceClaim claim : claimsOf(pod)) {
      if (claim.allocation() == null) {
        open.add(claim.spec());
      } else if (FirstFit.isElsewhere(claim, node.name())) {
        return false;
      }
    }
    return firstFit.allocate(open, node.name(), Set.of()) != null
        && open.stream()
            .filter(Gpus::isOpenEnded)
            .allMatch(claim -> firstFit.mostOn(claim, node.name()) <= gpusOf(pod));
  }

  /** For a pod that draws on a slice. A plain request is like a claim that is not allocated yet. */
  private List<ResourceClaim> claimsOf(PodInfo pod) {
    if (FirstFit.hasClaims(pod)) {
      return Charges.claimsOf(facts, pod);
    }
    ResourceClaim.Id id = FirstFit.plainClaimIdOf(pod);
    ResourceClaim made = facts.resourceClaim(id);
    return List.of(
        made != null && made.allocation() != null
            ? made
            : ResourceClaim.of(id, FirstFit.plainSpecOf(pod), null));
  }

  /** {@code unit} has the pods that are placed together with this one. */
  boolean admits(Seat seat, NodeInfo node, List<Seat> others, List<PodInfo> unit, Reading reading) {
    if (!drawsOnSlice(seat.pod(), node)
        || (reading == Reading.APART && !seat.pod().ref().isStandIn())) {
      return true;
    }
    if (others.stream().anyMatch(other -> decidesItsClaim(other, seat, unit, reading))) {
      return false;
    }
    Set<String> taken = new HashSet<>();
    facts.resourceClaims().stream()
        .filter(claim -> reading == Reading.AT_ONCE || (reading != Reading.APART && stays(claim)))
        .forEach(claim -> taken.addAll(FirstFit.devicesOf(claim, node.name())));
    List<List<ClaimSpec>> arrivals = new ArrayList<>();
    Set<ResourceClaim.Id> seen = new HashSet<>();
    long kept = 0;
    for (Seat each : Stream.concat(others.stream(), Stream.of(seat)).toList()) {
      if (!each.node().equals(node.name()) || !drawsOnSlice(each.pod(), node)) {
        continue;
      }
      if (each.pod().ref().isStandIn()) {
        kept += gpusOf(each.pod());
        continue;
      }
      List<ResourceClaim> claims = claimsOf(each.pod());
      claims.forEach(claim -> taken.addAll(FirstFit.devicesOf(claim, node.name())));
      arrivals.add(
          claims.stream()
              .filter(it -> it.allocation() == null && seen.add(it.id()))
              .map(ResourceClaim::spec)
              .toList());
    }
    arrivals.removeIf(List::isEmpty);
    boolean sure = reading == Reading.SURE;
    // A stand-in keeps a number of devices, against the least that an open-ended claim could take.
    boolean exact = sure || arrivals.stream().flatMap(List::stream).noneMatch(Gpus::isOpenEnded);
    return allGetTheirs(arrivals, node.name(), taken, exact ? kept : 0, sure);
  }

  /** The first pod with a shared claim decides its node, and other units are planned after that. */
  private boolean decidesItsClaim(Seat other, Seat seat, List<PodInfo> unit, Reading reading) {
    ResourceClaim shared = Charges.sharedBy(facts, seat.pod());
    return shared != null
        && shared.allocation() == null
        && shared.equals(Charges.sharedBy(facts, other.pod()))
        && (!other.node().equals(seat.node())
            || (reading == Reading.SURE
                && Pods.isWaiting(other.pod())
                && !unit.contains(other.pod())));
  }

  /** Whether it keeps its devices with no seat: a bind has failed, or is under way. */
  private boolean stays(ResourceClaim claim) {
    return claim.consumers().isEmpty()
        ? !claim.deleted()
        : claim.consumers().stream()
            .map(facts::pod)
            .anyMatch(it -> it != null && Pods.isWaiting(it));
  }

  /** In every order, or else in some. {@code kept} devices must be left over. */
  private boolean allGetTheirs(
      List<List<ClaimSpec>> arrivals, String node, Set<String> taken, long kept, boolean every) {
    if (arrivals.isEmpty()) {
      return facts.devicesOn(node).stream().filter(it -> !taken.contains(it.name())).count()
          >= kept;
    }
    for (List<ClaimSpec> first : new LinkedHashSet<>(arrivals)) {
      List<List<String>> given = firstFit.allocate(first, node, taken);
      List<List<ClaimSpec>> rest = new ArrayList<>(arrivals);
      rest.remove(first);
      Set<String> more = new HashSet<>(taken);
      if (given != null) {
        given.forEach(more::addAll);
      }
      if ((given != null && allGetTheirs(rest, node, more, kept, every)) != every) {
        return !every;
      }
    }
    return every;
  }

  /** Whether some claim has devices that it is about to lose. */
  boolean anyBeingReleased() {
    return facts.resourceClaims().stream()
        .filter(claim -> claim.allocation() != null && !stays(claim))
        .anyMatch(
            claim ->
                claim.consumers().stream()
                    .map(facts::pod)
                    .noneMatch(it -> it != null && Pods.isOnNode(it)));
  }
}
