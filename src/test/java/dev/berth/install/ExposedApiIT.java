package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.install.ApiCaller.Answer;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Loopback;
import dev.berth.web.console.Chromium;
import dev.berth.web.console.Tab;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart's two replicas, side by side, asked with real ServiceAccount tokens. */
@RealCluster
class ExposedApiIT {
  private static final String WORKLOADS = "/api/v1/workloads";

  private Cluster cluster;
  private Release release;
  private Tools tools;

  @BeforeEach
  void startWithNoBerth(Cluster cluster) {
    this.cluster = cluster;
    release = Release.in(cluster);
    tools = release.tools();
    cluster.berth().pause();
    cluster.scheduler().pause();
    cluster.sandbox().startStockScheduler();
    cluster.create(FakeNode.named("n1").gpus(2).build(), FakeNode.named("n2").gpus(2).build());
  }

  @AfterEach
  void leaveTheClusterAsItWas() {
    kubectl("-n=berth delete lease berth-scheduler --ignore-not-found");
    release.close();
  }

  @Test
  void eitherReplicaShowsEachCallerWhatTheyMayListAndNeverTheVerbs(@TempDir Path files)
      throws Exception {
    Path authority = ApiCaller.createSecret(tools, files);
    release.install("--set=image.tag=a,api.enabled=true");
    cluster.create(
        Workload.named("north", "ours").gpus(4).pod(),
        Workload.named("south", "theirs").gpus(4).pod());
    String tenant = tokenOf("tenant", "rolebinding -n=north");
    String admin = tokenOf("auditor", "clusterrolebinding");
    List<Pod> pods = release.awaitPods(2, "a");
    int port = Loopback.freePort();
    Component leader = start(pods.get(0), "127.0.0.2", port);
    Component standby = start(pods.get(1), "127.0.0.3", port);
    ApiCaller atLeader = new ApiCaller(tools, authority, "127.0.0.2:" + port, admin);
    ApiCaller atStandby = new ApiCaller(tools, authority, "127.0.0.3:" + port, admin);

    assertThat(atStandby.call(WORKLOADS).status()).as("with no leader").isEqualTo(503);
    await().until(() -> renewLeaseFor(pods.get(0)) && atStandby.call(WORKLOADS).status() == 200);

    for (ApiCaller caller : List.of(atLeader, atStandby)) {
      assertThatStrangersGetOnlyTheConsole(caller);
      assertThatATenantSeesItsOwn(caller.with(tenant));
      assertThat(caller.call(WORKLOADS).body()).contains("ours", "theirs");
      for (String verb : List.of("filter", "prioritize", "preempt")) {
        assertThat(caller.call("/extender/" + verb, "--json", "{}").status()).isEqualTo(404);
      }
    }
    Path manifest =
        Files.writeString(
            files.resolve("pod.yaml"),
            cluster
                .client()
                .getKubernetesSerialization()
                .asYaml(Workload.named("north", "maybe").gpus(1).pod()));
    assertAnswer(
        atStandby.with(tenant).call("/api/v1/what-if", "--data-binary", "@" + manifest),
        200,
        "maybe");
    Cli why =
        Cli.run(
            "why",
            "ours",
            "-n=north",
            "--kubeconfig=" + cluster.sandbox().kubeconfig(),
            "--server=https://" + atStandby.replica(),
            "--certificate-authority=" + authority,
            "--token=" + tenant);
    assertThat(why.output()).contains("even on an empty cluster");
    for (Component replica : List.of(leader, standby)) {
      assertThat(replica.log()).content().doesNotContain(tenant, admin, "orbidden", "ERROR");
    }

    try (Chromium chromium =
            Chromium.start(
                Files.createDirectory(files.resolve("profile")),
                Chromium.trusting(files.resolve("tls.crt")));
        Tab tab = chromium.open(URI.create("https://" + atStandby.replica()))) {
      signIn(tab, tenant);

      leader.kill();
      assertAnswer(atStandby.call(WORKLOADS), 503, "cannot reach the leader");
      tab.shows("#notice", "out of date", "cannot reach the leader").shows("tbody", "ours");

      cluster.create(Workload.named("north", "later").gpus(4).pod());
      await().until(() -> renewLeaseFor(pods.get(1)) && atStandby.call(WORKLOADS).status() == 200);
      tab.shows("tbody", "ours", "later").shows("#pause", "Live").has(0, "#notice p, dialog[open]");
    }
  }

