package dev.berth.core.whatif;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Does to the ResourceClaims of a rehearsal what kube-scheduler and kube-controller-manager would.
 */
final class ClaimController {
  private final Planner planner;
  private final Lookup lookup;

  ClaimController(Planner planner) {
    this.planner = planner;
    lookup = new Lookup(planner);
  }

  /** Those whose pods have gone are about to be deallocated. */
  void catchUp(PlannerCopy copy, Map<String, PodInfo> pods) {
    copy.deviceFacts()
        .filter(ResourceClaim.class::isInstance)
        .map(ResourceClaim.class::cast)
        .forEach(claim -> release(claim, uid -> !uid.isEmpty() && hasEnded(pods.get(uid))));
  }

  private static boolean hasEnded(@Nullable PodInfo pod) {
    return pod == null
        || pod.status().phase() == PodStatus.Phase.SUCCEEDED
        || pod.status().phase() == PodStatus.Phase.FAILED;
  }

  /** The new pod, with a claim from each of its templates that exists. */
  PodInfo withClaims(PodInfo pod) {
    Map<String, String> names = new HashMap<>();
    for (Constraints.DeviceClaim claim : pod.spec().constraints().deviceClaims()) {
      ClaimSpec spec =
          claim.fromTemplate() ? lookup.claimTemplate(pod.ref().namespace(), claim.source()) : null;
      if (spec != null) {
        ResourceClaim.Id id =
            new ResourceClaim.Id(pod.ref().namespace(), pod.ref().uid() + "-" + claim.name());
        planner.putDevices(ResourceClaim.of(id, spec, pod.ref().uid()));
        names.put(claim.name(), id.name());
      }
    }
    return names.isEmpty() ? pod : pod.withClaimNames(names);
  }

  void bind(PodRef pod, String node) {
    lookup.deviceClaimsOnceBound(pod, node).forEach(planner::putDevices);
  }

  void podGone(PodInfo pod) {
    lookup.deviceClaimsOf(pod).forEach(claim -> release(claim, pod.ref().uid()::equals));
  }

  private void release(ResourceClaim claim, Predicate<String> gone) {
    List<String> left = claim.consumers().stream().filter(gone.negate()).toList();
    if (left.size() < claim.consumers().size()) {
      planner.putDevices(claim.with(left.isEmpty() ? null : claim.allocation(), left));
    }
  }
}
