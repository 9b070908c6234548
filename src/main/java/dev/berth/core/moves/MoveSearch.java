package dev.berth.core.moves;

import static java.util.Objects.requireNonNull;

import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pods to move for one asker, without changing anything. Each of the asker's pods in turn
 * gets the node that is cheapest to clear, and then each pod stays that the asker can do without.
 */
final class MoveSearch {
  /** A unit that needs more than this waits for nodes to drain. */
  private static final int MOST_PODS_MOVED = 32;

  private static final int DOMAINS_COMPARED = 4;
  private static final int NODES_COMPARED = 100;
  private static final int SELECTIONS_FOR_A_NODE = 8;
  private static final int MOST_FAILED_TRIALS = 32;

  private record Option(Node node, Selection selection) {}

  private final Ask ask;
  private final ClusterState state;
  private final MoveRules rules;
  private final Predicate<Pod> mayMove;
  private final Destinations destinations;
  // These are filled only as far as the search gets.
  private final Map<Node, List<Pod>> movableOn = new HashMap<>();
  private final Map<Pod, Boolean> hasSomewhereToGo = new HashMap<>();
  private final Map<Resources, List<Node>> roomFor = new HashMap<>();
  private int failedTrials;

  MoveSearch(Ask ask, MoveRules rules, Predicate<Pod> among) {
    this.ask = ask;
    this.rules = rules;
    mayMove = among.and(pod -> rules.allow(pod, ask));
    state = ask.state();
    destinations = new Destinations(ask);
  }

  @Nullable Clearance run() {
    return Within.scopesFor(ask.pods().get(0), state.topology()).stream()
        .flatMap(scope -> Stream.ofNullable(clear(scope)))
        .limit(DOMAINS_COMPARED)
        .min(
            Comparator.comparing(
                clearance -> Selection.of(clearance.victimPods(), ask.now()),
                Selection.CHEAPEST_FIRST))
        .orElse(null);
  }

  private @Nullable Clearance clear(Scope scope) {
    try (Trial trial = state.ledger().trial()) {
      List<Pod> moved = new ArrayList<>();
      for (List<Pod> run : Segments.hardestFirst(ask.placer().hardestFirst(ask.pods()))) {
        Scope domain = Segments.mustChoose(run) ? cheapestDomain(run, scope, moved, trial) : scope;
        if (domain == null || !hold(run, domain, moved, trial)) {
          return null;
        }
      }
      ask.pods().forEach(pod -> trial.setHold(pod, null));
      return withFewest(moved, trial);
    }
  }

  private boolean hold(List<Pod> pods, Scope scope, List<Pod> moved, Trial trial) {
    for (Pod pod : pods) {
      Node free = NodeOrders.of(pod, state).first(scope, fitOf(pod));
      if (free != null) {
        trial.hold(pod, free);
      } else if (!clearCheapest(pod, scope, moved, trial)) {
        return false;
      }
    }
    return true;
  }

  /** A segment's first pod settles its domain, so each domain is tried with all of them. */
  private @Nullable Scope cheapestDomain(List<Pod> run, Scope scope, List<Pod> moved, Trial trial) {
    Map<Scope, Selection> costs = new LinkedHashMap<>();
    for (Iterator<Scope> domains = likeliestDomains(run, scope);
        domains.hasNext() && costs.size() < DOMAINS_COMPARED; ) {
      Scope domain = domains.next();
      List<Pod> all = new ArrayList<>(moved);
      int start = trial.savepoint();
      boolean fits = hold(run, domain, all, trial);
      trial.undoTo(start);
      if (fits && all.size() == moved.size()) {
        return domain;
      }
      if (fits) {
        costs.put(domain, Selection.of(all, ask.now()));
      }
    }
    return costs.entrySet().stream()
        .min(Map.Entry.comparingByValue(Selection.CHEAPEST_FIRST))
        .map(Map.Entry::getKey)
        .orElse(null);
  }

  /** Those with free places for most of the segment come first. */
  private Iterator<Scope> likeliestDomains(List<Pod> run, Scope scope) {
    state.work().spend(2L * scope.nodes().size());
    Pod first = run.get(0);
    Map<Integer, List<List<Node>>> byPlaces = new TreeMap<>(Comparator.reverseOrder());
    for (List<Node> nodes :
        Segments.byDomain(scope.nodes(), requireNonNull(first.segment()).level()).values()) {
      int places =
          nodes.stream()
              .mapToInt(node -> first.footprint().copiesIn(node.roomSoon(), run.size()))
              .sum();
      byPlaces
          .computeIfAbsent(Math.min(places, run.size()), unused -> new ArrayList<>())
          .add(nodes);
    }
    return byPlaces.values().stream()
        .flatMap(List::stream)
        .limit(NODES_COMPARED)
        .map(Scope::of)
        .iterator();
  }

