package dev.berth.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AlertRulesTest {
  private static final Path CASES = Path.of("src/test/resources/prometheus/alerts-test.yaml");

  static Stream<Named<JsonNode>> alerts() {
    return MonitoringFiles.alerts().stream()
        .map(rule -> Named.of(rule.get("alert").asText(), rule));
  }

  @Test
  void theRulesAreValidAndPassTheirCases() throws IOException {
    assertThat(
            Prometheus.promtool("check", "rules", "--lint-fatal", MonitoringFiles.RULES.toString()))
        .contains(MonitoringFiles.alerts().size() + " rules found");
    assertThat(Prometheus.promtool("test", "rules", CASES.toString())).contains("SUCCESS");
  }

  @ParameterizedTest
  @MethodSource("alerts")
  void theCasesShowItBothFiringAndQuiet(JsonNode rule) {
    assertThat(MonitoringFiles.read(CASES).findParents("alertname"))
        .filteredOn(check -> check.get("alertname").equals(rule.get("alert")))
        .extracting(check -> check.get("exp_alerts").isEmpty())
        .contains(true, false);
  }

  @ParameterizedTest
  @MethodSource("alerts")
  void itLinksToAWholeEntryOfTheRunbook(JsonNode rule) throws IOException {
    String name = rule.get("alert").asText();
    List<String> entries =
        List.of(Files.readString(Path.of("docs/reference/alerts.md")).split("\n## ", -1));

    assertThat(rule.at("/annotations/runbook").asText())
        .isEqualTo("docs/reference/alerts.md#" + name.toLowerCase(Locale.ROOT));
    assertThat(entries)
        .filteredOn(entry -> entry.startsWith(name + "\n"))
        .singleElement()
        .asString()
        .contains("**Meaning.**", "**Confirm.**", "**Act.**");
  }
}
