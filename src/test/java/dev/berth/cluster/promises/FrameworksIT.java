package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.OperatorKinds;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pods with the keys that each operator gives them. The test stands in for the operators. */
@RealCluster
class FrameworksIT {
  private static final String KUBEFLOW = "training.kubeflow.org/";
  private static final String LWS = "leaderworkerset.sigs.k8s.io/";

  // What makes each gang of three complete.
  private final Map<Workload, HasMetadata> lastMembers = new LinkedHashMap<>();
  private Cluster cluster;
  private OperatorKinds kinds;

  @BeforeEach
  void keep(Cluster cluster) {
    this.cluster = cluster;
    kinds = new OperatorKinds(cluster);
    cluster.createNamespace("lab");
  }

  @AfterEach
  void removeCrds() {
    kinds.close();
  }

  @Test
  void eachFrameworksGangWaitsForItsLastPodThoughItsCrdCameAfterBerth() {
    submitToOperators();
    submitToKubeflow();
    submitToSchedulers();
    // There are no nodes yet, so nothing starts before Berth has found the new kinds.
    lastMembers.keySet().forEach(gang -> assertWaitsAsAGangOf(3, gang));
    cluster.createNodes(FakeNode.racks(1, 2, node -> {}));
    cluster.probe();
    lastMembers.keySet().forEach(gang -> assertThat(cluster.running(gang)).isEmpty());

    lastMembers.values().forEach(cluster::create);

    lastMembers.keySet().forEach(gang -> cluster.awaitRunning(gang, 3));
    cluster.create(mpi("launcher").job(1));
    cluster.awaitRunning(mpi("launcher"), 4);
  }

