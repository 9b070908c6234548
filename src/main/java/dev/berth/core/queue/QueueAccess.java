package dev.berth.core.queue;

import java.util.List;
import java.util.Map;

/**
 * One queue that a namespace may use, and its headroom.
 *
 * @param withoutLabel the service accounts whose pods come here unless they ask for another queue
 * @param withLabel the service accounts whose pods may ask for it
 * @param guaranteeLeft for every resource that the guarantee covers
 * @param maximumLeft under the tightest maximum, its own or an ancestor's
 * @param partitions those that it may use beside the default one, of which the other figures are
 */
public record QueueAccess(
    String queue,
    List<String> withoutLabel,
    List<String> withLabel,
    Map<String, Long> guaranteeLeft,
    Map<String, Long> maximumLeft,
    boolean stopped,
    List<Headroom> partitions) {
  /** Stands for every service account that no mapping rule sends elsewhere. */
  public static final String ANY = "*";

  /**
   * The queue's headroom in one Partition.
   *
   * @param usual whether pods that name no partition come here
   */
  public record Headroom(
      String partition,
      boolean usual,
      Map<String, Long> guaranteeLeft,
      Map<String, Long> maximumLeft) {}
}
