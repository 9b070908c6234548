package dev.berth.core.devices;

import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plays through what kube-scheduler will allocate to the pods that have a node, and to one more. It
 * gives each pod the first devices that are free, so the order in which they come matters.
 */
final class Allocations {
  /** When a pod is taken to get its devices. */
  enum Turn {
    /** Before any other that is held, from the devices that are free now. */
    FIRST,
    /** From the devices that are free now. */
    READY,
    /** Once the leaving pods' claims are deallocated. */
    LATER
  }

  private record Entrant(Pod pod, Node node, List<Need> needs, long sequence) {}

  private final Inventory inventory;
  private final Steps steps;
  private final Entrant own;
  private final List<Entrant> held = new ArrayList<>();
  private final Usage now = new Usage();
  private final Usage soon = new Usage();
  private final Map<ResourceClaim.Id, List<DeviceSearch.Pick>> inFlight = new HashMap<>();
  private @Nullable DeviceObstacle obstacle;
  private List<List<DeviceSearch.Pick>> ownPicks = List.of();

  /** {@code others} are the further nodes whose pods may want the same devices. */
  Allocations(
      Pod pod,
      Node node,
      Collection<Node> others,
      Inventory inventory,
      Claims claims,
      Steps steps) {
    this.inventory = inventory;
    this.steps = steps;
    own = entrantOf(pod, node);
    Set<Node> nodes = new LinkedHashSet<>(List.of(node));
    nodes.addAll(others);
    nodes.stream()
        .flatMap(each -> inventory.siteOf(each).pools.stream())
        .distinct()
        .forEach(pool -> count(pool, claims));
    for (Node each : nodes) {
      steps.spend(4 + (each.boundPods().size() + each.heldPods().size()) / 4);
      for (Set<Pod> pods : List.of(each.boundPods(), each.heldPods())) {
        for (Pod other : pods) {
          if (!other.demand().needs().isEmpty() && !other.equals(pod)) {
            enter(entrantOf(other, each), claims);
          }
        }
      }
    }
  }

  private static Entrant entrantOf(Pod pod, Node node) {
    Hold hold = pod.hold();
    return new Entrant(
        pod,
        node,
        needsOn(pod, node),
        hold != null && hold.node().equals(node) ? hold.sequence() : Long.MAX_VALUE);
  }

  static List<Need> needsOn(Pod pod, Node node) {
    List<Need> all = pod.demand().needs();
    return all.isEmpty() || !all.get(0).plain()
        ? all
        : all.stream()
            .filter(need -> !need.plain() || !DemandOf.hasPlugin(node, need.name()))
            .toList();
  }

  private void count(Pool pool, Claims claims) {
    for (List<Claims.Holding> holdings : claims.holdingsIn(pool.id)) {
      for (Claims.Holding holding : holdings) {
        steps.spend(2 + holding.claim().consumers().size() / 4);
        Listed device = pool.device(holding.result().device().name());
        if (device != null) {
          Usage.Use use = new Usage.Use(device, shareOf(holding.result(), device));
          now.add(use);
          if (own.pod().demand().allocated().contains(holding.claim().id())
              || !claims.isLeaving(holding.claim())) {
            soon.add(use);
          }
        }
      }
    }
  }

  private static @Nullable Map<Counter, Long> shareOf(ResourceClaim.Result result, Listed device) {
    Map<String, Long> amounts = result.share();
    return amounts == null
        ? null
        : device.meters.entrySet().stream()
            .collect(
                Collectors.toMap(Map.Entry::getValue, it -> amounts.getOrDefault(it.getKey(), 0L)));
  }

  /**
   * A pod that filter has passed has its devices already, though the watch may not show that yet.
   */
  private void enter(Entrant entrant, Claims claims) {
    Pod pod = entrant.pod();
    if (!pod.isBound() && !pod.hasReached(Hold.Stage.PASSED)) {
      held.add(entrant);
      return;
    }
    List<Need> open =
        entrant.needs().stream().filter(need -> !inFlight.containsKey(need.sharedAs())).toList();
    List<List<DeviceSearch.Pick>> found = allocate(entrant, null, now, inFlight);
    for (int i = 0; found != null && i < open.size(); i++) {
      if (!pod.willBeGone() || isKeptByASharer(open.get(i), claims)) {
        found.get(i).stream()
            .filter(pick -> !pick.alternative().adminAccess())
            .forEach(pick -> soon.add(pick.use()));
      }
    }
  }

  private boolean isKeptByASharer(Need need, Claims claims) {
    ResourceClaim.Id claim = need.sharedAs();
    return claim != null
        && (claims.usersOf(claim).contains(own.pod())
            || claims.placedUsersOf(claim).stream().anyMatch(user -> !user.willBeGone()));
  }

