package dev.berth.core.placement;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The pods that one hard topology spread counts in each domain, without the pod being placed. */
final class SpreadCount {
  private final Constraints owner;
  private final Constraints.Spread spread;
  private final Map<String, Integer> counts = new HashMap<>();
  private final int fewest;

  SpreadCount(
      Constraints owner,
      Constraints.Spread spread,
      Pod placed,
      ClusterState state,
      Horizon horizon) {
    this.owner = owner;
    this.spread = spread;
    for (Node node : state.topology().nodes()) {
      if (takesPart(node)) {
        counts.put(domainOf(node), 0);
      }
    }
    for (Pod other : state.index().matching(spread.pods())) {
      Node node = other.node();
      if (node != null
          && !other.equals(placed)
          && !other.isTerminating()
          && horizon.sees(other)
          && takesPart(node)) {
        counts.merge(domainOf(node), 1, Integer::sum);
      }
    }
    fewest =
        counts.isEmpty() || counts.size() < spread.minDomains()
            ? 0
            : Collections.min(counts.values());
  }

  String key() {
    return spread.topologyKey();
  }

  @Nullable String domainOf(Node node) {
    return node.info().labels().get(key());
  }

  /** How many more pods the domain may have. Negative if it has too many. */
  int placesLeftIn(String domain) {
    return fewest + spread.maxSkew() - counts.getOrDefault(domain, 0);
  }

  boolean takesPart(Node node) {
    NodeInfo info = node.info();
    return owner.spread().stream().allMatch(each -> info.labels().containsKey(each.topologyKey()))
        && (!spread.honorsNodeAffinity() || owner.selects(info))
        && (!spread.honorsTaints() || owner.toleratesHardTaints(info));
  }
}
