package dev.berth.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Two teams fill their guarantees of one node each, and have more than a week's jobs that each need
 * the third node.
 */
class FairWeekTest {
  private static final long HOUR = 3_600;
  private static final long WEEK = 168 * HOUR;
  private static final String HISTORY = "order: History";

  /** A team's week on the spare node. */
  private record Team(double hours, long finished, double hoursLost) {}

  private record Week(Team a, Team b) {
    double gap() {
      return Math.abs(a.hours - b.hours) / Math.max(a.hours, b.hours);
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"4, 4", "8, 8", "7, 2", "3, 11"})
  void bothGetTheSameHoursWithinATenthAndLoseNoWork(int hoursOfA, int hoursOfB) throws IOException {
    Week week = play(HISTORY, hoursOfA, hoursOfB, 8, 0);

    assertThat(week.gap()).isLessThan(0.1);
    assertThat(week.a.hours + week.b.hours).isGreaterThan(167.9);
    assertThat(week.a.hoursLost + week.b.hoursLost).isZero();
    assertThat(week.a.finished).isGreaterThanOrEqualTo(79 / hoursOfA);
    assertThat(week.b.finished).isGreaterThanOrEqualTo(79 / hoursOfB);
  }

  @ParameterizedTest
  @CsvSource({"4, 4", "7, 2"})
  void theDefaultOrderGivesOneTeamTheWholeWeek(int hoursOfA, int hoursOfB) throws IOException {
    assertThat(play("order: Guarantee", hoursOfA, hoursOfB, 8, 0).gap()).isGreaterThan(0.99);
  }

  /** Seven jobs of a day cannot be split evenly, unless one is cut short. */
  @ParameterizedTest
  @CsvSource({"24, 24, 8", "30, 4, 6"})
  void longJobsRunToTheirEndAndTheTeamsStayAboutOneJobApart(int hoursOfA, int hoursOfB, int gpusOfB)
      throws IOException {
    Week week = play(HISTORY, hoursOfA, hoursOfB, gpusOfB, 0);

    assertThat(Math.abs(week.a.hours - week.b.hours))
        .isLessThan(1.1 * Math.max(hoursOfA, hoursOfB));
    assertThat(week.a.hoursLost + week.b.hoursLost).isZero();
    assertThat(List.of(week.a.finished, week.b.finished)).doesNotContain(0L);
  }

  @ParameterizedTest
  @CsvSource({"24, 24", "200, 200"})
  void withTurnsAndCheckpointsSoDoLongJobs(int hoursOfA, int hoursOfB) throws IOException {
    Week week = play(HISTORY + ", history: {turn: 4h}", hoursOfA, hoursOfB, 8, HOUR / 2);

    assertThat(week.gap()).isLessThan(0.1);
    assertThat(week.a.hours + week.b.hours).isGreaterThan(165);
  }

  @Test
  void aReplayEndsEvenIfTurnsLetNoJobFinish() throws IOException {
    Trace trace = traceOf("a,0,86400,3,8\nb,0,86400,3,8\n");
    Configuration turns = configuration(HISTORY + ", history: {turn: 4h}", trace);

    List<Run> runs = replay(trace, turns, 0, tallyOf(trace, turns));

    assertThat(runs).noneMatch(run -> run.finished).allMatch(run -> run.attempts > 2);
  }

  private Week play(String policy, int hoursOfA, int hoursOfB, int gpusOfB, long checkpoint)
      throws IOException {
    Trace trace =
        traceOf(
            "a,0,%d,1,8\nb,0,%<d,1,8\n".formatted(WEEK)
                + "a,0,%d,1,8\n".formatted(hoursOfA * HOUR).repeat(168 / hoursOfA + 1)
                + "b,0,%d,1,%d\n".formatted(hoursOfB * HOUR, gpusOfB).repeat(168 / hoursOfB + 1));
    Configuration configuration = configuration(policy, trace);
    Tally tally = tallyOf(trace, configuration);
    List<Run> runs = replay(trace, configuration, checkpoint, tally);

    assertThat(runs.subList(0, 2))
        .as("the guarantees")
        .allMatch(run -> run.attempts == 1 && run.waitedSeconds == 0);
    List<Run> borrowers = runs.subList(2, runs.size());
    return new Week(teamOf("a", borrowers, tally), teamOf("b", borrowers, tally));
  }

  private static Team teamOf(String name, List<Run> runs, Tally tally) {
    List<Run> own = runs.stream().filter(run -> run.job.namespace().equals(name)).toList();
    return new Team(
        (tally.meanUseOf(name) / 8 - 1) * 168,
        own.stream()
            .filter(run -> run.finished && run.sinceSeconds + run.remainingSeconds <= WEEK)
            .count(),
        (double) own.stream().mapToLong(run -> run.lostSeconds).sum() / HOUR);
  }

  private Trace traceOf(String rows) throws IOException {
    return Trace.read(
        Files.writeString(
            folder.resolve("trace.csv"),
            "namespace,submit_seconds,duration_seconds,pods,gpus\n" + rows));
  }

  private Configuration configuration(String policy, Trace trace) throws IOException {
    String object =
        "apiVersion: berth.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n---\n";
    String team = "namespaces: [%s], guarantee: {nvidia.com/gpu: 8}";
    String text =
        object.formatted("SchedulingPolicy", "default", policy)
            + object.formatted("Queue", "a", team.formatted("a"))
            + object.formatted("Queue", "b", team.formatted("b"));
    return Configuration.read(Files.writeString(folder.resolve("queues.yaml"), text), trace);
  }

  private static Tally tallyOf(Trace trace, Configuration configuration) {
    return new Tally(Guarantees.of(configuration, trace, fleetFor(trace)), Job.GPU, WEEK);
  }

  private static List<Run> replay(
      Trace trace, Configuration configuration, long checkpoint, Tally tally) {
    return new Replay(
            trace, fleetFor(trace), configuration, new Clockwork(60, checkpoint), tally, () -> {})
        .run();
  }

  private static Fleet fleetFor(Trace trace) {
    return Fleet.uniform(trace, 3, Map.of(), 16);
  }
}
