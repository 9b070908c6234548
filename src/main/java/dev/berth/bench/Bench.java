package dev.berth.bench;

import dev.berth.sandbox.Programs;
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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Runs the scenarios. The contenders take turns, so that noise meets them all. */
public final class Bench {
  static final String OTHERS = "others";

  private final Programs programs;
  private final Settings settings;
  private final Site site;
  private final Consumer<String> progress;
  private final Consumer<List<Result>> results;

  private Bench(
      Programs programs,
      Settings settings,
      Site site,
      Consumer<String> progress,
      Consumer<List<Result>> results) {
    this.programs = programs;
    this.settings = settings;
    this.site = site;
    this.progress = progress;
    this.results = results;
  }

  /** {@code results} is given those of each scenario as soon as it is over. */
  public static void run(
      Programs programs,
      Settings settings,
      Consumer<String> progress,
      Consumer<List<Result>> results) {
    boolean interleavedFirst = settings.scenarios().contains(Scenario.INTERLEAVED);
    try (Site site = Site.start(programs, settings, interleavedFirst, progress)) {
      new Bench(programs, settings, site, progress, results).run();
    }
  }

  private void run() {
    Set<Scenario> scenarios = settings.scenarios();
    if (scenarios.contains(Scenario.INTERLEAVED)) {
      compare(
          Scenario.INTERLEAVED,
          List.of(Contender.STOCK, Contender.AFFINITY, Contender.BERTH),
          settings.jobs(),
          1);
      if (scenarios.size() > 1) {
        site.createNodes(false);
      }
    }
    if (scenarios.contains(Scenario.EMPTY)) {
      compare(Scenario.EMPTY, List.of(Contender.values()), settings.jobs(), 1);
    }
    if (scenarios.contains(Scenario.FRAGMENTED)) {
      fragmented();
    }
    if (scenarios.contains(Scenario.DEVICES)) {
      withDevices();
    }
    List<Scenario> backlogs =
        Stream.of(Scenario.BACKLOG, Scenario.CROWDED).filter(scenarios::contains).toList();
    if (!backlogs.isEmpty()) {
      behindBacklogs(backlogs);
    }
    Neighbours neighbours = new Neighbours(settings, site, progress);
    if (scenarios.contains(Scenario.COSTLY)) {
      results.accept(neighbours.besideCostlyInput());
    }
    if (scenarios.contains(Scenario.RECLAIM)) {
      results.accept(neighbours.reclaim());
    }
  }

  /** The second sandbox gets the backlog, since more of the first Berth's code may be compiled. */
  private void behindBacklogs(List<Scenario> scenarios) {
    try (Site second = Site.start(programs, settings, false, progress)) {
      Backlog backlog = new Backlog(settings, site, second, progress);
      for (int i = 0; i < scenarios.size(); i++) {
        if (i > 0) {
          backlog.remove();
        }
        results.accept(backlog.measure(scenarios.get(i)));
      }
    }
  }

  private void compare(
      Scenario scenario, List<Contender> contenders, int jobs, double fewestRacks) {
    Map<Contender, List<Round>> played = new EnumMap<>(Contender.class);
    for (int repeat = 1; repeat <= settings.repeats(); repeat++) {
      for (Contender contender : contenders) {
        played
            .computeIfAbsent(contender, unused -> new ArrayList<>())
            .add(
                site.play(
                    stage(scenario, repeat),
                    contender,
                    jobs,
                    Churn::none,
                    scenario == Scenario.DEVICES ? Gpus::claiming : UnaryOperator.identity()));
      }
    }
    results.accept(
        played.entrySet().stream()
            .map(it -> Result.of(scenario, it.getKey().title(), fewestRacks, it.getValue()))
            .toList());
  }

  private void withDevices() {
    if (!site.hasDevices()) {
      throw new SandboxException("the scenario devices needs Kubernetes 1.34 or later");
    }
    progress.accept("Publishing the GPUs");
    Gpus.publish(site.writer, site.nodes());
    site.play("Warm-up", Contender.GANGS, settings.jobs(), Churn::none, Gpus::claiming);
    compare(Scenario.DEVICES, List.of(Contender.STOCK, Contender.GANGS), settings.jobs(), 1);
    Gpus.withdraw(site.writer, site.nodes());
  }

  private void fragmented() {
    progress.accept("Filling the nodes");
    Random random = new Random(1);
    Map<String, Integer> fitByRack = new HashMap<>();
    List<Pod> filling = new ArrayList<>();
    for (Node node : site.nodes()) {
      String name = node.getMetadata().getName();
      int cores = (int) Math.round(Settings.NODE_CORES * random.nextDouble(0.4, 1));
      filling.add(BenchPods.bound("on-" + name, cores, name));
      fitByRack.merge(
          Racks.rackOf(name), (Settings.NODE_CORES - cores) / Settings.POD_CORES, Integer::sum);
    }
    site.writer.each(filling, pod -> site.writer.createPod(OTHERS, pod));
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
    site.writer.empty(OTHERS);
  }

  private String stage(Scenario scenario, int repeat) {
    return "%s %d/%d"
        .formatted(scenario.name().toLowerCase(Locale.ROOT), repeat, settings.repeats());
  }
}
