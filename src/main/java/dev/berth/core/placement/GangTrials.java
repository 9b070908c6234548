package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.placement.fit.CardinalityRules;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.placement.order.NodeOrder;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.placement.order.Tiers;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Signatures;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tries the pods of one gang in scopes, and keeps count of the work that this takes. */
final class GangTrials {
  /** Roughly in looks at a node. It bounds the search for a better scope, not for a first one. */
  private static final long MOST_WORK = 200_000;

  /** The same bound in {@link Work}, for pods whose every look is costly. */
  private static final long MOST_STEPS = 1_000_000;

  /** In pods times nodes. A smaller placement is quicker to repeat. */
  private static final long WORTH_RESUMING = 50_000;

  private static final String FOUND_BY_SEARCH =
      "a search found this way to fit the gang's pods together";

  private final List<Pod> pods;
  private final long stepsAtStart;
  private final ClusterState state;
  private final FitContext context;
  private final Trial trial;
  private final Choices choices;
  private final Census census;
  private final boolean isSpread;
  private long work;
  // By resuming. They count towards the bound, or each new start would search further than the
  // last.
  private long stepsSaved;
  private int spareTests = Backtracking.SPARE_TESTS;

  GangTrials(List<Pod> pods, ClusterState state, FitContext context, Trial trial, Choices choices) {
    this.pods = pods;
    this.state = state;
    this.context = context;
    this.trial = trial;
    this.choices = choices;
    stepsAtStart = state.work().done();
    census = new Census(pods, state, context);
    isSpread = Tiers.isSpread(pods.get(0), state);
  }

  int podCount() {
    return pods.size();
  }

  boolean hasWorkLeft() {
    return work < MOST_WORK && !isOverdue();
  }

  /** Whether to settle for a scope that is known to hold the pods. */
  boolean isOverdue() {
    return state.work().done() - stepsAtStart + stepsSaved > MOST_STEPS;
  }

  boolean countingSuffices() {
    return census.isExact();
  }

  /** At most how many of the pods the scope takes. */
  int mostIn(Scope scope) {
    work += scope.nodes().size();
    return Math.min(census.mostIn(scope), census.mostTogetherIn(scope));
  }

  /** False means that the scope does not hold the pods. */
  boolean mayHold(Scope scope) {
    return !scope.racks().isEmpty()
        && census.hasEnoughIn(scope)
        && census.mostTogetherIn(scope) == pods.size();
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
    return mayHold(scope)
        && state.work().unlessDeadEnd(() -> keyOf(scope, tests), () -> search(scope, tests));
  }

  private SearchNotes.Key keyOf(Scope scope, int tests) {
    return new SearchNotes.Key(
        !census.involvesPeers() && !pods.get(0).workload().hasCardinality(),
        List.of(Signatures.of(scope.nodes()), context, tests, state.trialSignature()));
  }

  private boolean search(Scope scope, int tests) {
    int start = trial.savepoint();
    if (Segments.anyAmong(pods) ? placeEachSegment(scope) : placeEachOnItsBest(scope, tests)) {
      return true;
    }
    trial.undoTo(start);
    if (census.isExact()) {
      return false;
    }
    state.work().spend(8L * scope.nodes().size());
    List<Node> nodes = NodeOrders.of(pods.get(0), state).sort(scope);
    Board board = new Board(context.horizon()::roomOn, (pod, unused) -> countedFitOf(pod), trial);
    Backtracking.Result result = Backtracking.search(pods, nodes, state.index(), board, tests);
    if (result == Backtracking.Result.PLACED) {
      pods.forEach(pod -> choices.note(pod, requireNonNull(pod.node()), FOUND_BY_SEARCH));
    }
    if (result == Backtracking.Result.GAVE_UP && pods.get(0).workload().hasCardinality()) {
      // A rule that no rack can meet must not cost a whole search in each of them.
      spareTests /= 4;
    }
    SearchNotes.Key key = resumableKeyOf(scope, tests);
    if (result == Backtracking.Result.PLACED && key != null) {
      pods.forEach(pod -> state.work().noteChoice(key, pod, requireNonNull(pod.node())));
    }
    return result == Backtracking.Result.PLACED;
  }

  private SearchNotes.@Nullable Key resumableKeyOf(Scope scope, int tests) {
    long steps = (long) pods.size() * scope.nodes().size() + CardinalityRules.stepsToPlace(pods);
    return steps < WORTH_RESUMING ? null : keyOf(scope, tests);
  }

  private boolean placeEachOnItsBest(Scope scope, int tests) {
    SearchNotes.Key key = resumableKeyOf(scope, tests);
    Map<Pod, Node> earlier = key == null ? Map.of() : state.work().choicesIn(key);
    Pod last = pods.get(pods.size() - 1);
    for (Pod pod : pods) {
      work += scope.nodes().size();
      Node known = earlier.get(pod);
      if (known != null && Fit.ofMember(pod, pod.equals(last), state, context).test(known)) {
        stepsSaved += CardinalityRules.stepsToPlace(pods) / pods.size();
        trial.hold(pod, known);
        choices.note(pod, known, FOUND_BY_SEARCH);
        continue;
      }
      if (!placeOnItsBest(pod, scope)) {
        return false;
      }
      if (key != null) {
        state.work().noteChoice(key, pod, requireNonNull(pod.node()));
      }
    }
    return true;
  }

  private boolean placeOnItsBest(Pod pod, Scope scope) {
    state.work().spend(scope.nodes().size() / 8);
    NodeOrder order = NodeOrders.of(pod, state);
    Node node = order.first(scope, new Fit(pod, state, context));
    if (node == null) {
      return false;
    }
    trial.hold(pod, node);
    if (isSpread) {
      choices.note(pod, node, () -> order.keysFor(node));
    } else {
      choices.noteInRack(pod, node, order);
    }
    return true;
  }

  private boolean placeEachSegment(Scope scope) {
    DomainChoice domains = new DomainChoice(scope, state);
    for (List<Pod> run : Segments.hardestFirst(pods)) {
      work += scope.nodes().size();
      if (!(Segments.mustChoose(run)
          ? placeInOneDomain(run, scope, domains.openTo(run))
          : run.stream().allMatch(pod -> placeOnItsBest(pod, scope)))) {
        return false;
      }
    }
    return true;
  }

  /** Tries the domains in the order of the first pod's nodes. */
  private boolean placeInOneDomain(List<Pod> run, Scope scope, DomainChoice.Open open) {
    Pod first = run.get(0);
    Predicate<Node> usable = open.and(new Fit(first, state, context));
    int start = trial.savepoint();
    while (true) {
      state.work().spend(scope.nodes().size() / 8);
      Node best = NodeOrders.of(first, state).first(scope, usable);
      if (best == null) {
        return false;
      }
      Scope domain = requireNonNull(open.around(best));
      if (run.stream().allMatch(pod -> placeOnItsBest(pod, domain))) {
        return true;
      }
      trial.undoTo(start);
      open.closeAround(best);
    }
  }

  private Predicate<Node> countedFitOf(Pod pod) {
    Fit fit = new Fit(pod, state, context);
    return node -> {
      work++;
      return fit.test(node);
    };
  }
}
