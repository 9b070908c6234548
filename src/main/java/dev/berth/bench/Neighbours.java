package dev.berth.bench;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The scenarios in which another tenant's work is in the way. */
final class Neighbours {
  static final String NAMESPACE = "neighbour";

  private static final int CHANGING_PODS = 20;
  private static final int SENT_ALONE = 12;
  private static final Duration AFTER_COSTLY_INPUT = Duration.ofSeconds(5);

  private final Settings settings;
  private final Rig rig;
  private final Writer writer;
  private final Rounds rounds;
  private final List<Node> nodes;
  private final Consumer<String> progress;

  Neighbours(
      Settings settings,
      Rig rig,
      Writer writer,
      Rounds rounds,
      List<Node> nodes,
      Consumer<String> progress) {
    this.settings = settings;
    this.rig = rig;
    this.writer = writer;
    this.rounds = rounds;
    this.nodes = nodes;
    this.progress = progress;
  }

  /**
   * One gang of the backlog runs, and leaves the others no room under the maximum, or on the nodes
   * that they select.
   */
  List<Result> behindABacklog(Scenario scenario) {
    rig.use(Contender.GANGS);
    boolean crowded = scenario == Scenario.CROWDED;
    queue(
        NAMESPACE,
        crowded ? Map.of() : Map.of("max", Map.of("cpu", Settings.POD_CORES * Settings.JOB_SIZE)));
    List<Pod> changing =
        IntStream.range(0, CHANGING_PODS)
            .mapToObj(
                i -> BenchPods.bound("changing-" + i, 1, nodes.get(i).getMetadata().getName()))
            .toList();
    writer.each(changing, pod -> writer.createPod(Bench.OTHERS, pod));
    Supplier<Churn> churn = () -> Churn.of(writer, Bench.OTHERS, changing);
    List<Round> without = bursts("no backlog", churn);

    int jobs = 1 + (settings.backlog() + Settings.JOB_SIZE - 1) / Settings.JOB_SIZE;
    progress.accept("Submitting a backlog of %d Jobs".formatted(jobs));
    writer.each(
        IntStream.range(0, jobs)
            .mapToObj(job -> BenchPods.template("waiting-" + job, Contender.GANGS))
            .toList(),
        pod ->
            writer.createJob(
                NAMESPACE,
                BenchPods.job(crowded ? BenchPods.inPool(pod) : pod, Settings.JOB_SIZE)));
    writer.awaitPods(NAMESPACE, jobs * Settings.JOB_SIZE);
    String title = (jobs - 1) * Settings.JOB_SIZE + " waiting";
    List<Round> behind = bursts(title, churn);

    leave(NAMESPACE);
    // Berth's code is still being compiled, so the bursts before the backlog alone would flatter
    // it.
    without.addAll(bursts("no backlog again", churn));
    writer.empty(Bench.OTHERS);
    return List.of(
        Result.of(scenario, "no backlog", 1, without), Result.of(scenario, title, 1, behind));
  }

  private List<Round> bursts(String title, Supplier<Churn> churn) {
    List<Round> played = new ArrayList<>();
    for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
      Round round = rounds.play(Contender.GANGS, settings.jobs(), churn);
      progress.accept(
          "%s %d/%d: %d pods a second"
              .formatted(title, repeat, settings.repeats(), Math.round(round.podsPerSecond())));
      played.add(round);
    }
    return played;
  }

  List<Result> besideCostlyInput() {
    rig.use(Contender.BERTH);
    List<Result> results = new ArrayList<>(List.of(beside("nothing", List.of())));
    CostlyPods.of(settings).forEach((title, pods) -> results.add(beside(title, pods)));
    return results;
  }

  private Result beside(String title, List<Pod> costly) {
    progress.accept("Beside " + title);
    queue(NAMESPACE, Map.of());
    // One at a time, as a controller would, and only once the measuring has begun.
    CompletableFuture<Void> begun = new CompletableFuture<>();
    CompletableFuture<Long> submitted =
        begun.thenApplyAsync(
            unused -> {
              costly.forEach(
                  pod -> writer.each(List.of(pod), it -> writer.createPod(NAMESPACE, it)));
              return System.nanoTime();
            });
    Round round =
        rounds.playOneByOne(
            SENT_ALONE,
            () ->
                !submitted.isDone()
                    || System.nanoTime() - submitted.join() < AFTER_COSTLY_INPUT.toNanos(),
            name -> {
              begun.complete(null);
              return BenchPods.small(name);
            });
    leave(NAMESPACE);
    return Result.of(Scenario.COSTLY, title, 1, List.of(round));
  }

  List<Result> reclaim() {
    rig.use(Contender.BERTH);
    queue(NAMESPACE, Map.of());
    queue(
        Rounds.NAMESPACE,
        Map.of("guarantee", Map.of("cpu", Settings.POD_CORES * Settings.JOB_SIZE)));
    writer.each(
        List.of(BenchPods.inPool(BenchPods.template("borrower", Contender.BERTH))),
        pod -> writer.createJob(NAMESPACE, BenchPods.job(pod, Settings.JOB_SIZE)));
    List<Round> played = new ArrayList<>();
    for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
      progress.accept("Reclaim %d/%d".formatted(repeat, settings.repeats()));
      writer.awaitRunning(NAMESPACE, Settings.JOB_SIZE);
      played.add(
          rounds.playOneByOne(
              SENT_ALONE,
              () -> false,
              name -> BenchPods.inPool(BenchPods.template(name, Contender.BERTH))));
    }
    return List.of(Result.of(Scenario.RECLAIM, "owner", 1, played));
  }

  private void queue(String namespace, Map<String, Object> terms) {
    Map<String, Object> spec = new HashMap<>(terms);
    spec.put("namespaces", List.of(namespace));
    Map<String, Object> queue =
        Map.of(
            "apiVersion",
            "berth.dev/v1alpha1",
            "kind",
            "Queue",
            "metadata",
            Map.of("name", "of-" + namespace),
            "spec",
            spec);
    writer.each(List.of(queue), it -> writer.create("apis/berth.dev/v1alpha1/queues", it));
  }

  private void leave(String namespace) {
    writer.empty(namespace);
    writer.each(List.of(namespace), it -> writer.delete("apis/berth.dev/v1alpha1/queues/of-" + it));
  }
}
