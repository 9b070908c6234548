package dev.berth.core.queue;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.state.graph.Partition;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;

/** Works out each queue's guarantee and maximum from what it declares and what the nodes offer. */
final class Shares {
  private static final List<String> COMPANIONS = List.of(Resources.CPU, Resources.MEMORY);

  private final SortedSet<String> covered;
  private final Partition nodes;
  // The lowest maximum of each queue and its ancestors.
  private final Map<Queue, Map<String, Long>> ceilings = new HashMap<>();
  private final Map<Queue, Resources> guarantees = new HashMap<>();
  private boolean changed;

  private Shares(SortedSet<String> covered, Partition nodes) {
    this.covered = covered;
    this.nodes = nodes;
  }

  /** Returns whether any queue's guarantee or maximum changed. */
  static boolean resolve(Collection<Queue> top, SortedSet<String> covered, Partition nodes) {
    Shares shares = new Shares(covered, nodes);
    top.forEach(queue -> shares.limit(queue, Map.of()));
    shares.divide(nodes.capacity(), top.stream().filter(queue -> !queue.isAdrift()).toList());
    // A share of a parent that is not there must not turn into a share of the cluster.
    shares.divide(Resources.NONE, top.stream().filter(Queue::isAdrift).toList());
    top.forEach(shares::settle);
    return shares.changed;
  }

  private void limit(Queue queue, Map<String, Long> above) {
    SortedMap<String, Long> max = new TreeMap<>();
    Map<String, Long> ceiling = new HashMap<>(above);
    for (Map.Entry<String, Amount> declared : queue.spec.max().entrySet()) {
      String resource = declared.getKey();
      long whole = above.getOrDefault(resource, nodes.capacity().get(resource));
      long most = declared.getValue().resolve(whole);
      max.put(resource, most);
      ceiling.merge(resource, most, Math::min);
    }
    changed |= !max.equals(queue.max);
    queue.max = max;
    ceilings.put(queue, ceiling);
    queue.children.forEach(child -> limit(child, ceiling));
  }

  private void divide(Resources whole, List<Queue> siblings) {
    Map<Queue, Resources> named = new LinkedHashMap<>();
    for (Queue queue : sharing(siblings)) {
      Map<String, Long> amounts = new TreeMap<>();
      queue
          .spec
          .guarantee()
          .forEach(
              (resource, amount) -> amounts.put(resource, amount.resolve(whole.get(resource))));
      named.put(queue, Resources.of(amounts));
    }
    // Devices first, so that the cpu and memory that come with them are not given out twice.
    weigh(whole, named, covered.stream().filter(name -> !COMPANIONS.contains(name)).toList());
    weigh(whole, named, COMPANIONS);
    named.forEach(
        (queue, amounts) -> {
          Resources guarantee = withCompanions(queue, amounts);
          guarantees.put(queue, guarantee);
          if (!queue.isLeaf()) {
            divide(guarantee, queue.children);
          }
        });
  }

  /** A parent that names no guarantee only groups its children, who share in its place. */
  private static List<Queue> sharing(List<Queue> siblings) {
    List<Queue> sharing = new ArrayList<>();
    for (Queue queue : siblings) {
      sharing.addAll(queue.spec.guarantee().isEmpty() ? sharing(queue.children) : List.of(queue));
    }
    return sharing;
  }

  /** Splits by weight what the amounts so far leave of these resources. */
  private void weigh(Resources whole, Map<Queue, Resources> named, List<String> resources) {
    Map<String, BigDecimal> totals = new TreeMap<>();
    for (String resource : resources) {
      named.keySet().forEach(q -> totals.merge(resource, weightOf(q, resource), BigDecimal::add));
    }
    totals.values().removeIf(total -> total.signum() == 0);
    if (totals.isEmpty()) {
      return;
    }
    Resources left = whole;
    for (Map.Entry<Queue, Resources> entry : named.entrySet()) {
      left = left.minus(withCompanions(entry.getKey(), entry.getValue())).atLeastZero();
    }
    for (Map.Entry<String, BigDecimal> total : totals.entrySet()) {
      String resource = total.getKey();
      BigDecimal rest = BigDecimal.valueOf(left.get(resource));
      named.replaceAll(
          (queue, amounts) -> {
            long part =
                rest.multiply(weightOf(queue, resource))
                    .divide(total.getValue(), 0, RoundingMode.DOWN)
                    .longValue();
            long most = ceilings.getOrDefault(queue, Map.of()).getOrDefault(resource, part);
            return amounts.plus(Resources.of(resource, Math.min(part, most)));
          });
    }
  }

  private static BigDecimal weightOf(Queue queue, String resource) {
    return queue.spec.guarantee().get(resource) instanceof Amount.Weight weight
        ? weight.value()
        : BigDecimal.ZERO;
  }

  /** Gives each queue its guarantee. Of what a parent does not name, it has its children's too. */
  private Resources settle(Queue queue) {
    Resources below = Resources.NONE;
    for (Queue child : queue.children) {
      below = below.plus(settle(child));
    }
    for (String resource : queue.spec.guarantee().keySet()) {
      below = below.minus(Resources.of(resource, below.get(resource)));
    }
    Resources guarantee = guarantees.getOrDefault(queue, Resources.NONE).max(below);
    changed |= !guarantee.equals(queue.guarantee) || !covered.equals(queue.covered);
    queue.guarantee = guarantee;
    queue.covered = covered;
    queue.capacity = nodes.capacity();
    return guarantee;
  }

  /** A booking covers what a guarantee that names the same resources would. */
  static Resources withCompanions(Resources named, SortedSet<String> covered, Partition nodes) {
    Shares shares = new Shares(covered, nodes);
    Resources all = named;
    for (String companion : COMPANIONS) {
      if (covered.contains(companion) && named.get(companion) == 0) {
        all = all.plus(Resources.of(companion, shares.comingWith(named, companion)));
      }
    }
    return all;
  }

  private Resources withCompanions(Queue queue, Resources named) {
    Resources guarantee = named;
    for (String companion : COMPANIONS) {
      if (covered.contains(companion) && !queue.spec.guarantee().containsKey(companion)) {
        guarantee = guarantee.plus(Resources.of(companion, comingWith(named, companion)));
      }
    }
    return guarantee;
  }

  /** The cpu or memory that comes with the named resources on the nodes that offer them. */
  private long comingWith(Resources named, String companion) {
    long most = 0;
    for (String resource : named.names()) {
      Resources offered = nodes.offeredBeside(resource);
      if (offered.get(resource) > 0) {
        BigDecimal amount =
            BigDecimal.valueOf(named.get(resource))
                .multiply(BigDecimal.valueOf(offered.get(companion)))
                .divide(BigDecimal.valueOf(offered.get(resource)), 0, RoundingMode.DOWN);
        most = Math.max(most, amount.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
      }
    }
    return most;
  }
}
