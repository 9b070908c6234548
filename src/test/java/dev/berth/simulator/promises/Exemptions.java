package dev.berth.simulator.promises;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** How often each exemption was used in one run. */
final class Exemptions {
  private final Map<Exemption, Integer> counts = new EnumMap<>(Exemption.class);

  /** Counts the exemption if it applies, and returns whether it does. */
  boolean use(Exemption exemption, boolean applies) {
    if (applies) {
      counts.merge(exemption, 1, Integer::sum);
    }
    return applies;
  }

  Map<Exemption, Integer> counts() {
    return Collections.unmodifiableMap(counts);
  }
}
