package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Metrics;
import dev.berth.cluster.OperatorKinds;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.StandInAutoscaler;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.kube.translate.GroupKind;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Loopback;
import dev.berth.sandbox.Polling;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The chart's webhook and admission policy, called by the real API server. */
@RealCluster
class WebhookIT {
  private static final String WEBHOOK = "berth-webhook";
  private static final String ACCOUNT = "system:serviceaccount:berth:berth";

  private Cluster cluster;
  private Release release;
  private Tools tools;
  private OperatorKinds kinds;

  @BeforeEach
  void startWithNoBerth(Cluster cluster) {
    this.cluster = cluster;
    release = Release.in(cluster);
    tools = release.tools();
    kinds = new OperatorKinds(cluster);
    cluster.createNodes(
        List.of(FakeNode.named("n1").gpus(4).build(), FakeNode.named("n2").build()));
    cluster.declare(BerthResource.queue("chosen").max(FakeNode.GPU, 2));
    cluster.createNamespace("chosen");
    cluster.berth().pause();
    cluster.scheduler().pause();
    cluster.sandbox().startStockScheduler();
  }

  @AfterEach
  void leaveTheClusterAsItWas() {
    tools
        .kubectl("-n=berth", "delete", "lease", "berth-scheduler", "--ignore-not-found")
        .succeeded();
    release.close();
    kinds.close();
    // A webhook that lingered would put another test's pods behind the gate.
    await().until(() -> !isGated(dryRun(probe())));
  }

  @Test
  void aBacklogWaitsBehindTheGateAndFilterGuardsTheMaximumWithoutIt() throws IOException {
    release.install(
        "--set=image.tag=a,replicas=1,webhook.enabled=true,webhook.namespaces={chosen}",
        "--set=admissionPolicy.enabled=true,admissionPolicy.namespaces={chosen}",
        "--set=extraSchedulerNames={yunikorn,volcano,scheduler-plugins-scheduler}");
    Resource<GenericKubernetesResource> podGroup = createTheTrainingOperatorsPodGroup();
    kinds.install("ray.io/v1", "RayCluster");
    kinds.install("kubeflow.org/v2beta1", "MPIJob");
    kinds.install("scheduling.x-k8s.io/v1alpha1", "PodGroup");
    PodProcesses processes = processesOf("a");
    Component berth = processes.startBerth();
    processes.startKubeScheduler();
    Workload backlog = Workload.named("chosen", "backlog").unmanaged().gpus(1);
    routeTo(processes.port(10250));
    awaitTheWebhook();

    cluster.create(backlog.deployment(2));
    cluster.awaitRunning(backlog, 2);
    tools.kubectl("-n=chosen", "scale", "deployment/backlog", "--replicas=5").succeeded();
    await().until(() -> cluster.waiting(backlog).size() == 3);
    cluster.awaitEvent(backlog, "AtMaximum");
    assertThat(cluster.waiting(backlog)).hasSize(3).allMatch(WebhookIT::isGated);
    cluster.client().resource(cluster.running(backlog).get(0)).delete();
    await().until(() -> cluster.history().of(backlog, PodHistory.Change.BOUND).size() == 3);
    assertThatSparkRunsUnderYuniKornsName();
    assertThatTheTrainingOperatorsJobStarts(podGroup);
    assertThatKubeRaysAndTheMpiOperatorsGangsStart();
    assertThatBerthMayNotResizeAPodGroup();
    assertThatAPodThatLacksRoomIsShown();
    assertThatBerthMaySetADeadlineOnlyWhenTimeIsUp(cluster.running(backlog).get(0));
    assertThatBerthMayNotChangeAnImage(cluster.running(backlog).get(0));

    routeTo(Loopback.freePort());
    Workload named = Workload.named("chosen", "named").gpus(1);
    await().until(() -> !isGated(dryRun(probe())));
    assertThatThrownBy(() -> dryRun(backlog.pod()))
        .hasMessageContaining("must set spec.schedulerName: berth");
    cluster.create(named.pod());
    cluster.awaitRefused(named, 1, "its queue is at its maximum");
    assertThat(berth.log()).content().doesNotContain("orbidden", "ERROR");

    berth.kill();
    assertThat(cluster.waiting(backlog)).anyMatch(WebhookIT::isGated);
    tools.script("deploy/lift-gates", "kubectl").succeeded();
    assertThat(cluster.waiting(backlog)).hasSize(3).noneMatch(WebhookIT::isGated);
  }

