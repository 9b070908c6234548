package dev.berth.kube.usage;

import static dev.berth.core.Facts.START;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Totals;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageFormatTest {
  private static final Slot HOUR = Slot.hourOf(START);

  /** Records like this one are in clusters, so it must always be readable. */
  private static final String FORMAT_1 =
      """
      {"counted": {"from": "2030-01-01T00:00:00Z", "to": "2030-01-01T01:00:00Z"},
       "measured": [{"from": "2030-01-01T00:00:20Z", "to": "2030-01-01T01:00:00Z"}],
       "offered": ["cpu"],
       "queues": [{"partition": "default", "path": ["ai", "vision"], "namespaces": ["train", "tune"]}],
       "hours": {"cpu": {"borrowed": [9.0, 3.0], "entitled": [6.0, 2.0], "guaranteed": [8.0]}}}
      """;

  @Test
  void readsFormat1() throws IOException {
    Totals totals = UsageFormat.decode(1, packed(FORMAT_1), HOUR);

    List<String> vision = List.of("ai", "vision");
    assertThat(totals.hours())
        .isEqualTo(
            Map.of(
                new UsageKey("default", vision, "", "cpu"),
                new Hours(0, 0, 0, 0, 0, 8),
                new UsageKey("default", vision, "train", "cpu"),
                new Hours(6, 9, 0, 0, 0, 0),
                new UsageKey("default", vision, "tune", "cpu"),
                new Hours(2, 3, 0, 0, 0, 0)));
    assertThat(UsageFormat.decode(1, UsageFormat.encode(totals, HOUR), HOUR)).isEqualTo(totals);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [9.0, 3.0]|[9.0]|its columns differ in length
          ["train", "tune"]|["train"]|its columns differ in length
          9.0|-1|negative or endless
          9.0|1e999|negative or endless
          9.0|null|not a table
          "train"|null|not a table
          ["ai", "vision"]|[]|a queue has no name
          borrowed|stolen|unknown measure
          offered|other|not a table
          }}}|}}|not a table
          01T00:00:00Z|01T00:30:00Z|out of order
          01T01:00:00Z|01T02:00:00Z|ends after
          00:00:20Z|noon|could not be parsed
          """)
  void refusesWhatIsDamaged(String sound, String damaged, String problem) throws IOException {
    byte[] data = packed(FORMAT_1.replace(sound, damaged));

    assertThatThrownBy(() -> UsageFormat.decode(1, data, HOUR))
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith("is damaged: ")
        .hasMessageContaining(problem);
  }

  @Test
  void refusesWhatIsCutShortOrHasAWrongByte() throws IOException {
    byte[] data = packed(FORMAT_1);
    byte[] cut = Arrays.copyOf(data, data.length - 4);
    data[data.length - 6] ^= 1;

    for (byte[] damaged : List.of(cut, data)) {
      assertThatThrownBy(() -> UsageFormat.decode(1, damaged, HOUR)).hasMessageContaining("gzip");
    }
  }

  /** UsageMeasurement fills a whole store. */
  @Test
  void thirteenMonthsOfAThousandBusyQueuesTakeUnder50MiB() throws IOException {
    BusyQueues queues = new BusyQueues(1000, 16);
    Slot day = Slot.dayOf(START);
    Totals totals = queues.in(day);
    byte[] ofDay = UsageFormat.encode(totals, day);
    byte[] ofHour = UsageFormat.encode(queues.in(HOUR), HOUR);
    long hours = UsageRecords.BY_THE_HOUR.plusDays(1).plusHours(1).toHours();
    long days = UsageRecords.DAYS_KEPT - UsageRecords.BY_THE_HOUR.toDays();

    assertThat(
            days * BusyQueues.asStored(ofDay.length) + hours * BusyQueues.asStored(ofHour.length))
        .isLessThan(50 << 20);
    Map<UsageKey, Hours> read = UsageFormat.decode(1, ofDay, day).hours();
    assertThat(read).hasSameSizeAs(totals.hours());
    totals
        .hours()
        .forEach(
            (key, it) ->
                assertThat(read.get(key).used()).isCloseTo(it.used(), withinPercentage(0.05)));
  }

  @Test
  void manyLongNamesAreFoldedUntilTheyFit() throws IOException {
    Totals totals = new BusyQueues(3300, 80).in(HOUR);

    byte[] data = UsageFormat.encode(totals, HOUR);

    assertThat(data.length).isBetween(UsageFormat.MOST_BYTES / 2, UsageFormat.MOST_BYTES);
    assertThat(used(UsageFormat.decode(1, data, HOUR)))
        .isCloseTo(used(totals), withinPercentage(0.05));
  }

  private static double used(Totals totals) {
    return totals.hours().values().stream().mapToDouble(Hours::used).sum();
  }

  private static byte[] packed(String json) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write(json.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
