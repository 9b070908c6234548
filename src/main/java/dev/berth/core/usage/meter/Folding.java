package dev.berth.core.usage.meter;

import static dev.berth.core.usage.UsageKey.NO_NAMESPACE;
import static dev.berth.core.usage.UsageKey.OTHERS;
import static java.util.Objects.requireNonNull;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Bounds totals by adding the smallest names up under {@link UsageKey#OTHERS}. No hour is lost.
 * Whoever has the most names loses some first, so one tenant cannot crowd out another's.
 */
public final class Folding {
  private static final int MOST_KEYS = 20_000;
  private static final int MOST_UNOFFERED = 16;

  /** Of each group's names, the largest stay and the others are folded. */
  private record Step(
      Function<UsageKey, Object> group,
      Function<UsageKey, String> name,
      UnaryOperator<UsageKey> fold,
      int leastKept) {}

  private static final List<Step> STEPS =
      List.of(
          new Step(UsageKey::queues, UsageKey::namespace, key -> under(key, key.queues()), 2),
          new Step(Folding::ancestorsOf, UsageKey::queue, Folding::besideItsSiblings, 1),
          new Step(key -> "", UsageKey::queue, key -> under(key, List.of(OTHERS)), 0),
          new Step(key -> "", UsageKey::partition, Folding::inOtherPartitions, 0),
          new Step(key -> "", UsageKey::resource, Folding::ofOtherResources, 0));

  private Folding() {}

  public static Totals bounded(Totals totals) {
    return toAtMost(MOST_KEYS, withFewUnoffered(totals, new HashSet<>()));
  }

  /**
   * Of the resources that no node offered and no queue was guaranteed, only a few keep their names.
   *
   * @param named those that have kept theirs so far, which this adds to
   */
  public static Totals withFewUnoffered(Totals totals, Set<String> named) {
    SortedSet<String> unoffered = new TreeSet<>();
    Set<String> known = new HashSet<>(totals.offered());
    totals
        .hours()
        .forEach((key, hours) -> (hours.guaranteed() > 0 ? known : unoffered).add(key.resource()));
    unoffered.removeAll(known);
    unoffered.remove(OTHERS);
    unoffered.stream().takeWhile(name -> named.size() < MOST_UNOFFERED).forEachOrdered(named::add);
    unoffered.removeAll(named);
    return unoffered.isEmpty()
        ? totals
        : rekeyed(totals, key -> unoffered.contains(key.resource()) ? ofOtherResources(key) : key);
  }

  /** It can go down to two keys. */
  public static Totals toAtMost(int keys, Totals totals) {
    Totals folded = totals;
    for (Step step : STEPS) {
      if (folded.size() > keys) {
        folded = fold(folded, step, keys);
      }
    }
    return folded;
  }

  private static Totals fold(Totals totals, Step step, int keys) {
    Map<List<Object>, Integer> places = places(totals, step);
    Totals folded = totals;
    int kept = places.values().stream().mapToInt(place -> place + 1).max().orElse(0);
    while (folded.size() > keys && kept > step.leastKept()) {
      kept = Math.max(step.leastKept(), kept * 3 / 4);
      int limit = kept;
      folded =
          rekeyed(
              totals,
              key ->
                  requireNonNull(places.get(idOf(key, step))) < limit
                      ? key
                      : step.fold().apply(key));
    }
    return folded;
  }

  /** Each name's place in its group, from 0, by the sum of its shares of every resource. */
  private static Map<List<Object>, Integer> places(Totals totals, Step step) {
    Map<String, Double> wholes = new HashMap<>();
    totals
        .hours()
        .forEach((key, hours) -> wholes.merge(key.resource(), sizeOf(hours), Double::sum));
    Map<List<Object>, Double> weights = new HashMap<>();
    totals
        .hours()
        .forEach(
            (key, hours) ->
                weights.merge(
                    idOf(key, step),
                    sizeOf(hours) / requireNonNull(wholes.get(key.resource())),
                    Double::sum));
    List<List<Object>> ids = new ArrayList<>(weights.keySet());
    ids.sort(
        Comparator.comparingDouble((List<Object> id) -> -requireNonNull(weights.get(id)))
            .thenComparing(id -> id.get(1).toString()));
    Map<Object, Integer> counts = new HashMap<>();
    Map<List<Object>, Integer> places = new HashMap<>();
    ids.forEach(id -> places.put(id, counts.merge(id.get(0), 1, Integer::sum) - 1));
    return places;
  }

  private static double sizeOf(Hours hours) {
    return hours.used() + hours.guaranteed() + Double.MIN_NORMAL;
  }

  private static List<Object> idOf(UsageKey key, Step step) {
    return List.of(step.group().apply(key), step.name().apply(key));
  }

  private static Totals rekeyed(Totals totals, UnaryOperator<UsageKey> newKey) {
    Map<UsageKey, Hours> sums = new HashMap<>();
    totals.hours().forEach((key, hours) -> sums.merge(newKey.apply(key), hours, Hours::plus));
    return totals.withHours(sums);
  }

  private static List<String> ancestorsOf(UsageKey key) {
    return key.queues().subList(0, key.queues().size() - 1);
  }

  private static UsageKey besideItsSiblings(UsageKey key) {
    List<String> path = new ArrayList<>(ancestorsOf(key));
    path.add(OTHERS);
    return under(key, List.copyOf(path));
  }

  private static UsageKey under(UsageKey key, List<String> queues) {
    String namespace = key.namespace().equals(NO_NAMESPACE) ? NO_NAMESPACE : OTHERS;
    return new UsageKey(key.partition(), queues, namespace, key.resource());
  }

  private static UsageKey inOtherPartitions(UsageKey key) {
    return new UsageKey(OTHERS, key.queues(), key.namespace(), key.resource());
  }

  private static UsageKey ofOtherResources(UsageKey key) {
    return new UsageKey(key.partition(), key.queues(), key.namespace(), OTHERS);
  }
}
