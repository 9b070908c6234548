package dev.berth.core.plan;

import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.state.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Marks the new nodes that are held for a gang against scale-down, and unmarks all others. */
final class ScaleDownGuard {
  private static final Duration REPEAT_AFTER = Duration.ofSeconds(30);

  private record Sent(NodeMarking marking, Instant repeatAt) {}

  private final World world;
  // Only of the nodes that have any.
  private final Map<String, ScaleDownMarks> seen = new HashMap<>();
  private final Set<String> marked = new TreeSet<>();
  private Map<String, Sent> unseenWrites = Map.of();

  ScaleDownGuard(World world) {
    this.world = world;
  }

  /** Takes what the watch shows. A deleted node has {@link ScaleDownMarks#NONE}. */
  void seen(String node, ScaleDownMarks marks) {
    ScaleDownMarks before =
        marks.equals(ScaleDownMarks.NONE) ? seen.remove(node) : seen.put(node, marks);
    if (marks.ours().isEmpty()) {
      marked.remove(node);
    } else {
      marked.add(node);
    }
    if (!marks.equals(before == null ? ScaleDownMarks.NONE : before)) {
      world.changes().wantReview();
    }
  }

  /** Ends a pass. */
  void sync(Set<String> held) {
    boolean enabled = world.state().policy().autoscaling().preventScaleDown();
    Map<String, Sent> writes = new HashMap<>();
    for (String node : enabled ? held : Set.<String>of()) {
      if (!marksOf(node).isComplete()) {
        send(new NodeMarking(node, marksOf(node).available(), true), writes);
      }
    }
    for (String node : marked) {
      if (!enabled || !(held.contains(node) || awaitsAGang(node))) {
        send(new NodeMarking(node, marksOf(node).ours(), false), writes);
      }
    }
    unseenWrites = writes;
  }

  private ScaleDownMarks marksOf(String node) {
    return seen.getOrDefault(node, ScaleDownMarks.NONE);
  }

  /** Between a gang's holds and its bindings, the node still looks empty to an autoscaler. */
  private boolean awaitsAGang(String name) {
    Node node = world.state().topology().node(name);
    return node != null
        && node.heldPods().stream().anyMatch(pod -> pod.hasUnit() && pod.unit().isGang());
  }

  private void send(NodeMarking marking, Map<String, Sent> writes) {
    Sent sent = unseenWrites.get(marking.node());
    if (sent == null || !sent.marking().equals(marking) || !world.now().isBefore(sent.repeatAt())) {
      sent = new Sent(marking, world.now().plus(REPEAT_AFTER));
      world.outbox().markNode(marking);
      world.reviewAt(sent.repeatAt());
    }
    writes.put(marking.node(), sent);
  }
}
