package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.devices.Allocations.Turn;
import dev.berth.core.devices.DeviceObstacle.Kind;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.Demand.Range;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tests of a node for one waiting pod's devices. It sees the other pods as they are at each
 * test. Make a new one after a fact has changed.
 */
public final class PodDevices {
  private static final int MOST_SLICES_TRIED = 8;

  private final Pod pod;
  private final Demand demand;
  private final DemandOf.Sources from;
  private final PlacedPods placed;
  private final Steps steps;

  PodDevices(Pod pod, DemandOf.Sources from, PlacedPods placed, Steps steps) {
    this.pod = pod;
    this.from = from;
    this.placed = placed;
    this.steps = steps;
    demand = pod.demand();
  }

  /** Whether pods on other nodes can be in its way, or two such pods share their devices. */
  public boolean reachesBeyondNode() {
    return !demand.shared().isEmpty() || mayRoam(pod);
  }

  /** A claim yet to be allocated, all of whose pods must then be on the node of its devices. */
  public ResourceClaim.@Nullable Id claimThatTiesIt() {
    return demand.needs().stream()
        .filter(need -> !need.spec().requests().isEmpty())
        .flatMap(need -> Stream.ofNullable(need.sharedAs()))
        .findFirst()
        .filter(unused -> !mayRoam(pod))
        .orElse(null);
  }

  public boolean mayUseTheNetwork() {
    return mayRoam(pod);
  }

  private boolean mayRoam(Pod any) {
    return mayGet(any, Inventory.Kind::roams);
  }

  /** Whether kube-scheduler may wait minutes for a device before it binds. */
  public boolean maySlowItsBind() {
    return mayGet(pod, Inventory.Kind::slowToBind);
  }

  private boolean mayGet(Pod any, Predicate<Inventory.Kind> kind) {
    for (Need need : any.demand().needs()) {
      if (from.inventory().mayGet(need.spec(), kind)) {
        return true;
      }
    }
    return false;
  }

  /** What no eviction would remove. */
  public @Nullable DeviceObstacle lastingObstacleOn(Node node) {
    for (String resource : demand.plainResources()) {
      long plugin = node.info().allocatable().get(resource);
      if (plugin == 0
          && from.classes().serving(resource) == null
          && node.devices().get(resource) > 0) {
        return DeviceObstacle.of(Kind.ONLY_FOR_CLAIMS, resource);
      }
      if (plugin > 0 && plugin < askedOf(pod, resource) && !isCountedExactly(resource, node)) {
        return DeviceObstacle.of(Kind.TOO_FEW, resource);
      }
    }
    for (ResourceClaim.Id id : demand.allocated()) {
      ResourceClaim claim = from.claims().get(id);
      NodeSelector nodes =
          claim == null || claim.allocation() == null ? null : claim.allocation().nodes();
      if (nodes != null && !nodes.matches(node.info())) {
        return DeviceObstacle.of(Kind.ELSEWHERE, "claim " + id.name());
      }
    }
    List<Need> needs = Allocations.needsOn(pod, node);
    if (needs.isEmpty()) {
      return null;
    }
    Site site = from.inventory().siteOf(node);
    DeviceSearch alone = new DeviceSearch(needs, site, null, new Usage(), steps);
    if (!alone.run() && !(alone.mayNeedFewerFree() && play(node, true, 1) == null)) {
      return alone.obstacle(site.pools.isEmpty() ? Kind.NO_DEVICES : Kind.TOO_FEW);
    }
    for (Need need : needs) {
      Range charged = need.surveyed();
      Range here = charged == null ? null : from.estimates().on(need.spec(), node);
      if (charged != null && here != null && !here.most().fitsIn(charged.most())) {
        return DeviceObstacle.of(Kind.ABOVE_MAXIMUM, need);
      }
    }
    return null;
  }

  private static long askedOf(Pod any, String resource) {
    return any.info().spec().requests().get(resource);
  }

  /** Whether the node's sums already say what its device plugin has left. */
  private boolean isCountedExactly(String resource, Node node) {
    return node.devices().get(resource) == 0 && demand.room().get(resource) >= 0;
  }

