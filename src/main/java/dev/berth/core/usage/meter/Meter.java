package dev.berth.core.usage.meter;

import dev.berth.core.model.Resources;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Observation.Guarantee;
import dev.berth.core.usage.meter.Observation.PodChange;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Sums one planner's observations over time. It hands on totals at each full hour and at each
 * {@link #cut}, each of which begins where the last ended. A time that goes back counts as the
 * latest that it was given.
 */
public final class Meter {
  private static final long HOUR = Duration.ofHours(1).toMillis();

  /** Of one pod's request: 32 TiB. Sums cannot overflow then, whatever a pod asks for. */
  private static final long MOST = 1L << 45;

  private record PoolId(String partition, String resource) {}

  private record Id(String partition, String queue, String resource) {}

  private final Consumer<Totals> out;
  private final Map<PoolId, Pool> pools = new HashMap<>();
  private final Map<Id, QueueMeter> meters = new HashMap<>();
  private Map<String, Resources> capacity = Map.of();
  private Map<String, List<String>> paths = Map.of();
  private Map<UsageKey, Hours> drained = new HashMap<>();
  private final Set<String> offered = new HashSet<>();
  private long from;
  private long now;
  private boolean anyLost;

  public Meter(Instant start, Consumer<Totals> out) {
    this.out = out;
    from = start.toEpochMilli();
    now = from;
  }

  public void take(Observation seen) {
    advance(seen.at());
    if (seen.capacity() != null) {
      capacity = seen.capacity();
      pools.forEach((id, pool) -> pool.setCapacity(capacityOf(id), now));
      noteOffered();
    }
    // A deleted queue's pods leave it first, so that their hours are still under its ancestors.
    seen.pods().forEach(this::countOut);
    if (seen.guarantees() != null) {
      setGuarantees(seen.guarantees());
    }
    for (PodChange pod : seen.pods()) {
      if (pod.after() != null) {
        count(pod.after(), 1);
      }
    }
  }

  /** Hands on what was counted up to this time, if any time has passed. */
  public void cut(Instant time) {
    advance(time);
    if (now > from) {
      handOn();
    }
  }

  /** Whether it holds a loss to eviction, which nobody could count back after a crash. */
  public boolean holdsLoss() {
    return anyLost;
  }

  private void advance(Instant time) {
    long target = Math.max(now, time.toEpochMilli());
    for (long end = from - Math.floorMod(from, HOUR) + HOUR; end <= target; end += HOUR) {
      now = end;
      handOn();
    }
    now = target;
  }

  private void countOut(PodChange pod) {
    Charge before = pod.before();
    if (before == null) {
      return;
    }
    count(before, -1);
    if (pod.evicted() && pod.runningSince() != null) {
      long runMillis = Math.max(0, now - pod.runningSince().toEpochMilli());
      for (String resource : before.requests().names()) {
        meterOf(before, resource)
            .lose(before.namespace(), amountOf(before, resource), runMillis, now);
      }
      anyLost = true;
    }
  }

  private void count(Charge charge, int sign) {
    for (String resource : charge.requests().names()) {
      meterOf(charge, resource)
          .add(charge.namespace(), charge.stage(), sign * amountOf(charge, resource), now);
    }
  }

  private static long amountOf(Charge charge, String resource) {
    return Math.max(0, Math.min(MOST, charge.requests().get(resource)));
  }

  private void setGuarantees(List<Guarantee> guarantees) {
    Map<Id, Long> amounts = new HashMap<>();
    Map<String, List<String>> newPaths = new HashMap<>();
    for (Guarantee each : guarantees) {
      newPaths.put(each.queue(), each.queues());
      for (String resource : each.amounts().names()) {
        Id id = new Id(each.partition(), each.queue(), resource);
        amounts.put(id, Math.min(MOST << 8, each.amounts().get(resource)));
        var unused = meterOf(id);
      }
    }
    meters.forEach(
        (id, meter) -> {
          List<String> path = paths.get(id.queue());
          if (path != null && !path.equals(newPaths.get(id.queue()))) {
            drain(id, meter);
          }
          meter.setGuarantee(amounts.getOrDefault(id, 0L), now);
        });
    paths = newPaths;
  }

  private QueueMeter meterOf(Charge charge, String resource) {
    return meterOf(new Id(charge.partition(), charge.queue(), resource));
  }

  private QueueMeter meterOf(Id id) {
    return meters.computeIfAbsent(
        id,
        unused ->
            new QueueMeter(
                pools.computeIfAbsent(
                    new PoolId(id.partition(), id.resource()),
                    pool -> new Pool(capacityOf(pool), now)),
                now));
  }

  private long capacityOf(PoolId pool) {
    return capacity.getOrDefault(pool.partition(), Resources.NONE).get(pool.resource());
  }

  private void noteOffered() {
    capacity.values().forEach(amounts -> offered.addAll(amounts.names()));
  }

  private void drain(Id id, QueueMeter meter) {
    List<String> path = paths.getOrDefault(id.queue(), List.of(id.queue()));
    meter.drain(
        now,
        (double) HOUR * (double) Hours.unitOf(id.resource()),
        (namespace, hours) ->
            drained.merge(
                new UsageKey(id.partition(), path, namespace, id.resource()), hours, Hours::plus));
  }

  private void handOn() {
    meters.forEach(this::drain);
    meters.values().removeIf(QueueMeter::isEmpty);
    pools
        .values()
        .retainAll(meters.values().stream().map(QueueMeter::pool).collect(Collectors.toSet()));
    Span span = new Span(Instant.ofEpochMilli(from), Instant.ofEpochMilli(now));
    Totals totals = new Totals(span, List.of(span), Set.copyOf(offered), drained);
    drained = new HashMap<>();
    offered.clear();
    noteOffered();
    from = now;
    anyLost = false;
    out.accept(totals);
  }
}
