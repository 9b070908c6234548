package dev.berth.core.explain;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.model.Resources;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What decision records cost: their share of the planner's time, and their heap. */
class RecordsMeasurement {
  private static final Duration TICK = Duration.ofMillis(160);
  private static final int JOB = 16;
  private static final int FEWEST_SAMPLES = 2_000;

  private static final Pattern PLANNER =
      Pattern.compile("dev\\.berth\\.core\\.plan\\.Planner\\..*");
  private static final Pattern RECORDS =
      Pattern.compile(
          "dev\\.berth\\.core\\.(decision\\..*|explain\\.(?!Churn|RecordsMeasurement).*"
              + "|.*\\.(Reporter|Explainer|NodeSurvey|RankSurvey|Choices|World\\.record|ShareOrder\\.won).*)");

  /** The reporter also feeds the metric of racks a workload, which is no record. */
  private static final Pattern METRIC = Pattern.compile(".*\\.Reporter\\.countRacks");

  static Stream<Arguments> loads() {
    return Stream.of(
        arguments("Proximity", (Runnable) () -> fill(5_000, 1_000, cpus(2), false)),
        arguments("Pack", (Runnable) () -> fill(5_000, 500, cpus(1).plus(gpus(4)), false)),
        arguments("Gangs", (Runnable) () -> fill(5_000, 1_000, cpus(2), true)),
        arguments("Waits", (Runnable) () -> waits(5_000, 1_000)),
        arguments("Reclaims", (Runnable) () -> reclaims(1_000)),
        arguments("Small cluster", (Runnable) () -> mixed(40, 20_000)));
  }

  private static Churn fill(int nodes, int jobs, Resources requests, boolean gangs) {
    Churn churn = new Churn(nodes);
    for (int job = 0; job < jobs; job++) {
      churn.submit("borrower", JOB, requests, gangs);
      churn.runAfter(TICK);
    }
    assertThat(churn.planner.decisions().count(Outcome.PLACED)).isEqualTo((long) jobs * JOB);
    return churn;
  }

  private static Churn full(int nodes) {
    return fill(nodes, nodes / 8, cpus(4), false);
  }

  private static void waits(int nodes, int jobs) {
    Churn churn = full(nodes);
    for (int job = 0; job < jobs; job++) {
      churn.submit("borrower", JOB, Resources.of(Resources.CPU, 1_000 + job % 50), false);
      churn.runAfter(TICK);
    }
    churn.runAfter(Duration.ofSeconds(1));
    assertThat(churn.planner.decisions().count(Outcome.WAITING)).isEqualTo((long) jobs * JOB);
  }

  private static void reclaims(int nodes) {
    Churn churn = full(nodes);
    for (int job = 0; job < nodes / JOB; job++) {
      churn.submit("owner", JOB, cpus(4), false);
      churn.runAfter(TICK);
    }
    assertThat(churn.planner.decisions().count(Outcome.EVICTED)).isEqualTo(nodes - nodes % JOB);
  }

  /** A borrower's jobs overfill the cluster, the owner reclaims, and the oldest pods end. */
  private static DecisionLog mixed(int nodes, long decisions) {
    Churn churn = full(nodes);
    DecisionLog log = churn.planner.decisions();
    while (log.lastId() < decisions) {
      churn.submit("borrower", 3 * JOB, cpus(4), false);
      churn.runAfter(Duration.ofSeconds(1));
      churn.submit("owner", JOB, cpus(4), false);
      churn.runAfter(Duration.ofSeconds(1));
      churn.deleteOldest(4 * JOB);
      churn.runAfter(Duration.ofSeconds(1));
    }
    return log;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("loads")
  void recordsCostUnderATenthOfPlanning(String name, Runnable load, @TempDir Path folder)
      throws IOException {
    load.run();
    int planning = 0;
    int records = 0;
    while (planning + records < FEWEST_SAMPLES) {
      for (RecordedEvent sample : samplesOf(load, folder.resolve("samples.jfr"))) {
        if (isIn(sample, PLANNER)) {
          int forRecords = isIn(sample, RECORDS) && !isIn(sample, METRIC) ? 1 : 0;
          records += forRecords;
          planning += 1 - forRecords;
        }
      }
    }

    System.out.printf(
        "%s: %d samples in records, %d in the rest of planning, %.1f%%%n",
        name, records, planning, 100.0 * records / planning);
    assertThat(records).isPositive().isLessThan(planning / 10);
  }

  private static List<RecordedEvent> samplesOf(Runnable load, Path file) throws IOException {
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.start();
      // On a thread of its own, so that the stacks are short enough to be kept whole.
      CompletableFuture.runAsync(load).join();
      recording.dump(file);
    }
    return RecordingFile.readAllEvents(file);
  }

  private static boolean isIn(RecordedEvent sample, Pattern code) {
    return sample.getStackTrace().getFrames().stream()
        .anyMatch(
            frame -> {
              RecordedMethod method = frame.getMethod();
              return code.matcher(method.getType().getName() + "." + method.getName()).matches();
            });
  }

  @Test
  void aMillionDecisionsStayWithinTheBound() {
    mixed(40, 1_000);
    long before = heapInUse();
    DecisionLog log = mixed(40, 1_000_000);
    long heap = heapInUse() - before;

    System.out.printf(
        "%d decisions, %d evictions; %d kept, reckoned at %.1f MiB, in %.1f MiB of heap%n",
        log.lastId(), log.count(Outcome.EVICTED), log.size(), log.bytes() / 0x1p20, heap / 0x1p20);
    assertThat(log.count(Outcome.EVICTED)).isGreaterThan(10_000);
    assertThat(heap).isPositive().isLessThanOrEqualTo(log.bytes());
    assertThat(log.bytes()).isLessThanOrEqualTo(DecisionLog.MOST_BYTES);
  }

  private static long heapInUse() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
