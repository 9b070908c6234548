package dev.berth.core.devices;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.devices.DeviceRig.DRIVER;
import static dev.berth.core.devices.DeviceRig.claim;
import static dev.berth.core.devices.DeviceRig.model;
import static dev.berth.core.devices.DeviceRig.naming;
import static dev.berth.core.devices.DeviceRig.request;
import static dev.berth.core.devices.DeviceRig.slice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.remedy.Remedies;
import dev.berth.core.remedy.Remedy;
import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.meter.Meter;
import dev.berth.core.usage.meter.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What devices count as, and that no form of claim gets round a maximum. */
class DeviceChargesTest {
  private final DeviceRig cluster = new DeviceRig();

  @Test
  void aMaximumCountsClaimsAndTheDevicePluginTogether() {
    cluster.node("dra", "a", "a", "a", "a").queue("team", Resources.NONE, gpus(3));
    cluster.rig.planner.putNode(Facts.node("plugin", "r", cpus(8).plus(gpus(4))));
    cluster.submit(pod("plain", gpus(1)).aged(9).info());
    IntStream.range(0, 4).forEach(i -> cluster.submit(pod("p" + i, cpus(1)), claim(request(1))));

    assertThat(cluster.plan().nodesOf("p")).containsExactlyInAnyOrder("plugin", "dra", "dra");
    assertThat(cluster.reasonOf("p3")).isEqualTo(Reason.AT_MAXIMUM);
    assertThat(cluster.rig.planner.capacity().get(GPU)).isEqualTo(8);
  }

