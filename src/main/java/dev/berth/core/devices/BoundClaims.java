package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What kube-scheduler writes into a pod's claims as it binds the pod. */
final class BoundClaims {
  private BoundClaims() {}

  /** Those of {@code claims} that then have devices, and a new one for the pod's plain requests. */
  static List<ResourceClaim> of(
      Pod pod, Node node, List<ResourceClaim> claims, Map<Need, List<DeviceSearch.Pick>> picks) {
    String uid = pod.ref().uid();
    Map<ResourceClaim.Id, ResourceClaim.Allocation> fresh = new HashMap<>();
    List<ResourceClaim.Result> plain = new ArrayList<>();
    picks.forEach(
        (need, its) -> {
          ResourceClaim.Allocation allocation = allocationOf(its, node);
          if (need.plain()) {
            plain.addAll(allocation.results());
          } else {
            pod.constraints().deviceClaims().stream()
                .filter(it -> it.name().equals(need.name()))
                .forEach(it -> fresh.put(requireNonNull(Claims.idOf(pod.info(), it)), allocation));
          }
        });
    List<ResourceClaim> all = new ArrayList<>();
    for (ResourceClaim claim : claims) {
      ResourceClaim.Allocation allocation = fresh.getOrDefault(claim.id(), claim.allocation());
      if (allocation != null) {
        all.add(
            claim.with(
                allocation,
                Stream.concat(claim.consumers().stream(), Stream.of(uid)).distinct().toList()));
      }
    }
    if (!plain.isEmpty()) {
      all.add(
          new ResourceClaim(
              new ResourceClaim.Id(pod.ref().namespace(), uid),
              new ClaimSpec(List.of(), List.of()),
              uid,
              true,
              false,
              new ResourceClaim.Allocation(plain, null),
              List.of(uid)));
    }
    return all;
  }

  private static ResourceClaim.Allocation allocationOf(List<DeviceSearch.Pick> picks, Node node) {
    List<Device> devices = picks.stream().map(pick -> pick.use().device().device).toList();
    NodeSelector nodes =
        devices.stream().anyMatch(device -> device.node() != null)
            ? new NodeSelector(
                List.of(
                    new NodeSelector.Term(
                        LabelSelector.EVERYTHING,
                        List.of(Requirement.equalTo("metadata.name", node.name())))))
            : devices.stream().map(Device::reach).filter(Objects::nonNull).findFirst().orElse(null);
    return new ResourceClaim.Allocation(
        picks.stream()
            .filter(pick -> !pick.alternative().adminAccess())
            .map(BoundClaims::resultOf)
            .toList(),
        nodes);
  }

  private static ResourceClaim.Result resultOf(DeviceSearch.Pick pick) {
    Listed device = pick.use().device();
    Map<Counter, Long> share = pick.use().share();
    return new ResourceClaim.Result(
        device.id,
        pick.alternative().deviceClass(),
        share == null
            ? null
            : device.meters.entrySet().stream()
                .collect(
                    Collectors.toMap(
                        Map.Entry::getKey, it -> share.getOrDefault(it.getValue(), 0L))));
  }
}
