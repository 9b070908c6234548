package dev.berth.kube.usage;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.gpus;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageReport;
import dev.berth.core.usage.UsageSource;
import dev.berth.core.usage.meter.Charge;
import dev.berth.core.usage.meter.Journal;
import dev.berth.core.usage.meter.Observation;
import dev.berth.core.usage.meter.Observation.Life;
import dev.berth.core.usage.meter.Observation.PodChange;
import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordName;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pod of 60 GPUs runs from the start, so its GPU-hours are the minutes that were counted. */
class UsageKeeperTest {
  private static final Charge STEADY = charge("steady");

  private final InMemoryRecordStore store = new InMemoryRecordStore();
  private final RecordHealth health = new RecordHealth("berth");
  private Instant now = START;

  private final class Replica {
    final UnreliableStore way = new UnreliableStore(store);
    final Journal journal;
    final UsageKeeper keeper;
    boolean leads = true;
    double counted;

    Replica(Journal journal) {
      this.journal = journal;
      keeper =
          new UsageKeeper(
              journal,
              way,
              health,
              () -> now,
              () -> leads,
              totals -> totals.hours().values().forEach(hours -> counted += hours.used()));
    }

    Replica finds(Life... pods) {
      List<Life> all = new ArrayList<>(List.of(pods));
      all.add(new Life(STEADY, "default", START, START, null));
      List<PodChange> present =
          all.stream()
              .map(it -> new PodChange(null, it.charge(), it.onNodeSince(), false))
              .toList();
      keeper.observe(new Observation(now, Map.of("default", gpus(200)), List.of(), present, all));
      return this;
    }

    void sees(PodChange... pods) {
      keeper.observe(new Observation(now, null, null, List.of(pods), List.of()));
    }

    Replica runs(Duration time, Duration step) {
      for (Instant end = now.plus(time); now.isBefore(end); ) {
        now = now.plus(step);
        try {
          keeper.keep();
        } catch (StoreException triedAgain) {
          // As Keepers does.
        }
      }
      return this;
    }

    Replica runs(Duration time) {
      return runs(time, ofMinutes(1));
    }

    void flush() {
      try {
        keeper.flush();
      } catch (StoreException unexpected) {
        throw new AssertionError(unexpected);
      }
    }
  }

  @Test
  void afterACrashThePodsThatStillRunAreCountedBackAndTheTimeIsAGap() {
    Replica first = leader().runs(ofMinutes(30));
    first.sees(new PodChange(null, charge("brief"), now, false));
    now = now.plusSeconds(50).plus(ofHours(2));
    Instant created = now.minus(ofMinutes(15));

    Replica second =
        new Replica(new Journal())
            .finds(new Life(charge("late"), "default", created, now.minus(ofMinutes(5)), null));
    Span gap = new Span(START.plus(ofMinutes(30)), now);
    second.runs(ofMinutes(10));

    assertCountedOnce();
    assertThat(stored("late").used()).isCloseTo(15, within(0.01));
    assertThat(stored("late").waited()).isCloseTo(10, within(0.01));
    assertThat(stored("brief")).isEqualTo(Hours.NONE);
    assertThat(report().gaps()).containsExactly(gap);
    assertThat(report().series().get(GPU))
        .extracting(point -> point.measured().toMinutes())
        .containsExactly(30L, 0L, 10L);
    assertThat(second.counted).as("the counters").isCloseTo(20, within(1e-6));
  }

  @Test
  void theTimeBeforeTheFirstStartIsAGapWithNoHours() {
    now = now.plus(ofHours(3));
    leader().runs(ofMinutes(5));

    assertThat(stored("steady").used()).isCloseTo(5, within(1e-6));
    assertThat(report().gaps()).containsExactly(new Span(START, START.plus(ofHours(3))));
    assertThat(report().series().get(GPU)).hasSize(1);
  }

  @Test
  void aCleanStopLosesNothing() {
    Replica first = leader().runs(ofMinutes(5));
    first.sees(new PodChange(null, charge("brief"), now, false));
    now = now.plusSeconds(30);
    first.flush();

    assertThat(stored("brief").used()).isCloseTo(0.5, within(1e-6));
    assertCountedOnce();
  }

  @Test
  void aWriteWhoseAnswerIsLostIsNotRepeated() {
    Replica leader = leader().runs(ofMinutes(5));
    leader.way.losesAnswer = () -> true;
    leader.sees(new PodChange(null, charge("brief"), now, false));
    leader.runs(ofMinutes(1));
    leader.sees(new PodChange(charge("brief"), null, now.minus(ofHours(1)), true));
    leader.runs(ofMinutes(70));
    leader.way.losesAnswer = () -> false;
    leader.flush();

    assertCountedOnce();
    assertThat(stored("brief")).isEqualTo(new Hours(0, 1, 0, 60, 0, 0));
  }

