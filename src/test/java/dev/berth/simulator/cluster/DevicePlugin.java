package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * kube-scheduler's plugin for claims. It books devices in memory once a node is chosen, and writes
 * the claims just before the bind. It knows nothing of nominations, and frees nothing by
 * preemption.
 */
final class DevicePlugin {
  private final World world;
  private final ApiServer api;
  private final Facts seen;
  private final FirstFit firstFit;
  // Newer than what the watch has shown. Those in flight are not written yet.
  private final Map<ResourceClaim.Id, ResourceClaim> assumed = new HashMap<>();
  private final Set<ResourceClaim.Id> inFlight = new HashSet<>();

  DevicePlugin(World world, ApiServer api, Facts seen) {
    this.world = world;
    this.api = api;
    this.seen = seen;
    firstFit = new FirstFit(seen);
  }

  void watchShows(DeviceFact fact) {
    if (fact instanceof ResourceClaim claim && !inFlight.contains(claim.id())) {
      assumed.remove(claim.id(), claim);
    }
  }

  boolean serves(PodInfo pod, NodeInfo node) {
    return firstFit.serves(pod, node);
  }

  private List<ResourceClaim> claimsOf(PodInfo pod) {
    return FirstFit.claimIdsOf(pod).stream()
        .map(id -> assumed.getOrDefault(id, seen.resourceClaim(id)))
        .filter(claim -> claim != null && !claim.deleted())
        .toList();
  }

  /** Until they do, the pod is not tried at all. */
  boolean claimsExist(PodInfo pod) {
    return claimsOf(pod).size() == pod.spec().constraints().deviceClaims().size();
  }

  /**
   * The pod's claims as they would be on that node, or null if it cannot have its devices there.
   */
  @Nullable List<ResourceClaim> allocate(PodInfo pod, NodeInfo node) {
    List<ResourceClaim> claims = new ArrayList<>(claimsOf(pod));
    if (serves(pod, node)) {
      claims.add(
          new ResourceClaim(
              FirstFit.plainClaimIdOf(pod),
              FirstFit.plainSpecOf(pod),
              pod.ref().uid(),
              true,
              false,
              null,
              List.of()));
    }
    if (claims.isEmpty()) {
      return claims;
    }
    if (claims.stream()
        .anyMatch(it -> inFlight.contains(it.id()) || FirstFit.isElsewhere(it, node.name()))) {
      return null;
    }
    Set<String> taken = new HashSet<>();
    Stream.concat(
            assumed.values().stream(),
            seen.resourceClaims().stream().filter(claim -> !assumed.containsKey(claim.id())))
        .forEach(claim -> taken.addAll(FirstFit.devicesOf(claim, node.name())));
    List<ClaimSpec> open =
        claims.stream().filter(it -> it.allocation() == null).map(ResourceClaim::spec).toList();
    List<List<String>> found = firstFit.allocate(open, node.name(), taken);
    if (found == null) {
      return null;
    }
    Iterator<List<String>> each = found.iterator();
    claims.replaceAll(
        it ->
            it.allocation() != null
                ? it
                : it.with(allocationOf(each.next(), node.name()), List.of()));
    return claims;
  }

  private static ResourceClaim.Allocation allocationOf(List<String> devices, String node) {
    Requirement name = Requirement.equalTo("metadata.name", node);
    return new ResourceClaim.Allocation(
        devices.stream()
            .map(
                it ->
                    new ResourceClaim.Result(new Device.Id(Gpus.CLASS, node, it), Gpus.CLASS, null))
            .toList(),
        new NodeSelector(List.of(new NodeSelector.Term(LabelSelector.EVERYTHING, List.of(name)))));
  }

  List<ResourceClaim> reserve(PodInfo pod, NodeInfo node) {
    List<ResourceClaim> before = claimsOf(pod);
    List<ResourceClaim> claims = requireNonNull(allocate(pod, node));
    for (ResourceClaim claim : claims) {
      if (!before.contains(claim)) {
        assumed.put(claim.id(), claim);
        inFlight.add(claim.id());
      }
    }
    return claims;
  }

  /** It fails if a claim has gone, or has lost the devices that it had. */
  boolean preBind(PodInfo pod, List<ResourceClaim> reserved) {
    boolean sound = true;
    for (ResourceClaim claim : reserved) {
      boolean fresh = inFlight.remove(claim.id());
      ResourceClaim stored =
          claim.forPlainRequests() ? claim : api.facts().resourceClaim(claim.id());
      sound &=
          stored != null
              && !stored.deleted()
              && (fresh || Objects.equals(stored.allocation(), claim.allocation()));
      if (stored != null && sound) {
        List<String> consumers =
            Stream.concat(stored.consumers().stream(), Stream.of(pod.ref().uid()))
                .distinct()
                .toList();
        write(stored.with(claim.allocation(), consumers));
        world.log(History.Kind.ALLOCATED, pod.ref(), describe(claim));
      } else if (fresh) {
        assumed.remove(claim.id());
      }
    }
    return sound;
  }

  private static String describe(ResourceClaim claim) {
    return requireNonNull(claim.allocation()).results().stream()
        .map(result -> result.device().name())
        .collect(Collectors.joining(" "));
  }

  /** After a bind that failed a claim keeps its devices, unless it was made for a plain request. */
  void unreserve(PodInfo pod, List<ResourceClaim> reserved) {
    for (ResourceClaim claim : reserved) {
      ResourceClaim stored = api.facts().resourceClaim(claim.id());
      if (stored != null && stored.forPlainRequests()) {
        api.removeDevices(stored);
      } else if (stored != null && stored.consumers().contains(pod.ref().uid())) {
        write(
            stored.with(
                stored.allocation(),
                stored.consumers().stream().filter(uid -> !uid.equals(pod.ref().uid())).toList()));
      }
    }
  }

  /**
   * For a pod that found no node. It deallocates one claim that no pod has reserved, if that kept
   * the pod off a node that the other filters passed.
   */
  void postFilter(PodInfo pod, Supplier<List<String>> otherwiseFeasible) {
    claimsOf(pod).stream()
        .filter(claim -> claim.allocation() != null && claim.consumers().isEmpty())
        .filter(claim -> claim.equals(api.facts().resourceClaim(claim.id())))
        .filter(
            claim ->
                otherwiseFeasible.get().stream().anyMatch(it -> FirstFit.isElsewhere(claim, it)))
        .findFirst()
        .ifPresent(
            claim -> {
              world.log(History.Kind.RELEASED, claim.name(), "by kube-scheduler");
              write(claim.with(null, List.of()));
            });
  }

  private void write(ResourceClaim claim) {
    assumed.put(claim.id(), claim);
    api.putDevices(claim);
  }
}
