package dev.berth.cluster.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.Resources;
import java.util.List;
import java.util.function.UnaryOperator;

/** A fault to plant: Berth reads a pod as if it lacked one kind of rule. */
enum Oversight implements UnaryOperator<PodSpec> {
  REQUESTS,
  SELECTORS,
  TOLERATIONS,
  PORTS,
  CLAIMS,
  DEVICES,
  AFFINITY,
  ANTI_AFFINITY,
  SPREAD;

  @Override
  public PodSpec apply(PodSpec spec) {
    Constraints all = spec.constraints();
    return spec.requesting(this == REQUESTS ? Resources.NONE : spec.requests())
        .with(
            new Constraints(
                unless(SELECTORS, all.nodeSelectors()),
                unless(TOLERATIONS, all.tolerations()),
                unless(PORTS, all.hostPorts()),
                unless(CLAIMS, all.claims()),
                unless(AFFINITY, all.affinity()),
                unless(ANTI_AFFINITY, all.antiAffinity()),
                unless(SPREAD, all.spread()),
                all.preferredNodes(),
                all.sizeOfPeerWishes(),
                all.mounts(),
                unless(DEVICES, all.deviceClaims())));
  }

  private <T> List<T> unless(Oversight overlooked, List<T> rules) {
    return this == overlooked ? List.of() : rules;
  }
}
