package dev.berth.cluster.fit;

import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1alpha3.DeviceTaintRule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The devices of one cluster: their classes, slices and taint rules. */
final class Slices {
  static final String GPU = "gpu.nvidia.com";
  static final String MIG = "mig.nvidia.com";
  static final String NIC = "nic.example.com";
  static final String FABRIC = "fabric.example.com";

  /** Overlaps the first two. */
  static final String LARGE = "large";

  /** Has no selector, and exists only where no feature is gated. */
  static final String ANY = "any";

  static final String ATTRIBUTES = "device.attributes['" + GPU + "']";
  static final String MEMORY = "device.capacity['" + GPU + "'].memory";
  static final String NO_PARTITION = "!has(" + ATTRIBUTES + ".parent)";

  /**
   * A device that a claim may have from the start, whichever of the others claims have.
   *
   * @param reach a node's name, a term of a node selector, or empty for all nodes
   */
  record Offer(String driver, String pool, String name, String deviceClass, String reach) {}

  final List<HasMetadata> objects = new ArrayList<>();
  final List<Offer> offers = new ArrayList<>();
  private final Draw draw;
  private final DeviceLayout layout;
  private boolean incomplete;

  Slices(Draw draw, DeviceLayout layout) {
    this.draw = draw;
    this.layout = layout;
    String ofNvidia = "device.driver == '" + GPU + "' && ";
    addClass(
        GPU,
        ofNvidia + ATTRIBUTES + ".type == 'gpu'",
        layout == DeviceLayout.GATED ? FakeNode.GPU : null);
    addClass(MIG, ofNvidia + ATTRIBUTES + ".type == 'mig'", null);
    addClass(LARGE, ofNvidia + MEMORY + ".compareTo(quantity('40Gi')) >= 0", null);
    addClass(NIC, "device.driver == '" + NIC + "'", null);
    addClass(FABRIC, "device.driver == '" + FABRIC + "'", null);
    if (layout != DeviceLayout.GATED) {
      objects.add(Manifests.read("{metadata: {name: " + ANY + "}, spec: {}}", DeviceClass.class));
    }
  }

  static String selector(String expression) {
    return "{cel: {expression: \"" + expression + "\"}}";
  }

  static boolean isTerm(String reach) {
    return reach.startsWith("{");
  }

  boolean hasAnIncompletePool() {
    return incomplete;
  }

  private void addClass(String name, String expression, String resource) {
    objects.add(
        Manifests.read(
            "{metadata: {name: %s}, spec: {selectors: [%s], extendedResourceName: %s}}"
                .formatted(name, selector(expression), resource),
            DeviceClass.class));
  }

  void addOn(String node) {
    if (layout == DeviceLayout.POOLS) {
      addPool(GPU, node, node);
      if (draw.percent(40)) {
        addPool(draw.oneOf(GPU, NIC), node + "-more", node);
      }
    } else if (layout == DeviceLayout.GATED && draw.percent(40)) {
      addPartitions(node);
    } else {
      // With the gate for capacity, kube-scheduler reads that of another device of the slice.
      String memory = layout == DeviceLayout.GATED ? memory() : null;
      addSlice(GPU, node, 1, 1, node, many(1, 6, i -> gpu(node, "gpu-" + i, node, memory)), "");
    }
    for (int i = layout == DeviceLayout.GATED ? draw.between(0, 2) : 0; i > 0; i--) {
      String pool = node + "-" + i;
      addSlice(NIC, pool, 1, 1, node, List.of(shareableNic(pool, node)), "");
    }
  }

  /** What is attached over a network, or is not about one node. */
  void addAcross(List<String> nodes) {
    if (layout == DeviceLayout.POOLS) {
      addPool(NIC, "network", zoneOrAll());
      addPool(draw.oneOf(GPU, FABRIC), "fabric", zoneOrAll());
    } else if (layout == DeviceLayout.GATED) {
      IntFunction<String> device =
          i -> {
            String reach = draw.percent(50) ? draw.among(nodes) : zoneOrAll();
            offers.add(new Offer(FABRIC, "fabric", "link-" + i, FABRIC, reach));
            return "{name: link-%d, %s}".formatted(i, fieldOf(reach));
          };
      addSlice(FABRIC, "fabric", 1, 1, null, many(3, 6, device), "");
      many(1, 3, i -> "rule-" + i).forEach(name -> addTaintRule(name, nodes));
    }
  }

  private void addPool(String driver, String pool, String reach) {
    int slices = draw.between(1, 2);
    boolean lacksOne = draw.percent(8);
    incomplete |= lacksOne;
    for (int generation = draw.percent(30) ? 1 : 2; generation <= 2; generation++) {
      for (int slice = 0; slice < slices; slice++) {
        String stem = "device-" + slice + "-";
        List<String> devices =
            many(
                1,
                2,
                i ->
                    driver.equals(GPU)
                        ? gpu(pool, stem + i, reach, null)
                        : other(driver, pool, stem + i, reach));
        addSlice(driver, pool, generation, lacksOne ? slices + 1 : slices, reach, devices, "");
      }
    }
  }

