package dev.berth.web.api;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.pod;
import static dev.berth.web.api.ApiRig.TENANT;
import static dev.berth.web.api.ApiRig.assertRefused;
import static dev.berth.web.api.ApiRig.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.web.wire.Status;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ApiTest {
  private final SmallCluster cluster = new SmallCluster();
  private ApiRig api;

  @BeforeEach
  void serve() {
    api = new ApiRig(cluster);
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @Test
  void workloadsComeInRankOrderWithScoreAndEntitlement() {
    JsonNode all = api.get("/workloads");

    assertThat(column(all, "name")).containsExactly("train", "secret", "huge");
    assertThat(column(all, "rank")).containsExactly("1", "2", "");
    assertThat(column(all, "lastRank")).containsExactly("1", "5", "");
    // One GPU short of its guarantee, with four left; then just at it.
    assertThat(column(all, "score")).containsExactly("-0.25", "0.0", "");
    assertThat(column(all, "entitled")).containsExactly("true", "false", "false");
    assertThat(column(all, "entitledPods")).containsExactly("1", "1", "0");
    assertThat(column(all, "state")).containsExactly("Waiting", "Evicting", "Waiting");
    assertThat(column(all, "reason")).containsExactly("RoomOnItsWay", "", "TooBig");
  }

  @Test
  void filtersNarrowAList() {
    assertThat(column(api.get("/workloads?state=waiting"), "name"))
        .containsExactly("train", "huge");
    assertThat(column(api.get("/workloads?state=Running&namespace="), "name"))
        .containsExactly("secret");
    assertThat(column(api.get("/workloads?queue=owner&name=huge"), "name")).containsExactly("huge");
    assertThat(column(api.get("/nodes?rack=r2&queue=guest"), "name")).containsExactly("n2");
    assertThat(column(api.get("/nodes?queue=owner"), "name")).isEmpty();
    assertThat(column(api.get("/decisions?outcome=Evicted&node=n2&workload=secret"), "pod"))
        .containsExactly("secret-3");
    String newest = column(api.get("/decisions"), "id").get(0);
    assertThat(column(api.get("/decisions?after=" + newest), "id")).isEmpty();
  }

  @Test
  void queuesAndNodesShowWhoUsesWhat() {
    JsonNode guest = api.get("/queues/guest");
    JsonNode node = api.get("/nodes?name=n2").at("/items/0");

    assertThat(List.of("guarantee", "maximum", "usage", "borrowing"))
        .map(field -> guest.get(field).get(GPU).asText())
        .containsExactly("1", "8", "4", "3");
    assertThat(List.of("/allocatable", "/used", "/held", "/queues/guest"))
        .map(field -> node.at(field).get(GPU).asText())
        .containsExactly("2", "2", "1", "2");
    assertThat(node.has("zone")).isFalse();
  }

  @Test
  void statusHasTheLastPlacementHoldAndEviction() {
    cluster.rig.planner.removePod(pod("secret-3", gpus(1)).in("guest").info().ref());
    cluster.rig.plan().add(pod("train", gpus(1)).in("owner").on("n2"));

    JsonNode status = api.get("/status");

    assertThat(List.of("lastPlacement", "lastHold", "lastEviction"))
        .map(last -> status.get(last).get("pod").asText() + " " + status.get(last).get("node"))
        .containsExactly("train \"n2\"", "train \"n2\"", "secret-3 \"n2\"");
    assertThat(status.get("counts"))
        .hasToString(
            "{\"nodes\":2,\"queues\":3,\"runningPods\":4,\"waitingPods\":1,\"heldPods\":0,"
                + "\"placements\":1,\"holds\":1,\"evictions\":1}");
  }

  @Test
  void pagesAddUpToTheList() {
    for (String list : List.of("/workloads", "/nodes", "/queues", "/decisions")) {
      List<JsonNode> paged = new ArrayList<>();
      String next = "";
      do {
        JsonNode page = api.get(list + "?limit=1&continue=" + next);
        assertThat(page.get("items")).hasSize(1);
        assertThat(page.get("total")).isEqualTo(api.get(list).get("total"));
        paged.add(page.at("/items/0"));
        next = page.path("continue").asText();
      } while (!next.isEmpty());

      assertThat(paged).hasSizeGreaterThan(1).containsExactlyElementsOf(api.get(list).get("items"));
    }
  }

  @Test
  void aRankThatShiftsBetweenPagesSkipsAndRepeatsNothing() {
    String next = api.get("/workloads?limit=1").get("continue").asText();

    cluster.rig.add(pod("older", gpus(1)).in("owner").aged(60));
    await().until(() -> column(api.get("/workloads"), "name").get(0).equals("older"));

    assertThat(column(api.get("/workloads?continue=" + next), "name"))
        .containsExactly("secret", "huge");
  }

  @Test
  void anOperatorIsToldWhoEvictedWhom() {
    JsonNode why = api.get("/namespaces/guest/pods/secret-3/why");
    JsonNode decision = api.get("/decisions/" + why.at("/decisions/0/id"));

    assertThat(decision.at("/counterpart/name").asText()).isEqualTo("train");
    assertThat(decision.get("tree").findValuesAsText("name")).contains("secret-3", "train");
    assertThat(api.get("/namespaces/guest/pods/nobody/why").get("state").asText())
        .isEqualTo("Unknown");
  }

  @Test
  void whyTakesAWorkloadAndAnswersForItsMostTellingPod() {
    JsonNode answer = api.get("/why?name=workload+secret&namespace=guest");

    assertThat(answer.at("/why/pod").asText()).isEqualTo("secret-3");
    assertThat(answer.get("message").asText()).startsWith("Workload guest/secret has 4 running");
    assertThat(api.get("/why?name=owner/huge").at("/why/reason").asText()).isEqualTo("TooBig");
    assertThat(api.get("/why?name=owner/hueg").get("suggestion").asText())
        .isEqualTo("owner/pod/huge");
    assertThat(api.get("/why?name=owner/secret").path("suggestion").asText()).startsWith("guest/");
    assertThat(api.get("/why?name=owner/secret", TENANT, "owner").toString())
        .doesNotContain("guest");
    assertRefused(api.call("/why?name=a//b"), 400, "names no pod or workload");
    assertRefused(api.call("/why"), 400, "name is missing");
  }

  @Test
  void aTypedNameShowsATenantNothingOfAnotherNamespace() {
    assertThat(api.get("/why?name=owner/train", TENANT, "owner").toString())
        .contains("train")
        .doesNotContain("secret");
    for (String query :
        List.of("guest/secret", "guest/secrte", "guest/nobody", "wl/secret&namespace=guest")) {
      assertRefused(api.call("/why?name=" + query, TENANT, "owner"), 403, "namespace guest");
    }
  }

  @Test
  void aTenantSeesWhereItsOwnNamespaceAloneMaySubmit() {
    assertThat(ApiRig.column(api.get("/namespaces/guest/queues", TENANT, "guest"), "name"))
        .containsExactly("guest");
    assertRefused(api.call("/namespaces/guest/queues", TENANT, "owner"), 403, "namespace guest");
    assertRefused(api.call("/namespaces/guest/queues/owner"), 404, "may not use");
  }

  @Test
  void aTenantLearnsNoNameFromAnotherNamespace() {
    assertThat(allThatIsShownTo("owner", "train", "huge"))
        .contains("train")
        .doesNotContain("secret");
    assertThat(allThatIsShownTo("guest", "secret-0", "secret-3"))
        .contains("secret-3", Viewer.HIDDEN)
        .doesNotContain("train", "huge");
    assertThat(api.get("/workloads", TENANT, "guest").get("total").asInt()).isOne();
    assertThat(
            List.of(
                "/workloads?namespace=guest",
                "/decisions?namespace=guest",
                "/namespaces/guest/pods/secret-0/why",
                "/namespaces/guest/pods/nobody/why"))
        .allMatch(path -> api.call(path, TENANT, "owner").status() == 403);
  }

  private String allThatIsShownTo(String namespace, String... pods) {
    List<String> paths =
        new ArrayList<>(List.of("/status", "/queues", "/nodes", "/workloads", "/decisions"));
    column(api.get("/decisions"), "id").forEach(id -> paths.add("/decisions/" + id));
    List.of(pods).forEach(pod -> paths.add("/namespaces/" + namespace + "/pods/" + pod + "/why"));
    return paths.stream().map(path -> api.call(path, TENANT, namespace).text()).toList().toString();
  }

  @Test
  void aStandbySaysWhoLeads() {
    api.get("/nodes");
    cluster.leader = new Status.Leader("berth-1", false);

    assertThat(api.get("/status").get("leader"))
        .hasToString("{\"identity\":\"berth-1\",\"self\":false}");
    assertThat(api.get("/status").has("counts")).isFalse();
    for (String path :
        List.of("/nodes", "/queues", "/workloads", "/decisions", "/namespaces/a/pods/b/why")) {
      assertRefused(api.call(path), 503, "This replica is not the leader. The leader is berth-1");
    }
  }

  @Test
  void nothingIsExplainedBeforeTheClusterIsRead() {
    cluster.ready = false;

    assertThat(api.get("/status").get("ready").asBoolean()).isFalse();
    assertRefused(api.call("/workloads"), 503, "still reading the cluster");
  }

  @Test
  void aMistakeIsNamed() {
    assertRefused(api.call("/workloads?qeue=a"), 400, "no parameter \"qeue\". This route takes");
    assertRefused(api.call("/workloads?queue=a&queue=b"), 400, "more than once");
    assertRefused(api.call("/workloads?state=stuck"), 400, "one of Running, Waiting");
    assertRefused(api.call("/workloads?continue=7"), 400, "the page before");
    assertRefused(api.call("/workloads?continue=" + "0".repeat(36) + ".1"), 410, "Ask again");
    assertRefused(api.call("/workloads?name=%zz"), 400, "malformed");
    assertRefused(api.call("/nodes?limit=0"), 400, "from 1 to 10000");
    assertRefused(api.call("/nodes?limit=" + "9".repeat(30)), 400, "whole number");
    assertRefused(api.call("/decisions/x"), 400, "whole number");
    assertRefused(api.call("/decisions/999"), 404, "no decision 999");
    assertRefused(api.call("/queues/nope"), 404, "no queue \"nope\"");
    assertRefused(api.send(HttpMethod.POST, "/what-if", "").join(), 400, "There is no Pod");
    assertRefused(api.call("/pods"), 404, "/api/v1/openapi lists them");
    assertRefused(api.send(HttpMethod.DELETE, "/queues/guest", "").join(), 405, "read-only");
  }

  @Test
  void theMainPortAnswersNoPageOfAnotherSite() {
    for (String host : List.of("localhost:8080", "LOCALHOST", "127.0.0.1:9", "[::1]:8080")) {
      api.get("/status", "Host", host, "Origin", "http://" + host);
    }
    for (String host : List.of("berth.example", "localhost.example:80", "127.0.0.1.example")) {
      assertRefused(api.call("/status", "Host", host), 403, "localhost or by IP address");
    }
    for (String origin : List.of("https://site.example", "null", "http://127.0.0.1:1")) {
      assertRefused(api.call("/status", "Origin", origin), 403, "other sites");
    }
  }

  @Test
  void theConsolesListenerDoesNotReachTheVerbs() {
    for (String path :
        List.of(
            "/../../extender/filter",
            "/%2e%2e/%2e%2e/extender/filter",
            "/..;/..;/extender/filter")) {
      assertThat(api.send(HttpMethod.POST, path, "{}", TENANT, "guest").join().status())
          .as(path)
          .isEqualTo(404);
    }
  }

  @Test
  void aCallerOnThatListenerIsNeverTakenForAnOperator() {
    assertRefused(api.call("/status", TENANT, ""), 401, "not known");
  }

  @Test
  void bothListenersSendTheHeadersThatKeepABrowserSafe() {
    for (String[] caller : List.of(new String[0], new String[] {TENANT, "guest"})) {
      for (String page : List.of("/../../", "/../../console/app.js")) {
        ApiRig.Answer answer = api.call(page, caller);
        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.headers().get("Content-Security-Policy"))
            .startsWith("default-src 'none'")
            .endsWith("trusted-types 'none'");
        assertThat(answer.headers().get("X-Content-Type-Options")).isEqualTo("nosniff");
      }
      assertThat(api.call("/status", caller).headers().get("Cache-Control")).isEqualTo("no-store");
    }
  }

  @Test
  void anAnswerIsJsonWhateverTheCallerAccepts() {
    assertThat(api.get("/workloads?state=Running", "Accept", "text/plain").get("total").asInt())
        .isOne();
  }
}
