package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Mounts;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** kube-scheduler's filters for volumes, all of which are of one driver. */
public final class VolumeFilters {
  private final Facts facts;

  public VolumeFilters(Facts facts) {
    this.facts = facts;
  }

  /** Those that exist. */
  public List<ClaimInfo> claimsOf(PodInfo pod) {
    return pod.spec().constraints().claims().stream()
        .map(name -> facts.claim(new ClaimInfo.Id(pod.ref().namespace(), name)))
        .filter(Objects::nonNull)
        .toList();
  }

  public boolean lacksAClaim(PodInfo pod) {
    return claimsOf(pod).size() < pod.spec().constraints().claims().size();
  }

  /** Whether its volumes are there, or may be made there. */
  public boolean reaches(PodInfo pod, NodeInfo node) {
    return claimsOf(pod).stream()
        .map(it -> it.request() == null ? it.location().affinity() : it.request().topologies())
        .allMatch(reach -> reach.includes(node));
  }

  /** Whether one of its volumes is being made for another node. */
  public boolean isSelectedElsewhere(Seat seat) {
    return claimsOf(seat.pod()).stream()
        .map(claim -> claim.request() == null ? null : claim.request().selectedNode())
        .anyMatch(node -> node != null && !node.equals(seat.node()));
  }

  /** Whether another pod has a claim that is for one pod alone. */
  public boolean isTaken(PodInfo pod, List<Seat> others) {
    return claimsOf(pod).stream()
        .anyMatch(
            claim -> claim.forOnePod() && others.stream().anyMatch(it -> uses(it.pod(), claim)));
  }

  public static boolean uses(PodInfo pod, ClaimInfo claim) {
    return pod.ref().namespace().equals(claim.namespace())
        && pod.spec().constraints().claims().contains(claim.name());
  }

  /** {@code lingers} picks the attachments that count although no other seat uses them. */
  public boolean attaches(Seat seat, List<Seat> others, Predicate<StorageFact.Attached> lingers) {
    Set<Mounts.Attachment> used = new HashSet<>();
    others.stream()
        .filter(other -> other.node().equals(seat.node()))
        .forEach(other -> used.addAll(volumesOf(other.pod())));
    long added = volumesOf(seat.pod()).stream().filter(volume -> !used.contains(volume)).count();
    facts.attachments().stream()
        .filter(attached -> attached.node().equals(seat.node()) && lingers.test(attached))
        .forEach(attached -> used.add(attached.volume()));
    return added == 0 || used.size() + added <= facts.attachLimit(seat.node());
  }

  List<Mounts.Attachment> volumesOf(PodInfo pod) {
    return claimsOf(pod).stream().map(claim -> requireNonNull(claim.attachment())).toList();
  }

  /** Whether a pod on the attachment's node uses it. */
  public boolean isInUse(StorageFact.Attached attached) {
    return facts.pods().stream()
        .filter(pod -> Pods.isOnNode(pod) && Pods.nodeOf(pod).equals(attached.node()))
        .anyMatch(pod -> volumesOf(pod).contains(attached.volume()));
  }
}
