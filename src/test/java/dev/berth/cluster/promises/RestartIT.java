package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.REFUSED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.cluster.PodHistory.Change.UNMARKED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Berth is killed, and rebuilds all that matters from the API server. */
@RealCluster
class RestartIT {
  @Test
  void onAFullClusterItKeepsEveryLimitAndServesWhatArrivedMeanwhile(Cluster cluster) {
    PodHistory history = cluster.history();
    cluster.createAll(FakeNode.racks(2, 2, node -> node.gpus(2)));
    cluster.createPriorityClass("high", 1000);
    cluster.declare(queue("owner").guarantee(GPU, 4), queue("capped").max("cpu", 2));
    Workload settled = Workload.named("owner", "settled").gpus(2);
    Workload borrower = Workload.named("guest", "borrower").gpus(2).priorityClass("high");
    Workload capped = Workload.named("capped", "capped").cpu("1");
    Workload newcomer = Workload.named("owner", "newcomer").gpus(2);
    cluster.deploy(settled, 1);
    cluster.create(borrower.deployment(4), capped.deployment(4));
    cluster.awaitRunning(borrower, 3);
    cluster.awaitRunning(capped, 2);

    cluster.berth().kill();
    cluster.create(newcomer.job(1));
    history.await(newcomer, REFUSED);
    cluster.berth().start();

    cluster.awaitRunning(newcomer, 1);
    cluster.probe();
    assertThat(history.of(borrower, TERMINATING)).hasSize(1);
    assertThat(history.of(borrower, BOUND)).hasSize(3);
    assertThat(history.harmTo(settled)).isEmpty();
    assertThat(history.peakUsage("capped", "cpu")).isEqualTo(2);

    cluster.declare(queue("capped").max("cpu", 4));
    cluster.awaitRunning(capped, 4);
  }

  @Test
  void aPodThatWasRefusedBeforeBerthWasReadyGetsItsTrueReason(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(4).build());
    cluster.declare(queue("capped").max(GPU, 1));
    Workload waiting = Workload.named("capped", "waiting").gpus(1);
    cluster.deploy(Workload.named("capped", "running").gpus(1), 1);
    cluster.create(waiting.pod());
    Pod pod = cluster.awaitRefused(waiting, 1, "its queue is at its maximum").get(0);

    cluster.scheduler().pause();
    cluster.berth().kill();
    cluster
        .client()
        .pods()
        .inNamespace("capped")
        .withName(pod.getMetadata().getName())
        .editStatus(
            now -> {
              now.getMetadata().getAnnotations().remove(Keys.WAKE);
              Cluster.conditionOf(now, "PodScheduled")
                  .orElseThrow()
                  .setMessage("1 berth: Berth is planning it.");
              return now;
            });
    cluster.berth().start();

