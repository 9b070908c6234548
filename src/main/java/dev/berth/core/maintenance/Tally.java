package dev.berth.core.maintenance;

import static java.util.Objects.requireNonNull;

import dev.berth.core.state.graph.Node;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one review finds on one node. */
final class Tally {
  private final Map<Obstacle, Integer> obstacles = new EnumMap<>(Obstacle.class);
  private int pods;
  private @Nullable Instant nextNotice;

  /** Counts a pod that must leave. */
  void add(@Nullable Obstacle obstacle) {
    pods++;
    if (obstacle != null) {
      obstacles.merge(obstacle, 1, Integer::sum);
    }
  }

  void noticeAt(Instant time) {
    nextNotice = nextNotice == null ? time : Exits.earlier(nextNotice, time);
  }

  MaintenanceView viewOf(Node node) {
    return new MaintenanceView(
        node.name(),
        requireNonNull(node.info().maintenance()),
        pods,
        nextNotice,
        Collections.unmodifiableMap(obstacles));
  }
}
