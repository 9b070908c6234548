package dev.berth.core.nodeholds;

import dev.berth.core.action.NodeMarking;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Marks the new nodes that are held for a gang against scale-down, and unmarks all others. */
public final class ScaleDownGuard {
  private static final Duration REPEAT_AFTER = Duration.ofSeconds(30);

  private final ClusterState state;

  // Only of the nodes that have any.
  private final Map<String, ScaleDownMarks> seen = new HashMap<>();
  private final Set<String> marked = new TreeSet<>();
  private final PendingWrites<String, NodeMarking> writes;

  public ScaleDownGuard(ClusterState state, Timers timers, Outbox outbox) {
    this.state = state;
    writes = new PendingWrites<>(timers, REPEAT_AFTER, outbox::markNode, timers::reviewAt);
  }

  /** Takes what the watch shows. A deleted node has {@link ScaleDownMarks#NONE}. */
  public void seen(String node, ScaleDownMarks marks) {
    ScaleDownMarks before =
        marks.equals(ScaleDownMarks.NONE) ? seen.remove(node) : seen.put(node, marks);
    if (marks.ours().isEmpty()) {
      marked.remove(node);
    } else {
      marked.add(node);
    }
    if (!marks.equals(before == null ? ScaleDownMarks.NONE : before)) {
      state.changes().wantReview();
    }
  }

  /** Ends a pass. */
  void sync(Set<String> held) {
    boolean enabled = state.policy().autoscaling().preventScaleDown();
    Map<String, NodeMarking> wanted = new LinkedHashMap<>();
    for (String node : enabled ? held : Set.<String>of()) {
      if (!marksOf(node).isComplete()) {
        wanted.put(node, new NodeMarking(node, marksOf(node).available(), true));
      }
    }
    for (String node : marked) {
      if (!enabled || !(held.contains(node) || awaitsAGang(node))) {
        wanted.put(node, new NodeMarking(node, marksOf(node).ours(), false));
      }
    }
    writes.keepOnly(wanted.keySet());
    wanted.forEach(writes::sendIfDue);
  }

  private ScaleDownMarks marksOf(String node) {
    return seen.getOrDefault(node, ScaleDownMarks.NONE);
  }

  /** Between a gang's holds and its bindings, the node still looks empty to an autoscaler. */
  private boolean awaitsAGang(String name) {
    Node node = state.topology().node(name);
    return node != null
        && node.heldPods().stream().anyMatch(pod -> pod.hasUnit() && pod.unit().isGang());
  }
}