  /** Each card can be had whole, in halves, or in parts that draw on its memory alone. */
  private void addPartitions(String node) {
    List<String> devices = new ArrayList<>();
    List<String> cards = many(1, 2, i -> "card-" + i);
    String left = "left: {value: 1}, ";
    String right = "right: {value: 1}, ";
    for (String card : cards) {
      devices.add(partition(card, "whole", "gpu", left + right, "80Gi"));
      devices.add(partition(card, "left", "mig", left, "40Gi"));
      devices.add(partition(card, "right", "mig", right, "40Gi"));
      devices.add(partition(card, "part", "mig", "", draw.oneOf("20Gi", "50Gi")));
      String part = draw.oneOf("whole", "left", "part");
      offers.add(new Offer(GPU, node, card + "-" + part, part.equals("whole") ? GPU : MIG, node));
    }
    String counters = "{name: %s, counters: {" + left + right + "memory: {value: 80Gi}}}";
    addSlice(
        GPU,
        node,
        1,
        1,
        node,
        devices,
        "sharedCounters: " + cards.stream().map(it -> String.format(counters, it)).toList());
  }

  private String partition(String card, String part, String type, String halves, String memory) {
    return """
        {name: %1$s-%2$s, attributes: {parent: {string: %1$s}, %3$s}, capacity: {memory: {value: %4$s}},
         consumesCounters: [{counterSet: %1$s, counters: {%5$smemory: {value: %4$s}}}]}"""
        .formatted(card, part, attributes(type), memory, halves);
  }

  private String gpu(String pool, String name, String reach, String memory) {
    String type = draw.percent(80) ? "gpu" : "mig";
    offers.add(new Offer(GPU, pool, name, type.equals("gpu") ? GPU : MIG, reach));
    return "{name: %s, attributes: {%s}, capacity: {memory: {value: %s}}, taints: [%s]}"
        .formatted(
            name,
            attributes(type),
            memory == null ? memory() : memory,
            layout == DeviceLayout.GATED && draw.percent(15) ? taint() : "");
  }

  private String attributes(String type) {
    return "type: {string: %s}, model: {string: %s}, %s: {int: %d}, driverVersion: {version: %s}, %s"
        .formatted(
            type,
            draw.oneOf("a100", "a100", "h100", "l4"),
            draw.oneOf("numa", GPU + "/numa"),
            draw.between(0, 1),
            draw.oneOf("535.0.1", "550.54.15", "550.54.15-rc.1", "570.1.0"),
            (draw.percent(75) ? "nvlink: {bool: " + draw.percent(70) + "}, " : "") + pcieRoot());
  }

  private String pcieRoot() {
    return draw.percent(85)
        ? "resource.kubernetes.io/pcieRoot: {string: pci" + draw.between(0, 1) + "}"
        : "";
  }

  private String other(String driver, String pool, String name, String reach) {
    offers.add(new Offer(driver, pool, name, driver, reach));
    return "{name: %s, attributes: {%s}}".formatted(name, pcieRoot());
  }

  private String shareableNic(String pool, String node) {
    offers.add(new Offer(NIC, pool, "nic", NIC, node));
    String policy =
        draw.oneOf(
            null,
            "{default: 1G, validRange: {min: 1G}}",
            "{default: 3G, validRange: {min: 1G, step: 2G, max: 7G}}",
            "{default: 1G, validValues: [1G, 4G, 8G]}");
    return "{name: nic, allowMultipleAllocations: true, attributes: {%s}, capacity: {bandwidth: {value: 10G, requestPolicy: %s}}}"
        .formatted(pcieRoot(), policy);
  }

  private void addTaintRule(String name, List<String> nodes) {
    objects.add(
        Manifests.read(
            """
        metadata: {name: %s}
        spec:
          deviceSelector: {deviceClassName: %s, driver: %s, pool: %s, device: %s, selectors: [%s]}
          taint: %s
        """
                .formatted(
                    name,
                    draw.oneOf(null, GPU, LARGE),
                    draw.oneOf(null, GPU, NIC),
                    draw.percent(50) ? draw.among(nodes) : null,
                    draw.oneOf(null, "gpu-0", "gpu-1"),
                    selector(NO_PARTITION),
                    taint()),
            DeviceTaintRule.class));
  }

  private String taint() {
    return "{key: %s, value: %s, effect: %s}"
        .formatted(
            draw.oneOf("faulty", "drained"),
            draw.oneOf("ecc", null),
            draw.oneOf("NoSchedule", "NoExecute"));
  }

  private String memory() {
    return draw.oneOf("24Gi", "40Gi", "80G", "80Gi");
  }

  private String zoneOrAll() {
    return draw.percent(25)
        ? ""
        : "{matchExpressions: [{key: %s, operator: %s, values: [%s]}]}"
            .formatted(Labels.ZONE, draw.oneOf("In", "In", "NotIn"), draw.oneOf("a", "b"));
  }

  private static String fieldOf(String reach) {
    if (reach.isEmpty()) {
      return "allNodes: true";
    }
    return isTerm(reach)
        ? "nodeSelector: {nodeSelectorTerms: [" + reach + "]}"
        : "nodeName: " + reach;
  }

  /** With no {@code reach}, each device has its own. */
  private void addSlice(
      String driver,
      String pool,
      int generation,
      int slices,
      String reach,
      List<String> devices,
      String more) {
    objects.add(
        Manifests.read(
            "{metadata: {name: slice-%d}, spec: {driver: %s, pool: {name: %s, generation: %d, resourceSliceCount: %d}, %s, devices: %s, %s}}"
                .formatted(
                    objects.size(),
                    driver,
                    pool,
                    generation,
                    slices,
                    reach == null ? "perDeviceNodeSelection: true" : fieldOf(reach),
                    devices,
                    more),
            ResourceSlice.class));
  }

  private List<String> many(int least, int most, IntFunction<String> one) {
    return IntStream.range(0, draw.between(least, most)).mapToObj(one).toList();
  }
}
