package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.DISRUPTED;
import static dev.berth.cluster.PodHistory.Change.NOMINATED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.kube.watch.VolumeYaml.DRIVER;
import static dev.berth.kube.watch.VolumeYaml.HOST;
import static dev.berth.kube.watch.VolumeYaml.NAMESPACE;
import static dev.berth.kube.watch.VolumeYaml.allowing;
import static dev.berth.kube.watch.VolumeYaml.attachment;
import static dev.berth.kube.watch.VolumeYaml.claim;
import static dev.berth.kube.watch.VolumeYaml.limit;
import static dev.berth.kube.watch.VolumeYaml.local;
import static dev.berth.kube.watch.VolumeYaml.storageClass;
import static dev.berth.kube.watch.VolumeYaml.using;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.translate.Manifests;
import dev.berth.kube.watch.VolumeCase;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Berth judges volumes as kube-scheduler does. The tests play the part of the CSI driver. */
@RealCluster
class VolumesIT {
  private static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
  private static final String EPHEMERAL =
      """
      {name: tmp, ephemeral: {volumeClaimTemplate: {spec:
        {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}}""";

  private final Workload asker = Workload.named("lab", "asker").priorityClass("urgent");
  private Cluster cluster;
  private KubernetesClient client;

  @BeforeEach
  void connect(Cluster cluster) {
    this.cluster = cluster;
    client = cluster.client();
  }

  @Test
  void theOnlyVictimIsOnTheNodeThatTheClassOfAnUnboundClaimAllows() {
    letTheAskerEvict();
    List<String> names = List.of("n1", "n2", "n3", "n4");
    cluster.createNodes(names.stream().map(name -> FakeNode.named(name).gpus(1).build()).toList());
    create(storageClass("disks", DRIVER, allowing(HOST, "n2")), inLab(claim("data", "disks")));
    List<Workload> low =
        names.stream().map(name -> Workload.named("lab", "low-" + name).gpus(1).on(name)).toList();
    low.forEach(cluster::run);

    cluster.create(with(asker.gpus(1), using("data")).pod());
    provision("data");

    assertThat(cluster.history().await(asker, BOUND).node()).isEqualTo("n2");
    assertThat(low)
        .filteredOn(it -> !cluster.history().harmTo(it).isEmpty())
        .containsExactly(low.get(1));
  }

  @Test
  void thePodThatUsesTheOnlyAttachmentIsEvictedAndTheAskerStartsOnceThatIsDetached() {
    letTheAskerEvict();
    cluster.createNodes(List.of(FakeNode.named("n1").build()));
    create(
        storageClass("disks", DRIVER, ""), limit("n1", DRIVER, 1), inLab(claim("data", "disks")));
    Workload low = with(Workload.named("lab", "low"), EPHEMERAL);
    Workload bystander = Workload.named("lab", "bystander");
    cluster.create(low.pod());
    provision("low-tmp");
    cluster.awaitRunning(low, 1);
    cluster.run(bystander);
    create(attachment("low-tmp", "n1", ""));
    // With its volume made beforehand, only the attachment can keep the asker waiting.
    provision("data", "n1");
    await().until(() -> claimInLab("data").getStatus().getPhase().equals("Bound"));

    cluster.create(with(asker, using("data")).pod());
    cluster.history().await(low, TERMINATING);
    await().until(() -> cluster.pods(low).isEmpty());
    // kube-scheduler counts attachments too from 1.32, so only the reason and the lack of a
    // nomination show that Berth itself waits.
    URI why = cluster.berthLaunch().url().resolve("/api/v1/namespaces/lab/pods/asker/why");
    await()
        .untilAsserted(
            () -> assertThat(cluster.sandbox().get(why)).contains("RoomOnItsWay", "are detached"));
    cluster.probe();
    assertThat(cluster.waiting(asker)).hasSize(1);
    assertThat(cluster.history().of(asker, NOMINATED)).isEmpty();

    client.resource(read(attachment("low-tmp", "n1", ""))).delete();

    assertThat(cluster.history().await(asker, BOUND).node()).isEqualTo("n1");
    assertThat(cluster.history().of(DISRUPTED))
        .extracting(PodHistory.Entry::name)
        .containsExactly("low");
    assertThat(cluster.history().harmTo(bystander)).isEmpty();
  }

  /** {@code VolumesTest} holds Berth to the same cases. */
  @Test
  void kubeSchedulerAloneGivesEachCaseItsExpectedNode() {
    int minorVersion = cluster.minorVersion();
    List<VolumeCase> cases =
        VolumeCase.all().stream()
            .filter(it -> minorVersion >= 32 || !it.name().equals("still-attached"))
            .toList();
    cluster.createNodes(cases.stream().flatMap(it -> it.nodes().stream()).toList());
    Map<Boolean, List<HasMetadata>> claimsOrNot =
        cases.stream()
            .flatMap(it -> it.objects().stream())
            .map(VolumesIT::read)
            .collect(Collectors.partitioningBy(PersistentVolumeClaim.class::isInstance));
    // A claim that comes before its volume waits for the controller's next round.
    cluster.createAll(claimsOrNot.get(false));
    await("the volumes to be available")
        .until(
            () ->
                client.persistentVolumes().list().getItems().stream()
                    .allMatch(volume -> volume.getStatus().getPhase().equals("Available")));
    cluster.createAll(claimsOrNot.get(true));
    cluster.probe();

    cluster.createAll(cases.stream().map(it -> read(it.podPreferringTheFirst())).toList());

    await()
        .untilAsserted(
            () ->
                assertThat(cases.stream().map(it -> nodeChosenFor(it.name())))
                    .containsExactlyElementsOf(
                        cases.stream().map(it -> it.expectedNode(minorVersion)).toList()));
  }

  private void letTheAskerEvict() {
    cluster.createPriorityClass("urgent", 100);
    cluster.declare(policy().eviction("minRuntime", "0s"));
  }

  /** A pod whose volume is yet to be made has its node on its claim. */
  private @Nullable String nodeChosenFor(String name) {
    String node =
        client.pods().inNamespace(NAMESPACE).withName(name).require().getSpec().getNodeName();
    return node != null ? node : selectedNodeOf(NAMESPACE, name);
  }

  private @Nullable String selectedNodeOf(String namespace, String name) {
    var claim = client.persistentVolumeClaims().inNamespace(namespace).withName(name).get();
    return claim == null ? null : claim.getMetadata().getAnnotations().get(SELECTED_NODE);
  }

  private PersistentVolumeClaim claimInLab(String name) {
    return client.persistentVolumeClaims().inNamespace("lab").withName(name).require();
  }

  private void provision(String claim) {
    provision(
        claim,
        await("kube-scheduler to ask for the volume of " + claim)
            .until(() -> selectedNodeOf("lab", claim), Objects::nonNull));
  }

  private void provision(String claim, String node) {
    String uid = claimInLab(claim).getMetadata().getUid();
    create(
        local(
            claim,
            "disks",
            node,
            "claimRef: {namespace: lab, name: %s, uid: %s}".formatted(claim, uid)));
  }

  private static Workload with(Workload workload, String volume) {
    return workload.spec(pod -> pod.addToVolumes(Manifests.read(volume, Volume.class)));
  }

  private static String inLab(String manifest) {
    return manifest.replace(NAMESPACE, "lab");
  }

  private void create(String... manifests) {
    cluster.createAll(Stream.of(manifests).map(VolumesIT::read).toList());
  }

  private static HasMetadata read(String manifest) {
    return Manifests.read(manifest, HasMetadata.class);
  }
}
