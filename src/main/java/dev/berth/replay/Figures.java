package dev.berth.replay;

import dev.berth.core.model.Resources;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one configuration fared. Shares are from 0 to 1.
 *
 * @param belowGuarantee the mean of the queues' shares of time
 * @param lostWork as a share of the work of the jobs that finished
 * @param racksPerJob of the finished jobs of several pods; null if there are none
 */
public record Figures(
    String name,
    double utilization,
    Waits waits,
    double belowGuarantee,
    int evictions,
    double lostWork,
    @Nullable Double racksPerJob,
    List<OfQueue> queues,
    List<OfSize> sizes,
    List<Double> utilizationOverTime) {

  /** The times are those of the jobs that finished, and include each wait after an eviction. */
  public record Waits(
      int jobs,
      int neverFinished,
      double meanSeconds,
      long medianSeconds,
      long p95Seconds,
      long longestSeconds) {
    /** Otherwise the times are zero, and mean nothing. */
    boolean anyFinished() {
      return neverFinished < jobs;
    }

    static Waits of(List<Run> runs) {
      long[] waits =
          runs.stream()
              .filter(run -> run.finished)
              .mapToLong(run -> run.waitedSeconds)
              .sorted()
              .toArray();
      return waits.length == 0
          ? new Waits(runs.size(), runs.size(), 0, 0, 0, 0)
          : new Waits(
              runs.size(),
              runs.size() - waits.length,
              Arrays.stream(waits).average().orElseThrow(),
              waits[waits.length / 2],
              waits[waits.length * 95 / 100],
              waits[waits.length - 1]);
    }
  }

  /**
   * {@code belowGuarantee} is the share of time in which a job waited that its guarantee had room
   * for.
   */
  public record OfQueue(
      String name,
      String guarantee,
      double utilization,
      Waits waits,
      double belowGuarantee,
      int evictions,
      double lostWork) {}

  /** The jobs that are larger than the size before, and no larger than this one. */
  public record OfSize(String upTo, Waits waits) {}

  static Figures of(
      String name,
      List<Run> runs,
      Guarantees guarantees,
      Tally tally,
      String resource,
      long capacity) {
    Map<String, List<Run>> byQueue =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    run -> guarantees.queueOf(run.job), TreeMap::new, Collectors.toList()));
    List<OfQueue> queues =
        byQueue.entrySet().stream()
            .map(
                it ->
                    new OfQueue(
                        it.getKey(),
                        Resources.format(
                            resource, guarantees.amounts().getOrDefault(it.getKey(), 0L)),
                        capacity == 0 ? 0 : tally.meanUseOf(it.getKey()) / (double) capacity,
                        Waits.of(it.getValue()),
                        tally.shareOfTimeBelow(it.getKey()),
                        evictionsOf(it.getValue()),
                        lostWorkOf(it.getValue(), resource)))
            .toList();
    Map<Long, List<Run>> bySize =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    run -> sizeClassOf(run.job, resource), TreeMap::new, Collectors.toList()));
    List<Double> utilization = tally.utilization(capacity);
    OptionalDouble racks =
        runs.stream()
            .filter(run -> run.finished && run.job.pods() > 1)
            .mapToInt(run -> run.racks)
            .average();
    return new Figures(
        name,
        utilization.stream().mapToDouble(share -> share).average().orElseThrow(),
        Waits.of(runs),
        queues.stream().mapToDouble(OfQueue::belowGuarantee).average().orElseThrow(),
        evictionsOf(runs),
        lostWorkOf(runs, resource),
        racks.isPresent() ? racks.getAsDouble() : null,
        queues,
        bySize.entrySet().stream()
            .map(it -> new OfSize(Resources.format(resource, it.getKey()), Waits.of(it.getValue())))
            .toList(),
        utilization);
  }

  /** The next power of two: of GPUs, of cores or of bytes. */
  private static long sizeClassOf(Job job, String resource) {
    long unit = resource.equals(Resources.CPU) ? 1_000 : 1;
    long units = (job.sizeIn(resource) + unit - 1) / unit;
    return unit * (units <= 1 ? units : Long.highestOneBit(units - 1) * 2);
  }

  private static int evictionsOf(List<Run> runs) {
    return runs.stream().mapToInt(run -> run.attempts - 1).sum();
  }

  private static double lostWorkOf(List<Run> runs, String resource) {
    double done =
        runs.stream()
            .filter(run -> run.finished)
            .mapToDouble(
                run -> (double) run.job.sizeIn(resource) * (double) run.job.durationSeconds())
            .sum();
    return done == 0
        ? 0
        : runs.stream()
                .mapToDouble(run -> (double) run.job.sizeIn(resource) * (double) run.lostSeconds)
                .sum()
            / done;
  }
}
