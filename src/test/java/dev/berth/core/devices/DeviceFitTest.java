package dev.berth.core.devices;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.devices.DeviceRig.DRIVER;
import static dev.berth.core.devices.DeviceRig.claim;
import static dev.berth.core.devices.DeviceRig.device;
import static dev.berth.core.devices.DeviceRig.model;
import static dev.berth.core.devices.DeviceRig.request;
import static dev.berth.core.devices.DeviceRig.slice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.devices.Capacity;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a claim can be met. */
class DeviceFitTest {
  private final DeviceRig cluster = new DeviceRig();

  private static Device partition(String name, long slices) {
    return new Device(
        DRIVER,
        name,
        Map.of(DRIVER + "/model", slices + "g"),
        Map.of(),
        false,
        Map.of("card", Map.of("slices", slices)),
        List.of(),
        "n",
        null,
        false);
  }

  @Test
  void partitionsOfOneCardRuleEachOtherOut() {
    List<Device> all = List.of(partition("whole", 2), partition("left", 1), partition("right", 1));
    cluster
        .node("n")
        .put(new ResourceSlice("n", DRIVER, "n", 1, 1, all, Map.of("card", Map.of("slices", 2L))));
    cluster.submit(pod("half", cpus(1)), claim(request(1, model("1g")))).start("half");
    cluster.submit(pod("whole", cpus(1)).aged(1), claim(request(1, model("2g")))).plan();
    assertThat(cluster.why("whole")).contains("the devices for claim gpu are in use");

    cluster.submit(pod("other-half", cpus(1)), claim(request(1, model("1g"))));

    assertThat(cluster.plan().nodeOf("other-half")).isEqualTo("n");
    assertThat(cluster.rig.planner.capacity().get(GPU)).isEqualTo(2);
  }

  @Test
  void adminAccessToAPartitionNeedsItsCountersButKeepsNone() {
    List<Device> all = List.of(partition("whole", 2), partition("left", 1), partition("right", 1));
    cluster
        .node("n")
        .put(new ResourceSlice("n", DRIVER, "n", 1, 1, all, Map.of("card", Map.of("slices", 2L))));
    IntFunction<ClaimSpec> watching =
        count -> claim(new Alternative("gpu", DRIVER, List.of(), count, true, List.of(), Map.of()));

    cluster.submit(pod("overlapping", cpus(1)), watching.apply(ClaimSpec.ALL));
    cluster.submit(pod("early", cpus(1)).aged(9), watching.apply(2));
    cluster.submit(pod("user", cpus(1)), claim(request(1, model("2g")))).start("early", "user");
    cluster.submit(pod("late", cpus(1)), watching.apply(1)).plan();

    assertThat(cluster.reasonOf("overlapping")).isEqualTo(Reason.NO_MATCHING_NODE);
    assertThat(cluster.why("late")).contains("the devices for claim gpu are in use");
  }

  @Test
  void aRequestForAllThatKubeSchedulerGivesUpOnLeavesNoAlternative() {
    cluster.node("mixed", "a", "b").node("updating");
    cluster.put(
        new ResourceSlice(
            "half", DRIVER, "half", 1, 2, List.of(device("updating", "gpu-0", "a")), Map.of()));
    cluster.submit(
        pod("alike", cpus(1)),
        new ClaimSpec(
            claim(request(ClaimSpec.ALL), request(1)).requests(),
            List.of(new ClaimSpec.Constraint(Set.of(), DRIVER + "/model", false))));
    cluster
        .submit(
            pod("faulty", cpus(1)),
            claim(request(1), request(ClaimSpec.ALL, new DeviceRig.Has("colour", "red", 1))))
        .plan();

    assertThat(cluster.reasonOf("alike")).isEqualTo(Reason.NO_MATCHING_NODE);
    assertThat(cluster.why("faulty")).contains("a selector for claim gpu fails");
    assertThat(cluster.node("twins", "a", "a").plan().nodeOf("alike")).isEqualTo("twins");
  }

