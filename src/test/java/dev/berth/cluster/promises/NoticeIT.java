package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.cluster.PodHistory.Change.UNMARKED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A victim's notice and grace period, which an asker's high priority does not cut short. */
@RealCluster
class NoticeIT {
  private final Workload borrower = Workload.named("guest", "borrower").gpus(1);
  private final Workload owner = Workload.named("owner", "asker").gpus(1).priorityClass("high");
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void addOneGpu(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(FakeNode.named("n1").gpus(1).build());
    cluster.createPriorityClass("high", 1000);
  }

  @Test
  void aVictimIsToldWhichQueueAsksAndIsEvictedNoSoonerThanTheDeadline() {
    lend("notice", "2s");
    Instant asked = Instant.now();

    cluster.run(owner);

    Entry notice = history.await(borrower, MARKED);
    assertThat(notice.detail()).matches("Berth will evict this pod at \\S+ for .*queue owner.*");
    Instant deadline = Instant.parse(notice.detail().replaceAll(".* at (\\S+) for .*", "$1"));
    assertThat(deadline).isAfter(asked.plusSeconds(2));
    assertThat(history.await(borrower, DISRUPTED).at()).isAfter(deadline);
  }

  @Test
  void theNoticeIsWithdrawnWhenTheAskerGoes() {
    lend("notice", "1h");
    cluster.awaitPreemptCallAfter(() -> cluster.create(owner.pod()));
    Entry notice = history.await(borrower, MARKED);

    cluster.client().resource(owner.pod()).delete();

    history.await(borrower, UNMARKED);
    assertThat(history.harmTo(borrower)).containsExactly(notice);
  }

  @Test
  void theNoticeIsWithdrawnWhenRoomAppearsElsewhere() {
    lend("notice", "1h");
    cluster.create(owner.pod());
    Entry notice = history.await(borrower, MARKED);
    assertThat(cluster.awaitEvent(borrower, "EvictionNotice"))
        .startsWith("It is to be evicted at 2")
        .contains("(Reclaim)");

    cluster.create(FakeNode.named("n2").gpus(1).build());

    assertThat(history.await(owner, BOUND).node()).isEqualTo("n2");
    history.await(borrower, UNMARKED);
    assertThat(history.harmTo(borrower)).containsExactly(notice);
  }

  @Test
  void maxGraceCapsTheGracePeriodOfAPodThatWasWarnedWhenItStarted() {
    borrower.graceSeconds(3600).stopAfter("1h");
    lend("maxGrace", "1s");
    assertThat(cluster.awaitEvent(borrower, "GraceCapped")).contains("3600s", "1s");

    cluster.run(owner);

    Pod victim = history.await(borrower, TERMINATING).pod();
    assertThat(victim.getMetadata().getDeletionGracePeriodSeconds()).isEqualTo(1);
  }

  @Test
  void aNodeIsEmptiedForMaintenanceAndNoJobFails() {
    Workload gang = Workload.named("guest", "gang").gpus(1).gang(2).graceSeconds(1);
    Workload brief =
        Workload.named("guest", "brief").annotation(Keys.EXPECTED_RUNTIME, "5m").onlyOn("n1");
    Workload lengthy =
        Workload.named("guest", "lengthy").annotation(Keys.EXPECTED_RUNTIME, "2h").onlyOn("n1");
    Job job = gang.job(2);
    cluster.declare(queue("guest").eviction("notice", "2s"));
    cluster.create(FakeNode.named("n2").gpus(1).build(), job);
    cluster.awaitRunning(gang, 2);

    maintainAt(Instant.now().plus(Duration.ofMinutes(30)).toString());
    await()
        .until(
            () -> cluster.metrics().value("berth_maintenance_timestamp_seconds", "node", "n1") > 0);
    cluster.create(lengthy.pod());
    cluster.run(brief);
    assertThat(cluster.awaitEvent(lengthy, "NoMatchingNode")).contains("past its maintenance at");
    cluster.client().resource(brief.pod()).withGracePeriod(0).delete();
    assertThat(history.harmTo(gang)).isEmpty();

    Instant time = Instant.now().plusSeconds(34).truncatedTo(ChronoUnit.SECONDS);
    maintainAt(time.toString());

    assertThat(history.await(gang, MARKED, 2))
        .allMatch(notice -> notice.detail().endsWith("for the maintenance of node n1 at " + time));
    assertThat(cluster.awaitEvent(gang, "Evicted")).contains("node n1", "(Maintenance)");
    cluster.awaitRefused(gang, 2, "empty cluster");
    assertThat(cluster.running(gang)).isEmpty();
    assertThat(history.await(gang, EXITED, 2)).allMatch(exit -> exit.at().isBefore(time));

    maintainAt(null);

    cluster.awaitRunning(gang, 2);
    cluster.awaitRunning(lengthy, 1);
    assertThat(cluster.client().resource(job).get().getStatus().getFailed()).isNull();
  }

  @Test
  void aMaintenanceTimeThatCannotBeReadGetsOneEventOnItsNode() {
    cluster.deploy(borrower, 1);

    maintainAt("2020-01-31 06:00");
    await().until(() -> cluster.metrics().value("berth_maintenance_invalid_nodes") == 1);
    cluster.probe();

    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .client()
                            .v1()
                            .events()
                            .inNamespace("default")
                            .withField("involvedObject.kind", "Node")
                            .withField("involvedObject.name", "n1")
                            .withField("reason", "InvalidMaintenanceTime")
                            .list()
                            .getItems())
                    .singleElement()
                    .matches(event -> event.getMessage().contains("has no time zone")));
    assertThat(history.harmTo(borrower)).isEmpty();
  }

  /** Null removes the annotation. */
  private void maintainAt(String time) {
    String value = time == null ? "null" : '"' + time + '"';
    cluster
        .client()
        .nodes()
        .withName("n1")
        .patch(
            "{\"metadata\": {\"annotations\": {\"%s\": %s}}}"
                .formatted(MaintenanceTime.KEY, value));
  }

  private void lend(String evictionField, String value) {
    cluster.declare(
        queue("owner").guarantee(GPU, 1), queue("guest").eviction(evictionField, value));
    cluster.deploy(borrower, 1);
  }
}
