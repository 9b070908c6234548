package dev.berth.core.pacing;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How long to wait for a write's effect. The pause doubles with each repeat, up to the longest. */
public record Pace(Duration first, Duration longest) {
  Duration after(int writes) {
    return Collections.min(List.of(first.multipliedBy(1L << Math.min(writes - 1, 16)), longest));
  }
}
