package dev.berth.core.report;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.NodeChoice;
import dev.berth.core.decision.PlacementGrounds;
import dev.berth.core.decision.Reason;
import dev.berth.core.explain.Figures;
import dev.berth.core.explain.QueueFigures;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps what chose each held node until its pod is bound, and makes the grounds of that. */
final class Placements {
  private static final String ROOM_TAKEN =
      "there was no free room, and here lower-ranked units could give way at the least cost";

  /** The pods of a workload are bound one after another, and can share their figures. */
  private record Request(Resources amounts, int priority, List<Figure> figures) {}

  private final QueueTree queues;
  private final Placer placer;
  private final IdentityHashMap<Pod, NodeChoice> choices = new IdentityHashMap<>();
  private final QueueFigures queueFigures = new QueueFigures();
  private @Nullable Request last;

  Placements(QueueTree queues, Placer placer) {
    this.queues = queues;
    this.placer = placer;
  }

  /** Call it before the placer's next search. */
  void held(Map<Pod, Node> nodes, boolean tookRoom) {
    nodes.forEach(
        (pod, node) -> {
          String name = node.name();
          NodeChoice before = choices.get(pod);
          // A review gives most holds out again, and what first chose the node still stands.
          if (before == null || !name.equals(before.held())) {
            List<DecidingKey> keys =
                tookRoom
                    ? List.of(DecidingKey.of("node", name, ROOM_TAKEN))
                    : placer.choices().keysFor(pod, node);
            choices.put(pod, new NodeChoice(name, name, keys));
          }
        });
  }

  /** For a pod that has just been bound. */
  Grounds groundsOf(Pod pod, int priority, Reason reason) {
    String node = requireNonNull(pod.node()).name();
    NodeChoice choice = choices.get(pod);
    if (choice == null) {
      choice = new NodeChoice(node, null, List.of());
    } else if (!choice.bound().equals(node)) {
      choice = new NodeChoice(node, choice.held(), choice.keys());
    }
    return new PlacementGrounds(
        reason,
        queueFigures.of(queues.of(pod.account()), pod.requests()),
        figuresOf(pod.requests(), priority),
        choice);
  }

  private List<Figure> figuresOf(Resources amounts, int priority) {
    if (last == null || last.priority() != priority || !last.amounts().equals(amounts)) {
      last =
          new Request(
              amounts,
              priority,
              List.copyOf(Figures.ofRequest(amounts, 1, priority, Unit.UNRANKED)));
    }
    return last.figures();
  }

  void forget(Pod pod) {
    choices.remove(pod);
  }
}
