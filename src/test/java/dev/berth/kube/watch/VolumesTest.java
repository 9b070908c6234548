package dev.berth.kube.watch;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.kube.watch.VolumeYaml.DRIVER;
import static dev.berth.kube.watch.VolumeYaml.HOST;
import static dev.berth.kube.watch.VolumeYaml.NAMESPACE;
import static dev.berth.kube.watch.VolumeYaml.NO_PROVISIONER;
import static dev.berth.kube.watch.VolumeYaml.allowing;
import static dev.berth.kube.watch.VolumeYaml.attachment;
import static dev.berth.kube.watch.VolumeYaml.boundClaim;
import static dev.berth.kube.watch.VolumeYaml.capacity;
import static dev.berth.kube.watch.VolumeYaml.claim;
import static dev.berth.kube.watch.VolumeYaml.driver;
import static dev.berth.kube.watch.VolumeYaml.limit;
import static dev.berth.kube.watch.VolumeYaml.local;
import static dev.berth.kube.watch.VolumeYaml.pod;
import static dev.berth.kube.watch.VolumeYaml.storageClass;
import static dev.berth.kube.watch.VolumeYaml.using;
import static dev.berth.kube.watch.VolumeYaml.volume;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.storage.StorageFact.Unreadable;
import dev.berth.core.plan.Copying;
import dev.berth.core.whatif.Forecasts;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.kube.translate.Nodes;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.NodeSystemInfoBuilder;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** From the manifests of volumes to the plan. */
class VolumesTest {
  private static final String URGENT = "priority: 10";
  private static final String FULL = "no room to attach its volumes of driver " + DRIVER;
  private static final String EPHEMERAL = "{name: tmp, ephemeral: {}}";
  private static final String LOW = pod("low", using("low"), "nodeName: n1");
  private static final String ASKER = pod("asker", using("asker"), URGENT);

  private final StorageRig cluster = new StorageRig();
  private final PlannerRig rig = cluster.rig;

