package dev.berth.install;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.cluster.PodHistory.Change.UNMARKED;
import static dev.berth.install.PodProcesses.container;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Loopback;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of a release in each mode, with Berth and kube-scheduler run as the chart says. */
@RealCluster
class InstallIT {
  private static final String CRDS = Tools.CHART + "/crds";
  private static final String OWNER_QUEUE =
      """
      --set-json=queues={"owner": {"namespaces": ["owner"], "guarantee": {"nvidia.com/gpu": 2}}}\
      """;

  private final Workload borrower = Workload.named("guest", "borrower").gpus(1);
  private final Workload owner = Workload.named("owner", "asker").gpus(1).gang(2);
  private Cluster cluster;
  private Sandbox sandbox;
  private Release release;
  private Tools tools;

  @BeforeEach
  void startWithNoBerthAndNoScheduler(Cluster cluster) {
    this.cluster = cluster;
    sandbox = cluster.sandbox();
    release = Release.in(cluster);
    tools = release.tools();
    cluster.berth().kill();
    cluster.scheduler().kill();
    cluster.create(FakeNode.named("n1").gpus(2).build(), FakeNode.named("n2").gpus(2).build());
  }

  @AfterEach
  void leaveTheClusterAsItWas() {
    tools.kubectl("apply", "--server-side", "--force-conflicts", "-f", CRDS).succeeded();
    release.close();
  }

  @Test
  void sideBySideItGoesFromObserveToEnforceAndLeavesTheQueuesBehind() throws IOException {
    tools.kubectl("delete", "-f", CRDS).succeeded();
    sandbox.startStockScheduler();

    String notes = release.install(OWNER_QUEUE, "--set=image.tag=a,policy.eviction.mode=Observe");

    List<Pod> pods = release.awaitPods(2, "a");
    assertThat(pods).extracting(pod -> pod.getSpec().getNodeName()).containsOnly("n1", "n2");
    String version = cluster.client().getKubernetesVersion().getGitVersion().split("[-+]", 2)[0];
    assertThat(notes).contains("registry.k8s.io/kube-scheduler:" + version, "evicts nobody");
    String hostName = tools.run("uname", "-n").succeeded().strip();
    var processes =
        new PodProcesses(
            tools, pods.get(0), hostName, "127.0.0.1", Loopback.freePort(), Loopback.freePort());
    Component berth = processes.startBerth();
    Component scheduler = processes.startKubeScheduler();
    cluster.deploy(borrower, 4);
    cluster.create(owner.job(2));
    cluster.awaitEvent(borrower, "WouldBeEvicted");
    cluster.probe();
    assertThat(cluster.history().harmTo(borrower)).isEmpty();
    assertThatANoticeGivesTimeToTurnBack();

    release.upgrade("--set=image.tag=b,policy.eviction.mode=Enforce,policy.eviction.notice=0s");

    assertReclaimed(berth, scheduler);
    release.awaitPods(2, "b");
    URI liveness = processes.url(container(pods.get(0), "kube-scheduler").getLivenessProbe());
    assertThat(sandbox.get(liveness)).contains("UP");
    var preStop = container(pods.get(0), "kube-scheduler").getLifecycle().getPreStop().getHttpGet();
    sandbox.get(
        URI.create(
            "http://" + processes.authority(preStop.getPort().getIntVal()) + preStop.getPath()));
    berth.kill();
    assertThatExceptionOfType(SandboxException.class).isThrownBy(() -> sandbox.get(liveness));
    // What the kubelet does about that probe.
    scheduler.stop();
    assertThat(leaseHolder("berth-scheduler")).isNullOrEmpty();

    release.uninstall();

    assertThat(cluster.get(queue("owner"))).isNotNull();
    assertThat(cluster.get(policy())).isNotNull();
    assertThat(tools.kubectl("get", "records", "-oname").succeeded())
        .contains("/berth.evictions.00", "/berth.memory.00");
    assertThat(cluster.running(owner)).hasSize(2);
  }

  @Test
  void attachedItStartsWithNoSchedulerAndAnswersOverMutualTls(@TempDir Path certificates)
      throws IOException {
    tools
        .script("deploy/attached/make-certificates", "openssl", certificates.toString())
        .succeeded();
    String files = "--from-file=" + certificates.resolve("berth");
    tools
        .kubectl("-n=berth", "create", "secret", "generic", "berth-extender-tls", files)
        .succeeded();
    Path authority = ApiCaller.createSecret(tools, Files.createTempDirectory(certificates, "api"));

    release.install(
        OWNER_QUEUE, "--set=image.tag=a,mode=attached,attached.nodeNames={n1,n2},api.enabled=true");

    List<Pod> pods = release.awaitPods(2, "a");
    assertThat(pods).extracting(pod -> pod.getSpec().getNodeName()).containsOnly("n1", "n2");
    int port = Loopback.freePort();
    int apiPort = Loopback.freePort();
    Component leader =
        new PodProcesses(tools, pods.get(0), "one", "127.0.0.2", port, apiPort).startBerth();
    await().untilAsserted(() -> assertThat(leaseHolder("berth")).startsWith("one"));
    var standby = new PodProcesses(tools, pods.get(1), "two", "127.0.0.3", port, apiPort);
    Component forwarder = standby.startBerth();
    Path ofScheduler = certificates.resolve("kube-scheduler");
    Component scheduler = startClustersOwnScheduler(ofScheduler, standby.authority(8443));
    cluster.deploy(borrower, 4);
    cluster.create(owner.job(2));

    assertReclaimed(leader, forwarder, scheduler);
    cluster.run(Workload.named("guest", "plain").unmanaged());
    assertThat(leaseHolder("berth")).startsWith("one");
    assertOnlyACertificateOpens(standby.authority(8443), ofScheduler);
    String token = tools.kubectl("create", "token", "berth", "-n=berth").succeeded().strip();
    var caller = new ApiCaller(tools, authority, standby.authority(8444), token);
    assertThat(caller.call("/api/v1/workloads").body()).contains("asker");
    assertThatBerthMayNot(
        "delete pods -n=guest",
        "create pods --subresource=binding -n=guest",
        "get secrets -n=berth",
        "patch leases/another -n=berth");

    Stream.of(leader, forwarder, scheduler).forEach(Component::kill);
    release.upgrade("--set=image.tag=b,policy.eviction.budgetDeadline=1d");
    release.awaitPods(2, "b");
    assertThatBerthMayDeleteOnlyAfterANotice();
    release.uninstall();
    assertThat(cluster.get(queue("owner"))).isNotNull();
  }

