package dev.berth.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.manual.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's PromQL, read from its pages. */
class ManualQueriesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * The page's example: vision uses 20 GPUs for three hours and then 8 for two, on a guarantee of
   * 8. Replica b takes over from a after one hour.
   */
  private static final String EXAMPLE =
      """
      tests:
        - interval: 1m
          input_series:
            - {series: 'berth_usage_resource_seconds_total{instance="a",queue="vision",resource="nvidia.com/gpu",measure="entitled"}', values: 0+480x60 28800x239}
            - {series: 'berth_usage_resource_seconds_total{instance="a",queue="vision",resource="nvidia.com/gpu",measure="borrowed"}', values: 0+720x60 43200x239}
            - {series: 'berth_usage_resource_seconds_total{instance="b",queue="vision",resource="nvidia.com/gpu",measure="entitled"}', values: 0x59 0+480x240}
            - {series: 'berth_usage_resource_seconds_total{instance="b",queue="vision",resource="nvidia.com/gpu",measure="borrowed"}', values: 0x59 0+720x120 86400x119}
            - {series: 'berth_usage_resource_seconds_total{instance="b",queue="vision",resource="nvidia.com/gpu",measure="guaranteed"}', values: 0x59 0+480x240}
            - {series: 'berth_usage_resource_seconds_total{instance="b",queue="vision",resource="cpu",measure="entitled"}', values: 0+99x300}
          promql_expr_test:
            - {expr: %s, eval_time: 300m, exp_samples: [{labels: '{queue="vision"}', value: 76}]}
      """;

  @TempDir Path directory;

  @Test
  void everyQueryParses() throws IOException {
    List<Map<String, String>> rules =
        Page.under("docs").stream()
            .flatMap(ManualQueriesTest::queriesOf)
            .map(query -> Map.of("record", "query", "expr", query))
            .toList();
    Path file = directory.resolve("rules.json");
    JSON.writeValue(
        file.toFile(), Map.of("groups", List.of(Map.of("name", "manual", "rules", rules))));

    assertThat(rules).isNotEmpty();
    assertThat(Prometheus.promtool("check", "rules", "--lint=none", file.toString()))
        .contains(rules.size() + " rules found");
  }

  @Test
  void gpuHoursAreThoseOfThePagesExampleAcrossAFailover() throws IOException {
    Object[] queries =
        queriesOf(Page.at(Path.of("docs/tasks/see-gpu-hours.md")))
            .map(query -> JSON.getNodeFactory().textNode(query))
            .toArray();
    Path file = Files.writeString(directory.resolve("cases.yaml"), EXAMPLE.formatted(queries));

    assertThat(Prometheus.promtool("test", "rules", file.toString())).contains("SUCCESS");
  }

  private static Stream<String> queriesOf(Page page) {
    return page.blocks().stream()
        .filter(block -> block.language().equals("promql"))
        .map(Page.Block::text);
  }
}
