package dev.berth.bench;

import dev.berth.core.model.Keys;
import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs the scenarios on one sandbox. The contenders take turns, so that noise meets them all. */
public final class Bench {
  private static final String OTHERS = "others";
  private static final String BACKLOG = "backlog";
  private static final int CHANGING_PODS = 20;
  private static final Duration BEHIND_UNGATED = Duration.ofMinutes(3);

  /** Java takes some thousands of pods to compile Berth's code. */
  private static final List<Contender> WARM_UP =
      List.of(
          Contender.STOCK,
          Contender.AFFINITY,
          Contender.BERTH,
          Contender.GANGS,
          Contender.GATED,
          Contender.BERTH,
          Contender.BERTH,
          Contender.BERTH);

  private final Settings settings;
  private final Rig rig;
  private final Writer writer;
  private final Rounds rounds;
  private final Consumer<String> progress;
  private final Consumer<List<Result>> results;
  private List<Node> nodes = List.of();

  private Bench(
      Settings settings,
      Rig rig,
      Writer writer,
      Rounds rounds,
      Consumer<String> progress,
      Consumer<List<Result>> results) {
    this.settings = settings;
    this.rig = rig;
    this.writer = writer;
    this.rounds = rounds;
    this.progress = progress;
    this.results = results;
  }

  /** {@code results} is given those of each scenario as soon as it is over. */
  public static void run(
      Programs programs,
      Settings settings,
      Consumer<String> progress,
      Consumer<List<Result>> results) {
    progress.accept("Starting a control plane, Berth and two schedulers on loopback");
    try (Sandbox sandbox = Sandbox.start(programs);
        Writer writer = new Writer(sandbox.client())) {
      Rig rig = new Rig(sandbox);
      try (Rounds rounds = new Rounds(rig, writer, sandbox.client())) {
        new Bench(settings, rig, writer, rounds, progress, results).run();
      }
    }
  }

  private void run() {
    writer.each(
        List.of(OTHERS, BACKLOG),
        name -> writer.create("api/v1/namespaces", Map.of("metadata", Map.of("name", name))));
    Set<Scenario> scenarios = settings.scenarios();
    boolean interleavedFirst = scenarios.contains(Scenario.INTERLEAVED);
    createNodes(interleavedFirst);
    for (Contender contender : WARM_UP) {
      play(
          "Warm-up",
          contender,
          contender.usesBerth() ? settings.jobs() : 1 + settings.jobs() / 5,
          Churn::none);
    }
    if (interleavedFirst) {
      compare(
          Scenario.INTERLEAVED,
          List.of(Contender.STOCK, Contender.AFFINITY, Contender.BERTH),
          settings.jobs(),
          1);
      if (scenarios.size() > 1) {
        createNodes(false);
      }
    }
    if (scenarios.contains(Scenario.EMPTY)) {
      compare(Scenario.EMPTY, List.of(Contender.values()), settings.jobs(), 1);
    }
    if (scenarios.contains(Scenario.FRAGMENTED)) {
      fragmented();
    }
    if (scenarios.contains(Scenario.BACKLOG)) {
      backlog();
    }
  }

  private void createNodes(boolean interleaved) {
    progress.accept("Creating %d nodes".formatted(settings.nodes()));
    writer.each(nodes, node -> writer.delete("api/v1/nodes/" + node.getMetadata().getName()));
    nodes = Racks.nodes(settings, interleaved);
    writer.each(nodes, node -> writer.create("api/v1/nodes", node));
  }

