package dev.berth.core.model;

import java.time.Instant;

/**
 * A valid Partition as it is declared: a pool of nodes. The constructor refuses an invalid one with
 * an {@link IllegalArgumentException} whose message is fit for its condition.
 *
 * @param createdAt a node that two select belongs to the older
 */
public record PartitionSpec(String name, Instant createdAt, LabelSelector selector, Mode mode) {
  /** A unit that waits is searched for in each. */
  public static final int MOST_FALLBACKS = 8;

  /** The partition of every node that no Partition selects. */
  public static final String DEFAULT = "default";

  /** Who may use its nodes. */
  public enum Mode {
    /** Only pods that ask for it. */
    EXCLUSIVE,
    /** Pods of the default partition too, while the room is idle. */
    LENDABLE
  }

  public PartitionSpec {
    if (name.equals(DEFAULT)) {
      throw new IllegalArgumentException(
          "the name default stands for the nodes that no Partition selects: choose another");
    }
  }
}
