package dev.berth.cli;

import static dev.berth.cluster.BerthResource.queue;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import dev.berth.tls.Certificate;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways from a command to Berth, with the real kubectl and API server. */
@RealCluster
class CommandsIT {
  @TempDir Path home;

  @Test
  void kubectlRunsThePluginWhichFindsTheLocalService(Cluster cluster) throws IOException {
    cluster.createNodes(FakeNode.racks(1, 1, node -> node.gpus(2)));
    cluster.declare(queue("lab").guarantee(FakeNode.GPU, 2));
    cluster.run(Workload.named("lab", "hog").gpus(2));
    Workload late = Workload.named("lab", "late").gpus(1);
    cluster.create(late.pod());
    cluster.awaitEvent(late, "NoRoom");
    Workstation user = Workstation.at(home, cluster);
    Map<String, String> admin = Map.of("KUBECONFIG", cluster.sandbox().kubeconfig().toString());

    Cli why = user.kubectl(admin, "berth", "-n", "lab", "why", "pod/late");
    assertThat(why.output())
        .containsSubsequence("What would change it: ", "lab/late: Waiting (NoRoom)");
    assertThat(why.err()).isEmpty();
    assertThat(user.kubectl(admin, "berth", "why", "late").exitCode()).isEqualTo(1);
    assertThat(user.kubectl(admin, "__complete", "berth", "wor").output())
        .startsWith("workloads\n");

    assertThat(user.kubectl(admin, "berth", "what-if", "-f", pods(1).toString()).output())
        .contains("trial-0");

    assertThat(Cli.run(cluster, "queues").output()).containsPattern("lab +1 +1 .*gpu=2");
    assertThat(Cli.run(cluster, "workloads", "-A").output())
        .containsPattern(
            "1 +lab +hog +lab +Running +1/1 .* yes .*\n"
                + "2 +lab +late +lab +Waiting +0/1 .* no .* NoRoom");
    assertThat(Cli.run(cluster, "nodes").output()).containsPattern("rack-1 +yes .* 2/2 .* lab");
    assertThat(Cli.run(cluster, "status").output()).contains("1 running, 1 waiting", "lab/hog");
    String id =
        Cli.run(cluster, "decisions", "--pod=hog", "-nlab", "-ojson")
            .json()
            .at("/items/0/id")
            .asText();
    assertThat(Cli.run(cluster, "decisions", id).output())
        .contains("lab/hog: Placed", "- queue lab");
    assertThat(user.kubectl(admin, "berth", "status").output()).contains("Leader:");
    Path manifest =
        Files.writeString(
            home.resolve("queue.yaml"),
            "{apiVersion: berth.dev/v1alpha1, kind: Queue, metadata: {name: lab}, spec: {}}");
    assertThat(
            user.kubectl(admin, "berth", "-o", "json", "validate", "-f", manifest.toString())
                .json()
                .isObject())
        .isTrue();
  }

  @Test
  void usageCountsWhatRanAndWaitedAndOutlastsItsQueue(Cluster cluster) throws IOException {
    Instant began = Instant.now();
    cluster.createNodes(FakeNode.racks(1, 1, node -> node.gpus(8)));
    cluster.declare(queue("billed").guarantee(FakeNode.GPU, 8));
    cluster.run(Workload.named("billed", "hog").gpus(8));
    cluster.create(Workload.named("billed", "late").gpus(1).pod());
    await()
        .until(
            () -> Cli.run(cluster, "usage", "--queue=billed", "-ojson").json(),
            answer -> answer.at("/resources/0/total/waited").asDouble() * 3600 >= 2);
    Workstation user = Workstation.at(home, cluster);
    Map<String, String> admin = Map.of("KUBECONFIG", cluster.sandbox().kubeconfig().toString());
    user.kubectl(admin, "delete", "queues.berth.dev", "billed").output();
    await().until(() -> Cli.run(cluster, "queues", "billed").exitCode() == 1);

    String csv =
        user.kubectl(admin, "berth", "usage", "--since", "30d", "--resource", "gpu", "-o", "csv")
            .output();

    try (CSVParser rows = CSVParser.parse(csv, CSVFormat.DEFAULT.builder().setHeader().get())) {
      assertThat(rows.getRecords())
          .as(csv)
          .anyMatch(row -> row.get("kind").equals("gap") && row.get("used").isEmpty())
          .filteredOn(row -> row.get("queue").equals("billed"))
          .map(
              row ->
                  Duration.ofMillis(
                      Math.round(Double.parseDouble(row.get("entitled")) / 8 * 3_600_000)))
          .singleElement()
          .satisfies(
              ran ->
                  assertThat(ran)
                      .isBetween(Duration.ofSeconds(1), Duration.between(began, Instant.now())));
    }
  }

