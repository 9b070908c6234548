package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.cluster.PodHistory.Change.UNMARKED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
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

  private void lend(String evictionField, String value) {
    cluster.declare(
        queue("owner").guarantee(GPU, 1), queue("guest").eviction(evictionField, value));
    cluster.deploy(borrower, 1);
  }
}