  @ParameterizedTest(name = "the deposed leader writes {0} the new one, with a clock {1} s ahead")
  @CsvSource({"before, 0", "while, 0", "after, 0", "before, 40", "while, 40", "after, 40"})
  void aLateWriteCountsNothingTwice(String when, int ahead) {
    Replica old = leader().runs(ofMinutes(59));
    now = now.plusSeconds(90);
    old.keeper.close();
    now = now.plusSeconds(10 - ahead);
    Replica next = leader();
    if (when.equals("before")) {
      old.flush();
    } else if (when.equals("while")) {
      next.way.beforeNextWrite = old::flush;
    }
    next.runs(ofMinutes(3));
    old.flush();

    assertCountedOnce();
  }

  @Test
  void aLeaderThatWasPausedDoesNotClaimToHaveMeasured() {
    Replica old = leader().runs(ofMinutes(5));
    now = now.plus(ofMinutes(20));
    old.leads = false;
    old.keeper.close();
    old.flush();

    assertThat(report().gaps()).containsExactly(new Span(START.plus(ofMinutes(5)), now));
  }

  @Test
  void whatCouldNotBeStoredOutlivesThePlannerAndIsWrittenLater() {
    Replica failed = leader().runs(ofMinutes(5));
    store.failWith("forbidden");
    failed.sees(new PodChange(null, charge("brief"), now, false));
    failed.runs(ofHours(3));
    assertThatThrownBy(this::report)
        .isInstanceOf(UsageSource.Unavailable.class)
        .hasMessage("the stored usage cannot be read: forbidden");
    failed.keeper.close();
    now = now.plus(ofMinutes(2));
    Replica rebuilt = new Replica(failed.journal).finds().runs(ofMinutes(5));
    store.failWith(null);
    rebuilt.runs(ofMinutes(1));

    assertCountedOnce();
    assertThat(stored("brief").used()).isCloseTo(180, within(0.01));
  }

  @Test
  void aLongOutageCostsBoundedMemoryAndLeavesAGap() {
    Replica leader = leader().runs(ofMinutes(60));
    leader.sees(
        IntStream.range(0, 10_000)
            .mapToObj(i -> new PodChange(null, charge("ns" + i), now, false))
            .toArray(PodChange[]::new));
    store.failWith("no CRD");
    leader.runs(ofHours(14), ofHours(1));

    assertThat(leader.journal.totals()).hasSize(9);
    store.failWith(null);
    leader.flush();
    assertThat(report().gaps())
        .containsExactly(new Span(START.plus(ofHours(1)), START.plus(ofHours(6))));
  }

  @Test
  void theLeaderReportsWhatItHasYetToWriteAndAStandbyShowsNoGapForIt() {
    Replica leader = leader().runs(ofMinutes(5));
    now = now.plusSeconds(30);

    UsageReport own = leader.keeper.source().report(since(START));

    assertThat(own.rows().get(0).hours().used()).isCloseTo(5.5, within(1e-6));
    assertThat(own.period()).isEqualTo(new Span(START, now));
    assertThat(report().period()).isEqualTo(new Span(START, START.plus(ofMinutes(5))));
    assertThat(report().gaps()).isEmpty();
  }

  @Test
  void aLossIsWrittenAtOnceAndNothingElseMoreThanOnceAMinute() {
    Replica leader = leader().runs(ofMinutes(5));
    long writes = store.writes();
    leader.sees(new PodChange(null, charge("brief"), now, false));
    leader.runs(Duration.ofSeconds(30), leader.keeper.period());
    assertThat(store.writes()).isEqualTo(writes);

    leader.sees(new PodChange(charge("brief"), null, now.minus(ofHours(1)), true));
    leader.runs(leader.keeper.period(), leader.keeper.period());

    assertThat(stored("brief").lost()).isEqualTo(60);
  }

  @Test
  void aFailureIsReportedUntilAWriteSucceeds() throws StoreException {
    Replica leader = leader();
    now = now.plusSeconds(2);
    store.failWith("forbidden");
    assertThatThrownBy(leader.keeper::keep).hasMessage("forbidden");
    store.failWith(null);
    now = now.plusSeconds(2);
    assertThatThrownBy(leader.keeper::keep).hasMessage("forbidden");

    now = now.plusSeconds(8);
    leader.keeper.keep();

    assertCountedOnce();
  }

