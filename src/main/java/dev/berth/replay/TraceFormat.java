package dev.berth.replay;

import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The kinds of trace, told apart by their headers. */
enum TraceFormat {
  BERTH("") {
    @Override
    void check(CsvFile.Header header) {
      header.require("namespace", "submit_seconds", "duration_seconds");
      header.allowOnly(
          "job",
          "namespace",
          "submit_seconds",
          "duration_seconds",
          "pods",
          "gpus",
          "cpu",
          "memory",
          "priority");
    }

    @Override
    Job read(CsvFile.Row row) {
      return new Job(
          namespace(row, "namespace", row.text("namespace")),
          row.time("submit_seconds", LATEST_SECOND),
          row.time("duration_seconds", LONGEST_SECONDS),
          (int) row.wholeOr(1, "pods", 1, MOST_PODS),
          Resources.of(Job.GPU, row.wholeOr(0, "gpus", 0, MOST_GPUS))
              .plus(row.quantity(Resources.CPU))
              .plus(row.quantity(Resources.MEMORY)),
          (int) row.wholeOr(0, "priority", Integer.MIN_VALUE, Integer.MAX_VALUE));
    }
  },

  PHILLY(
      "The trace is read as the Philly-derived one (Gao et al., SoCC 2021, from Jeon et al., ATC 2019): its times as minutes, and a job of more than 8 GPUs as a gang of equal pods.") {
    @Override
    void check(CsvFile.Header header) {
      header.require("user", "num_gpu", "submit_time", "duration");
    }

    @Override
    Job read(CsvFile.Row row) {
      int gpus = (int) row.whole("num_gpu", 0, MOST_GPUS);
      int pods =
          IntStream.rangeClosed(1, MOST_GPUS)
              .filter(count -> gpus % count == 0 && gpus / count <= GPUS_A_NODE)
              .findFirst()
              .orElseThrow();
      return new Job(
          namespace(row, "user", row.text("user").replace('_', '-')),
          60 * row.whole("submit_time", 0, LATEST_SECOND / 60),
          60 * row.whole("duration", 0, LONGEST_SECONDS / 60),
          pods,
          Resources.of(Job.GPU, gpus / pods),
          0);
    }
  },

  ALIBABA(
      "The trace is read as Alibaba's of 2023 (Weng et al., ATC 2023). It has no tenants, so each class of service stands for one, and a part of a GPU counts as a whole one.") {
    @Override
    void check(CsvFile.Header header) {
      header.require(
          "cpu_milli",
          "memory_mib",
          "num_gpu",
          "qos",
          "creation_time",
          "scheduled_time",
          "deletion_time");
    }

    @Override
    Job read(CsvFile.Row row) {
      long created = row.whole("creation_time", 0, LATEST_SECOND);
      long started = row.wholeOr(created, "scheduled_time", 0, LATEST_SECOND);
      return new Job(
          namespace(row, "qos", row.text("qos").toLowerCase(Locale.ROOT)),
          created,
          row.whole("deletion_time", started, started + LONGEST_SECONDS) - started,
          1,
          inAlibabasUnits(row, "num_gpu"),
          0);
    }
  };

  static final long LONGEST_SECONDS = Duration.ofDays(3_650).toSeconds();
  static final int MOST_GPUS = 4_096;

  /** Leaves room for seconds since 1970. */
  private static final long LATEST_SECOND = 10_000_000_000L;

  private static final int MOST_PODS = 5_000;
  private static final int GPUS_A_NODE = 8;
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  /** For the report: what was assumed. */
  final String note;

  TraceFormat(String note) {
    this.note = note;
  }

  abstract void check(CsvFile.Header header);

  abstract Job read(CsvFile.Row row);

  static TraceFormat of(CsvFile.Header header) {
    if (header.has("cpu_milli")) {
      return ALIBABA;
    }
    return header.has("submit_time") && header.has("num_gpu") ? PHILLY : BERTH;
  }

  static Resources inAlibabasUnits(CsvFile.Row row, String gpus) {
    return Resources.of(
        Map.of(
            Resources.CPU,
            row.whole("cpu_milli", 0, Integer.MAX_VALUE),
            Resources.MEMORY,
            row.whole("memory_mib", 0, Integer.MAX_VALUE) << 20,
            Job.GPU,
            row.whole(gpus, 0, MOST_GPUS)));
  }

  private static String namespace(CsvFile.Row row, String column, String name) {
    if (!NAMESPACE.matcher(name).matches()) {
      throw row.invalid(column, "a name of up to 63 lower-case letters, digits and dashes");
    }
    return name;
  }
}
