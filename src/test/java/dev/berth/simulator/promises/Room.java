package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.PeerFilters;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether pods fit beside the given seats, found by trying every placement. */
final class Room {
  private final Facts facts;
  private final Map<String, Resources> used = new HashMap<>();
  private final Map<String, List<String>> nodesOfWorkload = new HashMap<>();
  private final Map<String, List<Seat>> seatsOfNode = new HashMap<>();
  private final Map<String, List<Seat>> seatsOfWorkload = new HashMap<>();
  private final Map<String, List<Seat>> seatsOfSegment = new HashMap<>();
  private final Company company = new Company(this::domainAt);
  private final Neighbours neighbours;
  private Reading reading = Reading.SURE;
  private List<PodInfo> unit = List.of();
  private boolean limitsPerNode = true;
  private boolean expectsOthers;
  private boolean forGuests;

  Room(Facts facts, Collection<Seat> seats) {
    this.facts = facts;
    neighbours = new Neighbours(facts);
    seats.forEach(this::take);
  }

  /** For the questions that take no account of other pods. */
  static Room empty(Facts facts) {
    return new Room(facts, List.of()).reading(Reading.APART);
  }

  /** Otherwise {@link #fits} must be sure, and for {@link #takes} it is enough that it can be. */
  Room reading(Reading other) {
    reading = other;
    return this;
  }

  /** Opens lendable nodes to the pods that may borrow them. */
  Room forGuests() {
    forGuests = true;
    return this;
  }

  /** One pod that may not be a guest keeps its whole gang at home. */
  Room forGuests(Unit unit) {
    forGuests = unit.pods.stream().allMatch(new Pools(facts)::mayBeGuest);
    return this;
  }

  boolean isInItsPartition(PodInfo pod, NodeInfo node) {
    Pools pools = new Pools(facts);
    return pools.ofNode(node).equals(pools.ofPod(pod))
        || (forGuests && pools.isLent(node) && pools.mayBeGuest(pod));
  }

  /** Whether the pods, all of one workload, fit somewhere on the open nodes. */
  boolean fits(List<PodInfo> pods, Predicate<String> isOpen) {
    List<NodeInfo> open = facts.nodes().stream().filter(node -> isOpen.test(node.name())).toList();
    PodInfo first = pods.get(0);
    unit = pods;
    if (!first.annotations().containsKey(Keys.WITHIN)) {
      return search(pods, 0, open, 0);
    }
    Map<String, List<NodeInfo>> domains = new HashMap<>();
    for (NodeInfo node : open) {
      domains.computeIfAbsent(domainOf(first, node), unused -> new ArrayList<>()).add(node);
    }
    return domains.values().stream().anyMatch(nodes -> search(pods, 0, nodes, 0));
  }

  /** Whether just this placement fits. */
  boolean takes(List<Seat> placement) {
    Reading before = reading;
    reading = reading == Reading.SURE ? Reading.POSSIBLE : reading;
    unit = placement.stream().map(Seat::pod).toList();
    boolean fits = placement.isEmpty() || takesInSomeOrder(placement);
    reading = before;
    return fits;
  }

  private boolean takesInSomeOrder(List<Seat> left) {
    if (left.isEmpty()) {
      return keepsCardinality(unit);
    }
    for (Seat seat : PeerFilters.dependOnOrder(left.get(0).pod()) ? left : left.subList(0, 1)) {
      if (admits(seat)) {
        take(seat);
        boolean found =
            takesInSomeOrder(left.stream().filter(other -> !other.equals(seat)).toList());
        leave(seat);
        if (found) {
          return true;
        }
      }
    }
    return false;
  }

  /** Of pods that are alike, each starts at the node of the one before, to try each way once. */
  private boolean search(List<PodInfo> pods, int index, List<NodeInfo> nodes, int from) {
    if (index == pods.size()) {
      return keepsCardinality(pods);
    }
    PodInfo pod = pods.get(index);
    List<PodInfo> rest = pods.subList(index + 1, pods.size());
    boolean sociable = reading != Reading.APART && limitsPerNode;
    boolean nextIsAlike =
        !rest.isEmpty()
            && areAlike(pod, rest.get(0))
            && !(sociable && PeerFilters.dependOnOrder(pod));
    boolean allAreAlike =
        !Company.hasRule(pod)
            && GangKeys.levelOf(pod) == null
            && !(sociable && PeerFilters.applyTo(pod))
            && rest.stream().allMatch(other -> areAlike(pod, other));
    for (int i = from; i < nodes.size(); i++) {
      Seat seat = new Seat(pod, nodes.get(i).name());
      if (admits(seat)) {
        take(seat);
        boolean found = search(pods, index + 1, nodes, nextIsAlike ? i : 0);
        leave(seat);
        if (found || allAreAlike) {
          return found;
        }
      }
    }
    return false;
  }

