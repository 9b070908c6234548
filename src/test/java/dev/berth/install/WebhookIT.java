package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Loopback;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The chart's webhook and admission policy, called by the real API server. */
@RealCluster
class WebhookIT {
  private static final String WEBHOOK = "berth-webhook";

  private Cluster cluster;
  private Release release;
  private Tools tools;

  @BeforeEach
  void startWithNoBerth(Cluster cluster) {
    this.cluster = cluster;
    release = Release.in(cluster);
    tools = release.tools();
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
    // A webhook that lingered would put another test's pods behind the gate.
    await().until(() -> !isGated(dryRun(Workload.named("chosen", "probe").pod())));
  }

  @Test
  void aBacklogWaitsBehindTheGateAndFilterGuardsTheMaximumWithoutIt() throws IOException {
    release.install(
        "--set=image.tag=a,replicas=1,webhook.enabled=true,webhook.namespaces={chosen}",
        "--set=admissionPolicy.enabled=true,admissionPolicy.namespaces={chosen}");
    Pod pod = release.awaitPods(1, "a").get(0);
    PodProcesses processes =
        new PodProcesses(
            tools,
            pod,
            tools.run("uname", "-n").succeeded().strip(),
            "127.0.0.1",
            Loopback.freePort(),
            Loopback.freePort());
    Component berth = processes.startBerth();
    processes.startKubeScheduler();
    Workload backlog = Workload.named("chosen", "backlog").unmanaged().gpus(1);
    routeTo(processes.port(8445));
    await()
        .ignoreException(KubernetesClientException.class)
        .until(() -> isGated(dryRun(backlog.pod())));

    cluster.create(backlog.deployment(5));
    cluster.awaitRunning(backlog, 2);
    cluster.awaitEvent(backlog, "AtMaximum");
    assertThat(cluster.waiting(backlog)).hasSize(3).allMatch(WebhookIT::isGated);
    cluster.client().resource(cluster.running(backlog).get(0)).delete();
    await().until(() -> cluster.history().of(backlog, PodHistory.Change.BOUND).size() == 3);
    assertThatAPodThatLacksRoomIsShown();
    assertThatBerthMayNotChangeAnImage(cluster.running(backlog).get(0));

    routeTo(Loopback.freePort());
    Workload named = Workload.named("chosen", "named").gpus(1);
    await().until(() -> !isGated(dryRun(named.pod())));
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
  void anUpgradeKeepsTheCertificate() {
    release.install("--set=webhook.enabled=true,webhook.namespaceSelector.matchLabels.tier=shared");
    var secret =
        cluster.client().secrets().inNamespace(Release.NAMESPACE).withName(WEBHOOK + "-tls");
    Map<String, String> files = secret.require().getData();
    release.upgrade("--set=webhook.gate=false");
    assertThat(secret.require().getData()).isEqualTo(files).containsKey("tls.key");
  }

  private void assertThatAPodThatLacksRoomIsShown() {
    Workload large = Workload.named("chosen", "large").cpu("100");
    cluster.create(large.pod());
    cluster.awaitRefused(large, 1, "Insufficient cpu");
  }

  private void assertThatBerthMayNotChangeAnImage(Pod pod) {
    assertThat(
            tools
                .kubectl(
                    "--as=system:serviceaccount:berth:berth",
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
    tools
        .kubectl(
            "patch",
            "mutatingwebhookconfiguration",
            WEBHOOK,
            "--type=json",
            "-p=[{\"op\":\"add\",\"path\":\"/webhooks/0/clientConfig/service/port\",\"value\":%d}]"
                .formatted(port))
        .succeeded();
  }

  private Pod dryRun(Pod pod) {
    return cluster.client().resource(pod).dryRun().create();
  }

  private static boolean isGated(Pod pod) {
    return pod.getSpec().getSchedulingGates().contains(new PodSchedulingGate(Keys.GATE));
  }
}
