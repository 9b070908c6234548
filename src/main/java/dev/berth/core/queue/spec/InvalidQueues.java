package dev.berth.core.queue.spec;

import java.util.List;

/** All the invalid Queues, in name order. One fact, since a slip in a parent makes many at once. */
public record InvalidQueues(List<InvalidQueue> all) {
  public static final InvalidQueues NONE = new InvalidQueues(List.of());

  public InvalidQueues without(String name) {
    return new InvalidQueues(all.stream().filter(queue -> !queue.name().equals(name)).toList());
  }
}