  /** Holds the pod in the trial, and adds its victims to those so far. */
  private boolean clearCheapest(Pod pod, Scope scope, List<Pod> moved, Trial trial) {
    for (Option option : optionsFor(pod, scope)) {
      List<Pod> pods = option.selection().pods();
      if (failedTrials >= MOST_FAILED_TRIALS || moved.size() + pods.size() > MOST_PODS_MOVED) {
        return false;
      }
      if (pods.stream().anyMatch(each -> !hasSomewhereToGo.getOrDefault(each, true))) {
        continue;
      }
      int start = trial.savepoint();
      if (take(pods, trial) && fitOf(pod).test(option.node())) {
        trial.hold(pod, option.node());
        // All afresh, since an earlier victim's room may be on this very node.
        if (destinations.find(Stream.concat(moved.stream(), pods.stream()).toList()) != null) {
          return moved.addAll(pods);
        }
      }
      trial.undoTo(start);
      failedTrials++;
      pods.forEach(each -> hasSomewhereToGo.computeIfAbsent(each, destinations::existFor));
    }
    return false;
  }

  private boolean take(List<Pod> pods, Trial trial) {
    for (Pod pod : pods) {
      if (!state.budgets().allows(pod) || !rules.isReplacedAtOnce(pod)) {
        return false;
      }
      trial.condemn(pod, ask.unit());
    }
    return true;
  }

  /** The cheapest first, of the nodes that lack least. */
  private List<Option> optionsFor(Pod pod, Scope scope) {
    Fit fit = fitOf(pod);
    state.work().spend(scope.nodes().size());
    return scope.nodes().stream()
        .filter(node -> !pod.footprint().fitsIn(node.roomSoon()))
        .filter(node -> pod.footprint().fitsIn(node.roomWhenEmpty()) && !movableOn(node).isEmpty())
        .filter(fit::couldBeClearedOn)
        .sorted(lackingLeastFor(pod))
        .map(node -> optionsOn(node, pod))
        .filter(options -> !options.isEmpty())
        .limit(NODES_COMPARED)
        .flatMap(List::stream)
        .sorted(Comparator.comparing(Option::selection, Selection.CHEAPEST_FIRST))
        .toList();
  }

  private List<Option> optionsOn(Node node, Pod pod) {
    List<Pod> pods = movableOn(node).stream().filter(other -> !other.isVictim()).toList();
    return Selection.freeing(
            pod.footprint().shortfallIn(node.roomSoon()), pods, ask.now(), state.work())
        .stream()
        .limit(SELECTIONS_FOR_A_NODE)
        .map(selection -> new Option(node, selection))
        .toList();
  }

  static Comparator<Node> lackingLeastFor(Pod pod) {
    return Comparator.comparingDouble((Node node) -> shareLacking(pod, node))
        .thenComparing(Node::name);
  }

  private static double shareLacking(Pod pod, Node node) {
    Resources lacking = pod.footprint().shortfallIn(node.roomSoon());
    return lacking.names().stream()
        .mapToDouble(name -> (double) lacking.get(name) / (double) pod.footprint().get(name))
        .max()
        .orElse(0);
  }

  private List<Pod> movableOn(Node node) {
    return movableOn.computeIfAbsent(
        node,
        unused -> {
          state.work().spend(node.boundPods().size() / 2);
          return node.boundPods().stream().filter(mayMove).filter(this::isSmallEnough).toList();
        });
  }

  /** A quick test: some other node has that much room. */
  private boolean isSmallEnough(Pod pod) {
    return roomFor.computeIfAbsent(pod.footprint(), this::twoNodesWithRoomFor).stream()
        .anyMatch(node -> !node.equals(pod.node()));
  }

  private List<Node> twoNodesWithRoomFor(Resources footprint) {
    List<Node> nodes = new ArrayList<>(2);
    for (Iterator<Node> all = state.topology().nodes().iterator();
        all.hasNext() && nodes.size() < 2; ) {
      Node node = all.next();
      state.work().spend(1);
      if (footprint.fitsIn(node.roomSoon())) {
        nodes.add(node);
      }
    }
    return nodes;
  }

  /** The placer has the last word, since it alone knows the rules for a unit as a whole. */
  private @Nullable Clearance withFewest(List<Pod> moved, Trial trial) {
    Clearance best = planWith(moved);
    List<Pod> dearestFirst =
        moved.stream()
            .sorted(Comparator.comparingDouble(pod -> -Selection.workOf(pod, ask.now())))
            .toList();
    for (Pod pod : moved.size() > 1 ? dearestFirst : List.<Pod>of()) {
      int start = trial.savepoint();
      trial.spare(pod);
      Clearance fewer = planWith(moved.stream().filter(Pod::isVictim).toList());
      if (fewer == null) {
        trial.undoTo(start);
      } else {
        best = fewer;
      }
    }
    return best;
  }

  private @Nullable Clearance planWith(List<Pod> moved) {
    Map<Pod, Node> nodes = moved.isEmpty() ? null : ask.placer().place(ask.pods(), ask.context());
    if (nodes == null) {
      return null;
    }
    try (Trial trial = state.ledger().trial()) {
      nodes.forEach(trial::hold);
      Map<Pod, Node> found = destinations.find(moved);
      return found == null ? null : Clearance.byMoving(nodes, found);
    }
  }

  private Fit fitOf(Pod pod) {
    return new Fit(pod, state, ask.context());
  }
}
