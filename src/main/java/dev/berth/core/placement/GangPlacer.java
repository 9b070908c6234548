package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.FewestDomains.Narrowed;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.placement.order.Need;
import dev.berth.core.placement.order.NodeOrder;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.placement.order.Tiers;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Places all the pods of a gang or none: in the tightest domain that holds them, and there in the
 * fewest domains of each level below.
 */
final class GangPlacer {
  private final ClusterState state;
  private final FitContext context;
  private final Choices choices;
  private final Pod first;
  private final Resources total;
  private final GangTrials trials;
  private final NodeOrder order;
  private final FewestDomains fewest;
  private final List<Level> counted;

  private record Part(int allowed, Domain domain, Domain wider) {}

  /** The scopes of which the gang must stay in one. */
  private static final class Allowed {
    final List<Scope> scopes;
    final Scope all;
    private final Map<Node, Integer> indexes = new HashMap<>();

    Allowed(List<Scope> scopes) {
      this.scopes = scopes;
      if (scopes.size() == 1) {
        all = scopes.get(0);
        return;
      }
      all = Scope.of(scopes.stream().flatMap(scope -> scope.nodes().stream()).toList());
      for (int i = 0; i < scopes.size(); i++) {
        for (Node node : scopes.get(i).nodes()) {
          indexes.put(node, i);
        }
      }
    }

    int indexOf(Node node) {
      return indexes.getOrDefault(node, 0);
    }
  }

  /** The pods that it places are left held in the trial. */
  GangPlacer(List<Pod> pods, ClusterState state, FitContext context, Trial trial, Choices choices) {
    List<Pod> hardestFirst = Backtracking.hardestFirst(pods, state.topology().capacity());
    this.state = state;
    this.context = context;
    this.choices = choices;
    first = hardestFirst.get(0);
    total = Unit.nodeRequestsOf(pods);
    trials = new GangTrials(hardestFirst, state, context, trial, choices);
    order = NodeOrders.of(first, state);
    fewest = new FewestDomains(trials, order, first.workload());
    counted = Tiers.aboveHost(first, state);
  }

  boolean placeInOneOf(List<Scope> scopes, Arrivals arrivals) {
    Allowed allowed = new Allowed(scopes.stream().filter(trials::mayHold).toList());
    if (allowed.scopes.isEmpty()) {
      return false;
    }
    // The rest of a workload that has begun belongs near it, however tight a domain elsewhere is.
    List<Level> levels = first.workload().nodes().isEmpty() ? Tiers.of(first, state) : List.of();
    Set<Domain> spokenFor = racksSpokenFor(arrivals);
    for (int depth = levels.size(); depth > 0; depth--) {
      List<Level> downTo = levels.subList(0, depth);
      if (!spokenFor.isEmpty() && downTo.stream().anyMatch(Level::isRack)) {
        if (placeInOneDomain(allowed, downTo, spokenFor)) {
          return true;
        }
        trials.renewSearch();
      }
      if (placeInOneDomain(allowed, downTo, Set.of())) {
        return true;
      }
    }
    trials.renewSearch();
    choices.noteLevels(node -> keysFor(node, List.of(), counted));
    return placeInBest(allowed.all, node -> allowed.scopes.get(allowed.indexOf(node)), counted);
  }

  /** The racks that would hold the gang only in room that other workloads are about to take. */
  private Set<Domain> racksSpokenFor(Arrivals arrivals) {
    if (NodeOrders.hasOwnPreferences(first)) {
      return Set.of();
    }
    return arrivals.besides(first.workload()).entrySet().stream()
        .filter(rack -> !total.fitsIn(rack.getKey().free().minus(rack.getValue())))
        .map(Map.Entry::getKey)
        .filter(rack -> total.fitsIn(rack.free()))
        .collect(Collectors.toSet());
  }

