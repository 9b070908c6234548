package dev.berth.web.console;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import dev.berth.web.api.ApiRig;
import dev.berth.web.api.Showcase;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every screen, wide and narrow, light and dark: nothing is cut off, broken or too faint. */
@QuarkusTest
class ScreensTest {
  @SuppressWarnings("NullAway.Init")
  private static Chromium chromium;

  private final List<String> faults = new ArrayList<>();
  private String layout = "wide";

  @SuppressWarnings("NullAway.Init")
  private Tab tab;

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

  @ParameterizedTest(name = "{0}")
  @CsvSource({"wide, 1280, 800", "narrow, 375, 720"})
  void everyScreenCanBeRead(String name, int width, int height) throws Exception {
    layout = name;
    ApiRig console = new ApiRig(new Showcase());
    try (Tab opened = chromium.open(console.url())) {
      tab = opened.resize(width, height);
      try (console) {
        theMap();
        theQueues();
        theWorkloads();
        theRest();
        assertThat(tab.problems()).isEmpty();
        tab.visit("#/map").has(9, ".node");
      }
      tab.shows("#notice", "out of date")
          .click(".node[data-key=spare-1]")
          .shows("aside", "spare-1");
      tab.evaluate("scrollBy(0, 20)");
      look("offline");
    }
    assertThat(faults).isEmpty();
  }

  @Test
  void soCanTheLettersOnAMapOfSquares() throws Exception {
    Simulation simulation = Simulation.seeded(1).add(Nodes.named("n", 96).gpus(8).inRacksOf(12));
    for (int i = 0; i < 12; i++) {
      String team = (char) ('a' + i) + "-team";
      simulation.apply(Queue.named(team).guarantee(GPU, 64));
      simulation.submit(Workload.job(team, "run", 10).gpus(1 + i % 8));
    }
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(simulation.runFor(Duration.ofSeconds(10))));
        Tab opened = chromium.open(console.url())) {
      tab = opened.resize(1280, 800).visit("").has(96, ".squares .node");
      look("squares");
      tab.click(".legend a[data-key=c-team]").has(1, ".legend [aria-current]");
      look("squares-queue");
    }
    assertThat(faults).isEmpty();
  }

  @Test
  void soCanTheCommandsOfARemedy() throws Exception {
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named("n", 1).gpus(8))
            .apply(Queue.named("lab").max(GPU, 2))
            .submit(Workload.job("lab", "train", 1).gpus(4))
            .runFor(Duration.ofSeconds(10));
    try (ApiRig console = new ApiRig(ApiRig.sourceOf(simulation));
        Tab opened = chromium.open(console.url())) {
      tab = opened.visit("#/why?name=lab/train").shows(".cause + .remedy pre", "kubectl", "lab");
      tab.resize(1280, 800);
      look("why-commands");
      layout = "narrow";
      tab.resize(375, 720);
      look("why-commands");
    }
    assertThat(faults).isEmpty();
  }

  private void theMap() throws IOException {
    tab.visit("").has(9, ".node");
    look("map");
    tab.click(".legend a[data-key=research]").has(1, ".legend [aria-current]");
    look("map-queue");
    tab.visit("#/map").has(0, ".legend [aria-current]");
    tab.click(".node[data-key=spare-1]").shows("aside .hold", "pretrain");
    look("map-held-node");
    tab.press("Escape").has(0, "aside").click(".node[data-key=gpu-2]").shows("aside", "gpu-2");
    look("map-node");
  }

  private void theQueues() throws IOException {
    tab.press("2").shows(".reservations", "weekly");
    look("queues");
    tab.evaluate("scrollTo(0, document.body.scrollHeight)");
    look("queues-end");
    tab.click("tr[data-key='speech/0'] .title").shows("aside", "speech", "fast");
    look("queue");
    tab.visit("#/queues?queue=robotics").shows("aside", "Invalid spec");
    look("queue-invalid");
  }

  private void theWorkloads() throws IOException {
    tab.press("3").shows("tbody", "pretrain");
    look("workloads");
    tab.click("tbody tr:last-child a.row").shows("aside", "TooBig");
    look("workload");
    tab.press("Escape").has(0, "aside").click("a.button").has(1, ".victims form");
    look("victims-form");
    tab.visit("#/workloads?state=All&asker=research&pods=3&requests=nvidia.com/gpu=4")
        .shows(".victims", "would be evicted");
    look("victims");
    tab.click("tr.victim a.row").has(1, "aside .tree");
    look("victims-workload");
  }

  private void theRest() throws IOException {
    tab.press("4").shows("tbody", "Evicted");
    look("decisions");
    tab.visit("#/decisions?outcome=Evicted")
        .has(0, ".decisions .badge.good")
        .click("a.row")
        .shows("aside", "Asker");
    look("decision");
    tab.press("/").type("research/sweep").press("Enter").shows("main", "Unknown");
    look("why-unknown");
    tab.press("/").type("vision/deployment/sweep").press("Enter").has(1, "main .remedy");
    look("why");
    tab.press("5").shows("main", "gangTimeout");
    look("status");
    tab.press("6").shows(".usage tbody", "vision");
    look("usage");
    tab.press("?").has(1, "#keys[open]");
    look("keys");
    tab.press("Escape")
        .has(0, "dialog[open]")
        .evaluate("document.querySelector('#sign-in').showModal()");
    look("sign-in");
    tab.press("Escape").has(0, "dialog[open]");
  }

  private void look(String screen) throws IOException {
    tab.faults().forEach(fault -> faults.add(screen + ", " + fault));
    tab.photograph(layout + "-" + screen);
  }
}
