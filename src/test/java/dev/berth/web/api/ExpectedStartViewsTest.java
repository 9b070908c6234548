package dev.berth.web.api;

import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.plan.Planner;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** One node, whose pod has two hours left. Then comes one of a day, and one with no end. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@QuarkusTest
class ExpectedStartViewsTest implements PlannerSource {
  private static final String IN_26_HOURS = "2030-01-02T02:00:00Z";

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("n1", "r1", gpus(4)))
          .add(
              pod("first", gpus(4)).annotation(Keys.EXPECTED_RUNTIME, "3h").on("n1"),
              pod("secret", gpus(4)).in("other").annotation(Keys.EXPECTED_RUNTIME, "1d").aged(9),
              pod("third", gpus(3)).aged(5));
  private ApiRig api;

  @Override
  public synchronized <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return CompletableFuture.completedFuture(query.apply(rig.planner));
  }

  @BeforeAll
  void serve() {
    api = new ApiRig(this);
  }

  @AfterAll
  void close() {
    api.close();
  }

  private List<JsonNode> answersForThird(String... headers) {
    return List.of(
        api.get("/namespaces/team/pods/third/why", headers),
        api.get("/workloads?name=third", headers).at("/items/0"));
  }

  @Test
  void whyAndWorkloadsGiveTheTimeAndThePod() {
    for (JsonNode answer : answersForThird()) {
      assertThat(answer.path("expectedStart").asText()).isEqualTo(IN_26_HOURS);
      assertThat(answer.at("/waitsFor/name").asText()).isEqualTo("secret");
    }
    assertThat(api.get("/namespaces/team/pods/first/why").has("expectedStartNote")).isFalse();
    assertThat(Cli.run("workloads", "-A", "--server", api.url().toString()).output())
        .containsPattern("STARTS-IN +WAITS-FOR")
        .containsPattern("third .* other/secret");
  }

  @Test
  void aTenantIsToldTheTimeButNotWhosePodItWaitsFor() {
    for (JsonNode answer : answersForThird(ApiRig.TENANT, "team")) {
      assertThat(answer.path("expectedStart").asText()).isEqualTo(IN_26_HOURS);
      assertThat(answer.path("expectedStartNote").asText())
          .isEqualTo("It waits for pod (hidden) in queue default to end.");
      assertThat(answer.toString()).doesNotContain("secret", "other/");
    }
  }

  @Test
  void whatIfSaysWhenAWorkloadThatWouldWaitShouldStart() {
    JsonNode small = whatIf(1);
    JsonNode large = whatIf(4);

    assertThat(small.path("outcome").asText()).isEqualTo("Waits");
    assertThat(small.path("expectedStart").asText()).isEqualTo(IN_26_HOURS);
    assertThat(small.toString()).doesNotContain("secret");
    assertThat(large.has("expectedStart")).isFalse();
    assertThat(large.path("expectedStartNote").asText())
        .isEqualTo("It waits for pod team/third in queue default, which declares no end.");
  }

  private JsonNode whatIf(int gpus) {
    String pod =
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: new}
        spec:
          schedulerName: berth
          containers: [{name: main, resources: {limits: {nvidia.com/gpu: %d}}}]
        """
            .formatted(gpus);
    return api.send(HttpMethod.POST, "/what-if?namespace=team", pod, ApiRig.TENANT, "team")
        .join()
        .json()
        .at("/workloads/0");
  }
}
