package dev.berth.replay;

import dev.berth.core.history.PastUsage;
import dev.berth.core.plan.Planner;
import dev.berth.kube.records.StoreException;
import dev.berth.kube.usage.UsageKeeper;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** Meters a replay and hands its planner the past, as the service does for the order History. */
final class Metering {
  private final Planner planner;
  private final InstantSource clock;
  private final UsageKeeper usage;
  private PastUsage past = PastUsage.NONE;

  Metering(Planner planner, InstantSource clock) {
    this.planner = planner;
    this.clock = clock;
    usage = UsageKeeper.inMemory(clock);
    planner.meter(usage::observe);
  }

  long nextSeconds() {
    return past.nextAt().getEpochSecond();
  }

  void feedIfDue() {
    Instant now = clock.instant();
    if (now.isBefore(past.nextAt())) {
      return;
    }
    // What is not yet stored is read too, and storing is the slow part.
    if (!now.truncatedTo(ChronoUnit.DAYS).equals(past.asOf().truncatedTo(ChronoUnit.DAYS))) {
      store();
    }
    past = past.advancedTo(now, usage.source());
    planner.setPastUsage(past);
  }

  private void store() {
    try {
      usage.keep();
    } catch (StoreException impossible) {
      throw new IllegalStateException("a store in memory has failed", impossible);
    }
  }
}
