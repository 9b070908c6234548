package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The capacity, and what each queue is guaranteed and allowed of it. */
final class Shares {
  private final Facts facts;
  private final Resources capacity;
  private final Set<String> covered = new TreeSet<>();
  private final Lineage lineage;
  private final Guarantees guarantees;

  Shares(Facts facts) {
    this.facts = facts;
    Resources sum = Resources.NONE;
    for (NodeInfo node : facts.nodes()) {
      sum = node.schedulable() ? sum.plus(node.allocatable()) : sum;
    }
    capacity = sum.plus(correction(facts)).atLeastZero();
    facts.queues().forEach(queue -> covered.addAll(queue.guarantee().keySet()));
    lineage = new Lineage(facts);
    guarantees = new Guarantees(facts, lineage, capacity, covered);
  }

  Lineage lineage() {
    return lineage;
  }

  int priorityOf(String queue) {
    QueueSpec spec = facts.queue(queue);
    return spec == null ? 0 : spec.position().priority();
  }

  /** Unmanaged pods on schedulable nodes take capacity; managed pods on other nodes add it. */
  private static Resources correction(Facts facts) {
    Resources sum = Resources.NONE;
    for (PodInfo pod : facts.pods()) {
      if (Pods.isOnNode(pod)) {
        NodeInfo node = facts.node(Pods.nodeOf(pod));
        boolean offered = node != null && node.schedulable();
        if (offered && !pod.managed()) {
          sum = sum.minus(pod.spec().requests());
        } else if (!offered && pod.managed()) {
          sum = sum.plus(pod.spec().requests());
        }
      }
    }
    return sum;
  }

  Resources capacity() {
    return capacity;
  }

  String queueOf(PodInfo pod) {
    return new Doors(facts).queueOf(pod);
  }

  boolean coversNothing() {
    return covered.isEmpty();
  }

  List<String> coveredIn(Resources requests) {
    return requests.names().stream().filter(covered::contains).toList();
  }

  Resources guarantee(String queue) {
    return guarantees.of(queue);
  }

  /** Whether the guarantee covers something that is requested, and has room for all of that. */
  boolean covers(String queue, Resources used, Resources requests) {
    List<String> names = coveredIn(requests);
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

  private boolean staysWithinMaximums(
      String queue, Collection<Seat> seats, Resources added, List<String> names) {
    for (String level : lineage.of(queue)) {
      Resources total = usage(level, seats).plus(added);
      if (names.stream().anyMatch(name -> total.get(name) > guarantees.maximum(level, name))) {
        return false;
      }
    }
    return true;
  }

  /** The most that the queue could ever use. */
  long reach(String queue, String name) {
    return Math.min(capacity.get(name), guarantees.ceiling(queue, name));
  }

  Resources usage(String queue, Collection<Seat> seats) {
    Resources sum = Resources.NONE;
    for (Seat seat : seats) {
      if (seat.pod().managed() && lineage.of(queueOf(seat.pod())).contains(queue)) {
        sum = sum.plus(seat.pod().spec().requests());
      }
    }
    return sum;
  }

  /** The excess of a queue that uses {@code used}, for a unit that asks for {@code requests}. */
  double excess(String queue, Resources used, Resources requests) {
    List<String> names = coveredIn(requests).isEmpty() ? requests.names() : coveredIn(requests);
    return names.stream()
        .mapToDouble(
            name ->
                (used.get(name) - guarantee(queue).get(name))
                    / (double) Math.max(1, capacity.get(name)))
        .max()
        .orElse(Double.MIN_VALUE);
  }
}
