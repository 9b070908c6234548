package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.NOMINATED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.translate.Manifests;
import dev.berth.kube.watch.VolumeYaml;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * kube-scheduler stays the judge of fit. It keeps two pods that write to one iSCSI disk off the
 * same node. The planner does not know where the first of them is: that is not Berth's, and stays
 * unbound while kube-scheduler waits for its other volume.
 */
@RealCluster
class TurnedDownIT {
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void mountTheDiskOnTheFirstOfTwoNodes(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.createNodes(
        List.of(FakeNode.named("n1").gpus(1).build(), FakeNode.named("n2").gpus(1).build()));
    HasMetadata claim = Manifests.read(VolumeYaml.claim("slow", "slow"), HasMetadata.class);
    Workload holder = withTheDisk(Workload.named(VolumeYaml.NAMESPACE, "holder").onlyOn("n1"));
    holder.spec(pod -> pod.addToVolumes(Manifests.read(VolumeYaml.using("slow"), Volume.class)));
    cluster.create(
        Manifests.read(VolumeYaml.storageClass("slow", VolumeYaml.DRIVER, ""), HasMetadata.class),
        claim,
        holder.pod());
    await("kube-scheduler to choose the holder's node")
        .until(
            () ->
                cluster
                    .client()
                    .resource(claim)
                    .require()
                    .getMetadata()
                    .getAnnotations()
                    .containsValue("n1"));
  }

  @Test
  void aLoosePodGoesToAnotherNode() {
    Workload loose = withTheDisk(Workload.named("lab", "loose"));

    Pod pod = cluster.run(loose.annotation("berth.dev/favored-nodes", "n1"));

    assertThat(pod.getSpec().getNodeName()).isEqualTo("n2");
  }

  @Test
  void aPodThatIsBoundToItsPlanIsPlannedAgain() {
    Workload strict =
        withTheDisk(Workload.named("lab", "strict"))
            .annotation("berth.dev/within", "host")
            .annotation("berth.dev/favored-nodes", "n1");

    cluster.create(strict.job(1));

    assertThat(history.await(strict, BOUND).node()).isEqualTo("n2");
    assertThat(history.await(strict, NOMINATED).detail()).isEqualTo("n1");
  }

  @Test
  void anAskerGivesBackTheRoomThatItCannotUseAndThenEvictsElsewhere() {
    cluster.declare(queue("owner").guarantee(GPU, 1));
    Workload older = Workload.named("guest", "a-older").gpus(1).onlyOn("n2");
    Workload newer = Workload.named("guest", "b-newer").gpus(1).onlyOn("n1");
    Workload asker = withTheDisk(Workload.named("owner", "unlucky").gpus(1));
    // With no node to offer, kube-scheduler calls no verb, and silence counts only after minutes.
    cluster.create(FakeNode.named("n3").gpus(1).build());
    asker.annotation("berth.dev/excluded", "n3");
    cluster.deploy(older, 1);
    cluster.deploy(newer, 1);

    cluster.create(asker.job(1));

    // Berth gives room by nominating. The binding then waits for kube-scheduler's own back-off.
    Entry bound = history.await(newer, BOUND, 2).get(1);
    Entry givenBack =
        history.of(newer, NOMINATED).stream()
            .filter(entry -> entry.name().equals(bound.name()))
            .findFirst()
            .orElse(bound);
    assertThat(history.await(asker, BOUND).node()).isEqualTo("n2");
    assertThat(history.await(older, TERMINATING)).isGreaterThan(givenBack);
    assertThat(history.of(newer, TERMINATING)).hasSize(1);
  }

  private static Workload withTheDisk(Workload workload) {
    return workload.spec(
        pod ->
            pod.addNewVolume()
                .withName("disk")
                .withNewIscsi()
                .withTargetPortal("127.0.0.1")
                .withIqn("iqn.2025-01.com.example:disk")
                .withLun(0)
                .endIscsi()
                .endVolume());
  }
}
