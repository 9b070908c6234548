package dev.berth.core.devices;

import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.DeviceSelector.Match;
import dev.berth.core.model.devices.DeviceSelector.Verdict;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What each selector has made of each device. It is kept for as long as a claim has the selector.
 */
final class Matches {
  /** By the devices' indexes. */
  private static final class Results {
    final BitSet known = new BitSet();
    final BitSet differs = new BitSet();
    final BitSet fails = new BitSet();
    String cause = "";
  }

  private static final Match MATCHES = new Match(Verdict.MATCHES, "", 0);
  private static final Match DIFFERS = new Match(Verdict.DIFFERS, "", 0);

  private final Steps steps;
  private final Map<DeviceSelector, Results> results = new WeakHashMap<>();
  private final BitSet indexes = new BitSet();
  // Whose results are those of a device that is gone.
  private final BitSet reused = new BitSet();

  private long guesses;

  Matches(Steps steps) {
    this.steps = steps;
  }

  /** How often a selector was taken to match, for lack of time to test it. */
  long guesses() {
    return guesses;
  }

  int nextIndex() {
    int index = indexes.nextClearBit(0);
    indexes.set(index);
    return index;
  }

  void forget(Listed device) {
    indexes.clear(device.index);
    reused.set(device.index);
  }

  /** The first verdict that is no match. One that is unknown counts as a match. */
  Match test(List<DeviceSelector> selectors, Listed device) {
    if (!reused.isEmpty()) {
      results.values().forEach(each -> each.known.andNot(reused));
      reused.clear();
    }
    for (DeviceSelector selector : selectors) {
      steps.spend(1);
      Results kept = results.computeIfAbsent(selector, unused -> new Results());
      if (!kept.known.get(device.index) && !steps.mayKeepMore()) {
        guesses++;
        continue;
      }
      if (!kept.known.get(device.index)) {
        Match match = selector.test(device.device);
        kept.known.set(device.index);
        kept.differs.set(device.index, match.verdict() == Verdict.DIFFERS);
        kept.fails.set(device.index, match.verdict() == Verdict.FAILS);
        kept.cause = match.verdict() == Verdict.FAILS ? match.cause() : kept.cause;
        steps.keep(match.steps());
      }
      if (kept.differs.get(device.index)) {
        return DIFFERS;
      }
      if (kept.fails.get(device.index)) {
        return new Match(Verdict.FAILS, kept.cause, 0);
      }
    }
    return MATCHES;
  }

  @Nullable String failureAmong(List<DeviceSelector> selectors) {
    return selectors.stream()
        .map(results::get)
        .filter(kept -> kept != null && kept.fails.intersects(kept.known))
        .map(kept -> kept.cause)
        .findFirst()
        .orElse(null);
  }
}