  private static void signIn(Tab tab, String tenant) {
    tab.visit("#/workloads").has(1, "#token:focus").type("mistyped").press("Enter");
    tab.shows("#refusal", "does not accept this token");
    tab.has(1, "#token:focus").type(tenant).press("Enter").shows("tbody", "north/ours");
    assertThat(tab.text("main")).doesNotContain("theirs");
  }

  private static void assertThatStrangersGetOnlyTheConsole(ApiCaller caller) {
    for (String path : List.of(WORKLOADS, "/api/v1/status", "/api/v1/no-such-route")) {
      assertAnswer(caller.with("").call(path), 401, "Authorization: Bearer");
      assertAnswer(caller.with("mistyped").call(path), 401, "does not accept this token");
    }
    assertAnswer(caller.with("").call("/"), 200, "<html");
  }

  private static void assertThatATenantSeesItsOwn(ApiCaller tenant) {
    for (String path : List.of(WORKLOADS, "/api/v1/decisions", why("north", "ours"))) {
      Answer answer = tenant.call(path);
      assertAnswer(answer, 200, "ours");
      assertThat(answer.body()).as(path).doesNotContain("theirs", "south");
    }
    await()
        .untilAsserted(
            () ->
                assertThat(tenant.call("/api/v1/usage?by=namespace").body())
                    .contains("north")
                    .doesNotContain("south"));
    assertAnswer(tenant.call(why("south", "theirs")), 403, "may not list pods");
    assertAnswer(tenant.call("/api/v1/nodes"), 200, "n1");
  }

  private static String why(String namespace, String pod) {
    return "/api/v1/namespaces/%s/pods/%s/why".formatted(namespace, pod);
  }

  private static void assertAnswer(Answer answer, int status, String text) {
    assertThat(answer.status()).as(answer.body()).isEqualTo(status);
    assertThat(answer.body()).contains(text);
  }

  private Component start(Pod pod, String address, int apiPort) throws IOException {
    String name = pod.getMetadata().getName();
    kubectl(
        "-n=berth patch pod %s --subresource=status -p={\"status\":{\"podIP\":\"%s\"}}"
            .formatted(name, address));
    return new PodProcesses(tools, pod, name, address, Loopback.freePort(), apiPort).startBerth();
  }

  /** As the kube-scheduler of that pod would. */
  private boolean renewLeaseFor(Pod pod) {
    var lease =
        new LeaseBuilder()
            .withNewMetadata()
            .withNamespace(Release.NAMESPACE)
            .withName("berth-scheduler")
            .endMetadata()
            .withNewSpec()
            .withHolderIdentity(pod.getMetadata().getName() + "_1")
            .withLeaseDurationSeconds(600)
            .withRenewTime(ZonedDateTime.now(ZoneOffset.UTC))
            .endSpec()
            .build();
    return cluster.client().resource(lease).forceConflicts().serverSideApply() != null;
  }

  private String tokenOf(String account, String binding) {
    kubectl("create serviceaccount -n=north " + account);
    kubectl("create clusterrole %s --verb=list --resource=pods".formatted(account));
    kubectl(
        "create %1$s %2$s --clusterrole=%2$s --serviceaccount=north:%2$s"
            .formatted(binding, account));
    return kubectl("create token -n=north " + account).strip();
  }

  private String kubectl(String command) {
    return tools.kubectl(command.split(" ", -1)).succeeded();
  }
}
