package dev.berth.core.history;

import dev.berth.core.history.PastUsage.Member;
import dev.berth.core.history.PastUsage.Slice;
import dev.berth.core.history.PastUsage.Use;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Credit;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Works out the credit of each queue in one partition. */
final class Credits {
  /**
   * What counts of a lead that a queue gained without waiting. If all did, a new queue would have
   * all idle room for a whole half-life, because others had used what nobody else wanted.
   */
  private static final double UNEARNED = 0.2;

  /** In half-lives. The longer, the more evenly queues with unequal credit share small pods. */
  private static final double LOOK_AHEAD = 0.1;

  private static final List<String> CPU_AND_MEMORY = List.of(Resources.CPU, Resources.MEMORY);

  private final PastUsage past;
  private final PartitionTree tree;
  private final double halfLifeHours;
  private final double[] decays;
  private final Map<Queue, Credit> credits = new HashMap<>();

  private Credits(PastUsage past, Duration halfLife, PartitionTree tree) {
    this.past = past;
    this.tree = tree;
    halfLifeHours = hoursOf(halfLife);
    decays = past.slices().stream().mapToDouble(slice -> decayOf(slice.span())).toArray();
  }

  static Map<Queue, Credit> of(PastUsage past, Duration halfLife, PartitionTree tree) {
    Credits all = new Credits(past, halfLife, tree);
    all.compare(tree.top());
    return all.credits;
  }

  private void compare(List<Queue> siblings) {
    double[] weights = weightsOf(siblings);
    double[] borrowed = new double[siblings.size()];
    double[] kept = new double[siblings.size()];
    for (int slice = 0; slice < decays.length; slice++) {
      add(slice, siblings, weights, borrowed, kept);
    }

    double[] counted = new double[siblings.size()];
    Arrays.setAll(counted, i -> UNEARNED * borrowed[i] + (1 - UNEARNED) * kept[i]);
    double last = largestOf(counted);
    for (int i = 0; i < counted.length; i++) {
      double mean = borrowed[i] * weights[i] * Math.log(2) / halfLifeHours;
      credits.put(
          siblings.get(i),
          new Credit(last - counted[i], weights[i], mean, LOOK_AHEAD * halfLifeHours));
      if (!siblings.get(i).isLeaf()) {
        compare(siblings.get(i).children());
      }
    }
  }

  /**
   * Adds one slice to both sums. In {@code kept}, each queue also keeps pace with the largest sum,
   * except by what it waited for.
   */
  private void add(
      int slice, List<Queue> siblings, double[] weights, double[] borrowed, double[] kept) {
    Slice its = past.slices().get(slice);
    double[] unpaced = new double[kept.length];
    double before = largestOf(kept);
    for (int i = 0; i < kept.length; i++) {
      Map<String, Use> uses =
          its.uses().getOrDefault(new Member(tree.partition(), siblings.get(i).name()), Map.of());
      double scale = decays[slice] / weights[i];
      double hours = scale * shareOf(uses, Use::borrowed);
      unpaced[i] = kept[i] - scale * shareOf(uses, Use::waited);
      borrowed[i] += hours;
      kept[i] += hours;
    }

    double pace = largestOf(kept) - before;
    Arrays.setAll(kept, i -> Math.max(kept[i], unpaced[i] + pace));
  }

  /** In hours of the partition, by the covered resources if the queue asked for any. */
  private double shareOf(Map<String, Use> uses, ToDoubleFunction<Use> hours) {
    double covered = largestAmong(tree.covered(), uses, hours);
    return covered >= 0
        ? covered
        : Math.max(
            0,
            largestAmong(tree.covered().isEmpty() ? uses.keySet() : CPU_AND_MEMORY, uses, hours));
  }

  /** Negative if it asked for none of them. */
  private double largestAmong(
      Collection<String> resources, Map<String, Use> uses, ToDoubleFunction<Use> hours) {
    double largest = -1;
    for (String resource : resources) {
      Use use = uses.get(resource);
      long capacity = tree.capacity().get(resource);
      if (use != null && capacity > 0) {
        largest =
            Math.max(
                largest, hours.applyAsDouble(use) / (capacity / (double) Hours.unitOf(resource)));
      }
    }
    return largest;
  }

  /** A queue with no guarantee weighs as much as the sibling with the smallest. */
  private double[] weightsOf(List<Queue> siblings) {
    double[] shares = siblings.stream().mapToDouble(this::guaranteedShare).toArray();
    double least = Arrays.stream(shares).filter(share -> share > 0).min().orElse(1);
    return Arrays.stream(shares).map(share -> Math.max(1, share / least)).toArray();
  }

  private double guaranteedShare(Queue queue) {
    return tree.covered().stream()
        .filter(resource -> tree.capacity().get(resource) > 0)
        .mapToDouble(
            resource -> queue.guarantee().get(resource) / (double) tree.capacity().get(resource))
        .max()
        .orElse(0);
  }

  /** What an hour counts for now, on average over the span. */
  private double decayOf(Span span) {
    double length = hoursOf(span.length()) * Math.log(2) / halfLifeHours;
    return decayOf(span.to()) * (length == 0 ? 1 : -Math.expm1(-length) / length);
  }

  private double decayOf(Instant time) {
    return Math.pow(0.5, hoursOf(Duration.between(time, past.asOf())) / halfLifeHours);
  }

  private static double hoursOf(Duration time) {
    return (double) time.toMillis() / 3_600_000;
  }

  private static double largestOf(double[] values) {
    double largest = 0;
    for (double value : values) {
      largest = Math.max(largest, value);
    }
    return largest;
  }
}
