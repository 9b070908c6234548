package dev.berth.core.lookup;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.plan.Lookup;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResolutionTest implements Resolution.Source {
  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("n", "r", cpus(64)))
          .add(
              small("train-a").ownedBy("Job", "train").on("n"),
              pod("train-b", cpus(100)).ownedBy("Job", "train"),
              small("web-1").ownedBy("ReplicaSet", "web-5d").label("pod-template-hash", "5d"),
              small("db-0").ownedBy("StatefulSet", "db"),
              small("nightly-1").ownedBy("Job", "nightly-29000000"),
              small("stray-1").ownedBy("Job", "stray").unmanaged(),
              small("flow-1").ownedBy("Workflow", "flow"),
              small("part-1").ownedBy("Job", "part").workload("whole"),
              small("set-1").ownedBy("Job", "set-w").label("jobset.sigs.k8s.io/jobset-name", "set"),
              small("head").label("ray.io/cluster", "tune-raycluster-x7k2p"),
              small("member").label("scheduling.x-k8s.io/pod-group", "group"),
              spark("pi-driver", "driver").ownedBy("SparkApplication", "pi").on("n"),
              spark("pi-exec", "executor").ownedBy("Pod", "pi-driver"),
              small("train-z").ownedBy("Job", "train").in("research"),
              small("etl").in("spark"));

  @Test
  void ofLikePodsTheFirstInLineSpeaksForItsWorkload() {
    rig.add(
        pod("big-a", cpus(100)).ownedBy("Job", "big").admitted(2),
        pod("big-b", cpus(100)).ownedBy("Job", "big").admitted(1));

    assertThat(resolve("job/big").found().pod()).isEqualTo("big-b");
  }

  @ParameterizedTest
  @CsvSource({
    "train-a, Pod train-a train-a",
    "pod/train-a, Pod train-a train-a",
    "po train-a, Pod train-a train-a",
    "train, Job train train-b",
    "job/train, Job train train-b",
    "' Jobs.batch / train ', Job train train-b",
    "deployment/web, Deployment web web-1",
    "deploy web, Deployment web web-1",
    "deployments.v1.apps/web, Deployment web web-1",
    "rs/web-5d, ReplicaSet web-5d web-1",
    "sts/db, StatefulSet db db-0",
    "cj/nightly, Job nightly-29000000 nightly-1",
    "job/stray, Job stray stray-1",
    "workflows.argoproj.io/flow, Workflow flow flow-1",
    "workload/whole, Workload whole part-1",
    "job/part, Job part part-1",
    "jobset/set, JobSet set set-1",
    "rayjob/tune, RayCluster tune-raycluster-x7k2p head",
    "pg/group, PodGroup group member",
    "sparkapp/pi, SparkApplication pi pi-exec",
    "research/train, Job train train-z",
    "research/job/train, Job train train-z",
    "Job research/train, Job train train-z",
    "spark/etl, Pod etl etl"
  })
  void aNameIsFoundInAnyOfItsForms(String typed, String expected) {
    Found found = resolve(typed).found();

    assertThat(String.join(" ", found.kind(), found.name(), found.pod())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "job/trian, team/job/train",
    "jbo/train, team/job/train",
    "deployment/train, team/job/train",
    "pod/web, team/deployment/web",
    "research/trian, research/job/train",
    "elsewhere/train, team/job/train",
    "etl, spark/pod/etl",
    "job/unheard-of, "
  })
  void aSlipGetsTheNearestNameWhichCanBeAskedFor(String typed, String suggestion) {
    Resolution resolution = resolve(typed);

    assertThat(resolution.found()).isNull();
    assertThat(resolution.suggestion()).isEqualTo(suggestion);
    if (suggestion != null) {
      assertThat(resolve(suggestion).found()).isNotNull();
    }
  }

  @ParameterizedTest
  @CsvSource({"queue/lab, queues lab", "queues.berth.dev lab, queues lab", "node/n, nodes"})
  void whatHasACommandOfItsOwnIsPointedThere(String typed, String command) {
    assertThat(resolve(typed).message()).endsWith("Try: berth " + command);
  }

  @Test
  void aWorkloadSaysHowItsPodsStand() {
    assertThat(resolve("job/train").message())
        .isEqualTo(
            "Job team/train has 1 running and 1 waiting pod. This is the answer for train-b.");
    assertThat(resolve("train-b").message()).isNull();
  }

  @Test
  void aControllerWithoutPodsIsSaidToHaveNone() {
    rig.planner.putController(new ControllerInfo("team", "Job", "paused", Instant.EPOCH, 1));

    assertThat(resolve("job/paused").found().pod()).isNull();
    assertThat(resolve("paused").message()).contains("kubectl describe job paused -n team");
    assertThat(resolve("sts/paused").found()).isNull();
  }

  @Test
  void aWorkloadThatIsGoneIsKnownByItsLastDecision() {
    PodFacts pod = pod("old-1", cpus(100)).ownedBy("Job", "old");
    rig.add(pod).planner.removePod(pod.info().ref());
    rig.plan();

    assertThat(resolve("job/old").found().pod()).isEqualTo("old-1");
    assertThat(resolve("old-1").found().pod()).isEqualTo("old-1");
    assertThat(resolve("elsewhere/old").found()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "..", "job/", "/x", "a//b", "a/b/c/d"})
  void whatIsNoNameIsRefused(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> resolve(typed))
        .withMessageContaining("job/train");
  }

  private Resolution resolve(String typed) {
    return Resolution.of(Subject.readings(typed, "team"), this);
  }

  private static PodFacts small(String name) {
    return pod(name, cpus(1));
  }

  private static PodFacts spark(String name, String role) {
    return small(name).label("spark-app-selector", "spark-1").label("spark-role", role);
  }

  @Override
  public boolean maySee(String namespace) {
    return true;
  }

  @Override
  public void require(String namespace) {}

  @Override
  public Optional<Found> find(Subject subject) {
    return new Lookup(rig.planner).finder().find(subject);
  }

  @Override
  public List<WorkloadKey> namesIn(String namespace) {
    return new Lookup(rig.planner).finder().namesIn(namespace);
  }

  @Override
  public Optional<Found> findElsewhere(Subject subject) {
    return new Lookup(rig.planner).finder().findElsewhere(subject);
  }
}