  @Test
  void aRequestForAllThatMeetsATakenDeviceGoesOnBeforeItBreaksAConstraint() {
    cluster.node("mixed", "a", "b").submit(pod("first", cpus(1)), claim(request(1))).start("first");

    cluster.submit(
        pod("alike", cpus(1)),
        new ClaimSpec(
            claim(request(ClaimSpec.ALL), request(1)).requests(),
            List.of(new ClaimSpec.Constraint(Set.of(), DRIVER + "/model", false))));

    assertThat(cluster.plan().nodeOf("alike")).isEqualTo("mixed");
  }

  @Test
  void sharesOfADeviceAreRoundedUpAndEachCountAsOne() {
    Capacity memory = new Capacity(80, 80, 10, 80, 10, List.of());
    cluster
        .node("n")
        .queue("team", Resources.NONE, Resources.NONE)
        .put(
            slice(
                "n",
                List.of(
                    new Device(
                        DRIVER,
                        "card",
                        Map.of(),
                        Map.of("memory", memory),
                        true,
                        Map.of(),
                        List.of(),
                        "n",
                        null,
                        false))));
    ClaimSpec third =
        claim(
            new Alternative("gpu", DRIVER, List.of(), 1, false, List.of(), Map.of("memory", 25L)));
    IntStream.range(0, 3).forEach(i -> cluster.submit(pod("p" + i, Resources.NONE), third));

    cluster.start("p0");

    assertThat(cluster.rig.nodesOf("p")).hasSize(1);
    assertThat(cluster.usageOf("team")).isEqualTo(gpus(2));
  }

  @Test
  void aTaintedDeviceIsOnlyForAClaimThatToleratesIt() {
    cluster
        .node("n", "a")
        .put(
            new DeviceFact.TaintRule(
                "broken",
                null,
                DRIVER,
                "n",
                null,
                List.of(),
                new Taint("ecc", "", Taint.Effect.NO_SCHEDULE)));
    cluster.submit(pod("plain", cpus(1)), claim(request(1)));
    cluster.submit(
        pod("tolerant", cpus(1)),
        claim(
            new Alternative(
                "gpu",
                DRIVER,
                List.of(),
                1,
                false,
                List.of(new Toleration("ecc", null, null)),
                Map.of())));

    assertThat(cluster.plan().nodeOf("tolerant")).isEqualTo("n");
    assertThat(cluster.reasonOf("plain")).isEqualTo(Reason.NO_MATCHING_NODE);
  }

  @ParameterizedTest
  @CsvSource({"false, twins", "true, odd"})
  void aConstraintChoosesTheNode(boolean distinct, String node) {
    cluster.node("odd", "a", "b").node("twins", "a", "a");
    cluster.submit(
        pod("p", cpus(1)),
        new ClaimSpec(
            claim(request(2)).requests(),
            List.of(new ClaimSpec.Constraint(Set.of(), DRIVER + "/model", distinct))));

    assertThat(cluster.plan().nodeOf("p")).isEqualTo(node);
  }

  @Test
  void onlyThePoolsNewestGenerationCounts() {
    cluster
        .node("n", "old", "old")
        .put(
            new ResourceSlice(
                "later", DRIVER, "n", 2, 1, List.of(device("n", "gpu-0", "new")), Map.of()));

    assertThat(cluster.plan().planner.capacity().get(GPU)).isEqualTo(1);
  }

  @Test
  void podsOnAllNodesCompeteForNetworkDevices() {
    cluster
        .node("n1")
        .node("n2")
        .node("n3")
        .put(slice("fabric", List.of(device(null, "x", "a"), device(null, "y", "a"))));
    IntStream.range(0, 3).forEach(i -> cluster.submit(pod("p" + i, cpus(64)), claim(request(1))));

    assertThat(cluster.plan().nodesOf("p")).hasSize(2);
    assertThat(cluster.rig.planner.capacity().get(GPU)).isEqualTo(2);
  }

