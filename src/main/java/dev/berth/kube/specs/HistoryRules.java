package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.kube.resources.HistorySettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads and writes the policy's {@code history}. */
final class HistoryRules {
  private HistoryRules() {}

  static HistoryRule parse(@Nullable HistorySettings spec) {
    if (spec == null) {
      return HistoryRule.DEFAULT;
    }
    Duration halfLife =
        requireNonNullElse(
            Durations.parse("history.halfLife", spec.halfLife()), HistoryRule.DEFAULT.halfLife());
    if (halfLife.compareTo(HistoryRule.SHORTEST_HALF_LIFE) < 0
        || halfLife.compareTo(HistoryRule.LONGEST_HALF_LIFE) > 0) {
      throw new IllegalArgumentException(
          "history.halfLife is %s, and must be from 1h to 30d".formatted(spec.halfLife()));
    }
    Duration turn = Durations.parse("history.turn", spec.turn());
    if (turn != null && turn.isZero()) {
      throw new IllegalArgumentException(
          "history.turn must be above zero; to let borrowers run to their end, leave it out");
    }
    return new HistoryRule(halfLife, turn);
  }

  static HistorySettings spelledOut(HistoryRule rule) {
    return new HistorySettings(
        Durations.format(rule.halfLife()),
        rule.turn() == null ? null : Durations.format(rule.turn()));
  }
}
