package dev.berth.core.eviction;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.placement.DomainChoice;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.queue.Queue;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes victims in a trial until an asker's pods are held in a scope. */
final class RoomMaker {
  /** How many nodes with a solution are compared, shared among the asker's pods. */
  private static final int NODES_COMPARED = 100;

  private static final int FEWEST_NODES_COMPARED = 4;

  /** The same for domains, shared among its segments. */
  private static final int DOMAINS_COMPARED = 16;

  // Other pods can rule a node out in ways that only a trial shows, so such trials are bounded.
  private static final int MOST_FAILED_TRIALS = 200;
  private static final int MOST_UNITS_CLEARED = 2_000;

  private final Ask ask;
  private final Candidates candidates;
  private final Trial trial;
  private final VictimSet victims;

  private record Option(Node node, List<Unit> units, Cost cost) {}

  /** What has been learnt of the nodes for pods of one shape. */
  private static final class Tried {
    final Set<Node> hopeless = new HashSet<>();
    // For nodes that have not changed since.
    final Map<Node, Option> options = new HashMap<>();
  }

  RoomMaker(Ask ask, Candidates candidates, Trial trial, VictimSet victims) {
    this.ask = ask;
    this.candidates = candidates;
    this.trial = trial;
    this.victims = victims;
  }

  boolean startWith(Unit unit) {
    return victims.take(unit);
  }

  /** Takes units from anywhere under each queue whose maximum is in the way. */
  boolean relieveMaximum() {
    Resources request = Unit.requestsOf(ask.pods());
    for (Queue queue = ask.blockingQueue(); queue != null; queue = ask.blockingQueue()) {
      Account account = queue.account();
      Resources above = queue.aboveMaximum(ask.plannedIn(account).plus(request), request);
      for (int i = 0; !above.isEmpty(); i++) {
        Unit unit = candidates.unit(i);
        if (unit == null) {
          return false;
        }
        if (unit.anyPod(pod -> pod.countsIn(account))
            && unit.keepsInUse().overlaps(above)
            && victims.take(unit)) {
          above = queue.aboveMaximum(ask.plannedIn(account).plus(request), request);
        }
      }
    }
    return true;
  }

  /** Gives each pod in turn the node that costs least, and holds it there. */
  boolean clearNodeByNode(Scope scope) {
    List<Pod> pods = ask.placer().hardestFirst(ask.pods());
    if (!Segments.anyAmong(pods)) {
      return clearForEach(pods, scope);
    }
    DomainChoice domains = new DomainChoice(scope, ask.state());
    List<List<Pod>> runs = Segments.hardestFirst(pods);
    int toCompare = Math.max(1, DOMAINS_COMPARED / runs.size());
    return runs.stream()
        .allMatch(
            run ->
                Segments.mustChoose(run)
                    ? clearOneDomain(run, scope, domains.openTo(run), toCompare)
                    : clearForEach(run, scope));
  }

  /** Of the domains with free room, and then those with the lowest units, takes the cheapest. */
  private boolean clearOneDomain(
      List<Pod> run, Scope scope, DomainChoice.Open open, int toCompare) {
    Census census = new Census(run, ask.state(), ask.context());
    Set<Scope> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Predicate<Node> isNew = node -> open.test(node) && seen.add(open.around(node));
    ask.state().work().spend(scope.nodes().size());
    List<Node> onePerDomain =
        Stream.concat(
                IntStream.iterate(0, index -> candidates.site(index) != null, index -> index + 1)
                    .mapToObj(index -> requireNonNull(candidates.site(index)).node()),
                scope.nodes().stream())
            .filter(isNew)
            .toList();
    Map<Boolean, List<Node>> isFree =
        onePerDomain.stream()
            .collect(
                Collectors.partitioningBy(
                    node -> census.hasEnoughIn(requireNonNull(open.around(node)))));
    Scope best = null;
    Cost least = null;
    int compared = 0;
    for (Node node :
        Stream.of(true, false)
            .flatMap(free -> requireNonNull(isFree.get(free)).stream())
            .toList()) {
      Scope domain = requireNonNull(open.around(node));
      int start = trial.savepoint();
      int mark = victims.mark();
      List<Unit> units = clearForEach(run, domain) ? victims.since(mark) : null;
      if (units != null && (units.isEmpty() || toCompare == 1)) {
        return true;
      }
      trial.undoTo(start);
      if (units == null) {
        open.closeAround(node);
        continue;
      }
      Cost cost = Cost.of(units, ask);
      if (least == null || cost.compareTo(least) < 0) {
        best = domain;
        least = cost;
      }
      if (++compared == toCompare) {
        break;
      }
    }
    return best != null && clearForEach(run, best);
  }

