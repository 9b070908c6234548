package dev.berth.core.queue;

import dev.berth.core.queue.spec.QueueSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hangs each queue under the parent that it names. Queues arrive one at a time and in any order, so
 * any set of them must make a tree: one whose parent is missing or is {@code default}, or that is
 * its own ancestor, stands under the root.
 */
final class Links {
  private Links() {}

  /** Returns the queues that have become parents, or leaves. */
  static List<Queue> relink(Map<String, Queue> byName) {
    Map<Queue, Boolean> wasLeaf = new LinkedHashMap<>();
    List<Queue> moved = new ArrayList<>();
    for (Queue queue : byName.values()) {
      wasLeaf.put(queue, queue.isLeaf());
      queue.children.clear();
      Queue parent = isOwnAncestor(queue, byName) ? null : namedParent(queue, byName);
      if (!Objects.equals(parent, queue.parent)) {
        // All leave before any arrives, or a child and its parent that swap would form a ring.
        queue.account().moveUnder(null);
        queue.parent = parent;
        moved.add(queue);
      }
    }
    for (Queue queue : moved) {
      queue.account().moveUnder(queue.parent == null ? null : queue.parent.account());
    }
    for (Queue queue : byName.values()) {
      if (queue.parent != null) {
        queue.parent.children.add(queue);
      }
    }
    wasLeaf.entrySet().removeIf(entry -> entry.getValue() == entry.getKey().isLeaf());
    return List.copyOf(wasLeaf.keySet());
  }

  private static @Nullable Queue namedParent(Queue queue, Map<String, Queue> byName) {
    String name = queue.spec.parent();
    return name == null || name.equals(QueueSpec.DEFAULT) ? null : byName.get(name);
  }

  private static boolean isOwnAncestor(Queue queue, Map<String, Queue> byName) {
    Set<Queue> seen = new HashSet<>();
    Queue above = namedParent(queue, byName);
    while (above != null && seen.add(above)) {
      above = namedParent(above, byName);
    }
    return seen.contains(queue);
  }
}
