package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A partition's capacity, and what each queue is guaranteed and allowed of it. A question about a
 * queue of another partition is passed on.
 */
final class Shares {
  private final Facts facts;
  private final Set<String> abandoned;
  private final Charges charges;
  private final Pools pools;
  private final Map<String, Shares> byPartition;
  private final Resources offered;
  private final Resources capacity;
  private final Set<String> covered = new TreeSet<>();
  private final Lineage lineage;
  private final Guarantees guarantees;
  private final IdentityHashMap<PodInfo, String> queues = new IdentityHashMap<>();
  private @Nullable Map<String, PodInfo> leaders;
  private @Nullable Credits credits;

  /** {@code abandoned} has the UIDs of the pods that are charged to nobody. */
  Shares(Facts facts, Set<String> abandoned, Charges charges) {
    this(facts, abandoned, charges, PartitionSpec.DEFAULT, new HashMap<>());
  }

  private Shares(
      Facts facts,
      Set<String> abandoned,
      Charges charges,
      String partition,
      Map<String, Shares> byPartition) {
    this.abandoned = abandoned;
    this.charges = charges;
    this.facts = facts;
    this.byPartition = byPartition;
    byPartition.put(partition, this);
    pools = new Pools(facts);
    Resources sum = Resources.NONE;
    for (NodeInfo node : facts.nodes()) {
      sum =
          node.schedulable() && pools.ofNode(node).equals(partition)
              ? sum.plus(facts.offeredBy(node))
              : sum;
    }
    offered = sum;
    capacity = capacityOf(partition);
    Pools.specsIn(facts, partition).forEach(queue -> covered.addAll(queue.guarantee().keySet()));
    lineage = new Lineage(facts);
    guarantees = new Guarantees(facts, lineage, partition, capacity, covered);
  }

  private Resources capacityOf(String partition) {
    return offered.plus(correction(partition)).atLeastZero();
  }

  /** The shares once pods, and nothing else, have changed: mostly the same ones. */
  Shares afterPodsChanged() {
    byPartition.values().forEach(shares -> shares.leaders = null);
    return byPartition.entrySet().stream()
            .allMatch(
                each -> each.getValue().capacity.equals(each.getValue().capacityOf(each.getKey())))
        ? this
        : new Shares(facts, abandoned, charges);
  }

  Shares in(String partition) {
    return Objects.requireNonNullElseGet(
        byPartition.get(partition),
        () -> new Shares(facts, abandoned, charges, partition, byPartition));
  }

  /** Those of the queue's partition. */
  Shares of(String queue) {
    return in(Pools.partitionOf(queue));
  }

  Pools pools() {
    return pools;
  }

  Credits credits() {
    if (credits == null) {
      credits = new Credits(facts, this);
    }
    return credits;
  }

  Lineage lineage() {
    return lineage;
  }

  int priorityOf(String queue) {
    QueueSpec spec = Pools.specOf(facts, queue);
    return spec == null ? 0 : spec.position().priority();
  }

  /** Unmanaged pods on schedulable nodes take capacity; managed pods on other nodes add it. */
  private Resources correction(String partition) {
    Resources sum = Resources.NONE;
    IdentityHashMap<NodeInfo, Resources> taken = new IdentityHashMap<>();
    for (PodInfo pod : facts.pods()) {
      if (Pods.isOnNode(pod) && !abandoned.contains(pod.ref().uid())) {
        NodeInfo node = facts.node(Pods.nodeOf(pod));
        boolean open = node != null && node.schedulable();
        if (open != pod.managed() && new Pools(facts).ofNode(node).equals(partition)) {
          if (open) {
            taken.merge(node, charges.onNode(pod), Resources::plus);
          } else {
            sum = sum.plus(charges.onNode(pod));
          }
        }
      }
    }
    // A node may have fewer devices than its pods were given.
    for (Map.Entry<NodeInfo, Resources> node : taken.entrySet()) {
      sum = sum.minus(node.getValue().min(facts.offeredBy(node.getKey())));
    }
    return sum;
  }

  Resources capacity() {
    return capacity;
  }

  /** The pods of a gang that runs are charged with its oldest running member. */
  String queueOf(PodInfo pod) {

    PodInfo leader =
        Census.minPods(pod) > 0 && Pods.isLive(pod) ? leaders().get(Census.workloadOf(pod)) : null;
    return queues.computeIfAbsent(
        leader == null ? pod : leader,
        charged -> Pools.qualified(new QueueChoice(facts).queueOf(charged), pools.ofPod(charged)));
  }

  private Map<String, PodInfo> leaders() {
    if (leaders == null) {
      leaders = Census.leadersAmong(facts.pods());
    }
    return leaders;
  }

  boolean coversNothing() {
    return covered.isEmpty();
  }