  private boolean clearForEach(List<Pod> pods, Scope scope) {
    Map<Shape, Tried> tried = new HashMap<>();
    for (Pod pod : pods) {
      Node node = NodeOrders.of(pod, ask.state()).first(scope, fitOf(pod));
      int mark = victims.mark();
      if (node == null) {
        node =
            clearCheapest(
                pod,
                scope,
                tried.computeIfAbsent(Shape.of(pod, ask.state().index()), shape -> new Tried()));
      }
      if (node == null) {
        return false;
      }
      trial.hold(pod, node);
      List<Node> changed = new ArrayList<>(List.of(node));
      victims.since(mark).forEach(unit -> changed.addAll(victims.nodesOf(unit)));
      tried.values().forEach(ofShape -> changed.forEach(ofShape.options::remove));
    }
    return true;
  }

  private @Nullable Node clearCheapest(Pod pod, Scope scope, Tried tried) {
    boolean remembers = !tried.options.isEmpty();
    Option best = cheapestNode(pod, scope, tried);
    int start = trial.savepoint();
    if (best == null
        || (victims.takeAll(best.units()) && (!remembers || fitOf(pod).test(best.node())))) {
      return best == null ? null : best.node();
    }
    // The victims taken since an option was found may have used up a budget, or an excess.
    trial.undoTo(start);
    tried.options.clear();
    return remembers ? clearCheapest(pod, scope, tried) : null;
  }

  /**
   * Takes the lowest candidates wholesale, places the pods and gives back what those nodes do not
   * need. This finds room where the pods get in one another's way, or where a pod on another node
   * is the obstacle.
   */
  boolean clearEverything() {
    int index = 0;
    for (Unit unit = candidates.unit(index);
        unit != null && index < MOST_UNITS_CLEARED;
        unit = candidates.unit(++index)) {
      victims.take(unit);
    }
    return placeInWhatIsTaken();
  }

  boolean clearJust(Unit first, Unit second) {
    return victims.take(first) && victims.take(second) && placeInWhatIsTaken();
  }

  private boolean placeInWhatIsTaken() {
    Map<Pod, Node> nodes =
        ask.blockingQueue() == null ? ask.placer().place(ask.pods(), ask.context()) : null;
    if (nodes == null) {
      return false;
    }
    victims.trim(victims.units(), () -> ask.blockingQueue() == null && fitsOn(nodes), node -> {});
    nodes.forEach(trial::hold);
    return true;
  }

  private boolean fitsOn(Map<Pod, Node> nodes) {
    int start = trial.savepoint();
    // A hold that is given back may tie the asker's workload to another domain.
    boolean fits = Within.allows(ask.pods().get(0), nodes.values(), ask.state());
    for (Iterator<Pod> pods = ask.placer().hardestFirst(ask.pods()).iterator();
        fits && pods.hasNext(); ) {
      Pod pod = pods.next();
      Node node = requireNonNull(nodes.get(pod));
      fits = fitOf(pod).test(node);
      trial.hold(pod, node);
    }
    trial.undoTo(start);
    return fits;
  }

  private @Nullable Option cheapestNode(Pod pod, Scope scope, Tried tried) {
    Fit fit = fitOf(pod);
    int toCompare = Math.max(FEWEST_NODES_COMPARED, NODES_COMPARED / ask.pods().size());
    int trialsLeft = fit.dependsOnNeighbours() ? MOST_FAILED_TRIALS : Integer.MAX_VALUE;
    Option best = null;
    int index = 0;
    for (Candidates.Site site = candidates.site(index);
        site != null && toCompare > 0 && trialsLeft > 0;
        site = candidates.site(++index)) {
      if (best != null && best.cost().beatsAllFrom(site.lowestRank())) {
        break;
      }
      Node node = site.node();
      ask.state().work().spend(1);
      if (tried.hopeless.contains(node)
          || !scope.nodes().contains(node)
          || !fit.couldBeClearedOn(node)) {
        continue;
      }
      Option option =
          fit.dependsOnNeighbours()
              ? clear(pod, node, true)
              : tried.options.computeIfAbsent(
                  node,
                  unused ->
                      clear(
                          pod,
                          node,
                          fit.isKeptOffByIsolation(node)
                              || fit.lacksAttachmentsOn(node)
                              || fit.lacksDevicesOn(node)
                              || fit.mayNeedSharersGoneFrom(node)));
      if (option == null) {
        tried.hopeless.add(node);
        trialsLeft--;
      } else {
        toCompare--;
        best = best == null || option.cost().compareTo(best.cost()) < 0 ? option : best;
      }
    }
    return best;
  }

