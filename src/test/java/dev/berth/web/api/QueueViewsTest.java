package dev.berth.web.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import dev.berth.metrics.Metrics;
import dev.berth.simulator.Simulation;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The tree, states, options, limits and users, in the API, the command, the metrics and what-if.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@QuarkusTest
class QueueViewsTest {
  private final Simulation simulation = ThreeLevels.start();
  private final PlannerSource source = ApiRig.sourceOf(simulation);
  private ApiRig api;

  @BeforeAll
  void serve() {
    api = new ApiRig(source);
  }

  @AfterAll
  void close() {
    api.close();
  }

  private String queues(String argument) {
    return Cli.run("queues", argument, "--server=http://127.0.0.1:" + api.port)
        .output()
        .replaceAll(" +", " ");
  }

  @Test
  void theListPlacesEachQueueInTheTreeAndNamesNoUser() {
    JsonNode page = api.get("/queues");

    assertThat(ApiRig.column(page, "name"))
        .containsExactly("company", "default", "lab", "ml", "old");
    assertThat(ApiRig.column(page, "parent")).containsExactly("", "", "ml", "company", "company");
    assertThat(ApiRig.column(page, "leaf"))
        .containsExactly("false", "true", "true", "false", "true");
    assertThat(ApiRig.column(page, "priority")).containsExactly("0", "0", "3", "0", "0");
    assertThat(ApiRig.column(page, "state"))
        .containsExactly("Running", "Running", "Running", "Running", "Draining");
    assertThat(page.toString()).doesNotContain("secret", "runner");
  }

  @Test
  void aTenantSeesItsOwnUsersAlone() {
    JsonNode queue = api.get("/queues/lab", ApiRig.TENANT, "lab");

    assertThat(queue.get("users").findValuesAsText("name"))
        .containsExactly("lab/default", "lab/runner");
    assertThat(queue.get("hiddenUsers").asInt()).isOne();
    assertThat(queue.toString()).doesNotContain("secret");
  }

  @Test
  void oneQueueShowsWhatItInheritsAndEachUserAgainstItsLimit() {
    assertThat(queues("lab"))
        .contains(
            "Order: Fair",
            "Default priority: 10",
            "Workloads: 2 of 9",
            "Running workloads: 2 of 5",
            "Drivers may use: cpu=2,",
            "Largest pod: nvidia.com/gpu=4",
            "Minimum share: 25%")
        .containsPattern("lab/runner 1.0 1 - \\S*gpu=2\\S* \\S*gpu=2 \\S*gpu=0 yes")
        .containsPattern("secret/bot 2.0 0 - - \\S*gpu=4 \\S*gpu=4 no");
    assertThat(queues("-A")).contains("old 0 Draining 3");
  }

  @Test
  void anInheritedTimeLimitShowsInTheQueueItsWorkloadsAndItsMetrics() {
    JsonNode workload = api.get("/workloads?queue=lab").at("/items/0");
    MeterRegistry registry = new SimpleMeterRegistry();
    new Metrics(registry).controls(simulation.view().planner().view().controls());

    assertThat(queues("lab")).contains("MAX-RUNTIME", "Max runtime: 7d");
    assertThat(workload.get("maxRuntime").asText()).isEqualTo("7d");
    assertThat(
            Duration.between(
                simulation.view().now(), Instant.parse(workload.get("endsAt").asText())))
        .isBetween(Duration.ofDays(7).minusMinutes(1), Duration.ofDays(7));
    assertThat(Cli.run("workloads", "-A", "--server=http://127.0.0.1:" + api.port).output())
        .contains("MAX-RUNTIME", "TIME-LEFT");
    assertThat(
            registry
                .get("berth.limit.maximum")
                .tags("queue", "lab", "limit", "maxRuntime")
                .gauge()
                .value())
        .isEqualTo(7 * 86_400);
  }

  @Test
  void aNamespacesHeadroomCountsItsUserLimits() {
    assertThat(queues("-nlab"))
        .containsPattern("lab lab/\\* .*gpu=2 no")
        .containsPattern("lab lab/default .*gpu=1 no")
        .containsPattern("lab lab/runner .*gpu=0 yes")
        .doesNotContain("secret");
  }

  @Test
  void metricsNameNoUserAndGoWithTheirQueue() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Metrics metrics = new Metrics(registry);
    metrics.controls(simulation.view().planner().view().controls());

    assertThat(
            registry
                .get("berth.queue.state")
                .tags("queue", "old", "state", "Draining")
                .gauge()
                .value())
        .isOne();
    assertThat(
            registry
                .get("berth.limit.usage")
                .tags("queue", "ml", "limit", "runningWorkloads")
                .gauge()
                .value())
        .isEqualTo(2);
    assertThat(
            registry
                .get("berth.limit.maximum")
                .tags("queue", "lab", "limit", "driversShare", "resource", "cpu")
                .gauge()
                .value())
        .isEqualTo(2);
    assertThat(registry.get("berth.queue.users.at.limit").tags("queue", "lab").gauge().value())
        .isOne();
    assertThat(registry.getMeters())
        .noneMatch(meter -> meter.getId().toString().contains("runner"));

    metrics.controls(List.of());
    assertThat(registry.getMeters())
        .noneMatch(meter -> "lab".equals(meter.getId().getTag("queue")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          default | 1 | order: Fifo                    | Starts
          runner  | 1 | order: Fifo                    | Waits UserLimit
          runner  | 1 | users: {limitFactor: 3}        | Starts
          other   | 5 | order: Fifo                    | Waits PodTooLarge
          other   | 1 | limits: {runningWorkloads: 2}  | Waits RunningLimit
          other   | 1 | limits: {workloads: 2}         | Waits TooManyWorkloads
          other   | 2 | evictable: false               | Waits NotEntitled
          other   | 1 | state: Stopped                 | Waits QueueStopped
          """)
  void whatIfHonoursOptionsLimitsAndServiceAccounts(
      String account, int gpus, String field, String expected) {
    String manifests =
        """
        apiVersion: berth.dev/v1alpha1
        kind: Queue
        metadata: {name: lab}
        spec: {parent: ml, namespaces: [lab], guarantee: {nvidia.com/gpu: 4}, %s}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: more, namespace: lab}
        spec:
          schedulerName: berth
          serviceAccountName: %s
          containers: [{name: main, resources: {limits: {nvidia.com/gpu: %d}}}]
        """
            .formatted(field, account, gpus);
    ApiRig.Answer answer = api.send(HttpMethod.POST, "/what-if", manifests).join();
    JsonNode pod = answer.json().at("/workloads/0");

    assertThat((pod.path("outcome").asText() + " " + pod.path("reason").asText()).strip())
        .as(answer.text())
        .isEqualTo(expected);
  }
}
