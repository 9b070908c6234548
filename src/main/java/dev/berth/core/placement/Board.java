package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pods that a search has put on nodes so far. */
final class Board {
  private final Function<Node, Resources> room;
  private final BiFunction<Pod, Board, Predicate<Node>> fit;
  private final @Nullable Trial trial;
  private final Map<Node, List<Pod>> placed = new HashMap<>();
  private final Map<Pod, Node> nodes = new HashMap<>();

  /**
   * @param room what a node has with none of the pods on it
   * @param trial if given, the pods are also held in it, so that a {@link Fit} sees them
   */
  Board(
      Function<Node, Resources> room,
      BiFunction<Pod, Board, Predicate<Node>> fit,
      @Nullable Trial trial) {
    this.room = room;
    this.fit = fit;
    this.trial = trial;
  }

  Predicate<Node> fitOf(Pod pod) {
    return fit.apply(pod, this);
  }

  List<Pod> podsOn(Node node) {
    return placed.getOrDefault(node, List.of());
  }

  @Nullable Node nodeOf(Pod pod) {
    return nodes.get(pod);
  }

  /** For a board without a trial, or an empty one. */
  Resources roomOn(Node node) {
    Resources left = room.apply(node);
    for (Pod pod : podsOn(node)) {
      left = left.minus(pod.footprint());
    }
    return left;
  }

  void put(Pod pod, Node node) {
    placed.computeIfAbsent(node, unused -> new ArrayList<>()).add(pod);
    nodes.put(pod, node);
    if (trial != null) {
      trial.hold(pod, node);
    }
  }

  /** Undoes the last {@link #put}, which was of this pod. */
  void takeBack(Pod pod) {
    podsOn(requireNonNull(nodes.remove(pod))).remove(pod);
    if (trial != null) {
      trial.undoTo(trial.savepoint() - 1);
    }
  }
}
