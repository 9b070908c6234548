package dev.berth.bench;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Bursts behind another tenant's backlog. A machine's speed drifts in the time that a backlog takes
 * to come and go, so two sandboxes take turns: one has the backlog, and the other has none.
 */
record Backlog(Settings settings, Site without, Site with, Consumer<String> progress) {
  private static final int CHANGING_PODS = 20;

  List<Result> measure(Scenario scenario) {
    Supplier<Churn> churnWithout = churnOn(without);
    Supplier<Churn> churnWith = churnOn(with);
    String title = submit(scenario == Scenario.CROWDED) + " waiting";
    List<Round> alone = new ArrayList<>();
    List<Round> behind = new ArrayList<>();
    for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
      String turn = " %d/%d".formatted(repeat, settings.repeats());
      behind.add(without.pausedFor(() -> burst(with, title + turn, churnWith)));
      alone.add(with.pausedFor(() -> burst(without, "no backlog" + turn, churnWithout)));
    }
    without.writer.empty(Bench.OTHERS);
    return List.of(
        Result.of(scenario, "no backlog", 1, alone), Result.of(scenario, title, 1, behind));
  }

  /** Leaves the sandbox that had the backlog as it was. */
  void remove() {
    with.leave(Neighbours.NAMESPACE);
    with.writer.empty(Bench.OTHERS);
  }

  private Round burst(Site site, String stage, Supplier<Churn> churn) {
    return site.play(stage, Contender.GANGS, settings.jobs(), churn);
  }

  private static Supplier<Churn> churnOn(Site site) {
    site.rig.use(Contender.GANGS);
    List<Pod> changing =
        IntStream.range(0, CHANGING_PODS)
            .mapToObj(
                i ->
                    BenchPods.bound(
                        "changing-" + i, 1, site.nodes().get(i).getMetadata().getName()))
            .toList();
    site.writer.each(changing, pod -> site.writer.createPod(Bench.OTHERS, pod));
    return () -> Churn.of(site.writer, Bench.OTHERS, changing);
  }

  /**
   * One gang runs, and leaves the others no room under the maximum, or on the nodes that they
   * select. Returns how many pods wait.
   */
  private int submit(boolean crowded) {
    with.createQueue(
        Neighbours.NAMESPACE,
        crowded ? Map.of() : Map.of("max", Map.of("cpu", Settings.POD_CORES * Settings.JOB_SIZE)));
    int jobs = 1 + (settings.backlog() + Settings.JOB_SIZE - 1) / Settings.JOB_SIZE;
    progress.accept("Submitting a backlog of %d Jobs".formatted(jobs));
    with.writer.each(
        IntStream.range(0, jobs)
            .mapToObj(job -> BenchPods.template("waiting-" + job, Contender.GANGS))
            .toList(),
        pod ->
            with.writer.createJob(
                Neighbours.NAMESPACE,
                BenchPods.job(crowded ? BenchPods.inPool(pod) : pod, Settings.JOB_SIZE)));
    with.writer.awaitPods(Neighbours.NAMESPACE, jobs * Settings.JOB_SIZE);
    return (jobs - 1) * Settings.JOB_SIZE;
  }
}