  /** What other pods keep from it: {@code now}, or else once the leaving ones are gone. */
  public @Nullable DeviceObstacle shortageOn(Node node, boolean now) {
    return shortageOn(node, now, 1);
  }

  /**
   * How many such pods get their devices there, up to {@code limit}. Exact unless they reach beyond
   * it.
   */
  public int copiesOn(Node node, boolean now, int limit) {
    int copies = reachesBeyondNode() ? Math.min(1, limit) : limit;
    int fewer = copies;
    while (fewer > 0 && shortageOn(node, now, fewer) != null) {
      fewer = fewer < copies ? fewer - 1 : Math.min(fewer - 1, mostByDevicesOn(node));
    }
    return fewer == copies ? limit : fewer;
  }

  private int mostByDevicesOn(Node node) {
    List<Pool> pools = from.inventory().siteOf(node).pools;
    boolean unbounded =
        Allocations.needsOn(pod, node).isEmpty()
            || pools.stream()
                .anyMatch(pool -> pool.devices.stream().anyMatch(it -> it.device.shareable()));
    return unbounded
        ? Integer.MAX_VALUE
        : pools.stream().mapToInt(pool -> pool.devices.size()).sum();
  }

  private @Nullable DeviceObstacle shortageOn(Node node, boolean now, int copies) {
    DeviceObstacle obstacle = pluginShortageOn(node, now, copies);
    obstacle = obstacle != null ? obstacle : sharingObstacle();
    obstacle = obstacle != null ? obstacle : bookingObstacleOn(node);
    if (obstacle != null
        || (demand.allocated().isEmpty() && Allocations.needsOn(pod, node).isEmpty())) {
      return obstacle;
    }
    // Each of a unit's holds on network devices would play the same game.
    return copies == 1 && node.equals(pod.node()) && mayRoam(pod)
        ? placed.once(pod.unit(), now, () -> play(node, now, 1))
        : play(node, now, copies);
  }

  private @Nullable DeviceObstacle play(Node node, boolean now, int copies) {
    Allocations allocations = allocationsOn(node);
    boolean succeed =
        allocations.succeed(copies, other -> isReady(other) ? Turn.READY : Turn.LATER, null)
            || (!now && allocations.succeed(copies, other -> Turn.LATER, null));
    return succeed ? null : allocations.obstacle();
  }

  /**
   * Filter lets those by in an order that works. Any other hold may last, so a unit must be able to
   * go before it.
   */
  private boolean isReady(Pod other) {
    return other.hasReached(Hold.Stage.CLEARED)
        || (other.hasUnit() && other.unit().equals(pod.unit()));
  }

  private @Nullable DeviceObstacle pluginShortageOn(Node node, boolean now, int copies) {
    for (String resource : demand.plainResources()) {
      if (DemandOf.hasPlugin(node, resource) && !isCountedExactly(resource, node)) {
        steps.spend(node.boundPods().size() + node.heldPods().size());
        if (takenOn(node, resource, false) + copies * askedOf(pod, resource)
                > node.info().allocatable().get(resource)
            || (now
                && takenOn(node, resource, true) + copies * askedOf(pod, resource)
                    > node.info().allocatable().get(resource))) {
          return DeviceObstacle.of(Kind.IN_USE, resource);
        }
      }
    }
    return null;
  }

  private long takenOn(Node node, String resource, boolean now) {
    return Stream.concat(
            node.boundPods().stream().filter(other -> now || !other.willBeGone()),
            node.heldPods().stream()
                .filter(
                    other ->
                        !other.equals(pod)
                            && (!now || isReady(other) || other.hasReached(Hold.Stage.ROOM_FREE))))
        .mapToLong(other -> askedOf(other, resource))
        .sum();
  }

  /**
   * The first pod decides where a claim's devices are, and is charged. Other units wait until it is
   * bound.
   */
  private @Nullable DeviceObstacle sharingObstacle() {
    for (Demand.Shared shared : demand.shared()) {
      List<Pod> others = othersWith(shared.claim()).filter(other -> !other.willBeGone()).toList();
      String subject = "claim " + shared.claim().name();
      if (others.size() >= ResourceClaim.MOST_CONSUMERS) {
        return DeviceObstacle.of(Kind.FULLY_SHARED, subject);
      }
      if ((shared.charged() || !demand.allocated().contains(shared.claim()))
          && others.stream()
              .anyMatch(other -> other.isWaiting() && !other.unit().equals(pod.unit()))) {
        return DeviceObstacle.of(Kind.BEING_ALLOCATED, subject);
      }
    }
    return null;
  }

