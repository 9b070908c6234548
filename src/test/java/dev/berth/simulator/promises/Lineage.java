package dev.berth.simulator.promises;

import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which queue lies under which, by the parents that they name. */
final class Lineage {
  private final Facts facts;
  private final Map<String, List<String>> lines = new HashMap<>();

  Lineage(Facts facts) {
    this.facts = facts;
  }

  /** The queue, then its ancestors from the nearest up. */
  List<String> of(String queue) {
    return lines.computeIfAbsent(queue, this::climb);
  }

  /** A ring is cut at each of its queues, so a line ends at the first that it meets. */
  private List<String> climb(String queue) {
    List<String> line = new ArrayList<>(List.of(queue));
    for (QueueSpec spec = Pools.specOf(facts, queue); spec != null; ) {
      String parent = spec.parent();
      if (parent == null
          || parent.equals(QueueSpec.DEFAULT)
          || Pools.specOf(facts, parent) == null) {
        break;
      }
      if (line.contains(parent)) {
        return line.subList(0, line.indexOf(parent) + 1);
      }
      line.add(parent);
      spec = Pools.specOf(facts, parent);
    }
    return line;
  }

  List<String> childrenOf(String queue) {
    return Pools.specsIn(facts, Pools.partitionOf(queue)).stream()
        .map(QueueSpec::name)
        .filter(other -> of(other).indexOf(queue) == 1)
        .toList();
  }

  /** The queue and those of its ancestors that {@code other} does not lie under. */
  List<String> apartFrom(String queue, String other) {
    return of(queue).stream().filter(level -> !of(other).contains(level)).toList();
  }

  /** The highest of those. The two queues must be different leaves. */
  String branch(String queue, String other) {
    List<String> apart = apartFrom(queue, other);
    return apart.get(apart.size() - 1);
  }
}
