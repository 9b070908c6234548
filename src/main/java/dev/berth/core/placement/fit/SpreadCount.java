package dev.berth.core.placement.fit;

import dev.berth.core.model.Constraints;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.DomainCounts;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.PodIndex;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pods that one hard topology spread counts in each domain, without the pod being placed. */
final class SpreadCount {
  private final Constraints owner;
  private final Constraints.Spread spread;
  private final NodeMatches.Of matches;
  private final Pod placed;
  private final PodIndex index;
  private final DomainCounts counts;

  SpreadCount(
      Constraints owner,
      Constraints.Spread spread,
      Pod placed,
      ClusterState state,
      Horizon horizon) {
    this(owner, spread, placed, state, horizon, Turn.EVERY_POD);
  }

  SpreadCount(
      Constraints owner,
      Constraints.Spread spread,
      Pod placed,
      ClusterState state,
      Horizon horizon,
      Predicate<Pod> among) {
    this.owner = owner;
    this.spread = spread;
    this.placed = placed;
    matches = state.nodeMatches().of(owner);
    index = state.index();
    counts =
        index.counts(
            List.of(owner, spread, horizon, among),
            () -> {
              Map<Node, String> domains = new HashMap<>();
              state.topology().nodes().stream()
                  .filter(this::takesPart)
                  .forEach(node -> domains.put(node, domainOf(node)));
              state.work().spend(4L * domains.size());
              return new DomainCounts(
                  index.matching(spread.pods()),
                  other ->
                      !other.isTerminating()
                          && horizon.isBeforeExitOf(other)
                          && among.test(other)
                          && index.matches(spread.pods(), other),
                  domains.keySet(),
                  domains::get);
            });
  }

  String key() {
    return spread.topologyKey();
  }

  @Nullable String domainOf(Node node) {
    return node.info().labels().get(key());
  }

  /** Whether the pod being placed keeps this spread there. */
  boolean allows(Node node) {
    String domain = domainOf(node);
    return domain != null && placesLeftIn(domain) >= (index.matches(spread.pods(), placed) ? 1 : 0);
  }

  /** How many more pods the domain may have. Negative if it has too many. */
  int placesLeftIn(String domain) {
    int fewest = counts.domains() < spread.minDomains() ? 0 : counts.fewest(placed);
    return fewest + spread.maxSkew() - counts.in(domain, placed);
  }

  /** There is a bound only while one of the emptiest domains is not among these. */
  long mostPlacesIn(Set<@Nullable String> domains) {
    List<String> labelled = domains.stream().filter(Objects::nonNull).toList();
    int fewest = counts.fewest(placed);
    long emptiest = labelled.stream().filter(domain -> counts.in(domain, placed) <= fewest).count();
    boolean bounded = placed.node() == null && emptiest < counts.domainsWith(fewest);
    return bounded
        ? labelled.stream().mapToLong(domain -> Math.max(0, placesLeftIn(domain))).sum()
        : Long.MAX_VALUE;
  }

  boolean takesPart(Node node) {
    return owner.spread().stream()
            .allMatch(each -> node.info().labels().containsKey(each.topologyKey()))
        && (!spread.honorsNodeAffinity() || matches.unmetSelector(node) == null)
        && (!spread.honorsTaints() || matches.forbiddingTaint(node) == null);
  }
}
