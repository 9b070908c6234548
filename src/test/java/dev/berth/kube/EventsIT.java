package dev.berth.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.EventLane;
import dev.berth.kube.actuator.HttpApiServer;
import dev.berth.kube.loop.Authority;
import dev.berth.metrics.Metrics;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What kubectl alone shows of a waiting pod. */
@RealCluster
class EventsIT {
  private Instant now = Instant.now();

  @Test
  void describeFollowsTheFiguresInOneEventAndNoPodIsRequeuedForIt(Cluster cluster) {
    cluster.createNodes(List.of(FakeNode.named("n1").build()));
    Workload gang = Workload.named("lab", "ring").gang(3);
    Pod first = gang.pod("first");
    cluster.create(first);
    cluster.awaitRefused(gang, 1, "not all pods of its gang exist yet");
    await().untilAsserted(() -> assertThat(describe(cluster, "first")).contains("1 of 3"));

    cluster.create(gang.pod("second"));
    cluster.awaitRefused(gang, 2, "not all pods of its gang exist yet");
    double attempts = filterCalls(cluster);
    String version = cluster.client().resource(first).get().getMetadata().getResourceVersion();

    await()
        .untilAsserted(
            () ->
                assertThat(describe(cluster, "first"))
                    .containsPattern("Warning +GangIncomplete .* berth +Waiting because .*2 of 3"));
    assertThat(fromBerth(cluster, first)).hasSize(1);
    // kube-scheduler tries each pod once more after it has written the pod's condition itself.
    assertThat(filterCalls(cluster)).isBetween(attempts, attempts + 2);
    assertThat(cluster.client().resource(first).get().getMetadata().getResourceVersion())
        .isEqualTo(version);
  }

  /** The lane runs here, on a clock of the test's, for a pod that the service leaves alone. */
  @Test
  void theEventOutlivesItsHourAndComesBackIfItWasDropped(Cluster cluster) throws Exception {
    Workload patient = Workload.named("lab", "patient").unmanaged();
    cluster.create(patient.pod());
    Pod pod = cluster.pods(patient).get(0);
    PodRef ref = new PodRef("lab", "patient", pod.getMetadata().getUid());
    Metrics metrics = new Metrics(new SimpleMeterRegistry());
    EventLane lane =
        new EventLane(
            new HttpApiServer(cluster.client(), Authority.SOLE, metrics),
            pods ->
                Map.of(
                    ref,
                    new WaitNotice(Reason.NO_ROOM, "Waiting because there is no room", "", false)),
            (unused, notice) -> Optional.empty(),
            () -> now,
            metrics);
    lane.submit(
        new Decision(now, ref, Duration.ZERO, "q", "w", Outcome.WAITING, Reason.NO_ROOM, ""));
    flushAfter(Duration.ofSeconds(1), lane);
    Event told = fromBerth(cluster, pod).get(0);

    flushAfter(Duration.ofMinutes(30), lane);

    assertThat(fromBerth(cluster, pod))
        .singleElement()
        .satisfies(
            renewed -> {
              assertThat(renewed.getMetadata().getUid()).isEqualTo(told.getMetadata().getUid());
              assertThat(renewed.getLastTimestamp()).isGreaterThan(told.getLastTimestamp());
            });

    cluster.client().resource(told).delete();
    assertThat(describe(cluster, "patient")).doesNotContain("NoRoom");
    flushAfter(Duration.ofMinutes(30), lane);

    assertThat(describe(cluster, "patient")).contains("NoRoom", "Waiting because there is no room");
  }

  private void flushAfter(Duration time, EventLane lane) throws Exception {
    now = now.plus(time);
    lane.flush(() -> false);
  }

  private static String describe(Cluster cluster, String pod) {
    return new Kubectl(cluster).run("describe", "pod", "-n", "lab", pod);
  }

  private static List<Event> fromBerth(Cluster cluster, Pod pod) {
    return cluster.eventsAbout(pod).stream()
        .filter(event -> "Waiting".equals(event.getAction()))
        .toList();
  }

  private static double filterCalls(Cluster cluster) {
    return cluster.metrics().value("berth_verb_duration_seconds_count", "verb", "filter");
  }
}
