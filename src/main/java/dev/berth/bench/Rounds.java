package dev.berth.bench;

import static java.util.Objects.requireNonNull;

import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Plays one burst of jobs, measures it, and removes its pods again. */
final class Rounds implements AutoCloseable {
  private static final String NAMESPACE = "default";
  private static final int SENT_ALONE = 15;
  private static final int SENT_ALONE_WHEN_SLOW = 3;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Rig rig;
  private final Writer writer;
  private final Bindings bindings;
  private int played;

  Rounds(Rig rig, Writer writer, KubernetesClient client) {
    this.rig = rig;
    this.writer = writer;
    bindings = new Bindings(client, NAMESPACE);
  }

  /**
   * Every pod must be bound. {@code beside} runs during the burst, until what it returns is closed.
   */
  Round play(Contender contender, int jobs, Supplier<Churn> beside) {
    rig.use(contender);
    Round round = measure(contender, jobs, aloneMillis(contender, SENT_ALONE), PATIENCE, beside);
    if (round.pods() < jobs * Settings.JOB_SIZE) {
      throw new SandboxException(
          "%s bound only %d of %d pods in %d minutes"
              .formatted(
                  contender.title(), round.pods(), jobs * Settings.JOB_SIZE, PATIENCE.toMinutes()));
    }
    return round;
  }

  /** Counts what Berth gets bound in this time. */
  Round playFor(Duration time, int jobs, Supplier<Churn> beside) {
    rig.use(Contender.BERTH);
    rig.settle();
    return measure(
        Contender.BERTH, jobs, aloneMillis(Contender.BERTH, SENT_ALONE_WHEN_SLOW), time, beside);
  }

  /** This also shows that the scheduler and Berth have caught up. */
  private double aloneMillis(Contender contender, int sent) {
    Contender single = contender == Contender.GANGS ? Contender.BERTH : contender;
    List<Pod> pods =
        IntStream.range(0, sent)
            .mapToObj(i -> "alone-" + played + "-" + i)
            .map(name -> BenchPods.member(name, name, single))
            .toList();
    List<Double> millis = new ArrayList<>();
    for (Pod pod : pods) {
      String name = pod.getMetadata().getName();
      long start = System.nanoTime();
      writer.each(List.of(pod), it -> writer.createPod(NAMESPACE, it));
      Bindings.Binding binding =
          bindings.await(List.of(name), start + PATIENCE.toNanos()).get(name);
      if (binding == null) {
        throw new SandboxException(
            "%s did not bind a pod in %d minutes. Its log ends:%n%s"
                .formatted(contender.title(), PATIENCE.toMinutes(), rig.scheduler().logTail(10)));
      }
      millis.add((binding.atNanos() - start) / 1e6);
      if (millis.size() == 1) {
        rig.settle();
      }
    }
    writer.deletePods(NAMESPACE, pods);
    return Spread.of(millis, time -> time).median();
  }

  private Round measure(
      Contender contender, int jobs, double aloneMillis, Duration limit, Supplier<Churn> beside) {
    int round = played++;
    List<Pod> pods =
        IntStream.range(0, jobs)
            .mapToObj(job -> BenchPods.job("job-" + round + "-" + job, contender))
            .flatMap(List::stream)
            .toList();
    Map<String, Long> sentAt = new ConcurrentHashMap<>();
    rig.settle();
    Rig.Counters before = rig.counters();
    Map<String, Duration> cpuBefore = rig.cpu();
    long ownWrites = -writer.writes();
    long start = System.nanoTime();
    Map<String, Bindings.Binding> bound;
    Churn churn = beside.get();
    try (churn) {
      writer.each(
          pods,
          pod -> {
            sentAt.put(pod.getMetadata().getName(), System.nanoTime());
            writer.createPod(NAMESPACE, pod);
          });
      bound =
          bindings.await(
              pods.stream().map(pod -> pod.getMetadata().getName()).toList(),
              start + limit.toNanos());
    }
    long end =
        bound.size() < pods.size()
            ? System.nanoTime()
            : bound.values().stream().mapToLong(Bindings.Binding::atNanos).max().orElseThrow();
    if (bound.size() == pods.size()) {
      // Events are written after the bindings.
      rig.settle();
    }
    Rig.Counters after = rig.counters();
    ownWrites += writer.writes();
    writer.deletePods(NAMESPACE, pods);

    double perPod = bound.isEmpty() ? 0 : 1.0 / bound.size();
    Map<String, Double> cpu = new LinkedHashMap<>();
    after
        .cpu()
        .forEach(
            (process, time) ->
                cpu.put(
                    process,
                    time.minus(requireNonNull(cpuBefore.get(process))).toMillis() * perPod));
    double[] latencies =
        bound.entrySet().stream()
            .mapToDouble(
                it -> (it.getValue().atNanos() - requireNonNull(sentAt.get(it.getKey()))) / 1e6)
            .sorted()
            .toArray();
    return new Round(
        bound.size(),
        (end - start) / 1e9,
        aloneMillis,
        percentile(latencies, 50),
        percentile(latencies, 99),
        cpu,
        (after.writes() - before.writes() - (double) ownWrites) * perPod,
        (after.berthWrites() - before.berthWrites()) * perPod,
        racksPerJob(bound.values()));
  }

  private static double percentile(double[] sorted, int percent) {
    return sorted.length == 0 ? 0 : sorted[sorted.length * percent / 100];
  }

  private static double racksPerJob(Collection<Bindings.Binding> bound) {
    Map<String, Set<String>> racks = new HashMap<>();
    bound.forEach(
        pod ->
            racks.computeIfAbsent(pod.job(), job -> new HashSet<>()).add(Racks.rackOf(pod.node())));
    return racks.values().stream().mapToInt(Set::size).average().orElse(0);
  }

  @Override
  public void close() {
    bindings.close();
  }
}
