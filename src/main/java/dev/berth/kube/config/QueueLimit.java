package dev.berth.kube.config;

import dev.berth.core.queue.NamespaceLeaves;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the oldest Queues in force, up to a limit. Which those are does not depend on the order in
 * which they were seen, so every replica agrees, and no flood of new ones displaces an old one.
 */
final class QueueLimit {
  static final int MOST = NamespaceLeaves.MOST_QUEUES;

  private static final Comparator<QueueSpec> OLDEST_FIRST =
      Comparator.comparing(QueueSpec::createdAt).thenComparing(QueueSpec::name);

  private final int most;
  private final Map<String, QueueSpec> byName = new HashMap<>();
  private final NavigableSet<QueueSpec> inForce = new TreeSet<>(OLDEST_FIRST);
  private final NavigableSet<QueueSpec> beyond = new TreeSet<>(OLDEST_FIRST);

  QueueLimit(int most) {
    this.most = most;
  }

  /** Takes a valid Queue, or null for none, and reports each change to those in force. */
  void set(String name, @Nullable QueueSpec queue, BiConsumer<String, @Nullable QueueSpec> change) {
    QueueSpec before = queue == null ? byName.remove(name) : byName.put(name, queue);
    boolean wasInForce = before != null && !beyond.remove(before) && inForce.remove(before);
    if (queue != null) {
      beyond.add(queue);
    }
    while (!beyond.isEmpty()
        && (inForce.size() < most || OLDEST_FIRST.compare(beyond.first(), inForce.last()) < 0)) {
      if (inForce.size() == most) {
        QueueSpec newest = inForce.last();
        move(newest, inForce, beyond);
        change.accept(newest.name(), null);
      }
      QueueSpec oldest = beyond.first();
      move(oldest, beyond, inForce);
      change.accept(oldest.name(), oldest);
    }
    if (wasInForce && (queue == null || beyond.contains(queue))) {
      change.accept(name, null);
    }
  }

  boolean excludes(String name) {
    QueueSpec queue = byName.get(name);
    return queue != null && beyond.contains(queue);
  }

  private static void move(
      QueueSpec queue, NavigableSet<QueueSpec> from, NavigableSet<QueueSpec> to) {
    from.remove(queue);
    to.add(queue);
  }
}
