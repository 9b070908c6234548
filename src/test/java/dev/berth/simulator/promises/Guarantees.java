package dev.berth.simulator.promises;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.simulator.cluster.Facts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Each queue's guarantee and maximum as quantities, found one queue at a time from below. */
final class Guarantees {
  private static final List<String> COMPANIONS = List.of(Resources.CPU, Resources.MEMORY);
  // No queue can have either name.
  private static final String CLUSTER = "(cluster)";
  private static final String NOBODY = "(nobody)";

  private final Facts facts;
  private final Lineage lineage;
  private final String partition;
  private final Resources capacity;
  private final Set<String> covered;
  private final Map<String, Resources> known = new HashMap<>();

  Guarantees(
      Facts facts, Lineage lineage, String partition, Resources capacity, Set<String> covered) {
    this.partition = partition;
    this.facts = facts;
    this.lineage = lineage;
    this.capacity = capacity;
    this.covered = covered;
  }

  Resources of(String queue) {
    Resources all = known.get(queue);
    if (all == null) {
      all = own(queue, name -> true);
      List<String> children = lineage.childrenOf(queue);
      for (String name : covered) {
        if (!declared(queue).containsKey(name)) {
          long below = children.stream().mapToLong(child -> of(child).get(name)).sum();
          all = all.max(Resources.of(name, below));
        }
      }
      known.put(queue, all);
    }
    return all;
  }

  /** Its own maximum, whatever its ancestors allow. */
  long maximum(String queue, String name) {
    QueueSpec spec = Pools.specOf(facts, queue);
    Amount amount = spec == null ? null : spec.max().get(name);
    if (amount == null) {
      return Long.MAX_VALUE;
    }
    List<String> line = lineage.of(queue);
    long above = line.size() == 1 ? Long.MAX_VALUE : ceiling(line.get(1), name);
    return amount.resolve(above == Long.MAX_VALUE ? capacity.get(name) : above);
  }

  long ceiling(String queue, String name) {
    return lineage.of(queue).stream().mapToLong(level -> maximum(level, name)).min().orElseThrow();
  }

  private Map<String, Amount> declared(String queue) {
    QueueSpec spec = Pools.specOf(facts, queue);
    return spec == null ? Map.of() : spec.guarantee();
  }

  /** Whose guarantee its shares and weights are taken from. */
  private String sourceOf(String queue) {
    List<String> line = lineage.of(queue);
    QueueSpec top = Pools.specOf(facts, line.get(line.size() - 1));
    return line.stream()
        .skip(1)
        .filter(level -> !declared(level).isEmpty())
        .findFirst()
        .orElse(top == null || top.parent() == null ? CLUSTER : NOBODY);
  }

  private long wholeFor(String queue, String name) {
    String source = sourceOf(queue);
    return (source.equals(CLUSTER) ? capacity : own(source, any -> true)).get(name);
  }

  /** What it names and what comes with that, counting only the weights of some resources. */
  private Resources own(String queue, Predicate<String> weighed) {
    Resources named = Resources.NONE;
    for (Map.Entry<String, Amount> entry : declared(queue).entrySet()) {
      String name = entry.getKey();
      if (!(entry.getValue() instanceof Amount.Weight weight)) {
        named = named.plus(Resources.of(name, entry.getValue().resolve(wholeFor(queue, name))));
      } else if (weighed.test(name) && weight.value().signum() > 0) {
        named = named.plus(Resources.of(name, byWeight(queue, name, weight.value())));
      }
    }
    return withCompanions(named, declared(queue).keySet());
  }

  Resources withCompanions(Resources named, Collection<String> declared) {
    Resources all = named;
    for (String companion : COMPANIONS) {
      if (covered.contains(companion) && !declared.contains(companion)) {
        for (String name : named.names()) {
          all = all.max(Resources.of(companion, inProportion(companion, name, named.get(name))));
        }
      }
    }
    return all;
  }

  private long byWeight(String queue, String name, BigDecimal weight) {
    long left = wholeFor(queue, name);
    BigDecimal total = BigDecimal.ZERO;
    for (QueueSpec rival : Pools.specsIn(facts, partition)) {
      if (sourceOf(rival.name()).equals(sourceOf(queue))) {
        Predicate<String> earlier =
            other -> COMPANIONS.contains(name) && !COMPANIONS.contains(other);
        left -= own(rival.name(), earlier).get(name);
        if (rival.guarantee().get(name) instanceof Amount.Weight its) {
          total = total.add(its.value());
        }
      }
    }
    BigDecimal part = weight.multiply(BigDecimal.valueOf(Math.max(0, left)));
    return Math.min(part.divideToIntegralValue(total).longValue(), ceiling(queue, name));
  }

  private long inProportion(String companion, String named, long amount) {
    Resources offering = Resources.NONE;
    for (NodeInfo node : facts.nodes()) {
      if (facts.offeredBy(node).get(named) > 0 && new Pools(facts).ofNode(node).equals(partition)) {
        offering = offering.plus(facts.offeredBy(node));
      }
    }
    return offering.isEmpty()
        ? 0
        : BigInteger.valueOf(amount)
            .multiply(BigInteger.valueOf(offering.get(companion)))
            .divide(BigInteger.valueOf(offering.get(named)))
            .longValue();
  }
}
