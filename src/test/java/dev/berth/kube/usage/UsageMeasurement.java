package dev.berth.kube.usage;

import static dev.berth.core.Facts.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery;
import dev.berth.core.usage.UsageReport;
import dev.berth.kube.records.InMemoryRecordStore;
import dev.berth.kube.records.RecordHealth;
import dev.berth.kube.records.RecordStore;
import dev.berth.kube.records.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How true the totals are, and how much they take to store. */
class UsageMeasurement {
  static LongStream seeds() {
    return LongStream.iterate(Long.getLong("berth.usage.first", 1), seed -> seed + 1)
        .limit(Long.getLong("berth.usage.seeds", 5));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aTroubledWeekIsWithinAThousandthOfTheTruth(long seed) {
    TroubledDays week = new TroubledDays(seed).play(7);
    Map<String, Double> errors = week.worstErrors();

    System.out.printf(
        "seed %d: %d stops, %d evictions, %.3f writes a second. Worst errors:",
        seed, week.stops(), week.evictions(), week.writesASecond());
    errors.forEach((measure, percent) -> System.out.printf(" %s %.4f%%", measure, percent));
    System.out.println();
    assertThat(errors).allSatisfy((what, percent) -> assertThat(percent).as(what).isLessThan(0.1));
  }

  @Test
  void thirteenMonthsOfAThousandBusyQueuesTakeUnder50MiB() throws StoreException {
    BusyQueues queues = new BusyQueues(1000, 16);
    InMemoryRecordStore store = new InMemoryRecordStore();
    UsageRecords records = new UsageRecords(store, new RecordHealth("berth"));
    for (int day = 0; day < UsageRecords.DAYS_KEPT; day++) {
      Slot slot = Slot.dayOf(START.minus(Duration.ofDays(day + 1)));
      store.write(
          slot.name(), UsageFormat.VERSION, UsageFormat.encode(queues.in(slot), slot), null);
    }
    Instant end = START.plus(Duration.ofDays(10));
    long most = 0;
    for (Slot hour = Slot.hourOf(START); hour.start().isBefore(end); ) {
      records.add(queues.in(hour));
      records.tidy(hour.start());
      most = Math.max(most, storedIn(store));
      hour = Slot.hourOf(hour.end());
    }

    long start = System.nanoTime();
    UsageReport report =
        new UsageReader(records, List::of, () -> end)
            .report(
                new UsageQuery(
                    new Span(end.minus(Duration.ofDays(397)), end), UsageQuery.By.QUEUE));
    System.out.printf(
        "At most %.1f MiB, and %d Records at the end. A report of them all takes %.1f s%n",
        most / 1024.0 / 1024, store.count(), (System.nanoTime() - start) / 1e9);
    assertThat(report.gaps()).isEmpty();
    assertThat(report.rows()).hasSize(3 * 1020);
    assertThat(most).isLessThan(50 << 20);
  }

  private static long storedIn(RecordStore store) throws StoreException {
    long bytes = 0;
    for (RecordStore.Listed each : store.list(Slot.TOPIC)) {
      bytes += BusyQueues.asStored(store.read(each.name()).orElseThrow().data().length);
    }
    return bytes;
  }
}
