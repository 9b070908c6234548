package dev.berth.core.view;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Party;
import dev.berth.core.explain.Figures;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node and who uses it.
 *
 * @param allocatable with the devices of its ResourceSlices
 * @param zone null if the node lacks the label, as is its rack
 * @param levels its domain at each further level whose label it has, widest first
 * @param queues what each queue's bound pods take up
 * @param flakyUntil null unless it is flaky
 * @param nodeHold null unless the whole node is kept for one unit
 */
public record NodeView(
    NodeInfo info,
    Resources allocatable,
    @Nullable String zone,
    @Nullable String rack,
    String host,
    String partition,
    Map<String, String> levels,
    Resources used,
    Resources held,
    Map<String, Resources> queues,
    @Nullable Instant flakyUntil,
    @Nullable Hold nodeHold,
    @Nullable MaintenanceView maintenance) {

  /** Whom a node is kept for, with one of its pods. */
  public record Hold(NodeHold.Cause cause, Instant since, Party holder, String pod) {
    static @Nullable Hold on(Node node) {
      NodeHold hold = node.nodeHold();
      // A hold outlasts its unit until the next pass.
      List<Pod> waiting = hold == null ? List.of() : hold.holder().waitingPods();
      return hold == null || waiting.isEmpty()
          ? null
          : new Hold(
              requireNonNull(hold.causeOf(node)),
              hold.since(),
              Figures.partyOf(hold.holder()),
              waiting.get(0).ref().name());
    }
  }

  static NodeView of(
      Node node,
      List<Level> furtherLevels,
      @Nullable Instant flakyUntil,
      @Nullable MaintenanceView maintenance) {
    Map<String, Resources> queues = new HashMap<>();
    for (Pod pod : node.boundPods()) {
      if (pod.info().managed()) {
        queues.merge(pod.account().name(), pod.footprint(), Resources::plus);
      }
    }
    Map<String, String> levels = new LinkedHashMap<>();
    for (Level level : furtherLevels) {
      Domain domain = level.domainOf(node);
      if (domain.isLabelled()) {
        levels.put(level.name(), domain.name());
      }
    }
    return new NodeView(
        node.info(),
        node.allocatable(),
        labelOf(node.zone()),
        labelOf(node.rack()),
        node.host().name(),
        node.partition().name(),
        levels,
        node.present().minus(node.keptForMoves()),
        node.heldPods().stream().map(Pod::footprint).reduce(node.keptForMoves(), Resources::plus),
        queues,
        flakyUntil,
        Hold.on(node),
        maintenance);
  }

  public String name() {
    return info.name();
  }

  private static @Nullable String labelOf(Domain domain) {
    return domain.isLabelled() ? domain.name() : null;
  }
}
