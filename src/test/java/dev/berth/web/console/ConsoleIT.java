package dev.berth.web.console;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Polling;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit to every page, served by the packaged jar on a real control plane. */
@RealCluster
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private final Workload train = Workload.named("vision", "train").gpus(2).gang(4);
  private final Workload sweep = Workload.named("vision", "sweep").gpus(1);
  private final Workload finetune = Workload.named("research", "finetune").gpus(3).gang(2);
  private final Workload typo =
      Workload.named("research", "typo").gpus(1).annotation("berth.dev/min-pods", MARKUP);

  @Test
  void followsAReclaimThroughEveryPage(Cluster cluster, @TempDir Path profile) throws Exception {
    cluster.createAll(FakeNode.racks(3, 2, node -> node.gpus(4)));
    cluster.declare(
        queue("research").guarantee(GPU, 16).max(GPU, 20), queue("vision").guarantee(GPU, 8));
    cluster.create(train.job(4));
    cluster.awaitRunning(train, 4);
    // Ages are whole seconds, and train must be the older to be entitled.
    assertThat(Polling.untilNextSecond()).isTrue();
    cluster.deploy(sweep, 16);

    try (Chromium chromium = Chromium.start(profile);
        Tab tab = chromium.open(cluster.berthLaunch().url())) {
      tab.visit("#/decisions?namespace=vision&workload=sweep").shows("tbody", "Placed");
      cluster.create(finetune.job(2), typo.pod("typo"));
      cluster.awaitRunning(finetune, 2);

      theFeedShowsEvictionsAsTheyHappen(tab);
      theMapShowsWhoIsWhere(tab);
      queuesShowWhoBorrows(tab);
      workloadsShowWhyTheyWait(tab);
      anyPodCanBeAskedAbout(tab);
      tab.press("5").shows("main", "Status", "Enforce", "Last eviction", "vision/sweep", "Current");
      tab.photograph("small-status");
      tab.press("?").shows("dialog[open]", "Keys").photograph("small-keys");
      tab.press("Escape").has(0, "dialog[open]");

      assertThat(tab.problems()).isEmpty();
    }
  }

  private static void theFeedShowsEvictionsAsTheyHappen(Tab tab) throws IOException {
    tab.shows("tbody", "Evicted", "Reclaim", "NoRoom").photograph("small-decisions");
    tab.press("f", "Tab", "Tab", "Tab", "Tab", "Tab");
    tab.press("E", "v", "i", "c", "t", "e").has(6, "a.row").press("Escape", "j", "Enter");
    tab.shows("aside", "Evicted", "Asker", "research/finetune");
    tab.shows("aside .tree", "research", "vision", GPU).photograph("small-decision");
  }

  private static void theMapShowsWhoIsWhere(Tab tab) throws IOException {
    tab.press("1").has(3, ".rack").has(6, ".node").has(2, ".node[aria-label*='research: 3']");
    tab.photograph("small-map");
    tab.press("j", "ArrowRight").shows("#tip", "rack-1-node-2", "4 of 4 " + GPU);
    tab.press("End", "Enter").shows("aside", "rack-3-node-2", "rack-3", "4 of 4", "Placed");
    tab.has(1, "#tip[hidden]").photograph("small-node").press("d").has(1, "aside:focus");
    tab.press("Escape").has(0, "aside").has(1, ".node[data-key='rack-3-node-2']:focus");

    String light = tab.prefer("light").style("body", "backgroundColor");
    assertThat(tab.prefer("dark").style("body", "backgroundColor")).isNotEqualTo(light);
  }

  private static void queuesShowWhoBorrows(Tab tab) throws IOException {
    // Usage, guarantee, borrowing, maximum and waiting.
    tab.press("2").shows("tr[data-key='vision/0']", GPU, "18\t8\t10\t–\t6");
    tab.shows("tr[data-key='research/0']", "6\t16\t–\t20").photograph("small-queues");
  }

  private static void workloadsShowWhyTheyWait(Tab tab) throws IOException {
    tab.press("3").shows("tbody", "vision/sweep", "10 of 16 running", "NoRoom", "typo", MARKUP);
    tab.has(2, "tbody tr").photograph("small-workloads");
    tab.press("j", "Enter").shows("aside", "vision/sweep-", "NoRoom");
    tab.shows("aside .tree", "required", "available").photograph("small-workload");
  }

  private static void anyPodCanBeAskedAbout(Tab tab) throws IOException {
    tab.press("/").type("research/typo").press("Enter");
    tab.shows("main", "InvalidAnnotation", MARKUP).has(0, "main img").photograph("small-why");
    tab.press("/").type("research/nobody").press("Enter").shows("main", "nobody", "Unknown");
  }
}