  @Test
  void byDefaultOnlyPodsThatWouldWaitAreGatedAndAnUninstallLeavesNone() throws IOException {
    release.install("--set=image.tag=a,replicas=1");
    List<Component> running = start("a");
    Workload fits = Workload.named("chosen", "fits").gpus(1).gang(2);
    Workload backlog = Workload.named("chosen", "backlog").gpus(1).gang(2);
    assertThat(
            dryRun(Workload.named("chosen", "plain").unmanaged().pod())
                .getSpec()
                .getSchedulerName())
        .isEqualTo("default-scheduler");
    // Until the planner has its facts every pod would wait, and a new leader starts a new planner.
    await()
        .until(
            () -> cluster.sandbox().get(running.get(0).url("/metrics")).contains("berth_leader 1"));
    await().until(() -> !isGated(dryRun(fits.pod())));

    // A pod that overtakes its Job in the watch may be the first of a backlog.
    Job job = fits.job(2);
    job =
        cluster
            .client()
            .resource(job.edit().editSpec().withSuspend(true).endSpec().build())
            .create();
    Pod ofTheJob = fits.pod();
    ofTheJob.addOwnerReference(job).setController(true);
    await().until(() -> !isGated(dryRun(ofTheJob)));
    cluster
        .client()
        .resource(job)
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"suspend\":false}}");
    cluster.awaitRunning(fits, 2);
    cluster.create(backlog.job(2));
    cluster.awaitEvent(backlog, "AtMaximum");

    assertThat(cluster.waiting(backlog)).hasSize(2).allMatch(WebhookIT::isGated);
    assertThat(cluster.sandbox().get(running.get(0).url("/metrics")))
        .doesNotContainPattern("kind=\"lift_gate\".*} [1-9]");
    assertThatBerthMayChangeNothingButTheBundle();
    assertThatTheLeaseHasAFlowOfItsOwn();
    assertThat(running.get(0).log()).content().doesNotContain("orbidden", "ERROR", "may not trust");