  /** Of pods that have just taken their seats: their own rules hold, and so do all that did. */
  private boolean keepsCardinality(List<PodInfo> pods) {
    if (!limitsPerNode || !Company.hasRule(pods.get(0))) {
      return true;
    }
    List<Seat> all = seatsOf(pods.get(0));
    List<Seat> before = all.stream().filter(seat -> !pods.contains(seat.pod())).toList();
    List<Seat> reliable =
        all.stream()
            .filter(seat -> pods.contains(seat.pod()) || Pods.isOnNode(seat.pod()))
            .toList();
    return all.stream()
        .allMatch(
            seat ->
                pods.contains(seat.pod())
                    ? company.holds(seat, all, expectsOthers ? null : reliable)
                    : company.holds(seat, all, all) || !company.holds(seat, before, before));
  }

  /** Lower bounds are taken as met, unless the unit is a gang that is all of its workload. */
  boolean fitsWithHelp(Unit unit) {
    List<PodInfo> pods = unit.waiting();
    String workload = Census.workloadOf(pods.get(0));
    expectsOthers =
        Company.hasRule(pods.get(0))
            && (!unit.isGang()
                || facts.pods().stream()
                        .filter(pod -> Pods.isLive(pod) && Census.workloadOf(pod).equals(workload))
                        .count()
                    > pods.size());
    boolean fits = fits(pods, node -> true);
    expectsOthers = false;
    return fits;
  }

  private boolean areAlike(PodInfo pod, PodInfo other) {
    return pod.spec().equals(other.spec())
        && GangKeys.segmentOf(pod) == GangKeys.segmentOf(other)
        && (Charges.sharedBy(facts, pod) != null
            || !(neighbours.isPinned(pod) || neighbours.isPinned(other)))
        && Objects.equals(
            pod.annotations().get(Keys.EXCLUDED), other.annotations().get(Keys.EXCLUDED));
  }

  /**
   * Whether the pods would fit somewhere but for their rules about other pods, and those of others.
   */
  boolean fitsWithNoLimitPerNode(List<PodInfo> pods) {
    limitsPerNode = false;
    reading = Reading.POSSIBLE;
    boolean fits = fits(pods, node -> true);
    limitsPerNode = true;
    return fits;
  }

  private boolean isExcluded(PodInfo pod, NodeInfo node) {
    String listed = pod.annotations().get(Keys.EXCLUDED);
    if (listed == null) {
      return false;
    }
    List<String> names = new ArrayList<>(List.of(node.name()));
    for (List<String> keys :
        List.of(facts.policy().topology().host(), facts.policy().topology().rack())) {
      keys.stream()
          .filter(node.labels()::containsKey)
          .limit(1)
          .map(node.labels()::get)
          .forEach(names::add);
    }
    return Stream.of(listed.split(",", -1)).map(String::strip).anyMatch(names::contains);
  }

  boolean admits(Seat seat) {
    NodeInfo node = facts.node(seat.node());
    return node != null
        && Pods.mayUse(seat.pod(), node)
        && isInItsPartition(seat.pod(), node)
        && hasRoomFor(seat)
        && (node.maintenance() == null || facts.openness().isOpen(seat.pod(), node, mayBeLate()))
        && matches(seat.pod(), node)
        && keepsAnnotations(seat.pod(), node)
        && neighbours.haveRoomFor(seat, node, unit, reading)
        && (!limitsPerNode || neighbours.allow(seat, unit, reading));
  }

  /** Whether the answer must be sure, and counts on pods to leave first. */
  private boolean mayBeLate() {
    return reading == Reading.SURE
        && facts.pods().stream()
            .filter(Pods::isOnNode)
            .anyMatch(
                pod ->
                    seatsOfNode.getOrDefault(Pods.nodeOf(pod), List.of()).stream()
                        .noneMatch(seat -> seat.uid().equals(pod.ref().uid())));
  }

  /** Whether its volumes and its devices would let it use the empty node. */
  boolean matches(PodInfo pod, NodeInfo node) {
    return neighbours.matches(pod, node);
  }

  private boolean hasRoomFor(Seat seat) {
    NodeInfo node = facts.node(seat.node());
    return node != null
        && neighbours
            .footprint(seat.pod(), node)
            .fitsIn(node.allocatable().minus(used.getOrDefault(seat.node(), Resources.NONE)));
  }