  @ParameterizedTest
  @MethodSource("dev.berth.kube.watch.VolumeCase#all")
  void aPodGoesWhereKubeSchedulerWouldPutItAndWhyNamesTheCause(VolumeCase it) {
    it.nodes().forEach(node -> rig.nodes(Nodes.translate(node)));
    cluster.apply(it.objects().toArray(String[]::new));

    assertThat(cluster.apply(it.podPreferringTheFirst()).nodeOf(it.name()))
        .isEqualTo(it.expectedNode(30));

    if (it.refusal() != null) {
      cluster.delete(it.podPreferringTheFirst());
      cluster.apply(it.podNeedingTheFirst());
      assertThat(why(it.name()).summary()).contains(it.refusal());
      assertThat(rig.victims()).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("dev.berth.kube.watch.VolumeCase#all")
  void aNodeWithANewerKubeletHasNoLimitsOfItsOwn(VolumeCase it) {
    for (var node : it.nodes()) {
      node.getStatus()
          .setNodeInfo(new NodeSystemInfoBuilder().withKubeletVersion("v1.32.3-eks-1").build());
      rig.nodes(Nodes.translate(node));
    }
    cluster.apply(it.objects().toArray(String[]::new));

    assertThat(cluster.apply(it.podPreferringTheFirst()).nodeOf(it.name()))
        .isEqualTo(it.expectedNode(32));
  }

  @Test
  void theVictimIsTheOneThatHasTheAttachmentUnderANodesOwnLimit() {
    FakeNode node = FakeNode.named("n1").cpu("2").resource("attachable-volumes-csi-" + DRIVER, "1");
    rig.nodes(Nodes.translate(node.build()));
    cluster.apply(volume("asker"), boundClaim("asker"), volume("low"), boundClaim("low"), LOW);

    cluster.apply(pod("lower", "", "nodeName: n1, priority: -1"), ASKER);

    assertThat(rig.victims()).containsExactly("low");
  }

  @Test
  void aNodeWithNoZoneIsInEveryZone() {
    nodes(1, 1);
    cluster.apply(volume("asker", "", "topology.kubernetes.io/zone: b", ""), boundClaim("asker"));

    assertThat(cluster.apply(ASKER).nodeOf("asker")).isEqualTo("n1");
  }

  @Test
  void aSelectedNodeOrAPromisedVolumeSettlesTheNode() {
    nodes(3, 2);
    cluster.apply(
        storageClass("disks", DRIVER, ""),
        selecting("n2", "selected"),
        claim("promised", "disks"),
        local("v", "disks", "n3", "claimRef: {namespace: %s, name: promised}".formatted(NAMESPACE)),
        pod("selected", using("selected"), ""),
        pod("promised", using("promised"), ""));

    assertThat(rig.nodeOf("selected")).isEqualTo("n2");
    assertThat(rig.nodeOf("promised")).isEqualTo("n3");
  }

  @Test
  void aReleasedVolumeServesTheClaimThatItNamesOnlyWithoutAnEarlierOnesUid() {
    nodes(3, 2);
    cluster.apply(
        storageClass("local", NO_PROVISIONER, ""),
        claim("named", "local"),
        claim("namesake", "local"),
        released("v", "name: named"),
        released("w", "name: namesake, uid: earlier"),
        pod("named", using("named"), ""),
        pod("namesake", using("namesake"), ""));

    assertThat(rig.nodeOf("named")).isEqualTo("n3");
    assertThat(rig.refusalOf("namesake").detail()).contains("no available volume matches");
  }

  private static String released(String name, String claim) {
    return local(name, "local", "n3", "claimRef: {namespace: %s, %s}".formatted(NAMESPACE, claim))
        .replaceFirst("}$", ", status: {phase: Released}}");
  }

  @Test
  void aVolumeOfAnotherAttributesClassDoesNotMatch() {
    nodes(1, 1);
    cluster.apply(
        storageClass("local", NO_PROVISIONER, ""),
        local("v", "local", "n1", "volumeAttributesClassName: gold"),
        claim("asker", "local"),
        ASKER);
    assertThat(why("asker").reason()).isEqualTo(Reason.NO_MATCHING_NODE);

    assertThat(cluster.apply(local("v", "local", "n1", "")).nodeOf("asker")).isEqualTo("n1");
  }

  @Test
  void theOnlyVictimIsOnTheNodeThatTheClassAllows() {
    nodes(4, 1);
    IntStream.rangeClosed(1, 4).forEach(i -> cluster.apply(pod("low" + i, "", "nodeName: n" + i)));

    cluster.apply(
        storageClass("disks", DRIVER, allowing(HOST, "n3")), claim("asker", "disks"), ASKER);

    assertThat(rig.victims()).containsExactly("low3");
  }

  @Test
  void anAttachmentIsFreedByEvictionAndKeptForTheAskerUntilItIsDetached() {
    oneAttachmentInUse();
    cluster.apply(pod("lower", "", "nodeName: n1, priority: -1"), ASKER);
    assertThat(rig.victims()).containsExactly("low");

    cluster.delete(LOW);
    cluster.apply(pod("replacement", using("low"), ""));
    assertThat(why("asker").reason()).isEqualTo(Reason.ROOM_ON_ITS_WAY);
    assertThat(why("asker").summary()).contains(FULL);
    assertThat(why("replacement").cause()).contains(FULL);

    cluster.delete(attachment("low", "n1", ""));
    assertThat(mayStart("asker")).isTrue();
    assertThat(why("replacement").reason()).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void aSharedVolumeIsFreedOnlyWithAllItsPods() {
    oneAttachmentInUse();
    String sharer = pod("sharer", using("low"), "nodeName: n1, priority: 99");
    assertThat(cluster.apply(sharer, ASKER).victims()).isEmpty();

    cluster.delete(sharer);
    cluster.apply(pod("sharer", using("low"), "nodeName: n1"));
    assertThat(rig.victims()).containsExactlyInAnyOrder("low", "sharer");
  }

  @Test
  void aPodThatSharesAVictimsVolumeDoesNotTakeTheAskersAttachment() {
    oneAttachmentInUse();
    cluster.apply(ASKER);

    cluster.apply(pod("sharer", using("low"), ""));

    assertThat(why("sharer").reason()).isEqualTo(Reason.NO_ROOM);
    assertThat(rig.nodeOf("asker")).isEqualTo("n1");
  }

  @Test
  void aNodeOverItsLimitTakesAPodWithTheVolumeOfATerminatingOneUntilThatIsGone() {
    oneAttachmentInUse();
    cluster.apply(limit("n1", DRIVER, 0));
    PodStatus deleted =
        new PodStatus(
            PodStatus.Phase.RUNNING,
            "n1",
            null,
            false,
            true,
            Facts.START,
            Facts.START.plusSeconds(30),
            null);
    rig.planner.putPod(cluster.podOf(LOW).withStatus(deleted));

    cluster.apply(pod("heir", using("low"), ""));
    rig.after(Duration.ofSeconds(2));
    assertThat(mayStart("heir")).isTrue();

    cluster.delete(LOW);
    rig.after(Duration.ofSeconds(2));
    assertThat(rig.nodesOf("heir")).isEmpty();
    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void nobodyIsEvictedForAnAttachmentThatFailsToDetach() {
    oneAttachmentInUse();

    cluster.apply(attachment("low", "n1", "detachError: {message: busy}"), ASKER);

    assertThat(rig.victims()).isEmpty();
    assertThat(why("asker").cause()).contains(FULL);
  }

  @Test
  void aDetachIsAwaitedForTwoMinutesAndAgainOnceAPodHasUsedTheVolume() {
    oneAttachmentInUse();
    cluster.delete(LOW);
    cluster.apply(ASKER).after(Duration.ofSeconds(110));
    assertThat(why("asker").reason()).isEqualTo(Reason.ROOM_ON_ITS_WAY);

    rig.after(Duration.ofSeconds(10));
    assertThat(why("asker").reason()).isEqualTo(Reason.NO_ROOM);
    assertThat(rehearsal().playUntilItRuns(cluster.podOf(ASKER).ref(), Duration.ofMinutes(1)))
        .isNull();

    cluster.apply(LOW).after(Duration.ofSeconds(1));
    assertThat(rig.victims()).containsExactly("low");
  }

  @Test
  void theHoldWhoseAttachmentIsFreeStartsWithoutTheOther() {
    nodes(1, 8);
    cluster.apply(limit("n1", DRIVER, 2), storageClass("disks", DRIVER, ""));
    for (String name : List.of("a", "b")) {
      cluster.apply(volume(name), attachment(name, "n1", ""));
    }
    cluster.apply(
        claim("x", "disks"),
        pod("x", using("x"), ""),
        claim("y", "disks"),
        pod("y", using("y"), ""));
    assertThat(Stream.of("x", "y")).noneMatch(this::mayStart);

    cluster.delete(attachment("a", "n1", ""));

    assertThat(Stream.of("x", "y").filter(this::mayStart)).hasSize(1);
  }

  @Test
  void aGangsOwnVolumesCountAndASharedOneCountsOnce() {
    nodes(2, 8);
    cluster.apply(
        limit("n1", DRIVER, 2), limit("n2", DRIVER, 3), storageClass("disks", DRIVER, ""));
    cluster.apply(volume("data"), boundClaim("data"));
    IntStream.range(0, 3).forEach(i -> cluster.apply(claim("own" + i, "disks")));

    gang(3, i -> using("data") + ", " + using("own" + i));

    assertThat(rig.nodesOf("member")).containsExactlyInAnyOrder("n1", "n2", "n2");
  }

  @Test
  void aGangDoesNotCountOnSharingTheVolumeOfItsOwnVictim() {
    nodes(1, 3);
    cluster.apply(limit("n1", DRIVER, 1), volume("low"), boundClaim("low"), LOW);
    cluster.apply(
        volume("high"),
        boundClaim("high"),
        pod("high", using("high"), "nodeName: n1, priority: 99"));

    gang(2, i -> i == 0 ? using("low") : "");

    assertThat(rig.victims()).isEmpty();
    assertThat(rig.nodesOf("member")).isEmpty();
  }

  @Test
  void aHoldFollowsAChangeOfTheLimit() {
    nodes(1, 8);
    assertThat(cluster.apply(volume("asker"), boundClaim("asker"), ASKER).nodeOf("asker"))
        .isEqualTo("n1");

    cluster.apply(limit("n1", DRIVER, 0));
    assertThat(why("asker").reason()).isEqualTo(Reason.NO_MATCHING_NODE);

    assertThat(cluster.delete(limit("n1", DRIVER, 0)).nodeOf("asker")).isEqualTo("n1");
  }

  @Test
  void anAvailableVolumeIsHeldForOnePodAndAHigherOneTakesItOver() {
    nodes(2, 8);
    cluster.apply(storageClass("pool", NO_PROVISIONER, ""), volume("v", "pool", "", ""));
    cluster.apply(claim("first", "pool"), claim("second", "pool"), claim("asker", "pool"));
    cluster.apply(pod("first", using("first"), ""));
    cluster.apply(pod("second", using("second"), ""));
    assertThat(why("second").summary()).contains("the storage that claim second could use is held");

    cluster.apply(ASKER);
    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("asker");

    cluster.apply(pod("asker", using("asker"), URGENT + ", nodeName: n1"));
    assertThat(rig.planner.snapshot().holds()).as("while its claim is being bound").isEmpty();

    cluster.delete(ASKER);
    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("first");
  }

  @Test
  void aGangGetsOneLocalVolumeForEachMember() {
    nodes(3, 8);
    cluster.apply(storageClass("local", NO_PROVISIONER, ""));
    cluster.apply(local("v1", "local", "n1", ""), local("v2", "local", "n3", ""));
    IntStream.range(0, 3).forEach(i -> cluster.apply(claim("own" + i, "local")));
    gang(3, i -> using("own" + i));
    assertThat(rig.nodesOf("member")).isEmpty();

    cluster.apply(local("v3", "local", "n3", ""));

    assertThat(rig.nodesOf("member")).containsExactlyInAnyOrder("n1", "n3", "n3");
  }

  @Test
  void storageCapacityIsHeld() {
    nodes(2, 8);
    cluster.apply(storageClass("lvm", DRIVER, ""), driver(DRIVER, true));
    cluster.apply(capacity("lvm", "n1", "capacity: 5Gi"), capacity("lvm", "n2", "capacity: 3Gi"));

    IntStream.range(0, 4)
        .forEach(i -> cluster.apply(claim("p" + i, "lvm"), pod("p" + i, using("p" + i), "")));

    assertThat(rig.nodesOf("p")).containsExactlyInAnyOrder("n1", "n1", "n2");
  }

  @Test
  void theUserOfAReadWriteOncePodClaimIsEvictedWhereverItRuns() {
    nodes(2, 8);
    String alone = "accessModes: [ReadWriteOncePod]";
    cluster.apply(
        volume("low", "", "", alone), claim("low", "", "", alone + ", volumeName: low"), LOW);
    cluster.apply(
        pod("bystander", "", "nodeName: n2, priority: -1"), pod("equal", using("low"), ""));
    assertThat(why("equal").summary()).contains("another pod uses the ReadWriteOncePod claim low");

    cluster.apply(pod("asker", using("low"), URGENT + ", nodeSelector: {" + HOST + ": n2}"));
    assertThat(rig.victims()).containsExactly("low");
    assertThat(mayStart("asker")).isFalse();

    cluster.delete(LOW);
    assertThat(mayStart("asker")).isTrue();
    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("asker");
  }

  @Test
  void thePodThatHasTheDiskIsEvicted() {
    nodes(1, 8);
    String disk = "{name: v, gcePersistentDisk: {pdName: d}}";

    cluster.apply(pod("low", disk, "nodeName: n1"), pod("lower", "", "nodeName: n1, priority: -1"));

    assertThat(cluster.apply(pod("asker", disk, URGENT)).victims()).containsExactly("low");
  }

  @Test
  void anEphemeralVolumeNeedsAClaimThatWasMadeForItsPod() {
    nodes(1, 1);
    cluster.apply(storageClass("disks", DRIVER, ""), pod("p", EPHEMERAL, ""));
    assertThat(why("p").cause()).contains("claim p-tmp does not exist");

    assertThat(cluster.apply(claim("p-tmp", "disks", ownedBy("p"), "")).nodeOf("p"))
        .isEqualTo("n1");

    cluster.apply(claim("p-tmp", "disks", ownedBy("earlier"), ""));
    assertThat(why("p").cause()).contains("claim p-tmp was not made for this pod");
  }

  @Test
  void aPodWithAnEphemeralVolumeKeepsItsHoldUntilKubeSchedulerTriesAllPodsAgain() {
    nodes(1, 1);
    cluster.apply(
        limit("n1", DRIVER, 1),
        storageClass("disks", DRIVER, ""),
        claim("p-tmp", "disks", ownedBy("p"), ""));
    PodStatus asleep =
        new PodStatus(PodStatus.Phase.PENDING, null, "n1", true, false, null, null, null);
    rig.planner.putPod(cluster.podOf(pod("p", EPHEMERAL, "")).withStatus(asleep));

    IntStream.range(0, 12).forEach(i -> rig.after(Duration.ofSeconds(30)));
    assertThat(rig.lostHolds).isEmpty();

    IntStream.range(0, 3).forEach(i -> rig.after(Duration.ofSeconds(30)));
    assertThat(rig.lostHolds).contains(HoldLoss.TURNED_DOWN);
  }

  @ParameterizedTest
  @EnumSource
  void withoutAWatchAPodTakesFreeRoomButEvictsNobody(Unreadable kind) {
    nodes(1, 1);
    cluster.apply(storageClass("lvm", DRIVER, ""), driver(DRIVER, true), limit("n1", DRIVER, 1));
    cluster.apply(capacity("lvm", "n1", "capacity: 5Gi"), claim("asker", "lvm"));
    String low = pod("low", "", "nodeName: n1");
    rig.planner.putStorage(kind);
    assertThat(cluster.apply(low, ASKER).victims()).isEmpty();
    assertThat(why("asker").reason()).isEqualTo(Reason.VOLUME_UNKNOWN);
    assertThat(why("asker").cause()).contains("cannot list or watch " + kind.resource());

    String plain = pod("plain", "", "priority: 5");
    assertThat(cluster.apply(plain).victims()).containsExactly("low");
    assertThat(cluster.delete(plain, low).nodeOf("asker")).isEqualTo("n1");

    rig.planner.removeStorage(kind);
    assertThat(cluster.apply(low).victims()).containsExactly("low");
  }

  @Test
  void whatAFailingWatchLastShowedKeepsNoPodWaiting() {
    nodes(1, 1);
    cluster.apply(storageClass("lvm", DRIVER, ""), driver(DRIVER, true), limit("n1", DRIVER, 0));
    rig.planner.putStorage(Unreadable.CSINODES);
    rig.planner.putStorage(Unreadable.CSISTORAGECAPACITIES);

    assertThat(cluster.apply(claim("asker", "lvm"), ASKER).nodeOf("asker")).isEqualTo("n1");
  }

  @Test
  void ofThePodsThatShareAnUnboundClaimOnlyTheFirstEvicts() {
    nodes(2, 1);
    cluster.apply(pod("low1", "", "nodeName: n1"), pod("low2", "", "nodeName: n2"));

    cluster.apply(
        storageClass("disks", DRIVER, ""),
        claim("asker", "disks"),
        ASKER,
        pod("next", using("asker"), "priority: 5"));

    assertThat(rig.victims()).hasSize(1);
    assertThat(why("next").cause()).contains("another pod shares the unbound claim asker");
  }

  @Test
  void aGangEvictsForASharedUnboundClaimOnlyIfThatIsForManyNodes() {
    nodes(2, 1);
    cluster.apply(pod("low1", "", "nodeName: n1"), pod("low2", "", "nodeName: n2"));
    cluster.apply(storageClass("disks", DRIVER, ""), claim("data", "disks"));
    gang(2, i -> using("data"));
    assertThat(why("member0").reason()).isEqualTo(Reason.VOLUME_UNKNOWN);

    cluster.apply(claim("data", "disks", "", "accessModes: [ReadWriteMany]"));

    assertThat(rig.victims()).containsExactlyInAnyOrder("low1", "low2");
  }

  @Test
  void aGangKeepsItsRoomWhileTheVolumeIsMadeForItsFirstMember() {
    nodes(2, 1);
    cluster.apply(storageClass("disks", DRIVER, ""), claim("data", "disks"));
    List<PodInfo> members = gang(2, i -> using("data"));
    String first = rig.nodeOf("member0");
    assertThat(rig.planner.filter(members.get(0), List.of(first)).passed()).containsExactly(first);

    cluster.apply(selecting(first, "data"));
    assertThat(why("member1").reason()).isEqualTo(Reason.ROOM_ON_ITS_WAY);
    assertThat(why("member0").remedy()).contains("Its claim data has no volume yet");

    cluster.apply(volume("data"), boundClaim("data"));
    assertThat(mayStart("member1")).isTrue();
  }

  @Test
  void whatIfKnowsTheLimitAndDetachesAVictimsVolume() {
    oneAttachmentInUse();
    Rehearsal rehearsal = rehearsal();
    PodInfo asker = cluster.podOf(ASKER);

    rehearsal.create(asker);

    assertThat(rehearsal.playUntilItRuns(asker.ref(), Duration.ofMinutes(1))).isNotNull();
    assertThat(rehearsal.pods()).extracting(pod -> pod.ref().name()).containsExactly("asker");
  }

  @Test
  void inWhatIfAVictimsReplacementGetsAnEphemeralVolumeOfItsOwn() {
    nodes(2, 1);
    cluster.apply(volume("v"), claim("low-tmp", "", ownedBy("low"), "volumeName: v"));
    PodInfo low = cluster.podOf(pod("low", EPHEMERAL, "nodeName: n1"));
    rig.planner.putPod(
        low.recreated(low.ref(), Facts.START, new Owner("StatefulSet", "db", "db"))
            .withStatus(low.status()));
    Rehearsal rehearsal = rehearsal();

    rehearsal.create(
        cluster.podOf(pod("asker", "", URGENT + ", nodeSelector: {" + HOST + ": n1}")));
    rehearsal.playFor(Duration.ofMinutes(1));

    assertThat(rehearsal.pods())
        .extracting(pod -> pod.status().node())
        .containsExactlyInAnyOrder("n1", "n2");
  }

  @Test
  void theUserOfAClaimIsNotEvictedFromANodeThatIsNotReady() {
    nodes(2, 8);
    NodeInfo n1 = node("n1", "r", cpus(8));
    rig.nodes(
        new NodeInfo(
            "n1", n1.labels(), List.of(), n1.allocatable(), Facts.START, false, false, n1.marks()));
    String alone = "accessModes: [ReadWriteOncePod]";
    cluster.apply(
        volume("low", "", "", alone), claim("low", "", "", alone + ", volumeName: low"), LOW);

    cluster.apply(pod("asker", using("low"), URGENT));

    assertThat(rig.victims()).isEmpty();
    assertThat(why("asker").summary()).contains("another pod uses the ReadWriteOncePod claim low");
  }

  private void nodes(int count, int cpus) {
    IntStream.rangeClosed(1, count).forEach(i -> rig.nodes(node("n" + i, "r", cpus(cpus))));
  }

  private void oneAttachmentInUse() {
    nodes(1, 8);
    cluster.apply(limit("n1", DRIVER, 1), volume("asker"), boundClaim("asker"));
    cluster.apply(volume("low"), boundClaim("low"), attachment("low", "n1", ""), LOW);
  }

  private List<PodInfo> gang(int size, IntFunction<String> volumes) {
    List<PodInfo> members =
        IntStream.range(0, size)
            .mapToObj(i -> cluster.podOf(pod("member" + i, volumes.apply(i), URGENT)))
            .map(
                pod ->
                    pod.withLabel(Keys.WORKLOAD, "gang")
                        .withAnnotation(Keys.MIN_PODS, Integer.toString(size)))
            .toList();
    members.forEach(rig.planner::putPod);
    rig.after(Duration.ofSeconds(1));
    return members;
  }

  private static String selecting(String node, String name) {
    return claim(
        name, "disks", "annotations: {volume.kubernetes.io/selected-node: " + node + "}", "");
  }

  private static String ownedBy(String uid) {
    return "ownerReferences: [{kind: Pod, controller: true, uid: " + uid + "}]";
  }

  private boolean mayStart(String pod) {
    return rig.nodeOf(pod) != null && rig.refusalOf(pod) == null;
  }

  private Why why(String pod) {
    return rig.planner.why(NAMESPACE, pod);
  }

  private Rehearsal rehearsal() {
    rig.plan();
    return new Rehearsal(Forecasts.finish(new Copying(rig.planner)), () -> {});
  }
}
