package dev.berth.kube.specs;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PartitionSpec.Mode;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.kube.resources.PartitionShare;
import dev.berth.kube.resources.QueueResource;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a Partition, and what a Queue says of partitions. Refuses as {@link Specs} does. */
public final class PartitionSpecs {
  /** Pods ask for a partition by a label's value. */
  private static final int LONGEST_NAME = 63;

  private static final Map<String, Mode> MODES =
      Map.of("Exclusive", Mode.EXCLUSIVE, "Lendable", Mode.LENDABLE);

  private PartitionSpecs() {}

  public static PartitionSpec partition(
      String name, Instant createdAt, PartitionResource.Spec spec) {
    if (name.length() > LONGEST_NAME) {
      throw new IllegalArgumentException(
          "the name has over %d characters, so no pod's label could ask for it"
              .formatted(LONGEST_NAME));
    }
    LabelSelector selector =
        spec.nodeSelector() == null
            ? null
            : NamespaceSelectors.read("nodeSelector", spec.nodeSelector());
    if (selector == null || selector.requirements().isEmpty()) {
      throw new IllegalArgumentException(
          "nodeSelector tests no label, and would take every node from the default partition");
    }
    return new PartitionSpec(
        name, createdAt, selector, Specs.choice("mode", spec.mode(), MODES, Mode.EXCLUSIVE));
  }

  static QueuePartitions ofQueue(QueueResource.Spec spec) {
    return new QueuePartitions(
        spec.partitions() == null
            ? null
            : spec.partitions().stream().map(PartitionSpecs::share).toList(),
        spec.defaultPartition(),
        spec.fallbackPartitions() == null
            ? null
            : spec.fallbackPartitions().stream().filter(Objects::nonNull).toList());
  }

  private static QueuePartitions.Share share(@Nullable PartitionShare share) {
    if (share == null || share.name() == null) {
      throw new IllegalArgumentException("partitions has an item without a name");
    }
    String field = "partitions has %s, whose ".formatted(share.name());
    return new QueuePartitions.Share(
        share.name(),
        Amounts.parse(field + "guarantee", share.guarantee()),
        Amounts.parse(field + "max", share.max()));
  }
}