  @Test
  void aClaimsDevicesAreMetered() {
    List<Totals> totals = new ArrayList<>();
    Meter meter = new Meter(Facts.START, totals::add);
    cluster.rig.planner.meter(meter::take);
    cluster.node("n", "a", "a", "a").queue("team", gpus(1), Resources.NONE);
    cluster.submit(pod("p", Resources.NONE), claim(request(3))).start("p");

    meter.cut(Facts.START.plusSeconds(2 * 3600));

    assertThat(totals.get(1).hours().get(new UsageKey("default", List.of("team"), "team", GPU)))
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-9, Double.class)
        .isEqualTo(new Hours(1, 2, 0, 0, 0, 0));
  }

  @Test
  void aDeviceCountsAsEveryClassThatSelectsIt() {
    cluster.node("n", "a100", "t4").queue("team", Resources.NONE, gpus(1));
    cluster.put(new DeviceFact.DeviceClass("fast", List.of(model("a100")), null));
    cluster.submit(pod("first", Resources.NONE), claim(request("fast", 1))).start("first");
    cluster.submit(pod("second", Resources.NONE), claim(request(1))).plan();

    assertThat(cluster.usageOf("team"))
        .isEqualTo(gpus(1).plus(Resources.of("deviceclass.resource.kubernetes.io/fast", 1)));
    assertThat(cluster.reasonOf("second")).isEqualTo(Reason.AT_MAXIMUM);
  }

  @Test
  void thePolicyRenamesWhatRunningPodsCountAs() {
    cluster.node("n", "a").queue("team", Resources.NONE, Resources.NONE);
    cluster.submit(pod("p", Resources.NONE), claim(request(1))).start("p");

    cluster.rig.planner.setPolicy(Policy.DEFAULT.withDevices(Map.of(DRIVER, "example.com/card")));
    cluster.plan();

    assertThat(cluster.usageOf("team")).isEqualTo(Resources.of("example.com/card", 1));
    assertThat(cluster.rig.planner.capacity().names())
        .contains("example.com/card")
        .doesNotContain(GPU);
  }

  @Test
  void aClaimForAllDevicesGoesOnlyWhereItStaysWithinTheMaximum() {
    cluster
        .node("large", "a", "a", "a", "a")
        .node("small", "a", "a")
        .queue("team", Resources.NONE, gpus(3));
    cluster.submit(pod("all", cpus(1)), claim(request(ClaimSpec.ALL)));
    assertThat(cluster.plan().nodeOf("all")).isEqualTo("small");
    assertThat(cluster.start("all").usageOf("team").get(GPU)).isEqualTo(2);

    cluster
        .submit(
            pod("only-large", cpus(1)).selecting("kubernetes.io/hostname", "large"),
            claim(request(ClaimSpec.ALL)))
        .plan();

    assertThat(cluster.reasonOf("only-large")).isEqualTo(Reason.ABOVE_MAXIMUM);
  }

  @Test
  void alternativesCountAsTheLargestUntilOneIsChosen() {
    cluster.node("n", "a100", "t4", "t4").queue("team", Resources.NONE, Resources.NONE);
    cluster
        .submit(pod("p", Resources.NONE), claim(request(1, model("a100")), request(2, model("t4"))))
        .plan();
    assertThat(cluster.usageOf("team")).isEqualTo(gpus(2));

    assertThat(cluster.start("p").usageOf("team")).isEqualTo(gpus(1));
  }

  @Test
  void adminAccessIsFreeAndTakesNothing() {
    cluster.node("n", "a").queue("team", Resources.NONE, gpus(1));
    Alternative watching =
        new Alternative("gpu", DRIVER, List.of(), ClaimSpec.ALL, true, List.of(), Map.of());
    cluster.submit(pod("before", Resources.NONE), claim(watching)).start("before");
    cluster.submit(pod("user", Resources.NONE), claim(request(1))).start("user");
    cluster.submit(pod("after", Resources.NONE), claim(watching)).start("after");

    assertThat(cluster.usageOf("team")).isEqualTo(gpus(1));
  }

  @Test
  void aSharedClaimIsChargedOnceWhicheverOfItsPodsRun() {
    cluster.node("n", "a").node("other", "a").queue("team", Resources.NONE, gpus(1));
    cluster.put(ResourceClaim.of(new ResourceClaim.Id("team", "shared"), claim(request(1)), null));
    Stream.of("a", "b", "c")
        .forEach(name -> cluster.submit(naming(pod(name, Resources.NONE), "shared", false)));
    String node = cluster.plan().nodeOf("a");

    cluster.start("a");
    assertThat(cluster.rig.nodeOf("b")).isEqualTo(node);
    assertThat(cluster.start("b", "c").usageOf("team")).isEqualTo(gpus(1));

    cluster.remove("a").plan();
    assertThat(cluster.usageOf("team")).isEqualTo(gpus(1));
  }

  @Test
  void aGangThatSharesAClaimGoesWhereItsDeviceIs() {
    cluster.node("n1", "a").node("n2", "a").queue("team", Resources.NONE, gpus(1));
    cluster.put(ResourceClaim.of(new ResourceClaim.Id("team", "shared"), claim(request(1)), null));
    IntStream.range(0, 3)
        .forEach(
            i ->
                cluster.submit(
                    naming(
                        pod("m" + i, cpus(1)).gang("g", 3).annotation(Keys.PLACEMENT, "Spread"),
                        "shared",
                        false)));

    assertThat(Set.copyOf(cluster.plan().nodesOf("m"))).hasSize(1);
    assertThat(cluster.start("m2", "m1", "m0").usageOf("team").get(GPU)).isEqualTo(1);
  }

  @Test
  void aPlainRequestUsesASliceOnlyIfAClassServesIt() {
    cluster.node("n", "a", "a").queue("team", Resources.NONE, Resources.NONE);
    cluster.submit(pod("plain", gpus(1)).info()).plan();
    assertThat(cluster.why("plain")).contains("nvidia.com/gpu is only for pods with a claim");

    cluster.put(new DeviceFact.DeviceClass(DRIVER, List.of(), GPU)).start("plain");

    assertThat(cluster.usageOf("team")).isEqualTo(gpus(1));
    cluster.submit(pod("claiming", Resources.NONE), claim(request(1))).start("claiming");
    cluster.submit(pod("third", gpus(1)).info()).plan();
    assertThat(cluster.reasonOf("third")).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void aNodeWithBothGivesPlainRequestsOnlyWhatItsPluginHas() {
    cluster.node("n", "a", "a").rig.planner.putNode(Facts.node("n", "r", gpus(1)));
    cluster.submit(pod("plain-1", gpus(1)).info()).submit(pod("plain-2", gpus(1)).info());
    cluster.submit(pod("claiming", Resources.NONE), claim(request(2)));

    assertThat(cluster.plan().nodesOf("plain")).hasSize(1);
    assertThat(cluster.rig.nodeOf("claiming")).isEqualTo("n");
  }

  @Test
  void aDeviceThatItsSliceNoLongerListsStillCounts() {
    cluster.node("n", "a").queue("team", Resources.NONE, Resources.NONE);
    cluster.put(new DeviceFact.DeviceClass("other", List.of(), null));
    cluster.submit(pod("p", Resources.NONE), claim(request("other", 1))).start("p");

    cluster.rig.planner.removeDevices(slice("n", List.of()));
    cluster.plan();

    assertThat(cluster.usageOf("team").get(GPU)).isEqualTo(1);
  }

  @Test
  void aPlainRequestTakesNoRoomOnceItsDeviceIsGone() {
    cluster.node("n", "a", "a").put(new DeviceFact.DeviceClass(DRIVER, List.of(), GPU));
    cluster.submit(pod("plain", gpus(1)).info()).start("plain");

    cluster.put(slice("n", List.of(DeviceRig.device("n", "gpu-1", "a"))));
    cluster.submit(pod("claiming", Resources.NONE), claim(request(1)));

    assertThat(cluster.plan().nodeOf("claiming")).isEqualTo("n");
  }

  @Test
  void anotherSchedulersPodTakesItsDeviceOutOfTheCapacity() {
    cluster.node("n", "a", "a");
    cluster.submit(naming(pod("foreign", Resources.NONE).unmanaged().on("n"), "its", false));
    cluster.put(
        ResourceClaim.of(new ResourceClaim.Id("team", "its"), claim(request(1)), null)
            .with(
                new ResourceClaim.Allocation(
                    List.of(
                        new ResourceClaim.Result(
                            new Device.Id(DRIVER, "n", "gpu-0"), DRIVER, null)),
                    null),
                List.of("foreign")));

    assertThat(cluster.plan().planner.capacity().get(GPU)).isEqualTo(1);
  }

  @Test
  void aPodSaysWhichOfItsObjectsIsMissing() {
    cluster.node("n", "a").put(new DeviceFact.Template("team", "known", claim(request(1))));
    cluster
        .submit(naming(pod("no-template", cpus(1)), "unknown", true))
        .submit(naming(pod("not-made", cpus(1)), "known", true));
    cluster
        .submit(naming(pod("no-claim", cpus(1)), "mine", false))
        .submit(pod("no-class", cpus(1)), claim(request("tpu", 1)))
        .plan();

    assertThat(cluster.why("no-template")).contains("ResourceClaimTemplate unknown does not exist");
    assertThat(cluster.why("not-made"))
        .contains("its claim from template known has not been created");
    assertThat(cluster.why("no-claim")).contains("claim mine does not exist");
    assertThat(cluster.why("no-class")).contains("DeviceClass tpu does not exist");
  }

  @Test
  void whatIfAndRemediesPlayClaims() {
    cluster.node("n", "a").queue("team", gpus(9), Resources.NONE);
    cluster.submit(pod("running", cpus(1)).aged(9), claim(request(1))).start("running");
    cluster.submit(pod("waiting", cpus(1)), claim(request(1, model("a")))).plan();

    Remedy remedy =
        Remedies.of(cluster.rig.planner, new PodRef("team", "waiting", "waiting")).orElseThrow();

    assertThat(remedy.options())
        .extracting(Remedy.Option::steps)
        .contains(List.of("add 1 node like n"));
  }

  @Test
  void nobodyIsEvictedForAMaximumThatASmallerNodeStaysWithin() {
    cluster
        .node("large", "a", "a", "a", "a")
        .node("small", "a", "a")
        .queue("team", Resources.NONE, gpus(4));
    cluster
        .submit(pod("low", cpus(1)).selecting("kubernetes.io/hostname", "large"), claim(request(2)))
        .start("low");

    cluster.submit(pod("urgent", cpus(1)).priority(9), claim(request(ClaimSpec.ALL)));

    assertThat(cluster.plan().victims()).isEmpty();
    assertThat(cluster.start("urgent").usageOf("team").get(GPU)).isEqualTo(4);
  }

  @Test
  void podsForAnyGpuGoToAnotherModelOnceTheMaximumOfOneIsReached() {
    Resources oneFast = Resources.of("deviceclass.resource.kubernetes.io/fast", 1);
    cluster
        .node("fast", "a100", "a100", "a100")
        .node("slow", "t4", "t4", "t4")
        .queue("team", Resources.NONE, oneFast);
    cluster.put(new DeviceFact.DeviceClass("fast", List.of(model("a100")), null));
    cluster.submit(pod("typed", cpus(1)), claim(request("fast", 1))).start("typed");

    cluster.submit(pod("any", cpus(1)), claim(request(1)));
    IntStream.range(0, 2)
        .forEach(i -> cluster.submit(pod("any-" + i, cpus(1)).gang("g", 2), claim(request(1))));

    assertThat(cluster.plan().nodesOf("any")).containsExactly("slow", "slow", "slow");
  }

  @Test
  void aPodThatIsEditedWhileItIsBeingBoundKeepsItsCharge() {
    cluster.node("n", "a", "a", "a").queue("team", Resources.NONE, Resources.NONE);
    cluster.submit(pod("all", Resources.NONE), claim(request(ClaimSpec.ALL))).plan();
    assertThat(cluster.passesFilter("all")).isTrue();

    cluster.submit(cluster.info("all").withLabel("edited", "yes")).plan();

    assertThat(cluster.usageOf("team")).isEqualTo(gpus(3));
  }

  @Test
  void slicesOfferNothingWhileTheClaimsCannotBeRead() {
    cluster.node("n", "a").put(new DeviceFact.Unserved("resourceclaims"));
    assertThat(cluster.plan().planner.capacity().get(GPU)).isZero();

    cluster.rig.planner.removeDevices(new DeviceFact.Unserved("resourceclaims"));

    assertThat(cluster.plan().planner.capacity().get(GPU)).isEqualTo(1);
  }

  @Test
  void aPodThatIsLeftOutShowsWhatItWouldGet() {
    cluster.node("n", "a", "a", "a").queue("team", Resources.NONE, Resources.NONE);

    cluster
        .submit(
            pod("gated", Resources.NONE).gatedBy("example.com/later"),
            claim(request(ClaimSpec.ALL)))
        .plan();

    assertThat(cluster.rig.planner.queueReports())
        .extracting(QueueReport::waiting)
        .contains(gpus(3));
  }

  @Test
  void aGangsClaimsAreJudgedTogetherThoughTheyComeOneByOne() {
    cluster
        .node("large", "a", "a", "a")
        .node("small-1", "a")
        .node("small-2", "a")
        .queue("team", Resources.NONE, gpus(4));
    cluster.submit(naming(pod("m1", cpus(1)).gang("g", 2), "template", true));
    cluster.submit(pod("m0", cpus(1)).gang("g", 2), claim(request(ClaimSpec.ALL))).plan();

    cluster.submit(pod("m1", cpus(1)).gang("g", 2), claim(request(ClaimSpec.ALL)));

    assertThat(cluster.plan().nodesOf("m")).containsExactlyInAnyOrder("small-1", "small-2");
  }
}