  boolean anyOtherHeld() {
    return !held.isEmpty();
  }

  /**
   * Whether so many pods like this one, and every pod that is held, get their devices in some order
   * that filter can see to: that of their holds, or with those first that have the least choice.
   */
  boolean succeed(int copies, Function<Pod, Turn> turnOf, @Nullable String firstSlice) {
    List<Entrant> line = new ArrayList<>(held);
    line.addAll(Collections.nCopies(copies, own));
    Comparator<Entrant> byTurn = Comparator.comparing(entrant -> turnOf.apply(entrant.pod()));
    line.sort(byTurn.thenComparingLong(Entrant::sequence));
    if (succeedInOrder(line, turnOf, firstSlice)) {
      return true;
    }
    if (held.stream()
        .allMatch(other -> other.needs().equals(own.needs()) && other.node().equals(own.node()))) {
      return false;
    }
    line.sort(byTurn.thenComparingLong(this::choiceOf));
    return succeedInOrder(line, turnOf, firstSlice);
  }

  private long choiceOf(Entrant entrant) {
    Site site = inventory.siteOf(entrant.node());
    return entrant.needs().stream()
        .flatMap(need -> need.spec().alternatives())
        .mapToLong(
            it -> it.count() == ClaimSpec.ALL ? 0 : site.candidatesFor(it).size() - it.count())
        .sum();
  }

  private boolean succeedInOrder(
      List<Entrant> line, Function<Pod, Turn> turnOf, @Nullable String firstSlice) {
    Usage usage = new Usage();
    Map<ResourceClaim.Id, List<DeviceSearch.Pick>> granted = new HashMap<>(inFlight);
    for (Entrant entrant : line) {
      boolean isOwn = entrant.pod().equals(own.pod());
      usage.restOn(turnOf.apply(entrant.pod()) == Turn.LATER ? soon : now);
      List<List<DeviceSearch.Pick>> found =
          allocate(entrant, isOwn ? firstSlice : null, usage, granted);
      if (found == null) {
        return false;
      }
      ownPicks = isOwn ? found : ownPicks;
    }
    return true;
  }

  /** For each of its needs that no earlier pod has met; null if there are too few. */
  private @Nullable List<List<DeviceSearch.Pick>> allocate(
      Entrant entrant,
      @Nullable String firstSlice,
      Usage usage,
      Map<ResourceClaim.Id, List<DeviceSearch.Pick>> granted) {
    List<Need> open = new ArrayList<>();
    for (Need need : entrant.needs()) {
      List<DeviceSearch.Pick> earlier = granted.get(need.sharedAs());
      if (earlier == null) {
        open.add(need);
      } else if (!earlier.stream()
          .allMatch(pick -> pick.use().device().device.isInReachOf(entrant.node().info()))) {
        return blame(entrant, DeviceObstacle.of(DeviceObstacle.Kind.ELSEWHERE, need));
      }
    }
    DeviceSearch search =
        new DeviceSearch(open, inventory.siteOf(entrant.node()), firstSlice, usage, steps);
    if (!search.run()) {
      return blame(entrant, search.obstacle(DeviceObstacle.Kind.IN_USE));
    }
    for (int i = 0; i < open.size(); i++) {
      ResourceClaim.Id claim = open.get(i).sharedAs();
      if (claim != null) {
        granted.put(claim, search.picks().get(i));
      }
    }
    return search.picks();
  }

  private @Nullable List<List<DeviceSearch.Pick>> blame(Entrant entrant, DeviceObstacle found) {
    obstacle = entrant.pod().equals(own.pod()) ? found : obstacle;
    return null;
  }

  /** After they have not succeeded. */
  DeviceObstacle obstacle() {
    if (obstacle != null) {
      return obstacle;
    }
    return own.needs().isEmpty()
        ? DeviceObstacle.of(
            DeviceObstacle.Kind.IN_USE, "claim " + own.pod().demand().allocated().get(0).name())
        : DeviceObstacle.of(DeviceObstacle.Kind.IN_USE, own.needs().get(0));
  }

  /** After they have. */
  List<List<DeviceSearch.Pick>> ownPicks() {
    return ownPicks;
  }

  /**
   * The slices that kube-scheduler might start with for this pod, unless no held pod has less
   * choice.
   */
  List<String> slicesInDoubt() {
    Site site = inventory.siteOf(own.node());
    long choice = choiceOf(own);
    return held.stream().noneMatch(other -> choiceOf(other) < choice)
        ? List.of()
        : own.needs().stream()
            .flatMap(need -> need.spec().alternatives())
            .flatMap(it -> site.candidatesFor(it).stream())
            .map(it -> it.device().slice)
            .distinct()
            .skip(1)
            .toList();
  }
}
