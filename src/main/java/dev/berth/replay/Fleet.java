package dev.berth.replay;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.kube.manifest.InvalidManifest;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The nodes of a replay, and a sentence on where they come from. */
public record Fleet(List<NodeInfo> nodes, String note) {
  public static final int MOST_NODES = 10_000;
  static final String RACK = "berth.dev/rack";

  private static final double USUAL_LOAD = 0.8;
  private static final double LOAD_AT_SUBMISSION = 0.9;
  private static final Pattern NODE_NAME = Pattern.compile("[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?");
  private static final Resources USUAL_NODE =
      Resources.of(Map.of(Job.GPU, 8L, Resources.CPU, 128_000L, Resources.MEMORY, 1L << 40));
  private static final Resources POD_SLOTS = Resources.of(Resources.PODS, 110);

  /**
   * Like nodes. {@code size} replaces amounts of the usual one. With no count, as many as the trace
   * keeps 80% busy, and no fewer than are 90% busy at the average submission. The mean alone would
   * leave a trace with long quiet stretches a backlog of months.
   */
  public static Fleet uniform(
      Trace trace, @Nullable Integer count, Map<String, Long> size, int rackSize) {
    Map<String, Long> amounts = new HashMap<>(size);
    USUAL_NODE.names().forEach(name -> amounts.putIfAbsent(name, USUAL_NODE.get(name)));
    Resources offer = Resources.of(amounts);
    int nodes = count != null ? count : fitting(trace, offer);
    return new Fleet(
        IntStream.range(0, nodes)
            .mapToObj(i -> node("node-" + i, "rack-" + i / rackSize, offer))
            .toList(),
        "The nodes and racks are constructed: nodes of %s, in racks of %d%s."
            .formatted(
                offer,
                rackSize,
                count != null ? "" : ", as many as the jobs would keep up to 80% busy"));
  }

  /** Refuses a resource that no job can ask for, such as a misspelt one. */
  public static void checkSize(Set<String> resources) {
    for (String resource : resources) {
      if (!USUAL_NODE.names().contains(resource)) {
        throw new IllegalArgumentException(
            "use %s, not %s".formatted(String.join(", ", USUAL_NODE.names()), resource));
      }
    }
  }

  private static int fitting(Trace trace, Resources offer) {
    double nodes = 1;
    for (String resource : offer.names()) {
      double needed =
          Math.max(
              trace.work(resource, job -> true) / (double) trace.spanSeconds() / USUAL_LOAD,
              trace.usedAtSubmission(resource) / LOAD_AT_SUBMISSION);
      nodes = Math.max(nodes, needed / (double) offer.get(resource));
    }
    for (Job job : trace.jobs) {
      int perNode = job.perPod().copiesIn(offer, job.pods());
      nodes = perNode == 0 ? nodes : Math.max(nodes, (double) job.pods() / perNode);
    }
    if (nodes > MOST_NODES) {
      throw new IllegalArgumentException(
          "the trace would need more than %d nodes: give --nodes, or a larger --node-size"
              .formatted(MOST_NODES));
    }
    return (int) Math.ceil(nodes);
  }

  /**
   * Berth's list of nodes, or Alibaba's. Those with no rack are dealt into racks in their order.
   */
  public static Fleet read(Path file, int rackSize) {
    Set<String> names = new HashSet<>();
    List<NodeInfo> nodes =
        CsvFile.read(
            file,
            header -> {
              boolean alibabas = header.has("sn");
              if (alibabas) {
                header.require("cpu_milli", "memory_mib", "gpu");
              } else {
                header.require("node");
                header.allowOnly("node", "rack", "gpus", "cpu", "memory");
              }
              return row -> {
                String column = alibabas ? "sn" : "node";
                // This also keeps a spreadsheet's Total from doubling the cluster.
                if (!NODE_NAME.matcher(row.text(column)).matches()) {
                  throw row.invalid(
                      column, "a name of lower-case letters, digits, dashes and dots");
                }
                if (!names.add(row.text(column))) {
                  throw row.invalid(column, "a name that no other row has");
                }
                if (names.size() > MOST_NODES) {
                  throw new InvalidManifest(
                      row.file(), row.line(), "there are more than " + MOST_NODES + " nodes");
                }
                Resources offer =
                    alibabas
                        ? TraceFormat.inAlibabasUnits(row, "gpu")
                        : Resources.of(Job.GPU, row.wholeOr(0, "gpus", 0, TraceFormat.MOST_GPUS))
                            .plus(row.quantity(Resources.CPU))
                            .plus(row.quantity(Resources.MEMORY));
                return node(
                    row.text(column),
                    row.text("rack").isEmpty()
                        ? "constructed-" + (names.size() - 1) / rackSize
                        : row.text("rack"),
                    offer);
              };
            });
    boolean constructed = nodes.stream().anyMatch(node -> rackOf(node).startsWith("constructed-"));
    return new Fleet(
        nodes,
        "The nodes are those of "
            + file.getFileName()
            + (constructed
                ? ". Racks that it does not name are constructed, of " + rackSize + " nodes."
                : "."));
  }

  private static NodeInfo node(String name, String rack, Resources offer) {
    return new NodeInfo(name, Map.of(RACK, rack), List.of(), offer.max(POD_SLOTS), true);
  }

  static String rackOf(NodeInfo node) {
    return node.labels().getOrDefault(RACK, "");
  }

  /** Refuses a trace that asks for a resource that no node has. */
  void checkOffers(Trace trace) {
    for (String resource : USUAL_NODE.names()) {
      if (capacity(resource) == 0
          && trace.jobs.stream().anyMatch(job -> job.sizeIn(resource) > 0)) {
        throw new IllegalArgumentException(
            "%s asks for %s, and no node offers any".formatted(trace.name, resource));
      }
    }
  }

  long capacity(String resource) {
    return nodes.stream().mapToLong(node -> node.allocatable().get(resource)).sum();
  }
}
