package dev.berth.web.console;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.plan.Planner;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiRig;
import dev.berth.web.api.Booked;
import dev.berth.web.api.PlannerSource;
import dev.berth.web.api.Pooled;
import dev.berth.web.api.ThreeLevels;
import dev.berth.web.wire.Status;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console over the real API and planner, in states that the simulator reaches cheaply. */
@QuarkusTest
class SimulatedConsoleTest {
  private static final Duration A_WHILE = Duration.ofSeconds(10);

  @SuppressWarnings("NullAway.Init")
  private static Chromium chromium;

  @BeforeAll
  static void startChromium(@TempDir Path profile) throws IOException {
    chromium = Chromium.start(profile);
  }

  @AfterAll
  static void stopChromium() {
    if (chromium != null) {
      chromium.close();
    }
  }

  @Test
  void showsFiveThousandNodes() throws Exception {
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(LargeCluster.start()));
        Tab tab = chromium.open(console.url())) {
      tab.visit("").has(5000, ".node").has(125, ".rack").has(20, ".node[data-unschedulable]");
      tab.has(1, ".node[tabindex='0']").photograph("large-map");
      tab.click(".legend a[data-key=vision]").has(1, ".legend [aria-current]");
      tab.has(0, ".node[style*='--queue-']:not([aria-label*=vision])").photograph("large-queue");
      tab.click(".legend a[data-key=vision]").has(0, ".legend [aria-current]");
      tab.press("j", "PageDown", "ArrowRight", "Enter").shows("aside", "east-42", "east-rack-2");
      tab.photograph("large-node");
      tab.press("Escape", "f").type("west-rack-1").has(11, ".rack").photograph("large-found");
      tab.click(".rack a.name").has(40, ".node").shows(".node", "west-1", "of 8");
      tab.photograph("large-rack");

      tab.press("2").shows("tbody", "language", "vision").photograph("large-queues");
      tab.press("3").shows("main", "120 waiting workloads", "TooBig").has(100, "tbody tr");
      tab.photograph("large-workloads");
      tab.click("a[rel=next]")
          .has(20, "tbody tr")
          .click("a.row")
          .shows("aside .tree", "TooSmall", "4,980");
      tab.photograph("large-workload");
      tab.visit("#/decisions?workload=pretrain&outcome=Placed").has(12, "a.row").click("a.row");
      tab.shows("aside .tree", "rack").photograph("large-decision");
      tab.click("aside h2 a").shows("h1", "vision/pretrain").photograph("large-why");
      tab.press("4").has(100, "a.row").photograph("large-decisions");
      tab.press("5").shows("main", "5,000").photograph("large-status");

      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void showsATreeAndOneQueuesLimitsAndUsers() throws Exception {
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(ThreeLevels.start()));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues").shows("tr[data-key='old/0']", "Draining").photograph("tree");
      tab.press("j", "j", "j", "Enter").shows("aside", "lab", "Fair", "2 of 5", "secret/bot");
      tab.shows("aside tr[data-key='lab/runner']", "At its limit").photograph("tree-queue");
      tab.press("Escape").has(0, "aside");
      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void listsPartitionsBelowTheQueues() throws Exception {
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(Pooled.start()));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues?queue=lab").has(2, ".partitions tbody tr").shows("aside", "fast");
      tab.shows(".partitions", "Lendable").photograph("partitions");
      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void listsReservationsBelowTheQueues() throws Exception {
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(Booked.start()));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues?queue=batch")
          .has(3, ".reservations tbody tr")
          .shows("aside", "75% at once");
      tab.shows(".reservations", "Open", "every 24h", "maxShare allows 6")
          .photograph("reservations");
      tab.visit("#/queues?find=default").has(0, ".reservations");
      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void namesStayTextOnEveryPage() throws Exception {
    String name = "<img src=x onerror=alert(1)>\"';&#?%=";
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named(name, 1).gpus(1).inRacksOf(1))
            .apply(Queue.named(name).guarantee(GPU, 1))
            .submit(Workload.job(name, name, 2).gpus(1))
            .runFor(A_WHILE);
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(simulation));
        Tab tab = chromium.open(console.url())) {
      tab.visit("").click(".node").shows("aside h2", name).shows(".rack", name).has(0, "main img");
      tab.press("2").shows(".queues", name).has(0, "main img");
      tab.press("3").click("a.row").shows("aside .tree", name).has(0, "main img");
      tab.press("4").click(".decisions a.row").shows("aside .tree", name).has(0, "main img");
      tab.click("aside h2 a").shows("h1", name).has(0, "main img");
      tab.press("5").shows(".facts", name).has(0, "main img");
      assertThat(tab.problems()).isEmpty();

      String attempt = "try { document.body.innerHTML = 'x' } catch (refusal) { refusal.name }";
      assertThat(tab.evaluate(attempt).asText()).isEqualTo("TypeError");
    }
  }

  @Test
  void keepsTheFocusAsTheFeedGrowsAndTheLastPictureWhenBerthIsGone() throws Exception {
    Simulation simulation = Simulation.seeded(1).runFor(A_WHILE);
    ApiRig console = new ApiRig(ApiRig.sourceOf(simulation));
    try (Tab tab = chromium.open(console.url())) {
      try (console) {
        tab.visit("").shows("main", "The cluster has no nodes").photograph("state-empty");
        tab.press("3").shows("main", "No waiting workloads");
        tab.visit("#/nowhere").shows("main", "There is no such page");
        tab.press("4").shows("main", "No decisions yet");
        submit(simulation, "first");
        tab.has(1, "a.row").press("j", "p").shows("#pause", "Paused");
        submit(simulation, "second");
        tab.press("p").shows("#pause", "Live");
        tab.shows("a.row", "second").shows("a.row:focus", "first");
        assertThat(tab.problems()).isEmpty();

        tab.visit("#/decisions?outcome=Lost")
            .shows(".empty", "must be one of")
            .has(1, "[name=pod]");
        tab.visit("#/decisions?id=999").shows("aside", "no decision 999");
      }
      tab.shows("#notice", "out of date", "does not answer").shows("#pause", "Offline");
      tab.has(2, "a.row").photograph("state-offline");
    }
  }

  private static void submit(Simulation simulation, String name) {
    synchronized (simulation) {
      simulation.submit(Workload.job("team", name, 1).gpus(1)).runFor(A_WHILE);
    }
  }

  @Test
  void aStandbyNamesTheLeader() throws Exception {
    PlannerSource planner = ApiRig.sourceOf(Simulation.seeded(1).runFor(A_WHILE));
    PlannerSource standby =
        new PlannerSource() {
          @Override
          public <T> CompletableFuture<T> read(Function<Planner, T> query) {
            return planner.read(query);
          }

          @Override
          public Status.Leader leader() {
            return new Status.Leader("berth-1", false);
          }
        };
    try (ApiRig console = new ApiRig(standby);
        Tab tab = chromium.open(console.url())) {
      tab.visit("").shows("#mode", "Standby").shows("main", "The leader is berth-1");
      tab.photograph("state-standby");
      tab.press("5").shows(".facts", "berth-1");
    }
  }

  @Test
  void asksForATokenAndKeepsItInMemoryAlone() throws Exception {
    PlannerSource source = ApiRig.sourceOf(Simulation.seeded(1).runFor(A_WHILE));
    try (ApiRig console =
            new ApiRig(
                source, router -> router.route("/api/*").handler(SimulatedConsoleTest::needToken));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues").has(1, "#token:focus").type("wrong").press("Enter");
      tab.shows("#refusal", "not accepted").photograph("state-sign-in");
      tab.has(1, "#token:focus").type(" Bearer right ").press("Enter").shows("h1", "Queues");

      String stored = "localStorage.length + sessionStorage.length + document.cookie + token.value";
      assertThat(tab.evaluate(stored + " + location.hash").asText()).isEqualTo("0#/queues");
      tab.evaluate("location.reload()");
      tab.has(1, "#sign-in[open]");
    }
  }

  private static void needToken(RoutingContext context) {
    if ("Bearer right".equals(context.request().getHeader("Authorization"))) {
      context.next();
    } else {
      Api.refuse(context, new ApiError(401, "The token was not accepted"));
    }
  }
}
