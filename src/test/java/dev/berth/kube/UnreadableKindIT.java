package dev.berth.kube;

import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** RayClusters cannot be listed, and everyone else carries on. */
@RealCluster
class UnreadableKindIT {
  private static final String CRD = "crd/rayclusters.ray.io";

  /** Objects are stored in another version than Berth asks for, so each must be converted. */
  private static final String DEFINITION =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: rayclusters.ray.io}
      spec:
        group: ray.io
        scope: Namespaced
        names: {plural: rayclusters, kind: RayCluster}
        versions:
          - name: v1alpha1
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}
          - name: v1
            served: true
            storage: false
            schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}
      """;

  private static final String GANG_OF_TWO =
      """
      apiVersion: ray.io/v1alpha1
      kind: RayCluster
      metadata: {namespace: lab, name: %s, labels: {ray.io/gang-scheduling-enabled: "true"}}
      spec: {workerGroupSpecs: [{minReplicas: 1}]}
      """;

  @TempDir Path scratch;
  private Kubectl kubectl;

  @BeforeEach
  void createANode(Cluster cluster) {
    kubectl = new Kubectl(cluster);
    cluster.createNamespace("lab");
    cluster.create(FakeNode.named("n1").gpus(3).build());
  }

  @AfterEach
  void leaveTheClusterAsItWas() {
    if (!kubectl.run("get", CRD, "--ignore-not-found").isBlank()) {
      convertBy("{\"strategy\": \"None\", \"webhook\": null}");
      kubectl.run("delete", CRD);
    }
    kubectl.run("delete", "clusterrole,clusterrolebinding", "no-ray", "--ignore-not-found");
  }

  @Test
  void itsConversionWebhookGoesDownAndIsStillDownWhenBerthStarts(Cluster cluster)
      throws IOException {
    Workload plain = Workload.named("lab", "plain").gpus(1);
    Workload running = ray("running").gpus(1);
    Workload waiting = ray("waiting");
    Workload owner = Workload.named("owner", "owner").gpus(1);
    apply(DEFINITION);
    kubectl.run("wait", CRD, "--for=condition=Established");
    apply(GANG_OF_TWO.formatted("running") + "---\n" + GANG_OF_TWO.formatted("waiting"));
    cluster.declare(BerthResource.queue("owner").guarantee(GPU, 3));
    cluster.run(plain);
    cluster.createAll(running.pods(2));
    cluster.awaitRunning(running, 2);

    convertBy(
        """
        {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"],
         "clientConfig": {"url": "https://127.0.0.1:%d"}}}"""
            .formatted(Loopback.freePort()));
    Workload later = ray("later");
    cluster.create(later.pod());
    assertThat(cluster.awaitEvent(later, "GroupUnreadable")).contains("rayclusters.v1.ray.io");

    cluster.berth().restart();
    cluster.createAll(waiting.pods(2));
    cluster.createAll(owner.pods(2));

    cluster.awaitRunning(owner, 1);
    cluster.awaitRefused(waiting, 2, "Berth cannot read the PodGroup or owner");
    cluster.probe();
    assertThat(cluster.running(plain)).isEmpty();
    assertThat(cluster.running(running)).hasSize(2);

    convertBy("{\"strategy\": \"None\", \"webhook\": null}");
    cluster.awaitRunning(waiting, 2);
    cluster.awaitRunning(owner, 2);
    await().until(() -> cluster.running(running).isEmpty());
  }

  @Test
  void berthIsForbiddenToListItAndTheKindsOfCsi(Cluster cluster) throws IOException {
    String role =
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: no-ray}
        rules:
          - apiGroups: ["", apps, batch, policy, events.k8s.io, berth.dev]
            resources: ["*"]
            verbs: ["*"]
          - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: ["*"]}
        """;
    apply(
        role
            + "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: lab, name: no-ray}}");
    kubectl.run(
        "create",
        "clusterrolebinding",
        "no-ray",
        "--clusterrole=no-ray",
        "--serviceaccount=lab:no-ray");
    String token = kubectl.run("create", "token", "no-ray", "-n", "lab").strip();
    String kubeconfig = cluster.sandbox().kubeconfigFor("no-ray", token).toString();
    cluster.berth().stop();
    Workload ray = ray("x");

    cluster
        .sandbox()
        .startBerth(
            "berth-no-ray",
            cluster.berthLaunch().withEnvironment(Map.of("KUBECONFIG", kubeconfig)));
    cluster.create(ray.pod());

    cluster.probe();
    assertThat(cluster.awaitEvent(ray, "GroupUnreadable"))
        .contains("Berth is forbidden to list or watch rayclusters.v1.ray.io");

    Workload first = withADisk("first");
    Workload second = withADisk("second");
    cluster.run(first);
    cluster.create(second.pod());
    assertThat(cluster.awaitEvent(second, "VolumeUnknown"))
        .contains("cannot list or watch csinodes");
  }

  private static Workload withADisk(String name) {
    return Workload.named("lab", name)
        .gpus(3)
        .spec(
            pod ->
                pod.addNewVolume()
                    .withName("disk")
                    .withNewGcePersistentDisk()
                    .withPdName(name)
                    .endGcePersistentDisk()
                    .endVolume());
  }

  private void convertBy(String conversion) {
    kubectl.run(
        "patch", CRD, "--type=merge", "-p", "{\"spec\": {\"conversion\": " + conversion + "}}");
  }

  private void apply(String manifests) throws IOException {
    kubectl.run(
        "apply", "-f", Files.writeString(scratch.resolve("manifests.yaml"), manifests).toString());
  }

  private static Workload ray(String name) {
    return Workload.named("lab", name).label("ray.io/cluster", name);
  }
}
