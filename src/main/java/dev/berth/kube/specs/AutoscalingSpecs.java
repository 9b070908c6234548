package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.AutoscalingRule;
import dev.berth.kube.resources.PolicyResource;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code autoscaling}. */
final class AutoscalingSpecs {
  private AutoscalingSpecs() {}

  static AutoscalingRule read(PolicyResource.@Nullable Autoscaling spec) {
    AutoscalingRule defaults = AutoscalingRule.DEFAULT;
    return spec == null
        ? defaults
        : new AutoscalingRule(
            requireNonNullElse(
                Durations.parse("autoscaling.holdFor", spec.holdFor()), defaults.holdFor()),
            requireNonNullElse(spec.preventScaleDown(), defaults.preventScaleDown()));
  }

  static PolicyResource.Autoscaling spelledOut(AutoscalingRule rule) {
    return new PolicyResource.Autoscaling(
        Durations.format(rule.holdFor()), rule.preventScaleDown());
  }
}
