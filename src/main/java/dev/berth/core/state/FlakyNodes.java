package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes that keep dropping out. They go by name, which outlasts a node's deletion. */
public final class FlakyNodes {
  private final Map<String, Instant> until = new HashMap<>();

  public void put(String node, Instant end) {
    until.put(node, end);
  }

  public void remove(String node) {
    until.remove(node);
  }

  public boolean isEmpty() {
    return until.isEmpty();
  }

  /** Whether the node is tried last. */
  public boolean contains(Node node) {
    return until(node) != null;
  }

  /** When the node stops being flaky, or null if it is not. The nodes of a host share its fate. */
  public @Nullable Instant until(Node node) {
    if (until.isEmpty() || !node.isKnown()) {
      return null;
    }
    Instant latest = null;
    for (Node sibling : node.host().nodes()) {
      Instant end = until.get(sibling.name());
      if (end != null && (latest == null || end.isAfter(latest))) {
        latest = end;
      }
    }
    return latest;
  }
}