  private void compare(
      Scenario scenario, List<Contender> contenders, int jobs, double fewestRacks) {
    Map<Contender, List<Round>> played = new EnumMap<>(Contender.class);
    for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
      for (Contender contender : contenders) {
        played
            .computeIfAbsent(contender, unused -> new ArrayList<>())
            .add(play(stage(scenario, repeat), contender, jobs, Churn::none));
      }
    }
    results.accept(
        played.entrySet().stream()
            .map(it -> Result.of(scenario, it.getKey().title(), jobs, fewestRacks, it.getValue()))
            .toList());
  }

  private void fragmented() {
    progress.accept("Filling the nodes");
    Random random = new Random(1);
    Map<String, Integer> fitByRack = new HashMap<>();
    List<Pod> filling = new ArrayList<>();
    for (Node node : nodes) {
      String name = node.getMetadata().getName();
      int cores = (int) Math.round(Settings.NODE_CORES * random.nextDouble(0.4, 1));
      filling.add(BenchPods.bound("on-" + name, cores, name));
      fitByRack.merge(
          Racks.rackOf(name), (Settings.NODE_CORES - cores) / Settings.POD_CORES, Integer::sum);
    }
    writer.each(filling, pod -> writer.createPod(OTHERS, pod));
    int fit = fitByRack.values().stream().mapToInt(pods -> pods).sum();
    int jobs = Math.min(settings.jobs(), fit * 4 / 5 / Settings.JOB_SIZE);
    if (jobs == 0) {
      throw new SandboxException(
          "%d nodes that are 70%% full have no room for a job".formatted(settings.nodes()));
    }
    compare(
        Scenario.FRAGMENTED,
        List.of(Contender.STOCK, Contender.BERTH, Contender.GANGS),
        jobs,
        Racks.fewestPerJob(fitByRack.values(), jobs));
    writer.deletePods(OTHERS, filling);
  }

  private void backlog() {
    List<Pod> changing =
        IntStream.range(0, CHANGING_PODS)
            .mapToObj(
                i -> BenchPods.bound("changing-" + i, 1, nodes.get(i).getMetadata().getName()))
            .toList();
    writer.each(changing, pod -> writer.createPod(OTHERS, pod));
    Supplier<Churn> churn = () -> Churn.of(writer, OTHERS, changing);
    Result without = behind("no backlog", churn);

    progress.accept("Creating a backlog of %d gated pods".formatted(settings.backlog()));
    // The maximum has room for one pod, so that the others are ranked and refused, not left out.
    Map<String, Object> queue =
        Map.of(
            "apiVersion",
            "berth.dev/v1alpha1",
            "kind",
            "Queue",
            "metadata",
            Map.of("name", BACKLOG),
            "spec",
            Map.of("namespaces", List.of(BACKLOG), "max", Map.of("cpu", Settings.POD_CORES)));
    writer.each(List.of(queue), it -> writer.create("apis/berth.dev/v1alpha1/queues", it));
    rig.settle();
    List<Pod> waiting =
        IntStream.rangeClosed(0, settings.backlog())
            .mapToObj(
                i ->
                    BenchPods.member(
                        "waiting-" + i / Settings.JOB_SIZE, "waiting-" + i, Contender.GATED))
            .toList();
    writer.each(waiting, pod -> writer.createPod(BACKLOG, pod));
    Result gated = behind(settings.backlog() + " gated", churn);

    progress.accept("Removing the gates");
    rig.stopSchedulers();
    Map<String, Object> lift =
        Map.of(
            "spec",
            Map.of("schedulingGates", List.of(Map.of("name", Keys.GATE, "$patch", "delete"))));
    writer.each(waiting, pod -> writer.patchPod(BACKLOG, pod.getMetadata().getName(), lift));
    Round ungated = rounds.playFor(BEHIND_UNGATED, settings.jobs(), churn);
    results.accept(
        List.of(
            without,
            gated,
            Result.of(
                Scenario.BACKLOG,
                settings.backlog() + " ungated",
                settings.jobs(),
                1,
                List.of(ungated))));
  }

  private Result behind(String title, Supplier<Churn> churn) {
    List<Round> played =
        IntStream.rangeClosed(1, settings.repeats())
            .mapToObj(
                repeat ->
                    play(
                        stage(Scenario.BACKLOG, repeat) + ", " + title,
                        Contender.BERTH,
                        settings.jobs(),
                        churn))
            .toList();
    return Result.of(Scenario.BACKLOG, title, settings.jobs(), 1, played);
  }

  private String stage(Scenario scenario, int repeat) {
    return "%s %d/%d"
        .formatted(scenario.name().toLowerCase(Locale.ROOT), repeat, settings.repeats());
  }

  private Round play(String stage, Contender contender, int jobs, Supplier<Churn> beside) {
    Round round = rounds.play(contender, jobs, beside);
    progress.accept(
        "%s, %s: %d pods a second"
            .formatted(stage, contender.title(), Math.round(round.podsPerSecond())));
    return round;
  }
}
