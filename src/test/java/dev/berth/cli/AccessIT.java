package dev.berth.cli;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@RealCluster
class AccessIT {
  private static final Map<String, Object> LABS = Map.of("matchLabels", Map.of("team", "lab"));

  @Test
  void labellingANamespaceGivesItALeafAndOpensAQueue(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.createNamespace("optics");
    cluster
        .client()
        .resource(
            new ServiceAccountBuilder()
                .withNewMetadata()
                .withNamespace("optics")
                .withName("runner")
                .endMetadata()
                .build())
        .serverSideApply();
    cluster.declare(
        queue("builds")
            .guarantee("cpu", 3)
            .max("cpu", 6)
            .with("submitters", "namespaceSelector", LABS),
        queue("labs")
            .guarantee("cpu", 2)
            .with(
                "namespaceQueues",
                Map.of(
                    "namespaceSelector",
                    LABS,
                    "template",
                    Map.of("guarantee", Map.of("cpu", "1w")))),
        policy()
            .with(
                "mappings",
                "rules",
                List.of(Map.of("serviceAccount", "optics/runner", "queue", "builds"))));
    cluster.run(
        Workload.named("optics", "mapped")
            .cpu("1")
            .spec(pod -> pod.withServiceAccountName("runner")));
    cluster.run(Workload.named("optics", "plain").cpu("500m"));
    Workload asking = Workload.named("optics", "asking").cpu("1").label(Keys.QUEUE, "builds");
    cluster.create(asking.pod());
    assertThat(cluster.awaitEvent(asking, "QueueForbidden")).contains("namespace optics");

    label(cluster, "\"lab\"");
    try {
      cluster.awaitRunning(asking, 1);
      await()
          .untilAsserted(
              () ->
                  assertThat(Cli.run(cluster, "queues", "-n", "optics").output())
                      .containsPattern(
                          "builds +runner +\\* +cpu=1 +cpu=4\nlabs.optics +\\* +\\* +cpu=1500m +-\n"));
      assertThat(
              Cli.run(cluster, "queues", "labs.optics", "-noptics", "-ojson")
                  .json()
                  .at("/guaranteeLeft/cpu")
                  .asText())
          .isEqualTo("1500m");
      assertThat(Cli.run(cluster, "queues", "default", "-noptics").err()).contains("may not use");
    } finally {
      label(cluster, "null");
    }
  }

  private static void label(Cluster cluster, String team) {
    cluster
        .client()
        .namespaces()
        .withName("optics")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"labels\": {\"team\": " + team + "}}}");
  }
}
