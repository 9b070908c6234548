package dev.berth.kube.specs;

import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads whether a Queue is stopped. */
public final class QueueStates {
  private QueueStates() {}

  static QueueState parse(@Nullable String state) {
    if (state == null || state.equals("Running")) {
      return QueueState.RUNNING;
    }
    if (state.equals("Stopped")) {
      return QueueState.STOPPED;
    }
    throw new IllegalArgumentException(
        "state is \"%s\", and must be one of Running, Stopped".formatted(state));
  }

  /** The nearest stopped queue from this one upwards. The specs may hold a cycle. */
  public static @Nullable String stoppedAt(String name, Map<String, QueueSpec> inForce) {
    QueueSpec at = inForce.get(name);
    for (int steps = 0; at != null && steps < inForce.size(); steps++) {
      if (at.state() == QueueState.STOPPED) {
        return at.name();
      }
      at = at.parent() == null ? null : inForce.get(at.parent());
    }
    return null;
  }
}
