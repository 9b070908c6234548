package dev.berth.core.maintenance;

import dev.berth.core.action.NodeWarning;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Warns once of each maintenance time for which nothing will be evicted. */
final class NodeWarnings {
  private final Outbox outbox;
  private Map<String, MaintenanceTime> warnedOf = Map.of();

  NodeWarnings(Outbox outbox) {
    this.outbox = outbox;
  }

  void update(Collection<MaintenanceView> nodes) {
    Map<String, MaintenanceTime> before = warnedOf;
    Map<String, MaintenanceTime> after = new HashMap<>();
    for (MaintenanceView node : nodes) {
      boolean told = node.time().equals(before.get(node.node()));
      NodeWarning warning = told ? null : warningOf(node);
      if (warning != null) {
        outbox.warnOfNode(warning);
      }
      if (told || warning != null) {
        after.put(node.node(), node.time());
      }
    }
    warnedOf = after;
  }

  private static @Nullable NodeWarning warningOf(MaintenanceView node) {
    String problem = node.time().problem();
    if (problem != null) {
      return new NodeWarning(
          node.node(), "InvalidMaintenanceTime", "Berth ignores an annotation: " + problem);
    }
    return node.obstacles().containsKey(Obstacle.TIME_PASSED)
        ? new NodeWarning(
            node.node(),
            "MaintenanceTimePassed",
            "%s is %s, which is over an hour ago. Berth starts nothing on this node, and evicts nothing from it. Set a later time, or remove the annotation"
                .formatted(MaintenanceTime.KEY, node.time().at()))
        : null;
  }
}