  /**
   * Whether its annotations, and its neighbours' isolation, allow the pod on the node. A lower
   * bound on cardinality can be judged only for a whole unit.
   */
  boolean keepsAnnotations(PodInfo pod, NodeInfo node) {
    List<String> peers = nodesOfWorkload.getOrDefault(Census.workloadOf(pod), List.of());
    String most = pod.annotations().get(Keys.MAX_PER_NODE);
    Seat seat = new Seat(pod, node.name());
    if (isExcluded(pod, node)
        || !keepsItsSegment(pod, node)
        || !company.hasLevels(seat)
        || Company.breaksIsolation(seat, seatsOfNode.getOrDefault(node.name(), List.of()))) {
      return false;
    }
    if (limitsPerNode
        && Company.hasRule(pod)
        && !company.holds(
            seat, Stream.concat(seatsOf(pod).stream(), Stream.of(seat)).toList(), null)) {
      return false;
    }
    if (most != null
        && limitsPerNode
        && peers.stream().filter(node.name()::equals).count() >= Integer.parseInt(most)) {
      return false;
    }
    if (!pod.annotations().containsKey(Keys.WITHIN)) {
      return true;
    }
    String domain = domainOf(pod, node);
    return domain != null
        && peers.stream()
            .map(facts::node)
            .allMatch(other -> other == null || domain.equals(domainOf(pod, other)));
  }

  private boolean keepsItsSegment(PodInfo pod, NodeInfo node) {
    String level = GangKeys.levelOf(pod);
    if (level == null) {
      return true;
    }
    String domain = domainOf(level, node);
    return domain != null
        && segmentOf(pod).stream()
            .map(mate -> facts.node(mate.node()))
            .allMatch(other -> other == null || domain.equals(domainOf(level, other)));
  }

  private List<Seat> segmentOf(PodInfo pod) {
    return seatsOfSegment.computeIfAbsent(
        Census.workloadOf(pod) + "/" + GangKeys.segmentOf(pod), unused -> new ArrayList<>());
  }

  /**
   * A domain's name counts only under its parents: a rack's zone, or another level's wider ones.
   */
  private @Nullable String domainOf(String within, NodeInfo node) {
    TopologyKeys keys = facts.policy().topology();
    String tree = "";
    String path = "";
    for (TopologyKeys.Level level : keys.levels()) {
      String name =
          keys.labelsOf(level.name()).stream()
              .filter(node.labels()::containsKey)
              .findFirst()
              .map(node.labels()::get)
              .orElse(level.name().equals(TopologyKeys.HOST) ? node.name() : "");
      if (TopologyKeys.BUILT_IN.contains(level.name())) {
        tree += "/" + name;
        path = tree;
      } else {
        path += "/" + name;
      }
      if (level.name().equals(within) && !name.isEmpty()) {
        return path;
      }
    }
    return node.labels().get(within);
  }

  private @Nullable String domainOf(PodInfo pod, NodeInfo node) {
    return domainOf(pod.annotations().getOrDefault(Keys.WITHIN, ""), node);
  }

  private @Nullable String domainAt(String level, String name) {
    NodeInfo node = facts.node(name);
    if (node == null) {
      return null;
    }
    return level.equals("node") ? name : domainOf(level, node);
  }

  private List<Seat> seatsOf(PodInfo pod) {
    return seatsOfWorkload.computeIfAbsent(Census.workloadOf(pod), unused -> new ArrayList<>());
  }

  private void take(Seat seat) {
    neighbours.take(seat);
    seatsOfNode.computeIfAbsent(seat.node(), unused -> new ArrayList<>()).add(seat);
    if (Company.hasRule(seat.pod()) && Pods.isLive(seat.pod())) {
      seatsOf(seat.pod()).add(seat);
    }
    if (GangKeys.levelOf(seat.pod()) != null && Pods.isLive(seat.pod())) {
      segmentOf(seat.pod()).add(seat);
    }
    used.merge(seat.node(), Pods.footprint(seat.pod()), Resources::plus);
    if (Pods.isLive(seat.pod())) {
      peersOf(seat).add(seat.node());
    }
  }

  private void leave(Seat seat) {
    neighbours.leave(seat);
    seatsOfNode.computeIfAbsent(seat.node(), unused -> new ArrayList<>()).remove(seat);
    seatsOf(seat.pod()).remove(seat);
    if (GangKeys.levelOf(seat.pod()) != null) {
      segmentOf(seat.pod()).remove(seat);
    }
    used.merge(seat.node(), Pods.footprint(seat.pod()), Resources::minus);
    peersOf(seat).remove(seat.node());
  }

  private List<String> peersOf(Seat seat) {
    return nodesOfWorkload.computeIfAbsent(
        Census.workloadOf(seat.pod()), unused -> new ArrayList<>());
  }
}
