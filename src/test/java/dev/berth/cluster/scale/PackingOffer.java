package dev.berth.cluster.scale;

import static dev.berth.core.Facts.GPU;

import dev.berth.core.model.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.csv.CSVRecord;

/** Alibaba's nodes, and pods that ask for all their GPUs. Both are by name, the pods in order. */
record PackingOffer(Map<String, Resources> nodes, Map<String, CSVRecord> pods) {
  static final double TARGET_PERCENT = 99.4;
  private static final int RACK_SIZE = 40;

  /** Stops before the first pod that would ask for more GPUs than there are. */
  static PackingOffer shuffled(int seed) throws IOException {
    Map<String, Resources> nodes = new LinkedHashMap<>();
    for (CSVRecord row : AlibabaTrace.read(AlibabaTrace.NODES)) {
      nodes.put(row.get("sn"), resources(row, "gpu"));
    }
    List<CSVRecord> rows = new ArrayList<>(AlibabaTrace.read("openb_pod_list_multigpu50.csv"));
    Collections.shuffle(rows, new Random(seed));
    Map<String, CSVRecord> pods = new LinkedHashMap<>();
    long left = gpusOf(nodes.values());
    for (CSVRecord row : rows) {
      left -= requestOf(row).get(GPU);
      if (left < 0) {
        break;
      }
      // Names break ties in the rank, and the trace's own would undo the shuffle.
      pods.put("pod-%05d".formatted(pods.size()), row);
    }
    return new PackingOffer(nodes, pods);
  }

  /** The trace has no racks, so its nodes are dealt into them in its own order. */
  String rackOf(String node) {
    return "rack-" + List.copyOf(nodes.keySet()).indexOf(node) / RACK_SIZE;
  }

  static Resources requestOf(CSVRecord pod) {
    return resources(pod, "num_gpu");
  }

  /** Prints what these pods took, and returns it as a percentage of the cluster's GPUs. */
  double report(String title, Collection<String> placed) {
    long gpus = gpusOf(nodes.values());
    long allocated = gpusAskedBy(placed);
    double percent = 100.0 * allocated / gpus;
    System.out.printf(
        "%s: %d of %d pods placed; %d of %d GPUs asked for, %d allocated, %.2f%%%n",
        title, placed.size(), pods.size(), gpusAskedBy(pods.keySet()), gpus, allocated, percent);
    return percent;
  }

  private long gpusAskedBy(Collection<String> names) {
    return gpusOf(names.stream().map(pods::get).map(PackingOffer::requestOf).toList());
  }

  private static long gpusOf(Collection<Resources> amounts) {
    return amounts.stream().mapToLong(amount -> amount.get(GPU)).sum();
  }

  private static Resources resources(CSVRecord row, String gpuColumn) {
    return Resources.of(Resources.CPU, Long.parseLong(row.get("cpu_milli")))
        .plus(Resources.of(Resources.MEMORY, Long.parseLong(row.get("memory_mib")) << 20))
        .plus(Resources.of(GPU, Long.parseLong(row.get(gpuColumn))));
  }
}
