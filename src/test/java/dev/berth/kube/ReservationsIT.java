package dev.berth.kube;

import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;

/** Bookings, from kubectl to running pods. */
@RealCluster
class ReservationsIT {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Workload borrower =
      Workload.named("guest", "sweep").gpus(1).graceSeconds(3).stopAfter("1h");
  private final Workload batch =
      Workload.named("batch", "report").gpus(2).gang(2).label(Keys.RESERVATION, "nightly");

  /** Each victim takes its whole notice and grace period. The gang comes only at the opening. */
  @Test
  void aReservationOpensOnTimeOnAFullCluster(Cluster cluster) {
    cluster.createAll(FakeNode.racks(1, 2, node -> node.gpus(4)));
    cluster.declare(bookable(4), BerthResource.queue("guest").eviction("notice", "2s"));
    cluster.deploy(borrower, 8);
    Instant opens = Instant.now().plusSeconds(30).truncatedTo(ChronoUnit.SECONDS);
    cluster.declare(booking("nightly", 4, opens, "15s"));
    assertThat(status(cluster, "nightly", "phase")).isEqualTo("Accepted");

    await().atMost(PATIENCE).until(() -> !Instant.now().isBefore(opens));
    PodHistory history = cluster.history();
    assertThat(history.of(borrower, PodHistory.Change.MARKED))
        .hasSize(4)
        .allSatisfy(
            mark -> {
              assertThat(mark.at()).as("lent until shortly before").isAfter(opens.minusSeconds(21));
              assertThat(mark.detail()).contains("nightly");
            });
    assertThat(history.of(borrower, PodHistory.Change.GONE))
        .hasSize(4)
        .allMatch(gone -> gone.at().isBefore(opens));
    assertThat(cluster.running(borrower)).hasSize(4);

    cluster.create(batch.job(2));
    cluster.awaitRunning(batch, 2);
    assertThat(history.of(borrower, PodHistory.Change.TERMINATING)).hasSize(4);
    await()
        .untilAsserted(
            () ->
                assertThat(new Kubectl(cluster).run("get", "bres"))
                    .containsPattern(
                        "nightly +batch +Open +\\S*gpu=4 +\\S*gpu=4 +" + opens + " for 15s"));
    assertThat(Cli.run(cluster, "reservations").output())
        .containsPattern("nightly +batch +Open .* 2 +0");

    await().atMost(PATIENCE).until(() -> status(cluster, "nightly", "phase").equals("Ended"));
    assertThat(history.harmTo(batch)).isEmpty();
  }

  @Test
  void aPodThatComesEarlyIsToldWhenItsWindowOpensAndStartsThen(Cluster cluster) {
    cluster.createAll(FakeNode.racks(1, 1, node -> node.gpus(4)));
    cluster.declare(bookable(4));
    Instant opens = Instant.now().plusSeconds(12).truncatedTo(ChronoUnit.SECONDS);
    cluster.declare(booking("nightly", 4, opens, "1h"));
    cluster.createAll(batch.pods(2));
    String pod = cluster.pods(batch).get(0).getMetadata().getName();

    await()
        .untilAsserted(
            () ->
                assertThat(Cli.run(cluster, "why", pod, "-nbatch").out())
                    .contains("nightly opens at " + opens));
    cluster.awaitRunning(batch, 2);
    assertThat(cluster.history().of(batch, PodHistory.Change.BOUND))
        .hasSize(2)
        .noneMatch(bound -> bound.at().isBefore(opens));
  }

  @Test
  void aClashIsRefusedAChangeIsRejectedAndAShrinkingClusterCancelsTheNewest(Cluster cluster) {
    var nodes = FakeNode.racks(1, 2, node -> node.gpus(4));
    cluster.createAll(nodes);
    cluster.declare(bookable(8));
    await()
        .until(() -> Cli.run(cluster, "status", "-ojson").json().at("/counts/nodes").asInt() == 2);
    Instant opens = Instant.now().plus(Duration.ofDays(1)).truncatedTo(ChronoUnit.SECONDS);
    cluster.declare(booking("a", 4, opens, "2h"));
    cluster.declare(booking("b", 4, opens, "2h"));
    cluster.declare(booking("c", 1, opens.plusSeconds(3600), "2h"));
    assertThat(status(cluster, "c", "conditions[0].reason")).isEqualTo("Refused");
    assertThat(status(cluster, "c", "conditions[0].message"))
        .contains("would have 9 nvidia.com/gpu booked");
    assertThatThrownBy(() -> cluster.declare(booking("a", 2, opens, "2h")))
        .hasMessageContaining("cannot be changed");

    cluster.client().resource(nodes.get(1)).delete();

    await().until(() -> status(cluster, "b", "conditions[0].reason").equals("Cancelled"));
    assertThat(status(cluster, "a", "phase")).isEqualTo("Accepted");
  }

  @Test
  void theExampleIsAccepted(Cluster cluster) {
    Kubectl kubectl = new Kubectl(cluster);
    cluster.createAll(FakeNode.racks(1, 2, node -> node.gpus(8)));
    cluster.createNamespace("batch");
    kubectl.run("apply", "-f", "deploy/examples/reservations");
    kubectl.run("wait", "--for=condition=Accepted", "bres/nightly");
    assertThat(status(cluster, "nightly", "window.start")).endsWith("T02:00:00Z");
  }

  private static BerthResource bookable(int gpus) {
    return BerthResource.queue("batch")
        .guarantee(GPU, gpus)
        .with("reservations", "maxShare", "100%");
  }

  private static BerthResource booking(String name, int gpus, Instant start, String duration) {
    return BerthResource.reservation(name)
        .with("queue", "batch")
        .with("resources", GPU, gpus)
        .with("start", start.toString())
        .with("duration", duration);
  }

  private static String status(Cluster cluster, String name, String field) {
    return new Kubectl(cluster)
        .run("get", "bres", name, "-o", "jsonpath={.status." + field + "}")
        .strip();
  }
}