  List<String> coveredIn(Resources requests) {
    return requests.names().stream().filter(covered::contains).toList();
  }

  Resources withCompanions(Resources booked) {
    return guarantees.withCompanions(booked, booked.names());
  }

  Resources guarantee(String queue) {
    return of(queue).guarantees.of(queue);
  }

  /** Whether the guarantee covers something that is requested, and has room for all of that. */
  boolean covers(String queue, Resources used, Resources requests) {
    List<String> names = of(queue).coveredIn(requests);
    return !names.isEmpty()
        && names.stream()
            .allMatch(name -> used.get(name) + requests.get(name) <= guarantee(queue).get(name));
  }

  /** Whether the maximums of the queue and of all its ancestors have room beside these seats. */
  boolean allows(String queue, Collection<Seat> seats, Resources requests) {
    return staysWithinMaximums(queue, seats, requests, requests.names());
  }

  /** Whether the seats alone pass a maximum, in a resource that is requested. */
  boolean isAboveMaximum(String queue, Collection<Seat> seats, Resources requests) {
    return !staysWithinMaximums(queue, seats, Resources.NONE, requests.names());
  }

  /** The same, leaving the queue's ancestors out. */
  boolean isAboveOwnMaximum(String queue, Collection<Seat> seats, Resources requests) {
    Resources used = load(queue, seats);
    return requests.names().stream().anyMatch(name -> used.get(name) > maximum(queue, name));
  }

  private boolean staysWithinMaximums(
      String queue, Collection<Seat> seats, Resources added, List<String> names) {
    for (String level : lineage.of(queue)) {
      Resources total = load(level, seats).plus(added);
      if (names.stream().anyMatch(name -> total.get(name) > maximum(level, name))) {
        return false;
      }
    }
    return true;
  }

  /** The queue's own, whatever its ancestors allow. */
  long maximum(String queue, String name) {
    return of(queue).guarantees.maximum(queue, name);
  }

  /** The most that the queue could ever use. */
  long reach(String queue, String name) {
    return Math.min(of(queue).capacity.get(name), of(queue).guarantees.ceiling(queue, name));
  }

  /** The pod's queue in the partition of the seat's node. */
  String hostOf(Seat seat) {
    NodeInfo node = facts.node(seat.node());
    String queue = queueOf(seat.pod());
    return node == null ? queue : Pools.qualified(Pools.nameOf(queue), pools.ofNode(node));
  }

  /** What counts against the queue's maximum: its usage, and its guests from other partitions. */
  Resources load(String queue, Collection<Seat> seats) {
    Resources sum = usage(queue, seats);
    for (Seat seat : facts.partitions().isEmpty() ? List.<Seat>of() : seats) {
      if (seat.pod().managed()
          && !abandoned.contains(seat.uid())
          && Pools.areApart(queue, queueOf(seat.pod()))
          && lineage.of(hostOf(seat)).contains(queue)) {
        sum = sum.plus(seat.pod().spec().requests());
      }
    }
    return sum;
  }

  Resources usage(String queue, Collection<Seat> seats) {
    List<PodInfo> sharing = new ArrayList<>();
    Resources sum = Resources.NONE;
    for (Seat seat : seats) {
      if (seat.pod().managed()
          && !abandoned.contains(seat.uid())
          && lineage.of(queueOf(seat.pod())).contains(queue)) {
        sum = sum.plus(seat.pod().spec().requests());
        if (Pods.isOnNode(seat.pod()) && Charges.sharedBy(facts, seat.pod()) != null) {
          sharing.add(seat.pod());
        }
      }
    }
    return sharing.isEmpty() ? sum : sum.plus(correctionFor(sharing));
  }

  /**
   * The running pods of a queue count a shared claim once, whichever of them are charged for it.
   */
  private Resources correctionFor(List<PodInfo> sharing) {
    return sharing.stream()
        .collect(Collectors.groupingBy(pod -> List.of(queueOf(pod), FirstFit.claimIdsOf(pod))))
        .values()
        .stream()
        .map(
            pods ->
                Charges.gpusOf(Objects.requireNonNull(Charges.sharedBy(facts, pods.get(0))))
                    .minus(Resources.of(Workload.GPU, Unit.requestsOf(pods).get(Workload.GPU))))
        .reduce(Resources.NONE, Resources::plus);
  }

  /** The excess of a queue that uses {@code used}, for a unit that asks for {@code requests}. */
  double excess(String queue, Resources used, Resources requests) {
    List<String> names =
        of(queue).coveredIn(requests).isEmpty() ? requests.names() : of(queue).coveredIn(requests);
    return names.stream()
        .mapToDouble(
            name ->
                (used.get(name) - guarantee(queue).get(name))
                    / (double) Math.max(1, of(queue).capacity.get(name)))
        .max()
        .orElse(Double.MIN_VALUE);
  }
}
