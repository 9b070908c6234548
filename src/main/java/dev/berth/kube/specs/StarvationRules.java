package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.kube.resources.DriverSettings;
import dev.berth.kube.resources.StarvationSettings;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code starvation}. */
final class StarvationRules {
  private StarvationRules() {}

  static StarvationRule parse(@Nullable StarvationSettings spec) {
    StarvationRule defaults = StarvationRule.DEFAULT;
    if (spec == null) {
      return defaults;
    }
    String share = requireNonNullElse(spec.maxHeldShare(), defaults.maxHeldPercent() + "%");
    if (!share.matches(DriverSettings.SHARE)) {
      throw new IllegalArgumentException(
          "starvation.maxHeldShare is \""
              + share
              + "\", and must be a whole percentage from 0% to 100%");
    }
    return new StarvationRule(
        requireNonNullElse(Durations.parse("starvation.after", spec.after()), defaults.after()),
        Integer.parseInt(share.replace("%", "").strip()),
        spec.maxHeldShare() != null);
  }

  static StarvationSettings spelledOut(StarvationRule rule) {
    return new StarvationSettings(
        Durations.format(rule.after()), rule.boundsTheFirst() ? rule.maxHeldPercent() + "%" : null);
  }
}