  /** Tries the domains of the last of these levels. */
  private boolean placeInOneDomain(Allowed allowed, List<Level> downTo, Set<Domain> avoidedRacks) {
    Level level = downTo.get(downTo.size() - 1);
    // This spares a gang that is too large for any host a walk over all the nodes.
    if (level.isHost() && !fitsOnAHost()) {
      return false;
    }
    boolean insideRack = !level.isRack() && downTo.stream().anyMatch(Level::isRack);
    // A rack can reach over several blocks, as that of the nodes with no rack label does.
    Level wider = level.isRack() && downTo.size() > 1 ? downTo.get(downTo.size() - 2) : level;
    Map<Part, Scope> parts = new HashMap<>();
    Function<Node, @Nullable Scope> partOf =
        node -> {
          Domain domain = level.domainOf(node);
          if (!(domain.isLabelled() || level.isRack())
              || (insideRack && isLastResort(node))
              || avoidedRacks.contains(node.rack())) {
            return null;
          }
          return parts.computeIfAbsent(
              new Part(allowed.indexOf(node), domain, wider.domainOf(node)),
              part -> allowed.scopes.get(part.allowed()).in(domain).in(part.wider()));
        };
    List<Level> below = counted.subList(Math.min(downTo.size(), counted.size()), counted.size());
    choices.noteLevels(node -> keysFor(node, downTo, below));
    return placeInBest(allowed.all, partOf, below);
  }

  private boolean fitsOnAHost() {
    Need need = new Need(total);
    return state.topology().racks().stream()
        .anyMatch(rack -> total.fitsIn(rack.free()) && need.fitsInAny(rack.roomOfHosts()));
  }

  /** A domain tighter than a rack is not worth a node that the orders would take last. */
  private boolean isLastResort(Node node) {
    return node.free().hasExtendedMissingFrom(total)
        || !first.constraints().toleratesSoftTaints(node.info());
  }

  /**
   * Of the groups of nodes that hold the pods, takes the one that needs the fewest domains below,
   * and of those the earliest in the order of the first pod's nodes.
   */
  private boolean placeInBest(
      Scope scope, Function<Node, @Nullable Scope> groupOf, List<Level> below) {
    IdentityHashMap<Scope, Boolean> open = new IdentityHashMap<>();
    Fit fit = new Fit(first, state, context);
    Predicate<Node> usable =
        node -> {
          Scope group = groupOf.apply(node);
          return group != null && open.computeIfAbsent(group, trials::mayHold) && fit.test(node);
        };
    int toCompare =
        below.isEmpty() || NodeOrders.hasOwnPreferences(first) ? 1 : FewestDomains.TIES_COMPARED;
    Narrowed best = null;
    while (best == null || (toCompare > 0 && trials.hasWorkLeft())) {
      Node node = order.first(scope, usable);
      if (node == null) {
        break;
      }
      Scope group = requireNonNull(groupOf.apply(node));
      open.put(group, false);
      if (trials.holds(group)) {
        toCompare--;
        List<DecidingKey> keys = order.keysFor(node);
        Narrowed narrowed = fewest.narrow(group, below);
        if (best == null || Narrowed.FEWEST_FIRST.compare(narrowed, best) < 0) {
          best = narrowed;
          choices.noteForGang(narrowed.scope().racks().size() == 1 ? keys : List.of());
        }
      }
    }
    return best != null && trials.placeIn(best.scope());
  }

  /** The rack has a key of its own. */
  private static List<DecidingKey> keysFor(Node node, List<Level> downTo, List<Level> below) {
    List<DecidingKey> keys = new ArrayList<>();
    downTo.stream()
        .filter(level -> level.domainOf(node).isLabelled())
        .reduce((wider, tighter) -> tighter)
        .filter(tightest -> !tightest.isRack())
        .map(tightest -> keyOf(tightest, node, "a gang goes to the tightest domain that holds it"))
        .ifPresent(keys::add);
    for (Level level : below) {
      if (!level.isRack() && level.domainOf(node).isLabelled()) {
        keys.add(keyOf(level, node, "a gang goes to the fewest domains that hold it"));
      }
    }
    return keys;
  }

  private static DecidingKey keyOf(Level level, Node node, String diagnostic) {
    return Choices.key(level.name(), level.domainOf(node), diagnostic);
  }
}