  private void submitToOperators() {
    declare(
        "jobset.x-k8s.io/v1alpha2",
        "JobSet",
        "{replicatedJobs: [{template: {spec: {parallelism: 2}}}, {template: {spec: {}}}]}");
    Workload set = named("set").label("jobset.sigs.k8s.io/jobset-name", "x");
    cluster.create(set.job(2));
    Job second = set.job(1);
    second.getMetadata().setName("second");
    lastMembers.put(set, second);

    declare("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "{startupPolicy: LeaderCreated}");
    cluster.create(lws("0").statefulSet(1));
    StatefulSet workers = lws("1").statefulSet(2);
    workers.getMetadata().setName("workers");
    lastMembers.put(lws("0"), workers);

    declare(
        "kubeflow.org/v2beta1",
        "MPIJob",
        "{launcherCreationPolicy: WaitForWorkersReady,"
            + " mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 3}}}");
    submit(mpi("worker"));

    declare("ray.io/v1", "RayCluster", "{workerGroupSpecs: [{replicas: 2, minReplicas: 2}]}");
    Workload ray = named("ray").label("ray.io/cluster", "x");
    cluster.createAll(ray.label("ray.io/node-type", "worker").pods(2));
    lastMembers.put(ray, ray.label("ray.io/node-type", "head").pod("ray-head"));
  }

  private void submitToKubeflow() {
    submitTraining("PyTorchJob", "pytorchReplicaSpecs", "Master");
    submitTraining("TFJob", "tfReplicaSpecs", "Chief");
    submitTraining("XGBoostJob", "xgbReplicaSpecs", "Master");
    submitTraining("PaddleJob", "paddleReplicaSpecs", "Master");
    declare("kubeflow.org/v1", "JAXJob", "{jaxReplicaSpecs: {Worker: {replicas: 3}}}");
    submit(kubeflow("jax", "jaxjob-controller").label(KUBEFLOW + "replica-type", "worker"));
  }

  /** Two workers now, and their master last. */
  private void submitTraining(String kind, String replicaSpecs, String master) {
    declare(
        "kubeflow.org/v1",
        kind,
        "{%s: {%s: {replicas: 1}, Worker: {replicas: 2}}}".formatted(replicaSpecs, master));
    String name = kind.toLowerCase(Locale.ROOT);
    Workload job = kubeflow(name, name + "-controller");
    cluster.createAll(job.label(KUBEFLOW + "replica-type", "worker").pods(2));
    lastMembers.put(
        job,
        job.label(KUBEFLOW + "replica-type", master.toLowerCase(Locale.ROOT))
            .label(KUBEFLOW + "job-role", "master")
            .pod(name + "-master"));
  }

  private void submitToSchedulers() {
    submit(
        named("older-coscheduling")
            .label("pod-group.scheduling.sigs.k8s.io/name", "x")
            .label("pod-group.scheduling.sigs.k8s.io/min-available", "3"));
    declare("scheduling.x-k8s.io/v1alpha1", "PodGroup", "{minMember: 3}");
    submit(named("coscheduling").label("scheduling.x-k8s.io/pod-group", "x"));
    declare("scheduling.volcano.sh/v1beta1", "PodGroup", "{minMember: 3, queue: elsewhere}");
    submit(named("volcano").annotation("scheduling.k8s.io/group-name", "x"));
    submit(
        named("kueue")
            .label("kueue.x-k8s.io/pod-group-name", "x")
            .label("kueue.x-k8s.io/queue-name", "user-queue")
            .annotation("kueue.x-k8s.io/pod-group-total-count", "3"));
    submit(
        yunikorn()
            .label("queue", "root.sandbox")
            .annotation("yunikorn.apache.org/task-groups", "[{\"name\":\"all\",\"minMember\":3}]"));
  }

  @Test
  void aVolcanoGangHasItsMinTaskMembersAndReplacesOneByItsLike() {
    declare(
        "scheduling.volcano.sh/v1beta1",
        "PodGroup",
        "{minMember: 5, minTaskMember: {compute: 2, store: 2}}");
    Workload compute = task("compute");
    Workload store = task("store");
    cluster.createAll(compute.pods(6));
    // With a node, they could start before Berth has found the new kind.
    await()
        .untilAsserted(
            () ->
                assertThat(Cli.run(cluster, "why", "-n", "lab", "compute-5").output())
                    .contains("role store has 0 of 2"));
    cluster.createNodes(FakeNode.racks(1, 1, node -> node.gpus(5)));
    cluster.awaitRefused(compute, 6, "berth: not all pods of its gang exist yet");

    cluster.createAll(store.pods(2));

    Pod lost = cluster.awaitRunning(store, 2).get(0);
    cluster.awaitRunning(compute, 3);

    cluster.client().resource(lost).delete();
    cluster.history().await(store, PodHistory.Change.EXITED, 1);
    cluster.probe();
    cluster.create(store.pod("store-again"));

    cluster.awaitRunning(store, 2);
    assertThat(cluster.running(compute)).hasSize(3);
  }

  private static Workload task(String name) {
    return named(name)
        .gpus(1)
        .annotation("scheduling.k8s.io/group-name", "x")
        .annotation("volcano.sh/task-spec", name);
  }

  @Test
  void theTrainingOperatorsOwnMpiJobIsAGangWithItsLauncher() {
    declare(
        "kubeflow.org/v1",
        "MPIJob",
        "{mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 3}}}");
    Workload job = kubeflow("mpi", "mpijob-controller");
    cluster.createAll(job.label(KUBEFLOW + "replica-type", "worker").pods(3));
    assertWaitsAsAGangOf(4, job);
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.probe();
    assertThat(cluster.running(job)).isEmpty();

    cluster.create(job.label(KUBEFLOW + "replica-type", "launcher").pod("launcher"));

    cluster.awaitRunning(job, 4);
    await()
        .until(() -> cluster.metrics().value("berth_framework_workloads", "kind", "MPIJob") == 1);
  }

  @Test
  void aGangIsThePodsThatItsOperatorCreatesTogether() {
    declare("ray.io/v1", "RayCluster", "{workerGroupSpecs: [{replicas: 4, minReplicas: 0}]}");
    declare(
        "kubeflow.org/v2beta1",
        "MPIJob",
        "{launcherCreationPolicy: WaitForWorkersReady,"
            + " runPolicy: {schedulingPolicy: {minAvailable: 3}},"
            + " mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 3}}}");
    declare("scheduling.x-k8s.io/v1alpha1", "PodGroup", "{minMember: 4}");
    declare(
        "jobset.x-k8s.io/v1alpha2",
        "JobSet",
        "{replicatedJobs: [{name: dataset-initializer}, {name: node,"
            + " dependsOn: [{name: dataset-initializer, status: Complete}],"
            + " template: {spec: {parallelism: 3, completions: 3}}}]}");
    cluster.createNodes(FakeNode.racks(1, 2, node -> {}));
    Job initializer = trainer("dataset-initializer").runFor("0s").job(1);
    cluster.create(initializer);
    cluster.createAll(ray("ray", "worker").pods(4));
    lastMembers.put(named("ray"), ray("ray", "head").pod("ray-head"));
    submit(mpi("worker"));
    cluster.create(
        yunikorn()
            .annotation("yunikorn.apache.org/task-groups", "[{\"name\":\"all\",\"minMember\":3}]")
            .pod("first"),
        yunikorn().pod("second"));
    lastMembers.put(yunikorn(), yunikorn().pod("third"));
    cluster.awaitCondition(initializer, "Complete");
    submit(trainer("node"));
    List<Workload> gangsOfThree = List.of(mpi("worker"), yunikorn(), trainer("node"));
    gangsOfThree.forEach(gang -> assertWaitsAsAGangOf(3, gang));
    assertWaitsAsAGangOf(5, named("ray"));
    cluster.probe();
    lastMembers.keySet().forEach(gang -> assertThat(cluster.running(gang)).isEmpty());

    lastMembers.values().forEach(cluster::create);

    gangsOfThree.forEach(gang -> cluster.awaitRunning(gang, 3));
    cluster.awaitRunning(named("ray"), 5).forEach(pod -> cluster.client().resource(pod).delete());
    await().until(() -> cluster.pods(named("ray")).isEmpty());
    cluster.create(ray("clean-up", "redis-cleanup").job(1));
    cluster.awaitRunning(named("clean-up"), 1);
  }

  @Test
  void aLeaderThatStartedFirstIsEvictedWithItsWorkers() {
    declare("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "{startupPolicy: LeaderReady}");
    cluster.createNamespace("owner");
    cluster.createNodes(FakeNode.racks(1, 1, node -> node.gpus(3)));
    cluster.declare(
        queue("lab").guarantee(FakeNode.GPU, 1), queue("owner").guarantee(FakeNode.GPU, 2));
    Workload group = lws("1").gpus(1);
    cluster.run(lws("0").gpus(1));
    cluster.create(group.pod("lws-0"));
    // The leader runs already, so the size that is still to start is that of its workers.
    assertWaitsAsAGangOf(2, group);
    cluster.create(group.pod("lws-1"));
    cluster.awaitRunning(group, 3);

    cluster.run(Workload.named("owner", "asker").gpus(1));

    assertThat(cluster.history().await(group, PodHistory.Change.DISRUPTED, 3))
        .extracting(PodHistory.Entry::name)
        .containsExactlyInAnyOrder("lws", "lws-0", "lws-1");
  }

  @Test
  void anotherSchedulersQueueNameCountsOnlyIfThereIsSuchAQueue() {
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.declare(
        queue("lab"), queue("vision").with("submitters", Map.of("namespaces", List.of("lab"))));

    cluster.run(named("volcano").annotation("scheduling.volcano.sh/queue-name", "vision"));
    cluster.run(named("kueue").label("kueue.x-k8s.io/queue-name", "vision"));
    cluster.run(named("yunikorn").label("yunikorn.apache.org/queue", "root.ml.vision"));
    cluster.run(named("stray").label("kueue.x-k8s.io/queue-name", "user-queue"));

    await().until(() -> cluster.metrics().value("berth_queue_bound_pods", "queue", "vision") == 3);
    await().until(() -> cluster.metrics().value("berth_queue_bound_pods", "queue", "lab") == 1);
  }

  @Test
  void driversStartAloneAndTheirWorkersJoinTheirWorkload() {
    cluster.createNodes(FakeNode.racks(1, 2, node -> {}));
    Workload spark =
        named("spark")
            .label("spark-app-selector", "spark-7f")
            .annotation("yunikorn.apache.org/task-group-name", "all")
            .annotation("yunikorn.apache.org/task-groups", "[{\"minMember\":5}]");
    Workload flink = named("stream").label("type", "flink-native-kubernetes");

    cluster.run(spark.label("spark-role", "driver"));
    cluster.deploy(flink.label("component", "jobmanager"), 1);
    cluster.createAll(spark.label("spark-role", "executor").pods(2));
    cluster.createAll(flink.label("component", "taskmanager").pods(2));

    cluster.awaitRunning(spark, 3);
    cluster.awaitRunning(flink, 3);
    String workloads =
        cluster.sandbox().get(cluster.berthLaunch().url().resolve("/api/v1/workloads"));
    assertThat(workloads).containsOnlyOnce("\"Spark\"").containsOnlyOnce("\"Flink\"");
    assertThat(workloads).doesNotContain("\"Deployment\"", "\"Pod\"");
  }

  @Test
  void aRowAddedToThePolicyAppliesToPodsThatAlreadyWait() {
    Workload dask =
        named("dask").label("dask.org/cluster-name", "x").label("example.com/size", "3");
    cluster.createAll(dask.pods(2));
    Map<String, String> row =
        Map.of(
            "kind", "Dask", "groupLabel", "dask.org/cluster-name", "sizeLabel", "example.com/size");

    cluster.declare(policy().with("frameworks", List.of(row)));

    assertThat(cluster.awaitEvent(dask, "GangIncomplete")).contains("2 of 3");
    assertThat(cluster.get(policy()).<Object>get("status", "appliedSpec", "frameworks"))
        .isEqualTo(List.of(row));
  }

  @Test
  void theExampleRuns() throws IOException {
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    Path example = Path.of("deploy/examples/frameworks/volcano-job.yaml");
    Job job = Manifests.read(Files.readString(example), Job.class);
    job.getSpec()
        .setTemplate(
            job.getSpec()
                .getTemplate()
                .edit()
                .editOrNewMetadata()
                .addToLabels("app", "migrated")
                .endMetadata()
                .build());
    Workload migrated = Workload.named("default", "migrated");

    cluster.create(job);

    cluster.awaitRunning(migrated, 3);
  }

  private void assertWaitsAsAGangOf(int size, Workload gang) {
    assertThat(cluster.awaitEvent(gang, "GangIncomplete"))
        .as("%s", gang)
        .contains(" of " + size + " are there");
  }

  private static Workload named(String name) {
    return Workload.named("lab", name);
  }

  private static Workload kubeflow(String name, String operator) {
    return named(name)
        .label(KUBEFLOW + "operator-name", operator)
        .label(KUBEFLOW + "job-name", "x");
  }

  private static Workload mpi(String role) {
    return kubeflow("mpi", "mpi-operator").label(KUBEFLOW + "job-role", role);
  }

  private static Workload ray(String name, String type) {
    return named(name).label("ray.io/cluster", "x").label("ray.io/node-type", type);
  }

  private static Workload trainer(String job) {
    return named(job)
        .label("jobset.sigs.k8s.io/jobset-name", "x")
        .label("jobset.sigs.k8s.io/replicatedjob-name", job)
        .label("scheduling.x-k8s.io/pod-group", "x");
  }

  private static Workload yunikorn() {
    return named("yunikorn")
        .label("applicationId", "x")
        .annotation("yunikorn.apache.org/task-group-name", "all");
  }

  private static Workload lws(String workerIndex) {
    return named("lws")
        .label(LWS + "name", "x")
        .label(LWS + "group-index", "0")
        .label(LWS + "worker-index", workerIndex)
        .annotation(LWS + "size", "3");
  }

  private void submit(Workload gang) {
    List<Pod> pods = gang.pods(3);
    cluster.createAll(pods.subList(0, 2));
    lastMembers.put(gang, pods.get(2));
  }

  /** Installs the kind, and creates its object {@code lab/x}. */
  private void declare(String apiVersion, String kind, String spec) {
    kinds.create(
        """
        apiVersion: %s
        kind: %s
        metadata: {namespace: lab, name: x, labels: {ray.io/gang-scheduling-enabled: "true"}}
        spec: %s
        """
            .formatted(apiVersion, kind, spec));
  }
}
