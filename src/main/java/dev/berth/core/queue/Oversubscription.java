package dev.berth.core.queue;

import dev.berth.core.model.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds where the guarantees of siblings add up to more than there is to share. */
final class Oversubscription {
  private final Resources capacity;
  private final Map<Queue, Resources> promisedUnder = new HashMap<>();
  private Resources promisedUnderRoot = Resources.NONE;

  Oversubscription(Collection<Queue> queues, Resources capacity) {
    this.capacity = capacity;
    for (Queue queue : queues) {
      if (queue.parent == null) {
        promisedUnderRoot = promisedUnderRoot.plus(queue.guarantee);
      } else {
        promisedUnder.merge(queue.parent, queue.guarantee, Resources::plus);
      }
    }
  }

  /** A sentence for each resource that the queue is guaranteed, and each level that lacks it. */
  List<String> of(Queue queue) {
    List<String> found = new ArrayList<>();
    for (Queue above = queue.parent; above != null; above = above.parent) {
      Resources promised = promisedUnder.getOrDefault(above, Resources.NONE);
      String whose = "the guarantee of their parent " + above.name();
      found.addAll(sentences(queue, promised, whose, above.guarantee));
    }
    found.addAll(sentences(queue, promisedUnderRoot, "the capacity", capacity));
    return found;
  }

  private static List<String> sentences(
      Queue queue, Resources promised, String whose, Resources whole) {
    return promised.shortfallIn(whole).names().stream()
        .filter(resource -> queue.guarantee.get(resource) > 0)
        .map(
            resource ->
                "guarantees of %s add up to %s, but %s is %s"
                    .formatted(
                        resource,
                        Resources.format(resource, promised.get(resource)),
                        whose,
                        Resources.format(resource, whole.get(resource))))
        .toList();
  }
}
