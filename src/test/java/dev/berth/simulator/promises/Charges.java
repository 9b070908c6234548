package dev.berth.simulator.promises;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the pods with claims count as. The checks read such a pod as if it requested the GPUs that
 * the planner charges it, since which pod carries a shared claim is the planner's choice, and so is
 * the moment at which an estimate is made. {@link ChargeCheck} judges those figures.
 */
final class Charges {
  private Map<String, Demand> demands = Map.of();

  /** Returns whether any figure has changed. */
  boolean update(Map<String, Demand> latest) {
    boolean changed = !latest.equals(demands);
    demands = latest;
    return changed;
  }

  PodInfo asCharged(PodInfo pod) {
    return FirstFit.hasClaims(pod) ? withGpus(pod, demandOf(pod).charge().get(Workload.GPU)) : pod;
  }

  /** As the API server has it. */
  static PodInfo asWritten(PodInfo pod) {
    return FirstFit.hasClaims(pod) ? withGpus(pod, 0) : pod;
  }

  static PodInfo withGpus(PodInfo pod, long gpus) {
    Resources requests = Gpus.without(pod.spec().requests()).plus(Resources.of(Workload.GPU, gpus));
    return requests.equals(pod.spec().requests())
        ? pod
        : pod.withSpec(pod.spec().requesting(requests));
  }

  /** What it takes from its node. */
  Resources onNode(PodInfo pod) {
    return asWritten(pod).spec().requests().plus(demandOf(pod).room());
  }

  private Demand demandOf(PodInfo pod) {
    return demands.getOrDefault(pod.ref().uid(), Demand.NONE);
  }

  /** Those that exist. */
  static List<ResourceClaim> claimsOf(Facts facts, PodInfo pod) {
    return FirstFit.claimIdsOf(pod).stream()
        .map(facts::resourceClaim)
        .filter(Objects::nonNull)
        .toList();
  }

  static boolean lacksAClaim(Facts facts, PodInfo pod) {
    return FirstFit.hasClaims(pod)
        && (facts.deviceClass() == null
            || claimsOf(facts, pod).stream().filter(claim -> !claim.deleted()).count()
                < pod.spec().constraints().deviceClaims().size());
  }

  /** A simulated pod that names a claim has no other, and that one is for a fixed number. */
  static @Nullable ResourceClaim sharedBy(Facts facts, PodInfo pod) {
    List<Constraints.DeviceClaim> claims = pod.spec().constraints().deviceClaims();
    return claims.isEmpty() || claims.get(0).fromTemplate()
        ? null
        : facts.resourceClaim(FirstFit.claimIdsOf(pod).get(0));
  }

  /** For a claim that is allocated, or not open-ended. */
  static Resources gpusOf(ResourceClaim claim) {
    return Resources.of(
        Workload.GPU,
        claim.allocation() != null
            ? FirstFit.sizeOf(claim)
            : claim.spec().alternatives().mapToInt(ClaimSpec.Alternative::count).sum());
  }

  /** Their requests, and the shared devices that they use whoever is charged for them. */
  static Resources keptBy(Facts facts, List<PodInfo> pods) {
    return pods.stream()
        .map(pod -> sharedBy(facts, pod))
        .filter(Objects::nonNull)
        .map(Charges::gpusOf)
        .reduce(Unit.requestsOf(pods), Resources::max);
  }
}
