package dev.berth.core.placement;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Signatures;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Tells when {@code max-per-node} or {@code cardinality}, and no lack of room, is in the way. */
public final class WorkloadLimits {

  private WorkloadLimits() {}

  /** The limits in words, if the pods have room once those are set aside. */
  public static @Nullable String inTheWayOf(
      List<Pod> pods, ClusterState state, FitContext context) {
    StringJoiner limits = new StringJoiner(", and ");
    pods.stream()
        .map(pod -> pod.options().maxPerNode())
        .filter(Objects::nonNull)
        .min(Integer::compare)
        .map(most -> Keys.MAX_PER_NODE + " allows only " + most + " of its workload on a node")
        .ifPresent(limits::add);
    if (pods.get(0).workload().hasCardinality()) {
      String rule = ruleOf(pods);
      limits.add(rule != null ? rule : "other pods of its workload have " + Keys.CARDINALITY);
    }
    return limits.length() > 0
            && Within.scopesFor(pods.get(0), state.topology()).stream()
                .anyMatch(
                    scope ->
                        state
                            .work()
                            .unlessDeadEnd(
                                () ->
                                    new SearchNotes.Key(
                                        true,
                                        List.of(
                                            Signatures.of(scope.nodes()),
                                            context,
                                            state.trialSignature())),
                                () -> hasRoom(pods, scope, state, context)))
        ? limits.toString()
        : null;
  }

  /** The first cardinality rule among the pods, in words. */
  public static @Nullable String ruleOf(List<Pod> pods) {
    return pods.stream()
        .map(pod -> pod.options().cardinality())
        .filter(Objects::nonNull)
        .findFirst()
        .map(rule -> Keys.CARDINALITY + " asks for " + rule)
        .orElse(null);
  }

  /** Whether the pods fit once their limits, and their rules about other pods, are set aside. */
  public static boolean hasRoom(
      List<Pod> pods, Scope scope, ClusterState state, FitContext context) {
    if (pods.stream()
        .anyMatch(
            pod ->
                pod.constraints().hasVolumes()
                    || pod.demand().bearsOnFit()
                    || pod.segment() != null)) {
      return hasRoomInATrial(pods, scope, state, context);
    }
    Map<Shape, List<Pod>> groups = Shape.group(pods, state.index());
    Board board =
        new Board(
            Node::roomSoon,
            (pod, others) -> {
              Fit fit = new Fit(pod, state, context);
              return node -> {
                state.work().spend(2);
                return pod.footprint().fitsIn(others.roomOn(node))
                    && fit.allows(node)
                    && !fit.isKeptOffByIsolation(node);
              };
            },
            null);
    for (List<Pod> group : groups.values()) {
      Pod pod = group.get(0);
      long copies =
          scope.nodes().stream()
              .filter(board.fitOf(pod))
              .mapToLong(node -> pod.footprint().copiesIn(node.roomSoon(), group.size()))
              .sum();
      if (copies < group.size()) {
        return false;
      }
    }
    Resources free = scope.nodes().stream().map(Node::free).reduce(Resources.NONE, Resources::plus);
    return groups.size() == 1
        || (Unit.nodeRequestsOf(pods).fitsIn(free)
            && Backtracking.search(
                    Backtracking.hardestFirst(pods, free),
                    List.copyOf(scope.nodes()),
                    state.index(),
                    board)
                == Backtracking.Result.PLACED);
  }

  /** No sum says what attachments, devices and segments leave, so each pod is held in a trial. */
  private static boolean hasRoomInATrial(
      List<Pod> pods, Scope scope, ClusterState state, FitContext context) {
    try (Trial trial = state.ledger().trial()) {
      Board board =
          new Board(
              Node::roomSoon,
              (pod, unused) -> {
                Fit fit = new Fit(pod, state, context);
                return node -> {
                  state.work().spend(2);
                  return pod.footprint().fitsIn(node.roomSoon())
                      && fit.allows(node)
                      && !fit.isKeptOffByIsolation(node)
                      && !fit.lacksAttachmentsOn(node)
                      && !fit.lacksDevicesOn(node);
                };
              },
              trial);
      return Backtracking.search(
              Backtracking.hardestFirst(pods, state.topology().capacity()),
              List.copyOf(scope.nodes()),
              state.index(),
              board)
          == Backtracking.Result.PLACED;
    }
  }
}
