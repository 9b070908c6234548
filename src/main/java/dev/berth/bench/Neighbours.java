package dev.berth.bench;

import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The scenarios in which single pods meet another tenant's work. */
final class Neighbours {
  static final String NAMESPACE = "neighbour";

  private static final int SENT_ALONE = 12;
  private static final Duration AFTER_COSTLY_INPUT = Duration.ofSeconds(5);

  private final Settings settings;
  private final Site site;
  private final Writer writer;
  private final Rounds rounds;
  private final Consumer<String> progress;

  Neighbours(Settings settings, Site site, Consumer<String> progress) {
    this.settings = settings;
    this.site = site;
    this.progress = progress;
    writer = site.writer;
    rounds = site.rounds;
  }

  List<Result> besideCostlyInput() {
    site.rig.use(Contender.BERTH);
    List<Result> results = new ArrayList<>(List.of(beside("nothing", List.of())));
    CostlyPods.of(settings).forEach((title, pods) -> results.add(beside(title, pods)));
    return results;
  }

  private Result beside(String title, List<Pod> costly) {
    progress.accept("Beside " + title);
    site.createQueue(NAMESPACE, Map.of());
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
    site.leave(NAMESPACE);
    return Result.of(Scenario.COSTLY, title, 1, List.of(round));
  }

  List<Result> reclaim() {
    site.rig.use(Contender.BERTH);
    site.createQueue(NAMESPACE, Map.of());
    site.createQueue(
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
}