  @Test
  void anOperatorIsForwardedToTheLeaderAndATenantGetsTheEvents(Cluster cluster) throws IOException {
    try (var kubelet =
        new ForwardingKubelet(Certificate.forName("n1", home), cluster.berthLaunch().port())) {
      cluster.create(kubelet.node(FakeNode.named("n1").gpus(2)));
      Installed installed =
          new Installed(cluster, "platform")
              .withReplicas("n1", "berth-a", "berth-ab")
              .ledBy("berth-ab");
      Workload huge = Workload.named("lab", "huge").gpus(4);
      cluster.create(huge.pod());
      String told = cluster.awaitEvent(huge, "TooBig");
      Path admin = cluster.sandbox().kubeconfig();

      assertThat(why(admin).output()).contains("lab/huge: Waiting (TooBig)", "- queue default");
      installed.ledBy("berth-a");
      assertThat(why(admin).err()).isEmpty();
      assertThat(kubelet.requests())
          .containsExactly(
              "/portForward/platform/berth-ab?port=8080",
              "/portForward/platform/berth-a?port=8080");

      // Both the question and the answer take many frames.
      assertThat(
              Cli.run(
                      "what-if",
                      "-f",
                      pods(400).toString(),
                      "-ojson",
                      "--kubeconfig=" + admin,
                      "--berth-release=berth")
                  .json()
                  .toString())
          .contains("trial-0", "trial-399");

      Path tenant = tenantWhoMayRead(cluster, "lab");
      Cli fromEvents = await().until(() -> why(tenant), result -> result.exitCode() == 0);
      assertThat(fromEvents.out().lines().limit(2).collect(joining(" "))).contains(told);
      assertThat(fromEvents.err())
          .contains("from the pod's Events", "cannot list resource \"pods\"");

      Workload sweep = Workload.named("lab", "sweep").gpus(4);
      cluster.create(sweep.job(2));
      await()
          .untilAsserted(
              () ->
                  assertThat(
                          Cli.run(
                                  "why",
                                  "job/sweep",
                                  "-nlab",
                                  "--kubeconfig=" + tenant,
                                  "--berth-release=berth")
                              .out())
                      .contains("TooBig", "Job lab/sweep has 0 running and 2 waiting pods"));
      assertThat(Cli.run(cluster, "why", "lab/sweep").output())
          .contains("Job lab/sweep has 0 running");

      tenantWhoMayRead(cluster, "platform");
      await()
          .untilAsserted(
              () ->
                  assertThat(why(tenant, "--berth-namespace=platform").err())
                      .contains("from the pod's Events", "may not", "pod platform/berth-a"));
      assertThat(kubelet.requests()).hasSize(3);

      installed.ledBy("berth-gone");
      assertThat(why(admin).err()).contains("no replica leads", "berth-gone");
      new Installed(cluster, "trial").withReplicas("n1", "berth-c");
      assertThat(why(admin).err())
          .contains("--berth-namespace platform", "--berth-namespace trial");
    }
  }

  private Path pods(int count) throws IOException {
    String pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: trial-%d}, spec: {schedulerName: berth,"
            + " containers: [{name: a, image: a}]}}";
    return Files.writeString(
        home.resolve("pods.yaml"),
        IntStream.range(0, count)
            .mapToObj(pod::formatted)
            .collect(joining("\n---\n", "---\n", "\n")));
  }

  /** Naming the release passes over the Berth that runs on this machine. */
  private static Cli why(Path kubeconfig) {
    return why(kubeconfig, "--berth-release=berth");
  }

  private static Cli why(Path kubeconfig, String installation) {
    return Cli.run("why", "huge", "-n", "lab", "--kubeconfig=" + kubeconfig, installation);
  }

  private static Path tenantWhoMayRead(Cluster cluster, String namespace) {
    var account =
        new ServiceAccountBuilder()
            .withNewMetadata()
            .withNamespace("lab")
            .withName("reader")
            .endMetadata()
            .build();
    cluster.client().resource(account).serverSideApply();
    var role =
        new RoleBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName("reader")
            .endMetadata()
            .withRules(
                new PolicyRuleBuilder()
                    .withApiGroups("", "coordination.k8s.io")
                    .withResources("pods", "events", "leases")
                    .withVerbs("get", "list")
                    .build())
            .build();
    cluster.create(
        role,
        new RoleBindingBuilder()
            .withMetadata(role.getMetadata())
            .withNewRoleRef("rbac.authorization.k8s.io", "Role", "reader")
            .addNewSubject("", "ServiceAccount", "reader", "lab")
            .build());
    String token =
        cluster.client().serviceAccounts().resource(account).tokenRequest().getStatus().getToken();
    return cluster.sandbox().kubeconfigFor("reader", token);
  }
}
