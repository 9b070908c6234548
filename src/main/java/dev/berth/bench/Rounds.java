package dev.berth.bench;

import static java.util.Objects.requireNonNull;

import dev.berth.bench.Bindings.Binding;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Submits jobs, measures how they are bound, and removes them again. */
final class Rounds implements AutoCloseable {
  static final String NAMESPACE = "default";

  private static final int SENT_ALONE = 15;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Rig rig;
  private final Writer writer;
  private final Bindings bindings;
  private final boolean bare;
  private final Map<String, Long> sentAt = new ConcurrentHashMap<>();
  private int named;

  Rounds(Rig rig, Writer writer, KubernetesClient client, boolean bare) {
    this.rig = rig;
    this.writer = writer;
    this.bare = bare;
    bindings = new Bindings(client, NAMESPACE);
  }

  /** One burst. {@code beside} runs during it, until what it returns is closed. */
  Round play(Contender contender, int jobs, Supplier<Churn> beside, UnaryOperator<Pod> shape) {
    rig.use(contender);
    // These also show that the scheduler and Berth have caught up.
    Contender single = contender == Contender.GANGS ? Contender.BERTH : contender;
    double alone =
        percentile(
            latenciesOf(
                oneByOne(SENT_ALONE, () -> false, name -> BenchPods.template(name, single))),
            50);
    writer.empty(NAMESPACE);
    List<Pod> templates =
        IntStream.range(0, jobs)
            .mapToObj(job -> shape.apply(BenchPods.template("job-" + named++, contender)))
            .toList();
    return measure(
        alone,
        () -> {
          Churn churn = beside.get();
          try (churn) {
            return submit(templates, Settings.JOB_SIZE);
          }
        });
  }

  /**
   * Jobs of one pod, each sent once the last is bound: at least so many, and more while {@code
   * goOn} holds.
   */
  Round playOneByOne(int least, BooleanSupplier goOn, Function<String, Pod> template) {
    return measure(0, () -> oneByOne(least, goOn, template));
  }

  private List<Binding> oneByOne(int least, BooleanSupplier goOn, Function<String, Pod> template) {
    List<Binding> bound = new ArrayList<>();
    while (bound.size() < least || goOn.getAsBoolean()) {
      bound.addAll(submit(List.of(template.apply("alone-" + named++)), 1));
    }
    return bound;
  }

  /** Returns once every pod is bound. */
  private List<Binding> submit(List<Pod> templates, int podsOfEach) {
    List<Pod> objects =
        bare
            ? templates.stream()
                .flatMap(template -> BenchPods.copies(template, podsOfEach).stream())
                .toList()
            : templates;
    writer.each(
        objects,
        pod -> {
          sentAt.putIfAbsent(BenchPods.jobOf(pod), System.nanoTime());
          if (bare) {
            writer.createPod(NAMESPACE, pod);
          } else {
            writer.createJob(NAMESPACE, BenchPods.job(pod, podsOfEach));
          }
        });
    List<Binding> bound =
        bindings.await(
            templates.stream().map(BenchPods::jobOf).toList(),
            podsOfEach,
            System.nanoTime() + PATIENCE.toNanos());
    if (bound.size() < templates.size() * podsOfEach) {
      throw new SandboxException(
          "only %d of %d pods were bound in %d minutes. The scheduler's log ends:%n%s"
              .formatted(
                  bound.size(),
                  templates.size() * podsOfEach,
                  PATIENCE.toMinutes(),
                  rig.scheduler().logTail(10)));
    }
    return bound;
  }

  private Round measure(double aloneMillis, Supplier<List<Binding>> load) {
    rig.settle();
    Rig.Counters before = rig.counters();
    Map<String, Duration> cpuBefore = rig.cpu();
    long ownWrites = -writer.writes();
    long start = System.nanoTime();
    List<Binding> bound = load.get();
    long end = bound.stream().mapToLong(Binding::atNanos).max().orElseThrow();
    // Events are written after the bindings.
    rig.settle();
    Rig.Counters after = rig.counters();
    ownWrites += writer.writes();
    writer.empty(NAMESPACE);

    double perPod = 1.0 / bound.size();
    Map<String, Double> cpu = new LinkedHashMap<>();
    after
        .cpu()
        .forEach(
            (process, time) ->
                cpu.put(
                    process,
                    time.minus(requireNonNull(cpuBefore.get(process))).toMillis() * perPod));
    double[] latencies = latenciesOf(bound);
    return new Round(
        bound.size(),
        (end - start) / 1e9,
        aloneMillis > 0 ? aloneMillis : percentile(latencies, 50),
        percentile(latencies, 50),
        percentile(latencies, 99),
        cpu,
        (after.writes() - before.writes() - (double) ownWrites) * perPod,
        (after.berthWrites() - before.berthWrites()) * perPod,
        racksPerJob(bound));
  }

  /** From the submission of its job, in order. */
  private double[] latenciesOf(List<Binding> bound) {
    return bound.stream()
        .mapToDouble(pod -> (pod.atNanos() - requireNonNull(sentAt.get(pod.job()))) / 1e6)
        .sorted()
        .toArray();
  }

  private static double percentile(double[] sorted, int percent) {
    return sorted[sorted.length * percent / 100];
  }

  private static double racksPerJob(List<Binding> bound) {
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