  /** A quick test, true unless the pod would not fit were all that ranks below it gone. */
  private boolean mayBeCleared(Pod pod, Node node) {
    Resources most = node.roomSoon();
    for (Set<Pod> pods : List.of(node.heldPods(), node.boundPods())) {
      for (Pod other : pods) {
        if (other.hasUnit() && other.unit().rank() > ask.unit().rank()) {
          if (other.unit().isGang()) {
            return true;
          }
          most = most.plus(other.footprint());
        }
      }
    }
    return pod.footprint().fitsIn(most);
  }

  private @Nullable Option clear(Pod pod, Node node, boolean anyMayHelp) {
    ask.state().work().spend(8 + 4L * node.boundPods().size());
    if (!mayBeCleared(pod, node)) {
      return null;
    }
    List<Unit> units =
        Stream.concat(node.heldPods().stream(), node.boundPods().stream())
            .filter(other -> other.hasUnit() && !other.isVictim())
            .map(Pod::unit)
            .distinct()
            .filter(victims::isCandidate)
            .sorted(
                Comparator.comparing((Unit unit) -> unit.anyPod(Pod::isBound))
                    .thenComparing(Comparator.comparingInt(Unit::rank).reversed()))
            .toList();
    Resources most =
        units.stream()
            .map(unit -> footprintOn(node, unit))
            .reduce(node.roomSoon(), Resources::plus);
    // A gang takes its extras along, and they need not be candidates themselves.
    if (!pod.footprint().fitsIn(most) && units.stream().noneMatch(Unit::isGang)) {
      return null;
    }
    int refusals = ask.obstacles().refusals();
    Option option = tryInOrder(pod, node, units, anyMayHelp);
    if (option == null && ask.obstacles().refusals() > refusals) {
      // A small victim may have used up a budget, or an excess, that a larger one needed.
      Resources lacking = pod.footprint().shortfallIn(node.roomSoon());
      Comparator<Unit> mostHelpFirst =
          Comparator.comparingDouble(unit -> -shareOf(lacking, footprintOn(node, unit)));
      option = tryInOrder(pod, node, units.stream().sorted(mostHelpFirst).toList(), anyMayHelp);
    }
    return option == null ? null : orWithoutSharers(option, pod, units, anyMayHelp);
  }

  /** A shared claim frees its devices only with all its pods, so higher units may be far fewer. */
  private Option orWithoutSharers(Option option, Pod pod, List<Unit> units, boolean anyMayHelp) {
    if (option.units().stream().allMatch(unit -> unit.sharedClaims().isEmpty())) {
      return option;
    }
    List<Unit> others = units.stream().filter(unit -> unit.sharedClaims().isEmpty()).toList();
    Option other = tryInOrder(pod, option.node(), others, anyMayHelp);
    return other != null && other.cost().compareTo(option.cost()) < 0 ? other : option;
  }

  private @Nullable Option tryInOrder(Pod pod, Node node, List<Unit> units, boolean anyMayHelp) {
    int start = trial.savepoint();
    int mark = victims.mark();
    BooleanSupplier fits = () -> pod.footprint().fitsIn(node.roomSoon()) && fitOf(pod).test(node);
    Option option = null;
    for (Unit unit : units) {
      boolean helps =
          anyMayHelp
              || unit.isGang()
              || footprintOn(node, unit).overlaps(pod.footprint().shortfallIn(node.roomSoon()));
      if (helps && victims.take(unit) && fits.getAsBoolean()) {
        victims.trim(victims.since(mark), fits, changed -> {});
        option = new Option(node, victims.since(mark), Cost.of(victims.since(mark), ask));
        break;
      }
    }
    trial.undoTo(start);
    return option;
  }

  private static Resources footprintOn(Node node, Unit unit) {
    return unit.pods().stream()
        .filter(pod -> node.equals(pod.node()))
        .map(Pod::footprint)
        .reduce(Resources.NONE, Resources::plus);
  }

  private static double shareOf(Resources lacking, Resources freed) {
    return lacking.names().stream()
        .mapToDouble(name -> Math.min(1, (double) freed.get(name) / (double) lacking.get(name)))
        .sum();
  }

  private Fit fitOf(Pod pod) {
    return new Fit(pod, ask.state(), ask.context());
  }
}
