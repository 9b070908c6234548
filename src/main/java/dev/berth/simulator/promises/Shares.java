package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Amount;
import dev.berth.core.queue.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The capacity, and what each queue is guaranteed and allowed of it. */
final class Shares {
  private final Facts facts;
  private final Resources capacity;
  private final Set<String> covered = new TreeSet<>();
  private final Map<String, Resources> guarantees = new HashMap<>();

  Shares(Facts facts) {
    this.facts = facts;
    Resources sum = Resources.NONE;
    for (NodeInfo node : facts.nodes()) {
      sum = node.schedulable() ? sum.plus(node.allocatable()) : sum;
    }
    capacity = sum.plus(correction(facts)).atLeastZero();
    facts.queues().forEach(queue -> covered.addAll(queue.guarantee().keySet()));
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
    String namespace = pod.ref().namespace();
    String home = QueueSpec.DEFAULT;
    for (QueueSpec queue : facts.queues()) {
      home = queue.namespaces().contains(namespace) ? queue.name() : home;
    }
    String asked = pod.labels().getOrDefault(Keys.QUEUE, home);
    return facts.queue(asked) == null ? home : asked;
  }

  List<String> coveredIn(Resources requests) {
    return requests.names().stream().filter(covered::contains).toList();
  }

  Resources guarantee(String queue) {
    return guarantees.computeIfAbsent(queue, this::resolveGuarantee);
  }

  private Resources resolveGuarantee(String queue) {
    QueueSpec spec = facts.queue(queue);
    if (spec == null) {
      return Resources.NONE;
    }
    Map<String, Long> named = new TreeMap<>();
    spec.guarantee().forEach((name, amount) -> named.put(name, amount.resolve(capacity.get(name))));
    Resources all = Resources.of(named);
    for (String companion : List.of(Resources.CPU, Resources.MEMORY)) {
      if (covered.contains(companion) && !named.containsKey(companion)) {
        for (Map.Entry<String, Long> entry : named.entrySet()) {
          long amount = inProportion(companion, entry.getKey(), entry.getValue());
          all = all.max(Resources.of(companion, amount));
        }
      }
    }
    return all;
  }

  private long inProportion(String companion, String named, long amount) {
    Resources offering = Resources.NONE;
    for (NodeInfo node : facts.nodes()) {
      if (node.allocatable().get(named) > 0) {
        offering = offering.plus(node.allocatable());
      }
    }
    return offering.isEmpty()
        ? 0
        : BigInteger.valueOf(amount)
            .multiply(BigInteger.valueOf(offering.get(companion)))
            .divide(BigInteger.valueOf(offering.get(named)))
            .longValue();
  }

  /** Whether the guarantee covers something that is requested, and has room for all of that. */
  boolean covers(String queue, Resources used, Resources requests) {
    List<String> names = coveredIn(requests);
    return !names.isEmpty()
        && names.stream()
            .allMatch(name -> used.get(name) + requests.get(name) <= guarantee(queue).get(name));
  }

  boolean allows(String queue, Resources used, Resources requests) {
    QueueSpec spec = facts.queue(queue);
    return spec == null
        || requests.names().stream()
            .filter(spec.max()::containsKey)
            .allMatch(name -> used.get(name) + requests.get(name) <= maximum(spec, name));
  }

  /** The most that the queue could ever use. */
  long reach(String queue, String name) {
    QueueSpec spec = facts.queue(queue);
    return Math.min(capacity.get(name), spec == null ? Long.MAX_VALUE : maximum(spec, name));
  }

  private long maximum(QueueSpec spec, String name) {
    Amount amount = spec.max().get(name);
    return amount == null ? Long.MAX_VALUE : amount.resolve(capacity.get(name));
  }

  Resources usage(String queue, Collection<Seat> seats) {
    Resources sum = Resources.NONE;
    for (Seat seat : seats) {
      if (seat.pod().managed() && queueOf(seat.pod()).equals(queue)) {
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
