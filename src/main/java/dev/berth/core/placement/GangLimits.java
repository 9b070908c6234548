package dev.berth.core.placement;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.state.NodeMatches;
import dev.berth.core.state.graph.Pod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The gangs that are refused because no search for them could be cut into short steps. */
public final class GangLimits {
  /** Each kind of member is counted on every node. */
  private static final int MOST_KINDS = 1_024;

  // Under a cardinality rule, each member is tested against all the others.
  private static final int SHORT_RULE = 2;
  private static final int MOST_PODS_UNDER_A_RULE = 256;
  private static final int MOST_PODS_UNDER_A_LONG_RULE = 100;

  /** How each node meets them must fit in memory. */
  private static final int MOST_LARGE_SELECTORS = 64;

  private GangLimits() {}

  public static @Nullable Refusal refusalOf(List<Pod> pods) {
    if (pods.size() <= MOST_LARGE_SELECTORS) {
      return null;
    }
    if (NodeMatches.largeSetsAmong(pods) > MOST_LARGE_SELECTORS) {
      return new Refusal(
          Reason.TOO_MANY_RULES,
          "the pods of a gang may have %d different long node affinities"
              .formatted(MOST_LARGE_SELECTORS));
    }
    boolean isLong =
        pods.stream()
            .map(pod -> pod.options().cardinality())
            .anyMatch(rule -> rule != null && rule.terms().size() > SHORT_RULE);
    int most = isLong ? MOST_PODS_UNDER_A_LONG_RULE : MOST_PODS_UNDER_A_RULE;
    if (pods.get(0).workload().hasCardinality() && pods.size() > most) {
      return new Refusal(
          Reason.TOO_MANY_RULES,
          "with this %s a gang may have %d pods, and it has %d"
              .formatted(Keys.CARDINALITY, most, pods.size()));
    }
    return pods.size() > MOST_KINDS && kindsAmong(pods) > MOST_KINDS
        ? new Refusal(
            Reason.TOO_MANY_RULES,
            "a gang may have %d kinds of pod, which differ in requests, constraints or options"
                .formatted(MOST_KINDS))
        : null;
  }

  private static long kindsAmong(List<Pod> pods) {
    return pods.stream()
        .map(pod -> List.of(pod.requests(), pod.demand(), pod.constraints(), pod.options()))
        .distinct()
        .limit(MOST_KINDS + 1)
        .count();
  }
}
