package dev.berth.web.console;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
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
import dev.berth.web.api.Showcase;
import dev.berth.web.api.ThreeLevels;
import dev.berth.web.wire.Status;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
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
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(Pooled.fallBack(Pooled.start())));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues?queue=lab")
          .has(2, ".partitions tbody tr")
          .shows("aside", "Fallback partitions\nfast");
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
  void showsPartitionsHoldsAndInvalidObjects() throws Exception {
    try (ApiRig console = new ApiRig(new Showcase());
        Tab tab = chromium.open(console.url())) {
      tab.visit("")
          .shows("[data-node-held]", "spare-1", "held for research/pretrain")
          .shows(".legend", "Node held");
      tab.click("[data-node-held]").shows("aside .hold", "gang research/pretrain", "joined");
      tab.click("aside .hold > a").shows("h1", "research/pretrain-");
      tab.visit("#/map?node=fast-1")
          .shows("aside .facts", "Partition\nfast")
          .shows("aside .hold", "DUE FOR MAINTENANCE", "Budget: ")
          .shows(".node[data-key=fast-1]", "partition fast", "maintenance at 2030-01-02T06:00:00Z");
      tab.visit("#/map?node=fast-2").shows("aside .hold", "IS IGNORED", "<b>soon</b>");

      // Usage, guarantee and borrowing.
      tab.press("2").shows("tr[data-key='speech/0']", "in fast", "12\t8\t4");
      tab.shows(".heading", "2 invalid");
      tab.shows("tr[data-key='robotics/0']", "Invalid", "not namespace/name", "its new pods wait");
      tab.shows("tr[data-key='platform/0']", "Invalid", "stays in force", "8\t8");
      tab.shows(".reservations tbody tr", "weekly", "Invalid", "duration is missing");
      tab.shows(".partitions", "slow", "tests no label");
      tab.click(".partitions tr[data-key=fast] a").has(2, ".node");
      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void plotsUsageAgainstTheGuaranteeAndLeavesAGapOpen() throws Exception {
    try (ApiRig console = new ApiRig(new Showcase());
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/usage").shows(".usage", "GPU-hours by queue", "not measured");
      tab.has(6 * 24 - 5, ".column").has(4, "a.row").click("tr[data-key=vision] a").has(1, "a.row");
      tab.click(".column").shows("#tip", "12 entitled, 0 borrowed, 12 guaranteed");
      tab.click(".area .gap + .gap").shows("#tip", "Not measured").photograph("usage-queue");

      tab.visit("#/usage?period=30d&by=namespace&resource=memory");
      tab.shows(".usage", "Average memory in GiB", "284,672").has(0, ".level");
      tab.click("a.row").shows(".legend a", "Only namespace platform");
      tab.visit("#/usage?period=2020-02").shows("main", "Nothing was measured").has(0, ".plot");
      assertThat(tab.problems()).isEmpty();
      tab.visit("#/usage?period=1d..2d").shows(".empty", "is before since").has(1, "[name=period]");
    }
  }

  @Test
  void aFilterTakesAParentAndAnyLetterCase() throws Exception {
    try (ApiRig console = new ApiRig(new Showcase());
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues?queue=company").click("aside > a").shows("h1", "Workloads");
      tab.has(3, "a.row").shows("tbody", "finetune", "sweep");
      tab.visit("#/map?queue=company").shows(".node .muted", "platform");
      assertThat(tab.texts(".node .muted")).containsOnly("platform", "speech");

      tab.visit("#/map?find=FAST").has(2, ".node");
      tab.visit("#/queues?find=VIS").has(1, ".queues .title").shows(".reservations", "weekly");
      tab.visit("#/workloads?namespace=Research&queue=Company&state=all").has(2, "a.row");
      tab.visit("#/decisions?namespace=Speech&workload=Transcribe&outcome=placed").has(3, "a.row");
      assertThat(tab.problems()).isEmpty();
    }
  }

  @Test
  void theWhyFieldTakesWhatPeopleTypeAndTheCauseComesFirst() throws Exception {
    try (ApiRig console = new ApiRig(new Showcase());
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/workloads?namespace=research")
          .has(1, "a.row")
          .shows("td .start", "Expected start");
      tab.press("/").type("job/pretrain").press("Enter").shows("h1", "research/pretrain");
      tab.shows("main .start", "Expected start: unknown", "would still wait in 30 days");
      tab.shows("main .cause + .remedy + .start + h3", "DETAIL").shows("aside", "8 waiting");
      tab.press("/").type("speech/transcribe").press("Enter").shows("h1", "speech/transcribe");
      tab.press("/").type("Deployment vision/sweep").press("Enter").shows("h1", "vision/sweep");
      tab.press("/").type("research/job/pretrian").press("Enter").shows("main", "Unknown");
      tab.click("main .card > a").shows("main", "TooBig");
      assertThat(tab.problems()).isEmpty();
      tab.press("/").type("a/b/c/d").press("Enter").shows(".empty", "The field at the top takes");
    }
  }

  @Test
  void marksWhoIsEvictedNextAndAsksOnlyWhenToldTo() throws Exception {
    AtomicInteger questions = new AtomicInteger();
    Consumer<Router> counting =
        router ->
            router
                .routeWithRegex(".*/victims")
                .handler(
                    context -> {
                      questions.incrementAndGet();
                      context.next();
                    });
    try (ApiRig console = new ApiRig(new Showcase(), counting);
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/workloads").click("a.button").has(5, "a.row").click("[name=asker]");
      tab.press("r", "Enter").click(".victims button").shows(".victims", "would start");
      tab.click("[name=requests]").press("End").type("6").press("Enter");
      tab.shows(".victims", "Nobody would be evicted", "would wait", "TooBig").has(0, "tr.victim");

      tab.visit("#/workloads?state=All&asker=research&pods=3&requests=nvidia.com/gpu=4");
      tab.has(1, "tr.victim").shows("tr.victim", "vision/sweep", "Evicted next");
      tab.press("Escape", "p", "p").click("tr.victim a.row").has(1, "aside .tree");
      assertThat(questions).hasValue(3);
      tab.click(".victims button");
      await().untilAsserted(() -> assertThat(questions).hasValue(4));
      tab.has(1, "tr.victim").click(".victims .close").has(0, ".victims, tr.victim");
      assertThat(tab.problems()).isEmpty();

      tab.visit("#/workloads?asker=research&requests=gpu=1")
          .shows(".victims", "No node offers gpu");
    }
  }

  @Test
  void aLaterPageStaysLiveAndItsLinkLasts() throws Exception {
    Simulation simulation = Simulation.seeded(1).runFor(A_WHILE);
    List<Workload> jobs =
        IntStream.range(0, 101).mapToObj(i -> Workload.job("team", "job-" + i, 1).gpus(1)).toList();
    jobs.forEach(simulation::submit);
    String link;
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(simulation.runFor(A_WHILE)));
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/workloads").click("a[rel=next]").shows(".pager", "101–101 of 101");
      submit(simulation, "latest");
      tab.shows("tbody", "latest").shows(".pager", "101–102 of 102");
      link = tab.evaluate("location.hash").asText();
    }
    try (ApiRig restarted = new ApiRig(ApiRig.sourceOf(simulation));
        Tab tab = chromium.open(restarted.url())) {
      tab.visit(link).has(2, "a.row").click("a[rel=prev]").has(100, "a.row");
      tab.visit("#/workloads?page=7").shows(".pager", "101–102 of 102");
    }
  }

  @Test
  void queuesKeepTheirColoursThroughAReloadAsOthersStartAndAreAdded() throws Exception {
    Simulation simulation = Simulation.seeded(1).add(Nodes.named("n", 1).gpus(1));
    // With the queue default, they take ten of the twelve colours.
    IntStream.range(0, 9).forEach(i -> simulation.apply(Queue.named("q" + i)));
    String colours =
        "[...document.querySelectorAll('tr[data-key^=q] .swatch')].map((it) =>"
            + " it.style.background)";
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(simulation.runFor(A_WHILE)));
        Tab tab = chromium.open(console.url())) {
      JsonNode before = tab.visit("#/queues").has(10, ".title").evaluate(colours);
      synchronized (simulation) {
        simulation.apply(Queue.named("added")).apply(Queue.named("also"));
        simulation.submit(Workload.job("q8", "first", 1).gpus(1)).runFor(A_WHILE);
      }

      tab.reload().has(12, ".title").shows(".queues", "1 pod running");
      assertThat(tab.evaluate(colours)).isEqualTo(before).hasSize(9).doesNotHaveDuplicates();
    }
  }

  @Test
  void thePictureOutlastsAFailoverWhateverIsClicked() throws Exception {
    Showcase cluster = new Showcase();
    try (ApiRig console = new ApiRig(cluster);
        Tab tab = chromium.open(console.url())) {
      tab.visit("#/queues").has(1, ".queues").press("1").has(9, ".node");

      cluster.leader = new Status.Leader("berth-1", false);
      tab.press("p", "p").shows("#notice", "out of date", "The leader is berth-1");
      tab.shows("#mode", "Standby").shows("#pause", "Retrying");
      tab.click(".node").shows("aside", "gpu-1", "until Berth answers").has(9, ".node");
      tab.press("2")
          .click(".title")
          .shows("aside", "company", "Fifo")
          .shows("#notice", "out of date");
      tab.press("4").shows("#notice", "cannot be opened").shows("h1", "Queues");

      cluster.leader = new Status.Leader("berth-0", true);
      tab.shows("h1", "Decisions").shows("#pause", "Live").has(0, "#notice p");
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
      tab.click("a.row").shows("aside", "does not answer").has(2, "a.row");
      tab.press("5").shows("h1", "Status").press("4").has(2, "a.row");
      tab.press("f").type("other").shows("#notice", "cannot be opened").has(2, "a.row");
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