  @Test
  void aGangIsWholeInDevices() {
    cluster.node("n1", "a100", "t4").node("n2", "a100", "t4");
    IntStream.range(0, 3)
        .forEach(
            i ->
                cluster.submit(
                    pod("m" + i, cpus(1)).gang("g", 3), claim(request(1, model("a100")))));
    assertThat(cluster.plan().nodesOf("m")).isEmpty();

    assertThat(cluster.node("n3", "a100").plan().nodesOf("m"))
        .containsExactlyInAnyOrder("n1", "n2", "n3");
  }

  /** kube-scheduler would give the first pod the A100, since that is listed first. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePodWithLessChoiceIsPassedFirst(boolean gang) {
    cluster.node("n", "a100", "t4");
    UnaryOperator<Facts.PodFacts> member = pod -> gang ? pod.gang("g", 2) : pod;
    cluster.submit(member.apply(pod("any", cpus(1)).aged(9)), claim(request(1)));
    cluster.submit(member.apply(pod("picky", cpus(1))), claim(request(1, model("a100")))).plan();

    assertThat(cluster.passesFilter("any")).isFalse();

    assertThat(cluster.start("picky", "any").rig.planner.snapshot().waits()).isEmpty();
  }

  @Test
  void aSelectorThatFailsKeepsOnlyItsOwnPodWaiting() {
    cluster.node("n", "a");
    cluster.submit(
        pod("bad", cpus(1)).aged(9), claim(request(1, new DeviceRig.Has("colour", "red", 1))));
    cluster.submit(pod("good", cpus(1)), claim(request(1)));

    assertThat(cluster.plan().nodeOf("good")).isEqualTo("n");
    assertThat(cluster.why("bad")).contains("a selector for claim gpu fails (no such key: colour)");
  }

  @Test
  void whyNamesANodeWithDevicesBeforeOneWithout() {
    cluster.rig.planner.putNode(Facts.node("bare", "r", cpus(64)));
    cluster.node("sliced", "a");
    cluster.submit(pod("bad", cpus(1)), claim(request(1, new DeviceRig.Has("colour", "red", 1))));
    cluster.submit(pod("large", cpus(1)), claim(request(2))).plan();

    assertThat(cluster.rig.planner.why("team", "bad").cause()).contains("sliced", "no such key");
    assertThat(cluster.rig.planner.why("team", "large").cause()).contains("sliced", "too few");
  }

  @Test
  void aSelectorThatFailsOnlyOnATakenDeviceLeavesTheOthers() {
    Device plain =
        new Device(
            DRIVER, "plain", Map.of(), Map.of(), false, Map.of(), List.of(), "n", null, false);
    cluster.node("n").put(slice("n", List.of(plain, device("n", "modelled", "a"))));
    cluster.submit(pod("first", cpus(1)), claim(request(1))).start("first");

    cluster.submit(pod("picky", cpus(1)), claim(request(1, DeviceRig.model("a"))));

    assertThat(cluster.plan().nodeOf("picky")).isEqualTo("n");
  }

  @Test
  void aGangThatSharesAClaimIsTooBigUnlessOneNodeTakesIt() {
    cluster.node("n1", "a").node("n2", "a");
    cluster.put(ResourceClaim.of(new ResourceClaim.Id("team", "shared"), claim(request(1)), null));
    for (String name : List.of("one", "two")) {
      cluster.submit(DeviceRig.naming(pod(name, cpus(40)).gang("pair", 2), "shared", false));
    }
    cluster.plan();

    assertThat(cluster.reasonOf("one")).isEqualTo(Reason.TOO_BIG);
    assertThat(cluster.why("one")).contains("2 pods that share claim shared ask for cpu=80");
  }

  /** Each selector takes as long as one may, on each of 4,000 devices. */
  @ParameterizedTest
  @ValueSource(ints = {1, ClaimSpec.ALL})
  void costlySelectorsDelayOnlyTheirOwnQueue(int count) {
    IntStream.range(0, 500)
        .forEach(i -> cluster.node("n" + i, "a", "a", "a", "a", "a", "a", "a", "a"));
    cluster
        .queue("costly", Resources.NONE, Resources.NONE)
        .queue("team", Resources.NONE, Resources.NONE)
        .plan();
    for (int i = 0; i < 300; i++) {
      cluster.submit(
          pod("costly-" + i, cpus(1)).in("costly"),
          claim(request(count, new DeviceRig.Has("model", "b" + i, 50_000))));
    }

    for (int tick = 0; tick < 20; tick++) {
      cluster.submit(pod("other-" + tick, cpus(1)), claim(request(1, model("a"))));
      assertThat(cluster.rig.after(Duration.ofMillis(200)).nodeOf("other-" + tick)).isNotEmpty();
    }
    assertThat(cluster.rig.mostStepsInAPass()).isLessThan(2_000_000);
  }

