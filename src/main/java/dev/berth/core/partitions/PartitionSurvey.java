package dev.berth.core.partitions;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Takes the figures of the partitions. It reads each node, and its pods once a Partition is
 * declared.
 */
public final class PartitionSurvey {
  private PartitionSurvey() {}

  /** The default partition, then the others by name. */
  public static List<PartitionReport> of(Topology topology) {
    return topology.partitions().all().stream()
        .sorted(Comparator.comparing(it -> it.spec() == null ? "" : it.name()))
        .map(partition -> of(partition, topology))
        .toList();
  }

  private static PartitionReport of(Partition partition, Topology topology) {
    PartitionSpec spec = partition.spec();
    Map<String, Integer> lost = new TreeMap<>();
    Resources usage = Resources.NONE;
    Resources lent = Resources.NONE;
    Resources fallback = Resources.NONE;
    int nodes = 0;
    for (Node node : topology.nodes()) {
      if (node.partition().equals(partition)) {
        nodes++;
        usage =
            usage
                .plus(node.present().minus(node.unmanaged()))
                .plus(takenBy(node.heldPods().stream()));
        if (spec != null) {
          lent = lent.plus(takenBy(podsOn(node).filter(Pod::isGuest)));
        }
        if (!topology.partitions().declared().isEmpty()) {
          fallback = fallback.plus(takenBy(podsOn(node).filter(PartitionSurvey::hasFallenBack)));
        }
      } else if (spec != null && spec.selector().matches(node.info().labels())) {
        lost.merge(node.partition().name(), 1, Integer::sum);
      }
    }
    return new PartitionReport(
        partition.name(),
        spec == null ? null : spec.mode(),
        nodes,
        partition.capacity(),
        usage,
        lent,
        fallback,
        lost);
  }

  private static Stream<Pod> podsOn(Node node) {
    return Stream.concat(node.boundPods().stream(), node.heldPods().stream());
  }

  private static boolean hasFallenBack(Pod pod) {
    return pod.isCharged() && pod.assignment().fallbacks().contains(pod.account());
  }

  private static Resources takenBy(Stream<Pod> pods) {
    return pods.map(Pod::footprint).reduce(Resources.NONE, Resources::plus);
  }
}
