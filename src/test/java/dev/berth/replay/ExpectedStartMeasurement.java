package dev.berth.replay;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.plan.Copying;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.starts.StartForecast;
import dev.berth.core.whatif.Forecasts;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Replays a trace whose jobs declare their true runtimes. Each job that has to wait asks when it
 * will start, as it is submitted, and the later jobs then arrive as they did.
 */
class ExpectedStartMeasurement {
  private static final String TRACE = "berth.trace";

  /** Only every so many of the steps in which a new job waits have a forecast. */
  private static final int EVERY = Integer.getInteger("berth.starts.every", 1);

  private record Told(long atSeconds, Instant start) {}

  /** Both are from the question. */
  private record Wait(long toldSeconds, long realSeconds) {
    long errorSeconds() {
      return realSeconds - toldSeconds;
    }
  }

  private final Map<Run, Told> open = new LinkedHashMap<>();
  private final List<Wait> waits = new ArrayList<>();
  private final List<Long> forecastMillis = new ArrayList<>();
  private int submitted;
  private int steps;
  private int withoutATime;

  @Test
  @EnabledIfSystemProperty(named = TRACE, matches = ".+")
  void withLaterArrivals() {
    Trace trace = Trace.read(Path.of(System.getProperty(TRACE)));
    Fleet fleet = Fleet.uniform(trace, Integer.getInteger("berth.nodes"), Map.of(), 16);
    Configuration configuration = Configuration.byWork(trace);
    long step = trace.resolutionSeconds();
    Tally tally =
        new Tally(
            Guarantees.of(configuration, trace, fleet), trace.resource(), trace.spanSeconds());
    Replay replay =
        new Replay(trace, fleet, configuration, new Clockwork(step, 0), tally, () -> {});
    replay.runs.forEach(run -> run.declaresRuntime = true);

    replay.run(
        now -> {
          open.entrySet().removeIf(it -> noteIfStarted(it.getKey(), it.getValue(), now));
          askForTheNewJobs(replay, now);
        });

    assertThat(open).isEmpty();
    assertThat(waits).isNotEmpty();
    System.out.printf("%d jobs were given a time, and %d none%n", waits.size(), withoutATime);
    share("within a step of " + step + " s", it -> Math.abs(it.errorSeconds()) <= step);
    share("within 10 minutes", it -> Math.abs(it.errorSeconds()) <= 600);
    share("more than a step later than told", it -> it.errorSeconds() > step);
    share("more than a step earlier than told", it -> it.errorSeconds() < -step);
    spread("wait, s", waits.stream().map(Wait::realSeconds).toList());
    spread("error, s", waits.stream().map(it -> Math.abs(it.errorSeconds())).toList());
    spread("forecast, ms of cpu", forecastMillis);
  }

  private void askForTheNewJobs(Replay replay, long now) {
    List<Run> waiting = new ArrayList<>();
    for (; submitted < replay.runs.size() && replay.runs.get(submitted).attempts > 0; submitted++) {
      Run run = replay.runs.get(submitted);
      if (!run.running && !run.finished) {
        waiting.add(run);
      }
    }
    if (waiting.isEmpty() || steps++ % EVERY != 0) {
      return;
    }
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    ExpectedStarts starts =
        StartForecast.of(Forecasts.finish(new Copying(replay.planner)), () -> false);
    forecastMillis.add(
        (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1_000_000);
    for (Run run : waiting) {
      Instant told = requireNonNull(starts.of(run.pods.keySet().iterator().next())).start();
      if (told == null) {
        withoutATime++;
      } else {
        open.put(run, new Told(now, told));
      }
    }
  }

  private boolean noteIfStarted(Run run, Told told, long now) {
    if (run.running) {
      waits.add(new Wait(told.start().getEpochSecond() - told.atSeconds(), now - told.atSeconds()));
    }
    return run.running;
  }

  private void share(String what, Predicate<Wait> test) {
    System.out.printf(
        "%s: %.1f%%%n", what, 100.0 * waits.stream().filter(test).count() / waits.size());
  }

  private static void spread(String what, List<Long> values) {
    List<Long> sorted = values.stream().sorted().toList();
    System.out.printf(
        "%s: mean %.0f, median %d, 90th percentile %d, most %d%n",
        what,
        sorted.stream().mapToLong(it -> it).average().orElseThrow(),
        sorted.get(sorted.size() / 2),
        sorted.get(sorted.size() * 9 / 10),
        sorted.get(sorted.size() - 1));
  }
}
