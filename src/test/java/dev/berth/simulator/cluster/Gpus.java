package dev.berth.simulator.cluster;

import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceSelector;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.rules.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The simulated driver's devices and their one class, and ways to claim them. */
public final class Gpus {
  public static final String CLASS = "gpu.nvidia.com";
  public static final String MODEL = CLASS + "/model";

  /** Each two devices of a node share one. */
  public static final String BUS = CLASS + "/bus";

  /** Stands for a CEL expression. */
  private record OfModel(String model) implements DeviceSelector {
    @Override
    public Match test(Device device) {
      return new Match(
          model.equals(device.attributes().get(MODEL)) ? Verdict.MATCHES : Verdict.DIFFERS, "", 1);
    }

    @Override
    public @Nullable String doubt() {
      return null;
    }
  }

  private Gpus() {}

  public static DeviceFact.DeviceClass deviceClass(boolean servesPlainRequests) {
    return new DeviceFact.DeviceClass(CLASS, List.of(), servesPlainRequests ? Workload.GPU : null);
  }

  /** A node has one slice and one pool, both with its own name. */
  public static ResourceSlice slice(String node, List<String> models, long generation) {
    List<Device> devices = new ArrayList<>();
    for (String model : models) {
      Map<String, Object> attributes = Map.of(MODEL, model, BUS, devices.size() / 2L);
      devices.add(
          new Device(
              CLASS,
              "gpu-" + devices.size(),
              attributes,
              Map.of(),
              false,
              Map.of(),
              List.of(),
              node,
              null,
              false));
    }
    return new ResourceSlice(node, CLASS, node, generation, 1, devices, Map.of());
  }

  /** {@code count} may be {@link ClaimSpec#ALL}, and a null model stands for any. */
  public static ClaimSpec claim(int count, @Nullable String model) {
    List<DeviceSelector> selectors = model == null ? List.of() : List.of(new OfModel(model));
    Alternative only = new Alternative("gpus", CLASS, selectors, count, false, List.of(), Map.of());
    return new ClaimSpec(List.of(new ClaimSpec.Request("gpus", List.of(only))), List.of());
  }

  /** Takes two claims of one request each. */
  public static ClaimSpec firstAvailable(ClaimSpec first, ClaimSpec second) {
    List<Alternative> both = Stream.concat(first.alternatives(), second.alternatives()).toList();
    return new ClaimSpec(List.of(new ClaimSpec.Request("gpus", both)), List.of());
  }

  /** All its devices must agree in the attribute. */
  public static ClaimSpec matching(String attribute, ClaimSpec claim) {
    return new ClaimSpec(
        claim.requests(), List.of(new ClaimSpec.Constraint(Set.of(), attribute, false)));
  }

  /** Whether the number of its devices depends on the node, or on what is free there. */
  public static boolean isOpenEnded(ClaimSpec claim) {
    return claim.alternatives().count() > claim.requests().size()
        || claim.alternatives().anyMatch(it -> it.count() == ClaimSpec.ALL);
  }

  public static Resources without(Resources all) {
    return all.minus(Resources.of(Workload.GPU, all.get(Workload.GPU)));
  }

  static String describe(ClaimSpec claim) {
    return claim
            .alternatives()
            .map(it -> (it.count() == ClaimSpec.ALL ? "all" : it.count()) + " " + it.selectors())
            .collect(Collectors.joining(" or "))
        + (claim.constraints().isEmpty()
            ? ""
            : " of one " + claim.constraints().get(0).attribute());
  }
}