  private void assertThatANoticeGivesTimeToTurnBack() {
    release.upgrade("--set=policy.eviction.mode=Enforce,policy.eviction.notice=10m");
    cluster.history().await(borrower, MARKED, 2);
    release.upgrade("--set=policy.eviction.mode=Observe");
    cluster.history().await(borrower, UNMARKED, 2);
    assertThat(cluster.history().of(borrower, TERMINATING)).isEmpty();
  }

  private void assertThatBerthMayDeleteOnlyAfterANotice() {
    String pod = cluster.running(borrower).get(0).getMetadata().getName();
    String delete = "delete pod -n=guest --wait=false --as=system:serviceaccount:berth:berth ";
    await()
        .untilAsserted(
            () -> tools.kubectl((delete + pod + " --dry-run=server").split(" ", -1)).succeeded());
    // The guard takes a moment to come into force, so pods that are never scheduled try it.
    await()
        .until(
            () -> {
              Pod spare =
                  cluster
                      .client()
                      .resource(
                          Workload.named("guest", "spare")
                              .unmanaged()
                              .pod("spare-" + UUID.randomUUID()))
                      .create();
              tools.kubectl((delete + spare.getMetadata().getName()).split(" ", -1));
              return cluster.client().resource(spare).get() != null;
            });
    assertThat(tools.kubectl((delete + pod).split(" ", -1)).failed())
        .contains("only a pod that has its notice");

    String notice =
        "--patch={\"status\": {\"conditions\": [{\"type\": \"berth.dev/EvictionNotice\","
            + " \"status\": \"True\"}]}}";
    tools.kubectl("patch", "pod", pod, "-n=guest", "--subresource=status", notice).succeeded();
    tools.kubectl((delete + pod).split(" ", -1)).succeeded();
  }

  private void assertThatBerthMayNot(String... requests) {
    for (String request : requests) {
      String command = "auth can-i --as=system:serviceaccount:berth:berth " + request;
      assertThat(tools.kubectl(command.split(" ", -1)).failed()).as(request).endsWith("no\n");
    }
  }

  private Component startClustersOwnScheduler(Path certificates, String berth) {
    var maps = cluster.client().configMaps().inNamespace(Release.NAMESPACE);
    String yaml =
        maps.withName("berth-scheduler")
            .require()
            .getData()
            .get("config.yaml")
            .replace("/etc/kubernetes/berth", certificates.toString());
    return sandbox.startScheduler(
        "own-scheduler", PodProcesses.redirect(sandbox, yaml, sandbox.kubeconfig(), berth));
  }

  private void assertReclaimed(Component... running) {
    cluster.awaitRunning(owner, 2);
    cluster.awaitEvent(borrower, "Evicted");
    assertThat(cluster.history().of(borrower, TERMINATING)).hasSize(2);
    tools.kubectl("wait", "--for=condition=Ready", "queue/owner").succeeded();
    for (Component component : running) {
      assertThat(component.log()).content().doesNotContainIgnoringCase("forbidden");
    }
  }

  private void assertOnlyACertificateOpens(String authority, Path certificates) {
    List<String> anonymous =
        List.of(
            "--silent",
            "--show-error",
            "--cacert",
            certificates.resolve("ca.crt").toString(),
            "--connect-to",
            "::" + authority,
            "--header",
            "Content-Type: application/json",
            "--data",
            "{}",
            "https://berth-extender.berth.svc/extender/filter");
    Stream<String> identity =
        Stream.of("--cert", certificates + "/tls.crt", "--key", certificates + "/tls.key");

    String[] known = Stream.concat(identity, anonymous.stream()).toArray(String[]::new);
    assertThat(tools.curl(known).succeeded()).contains("Error");
    assertThat(tools.curl(anonymous.toArray(String[]::new)).failed()).doesNotContain("\"Error\"");
  }

  private String leaseHolder(String lease) {
    var found = cluster.client().leases().inNamespace(Release.NAMESPACE).withName(lease).get();
    return found == null ? null : found.getSpec().getHolderIdentity();
  }
}
