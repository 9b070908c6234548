package dev.berth.kube.config;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.specs.Specs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** SchedulingPolicies, of which only one counts. */
public final class PolicyKind implements ResourceKind<PolicyResource.Spec, Policy> {
  @Override
  public Class<PolicyResource> type() {
    return PolicyResource.class;
  }

  @Override
  public Declared<PolicyResource.Spec, Policy> read(GenericKubernetesResource object) {
    return Declared.read(object, PolicyResource.Spec.class, Specs::policy);
  }

  @Override
  public void apply(Planner planner, String name, @Nullable Policy policy) {
    if (name.equals(PolicyResource.NAME)) {
      planner.setPolicy(requireNonNullElse(policy, Policy.DEFAULT));
    }
  }

  @Override
  public BiFunction<Declared<PolicyResource.Spec, Policy>, Statuses, Object> wording(
      Planner planner) {
    List<String> deadMappings = planner.deadMappings();
    return (policy, statuses) -> statuses.policy(policy.value(), deadMappings);
  }
}
