package dev.berth.bench;

import dev.berth.sandbox.Programs;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the scenarios on one sandbox. The contenders take turns, so that noise meets them all. */
public final class Bench {
  static final String OTHERS = "others";

  /** Java takes some thousands of pods to compile Berth's code. */
  private static final int WARM_UP_PODS = 2_500;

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
      Rig rig = new Rig(sandbox, settings.bare());
      try (Rounds rounds = new Rounds(rig, writer, sandbox.client(), settings.bare())) {
        new Bench(settings, rig, writer, rounds, progress, results).run();
      }
    }
  }

  private void run() {
    writer.each(
        List.of(OTHERS, Neighbours.NAMESPACE),
        name -> writer.create("api/v1/namespaces", Map.of("metadata", Map.of("name", name))));
    Set<Scenario> scenarios = settings.scenarios();
    boolean interleavedFirst = scenarios.contains(Scenario.INTERLEAVED);
    createNodes(interleavedFirst);
    play("Warm-up", Contender.STOCK, 1 + settings.jobs() / 5);
    // A run with few jobs is for trying the benchmark out.
    int warmUps =
        Math.min(settings.jobs() / 2, 1 + WARM_UP_PODS / (settings.jobs() * Settings.JOB_SIZE));
    for (int round = 0; round < warmUps; round++) {
      play("Warm-up", round % 2 == 0 ? Contender.GANGS : Contender.BERTH, settings.jobs());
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
    Neighbours neighbours = new Neighbours(settings, rig, writer, rounds, nodes, progress);
    Stream.of(Scenario.BACKLOG, Scenario.CROWDED)
        .filter(scenarios::contains)
        .map(neighbours::behindABacklog)
        .forEach(results);
    if (scenarios.contains(Scenario.COSTLY)) {
      results.accept(neighbours.besideCostlyInput());
    }
    if (scenarios.contains(Scenario.RECLAIM)) {
      results.accept(neighbours.reclaim());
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
            .add(play(stage(scenario, repeat), contender, jobs));
      }
    }
    results.accept(
        played.entrySet().stream()
            .map(it -> Result.of(scenario, it.getKey().title(), fewestRacks, it.getValue()))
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
    writer.empty(OTHERS);
  }

  private String stage(Scenario scenario, int repeat) {
    return "%s %d/%d"
        .formatted(scenario.name().toLowerCase(Locale.ROOT), repeat, settings.repeats());
  }

  private Round play(String stage, Contender contender, int jobs) {
    Round round = rounds.play(contender, jobs, Churn::none);
    progress.accept(
        "%s, %s: %d pods a second"
            .formatted(stage, contender.title(), Math.round(round.podsPerSecond())));
    return round;
  }
}
