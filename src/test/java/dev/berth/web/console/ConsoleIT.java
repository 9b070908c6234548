package dev.berth.web.console;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Polling;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit to every page, served by the packaged jar on a real control plane. */
@RealCluster
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private final Workload train = Workload.named("vision", "train").gpus(2).gang(4);
  private final Workload sweep = Workload.named("vision", "sweep").gpus(1);
  private final Workload finetune = Workload.named("research", "finetune").gpus(3).gang(2);
  private final Workload notebook = Workload.named("vision", "notebook").cpu("100m");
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
    assertThat(Polling.untilNextSecond()).isTrue();
    cluster.run(notebook);

    try (Chromium chromium = Chromium.start(profile);
        Tab tab = chromium.open(cluster.berthLaunch().url())) {
      List<String> foretold = whoIsEvictedNext(tab);
      tab.visit("#/decisions?namespace=vision&workload=sweep").shows("tbody", "Placed");
      cluster.create(finetune.job(2), typo.pod("typo"));
      cluster.awaitRunning(finetune, 2);
      assertThat(cluster.history().of(TERMINATING))
          .map(victim -> "vision/" + victim.name())
          .containsExactlyInAnyOrderElementsOf(foretold);

      theFeedShowsEvictionsAsTheyHappen(tab);
      theMapShowsWhoIsWhere(tab);
      queuesShowWhoBorrows(tab);
      workloadsShowWhyTheyWait(tab);
      anyPodCanBeAskedAbout(tab);
      tab.press("5").shows("main", "Status", "Enforce", "Last eviction", "vision/sweep", "Current");
      tab.photograph("small-status");
      tab.press("?").shows("dialog[open]", "Keys").photograph("small-keys");
      tab.press("Escape").has(0, "dialog[open]");
      invalidObjectsAreShown(cluster, tab);

      assertThat(tab.problems()).isEmpty();
    }
  }

  /** For the request that finetune is about to make. The last in rank is not among them. */
  private static List<String> whoIsEvictedNext(Tab tab) throws IOException {
    tab.visit("#/workloads?state=All&asker=research&pods=2&requests=" + GPU + "=3");
    tab.shows(".victims", "6 pods would be evicted").has(1, "tr.victim");
    tab.shows("tr.victim", "vision/sweep", "Evicted next: 6 pods");
    tab.shows(".workloads tbody tr:last-child", "vision/notebook").photograph("small-victims");
    return tab.texts(".victims td.name");
  }

  private static void invalidObjectsAreShown(Cluster cluster, Tab tab) {
    cluster.declare(
        queue("broken").guarantee("gpu", 1),
        BerthResource.policy().with("gangTimeout", "0s"),
        BerthResource.partition("all", "Exclusive").with("nodeSelector", Map.of()),
        BerthResource.reservation("nightly")
            .with("queue", "research")
            .with("resources", "gpu", 1)
            .with("start", "2999-01-01T00:00:00Z")
            .with("duration", "1h"));
    tab.press("2").shows("tr[data-key='broken/0']", "Invalid", "guarantee names \"gpu\"");
    tab.shows(".reservations", "nightly", "Invalid", "research", "resources names \"gpu\"");
    tab.shows(".partitions", "tests no label").press("5").shows(".facts", "gangTimeout");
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