  /**
   * A pod that joins a claim keeps its devices from coming free, though it is not the one whose
   * room they are. A stand-in has no claim, so only the node's sums show that it counts on them.
   */
  private @Nullable DeviceObstacle bookingObstacleOn(Node node) {
    if (demand.shared().isEmpty()
        || node.heldPods().stream().noneMatch(other -> other.ref().isStandIn())) {
      return null;
    }
    Resources kept = Resources.NONE;
    for (Demand.Shared shared : demand.shared()) {
      Carriers carriers = from.carriers().apply(shared.claim());
      kept =
          othersWith(shared.claim())
              .filter(
                  other ->
                      other.isLeaving() && node.equals(other.node()) && carriers.takesRoom(other))
              .map(other -> shared.devices().min(other.demand().room()))
              .reduce(kept, Resources::plus);
      if (!kept.fitsIn(node.roomSoon())) {
        return DeviceObstacle.of(Kind.IN_USE, "claim " + shared.claim().name());
      }
    }
    return null;
  }

  private Stream<Pod> othersWith(ResourceClaim.Id claim) {
    Set<Pod> users = from.claims().placedUsersOf(claim);
    steps.spend(users.size() / 4);
    return users.stream().filter(other -> !other.equals(pod));
  }

  /** kube-scheduler turns it down while it binds another pod with one of its claims. */
  public boolean awaitsAnotherPod() {
    return demand.shared().stream()
        .flatMap(it -> othersWith(it.claim()))
        .anyMatch(other -> other.hasReached(Hold.Stage.PASSED));
  }

  private Allocations allocationsOn(Node node) {
    Set<Node> others = new LinkedHashSet<>();
    for (Need need : demand.needs()) {
      if (need.sharedAs() != null) {
        othersWith(need.sharedAs()).forEach(other -> others.add(requireNonNull(other.node())));
      }
    }
    if (mayRoam(pod)
        || node.heldPods().stream()
            .anyMatch(other -> mayRoam(other) && mayGet(other, kind -> !kind.roams()))) {
      steps.spend(placed.inNeed().size());
      placed.inNeed().stream()
          .filter(this::mayRoam)
          .map(other -> requireNonNull(other.node()))
          .filter(Node::isKnown)
          .forEach(others::add);
    }
    return new Allocations(pod, node, others, from.inventory(), from.claims(), steps);
  }

  /**
   * Whether kube-scheduler, if it took this pod next, could give it a device that a held pod needs.
   */
  public boolean wouldSpoilAHoldOn(Node node) {
    if (Allocations.needsOn(pod, node).isEmpty()) {
      return false;
    }
    Allocations allocations = allocationsOn(node);
    Function<Pod, Turn> first = other -> other.equals(pod) ? Turn.FIRST : Turn.LATER;
    return allocations.anyOtherHeld()
        && (!allocations.succeed(1, first, null)
            || allocations.slicesInDoubt().stream()
                .limit(MOST_SLICES_TRIED)
                .anyMatch(slice -> !allocations.succeed(1, first, slice)));
  }

  /**
   * What kube-scheduler would pick for each of its needs there; empty if there are too few devices.
   */
  Map<Need, List<DeviceSearch.Pick>> picksOn(Node node) {
    Allocations allocations = allocationsOn(node);
    List<Need> needs = Allocations.needsOn(pod, node);
    Map<Need, List<DeviceSearch.Pick>> all = new LinkedHashMap<>();
    if (allocations.succeed(1, other -> other.equals(pod) ? Turn.FIRST : Turn.LATER, null)
        && allocations.ownPicks().size() == needs.size()) {
      for (int i = 0; i < needs.size(); i++) {
        all.put(needs.get(i), allocations.ownPicks().get(i));
      }
    }
    return all;
  }
}
