package dev.berth.kube.actuator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each write against the real API server. The pods are ones that Berth itself leaves alone. */
@RealCluster
class PodWritesIT {
  private static final Duration GRACE = Duration.ofSeconds(200);

  private final PodTranslator translator = new PodTranslator(List.of(), List.of());
  private final Workload bystander =
      Workload.named("lab", "bystander").unmanaged().graceSeconds(600).stopAfter(Kubelet.NEVER);
  private Cluster cluster;
  private ApiServer api;

  @BeforeEach
  void connect(Cluster cluster) {
    this.cluster = cluster;
    api =
        new HttpApiServer(cluster.client(), Authority.SOLE, new Metrics(new SimpleMeterRegistry()));
    cluster.create(FakeNode.named("n1").build());
  }

  @Test
  void aNominationIsSetAndCleared() {
    cluster.create(bystander.pod());

    send(new Action.Nominate(current().ref(), "n1", true));
    assertThat(current().status().nominatedNode()).isEqualTo("n1");
    assertThat(cluster.pods(bystander).get(0).getMetadata().getAnnotations())
        .containsKey(Keys.WAKE);

    send(new Action.Nominate(current().ref(), null, false));
    assertThat(current().status().nominatedNode()).isNull();
  }

  @Test
  void aWakeAloneMakesKubeSchedulerTryAgain() {
    Workload lost = Workload.named("lab", "lost").label(Keys.QUEUE, "nowhere");
    cluster.create(lost.pod());
    PodRef pod =
        translator
            .translate(cluster.awaitRefused(lost, 1, "its queue does not exist").get(0))
            .ref();

    // More times than kube-scheduler's own change to the pod's condition could explain.
    for (int wakes = 0; wakes < 3; wakes++) {
      double before = filterCalls();
      send(new Action.Nominate(pod, null, true));
      await().until(() -> filterCalls() > before);
    }
  }

  @Test
  void aMarkComesBackExactlyAndLeavesOtherConditionsAlone() {
    PodInfo pod = running();
    EvictionMark mark =
        new EvictionMark("lab/\"träin\" <a&b> for queue x", Instant.parse("2031-02-03T04:05:06Z"));

    api.send(PodWrites.mark(new Action.Mark(pod.ref(), mark), Instant.now()));
    assertThat(current().status().mark()).isEqualTo(mark);

    api.send(PodWrites.mark(new Action.Mark(pod.ref(), null), Instant.now()));
    assertThat(current()).isEqualTo(pod);
  }

  @Test
  void anEvictionGivesTheGracePeriodThatItNames() {
    assertThat(evict(running().ref())).isEqualTo(EvictionAnswer.ACCEPTED);

    assertThat(cluster.pods(bystander).get(0).getMetadata().getDeletionGracePeriodSeconds())
        .isEqualTo(GRACE.toSeconds());
  }

  @Test
  void noWriteHitsALaterPodOfTheSameName() {
    PodInfo pod = running();
    PodRef earlier = new PodRef("lab", "bystander", UUID.randomUUID().toString());

    assertThat(send(new Action.Nominate(earlier, null, true))).matches(Answer::objectIsGone);
    assertThat(
            api.send(
                PodWrites.mark(
                    new Action.Mark(earlier, new EvictionMark("a", Instant.EPOCH)), Instant.now())))
        .matches(Answer::objectIsGone);
    assertThat(evict(earlier)).isEqualTo(EvictionAnswer.GONE);
    assertThat(evict(new PodRef("lab", "nobody", "u"))).isEqualTo(EvictionAnswer.GONE);
    assertThat(current()).isEqualTo(pod);
  }

  @Test
  void oneBudgetOrSeveralRefuseAnEviction() {
    PodInfo pod = running();
    PodDisruptionBudget budget = bystander.budget(1);
    cluster.create(budget);
    assertThat(evict(pod.ref())).isEqualTo(EvictionAnswer.REFUSED);

    budget.getMetadata().setName("second");
    cluster.create(budget);
    assertThat(evict(pod.ref())).isEqualTo(EvictionAnswer.REFUSED);
    assertThat(current()).isEqualTo(pod);
  }

  @Test
  void aProcessThatMayNotActWritesNothing() {
    PodInfo pod = running();
    api = new HttpApiServer(cluster.client(), () -> false, new Metrics(new SimpleMeterRegistry()));

    assertThat(evict(pod.ref())).isEqualTo(EvictionAnswer.REFUSED);
    assertThat(current()).isEqualTo(pod);
  }

  @Test
  void aLeaderThatCannotConfirmItsLeaseEvictsNobody() {
    PodInfo pod = running();
    Authority deposed =
        new Authority() {
          @Override
          public boolean mayAct() {
            return true;
          }

          @Override
          public boolean confirm() {
            return false;
          }
        };
    api = new HttpApiServer(cluster.client(), deposed, new Metrics(new SimpleMeterRegistry()));

    assertThat(evict(pod.ref())).isEqualTo(EvictionAnswer.UNKNOWN);
    assertThat(current()).isEqualTo(pod);
  }

  private double filterCalls() {
    return cluster.metrics().value("berth_verb_duration_seconds_count", "verb", "filter");
  }

  private Answer send(Action.Nominate nomination) {
    return api.send(PodWrites.nominate(nomination, Instant.now()));
  }

  private EvictionAnswer evict(PodRef pod) {
    return PodWrites.evictionAnswer(api.send(PodWrites.evict(new Action.Evict(pod, GRACE, false))));
  }

  private PodInfo running() {
    cluster.create(bystander.on("n1").pod());
    return translator.translate(cluster.awaitRunning(bystander, 1).get(0));
  }

  private PodInfo current() {
    return translator.translate(cluster.pods(bystander).get(0));
  }
}
