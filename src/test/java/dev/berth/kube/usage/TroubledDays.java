package dev.berth.kube.usage;

import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.core.plan.Planner;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageReport;
import dev.berth.core.usage.meter.Journal;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.StoreException;
import dev.berth.kube.usage.TrueUsage.Figure;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Referee;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Agenda;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * Days of a busy simulated cluster, in which Berth is replaced every four hours: after a crash, a
 * clean stop, a fault of its planner, or a failover whose old leader writes late. One answer of the
 * store in twenty is lost, and each day it is down for an hour.
 */
final class TroubledDays implements Referee {
  private static final List<String> NAMESPACES = List.of("vision", "speech", "search", "ann", "bo");

  private final Random random;
  private final Simulation simulation;
  private final InMemoryRecordStore store = new InMemoryRecordStore();
  private final Map<Workload, Integer> deleteAtMinute = new HashMap<>();
  private World world;
  private ApiServer api;
  private TrueUsage truth;
  private Journal journal = new Journal();
  private UsageKeeper keeper;
  private int stops;

  TroubledDays(long seed) {
    random = new Random(seed);
    simulation =
        Simulation.seeded(
            seed,
            (its, server, binding) -> {
              world = its;
              api = server;
              truth = new TrueUsage(api, Agenda.START, List.of(GPU, "cpu"));
              return this;
            });
  }

  TroubledDays play(int days) {
    simulation
        .add(Nodes.named("gpu", 4).gpus(8).cpu(64))
        .apply(Queue.named("ai"))
        .apply(team("vision", 10).under("ai"))
        .apply(team("speech", 10).under("ai"))
        .apply(team("search", 10));
    for (int minute = 0; minute < days * 24 * 60; minute++) {
      changeDemand(minute);
      store.failWith(minute % (24 * 60) / 60 == 13 ? "the store is down" : null);
      Duration part = Duration.ofMillis(random.nextInt(60_000));
      simulation.runFor(part);
      if (minute % 240 == 200) {
        simulation.restart();
      }
      simulation.runFor(Duration.ofMinutes(1).minus(part));
    }
    truth.look(world.now());
    return this;
  }

  private static Queue team(String name, int gpus) {
    return Queue.named(name).guarantee(GPU, gpus).guarantee("cpu", 6000L * gpus);
  }

  private void changeDemand(int minute) {
    if (random.nextInt(9) == 0) {
      Workload job =
          Workload.job(NAMESPACES.get(random.nextInt(5)), "job" + minute, 1 + random.nextInt(3))
              .gpus(1 + random.nextInt(4))
              .cpu(1 + random.nextInt(24))
              .runsFor(Duration.ofSeconds(120 + random.nextInt(7200)));
      simulation.submit(job);
      deleteAtMinute.put(job, minute + 240);
    }
    deleteAtMinute.keySet().stream()
        .filter(job -> deleteAtMinute.get(job) == minute)
        .toList()
        .forEach(
            job -> {
              simulation.delete(job);
              deleteAtMinute.remove(job);
            });
    if (minute % (24 * 60) == 700) {
      simulation.apply(team("search", 6 + random.nextInt(7)));
    }
  }

  @Override
  public void started(Planner planner) {
    UnreliableStore way = new UnreliableStore(store);
    way.losesAnswer = () -> random.nextInt(20) == 0;
    keeper =
        new UsageKeeper(
            journal, way, new RecordHealth("berth"), world.agenda(), Authority.SOLE, all -> {});
    planner.meter(keeper::observe);
    keep(keeper);
  }

  private void keep(UsageKeeper own) {
    if (own.equals(keeper)) {
      attempt(own::keep);
      world.agenda().after(own.period(), () -> keep(own));
    }
  }

  @Override
  public void stopped() {
    UsageKeeper old = keeper;
    keeper = null;
    switch (stops++ % 5) {
      case 1 -> {
        old.close();
        world.agenda().after(Duration.ofMillis(random.nextInt(40_000)), () -> attempt(old::flush));
      }
      case 3 -> attempt(old::flush);
      case 4 -> {
        old.close();
        return;
      }
      default -> {}
    }
    journal = new Journal();
  }

  @Override
  public void stepped() {
    if (api.lastWrite().equals(world.now())) {
      truth.look(world.now());
    }
  }

  private interface Call {
    void run() throws StoreException;
  }

  private static void attempt(Call call) {
    try {
      call.run();
    } catch (StoreException triedAgainLater) {
      // As Keepers does.
    }
  }

  UsageReport report(UsageQuery.By by) {
    return keeper.source().report(new UsageQuery(new Span(Agenda.START, world.now()), by));
  }

  /** For each measure, the largest error in percent of any queue's, namespace's or partition's. */
  Map<String, Double> worstErrors() {
    Map<Figure, Double> reported = new HashMap<>();
    for (UsageQuery.By by : UsageQuery.By.values()) {
      for (UsageReport.Row row : report(by).rows()) {
        String kind = by.name().toLowerCase(Locale.ROOT);
        byMeasure(row.hours())
            .forEach(
                (what, it) -> reported.put(new Figure(kind, row.name(), row.resource(), what), it));
      }
    }
    Set<Figure> figures = new HashSet<>(reported.keySet());
    figures.addAll(truth.sums().keySet());
    Map<String, Double> worst = new TreeMap<>();
    for (Figure figure : figures) {
      double wanted = truth.sums().getOrDefault(figure, 0.0);
      double error = Math.abs(reported.getOrDefault(figure, 0.0) - wanted);
      worst.merge(figure.measure(), 100 * error / Math.max(wanted, 1e-6), Math::max);
    }
    return worst;
  }

  private static Map<String, Double> byMeasure(Hours it) {
    return Map.of(
        "entitled", it.entitled(),
        "borrowed", it.borrowed(),
        "lent", it.lent(),
        "lost", it.lost(),
        "waited", it.waited(),
        "guaranteed", it.guaranteed());
  }

  int stops() {
    return stops;
  }

  int evictions() {
    return truth.evictions;
  }

  double writesASecond() {
    return (double) store.writes() / Duration.between(Agenda.START, world.now()).toSeconds();
  }
}
