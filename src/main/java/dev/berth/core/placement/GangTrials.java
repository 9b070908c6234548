package dev.berth.core.placement;

import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Trial;
import java.util.List;
import java.util.function.Predicate;

/** Tries the pods of one gang in scopes, and keeps count of the work that this takes. */
final class GangTrials {
  /** Roughly in looks at a node. It bounds the search for a better scope, not for a first one. */
  private static final long MOST_WORK = 200_000;

  private final List<Pod> pods;
  private final ClusterState state;
  private final Horizon horizon;
  private final Trial trial;
  private final Choices choices;
  private final Census census;
  private final boolean isSpread;
  private long work;
  private int spareTests = Backtracking.SPARE_TESTS;

  GangTrials(List<Pod> pods, ClusterState state, Horizon horizon, Trial trial, Choices choices) {
    this.pods = pods;
    this.state = state;
    this.horizon = horizon;
    this.trial = trial;
    this.choices = choices;
    census = new Census(pods, state, horizon);
    isSpread = Tiers.isSpread(pods.get(0), state);
  }

  int podCount() {
    return pods.size();
  }

  boolean hasWorkLeft() {
    return work < MOST_WORK;
  }

  boolean countingSuffices() {
    return census.isExact();
  }

  /** At most how many of the pods the scope takes. */
  int mostIn(Scope scope) {
    work += scope.nodes().size();
    return census.mostIn(scope);
  }

  /** False means that the scope does not hold the pods. */
  boolean mayHold(Scope scope) {
    return !scope.racks().isEmpty() && census.hasEnoughIn(scope);
  }

  /** Whether the pods fit in the scope. None is left held. */
  boolean holds(Scope scope) {
    work += scope.nodes().size() + 1;
    if (census.isExact()) {
      return mayHold(scope);
    }
    int start = trial.savepoint();
    boolean holds = placeIn(scope, spareTests);
    trial.undoTo(start);
    return holds;
  }

  /** Lets the next search go as far as the first did. */
  void renewSearch() {
    spareTests = Backtracking.SPARE_TESTS;
  }

  /** Holds every pod in the trial, or none. */
  boolean placeIn(Scope scope) {
    return placeIn(scope, Backtracking.SPARE_TESTS);
  }

  private boolean placeIn(Scope scope, int tests) {
    if (!mayHold(scope)) {
      return false;
    }
    int start = trial.savepoint();
    if (placeEachOnItsBest(scope)) {
      return true;
    }
    trial.undoTo(start);
    if (census.isExact()) {
      return false;
    }
    List<Node> nodes = NodeOrders.of(pods.get(0), state).sort(scope);
    Backtracking.Result result =
        Backtracking.search(pods, nodes, state.index(), new Board(), tests);
    if (result == Backtracking.Result.GAVE_UP && pods.get(0).workload().hasCardinality()) {
      // A rule that no rack can meet must not cost a whole search in each of them.
      spareTests /= 4;
    }
    return result == Backtracking.Result.PLACED;
  }

  private boolean placeEachOnItsBest(Scope scope) {
    for (Pod pod : pods) {
      work += scope.nodes().size();
      NodeOrder order = NodeOrders.of(pod, state);
      Node node = order.first(scope, new Fit(pod, state, horizon));
      if (node == null) {
        return false;
      }
      trial.hold(pod, node);
      if (isSpread) {
        choices.note(pod, node, () -> order.keysFor(node));
      } else {
        choices.noteInRack(pod, node, order);
      }
    }
    return true;
  }

  private final class Board implements Backtracking.Board {
    @Override
    public Predicate<Node> fitOf(Pod pod) {
      Fit fit = new Fit(pod, state, horizon);
      return node -> {
        work++;
        return fit.test(node);
      };
    }

    @Override
    public void put(Pod pod, Node node) {
      choices.note(pod, node, "a search found this way to fit the gang's pods together");
      trial.hold(pod, node);
    }

    @Override
    public void takeBack(Pod pod, Node node) {
      trial.undoTo(trial.savepoint() - 1);
    }
  }
}
