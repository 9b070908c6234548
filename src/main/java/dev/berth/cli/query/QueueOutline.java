package dev.berth.cli.query;

import dev.berth.web.wire.QueueItem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Queues in the order of their tree: each after its parent, and indented under it. */
final class QueueOutline {
  private final Map<String, List<QueueItem>> children = new HashMap<>();
  private final Map<String, Integer> depths = new HashMap<>();
  private final List<QueueItem> rows = new ArrayList<>();

  /** A queue whose parent is not among these stands at the top. */
  QueueOutline(List<QueueItem> queues) {
    Set<String> names = queues.stream().map(QueueItem::name).collect(Collectors.toSet());
    List<QueueItem> top = new ArrayList<>();
    for (QueueItem queue : queues) {
      String parent = queue.parent();
      if (parent != null && names.contains(parent)) {
        children.computeIfAbsent(parent, unused -> new ArrayList<>()).add(queue);
      } else {
        top.add(queue);
      }
    }
    top.forEach(queue -> add(queue, 0));
  }

  private void add(QueueItem queue, int depth) {
    rows.add(queue);
    depths.put(queue.name(), depth);
    children.getOrDefault(queue.name(), List.of()).forEach(child -> add(child, depth + 1));
  }

  List<QueueItem> rows() {
    return rows;
  }

  String indentedName(QueueItem queue) {
    return "  ".repeat(depths.getOrDefault(queue.name(), 0)) + queue.name();
  }
}
