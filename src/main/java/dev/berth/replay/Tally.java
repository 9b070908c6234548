package dev.berth.replay;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Sums over a replay's time: what is in use, and how long each queue is kept from its guarantee.
 */
final class Tally {
  static final int PERIODS = 120;

  private static final class Leaf {
    final long guarantee;
    // How many of its waiting jobs have each size.
    final TreeMap<Long, Integer> waiting = new TreeMap<>();
    long used;
    long belowSeconds;
    double usedSeconds;

    Leaf(long guarantee) {
      this.guarantee = guarantee;
    }
  }

  private final Guarantees guarantees;
  private final String resource;
  private final long spanSeconds;
  private final Map<String, Leaf> leaves = new HashMap<>();
  private final double[] usedInPeriod = new double[PERIODS];
  private long used;
  private long nowSeconds;

  Tally(Guarantees guarantees, String resource, long spanSeconds) {
    this.guarantees = guarantees;
    this.resource = resource;
    this.spanSeconds = spanSeconds;
    guarantees.amounts().forEach((queue, amount) -> leaves.put(queue, new Leaf(amount)));
  }

  void waits(Job job, int sign) {
    if (job.sizeIn(resource) > 0) {
      leafOf(job)
          .waiting
          .merge(
              job.sizeIn(resource), sign, (count, more) -> count + more == 0 ? null : count + more);
    }
  }

  void runs(Job job, int sign) {
    leafOf(job).used += sign * job.sizeIn(resource);
    used += sign * job.sizeIn(resource);
  }

  /** Only the trace's span counts: after it the cluster drains, whatever the configuration. */
  void advanceTo(long seconds) {
    long until = Math.min(seconds, spanSeconds);
    for (Leaf leaf : leaves.values()) {
      leaf.usedSeconds += (double) leaf.used * (double) (until - nowSeconds);
      if (!leaf.waiting.isEmpty() && leaf.used + leaf.waiting.firstKey() <= leaf.guarantee) {
        leaf.belowSeconds += until - nowSeconds;
      }
    }
    double from = (double) nowSeconds * PERIODS / (double) spanSeconds;
    double to = (double) until * PERIODS / (double) spanSeconds;
    for (int period = (int) from; period < Math.min(to, PERIODS); period++) {
      usedInPeriod[period] += (double) used * (Math.min(to, period + 1) - Math.max(from, period));
    }
    nowSeconds = until;
  }

  /** The mean share in use, in each of the equal periods of the span. */
  List<Double> utilization(long capacity) {
    return Arrays.stream(usedInPeriod)
        .map(mean -> capacity == 0 ? 0 : mean / (double) capacity)
        .boxed()
        .toList();
  }

  double meanUseOf(String queue) {
    return requireNonNull(leaves.get(queue)).usedSeconds / (double) spanSeconds;
  }

  double shareOfTimeBelow(String queue) {
    return (double) requireNonNull(leaves.get(queue)).belowSeconds / (double) spanSeconds;
  }

  private Leaf leafOf(Job job) {
    return requireNonNull(leaves.get(guarantees.queueOf(job)));
  }
}