  /** No 16 of 32 devices all differ, since there are only 15 models. */
  @Test
  void aConstraintThatCannotBeMetIsGivenUpQuickly() {
    cluster.node("n", IntStream.range(0, 32).mapToObj(i -> "m" + i % 15).toArray(String[]::new));
    cluster.submit(
        pod("p", cpus(1)),
        new ClaimSpec(
            claim(request(16)).requests(),
            List.of(new ClaimSpec.Constraint(Set.of(), DRIVER + "/model", true))));

    assertThat(cluster.plan().afterSearches().refusalOf("p").reason())
        .isEqualTo(Reason.NO_MATCHING_NODE);
    assertThat(cluster.rig.mostStepsInAPass()).isLessThan(1_000_000);
  }

  @Test
  void explainingAWaitOrAnsweringAVerbTestsFewDevices() {
    IntStream.range(0, 99).forEach(i -> cluster.node("n" + i, "a", "a", "a", "a"));
    cluster.submit(
        pod("fits", cpus(1)), claim(request(1, new DeviceRig.Has("model", "a", 20_000))));
    cluster
        .submit(
            pod("too-big", cpus(99)), claim(request(1, new DeviceRig.Has("model", "a", 20_001))))
        .rig
        .afterSearches();
    long before = cluster.rig.planner.work();

    cluster.why("too-big");
    cluster.rig.planner.filter(
        cluster.info("fits"), IntStream.range(0, 99).mapToObj(i -> "n" + i).toList());

    assertThat(cluster.rig.planner.work() - before).isLessThan(500_000);
  }

  @Test
  void aGangDoesNotStartWhileOneOfItsPodsMustWaitForAnotherGang() {
    cluster.node("mixed", "a100", "t4").node("busy", "a100").node("idle", "t4");
    cluster
        .submit(
            pod("leaving", cpus(1)).selecting("kubernetes.io/hostname", "busy"), claim(request(1)))
        .start("leaving")
        .remove("leaving");
    IntStream.range(0, 2)
        .forEach(
            i ->
                cluster.submit(
                    pod("picky-" + i, cpus(1)).gang("picky", 2).aged(9),
                    claim(request(1, model("a100")))));
    cluster.plan();
    IntStream.range(0, 2)
        .forEach(i -> cluster.submit(pod("any-" + i, cpus(1)).gang("any", 2), claim(request(1))));

    assertThat(cluster.plan().nodesOf("any")).containsExactlyInAnyOrder("mixed", "idle");
    assertThat(cluster.mayStart("any-0") || cluster.mayStart("any-1")).isFalse();

    cluster.deallocate("leaving").start("picky-0", "picky-1", "any-0", "any-1");
  }

  @Test
  void aLargeGangOnNetworkDevicesIsPlannedAndBoundInShortPasses() {
    IntStream.range(0, 256).forEach(i -> cluster.node("n" + i));
    cluster.put(
        slice(
            "fabric",
            IntStream.range(0, 1_000).mapToObj(i -> device(null, "d" + i, "a")).toList()));
    ClaimSpec one = claim(request(1));
    IntStream.range(0, 256)
        .forEach(i -> cluster.submit(pod("m" + i, cpus(64)).gang("g", 256), one));

    assertThat(cluster.rig.afterSearches().nodesOf("m")).hasSize(256);
    long planned = cluster.rig.planner.work();
    cluster.start("m0", "m1");

    assertThat(cluster.rig.mostStepsInAPass()).isLessThan(6_000_000);
    assertThat(cluster.rig.planner.work() - planned).isLessThan(500_000);
  }
}
