package dev.berth.core.state.graph;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import org.jspecify.annotations.Nullable;

/** What the state and the searches ask about partitions. */
public interface PartitionRule {
  /** For a cluster that is all one partition. */
  PartitionRule NONE =
      new PartitionRule() {
        @Override
        public Partition partitionOf(NodeInfo node, Partitions partitions) {
          return partitions.rest();
        }

        @Override
        public Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode) {
          return assignment;
        }

        @Override
        public boolean admits(Pod pod, Node node, boolean asGuest) {
          return true;
        }

        @Override
        public boolean isGuestOf(Unit unit, Unit host) {
          return false;
        }
      };

  Partition partitionOf(NodeInfo node, Partitions partitions);

  /**
   * The same queue's account in the pod's partition. {@code ofNode} is null unless the pod is on a
   * known node.
   */
  Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode);

  /** Whether the pod may use the node. */
  boolean admits(Pod pod, Node node, boolean asGuest);

  /** Whether the host's partition has lent the unit room, which the host may then take back. */
  boolean isGuestOf(Unit unit, Unit host);
}
