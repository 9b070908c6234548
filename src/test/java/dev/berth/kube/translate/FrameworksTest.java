package dev.berth.kube.translate;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameworksTest {
  private static final String LWS = "leaderworkerset.sigs.k8s.io/";
  private static final String METADATA = "metadata: {namespace: team, name: x, %s}\n";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JobSet | | replicatedJobs: [{replicas: 2, template: {spec: {parallelism: 3}}}, {}] | 7
          JobSet | | replicatedJobs: [{template: {spec: {parallelism: 3, completions: 2}}}] | 2
          JobSet | | replicatedJobs: [{}, {dependsOn: [{name: a}]}] | 0
          JobSet | | replicatedJobs: [{}, {}], startupPolicy: {startupPolicyOrder: InOrder} | 0
          JobSet | annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: r} | replicatedJobs: [{}, {}] | 0
          PyTorchJob | | pytorchReplicaSpecs: {Master: {}, Worker: {replicas: 3}} | 4
          PyTorchJob | | pytorchReplicaSpecs: {Worker: {replicas: 3}}, elasticPolicy: {minReplicas: 2} | 2
          TFJob | | tfReplicaSpecs: {Worker: {replicas: 3}}, enableDynamicWorker: true | 0
          TFJob | | tfReplicaSpecs: {Worker: {replicas: 5}}, runPolicy: {schedulingPolicy: {minAvailable: 3}} | 3
          RayCluster | | workerGroupSpecs: [{minReplicas: 2}] | 0
          RayCluster | labels: {ray.io/gang-scheduling-enabled: "true"} | workerGroupSpecs: [{minReplicas: 2, replicas: 9, numOfHosts: 2}] | 5
          RayCluster | labels: {ray.io/gang-scheduling-enabled: "true"} | workerGroupSpecs: [{minReplicas: 0, replicas: 4}] | 5
          RayCluster | labels: {ray.io/gang-scheduling-enabled: "true"} | workerGroupSpecs: [{replicas: 4, maxReplicas: 3, numOfHosts: 2}, {replicas: 4, suspend: true}] | 7
          RayCluster | labels: {ray.io/gang-scheduling-enabled: "true"} | workerGroupSpecs: [{replicas: 4}], enableInTreeAutoscaling: true | 1
          PodGroup.scheduling.volcano.sh | | minMember: -3 | 0
          """)
  void anOwnersSizeCountsOnlyPodsThatExistBeforeAnyRuns(
      String kind, String metadata, String spec, int size) {
    assertThat(kind(kind).translate(object(metadata, spec)).terms().size()).isEqualTo(size);
  }

  @Test
  void aLeaderThatMayHaveToRunFirstStartsAloneAndItsWorkersTogether() {
    declare("LeaderWorkerSet", "startupPolicy: LeaderReady");

    assertThat(rig.add(lws(0, 0)).nodesOf("lws")).hasSize(1);
    assertThat(rig.add(lws(0, 1)).nodesOf("lws")).hasSize(1);
    assertThat(rig.add(lws(0, 2)).nodesOf("lws")).hasSize(3);
  }

  @Test
  void eachGroupOfALeaderWorkerSetIsAGangWithItsLeader() {
    declare("LeaderWorkerSet", "startupPolicy: LeaderCreated");

    assertThat(rig.add(lws(0, 0), lws(1, 0), lws(0, 1)).nodesOf("lws")).isEmpty();
    assertThat(rig.add(lws(0, 2)).nodesOf("lws0")).hasSize(3);
    assertThat(rig.nodesOf("lws1")).isEmpty();
  }

  @Test
  void workersDoNotWaitForALauncherThatWaitsForThemThoughTheirPodGroupCountsIt() {
    declare("MPIJob", "launcherCreationPolicy: WaitForWorkersReady");
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 3");

    assertThat(rig.add(mpi("w0", "worker")).nodesOf("w")).isEmpty();
    assertThat(rig.add(mpi("w1", "worker")).nodesOf("w")).hasSize(2);
    assertThat(rig.add(mpi("launcher", "launcher")).nodeOf("launcher")).isEqualTo("n");
  }

  @Test
  void aDriverNeverWaitsForTheWorkersThatItCreates() {
    declare(Frameworks.VOLCANO_GROUP, "minMember: 3");
    rig.add(
        spark("driver", "driver").annotation(Keys.MIN_PODS, "3"), spark("executor", "executor"));

    assertThat(rig.nodeOf("driver")).isEqualTo("n");
    assertThat(rig.nodeOf("executor")).isEqualTo("n");
  }

  @Test
  void aHeadIsInItsGangWhateverItsNameOrAge() {
    String optIn = "labels: {ray.io/gang-scheduling-enabled: 'true'}";
    rig.planner.putController(
        kind("RayCluster").translate(object(optIn, "workerGroupSpecs: [{minReplicas: 1}]")));
    rig.add(ray("a", "worker"), ray("b", "worker"), ray("head", "head"));

    assertThat(rig.nodeOf("head")).isEqualTo("n");
    assertThat(rig.nodesOf("b")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"two, INVALID_ANNOTATION", "2.0, INVALID_ANNOTATION", "' 2', GANG_INCOMPLETE"})
  void aPodWaitsWhileTheSizeOnItsOwnerIsNotANumber(String size, Reason reason) {
    var job =
        new JobBuilder()
            .withNewMetadata()
            .addToAnnotations("scheduling.volcano.sh/group-min-member", size)
            .endMetadata()
            .build();
    rig.planner.putController(
        new ControllerInfo("team", "Job", "x", Instant.EPOCH, 2, 0, Controllers.termsOf(job)));

    rig.add(pod("p", cpus(1)).ownedBy("Job", "x"));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(reason);
  }

  @ParameterizedTest
  @CsvSource({"Job, 0, 1", "Job, 2, 0", "StatefulSet, 0, 1", "StatefulSet, 2, 0"})
  void aPodThatIsSeenBeforeItsControllerWaitsForIt(String kind, int size, int started) {
    rig.add(pod("p", cpus(1)).ownedByBuiltIn(kind, "x"));
    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.GROUP_UNSEEN);

    rig.planner.putController(
        new ControllerInfo("team", kind, "x", START, 2, 0, new Terms(size, false, null)));

    assertThat(rig.plan().nodesOf("p")).hasSize(started);
  }

  @Test
  void aPodDoesNotWaitForAControllerThatNoWatchShows() {
    rig.add(
        pod("volcano", cpus(1)).ownedBy("Job", "x"),
        pod("agent", cpus(1)).ownedByBuiltIn("DaemonSet", "y"));

    assertThat(rig.nodeOf("volcano")).isEqualTo("n");
    assertThat(rig.nodeOf("agent")).isEqualTo("n");
  }

  @Test
  void aSizeCountsFromWhenItsPodGroupComesUntilItGoes() {
    rig.add(pod("p", cpus(1)).label("scheduling.x-k8s.io/pod-group", "x"));
    assertThat(rig.after(Duration.ofSeconds(9)).nodesOf("p")).isEmpty();
    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.GROUP_UNSEEN);
    assertThat(rig.after(Duration.ofSeconds(1)).nodesOf("p")).hasSize(1);

    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 2");
    assertThat(rig.plan().nodesOf("p")).isEmpty();
    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.GANG_INCOMPLETE);

    rig.planner.removeController("team", Frameworks.COSCHEDULING_GROUP, "x");
    assertThat(rig.plan().nodesOf("p")).hasSize(1);
  }

  @Test
  void podsThatComeBeforeTheirOwnerStartAsSoonAsItIsSeen() {
    assertThat(rig.add(ray("head", "head")).nodesOf("")).isEmpty();

    declare("RayCluster", "workerGroupSpecs: []");

    assertThat(rig.plan().nodeOf("head")).isEqualTo("n");
  }

  @Test
  void podsWaitForEachKindThatIsWatched() {
    assertThat(GroupKind.ALL).allMatch(kind -> Frameworks.hasObjects(kind.row()));
  }

  @Test
  void asManyPodsStartInWhateverOrderTheyAndTheirGroupsCameAndWent() {
    List<String> kinds = List.of("MPIJob", Frameworks.COSCHEDULING_GROUP);
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      PlannerRig live = new PlannerRig().nodes(node("n", "r", cpus(8)));
      Map<String, Consumer<Planner>> latest = new TreeMap<>();
      for (int step = 0; step < 20; step++) {
        String kind = kinds.get(random.nextInt(2));
        String spec =
            "minMember: %d, launcherCreationPolicy: %s, mpiReplicaSpecs: {Worker: {replicas: %d}}"
                .formatted(
                    random.nextInt(6),
                    random.nextBoolean() ? "AtStartup" : "WaitForWorkersReady",
                    random.nextInt(6));
        int index = random.nextInt(5);
        PodInfo pod = mpi("p" + index, index == 0 ? "launcher" : "worker").info();
        int move = random.nextInt(4);
        Consumer<Planner> change =
            switch (move) {
              case 0 -> to -> to.putController(kind(kind).translate(object(null, spec)));
              case 1 -> to -> to.removeController("team", kind, "x");
              default -> to -> to.putPod(pod);
            };
        latest.put(move < 2 ? kind : pod.ref().name(), change);
        change.accept(live.planner);
        live.after(Duration.ofSeconds(2));
      }
      PlannerRig cold =
          new PlannerRig().nodes(node("n", "r", cpus(8))).after(Duration.ofSeconds(40));
      latest.values().forEach(change -> change.accept(cold.planner));

      assertThat(live.faults).isEmpty();
      // Which pods are members may differ, since one that has a hold keeps its place.
      assertThat(live.planner.snapshot().holds().keySet())
          .as("seed %d", seed)
          .hasSameSizeAs(cold.plan().planner.snapshot().holds().keySet());
    }
  }

  @Test
  void berthsOwnKeysWin() {
    declareQueue("gold", "submitters: {namespaces: [team]}");
    rig.add(
        kueue("named", "9").workload("mine"),
        kueue("sized", "9")
            .annotation(Keys.MIN_PODS, "1")
            .label(Keys.QUEUE, "default")
            .label(Frameworks.KUEUE_QUEUE, "gold"));

    assertThat(rig.nodesOf("")).hasSize(2);
    assertThat(cpusUsedBy("gold")).isZero();
  }

  @Test
  void aForeignQueueCountsOnlyWhileItExistsAndIsOpenToTheNamespace() {
    rig.add(
        pod("p", cpus(1)).label("yunikorn.apache.org/queue", "root.ml.gold"),
        pod("unrelated", cpus(2)).label("queue", "gold"));
    assertThat(cpusUsedBy("default")).isEqualTo(3);

    declareQueue("gold", "namespaces: [other]");
    assertThat(cpusUsedBy("default")).isEqualTo(3);

    declareQueue("gold", "submitters: {namespaces: [team]}");
    assertThat(cpusUsedBy("gold")).isEqualTo(1);
  }

  @Test
  void membersThatDisagreeOnTheSizeWaitAndHoldNothing() {
    rig.add(kueue("a", "2"), kueue("b", "3"), kueue("c", "2"));

    assertThat(rig.nodesOf("")).isEmpty();
    assertThat(rig.refusalOf("a").reason()).isEqualTo(Reason.MEMBERS_DISAGREE);
    assertThat(rig.refusalOf("a").detail()).startsWith(Frameworks.KUEUE_SIZE + " is 3 for pod b");
  }

  @Test
  void membersThatDisagreeOnTheQueueWaitAndHoldNothing() {
    declareQueue("gold", "submitters: {namespaces: [team]}");
    rig.add(kueue("a", "2"), kueue("b", "2").label(Frameworks.KUEUE_QUEUE, "gold"));

    assertThat(rig.nodesOf("")).isEmpty();
    assertThat(rig.refusalOf("a").detail()).startsWith("the queue is gold for pod b");
  }

  @Test
  void aSizeThatIsNoNumberIsQuotedUnderItsOwnKey() {
    rig.add(kueue("a", "two"));

    assertThat(rig.refusalOf("a").detail()).startsWith(Frameworks.KUEUE_SIZE + " is \"two\"");
  }

  @Test
  void aKueueGroupThatIsCreatedInStagesHasNoSize() {
    Map<String, String> kept = new HashMap<>();
    FrameworkAnnotations.copy(
        Map.of(Frameworks.KUEUE_SIZE, "3", "kueue.x-k8s.io/pod-group-fast-admission", "true"),
        kept);
    assertThat(kept).isEmpty();
  }

  @Test
  void aRowOfThePolicyGivesAGroupASizeAQueueAndADriver() {
    declareQueue("gold", "submitters: {namespaces: [team]}");
    rig.add(dask("boss", "scheduler"), dask("w0", "worker"));
    assertThat(rig.nodesOf("")).hasSize(2);

    rig.planner.setPolicy(
        policy(
            "{kind: Dask, groupLabel: cluster, sizeLabel: size, queueLabel: team,"
                + " driver: {label: role, value: scheduler}}"));

    assertThat(rig.plan().nodesOf("w")).isEmpty();
    assertThat(rig.nodeOf("boss")).isEqualTo("n");
    assertThat(rig.add(dask("w1", "worker")).nodesOf("w")).hasSize(2);
    assertThat(cpusUsedBy("gold")).isEqualTo(3);
  }

  @Test
  void aRowThatCannotWorkIsRefusedWithItsField() {
    assertThatThrownBy(() -> policy("{kind: Dask}"))
        .hasMessage("frameworks[0].groupLabel is missing");
    assertThatThrownBy(() -> policy("{kind: Job, groupLabel: a}"))
        .hasMessageStartingWith("frameworks[0].kind is \"Job\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          parallelism: 7 | UNTRACK
          backoffLimitPerIndex: 0 | UNTRACK
          RULES [{action: Ignore, DISRUPTION}, {action: FailJob, onExitCodes: {operator: NotIn, values: [0]}}] | UNTRACK
          RULES [{action: FailJob, onExitCodes: {operator: In, values: [42]}}] | UNTRACK
          RULES [{action: Count, onExitCodes: {operator: In, values: [143]}}] | UNTRACK
          RULES [{action: FailJob, onExitCodes: {operator: NotIn, values: [0]}}, {action: Ignore, DISRUPTION}] | ORPHAN
          RULES [{action: FailJob, onExitCodes: {operator: In, values: [137]}}] | ORPHAN
          RULES [{action: Count, DISRUPTION}] | COUNT
          RULES [{action: FailJob, DISRUPTION}, {action: Ignore, DISRUPTION}] | COUNT
          """)
  void aJobsFailurePolicyDecidesHowItsPodsAreEvicted(String spec, JobEviction expected) {
    String written =
        spec.replaceFirst("RULES (.*)", "podFailurePolicy: {rules: $1}")
            .replace("DISRUPTION", "onPodConditions: [{type: DisruptionTarget}]");
    String yaml = METADATA.formatted("uid: u") + "spec: {" + written + "}";

    assertThat(Controllers.job(Manifests.read(yaml, Job.class)).onEviction()).isEqualTo(expected);
  }

  private static Policy policy(String row) {
    return Specs.policy(Manifests.read("frameworks: [" + row + "]", PolicyResource.Spec.class));
  }

  private static PodFacts dask(String name, String role) {
    return pod(name, cpus(1))
        .label("cluster", "x")
        .label("size", "3")
        .label("team", "gold")
        .label("role", role);
  }

  private static PodFacts lws(int group, int worker) {
    return pod("lws" + group + worker, cpus(1))
        .ownedBy("StatefulSet", worker == 0 ? "x" : "x-" + group)
        .label(LWS + "name", "x")
        .label(LWS + "group-index", Integer.toString(group))
        .label(LWS + "worker-index", Integer.toString(worker))
        .annotation(LWS + "size", "3");
  }

  private static PodFacts mpi(String name, String role) {
    return pod(name, cpus(1))
        .label("training.kubeflow.org/operator-name", "mpi-operator")
        .label("training.kubeflow.org/job-name", "x")
        .label("training.kubeflow.org/job-role", role)
        .label("scheduling.x-k8s.io/pod-group", "x");
  }

  private static PodFacts spark(String name, String role) {
    return pod(name, cpus(1))
        .label("spark-app-selector", "spark-1")
        .label("spark-role", role)
        .annotation("scheduling.k8s.io/group-name", "x");
  }

  private static PodFacts ray(String name, String type) {
    return pod(name, cpus(4)).label("ray.io/cluster", "x").label("ray.io/node-type", type);
  }

  private static PodFacts kueue(String name, String size) {
    return pod(name, cpus(1))
        .label("kueue.x-k8s.io/pod-group-name", "x")
        .annotation(Frameworks.KUEUE_SIZE, size);
  }

  static GroupKind kind(String row) {
    return GroupKind.ALL.stream().filter(kind -> kind.row().equals(row)).findFirst().orElseThrow();
  }

  static GenericKubernetesResource object(String metadata, String spec) {
    return Manifests.read(
        METADATA.formatted(metadata == null ? "uid: u" : metadata) + "spec: {" + spec + "}",
        GenericKubernetesResource.class);
  }

  private void declare(String kind, String spec) {
    rig.planner.putController(kind(kind).translate(object(null, spec)));
  }

  private void declareQueue(String name, String spec) {
    rig.planner.putQueue(Specs.queue(name, START, Manifests.read(spec, QueueResource.Spec.class)));
  }

  private long cpusUsedBy(String queue) {
    return rig.plan().planner.queueReports().stream()
            .filter(report -> report.name().equals(queue))
            .mapToLong(report -> report.usage().get("cpu"))
            .sum()
        / 1000;
  }
}
