package dev.berth.core.placement;

import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Finds nodes for pods that differ or that constrain one another, within a bound on the work. */
final class Backtracking {
  static final int SPARE_TESTS = 50_000;
  private static final int PEERS_PER_TEST = 16;

  /** However costly its tests are, a search takes no more steps after its first dead end. */
  private static final long MOST_STEPS_BACK = 200_000;

  enum Result {
    PLACED,
    IMPOSSIBLE,
    GAVE_UP
  }

  private Backtracking() {}

  /** Leaves the pods on the board only if the result is {@code PLACED}. */
  static Result search(List<Pod> pods, List<Node> nodes, PodIndex index, Board board) {
    return search(pods, nodes, index, board, SPARE_TESTS);
  }

  /** {@code spareTests} come on top of one test of each node for each pod. */
  static Result search(
      List<Pod> given, List<Node> nodes, PodIndex index, Board board, int spareTests) {
    Work work = index.work();
    if (Displacement.rulesOut(given, nodes.stream().map(board::roomOn).toList(), work)) {
      return Result.IMPOSSIBLE;
    }
    List<Pod> pods = mostConstrainedFirst(given, nodes, index, board);
    // A step under a cardinality rule reads the whole workload.
    Workload workload = pods.get(0).workload();
    int stepCost = 1 + (workload.hasCardinality() ? workload.pods().size() / PEERS_PER_TEST : 0);
    long testsLeft = spareTests + (long) pods.size() * (nodes.size() + stepCost - 1);
    List<Shape> shapes = pods.stream().map(pod -> Shape.of(pod, index)).toList();
    int[] chosen = new int[pods.size()];
    int depth = 0;
    int from = 0;
    long giveUpAt = Long.MAX_VALUE;
    while (depth < pods.size()) {
      Pod pod = pods.get(depth);
      Predicate<Node> fit = testsLeft > 0 ? board.fitOf(pod) : node -> false;
      int next = testsLeft > 0 ? from : nodes.size();
      while (next < nodes.size() && !fit.test(nodes.get(next))) {
        next++;
      }
      testsLeft -= next - from + stepCost;
      if (next < nodes.size()) {
        board.put(pod, nodes.get(next));
        chosen[depth++] = next;
        // Swapping two pods of one shape changes nothing, unless the order of arrival matters.
        boolean twin =
            depth < pods.size()
                && shapes.get(depth).equals(shapes.get(depth - 1))
                && Objects.equals(pods.get(depth).segment(), pod.segment())
                && pod.constraints().spread().isEmpty();
        from = twin ? next : 0;
      } else if (depth == 0) {
        return testsLeft > 0 ? Result.IMPOSSIBLE : Result.GAVE_UP;
      } else {
        giveUpAt = Math.min(giveUpAt, work.done() + MOST_STEPS_BACK);
        testsLeft = work.done() < giveUpAt ? testsLeft : 0;
        depth--;
        board.takeBack(pods.get(depth));
        from = chosen[depth] + 1;
      }
    }
    return Result.PLACED;
  }

  /**
   * Like pods together, and first those that the fewest nodes take. Affinity and spread are judged
   * in the order of arrival, so pods that have them keep theirs.
   */
  private static List<Pod> mostConstrainedFirst(
      List<Pod> pods, List<Node> nodes, PodIndex index, Board board) {
    Collection<List<Pod>> groups = Shape.group(pods, index).values();
    if (groups.size() == 1
        || pods.stream()
            .map(Pod::constraints)
            .anyMatch(own -> !own.affinity().isEmpty() || !own.spread().isEmpty())) {
      return pods;
    }
    SortedMap<Long, List<Pod>> byChoice = new TreeMap<>();
    for (List<Pod> group : groups) {
      long choice = nodes.stream().filter(board.fitOf(group.get(0))).count();
      byChoice.computeIfAbsent(choice, unused -> new ArrayList<>()).addAll(group);
    }
    return byChoice.values().stream().flatMap(List::stream).toList();
  }

  /** The order to place pods in: those that follow others last, and otherwise the largest first. */
  static List<Pod> hardestFirst(List<Pod> pods, Resources capacity) {
    if (pods.size() == 1) {
      return pods;
    }
    Map<Resources, Double> sizes = new HashMap<>();
    ToDoubleFunction<Pod> size =
        pod ->
            sizes.computeIfAbsent(
                pod.requests(),
                request ->
                    request.names().stream()
                        .mapToDouble(
                            name ->
                                (double) request.get(name)
                                    / (double) Math.max(1, capacity.get(name)))
                        .max()
                        .orElse(0));
    return pods.stream()
        .sorted(
            Comparator.comparing((Pod pod) -> !pod.constraints().affinity().isEmpty())
                .thenComparing(Comparator.comparingDouble(size).reversed()))
        .toList();
  }
}
