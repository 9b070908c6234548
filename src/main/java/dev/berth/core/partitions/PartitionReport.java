package dev.berth.core.partitions;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One partition's figures, for its status and its metrics.
 *
 * @param mode null for the default partition
 * @param usage what the managed pods and holds on its nodes take up, those of guests too
 * @param lent what its guests take up: pods that run here and ask for another partition
 * @param fallback what the pods take up that are here because they fell back
 * @param lostNodes for each older Partition, how many nodes it keeps that this one selects too
 */
public record PartitionReport(
    String name,
    PartitionSpec.@Nullable Mode mode,
    int nodes,
    Resources capacity,
    Resources usage,
    Resources lent,
    Resources fallback,
    Map<String, Integer> lostNodes) {
  /** A sentence for each older Partition. */
  public List<String> overlaps() {
    return lostNodes.entrySet().stream()
        .map(
            lost ->
                "the older Partition %s keeps %d of the nodes that it selects"
                    .formatted(lost.getKey(), lost.getValue()))
        .toList();
  }
}