    await()
        .until(
            () ->
                cluster
                    .waiting(waiting)
                    .get(0)
                    .getMetadata()
                    .getAnnotations()
                    .containsKey(Keys.WAKE));
    cluster.scheduler().resume();
    cluster.awaitRefused(waiting, 1, "its queue is at its maximum");
  }

  @Test
  void itFinishesAnEvictionUnderWayKeepsANoticeAndWithdrawsOneThatLostItsAsker(Cluster cluster) {
    PodHistory history = cluster.history();
    Stream.of("n1", "n2", "n3").forEach(it -> cluster.create(FakeNode.named(it).gpus(1).build()));
    cluster.declare(queue("owner").guarantee(GPU, 3), queue("patient").eviction("notice", "1h"));
    Workload leaving = onNode("guest", "leaving", "n1").stopAfter("1h").graceSeconds(600);
    Workload warned = onNode("patient", "warned", "n2");
    Workload reprieved = onNode("patient", "reprieved", "n3");
    Workload served = onNode("owner", "served", "n1");
    Workload fickle = onNode("owner", "fickle", "n3");
    Stream.of(leaving, warned, reprieved).forEach(workload -> cluster.deploy(workload, 1));
    cluster.create(served.pod(), onNode("owner", "steady", "n2").pod(), fickle.pod());
    Entry victim = history.await(leaving, TERMINATING);
    Entry notice = history.await(warned, MARKED);
    history.await(reprieved, MARKED);

    cluster.berth().kill();
    cluster.client().resource(fickle.pod()).delete();
    cluster.berth().start();
    cluster.kubelet().fail(victim.pod());

    cluster.awaitRunning(served, 1);
    history.await(reprieved, UNMARKED);
    cluster.probe();
    assertThat(history.of(leaving, BOUND)).hasSize(1);
    assertThat(history.harmTo(warned)).containsExactly(notice);
    assertThat(history.of(warned, UNMARKED)).isEmpty();
    assertThat(history.of(reprieved, TERMINATING)).isEmpty();
  }

  @Test
  void itTellsWhoEvictedAPodWithItsEventsGoneAndKeepsTheVictimsAge(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(1).build());
    cluster.declare(queue("owner").guarantee(GPU, 1));
    Workload veteran = Workload.named("guest", "veteran").gpus(1);
    Workload rival = Workload.named("guest", "rival").gpus(1);
    Workload owner = Workload.named("owner", "reclaimer").gpus(1);
    Instant born = Instant.parse(cluster.run(veteran).getMetadata().getCreationTimestamp());
    await("a later second").until(() -> Instant.now().isAfter(born.plusSeconds(1)));
    cluster.create(rival.pod(), owner.pod());
    cluster.awaitRunning(owner, 1);
    cluster.awaitEvent(veteran, "Evicted");
    JsonNode before = Cli.run(cluster, "why", "-nguest", "veteran", "-ojson").json();

    cluster.berth().stop();
    cluster.client().v1().events().inNamespace("guest").delete();
    cluster.berth().start();

    await()
        .untilAsserted(
            () ->
                assertThat(Cli.run(cluster, "why", "-nguest", "veteran").out())
                    .contains("evicted", "Reclaim", "reclaimer"));
    JsonNode after = Cli.run(cluster, "why", "-nguest", "veteran", "-ojson").json();
    for (String field : List.of("state", "reason", "summary", "counterpart", "tree")) {
      assertThat(after.required(field)).isEqualTo(before.get(field));
    }
    assertThat(Cli.run(cluster, "decisions", "-nguest", "--outcome=Evicted").output())
        .contains("veteran");

    // The pod is the newer of the two, but its workload is the older. A crash loses nothing stored.
    cluster.berth().kill();
    cluster.create(veteran.pod());
    cluster.client().resource(owner.pod()).withGracePeriod(0).delete();
    cluster.berth().start();

    cluster.awaitRunning(veteran, 1);
    assertThat(cluster.history().of(rival, BOUND)).isEmpty();
  }

  private static Workload onNode(String namespace, String name, String node) {
    return Workload.named(namespace, name).gpus(1).onlyOn(node);
  }

  @Test
  void whatAQueueBorrowedBeforeDecidesAsSoonAsTheOrderIsHistory(Cluster cluster) {
    cluster.create(FakeNode.named("n1").gpus(8).build());
    cluster.declare(queue("a"), queue("b"));
    Workload running = Workload.named("a", "running").gpus(8);
    Workload next = Workload.named("a", "next").gpus(8);
    Workload other = Workload.named("b", "other").gpus(8);
    cluster.run(running);
    cluster.create(next.pod(), other.pod());
    cluster.awaitRefused(other, 1, "");

    cluster.berth().stop();
    cluster.berth().start();
    cluster.declare(policy().with("order", "History"));
    await().until(() -> cluster.metrics().value("berth_history_credit_seconds", "queue", "b") > 0);
    cluster.client().resource(running.pod()).delete();

    // The two would tie by any other order, and a's name would win.
    cluster.awaitRunning(other, 1);
    assertThat(cluster.waiting(next)).hasSize(1);
  }
}
