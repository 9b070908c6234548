package dev.berth.simulator.cluster;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceClaim;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * kube-scheduler's allocator, for one pod on one node. Each request in turn takes the first free
 * devices, in the slice's order, that leave the later ones a way. A simulated claim has one
 * request.
 */
public final class FirstFit {
  private final Facts facts;

  public FirstFit(Facts facts) {
    this.facts = facts;
  }

  /** It leaves out those that a template has yet to yield. */
  public static List<ResourceClaim.Id> claimIdsOf(PodInfo pod) {
    return pod.spec().constraints().deviceClaims().stream()
        .map(it -> it.fromTemplate() ? pod.claimNames().get(it.name()) : it.source())
        .filter(Objects::nonNull)
        .map(name -> new ResourceClaim.Id(pod.ref().namespace(), name))
        .toList();
  }

  /** The claim that kube-scheduler makes for a plain request. */
  public static ResourceClaim.Id plainClaimIdOf(PodInfo pod) {
    return new ResourceClaim.Id(pod.ref().namespace(), "extended-" + pod.ref().uid());
  }

  public static boolean hasClaims(PodInfo pod) {
    return !pod.spec().constraints().deviceClaims().isEmpty();
  }

  /** Whether the pod's plain request is met from the node's slice, for want of a device plugin. */
  public boolean serves(PodInfo pod, NodeInfo node) {
    DeviceFact.DeviceClass gpus = facts.deviceClass();
    return gpus != null
        && gpus.extendedResource() != null
        && !hasClaims(pod)
        && pod.spec().requests().get(Workload.GPU) > 0
        && node.allocatable().get(Workload.GPU) == 0;
  }

  public static ClaimSpec plainSpecOf(PodInfo pod) {
    return Gpus.claim((int) pod.spec().requests().get(Workload.GPU), null);
  }

  /** For each claim, the names of its devices. Null if there are too few besides those taken. */
  public @Nullable List<List<String>> allocate(
      List<ClaimSpec> claims, String node, Set<String> taken) {
    if (claims.isEmpty()) {
      return new ArrayList<>();
    }
    ClaimSpec claim = claims.get(0);
    for (Alternative request : claim.alternatives().toList()) {
      List<Device> matching = matching(request, node);
      int count = request.count() == ClaimSpec.ALL ? matching.size() : request.count();
      List<Device> free = matching.stream().filter(it -> !taken.contains(it.name())).toList();
      Iterator<List<Device>> choices =
          choices(free, count).filter(it -> count > 0 && agree(it, claim)).iterator();
      while (choices.hasNext()) {
        List<String> names = choices.next().stream().map(Device::name).toList();
        Set<String> more = new HashSet<>(taken);
        more.addAll(names);
        List<List<String>> rest = allocate(claims.subList(1, claims.size()), node, more);
        if (rest != null) {
          rest.add(0, names);
          return rest;
        }
      }
    }
    return null;
  }

  /** The most devices that the claim could get there. Zero if too few match. */
  public int mostOn(ClaimSpec claim, String node) {
    int most = 0;
    for (Alternative request : claim.alternatives().toList()) {
      int matching = matching(request, node).size();
      int count = request.count() == ClaimSpec.ALL ? matching : request.count();
      most = count <= matching ? Math.max(most, count) : most;
    }
    return most;
  }

  private List<Device> matching(Alternative request, String node) {
    return facts.deviceClass() == null
        ? List.of()
        : facts.devicesOn(node).stream()
            .filter(
                device ->
                    request.selectors().stream()
                        .allMatch(
                            it -> it.test(device).verdict() == DeviceSelector.Verdict.MATCHES))
            .toList();
  }

  /** Every way to take so many, the earliest devices first. */
  private static Stream<List<Device>> choices(List<Device> devices, int count) {
    if (count == 0) {
      return Stream.of(List.of());
    }
    return IntStream.rangeClosed(0, devices.size() - count)
        .boxed()
        .flatMap(
            first ->
                choices(devices.subList(first + 1, devices.size()), count - 1)
                    .map(
                        rest ->
                            Stream.concat(Stream.of(devices.get(first)), rest.stream()).toList()));
  }

  private static boolean agree(List<Device> devices, ClaimSpec claim) {
    return claim.constraints().stream()
        .allMatch(
            rule ->
                devices.stream().map(it -> it.attributes().get(rule.attribute())).distinct().count()
                    == 1);
  }

  /** The names of the claim's devices on that node. */
  public static List<String> devicesOf(ResourceClaim claim, String node) {
    return claim.allocation() == null
        ? List.of()
        : claim.allocation().results().stream()
            .map(ResourceClaim.Result::device)
            .filter(device -> device.pool().equals(node))
            .map(Device.Id::name)
            .toList();
  }

  public static int sizeOf(ResourceClaim claim) {
    return claim.allocation() == null ? 0 : claim.allocation().results().size();
  }

  public static boolean isElsewhere(ResourceClaim claim, String node) {
    return claim.allocation() != null && devicesOf(claim, node).isEmpty();
  }
}
