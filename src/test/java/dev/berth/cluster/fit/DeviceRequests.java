package dev.berth.cluster.fit;

import static dev.berth.cluster.fit.Slices.ATTRIBUTES;
import static dev.berth.cluster.fit.Slices.MEMORY;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What one random claim asks for. */
final class DeviceRequests {
  private static final List<String> SELECTORS =
      List.of(
          ATTRIBUTES + ".model == 'a100'",
          ATTRIBUTES + ".model in ['h100', 'l4']",
          ATTRIBUTES + ".model.upperAscii().matches('^[AH]100$')",
          ATTRIBUTES + ".driverVersion.isGreaterThan(semver('550.54.15-rc.1'))",
          ATTRIBUTES + ".driverVersion.compareTo(semver('550.54.15')) <= 0",
          ATTRIBUTES + ".driverVersion.major() == 550",
          MEMORY + ".isGreaterThan(quantity('80G'))",
          MEMORY + ".isLessThan(quantity('0.08T'))",
          MEMORY + " == quantity('40960Mi')",
          MEMORY + ".add(quantity('16Gi')).compareTo(quantity('40Gi')) > 0",
          "cel.bind(gpu, " + ATTRIBUTES + ", gpu.numa == 0 || gpu.model == 'l4')",
          "has(" + ATTRIBUTES + ".nvlink) && " + ATTRIBUTES + ".nvlink",
          ATTRIBUTES + ".?nvlink.orValue(true)",
          ATTRIBUTES + ".nvlink || device.driver.endsWith('.com')",
          "'pcieRoot' in device.attributes['resource.kubernetes.io']",
          "size(device.attributes['other.example.com']) == 0");
  private static final List<String> FAILING =
      List.of(
          ATTRIBUTES + ".nvlink",
          ATTRIBUTES + ".model == 'a100' || " + ATTRIBUTES + ".nvlink == true",
          "1 / " + ATTRIBUTES + ".numa == 1",
          "device.attributes['other.example.com'].size == 1");

  private final Draw draw;
  private final DeviceLayout layout;
  private final boolean constrained;
  private final List<String> names = new ArrayList<>();
  private final String yaml;
  private boolean asksForAll;
  private boolean mayFail;

  DeviceRequests(Draw draw, DeviceLayout layout) {
    this.draw = draw;
    this.layout = layout;
    constrained = draw.percent(25);
    int count = draw.percent(constrained ? 60 : 20) ? 2 : 1;
    List<String> requests =
        IntStream.range(0, count).mapToObj(i -> request("r" + i, count == 1 ? 3 : 2)).toList();
    yaml =
        "{devices: {requests: %s, constraints: %s}}"
            .formatted(requests, constrained ? draw.several(1, 2, this::constraint) : List.of());
  }

  String yaml() {
    return yaml;
  }

  /** Whether kube-scheduler may meet an error on one node, and then offer none at all. */
  boolean mayEndInAnError(Slices slices) {
    return mayFail || (asksForAll && (constrained || slices.hasAnIncompletePool()));
  }

  private String request(String name, int most) {
    names.add(name);
    if (draw.percent(75)) {
      return "{name: %s, exactly: {%s, adminAccess: %s}}"
          .formatted(name, fields(most, true), draw.percent(12) ? true : null);
    }
    names.add(name + "/second");
    // In any but the first alternative, kube-scheduler 1.34 mistakes the devices of All.
    return "{name: %s, firstAvailable: [{name: first, %s}, {name: second, %s}]}"
        .formatted(name, fields(most, true), fields(most, false));
  }

  private String fields(int most, boolean mayAskForAll) {
    String deviceClass = draw.percent(1) ? "missing" : deviceClass();
    boolean isGpu = List.of(Slices.GPU, Slices.MIG, Slices.LARGE).contains(deviceClass);
    boolean isShareable = layout == DeviceLayout.GATED && deviceClass.equals(Slices.NIC);
    List<String> fields = new ArrayList<>(List.of("deviceClassName: " + deviceClass));
    List<String> selectors =
        isGpu && draw.percent(45) ? draw.several(1, 2, this::expression) : new ArrayList<>();
    if (isShareable) {
      fields.add(
          draw.percent(20)
              ? "count: 1"
              : capacity("bandwidth", draw.oneOf("500M", "2G", "4G", "6G", "8G", "11G")));
    } else if (mayAskForAll && draw.percent(15) && !(constrained && layout == DeviceLayout.POOLS)) {
      asksForAll = true;
      fields.add("allocationMode: All");
    } else {
      fields.add("count: " + (draw.percent(55) ? 1 : draw.between(1, most)));
    }
    if (layout == DeviceLayout.GATED) {
      boolean needsMemory = isGpu && draw.percent(12);
      if (needsMemory) {
        fields.add(capacity("memory", draw.oneOf("30Gi", "80G")));
      }
      // kube-scheduler does not give back the counters of a partition that breaks a constraint.
      if (isGpu && (needsMemory || constrained)) {
        selectors.add(Slices.NO_PARTITION);
      }
      fields.add(
          "tolerations: " + (draw.percent(50) ? draw.several(1, 2, this::toleration) : List.of()));
    }
    fields.add("selectors: " + selectors.stream().map(Slices::selector).toList());
    return String.join(", ", fields);
  }

  private String deviceClass() {
    if (draw.percent(layout == DeviceLayout.ONE_SLICE ? 90 : 65)) {
      return draw.oneOf(Slices.GPU, Slices.GPU, Slices.GPU, Slices.LARGE, Slices.LARGE, Slices.MIG);
    }
    return switch (layout) {
      case GATED -> draw.oneOf(Slices.NIC, Slices.NIC, Slices.FABRIC, Slices.MIG);
      case POOLS -> draw.oneOf(Slices.NIC, Slices.NIC, Slices.FABRIC, Slices.ANY);
      default -> Slices.ANY;
    };
  }

  /** Whether kube-scheduler comes to a device that fails depends on their order. */
  private String expression() {
    boolean fails = layout != DeviceLayout.POOLS && draw.percent(20);
    mayFail |= fails;
    return draw.among(fails ? FAILING : SELECTORS);
  }

  private static String capacity(String name, String amount) {
    return "capacity: {requests: {%s: %s}}".formatted(name, amount);
  }

  private String toleration() {
    return "{%s, effect: %s}"
        .formatted(
            draw.oneOf(
                "operator: Exists",
                "key: faulty, operator: Exists",
                "key: drained, value: ecc",
                "key: drained"),
            draw.oneOf(null, null, "NoSchedule", "NoExecute"));
  }

  private String constraint() {
    return "{matchAttribute: %s, requests: %s}"
        .formatted(
            draw.oneOf(
                Slices.GPU + "/numa",
                Slices.GPU + "/driverVersion",
                Slices.GPU + "/nvlink",
                "resource.kubernetes.io/pcieRoot",
                "resource.kubernetes.io/pcieRoot"),
            draw.percent(60) ? List.of() : draw.several(1, 2, () -> draw.among(names)));
  }
}
