package dev.berth.web.api;

import static dev.berth.web.api.ApiRig.TENANT;
import static dev.berth.web.api.ApiRig.assertRefused;
import static dev.berth.web.api.ApiRig.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Invalid objects, node holds, a parent as a filter and lasting pages, in the API. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@QuarkusTest
class ShowcaseViewsTest {
  private ApiRig api;

  @BeforeAll
  void serve() {
    api = new ApiRig(new Showcase());
  }

  @AfterAll
  void close() {
    api.close();
  }

  private static List<String> texts(JsonNode object, String... pointers) {
    return Stream.of(pointers).map(pointer -> object.at(pointer).asText()).toList();
  }

  @Test
  void anInvalidQueueIsListedWithItsProblemAndWhatStaysInForce() {
    assertThat(column(api.get("/queues"), "name")).contains("robotics").isSorted();
    assertThat(api.get("/queues/robotics").get("state").asText()).isEqualTo("Invalid");
    assertThat(
            texts(api.get("/queues/platform"), "/state", "/guarantee/nvidia.com~1gpu", "/problem"))
        .containsExactly(
            "Running", "8", "the guarantee of nvidia.com/gpu (8) is above its maximum (4)");
    assertThat(api.get("/queues/vision").has("problem")).isFalse();
  }

  @Test
  void soAreAReservationAPartitionAndThePolicy() {
    assertThat(column(api.get("/reservations"), "phase")).containsExactly("Accepted", "Invalid");
    assertThat(column(api.get("/reservations?phase=invalid&queue=vision"), "problem"))
        .containsExactly("duration is missing");
    assertThat(column(api.get("/partitions"), "problem"))
        .containsExactly("", "", "nodeSelector tests no label");
    assertThat(api.get("/status").get("policyProblem").asText()).startsWith("gangTimeout");
  }

  @Test
  void aTenantIsToldOfAProblemWithoutWordsThatMayNameANamespace() {
    assertThat(api.get("/queues/robotics").toString()).contains("secret");
    assertThat(api.get("/queues", TENANT, "vision").toString())
        .contains("is invalid")
        .doesNotContain("secret");
    assertThat(api.get("/status", TENANT, "vision").get("policyProblem").asText())
        .doesNotContain("gangTimeout");
  }

  @Test
  void aHeldNodeNamesItsHolderToThoseWhoMaySeeIt() {
    JsonNode hold = api.get("/nodes?name=spare-1").at("/items/0/nodeHold");

    assertThat(texts(hold, "/cause", "/holder/kind", "/holder/name", "/holder/queue"))
        .containsExactly("Arrival", "gang", "pretrain", "research");
    assertThat(hold.get("pod").asText()).startsWith("pretrain");
    assertThat(api.get("/nodes").findValues("nodeHold")).hasSize(1);
    assertThat(api.get("/nodes", TENANT, "vision").toString())
        .contains(Viewer.HIDDEN)
        .doesNotContain("pretrain");
    assertThat(Cli.run("nodes", "--server=" + api.url()).output())
        .contains("HELD-FOR")
        .containsPattern("spare-1 .* research/pretrain");
  }

  @Test
  void aNodeSaysWhenItMustBeEmptyAndWhatIsInTheWay() {
    JsonNode due = api.get("/nodes?name=fast-1").at("/items/0/maintenance");

    assertThat(due.get("at").asText()).isEqualTo("2030-01-02T06:00:00Z");
    assertThat(due.at("/blocked/Budget").asInt()).isPositive().isEqualTo(due.get("pods").asInt());
    assertThat(api.get("/nodes?name=fast-2").at("/items/0/maintenance/problem").asText())
        .contains("is not a time");
    assertThat(Cli.run("nodes", "--server=" + api.url()).output())
        .containsPattern("MAINTENANCE +TO-LEAVE")
        .containsPattern("fast-1 .* 2030-01-02T06:00:00Z +\\d \\(Budget=\\d\\)")
        .containsPattern("fast-2 .* invalid");
  }

  @Test
  void aParentStandsForTheQueuesUnderIt() {
    assertThat(column(api.get("/workloads?queue=company"), "name"))
        .containsExactlyInAnyOrder("finetune", "pretrain", "sweep");
    assertThat(column(api.get("/decisions?queue=company"), "queue"))
        .containsOnly("research", "vision");
    assertThat(column(api.get("/nodes?queue=company"), "name"))
        .isNotEmpty()
        .allMatch(name -> name.startsWith("gpu"));
    assertThat(api.get("/workloads?queue=nowhere").get("items")).isEmpty();
  }

  @Test
  void anOffsetCountsTheWorkloadsThatMatch() {
    List<String> all = column(api.get("/workloads?queue=company"), "name");
    JsonNode second = api.get("/workloads?queue=company&offset=1&limit=1");
    String next = second.get("continue").asText();

    assertThat(column(second, "name")).containsExactly(all.get(1));
    assertThat(column(api.get("/workloads?queue=company&offset=1&continue=" + next), "name"))
        .containsExactly(all.get(2));
    assertThat(api.get("/workloads?queue=company&offset=3"))
        .hasToString("{\"items\":[],\"total\":3}");
    assertRefused(api.call("/workloads?offset=-1"), 400, "whole number");
  }

  @Test
  void aQueueBorrowsInAPartition() {
    assertThat(
            texts(
                api.get("/queues/speech"),
                "/partitions/0/usage/nvidia.com~1gpu",
                "/partitions/0/borrowing/nvidia.com~1gpu"))
        .containsExactly("12", "4");
  }
}
