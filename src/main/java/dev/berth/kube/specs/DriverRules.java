package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.DriverRule;
import dev.berth.kube.resources.DriverSettings;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code drivers}. */
final class DriverRules {
  private DriverRules() {}

  static DriverRule parse(@Nullable DriverSettings spec) {
    if (spec == null) {
      return DriverRule.DEFAULT;
    }
    return new DriverRule(
        spec.maxShare() == null
            ? DriverRule.DEFAULT.maxPercent()
            : percentOf("drivers.maxShare", spec.maxShare()),
        requireNonNullElse(
            Durations.parse("drivers.workersTimeout", spec.workersTimeout()),
            DriverRule.DEFAULT.workersTimeout()));
  }

  static int percentOf(String field, String share) {
    if (!share.matches(DriverSettings.SHARE)) {
      throw new IllegalArgumentException(
          field + " is \"" + share + "\", and must be a whole percentage from 0% to 100%");
    }
    return Integer.parseInt(share.replace("%", "").strip());
  }

  static DriverSettings spelledOut(DriverRule rule) {
    return new DriverSettings(rule.maxPercent() + "%", Durations.format(rule.workersTimeout()));
  }
}
