package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.EXITED;
import static dev.berth.cluster.PodHistory.Change.REFUSED;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Denial;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pod that ranks first for the only GPU, but cannot be bound, does not keep it idle. */
@RealCluster
class FailedBindsIT {
  private static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
  private static final String STORAGE =
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: scarce}
      provisioner: disks.example.com
      volumeBindingMode: WaitForFirstConsumer
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, namespace: owner}
      spec:
        storageClassName: scarce
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
      """;

  private final Workload first = Workload.named("owner", "unlucky").gpus(1);
  private final Workload healthy = Workload.named("guest", "healthy").gpus(1);
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void guaranteeTheOwnerTheOnlyGpu(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(FakeNode.named("n1").gpus(1).build());
    cluster.declare(queue("owner").guarantee(GPU, 1));
  }

  @Test
  void aHealthyPodStartsBehindADeniedBindingAndIsNotEvictedForIt() {
    Denial.ofBinding(cluster, first.pod())
        .during(
            () -> {
              cluster.create(first.pod());
              history.await(first, REFUSED);

              // It outlasts kube-scheduler's longest back-off, so the denied pod is tried again
              // meanwhile.
              cluster.create(healthy.runFor("15s").pod());

              history.await(healthy, BOUND);
              assertThat(history.await(healthy, EXITED).detail()).isEqualTo("Succeeded");
              assertThat(history.harmTo(healthy)).isEmpty();
              assertThat(history.of(first, BOUND)).isEmpty();
            });
  }

  @Test
  void nobodyIsEvictedWhileABindingWouldBeDeniedAndTheGuaranteeHoldsAfterwards() {
    cluster.run(healthy);

    Denial.ofBinding(cluster, first.pod())
        .during(
            () -> {
              cluster.create(first.pod());
              cluster.awaitEvent(first, "BindFailed");
              assertThat(history.harmTo(healthy)).isEmpty();
            });

    history.await(first, BOUND);
  }

  @Test
  void aPodWhoseVolumeFailsToComeLetsTheNextHaveTheRoom() {
    var claim = startFirstWithAVolume();

    cluster.create(healthy.pod());

    await("the healthy pod to run")
        .until(
            () -> {
              failToProvision(claim);
              return cluster.running(healthy).size() == 1;
            });
    cluster.probe();
    assertThat(history.harmTo(healthy)).isEmpty();
  }

  @Test
  void aPodWhoseVolumeIsSlowToComeKeepsOnlyItsOwnRoom() {
    cluster.create(FakeNode.named("n2").gpus(2).build());
    startFirstWithAVolume();

    cluster.create(healthy.gang(2).job(2));

    cluster.awaitRunning(healthy, 2);
    assertThat(history.of(first, BOUND)).isEmpty();
  }

  private Resource<PersistentVolumeClaim> startFirstWithAVolume() {
    List<HasMetadata> storage = cluster.client().getKubernetesSerialization().unmarshal(STORAGE);
    cluster.createAll(storage);
    var claim = cluster.client().persistentVolumeClaims().inNamespace("owner").withName("data");
    first.spec(
        pod ->
            pod.addNewVolume()
                .withName("data")
                .withNewPersistentVolumeClaim("data", false)
                .endVolume());
    cluster.create(first.pod());
    await("kube-scheduler to ask for the volume").until(() -> isAskedFor(claim));
    return claim;
  }

  private static boolean isAskedFor(Resource<PersistentVolumeClaim> claim) {
    return claim.require().getMetadata().getAnnotations().containsKey(SELECTED_NODE);
  }

  /** As a provisioner says that it cannot make the volume on that node. */
  private static void failToProvision(Resource<PersistentVolumeClaim> claim) {
    if (isAskedFor(claim)) {
      claim.patch(
          PatchContext.of(PatchType.JSON_MERGE),
          "{\"metadata\": {\"annotations\": {\"%s\": null}}}".formatted(SELECTED_NODE));
    }
  }
}
