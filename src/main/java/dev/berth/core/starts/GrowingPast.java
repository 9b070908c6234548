package dev.berth.core.starts;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Sheet;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.Meter;
import dev.berth.core.usage.meter.Totals;
import dev.berth.core.whatif.Rehearsal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Meters a rehearsal and hands its planner the past, as the service does, so that queues go on
 * taking turns under the order History.
 */
final class GrowingPast {
  /** Its steps grow with the time played, by this part of it, so that a quiet month is cheap. */
  private static final int COARSENESS = 8;

  private final Rehearsal rehearsal;
  private final Instant start;
  private final boolean turnsRunOut;
  private final Meter meter;
  private final List<PastUsage.Slice> closed;
  private final Map<UsageKey, Hours> open = new HashMap<>();
  private Span openSpan;
  private Instant asOf;

  private GrowingPast(Rehearsal rehearsal, PlannerCopy copy, Policy policy) {
    this.rehearsal = rehearsal;
    start = rehearsal.timestamp();
    turnsRunOut = policy.history().turn() != null;
    meter = new Meter(start, this::add);
    closed = new ArrayList<>(copy.all(PastUsage.class).findAny().orElse(PastUsage.NONE).slices());
    openSpan = new Span(start, start);
    asOf = start;
  }

  /** Returns what brings the past up to date, to be run before room comes free. */
  static Runnable follow(Rehearsal rehearsal, PlannerCopy copy, Policy policy) {
    if (policy.order() != Policy.Order.HISTORY) {
      return () -> {};
    }
    GrowingPast past = new GrowingPast(rehearsal, copy, policy);
    rehearsal.planner().meter(past.meter::take);
    past.tick();
    return past::catchUp;
  }

  private void tick() {
    catchUp();
    Duration gap = turnsRunOut ? PastUsage.PERIOD : stepOfAtLeast(PastUsage.PERIOD);
    rehearsal.at(periodOf(rehearsal.timestamp().plus(gap)), this::tick);
  }

  private void add(Totals totals) {
    totals.hours().forEach((key, hours) -> open.merge(key, hours, Hours::plus));
    openSpan = new Span(openSpan.from(), totals.counted().to());
  }

  private void catchUp() {
    Instant period = periodOf(rehearsal.timestamp());
    if (!period.isAfter(asOf)) {
      return;
    }
    asOf = period;
    meter.cut(period);
    UsageSource sheet =
        (wanted, reader) -> {
          reader.accept(new Sheet(openSpan, List.of(openSpan), open));
          return new UsageSource.Reading(wanted, List.of());
        };
    List<PastUsage.Slice> latest = PastUsage.NONE.advancedTo(openSpan.to(), sheet).slices();
    rehearsal
        .planner()
        .setPastUsage(
            new PastUsage(period, Stream.concat(closed.stream(), latest.stream()).toList()));
    if (openSpan.length().compareTo(stepOfAtLeast(Duration.ofHours(1))) >= 0) {
      closed.addAll(latest);
      open.clear();
      openSpan = new Span(openSpan.to(), openSpan.to());
    }
  }

  private Duration stepOfAtLeast(Duration least) {
    return Collections.max(
        List.of(least, Duration.between(start, rehearsal.timestamp()).dividedBy(COARSENESS)));
  }

  private static Instant periodOf(Instant time) {
    long seconds = time.getEpochSecond();
    return Instant.ofEpochSecond(seconds - Math.floorMod(seconds, PastUsage.PERIOD.toSeconds()));
  }
}
