package dev.berth.metrics;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The shipped rules and dashboards, against a real Prometheus that scrapes a real reclaim. */
@RealCluster
class PrometheusIT {
  /** The second job is the same Berth as a standby would show it: every figure, and no lead. */
  private static final String CONFIGURATION =
      """
      global: {scrape_interval: 500ms, evaluation_interval: 500ms}
      rule_files: ['%1$s']
      scrape_configs:
        - job_name: berth
          static_configs: [{targets: ['%2$s'], labels: {namespace: berth-system}}]
        - job_name: standby
          static_configs: [{targets: ['%2$s'], labels: {namespace: berth-system}}]
          metric_relabel_configs: [{source_labels: [__name__], regex: berth_leader, action: drop}]
      """;

  private static final Pattern SELECTOR = Pattern.compile("berth_\\w+(\\{[^}]*})?");
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\w+)");
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");

  private final Workload borrower = Workload.named("guest", "serving").gpus(1);
  private final Workload owner = Workload.named("owner", "training").gpus(2).gang(2);

  @Test
  void aReclaimThatABudgetDelaysShowsInTheRulesAndInEveryPanel(Cluster cluster) throws IOException {
    Prometheus prometheus =
        Prometheus.start(
            cluster.sandbox(),
            CONFIGURATION.formatted(
                MonitoringFiles.RULES, cluster.berthLaunch().managementUrl().getAuthority()));
    cluster.createAll(FakeNode.racks(1, 2, node -> node.gpus(4)));
    // It gives the partition figures to show, and its taint keeps it out of the reclaim.
    cluster.create(
        FakeNode.named("fast")
            .label("pool", "fast")
            .gpus(1)
            .taint("idle", "", "NoSchedule")
            .build());
    Node due = FakeNode.named("due").taint("idle", "", "NoSchedule").build();
    String inAnHour = Instant.now().plus(Duration.ofHours(1)).toString();
    due.getMetadata().setAnnotations(Map.of("berth.dev/maintenance-at", inAnHour));
    cluster.create(due, Workload.named("guest", "stranger").unmanaged().on("due").pod());
    cluster.declare(
        queue("lab")
            .max(GPU, 6)
            .with("limits", "runningWorkloads", 5)
            .with("users", "limitFactor", 2),
        queue("owner")
            .with("parent", "lab")
            .guarantee(GPU, 4)
            .max(GPU, 6)
            .with("reservations", "maxShare", "50%"),
        queue("guest")
            .with(
                "partitions",
                List.of(
                    Map.of("name", "fast", "guarantee", Map.of(GPU, 0), "max", Map.of(GPU, 1)))),
        BerthResource.partition("fast", "Lendable"),
        BerthResource.reservation("tomorrow")
            .with("queue", "owner")
            .with("resources", GPU, 2)
            .with("start", Instant.now().plus(Duration.ofDays(1)).toString())
            .with("duration", "1h"));
    cluster.deploy(borrower, 8);
    cluster.create(borrower.budget(8));
    // A rate shows only what happens after the first scrape.
    await()
        .until(() -> prometheus.values("berth_queue_bound_pods{queue='guest'} == 8").size() == 2);

    cluster.create(owner.job(2));

    awaitValue(prometheus, "berth_queue_entitled_waiting_pods{job='berth', queue='owner'}", 2);
    awaitValue(prometheus, "ALERTS{alertname='BerthReclaimBlocked', queue='guest'}", 1);
    assertThat(prometheus.labelValues("ALERTS", "alertname"))
        .doesNotContain("BerthNoLeader", "BerthWatchStale");

    cluster.client().resource(borrower.budget(8)).delete();
    cluster.awaitRunning(owner, 2);

    awaitValue(
        prometheus, "berth_evictions_total{job='berth', queue='guest', reason='Reclaim'}", 4);
    awaitValue(prometheus, "berth_queue_entitled_waiting_pods{job='berth', queue='owner'}", 0);
    awaitValue(prometheus, "absent(ALERTS{alertname='BerthReclaimBlocked'})", 1);
    awaitValue(
        prometheus,
        "ALERTS{alertname='BerthNodeWillNotBeEmpty', node='due', cause='Unmanaged'}",
        1);
    assertThat(selectorsOfTheRules())
        .isNotEmpty()
        // This Berth has no certificates, so their series are there and are not numbers.
        .map(it -> it.startsWith("berth_certificate_") ? "count(" + it + ")" : it)
        .allSatisfy(selector -> assertThat(prometheus.values(selector)).as(selector).isNotEmpty());
    assertThat(MonitoringFiles.dashboards()).hasSize(3);
    for (JsonNode dashboard : MonitoringFiles.dashboards()) {
      checkVariables(prometheus, dashboard);
      dashboard.get("panels").forEach(panel -> checkPanel(prometheus, panel));
    }
  }

  private static void awaitValue(Prometheus prometheus, String query, double value) {
    await()
        .untilAsserted(() -> assertThat(prometheus.values(query)).as(query).containsExactly(value));
  }

  private static List<String> selectorsOfTheRules() {
    return MonitoringFiles.alerts().stream()
        .flatMap(rule -> SELECTOR.matcher(rule.get("expr").asText()).results())
        .map(MatchResult::group)
        .toList();
  }

  private static void checkVariables(Prometheus prometheus, JsonNode dashboard) {
    Map<String, String> offered =
        Map.of("namespace", "berth-system", "job", "berth", "queue", "owner", "resource", GPU);
    for (JsonNode variable : dashboard.at("/templating/list")) {
      if (variable.get("type").asText().equals("query")) {
        Matcher call = LABEL_VALUES.matcher(filledIn(variable.get("query"), "berth"));
        assertThat(call.matches()).as("%s", variable).isTrue();
        assertThat(prometheus.labelValues(call.group(1), call.group(2)))
            .contains(offered.get(variable.get("name").asText()));
      }
    }
    List<String> declared = dashboard.at("/templating/list").findValuesAsText("name");
    assertThat(VARIABLE.matcher(dashboard.toString()).results().map(use -> use.group(1)))
        .allMatch(name -> name.startsWith("__") || declared.contains(name));
  }

  private static void checkPanel(Prometheus prometheus, JsonNode panel) {
    String title = panel.get("title").asText();
    assertThat(panel.path("description").asText()).as("description of %s", title).isNotBlank();
    assertThat(panel.at("/fieldConfig/defaults/unit").asText())
        .as("unit of %s", title)
        .isNotBlank();
    assertThat(panel.get("targets")).as("queries of %s", title).isNotEmpty();
    for (JsonNode target : panel.get("targets")) {
      String query = filledIn(target.get("expr"), "berth");
      await()
          .untilAsserted(
              () -> assertThat(prometheus.values(query)).as("%s: %s", title, query).isNotEmpty());
      if (!target.path("legendFormat").asText().contains("{{instance}}")) {
        assertThat(prometheus.values(filledIn(target.get("expr"), "standby")))
            .as("what %s shows of a standby, or of another install", title)
            .isEmpty();
      }
    }
  }

  /** Puts in the variables' values, as Grafana does. */
  private static String filledIn(JsonNode query, String job) {
    return query
        .asText()
        .replace("$namespace", "berth-system")
        .replace("$job", job)
        .replace("$queue", "(guest|owner)")
        .replace("$resource", GPU)
        .replace("$__range", "1h")
        .replace("$__rate_interval", "5m");
  }
}
