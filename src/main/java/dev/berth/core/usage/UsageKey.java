package dev.berth.core.usage;

import java.util.List;

/**
 * What hours are counted under. Each hour is under one key, so any grouping has the same sum.
 *
 * @param queues the queue, after its ancestors as they were at the time
 * @param namespace {@link #NO_NAMESPACE} for a queue's guarantee and what it lent
 */
public record UsageKey(String partition, List<String> queues, String namespace, String resource) {
  public static final String NO_NAMESPACE = "";

  /** Stands for the names that an hour or a day had no room for. No object can be called so. */
  public static final String OTHERS = "(others)";

  public String queue() {
    return queues.get(queues.size() - 1);
  }
}
