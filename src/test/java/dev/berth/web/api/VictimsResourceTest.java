package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;
import static dev.berth.web.api.ApiRig.TENANT;
import static dev.berth.web.api.ApiRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.plan.Planner;
import dev.berth.kube.proposal.Admission;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClassBuilder;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Three tainted nodes of four GPUs. The guest has one pod of four on the first and, later and so
 * lower in rank, two pods of two on the second. The owner fills the third.
 */
@QuarkusTest
class VictimsResourceTest {
  private static final String GPUS = "/victims?requests=nvidia.com/gpu=";

  private final Simulation simulation =
      Simulation.seeded(1)
          .add(Nodes.named("n", 3).cpu(8).gpus(4).inRacksOf(3).tainted(GPU))
          .add(Nodes.named("own", 1).cpu(32).inRacksOf(1).tainted("dedicated"))
          .apply(Queue.named("firm").guarantee(GPU, 12))
          .apply(Queue.named("owner").under("firm").guarantee(GPU, 12).maxPriority(100))
          .submit(pods("owner", "kept", 1, 4).startsOn("n-3"))
          .submit(pods("guest", "large", 1, 4).startsOn("n-1"))
          .runFor(Duration.ofSeconds(10))
          .submit(pods("guest", "small", 2, 2).startsOn("n-2", "n-2"))
          .runFor(Duration.ofSeconds(10));
  private volatile List<PriorityClass> classes = List.of();
  private ApiRig api;

  private static Workload pods(String namespace, String name, int count, int gpus) {
    return Workload.job(namespace, name, count).gpus(gpus).tolerates(GPU);
  }

  @BeforeEach
  void serve() {
    api =
        new ApiRig(
            new PlannerSource() {
              @Override
              public <T> CompletableFuture<T> read(Function<Planner, T> query) {
                return ApiRig.sourceOf(simulation).read(query);
              }

              @Override
              public Admission admission() {
                return new Admission(
                    Admission.withoutCluster().pods(),
                    () -> classes,
                    Admission.withoutCluster().openApi());
              }
            });
  }

  @AfterEach
  void close() {
    api.close();
  }

  @ParameterizedTest(name = "{0} of {1} GPUs evict {2}")
  @CsvSource({"1, 1, small", "1, 4, large", "2, 2, small small", "2, 4, large small small"})
  void theVictimsAreThoseThatSuchAJobThenHas(int count, int gpus, String workloads) {
    JsonNode evictions = api.get("/queues/owner" + GPUS + gpus + "&pods=" + count).get("evictions");
    simulation.runFor(Duration.ofSeconds(10));
    assertThat(simulation.view().evictions()).as("after asking").isEmpty();

    Workload job = pods("owner", "asker", count, gpus);
    simulation.submit(count > 1 ? job.gang() : job).runFor(Duration.ofMinutes(2));

    assertThat(evictions.findValuesAsText("workload"))
        .containsExactlyInAnyOrder(workloads.split(" ", -1));
    assertThat(simulation.view().evictions())
        .map(event -> event.subject().replace("guest/", ""))
        .containsExactlyInAnyOrderElementsOf(evictions.findValuesAsText("pod"));
  }

  @Test
  void aRequestThatWouldWaitOrFitsEvictsNobody() {
    assertThat(outcomeOf("/queues/default" + GPUS + 4)).isEqualTo("Waits []");
    assertThat(
            outcomeOf("/queues/owner/victims?requests=cpu=500m,+memory=1Mi&tolerations=dedicated"))
        .isEqualTo("Starts []");
    assertThat(outcomeOf("/queues/owner/victims?requests=cpu=500m")).isEqualTo("Waits []");
    assertThat(
            api.get("/queues/owner" + GPUS + "1&partition=fast").at("/workloads/0/reason").asText())
        .isEqualTo("PartitionForbidden");
  }

  @Test
  void aPriorityIsGivenOrThatOfTheDefaultClass() {
    String wholeCluster = "/queues/owner" + GPUS + "4&pods=3";
    assertThat(outcomeOf(wholeCluster)).isEqualTo("Waits []");
    assertThat(outcomeOf(wholeCluster + "&priority=5")).startsWith("Starts").contains("kept");

    classes = List.of(new PriorityClassBuilder().withGlobalDefault().withValue(5).build());
    assertThat(outcomeOf(wholeCluster)).startsWith("Starts").contains("kept");
  }

  private String outcomeOf(String path) {
    JsonNode answer = api.get(path);
    return answer.at("/workloads/0/outcome").asText()
        + " "
        + answer.get("evictions").findValuesAsText("workload");
  }

  @Test
  void aTenantAsksOnlyWhereItMaySubmitAndLearnsNoOtherName() {
    JsonNode answer = api.get("/queues/owner" + GPUS + 4, TENANT, "owner");

    assertThat(answer.at("/evictions/0/pod").asText()).isEqualTo(Viewer.HIDDEN);
    assertThat(answer.toString()).doesNotContain("guest", "large");
    assertRefused(api.call("/queues/owner" + GPUS + 4, TENANT, "guest"), 403, "No namespace");
    assertRefused(
        api.call("/queues/owner" + GPUS + "4&namespace=owner", TENANT, "guest"),
        403,
        "may not list");
  }

  @Test
  void aMistakeIsNamed() {
    Map.of(
            "", "must say what each pod asks for",
            "requests=cpu=0", "must say what each pod asks for",
            "requests=2", "Write it as",
            "requests=cpu=1e999999", "Write it as",
            "requests=cpu=1,cpu=2", "names cpu twice",
            "requests=gpu=1", "No node offers gpu",
            "requests=nvidia.com/gpu=0.5", "whole numbers",
            "requests=cpu=1&pods=1001", "from 1 to 1000",
            "requests=cpu=1&priority=high", "value of a PriorityClass",
            "requests=cpu=1&namespace=guest", "may not use queue owner")
        .forEach(
            (query, cause) ->
                assertRefused(api.call("/queues/owner/victims?" + query), 400, cause));
    assertRefused(api.call("/queues/firm" + GPUS + 1), 400, "is a parent");
    assertRefused(api.call("/queues/nope" + GPUS + 1), 404, "\"nope\"");
  }
}
