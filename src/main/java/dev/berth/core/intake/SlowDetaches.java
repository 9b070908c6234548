package dev.berth.core.intake;

import static java.util.Objects.requireNonNullElseGet;

import dev.berth.core.model.storage.StorageFact.Attached;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes a volume to be stuck once it has stayed attached long after its last pod has gone. */
public final class SlowDetaches implements Feature {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private record Wait(Attached attached, Timers.Timer end) {}

  private final ClusterState state;
  private final Timers timers;
  // By the names of the node and of the attachment.
  private final Map<String, Map<String, Wait>> waits = new HashMap<>();

  public SlowDetaches(ClusterState state, Timers timers) {
    this.state = state;
    this.timers = timers;
  }

  @Override
  public void publish() {
    state.volumes().takeRemountedNodes().forEach(this::lookAt);
  }

  private void lookAt(String name) {
    Node node = state.topology().node(name);
    Map<String, Wait> over = requireNonNullElseGet(waits.remove(name), HashMap::new);
    for (Attached unused : node == null ? List.<Attached>of() : state.volumes().unusedOn(node)) {
      Wait wait = over.remove(unused.name());
      if (wait != null || !unused.stuck()) {
        waits
            .computeIfAbsent(name, absent -> new HashMap<>())
            .put(unused.name(), wait != null ? wait : waitFor(unused));
      }
    }
    for (Wait wait : over.values()) {
      timers.cancel(wait.end());
      replace(wait.attached().asStuck(), wait.attached());
    }
  }

  private Wait waitFor(Attached unused) {
    return new Wait(
        unused, timers.at(timers.now().plus(PATIENCE), () -> replace(unused, unused.asStuck())));
  }

  private void replace(Attached before, Attached after) {
    if (state.volumes().has(before)) {
      state.putStorage(after);
    }
  }
}