  @Test
  void oldHoursBecomeDaysAndOldDaysGo() throws StoreException {
    Replica leader = leader().runs(ofDays(10).plusHours(2), ofHours(1));

    assertCountedOnce();
    assertThat(keys()).hasSize(3 + 7 * 24 + 2).startsWith("2030-01-01", "2030-01-02");
    Span asked = new Span(START.plus(ofHours(30)), START.plus(ofDays(5)).plusSeconds(1));
    UsageReport part = leader.keeper.source().report(new UsageQuery(asked, UsageQuery.By.QUEUE));
    assertThat(part.period())
        .isEqualTo(new Span(START.plus(ofDays(1)), START.plus(ofDays(5).plusHours(1))));
    assertThat(part.rows().get(0).hours().used()).isEqualTo(60 * (4 * 24 + 1));

    leader.runs(ofDays(400), ofDays(1)).runs(ofHours(1), ofHours(1));
    assertThat(keys()).hasSize(392 + 7 * 24 + 3).startsWith("2030-01-12");
  }

  @Test
  void aClockThatIsYearsAheadErasesNoPast() {
    leader().runs(ofDays(9), ofHours(1));
    now = now.plus(ofDays(3650));
    leader().runs(ofHours(2), ofHours(1));

    Span past = new Span(START, START.plus(ofDays(9)));
    assertThat(standby().report(new UsageQuery(past, UsageQuery.By.QUEUE)).rows())
        .singleElement()
        .satisfies(row -> assertThat(row.hours().used()).isEqualTo(9 * 24 * 60));
  }

  @ParameterizedTest
  @CsvSource({"1, is damaged: it is not whole gzip", "2, has format 2"})
  void aRecordThatCannotBeReadIsReportedAndNeverChanged(int format, String problem)
      throws StoreException {
    RecordName name = new RecordName("usage", "2030-01-01-01");
    String version = store.write(name, format, new byte[] {1, 2, 3}, null);

    leader().runs(ofDays(10), ofHours(1));

    assertThat(store.read(name)).map(RecordStore.Stored::version).contains(version);
    assertThat(stored("steady").used()).isEqualTo(60 * (10 * 24 - 1));
    assertThat(report().gaps())
        .containsExactly(new Span(START.plus(ofHours(1)), START.plus(ofHours(2))));
    assertThat(report().problems()).singleElement().asString().contains("01-01-01 " + problem);
    assertThat(health.problems()).singleElement().asString().contains(problem);

    Replica leader = leader().runs(ofHours(1), ofHours(1));
    store.delete(name, version);
    leader.runs(ofHours(2), ofHours(1));
    assertThat(health.problems()).isEmpty();
    assertThat(keys()).contains("2030-01-01").doesNotContain("2030-01-01-00");
  }

  @Test
  void aPeriodMayBeEndlessOrInTheFuture() {
    leader().runs(ofMinutes(5));
    UsageQuery always = new UsageQuery(new Span(Instant.MIN, Instant.MAX), UsageQuery.By.QUEUE);
    UsageQuery later = new UsageQuery(new Span(now.plusSeconds(1), Instant.MAX), always.by());

    assertThat(standby().report(always).rows()).hasSize(1);
    assertThat(standby().report(later).rows()).isEmpty();
    assertThat(standby().report(later).gaps()).isEmpty();
  }

  private Replica leader() {
    return new Replica(new Journal()).finds();
  }

  private UsageSource standby() {
    return new Replica(new Journal()).keeper.source();
  }

  private void assertCountedOnce() {
    assertThat(stored("steady").used())
        .isCloseTo(Duration.between(START, now).toMillis() / 60_000.0, withinPercentage(0.01));
  }

  private UsageQuery since(Instant start) {
    return new UsageQuery(new Span(start, now), UsageQuery.By.NAMESPACE);
  }

  private UsageReport report() {
    return standby().report(since(START));
  }

  private Hours stored(String namespace) {
    return report().rows().stream()
        .filter(row -> row.name().equals(namespace))
        .map(UsageReport.Row::hours)
        .reduce(Hours.NONE, Hours::plus);
  }

  private List<String> keys() throws StoreException {
    return store.list("usage").stream().map(listed -> listed.name().key()).toList();
  }

  private static Charge charge(String namespace) {
    return new Charge("default", "default", namespace, Charge.Stage.ON_NODE, gpus(60));
  }
}
