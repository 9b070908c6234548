package dev.berth.core.devices;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.plan.Lookup;
import dev.berth.core.rules.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A planner in a cluster with NVIDIA's class, where the test plays the claim controller and
 * kube-scheduler.
 */
final class DeviceRig {
  static final String DRIVER = "gpu.nvidia.com";

  /** Fails on a device that lacks the attribute, as CEL does. */
  record Has(String attribute, Object value, long steps) implements DeviceSelector {
    @Override
    public Match test(Device device) {
      Object actual = device.attributes().get(DRIVER + "/" + attribute);
      Verdict verdict =
          actual == null ? Verdict.FAILS : actual.equals(value) ? Verdict.MATCHES : Verdict.DIFFERS;
      return new Match(verdict, actual == null ? "no such key: " + attribute : "", steps);
    }

    @Override
    public String doubt() {
      return null;
    }
  }

  final PlannerRig rig = new PlannerRig();
  private final Lookup lookup = new Lookup(rig.planner);
  private final Map<String, PodInfo> pods = new HashMap<>();

  DeviceRig() {
    put(new DeviceFact.DeviceClass(DRIVER, List.of(), null));
  }

  static DeviceSelector model(String name) {
    return new Has("model", name, 50);
  }

  static Alternative request(int count, DeviceSelector... selectors) {
    return request(DRIVER, count, selectors);
  }

  static Alternative request(String deviceClass, int count, DeviceSelector... selectors) {
    return new Alternative(
        "gpu", deviceClass, List.of(selectors), count, false, List.of(), Map.of());
  }

  /** One request, with these alternatives. */
  static ClaimSpec claim(Alternative... alternatives) {
    return new ClaimSpec(List.of(new ClaimSpec.Request("gpu", List.of(alternatives))), List.of());
  }

  /** A null node attaches it over the network. */
  static Device device(String node, String name, String model) {
    return new Device(
        DRIVER,
        name,
        Map.of(DRIVER + "/model", model),
        Map.of(),
        false,
        Map.of(),
        List.of(),
        node,
        null,
        false);
  }

  static ResourceSlice slice(String pool, List<Device> devices) {
    return new ResourceSlice(pool, DRIVER, pool, 1, 1, devices, Map.of());
  }

  DeviceRig put(DeviceFact fact) {
    rig.planner.putDevices(fact);
    return this;
  }

  /** With 64 cpus, and one device of each of these models. */
  DeviceRig node(String name, String... models) {
    rig.planner.putNode(Facts.node(name, "r", cpus(64)));
    return put(
        slice(
            name,
            IntStream.range(0, models.length)
                .mapToObj(i -> device(name, "gpu-" + i, models[i]))
                .toList()));
  }

  DeviceRig queue(String name, Resources guarantee, Resources max) {
    rig.planner.putQueue(Facts.queue(name, guarantee, max));
    return this;
  }

  /** The pod with a claim of its own, from a template. It is not planned yet. */
  DeviceRig submit(Facts.PodFacts facts, ClaimSpec spec) {
    PodRef ref = facts.info().ref();
    put(new DeviceFact.Template(ref.namespace(), "template", spec));
    put(
        ResourceClaim.of(
            new ResourceClaim.Id(ref.namespace(), ref.name() + "-gpu"), spec, ref.uid()));
    return submit(
        naming(facts, "template", true).withClaimNames(Map.of("gpu", ref.name() + "-gpu")));
  }

  static PodInfo naming(Facts.PodFacts facts, String source, boolean fromTemplate) {
    PodInfo pod = facts.info();
    return pod.withSpec(
        pod.spec()
            .with(
                pod.spec()
                    .constraints()
                    .claiming(List.of(new Constraints.DeviceClaim("gpu", source, fromTemplate)))));
  }

  DeviceRig submit(PodInfo pod) {
    pods.put(pod.ref().name(), pod);
    rig.planner.putPod(pod);
    return this;
  }

  /** Past the pause between reviews. */
  PlannerRig plan() {
    return rig.after(Duration.ofSeconds(1));
  }

  PodInfo info(String name) {
    return pods.get(name);
  }

  boolean mayStart(String name) {
    return lookup.clearedNodeOf(pods.get(name).ref()) != null;
  }

  boolean passesFilter(String name) {
    return !rig.planner.filter(pods.get(name), List.of(rig.nodeOf(name))).passed().isEmpty();
  }

  DeviceRig allocate(String name) {
    String node = plan().nodeOf(name);
    assertThat(passesFilter(name)).as("%s passes filter", name).isTrue();
    lookup.deviceClaimsOnceBound(pods.get(name).ref(), node).forEach(this::put);
    return this;
  }

  /** Allocates and binds each in turn, where it is held. */
  DeviceRig start(String... names) {
    for (String name : names) {
      String node = allocate(name).rig.nodeOf(name);
      submit(pods.get(name).withStatus(PodStatus.running(node, Facts.START.minusSeconds(3_600))));
    }
    plan();
    return this;
  }

  /** Its claims stay allocated. */
  DeviceRig remove(String name) {
    rig.planner.removePod(pods.get(name).ref());
    return this;
  }

  DeviceRig deallocate(String name) {
    lookup.deviceClaimsOf(pods.get(name)).forEach(claim -> put(claim.with(null, List.of())));
    return this;
  }

  Resources usageOf(String queue) {
    return rig.planner.queueReports().stream()
        .filter(it -> it.name().equals(queue))
        .findAny()
        .orElseThrow()
        .usage();
  }

  Reason reasonOf(String name) {
    return rig.refusalOf(name).reason();
  }

  String why(String name) {
    return rig.planner.why(pods.get(name).ref().namespace(), name).summary();
  }
}
