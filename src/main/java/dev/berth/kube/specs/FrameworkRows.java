package dev.berth.kube.specs;

import dev.berth.core.model.keys.Framework;
import dev.berth.kube.resources.FrameworkRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the policy's {@code frameworks} into rows of the table, and back. */
final class FrameworkRows {
  private static final int MOST_ROWS = 64;

  /** A workload of such a kind would be taken for that object's. */
  private static final Set<String> RESERVED =
      Set.of("Pod", "Job", "Deployment", "ReplicaSet", "StatefulSet");

  private FrameworkRows() {}

  static List<Framework> parse(@Nullable List<FrameworkRow> rows) {
    if (rows == null) {
      return List.of();
    }
    if (rows.size() > MOST_ROWS) {
      throw new IllegalArgumentException(
          "frameworks has %d rows, and may have %d".formatted(rows.size(), MOST_ROWS));
    }
    List<Framework> parsed = new ArrayList<>();
    for (FrameworkRow row : rows) {
      parsed.add(parse(row, "frameworks[" + parsed.size() + "]."));
    }
    return List.copyOf(parsed);
  }

  private static Framework parse(FrameworkRow row, String path) {
    String kind = required(row.kind(), path + "kind");
    if (RESERVED.contains(kind)) {
      throw new IllegalArgumentException(
          "%skind is \"%s\", which is one of Kubernetes' own; choose another name"
              .formatted(path, kind));
    }
    FrameworkRow.Driver driver = row.driver();
    return new Framework(
        kind,
        Map.of(),
        List.of(Framework.Key.label(required(row.groupLabel(), path + "groupLabel"))),
        null,
        row.sizeLabel() == null ? null : Framework.Key.label(row.sizeLabel()),
        Stream.ofNullable(row.queueLabel()).map(Framework.Key::label).toList(),
        driver == null
            ? null
            : new Framework.Driver(
                required(driver.label(), path + "driver.label"),
                required(driver.value(), path + "driver.value"),
                row.sizeLabel() == null ? Framework.Start.CREATES_WORKERS : Framework.Start.APART),
        List.of());
  }

  private static String required(@Nullable String value, String field) {
    if (value == null || value.isEmpty()) {
      throw new IllegalArgumentException(field + " is missing");
    }
    return value;
  }

  static @Nullable List<FrameworkRow> spelledOut(List<Framework> rows) {
    return rows.isEmpty() ? null : rows.stream().map(FrameworkRows::spelledOut).toList();
  }

  private static FrameworkRow spelledOut(Framework row) {
    Framework.Driver driver = row.driver();
    return new FrameworkRow(
        row.kind(),
        row.group().get(0).name(),
        row.size() == null ? null : row.size().name(),
        row.queue().isEmpty() ? null : row.queue().get(0).name(),
        driver == null ? null : new FrameworkRow.Driver(driver.label(), driver.value()));
  }
}
