package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Signatures;
import dev.berth.core.state.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells when {@code max-per-node} or {@code cardinality}, and no lack of room, is in the way. */
public final class WorkloadLimits {

  private WorkloadLimits() {}

  /** The limits in words, if the pods have room once those are set aside. */
  public static @Nullable String inTheWayOf(List<Pod> pods, ClusterState state) {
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
                                        List.of(Signatures.of(scope.nodes()), state.viewpoint())),
                                () -> hasRoom(pods, scope, state)))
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

  private static boolean hasRoom(List<Pod> pods, Scope scope, ClusterState state) {
    Map<Shape, List<Pod>> groups = Shape.group(pods, state.index());
    RoomOnly board = new RoomOnly(state);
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
        || (Unit.requestsOf(pods).fitsIn(free)
            && Backtracking.search(
                    Backtracking.hardestFirst(pods, free),
                    List.copyOf(scope.nodes()),
                    state.index(),
                    board)
                == Backtracking.Result.PLACED);
  }

  private static final class RoomOnly implements Backtracking.Board {
    private final ClusterState state;
    private final Map<Node, Resources> taken = new HashMap<>();

    RoomOnly(ClusterState state) {
      this.state = state;
    }

    @Override
    public Predicate<Node> fitOf(Pod pod) {
      Fit fit = new Fit(pod, state, Horizon.SOON);
      return node -> {
        state.work().spend(2);
        return pod.footprint()
                .fitsIn(node.roomSoon().minus(taken.getOrDefault(node, Resources.NONE)))
            && fit.allows(node)
            && !fit.isKeptOffByIsolation(node);
      };
    }

    @Override
    public Resources roomOn(Node node) {
      return node.roomSoon();
    }

    @Override
    public void put(Pod pod, Node node) {
      taken.merge(node, pod.footprint(), Resources::plus);
    }

    @Override
    public void takeBack(Pod pod, Node node) {
      taken.put(node, requireNonNull(taken.get(node)).minus(pod.footprint()));
    }
  }
}
