package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How many of some pods each domain has. Each answer leaves out the pod that is being placed. */
public final class DomainCounts {
  private final Predicate<Pod> counted;
  private final Function<Node, @Nullable String> domainOf;
  private final Map<String, Integer> counts = new HashMap<>();
  private final NavigableMap<Integer, Integer> domainsByCount = new TreeMap<>();
  private int total;

  /** The domains of {@code nodes} take part even while they have no pod. */
  public DomainCounts(
      Collection<Pod> pods,
      Predicate<Pod> counted,
      Collection<Node> nodes,
      Function<Node, @Nullable String> domainOf) {
    this.counted = counted;
    this.domainOf = domainOf;
    nodes.forEach(node -> add(domainOf.apply(node), 0));
    pods.forEach(pod -> book(pod, 1));
  }

  void book(Pod pod, int sign) {
    add(placeOf(pod), sign);
  }

  private void add(@Nullable String domain, int change) {
    if (domain == null) {
      return;
    }
    Integer before = counts.get(domain);
    if (before != null) {
      domainsByCount.computeIfPresent(
          before, (count, domains) -> domains == 1 ? null : domains - 1);
    }
    domainsByCount.merge(counts.merge(domain, change, Integer::sum), 1, Integer::sum);
    total += change;
  }

  private @Nullable String placeOf(Pod pod) {
    Node node = pod.node();
    return node != null && counted.test(pod) ? domainOf.apply(node) : null;
  }

  public @Nullable String domainOf(Node node) {
    return domainOf.apply(node);
  }

  public int domains() {
    return counts.size();
  }

  public int domainsWith(int count) {
    return domainsByCount.getOrDefault(count, 0);
  }

  public int in(@Nullable String domain, Pod placed) {
    int count = counts.getOrDefault(domain, 0);
    return count > 0 && Objects.equals(domain, placeOf(placed)) ? count - 1 : count;
  }

  public int inAll(Pod placed) {
    return placeOf(placed) == null ? total : total - 1;
  }

  /** In the domain that has the fewest. */
  public int fewest(Pod placed) {
    String own = placeOf(placed);
    int fewest = counts.isEmpty() ? 0 : domainsByCount.firstKey();
    return own == null ? fewest : Math.min(fewest, in(own, placed));
  }
}
