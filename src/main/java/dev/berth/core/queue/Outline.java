package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Topology;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tree's effective shares without a cluster. A resource whose capacity is not given is resolved
 * on two very large clusters, which tells the part that is fixed from the part that grows.
 */
public final class Outline {
  /** Usual percentages and weights divide it evenly, so rounding is not taken for a fixed part. */
  private static final long LARGE = 9L * 9 * 7 * 11 * 13 * 1_000_000_000_000L;

  /** One queue. Its amounts read as {@code 12}, {@code 25%} of the cluster or {@code 25%-3}. */
  public record Row(
      String name,
      @Nullable String parent,
      int depth,
      Map<String, String> guarantee,
      Map<String, String> max,
      @Nullable String maxRuntime) {}

  private Outline() {}

  /** The queues of a valid tree, each followed by those under it. */
  public static List<Row> of(Collection<QueueSpec> specs, Map<String, Long> capacity) {
    Map<String, Set<String>> named = namedAtOrUnder(specs);
    Set<String> fixed =
        specs.stream()
            .flatMap(spec -> spec.guarantee().entrySet().stream())
            .filter(entry -> entry.getValue() instanceof Amount.Quantity)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    Map<String, Queue> once = resolved(specs, capacity, LARGE);
    Map<String, Queue> twice = resolved(specs, capacity, 2 * LARGE);
    Map<String, List<QueueSpec>> byParent =
        specs.stream()
            .sorted(Comparator.comparing(QueueSpec::name).reversed())
            .collect(Collectors.groupingBy(spec -> requireNonNullElse(spec.parent(), "")));
    List<Row> rows = new ArrayList<>();
    Map<String, Integer> depths = new HashMap<>();
    Deque<QueueSpec> next = new ArrayDeque<>();
    byParent.getOrDefault("", List.of()).forEach(next::push);
    while (!next.isEmpty()) {
      QueueSpec spec = next.pop();
      Queue small = requireNonNull(once.get(spec.name()));
      Queue large = requireNonNull(twice.get(spec.name()));
      Map<String, String> guarantee = new TreeMap<>();
      for (String it : named.getOrDefault(spec.name(), Set.of())) {
        guarantee.put(
            it, format(it, small.guarantee.get(it), large.guarantee.get(it), fixed.contains(it)));
      }
      Map<String, String> max = new TreeMap<>();
      small.max.forEach(
          (it, most) -> max.put(it, format(it, most, large.max.getOrDefault(it, 0L), false)));
      int depth = depths.getOrDefault(spec.parent(), -1) + 1;
      depths.put(spec.name(), depth);
      Duration runtime = small.maxRuntime();
      rows.add(
          new Row(
              spec.name(),
              spec.parent(),
              depth,
              guarantee,
              max,
              runtime == null ? null : Durations.withDays(runtime)));
      byParent.getOrDefault(spec.name(), List.of()).forEach(next::push);
    }
    return rows;
  }

  /** For each partition that a queue lists, those that may use it, with their shares of it. */
  public static SortedMap<String, List<Row>> ofPartitions(Collection<QueueSpec> specs) {
    Map<String, QueueSpec> byName = new HashMap<>();
    specs.forEach(spec -> byName.put(spec.name(), spec));
    SortedMap<String, List<Row>> outlines = new TreeMap<>();
    for (String partition : specs.stream().flatMap(Outline::listedBy).distinct().toList()) {
      outlines.put(
          partition,
          of(specs.stream().map(spec -> spec.in(partition)).toList(), Map.of()).stream()
              .filter(row -> mayUse(byName, row.name(), partition))
              .toList());
    }
    return outlines;
  }

  /** The partitions that the queue lists itself. */
  public static Stream<String> listedBy(QueueSpec spec) {
    return requireNonNullElse(spec.partitions().listed(), List.<QueuePartitions.Share>of()).stream()
        .map(QueuePartitions.Share::name);
  }

  private static boolean mayUse(Map<String, QueueSpec> byName, String queue, String partition) {
    QueueSpec at = byName.get(queue);
    while (at != null && at.partitions().listed() == null) {
      at = byName.get(at.parent());
    }
    return at != null && at.partitions().shareOf(partition) != null;
  }

  /** The cpu or memory that comes with another resource depends on the nodes, and is left out. */
  private static Map<String, Set<String>> namedAtOrUnder(Collection<QueueSpec> specs) {
    Map<String, QueueSpec> byName = new HashMap<>();
    specs.forEach(spec -> byName.put(spec.name(), spec));
    Map<String, Set<String>> named = new HashMap<>();
    for (QueueSpec spec : specs) {
      for (QueueSpec at = spec; at != null; at = byName.get(at.parent())) {
        named.computeIfAbsent(at.name(), it -> new TreeSet<>()).addAll(spec.guarantee().keySet());
      }
    }
    return named;
  }

  /** Fills the tree on made-up nodes. A resource whose capacity is not given is plentiful. */
  public static Topology resolve(
      QueueTree tree, Collection<QueueSpec> specs, Map<String, Long> capacity) {
    return resolve(tree, specs, capacity, LARGE);
  }

  private static Map<String, Queue> resolved(
      Collection<QueueSpec> specs, Map<String, Long> capacity, long otherwise) {
    QueueTree tree = new QueueTree();
    resolve(tree, specs, capacity, otherwise);
    return tree.queues().stream().collect(Collectors.toMap(Queue::name, queue -> queue));
  }

  private static Topology resolve(
      QueueTree tree, Collection<QueueSpec> specs, Map<String, Long> capacity, long otherwise) {
    ClusterState state = new ClusterState(new Assigner(tree));
    Map<String, Long> offered = new TreeMap<>(capacity);
    for (QueueSpec spec : specs) {
      tree.put(spec);
      spec.guarantee().keySet().forEach(resource -> offered.putIfAbsent(resource, otherwise));
      spec.max().keySet().forEach(resource -> offered.putIfAbsent(resource, otherwise));
    }
    // A node for each resource, so that none comes with another.
    offered.forEach(
        (resource, amount) ->
            state.putNode(
                new NodeInfo(resource, Map.of(), List.of(), Resources.of(resource, amount), true)));
    tree.resolve(state.topology(), true);
    return state.topology();
  }

  private static String format(String resource, long onSmall, long onLarge, boolean anyFixed) {
    if (onSmall == onLarge) {
      return Resources.format(resource, onSmall);
    }
    long fixed = anyFixed ? 2 * onSmall - onLarge : 0;
    String percent =
        BigDecimal.valueOf(onLarge - onSmall)
                .divide(BigDecimal.valueOf(LARGE / 100), 3, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString()
            + "%";
    return fixed == 0
        ? percent
        : percent + (fixed < 0 ? "-" : "+") + Resources.format(resource, Math.abs(fixed));
  }
}
