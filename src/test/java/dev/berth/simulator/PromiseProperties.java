package dev.berth.simulator;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * Every run is checked against all promises, and throws at a breach. Each property steers its runs
 * towards one promise, and fails too if they seldom put that promise to the test.
 */
@PropertyDefaults(tries = 50, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
abstract class PromiseProperties {
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(random -> random.nextLong(1_000_000_000));
  }

  static boolean decided(View run, Outcome outcome, Reason reason) {
    return run.decisions().stream()
        .anyMatch(decision -> decision.outcome() == outcome && decision.reason() == reason);
  }

  /** The property fails unless this holds in at least five of its runs. */
  static void arose(String situation, boolean holds) {
    Statistics.label(situation)
        .collect(holds)
        .coverage(coverage -> coverage.check(true).count(runs -> runs >= 5));
  }
}
