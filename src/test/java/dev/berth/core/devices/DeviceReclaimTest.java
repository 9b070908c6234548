package dev.berth.core.devices;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.devices.DeviceRig.DRIVER;
import static dev.berth.core.devices.DeviceRig.claim;
import static dev.berth.core.devices.DeviceRig.device;
import static dev.berth.core.devices.DeviceRig.model;
import static dev.berth.core.devices.DeviceRig.naming;
import static dev.berth.core.devices.DeviceRig.request;
import static dev.berth.core.devices.DeviceRig.slice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.rules.Verdict;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Evictions for devices. */
class DeviceReclaimTest {
  private final DeviceRig cluster =
      new DeviceRig()
          .queue("owner", gpus(2), Resources.NONE)
          .queue("team", Resources.NONE, Resources.NONE);

  private void borrow(String name, int age, ClaimSpec spec) {
    cluster.submit(pod(name, cpus(1)).aged(age), spec).start(name);
  }

  private void share(String claim, Facts.PodFacts... pods) {
    cluster.put(ResourceClaim.of(new ResourceClaim.Id("team", claim), claim(request(1)), null));
    Stream.of(pods)
        .forEach(pod -> cluster.submit(naming(pod, claim, false)).start(pod.info().ref().name()));
  }

  @Test
  void theOwnerStartsOnlyOnceItsVictimsClaimsAreDeallocated() {
    cluster.node("n", "a", "a", "a", "a");
    IntStream.range(0, 4).forEach(i -> borrow("b" + i, 9 - i, claim(request(1))));
    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(2)));
    assertThat(cluster.plan().victims()).containsExactlyInAnyOrder("b2", "b3");

    cluster.remove("b2").remove("b3").plan();
    assertThat(cluster.mayStart("asker")).isFalse();
    assertThat(cluster.rig.victims()).isEmpty();
    assertThat(cluster.why("asker")).contains("the devices for claim gpu are in use");

    cluster
        .deallocate("b2")
        .deallocate("b3")
        .submit(pod("replacement", cpus(1)), claim(request(1)))
        .plan();
    assertThat(cluster.mayStart("asker")).isTrue();
    assertThat(cluster.reasonOf("replacement")).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void theVictimIsTheOneWhoseDeviceTheAskerCanUse() {
    cluster.node("n", "a100", "t4", "t4");
    borrow("old-on-a100", 9, claim(request(1)));
    borrow("new-on-t4", 1, claim(request(1)));

    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1, model("a100"))));

    assertThat(cluster.plan().victims()).containsExactly("old-on-a100");
  }

  @Test
  void aReplacementThatWouldBeGivenTheFreedDeviceWaitsForTheAsker() {
    cluster.node("n", "a100", "t4");
    borrow("victim", 9, claim(request(1)));
    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1, model("a100")))).plan();

    cluster
        .remove("victim")
        .deallocate("victim")
        .submit(pod("replacement", cpus(1)), claim(request(1)))
        .plan();

    assertThat(cluster.passesFilter("replacement")).isFalse();
    assertThat(cluster.start("asker", "replacement").usageOf("owner").get(GPU)).isEqualTo(1);
  }

  @Test
  void aReplacementCannotKeepItsVictimsNamedClaimAlive() {
    cluster.node("n", "a");
    share("named", pod("victim", cpus(1)));
    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1))).plan();

    cluster.remove("victim").submit(naming(pod("replacement", cpus(1)), "named", false)).plan();

    assertThat(cluster.rig.nodeOf("asker")).isEqualTo("n");
    assertThat(cluster.rig.nodesOf("replacement")).isEmpty();
  }

  /** The guarantee covers the cpus of the pod that is not charged for the device. */
  @Test
  void aSharedClaimGoesWithAllItsPodsThoughTheirOtherRequestsAreCovered() {
    cluster
        .node("n", "a")
        .queue("team", cpus(8), Resources.NONE)
        .queue("owner", gpus(1).plus(cpus(8)), Resources.NONE);
    share("shared", pod("first", cpus(1)).aged(9), pod("second", cpus(1)));

    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1)));

    assertThat(cluster.plan().victims()).containsExactlyInAnyOrder("first", "second");
  }

  @Test
  void onePodGoesBeforeManyLowerOnesThatShareAClaim() {
    cluster.node("n", "a", "a");
    borrow("alone", 9, claim(request(1)));
    share("shared", pod("first", cpus(1)), pod("second", cpus(1)), pod("third", cpus(1)));

    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1)));

    assertThat(cluster.plan().victims()).containsExactly("alone");
  }

  @Test
  void aPodThatAsksOnlyForAnEntitledClaimIsEntitledToo() {
    cluster.node("n", "a").queue("team", gpus(1), Resources.NONE);
    share("shared", pod("first", Resources.NONE).aged(9), pod("second", cpus(64)));

    cluster.submit(pod("asker", cpus(1)).in("owner").info());

    assertThat(cluster.plan().victims()).isEmpty();
    assertThat(cluster.reasonOf("asker")).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void aMaximumIsRelievedOnlyByAllThePodsOfASharedClaim() {
    cluster.node("n", "a", "a").queue("team", Resources.NONE, gpus(1));
    share("shared", pod("first", cpus(1)).aged(9), pod("second", cpus(1)));

    cluster.submit(pod("urgent", cpus(1)).priority(9), claim(request(1)));

    assertThat(cluster.plan().victims()).containsExactlyInAnyOrder("first", "second");
  }

  @Test
  void aNetworkDeviceIsTakenBackFromAnotherNode() {
    cluster.node("theirs").node("ours").put(slice("fabric", List.of(device(null, "x", "a"))));
    cluster
        .submit(
            pod("victim", cpus(1)).selecting("kubernetes.io/hostname", "theirs"), claim(request(1)))
        .start("victim");

    cluster.submit(
        pod("asker", cpus(1)).in("owner").selecting("kubernetes.io/hostname", "ours"),
        claim(request(1)));

    assertThat(cluster.plan().victims()).containsExactly("victim");
  }

  @Test
  void nobodyIsEvictedOnAGuess() {
    record Opaque() implements DeviceSelector {
      @Override
      public Match test(Device device) {
        return new Match(Verdict.UNKNOWN, doubt(), 1);
      }

      @Override
      public String doubt() {
        return "no such function";
      }
    }
    cluster.node("n", "a");
    borrow("borrower", 9, claim(request(1)));

    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1, new Opaque())));

    assertThat(cluster.plan().victims()).isEmpty();
    assertThat(cluster.reasonOf("asker")).isEqualTo(Reason.DEVICE_UNKNOWN);
    assertThat(cluster.remove("borrower").deallocate("borrower").plan().nodeOf("asker"))
        .isEqualTo("n");
  }

  @Test
  void withoutTheApiAPodWithAClaimTakesFreeRoomAndEvictsNobody() {
    cluster
        .node("n")
        .queue("owner", cpus(64), Resources.NONE)
        .put(new DeviceFact.Unserved("resourceclaims"));
    cluster.submit(pod("borrower", cpus(63)).on("n").info());

    cluster
        .submit(naming(pod("small", cpus(1)).in("owner"), "unseen", false))
        .submit(naming(pod("large", cpus(8)).in("owner"), "unseen", false));

    assertThat(cluster.plan().nodeOf("small")).isEqualTo("n");
    assertThat(cluster.reasonOf("large")).isEqualTo(Reason.DEVICE_UNKNOWN);
  }

  @Test
  void aPodEvictsNobodyForAClaimThatAnotherIsBeingBoundWith() {
    cluster.node("n", "a", "a");
    borrow("borrower", 9, claim(request(1)));
    cluster.put(ResourceClaim.of(new ResourceClaim.Id("owner", "shared"), claim(request(1)), null));
    Stream.of("first", "second")
        .forEach(name -> cluster.submit(naming(pod(name, cpus(1)).in("owner"), "shared", false)));

    assertThat(cluster.plan().victims()).isEmpty();
    assertThat(cluster.allocate("first").plan().victims()).isEmpty();
  }

  @Test
  void nobodyIsEvictedForARequestThatKubeSchedulerMayNotServe() {
    cluster.node("n", "a");
    borrow("borrower", 9, claim(request(1)));

    cluster
        .submit(
            pod("asker", Resources.of("deviceclass.resource.kubernetes.io/" + DRIVER, 1))
                .in("owner")
                .info())
        .plan();

    assertThat(cluster.reasonOf("asker")).isEqualTo(Reason.DEVICE_UNKNOWN);
  }

  /** The watch of claims may be ahead of the watch of pods. */
  @Test
  void aReplacementCannotHaveANamedClaimAllocatedAgainWhileItsVictimSeemsToRun() {
    cluster.node("n", "a");
    share("named", pod("victim", cpus(1)));
    cluster.submit(pod("asker", cpus(1)).in("owner"), claim(request(1))).plan();

    cluster.deallocate("victim").submit(naming(pod("replacement", cpus(1)), "named", false)).plan();

    assertThat(cluster.rig.nodeOf("asker")).isEqualTo("n");
    assertThat(cluster.rig.nodesOf("replacement")).isEmpty();
  }

  @Test
  void aSharerThatIsSeenToWaitAndToRunBetweenTwoPassesIsCharged() {
    cluster
        .node("n", "a")
        .put(ResourceClaim.of(new ResourceClaim.Id("team", "shared"), claim(request(1)), null));
    Stream.of("first", "second")
        .forEach(name -> cluster.submit(naming(pod(name, cpus(65)), "shared", false)));
    cluster.plan();

    cluster
        .submit(naming(pod("third", cpus(1)), "shared", false))
        .submit(naming(pod("third", cpus(1)).on("n"), "shared", false))
        .plan();

    assertThat(cluster.usageOf("team").get(GPU)).isEqualTo(1);
  }

  /** The default partition has no node, or a full one. The sharers' claim is in the fallback. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSharerIsNotChargedAgainInTheFallbackWhereItsClaimIsPaidFor(boolean couldStartAtHome) {
    cluster.rig.planner.putPartition(
        new PartitionSpec(
            "pool", Facts.START, LabelSelector.of("pool", "x"), PartitionSpec.Mode.EXCLUSIVE));
    QueuePartitions.Share oneGpu =
        new QueuePartitions.Share("pool", Map.of(), Facts.amounts(gpus(1)));
    cluster.rig.planner.putQueue(
        Facts.queue("team", Resources.NONE, Resources.NONE)
            .with(new QueuePartitions(List.of(oneGpu), null, List.of("pool"))));
    cluster.rig.nodes(Facts.node("n", "r", cpus(64), "pool", "x"));
    cluster.put(slice("net", List.of(device(null, "gpu-0", "a"))));
    if (couldStartAtHome) {
      cluster.rig.nodes(Facts.node("home", "r", cpus(1))).add(pod("filler", cpus(1)).on("home"));
    }
    share("shared", pod("first", cpus(2)));

    cluster.submit(naming(pod("second", cpus(1)), "shared", false)).plan();

    assertThat(cluster.rig.nodesOf("second")).containsExactly("n");
  }
}
