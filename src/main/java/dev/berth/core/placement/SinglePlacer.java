package dev.berth.core.placement;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.placement.order.NodeOrder;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.placement.order.Tiers;
import dev.berth.core.segments.Home;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses the node for one pod, with an eye on the pods of its workload that are still to come. */
final class SinglePlacer {
  /** Stands in for the size of a labelled workload whose controllers give none. */
  private static final int UNKNOWN_SIZE = 1 << 20;

  private final Pod pod;
  private final ClusterState state;
  private final Fit fit;
  private final NodeOrder order;
  private final Arrivals arrivals;
  private final Placement placement;
  // What narrowed the racks down before the order was asked.
  private @Nullable String narrowedBy;
  private @Nullable Level sharedWithGang;

  SinglePlacer(Pod pod, ClusterState state, FitContext context, Arrivals arrivals) {
    this.pod = pod;
    this.state = state;
    this.arrivals = arrivals;
    fit = new Fit(pod, state, context);
    order = NodeOrders.of(pod, state);
    placement = NodeOrders.placementOf(pod, state.policy());
  }

  /** The first pod of a segment leaves room for the rest, if any domain has that. */
  @Nullable Node placeIn(Scope scope) {
    Segment segment = pod.segment();
    if (segment != null && segment.size() > 1 && Home.isOpenFor(pod)) {
      state.work().spend(2L * scope.nodes().size());
      List<Node> roomy =
          Segments.byDomain(scope.nodes(), segment.level()).values().stream()
              .filter(
                  domain -> Census.copies(fit, Scope.of(domain), segment.size()) == segment.size())
              .flatMap(List::stream)
              .toList();
      Node node = roomy.isEmpty() ? null : bestIn(Scope.of(roomy));
      if (node != null) {
        return node;
      }
    }
    return bestIn(scope);
  }

  private @Nullable Node bestIn(Scope scope) {
    Node near = nearItsGang(scope);
    if (near != null) {
      return near;
    }
    Node best = order.first(scope, fit);
    int toCome = podsToCome();
    if (best == null
        || toCome <= 1
        || NodeOrders.keepsApart(pod, state.policy())
        || NodeOrders.hasOwnPreferences(pod)
        || pod.workload().placedIn(best.rack()) > 0) {
      return best;
    }
    Map<Domain, Resources> promised = arrivals.besides(pod.workload());
    ToIntFunction<Domain> bound =
        rack ->
            pod.nodeRequests()
                .copiesIn(rack.free().minus(promised.getOrDefault(rack, Resources.NONE)), toCome);
    Map<Domain, Integer> counts = new HashMap<>();
    ToIntFunction<Domain> takes =
        rack ->
            counts.computeIfAbsent(
                rack, unused -> Census.copies(fit, scope.in(rack), bound.applyAsInt(rack)));
    if (takes.applyAsInt(best.rack()) == toCome) {
      return best;
    }
    int most = mostIn(scope.racks(), bound, takes);
    Node roomier =
        order.first(
            scope,
            node ->
                bound.applyAsInt(node.rack()) >= most
                    && takes.applyAsInt(node.rack()) == most
                    && fit.test(node));
    if (roomier == null) {
      return best;
    }
    narrowedBy = "no rack has room for more of the workload's pods that are still to come";
    return roomier;
  }

  /** Counting node by node is dear, so it is done only where the rack's sums allow a new best. */
  private static int mostIn(
      List<Domain> racks, ToIntFunction<Domain> bound, ToIntFunction<Domain> takes) {
    int most = 0;
    for (Domain rack : racks) {
      if (bound.applyAsInt(rack) > most) {
        most = Math.max(most, takes.applyAsInt(rack));
      }
    }
    return most;
  }

  /** The best node in the tightest domain that has both room and pods of its workload's gang. */
  private @Nullable Node nearItsGang(Scope scope) {
    if (pod.workload().gang() == null || NodeOrders.hasOwnPreferences(pod)) {
      return null;
    }
    List<Level> levels = Tiers.aboveHost(pod, state);
    // The orders see to the rack by themselves.
    for (int i = levels.size() > 1 ? levels.size() - 1 : -1; i >= 0; i--) {
      Level level = levels.get(i);
      Set<Domain> home =
          pod.workload().nodes().stream()
              .map(level::domainOf)
              .filter(Domain::isLabelled)
              .collect(Collectors.toSet());
      Node found =
          home.isEmpty()
              ? null
              : order.first(scope, node -> home.contains(level.domainOf(node)) && fit.test(node));
      if (found != null) {
        sharedWithGang = level.isRack() ? null : level;
        return found;
      }
    }
    return null;
  }

  /** The best of several domains, preferring one that takes the rest of the workload too. */
  @Nullable Node placeInOneOf(List<Scope> scopes) {
    // There is no leaving the domain later, so a workload of unknown size takes the roomiest.
    int toCome =
        pod.workload().key().isFromLabel() && pod.workload().expectedPods() == 0
            ? UNKNOWN_SIZE
            : podsToCome();
    SortedMap<Integer, List<Node>> byRoom = new TreeMap<>(Comparator.reverseOrder());
    scopes.forEach(
        scope ->
            byRoom
                .computeIfAbsent(Census.copies(fit, scope, toCome), room -> new ArrayList<>())
                .addAll(scope.nodes()));
    narrowedBy =
        "of the domains that " + Keys.WITHIN + " allows, its own takes most of the workload";
    return byRoom.values().stream()
        .map(nodes -> order.first(Scope.of(nodes), fit))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** What chose the node that it has just found. */
  List<DecidingKey> keysFor(Node node) {
    if (sharedWithGang != null) {
      return Choices.ahead(
          Choices.key(
              sharedWithGang.name(),
              sharedWithGang.domainOf(node),
              "it is the tightest domain of the gang that has room"),
          order.keysFor(node));
    }
    return narrowedBy == null
        ? order.keysFor(node)
        : Choices.ahead(Choices.key("room in rack", node.rack(), narrowedBy), order.keysFor(node));
  }

  private int podsToCome() {
    Workload workload = pod.workload();
    // Storm's orders start in the roomiest rack of their own accord. Best fit needs telling.
    if (workload.expectedPods() == 0
        && workload.key().isFromLabel()
        && placement == Placement.PACK) {
      return UNKNOWN_SIZE;
    }
    return Math.max(
        1,
        Math.max(Arrivals.stillToPlace(workload), workload.waitingPods() - workload.placedPods()));
  }
}