    running.forEach(Component::kill);
    release.uninstall();
    assertThat(cluster.waiting(backlog)).hasSize(2).noneMatch(WebhookIT::isGated);
  }

  /** Promise 12. Another queue's pod waits behind whatever kube-scheduler tries in vain. */
  @Test
  void aBacklogAndGangsThatCannotFitStayOutOfAnotherQueuesWay() throws IOException {
    release.install("--set=image.tag=a,replicas=1");
    Component scheduler = start("a").get(1);
    cluster.createNamespace("other");
    Workload overMaximum = Workload.named("chosen", "over").gpus(1);
    Workload noRoom =
        Workload.named("chosen", "roomless").cpu("1").gang(70).annotation(Keys.WITHIN, "host");
    Workload other = Workload.named("other", "small").cpu("100m");
    cluster.deploy(Workload.named("chosen", "running").gpus(1), 2);
    cluster.create(overMaximum.job(50), noRoom.job(70));
    await().until(() -> cluster.waiting(overMaximum).size() == 50);
    cluster.awaitRefused(noRoom, 70, "more nodes may help");
    double before = attemptsInVain(scheduler);

    cluster.deploy(other, 10);

    assertThat(cluster.waiting(noRoom))
        .allMatch(StandInAutoscaler::isVisible)
        .allMatch(WebhookIT::isGated);
    assertThat(cluster.waiting(overMaximum))
        .allMatch(WebhookIT::isGated)
        .noneMatch(StandInAutoscaler::isVisible);
    assertThat(attemptsInVain(scheduler) - before)
        .as("of 120 pods, after 10 bindings")
        .isLessThan(50);
  }

  @Test
  void turningTheWebhookOffLiftsEveryGate() throws IOException {
    release.install("--set=image.tag=a,replicas=1");
    List<Component> running = start("a");
    Workload backlog = Workload.named("chosen", "backlog").gpus(1);
    cluster.deploy(Workload.named("chosen", "running").gpus(1), 2);
    cluster.create(backlog.deployment(2));
    await().until(() -> cluster.waiting(backlog).size() == 2);
    cluster.awaitEvent(backlog, "AtMaximum");
    assertThat(cluster.waiting(backlog)).allMatch(WebhookIT::isGated);

    release.upgrade("--set=image.tag=b,webhook.enabled=false");
    running.forEach(Component::stop);
    PodProcesses next = processesOf("b");
    next.startBerth();
    next.startKubeScheduler();

    cluster.awaitRefused(backlog, 2, "its queue is at its maximum");
    assertThat(cluster.waiting(backlog)).hasSize(2).noneMatch(WebhookIT::isGated);
  }

  @Test
  void anUpgradeFromTheReleaseKeepsItsWaitingPodsInLineAndGatesNewOnes() throws IOException {
    tools
        .helm(
            "install",
            Release.NAME,
            "src/test/resources/released-chart",
            "--namespace",
            Release.NAMESPACE)
        .succeeded();
    release.awaitPods(2, "0.1.0");
    Workload running = Workload.named("chosen", "running").gpus(1);
    Workload earlier = Workload.named("chosen", "earlier").gpus(1).gang(2);
    Workload later = Workload.named("chosen", "later").gpus(1).gang(2);
    cluster.create(running.job(2));
    await().until(() -> cluster.waiting(running).size() == 2);
    Polling.untilNextSecond();
    cluster.create(earlier.job(2));

    release.upgrade("--set=image.tag=b,replicas=1");
    start("b");
    cluster.awaitRunning(running, 2);
    cluster.awaitRefused(earlier, 2, "its queue is at its maximum");
    cluster.create(later.job(2));
    cluster.awaitEvent(later, "AtMaximum");
    assertThat(cluster.waiting(later)).hasSize(2).allMatch(WebhookIT::isGated);

    cluster.running(running).forEach(cluster.sandbox().kubelet()::finish);
    cluster.awaitRunning(earlier, 2);
    cluster.running(earlier).forEach(cluster.sandbox().kubelet()::finish);
    cluster.awaitRunning(later, 2);
  }

  private double attemptsInVain(Component scheduler) {
    return Metrics.parse(cluster.sandbox().get(scheduler.url("/metrics")))
        .series("scheduler_schedule_attempts_total", "result", "unschedulable")
        .stream()
        .mapToDouble(Metrics.Sample::value)
        .sum();
  }

  /** Berth, then its kube-scheduler. */
  private List<Component> start(String tag) throws IOException {
    PodProcesses processes = processesOf(tag);
    List<Component> started = List.of(processes.startBerth(), processes.startKubeScheduler());
    routeTo(processes.port(10250));
    awaitTheWebhook();
    return started;
  }

  private PodProcesses processesOf(String tag) throws IOException {
    return new PodProcesses(
        tools,
        release.awaitPods(1, tag).get(0),
        tools.run("uname", "-n").succeeded().strip(),
        "127.0.0.1",
        Loopback.freePort(),
        Loopback.freePort());
  }

  private void awaitTheWebhook() {
    await().ignoreException(KubernetesClientException.class).until(() -> isGated(dryRun(probe())));
  }

  private static Pod probe() {
    return Workload.named("chosen", "probe").gpus(100).pod();
  }

  private void assertThatBerthMayChangeNothingButTheBundle() {
    for (String change :
        List.of(
            "\"path\":\"/webhooks/0/rules/0/resources/0\",\"value\":\"secrets\"",
            "\"path\":\"/webhooks/0/clientConfig/service/name\",\"value\":\"other\"")) {
      assertThat(
              tools
                  .kubectl(
                      "--as=" + ACCOUNT,
                      "patch",
                      "mutatingwebhookconfiguration",
                      WEBHOOK,
                      "--type=json",
                      "-p=[{\"op\":\"replace\"," + change + "}]")
                  .failed())
          .contains("only to add a certificate");
    }
  }

  private void assertThatTheLeaseHasAFlowOfItsOwn() {
    assertThat(cluster.sandbox().get(cluster.sandbox().apiServer().url("/metrics")))
        .contains(
            "apiserver_flowcontrol_dispatched_requests_total{flow_schema=\"berth-lease\",priority_level=\"leader-election\"}",
            "apiserver_flowcontrol_dispatched_requests_total{flow_schema=\"berth\",priority_level=\"workload-high\"}");
  }

  private void assertThatSparkRunsUnderYuniKornsName() {
    Workload driver =
        spark("driver")
            .annotation(
                "yunikorn.apache.org/task-groups",
                """
                [{"name": "spark-driver", "minMember": 1, "minResource": {"cpu": "1"}},
                 {"name": "spark-executor", "minMember": 1, "minResource": {"cpu": "1"}}]
                """);

    assertThat(cluster.run(driver).getSpec().getSchedulerName()).isEqualTo("yunikorn");
    cluster.run(spark("executor"));
    assertThat(dryRun(spark("executor").gpus(100).pod("over"))).matches(WebhookIT::isGated);
  }

  private static Workload spark(String role) {
    return Workload.named("chosen", role)
        .label("spark-app-selector", "spark-7f")
        .label("spark-role", role)
        .annotation("yunikorn.apache.org/task-group-name", "spark-" + role)
        .spec(pod -> pod.withSchedulerName("yunikorn"))
        .cpu("1");
  }

  /** Its owner's kind is not installed, so the garbage collector leaves it alone. */
  private Resource<GenericKubernetesResource> createTheTrainingOperatorsPodGroup() {
    return kinds.create(
        """
        apiVersion: scheduling.volcano.sh/v1beta1
        kind: PodGroup
        metadata:
          namespace: chosen
          name: train
          ownerReferences:
            - {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: train, uid: "1234", controller: true}
        spec: {minMember: 2, queue: default}
        """);
  }

  private void assertThatTheTrainingOperatorsJobStarts(Resource<GenericKubernetesResource> group) {
    await().until(() -> "Inqueue".equals(group.require().<Object>get("status", "phase")));
    Workload job =
        Workload.named("chosen", "train")
            .annotation("scheduling.k8s.io/group-name", "train")
            .spec(pod -> pod.withSchedulerName("volcano"));
    assertThatItStartsOnlyTogether(job, job.pod("train-master"), job.pod("train-worker"));
  }

  private void createTheObjectsOfKubeRayAndTheMpiOperator() {
    String ray = "{workerGroupSpecs: [{groupName: small, replicas: 1, minReplicas: 1}]}";
    String mpi = "{mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 1}}}";
    String gangLabel = "ray.io/gang-scheduling-enabled: 'true'";
    declare("ray.io/v1", "RayCluster", "name: ray-y, labels: {" + gangLabel + "}", ray);
    declare("ray.io/v1", "RayCluster", "name: ray-v", ray);
    declare("scheduling.volcano.sh/v1beta1", "PodGroup", "name: ray-ray-v-pg", "{minMember: 2}");
    declare("kubeflow.org/v2beta1", "MPIJob", "name: mpi-v", mpi);
    declare("scheduling.volcano.sh/v1beta1", "PodGroup", "name: mpi-v", "{minMember: 2}");
    declare("kubeflow.org/v2beta1", "MPIJob", "name: mpi-c", mpi);
    declare("scheduling.x-k8s.io/v1alpha1", "PodGroup", "name: mpi-c", "{minMember: 2}");
  }

  private void declare(String apiVersion, String kind, String metadata, String spec) {
    kinds.create(
        "{apiVersion: %s, kind: %s, metadata: {namespace: chosen, %s}, spec: %s}"
            .formatted(apiVersion, kind, metadata, spec));
  }

  /** Their pods have the scheduler's name and the keys that each gang mode writes. */
  private void assertThatKubeRaysAndTheMpiOperatorsGangsStart() {
    createTheObjectsOfKubeRayAndTheMpiOperator();
    String taskGroup = "yunikorn.apache.org/task-group-name";
    String rayRole = "ray.io/node-type";
    Workload yunikorn =
        ray("ray-y", "yunikorn")
            .label("applicationId", "ray-y")
            .annotation(
                "yunikorn.apache.org/task-groups",
                """
                [{"name": "headgroup", "minMember": 1}, {"name": "small", "minMember": 1}]
                """);
    assertThatItStartsOnlyTogether(
        yunikorn,
        yunikorn.label(rayRole, "head").annotation(taskGroup, "headgroup").pod("ray-y-head"),
        yunikorn.label(rayRole, "worker").annotation(taskGroup, "small").pod("ray-y-worker"));

    String volcanoGroup = "scheduling.k8s.io/group-name";
    assertThatItStartsOnlyTogether(
        ray("ray-v", "volcano").annotation(volcanoGroup, "ray-ray-v-pg"), rayRole, "head");

    String mpiRole = "training.kubeflow.org/job-role";
    assertThatItStartsOnlyTogether(
        mpi("mpi-v", "volcano").annotation(volcanoGroup, "mpi-v"), mpiRole, "launcher");
    assertThatItStartsOnlyTogether(
        mpi("mpi-c", "scheduler-plugins-scheduler").label("scheduling.x-k8s.io/pod-group", "mpi-c"),
        mpiRole,
        "launcher");
  }

  private void assertThatItStartsOnlyTogether(Workload gang, String roleLabel, String leader) {
    assertThatItStartsOnlyTogether(
        gang, gang.label(roleLabel, leader).pod(), gang.label(roleLabel, "worker").pods(1).get(0));
  }

  private void assertThatItStartsOnlyTogether(Workload gang, Pod leader, Pod worker) {
    cluster.create(leader);
    assertThat(cluster.awaitEvent(gang, "GangIncomplete")).as("%s", gang).contains("1 of 2 ");
    assertThat(cluster.waiting(gang)).hasSize(1);
    cluster.create(worker);
    cluster.awaitRunning(gang, 2);
  }

  private static Workload ray(String name, String scheduler) {
    return Workload.named("chosen", name)
        .label("ray.io/cluster", name)
        .spec(pod -> pod.withSchedulerName(scheduler));
  }

  private static Workload mpi(String name, String scheduler) {
    return Workload.named("chosen", name)
        .label("training.kubeflow.org/operator-name", "mpi-operator")
        .label("training.kubeflow.org/job-name", name)
        .spec(pod -> pod.withSchedulerName(scheduler));
  }

  /** kubectl would first get the object, which Berth may not. */
  private void assertThatBerthMayNotResizeAPodGroup() {
    GenericKubernetesResource group =
        kinds
            .create(
                """
                apiVersion: scheduling.volcano.sh/v1beta1
                kind: PodGroup
                metadata: {namespace: chosen, name: another}
                spec: {minMember: 2}
                """)
            .require();
    var asBerth =
        new RequestConfigBuilder(cluster.client().getConfiguration().getRequestConfig())
            .withImpersonateUsername(ACCOUNT);
    Resource<GenericKubernetesResource> target =
        cluster
            .client()
            .newClient(asBerth.build())
            .adapt(KubernetesClient.class)
            .genericKubernetesResources(GroupKind.VOLCANO.definition())
            .inNamespace("chosen")
            .resource(group);
    String patch = "{\"spec\":{\"minMember\":1},\"status\":{\"phase\":\"Inqueue\"}}";

    assertThatThrownBy(() -> target.patch(PatchContext.of(PatchType.JSON_MERGE), patch))
        .hasMessageContaining("only to move it from Pending to Inqueue");
  }

  private void assertThatAPodThatLacksRoomIsShown() {
    Workload large = Workload.named("chosen", "large").cpu("100");
    cluster.create(large.pod());
    Pod shown = cluster.awaitRefused(large, 1, "more nodes may help").get(0);
    assertThat(shown).matches(StandInAutoscaler::isVisible).matches(WebhookIT::isGated);
    cluster.awaitEvent(large, "TooBig");
    assertThat(cluster.eventsAbout(shown))
        .extracting(Event::getReason)
        .doesNotContain("FailedScheduling");

    cluster.create(FakeNode.named("large").cpu("128").build());
    cluster.awaitRunning(large, 1);
  }

  private void assertThatBerthMaySetADeadlineOnlyWhenTimeIsUp(Pod pod) {
    String[] patch = {
      "--as=" + ACCOUNT,
      "-n=chosen",
      "patch",
      "pod",
      pod.getMetadata().getName(),
      "-p={\"spec\":{\"activeDeadlineSeconds\":86400}}"
    };
    assertThat(tools.kubectl(patch).failed()).contains("to end it for its time");

    tools
        .kubectl(
            "-n=chosen",
            "patch",
            "pod",
            pod.getMetadata().getName(),
            "--subresource=status",
            "-p={\"status\":{\"conditions\":[{\"type\":\"berth.dev/TimeLimitReached\",\"status\":\"True\"}]}}")
        .succeeded();
    tools.kubectl(patch).succeeded();
  }

  private void assertThatBerthMayNotChangeAnImage(Pod pod) {
    assertThat(
            tools
                .kubectl(
                    "--as=" + ACCOUNT,
                    "-n=chosen",
                    "patch",
                    "pod",
                    pod.getMetadata().getName(),
                    "--type=json",
                    "-p=[{\"op\":\"add\",\"path\":\"/spec/containers/0/image\",\"value\":\"other\"}]")
                .failed())
        .contains("only to lift its gate");
  }

  /** The sandbox routes no Service, so this one becomes another name for loopback. */
  private void routeTo(int port) {
    tools
        .kubectl(
            "-n=berth",
            "patch",
            "service",
            WEBHOOK,
            "--type=merge",
            "-p={\"spec\":{\"type\":\"ExternalName\",\"externalName\":\"localhost\"}}")
        .succeeded();
    cluster
        .client()
        .admissionRegistration()
        .v1()
        .mutatingWebhookConfigurations()
        .withName(WEBHOOK)
        .edit(
            configuration -> {
              configuration
                  .getWebhooks()
                  .forEach(hook -> hook.getClientConfig().getService().setPort(port));
              return configuration;
            });
  }

  private Pod dryRun(Pod pod) {
    return cluster.client().resource(pod).dryRun().create();
  }

  private static boolean isGated(Pod pod) {
    return pod.getSpec().getSchedulingGates().contains(new PodSchedulingGate(Keys.GATE));
  }
}
