package dev.berth.kube.config;

import dev.berth.core.model.DriverRule;
import dev.berth.kube.resources.DriverSettings;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code drivers}. */
final class DriverRules {
  private DriverRules() {}

  static DriverRule parse(@Nullable DriverSettings spec) {
    String share = spec == null ? null : spec.maxShare();
    if (share == null) {
      return DriverRule.DEFAULT;
    }
    if (!share.matches(DriverSettings.SHARE)) {
      throw new IllegalArgumentException(
          "drivers.maxShare is \"" + share + "\", and must be a whole percentage from 0% to 100%");
    }
    return new DriverRule(Integer.parseInt(share.replace("%", "").strip()));
  }

  static DriverSettings spelledOut(DriverRule rule) {
    return new DriverSettings(rule.maxPercent() + "%");
  }
}
