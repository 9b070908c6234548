package dev.berth.core.state.graph;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TimeLimit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The queue that a pod is charged to, and its priority there.
 *
 * @param placement the queue's, for a pod that names none
 * @param problem why the pod did not get the queue that it asked for
 * @param source what chose the partition that it asks for
 * @param fallbacks its queue's accounts in the partitions to try after that one
 * @param closed why it cannot use the other fallbacks that it names, by partition
 */
public record Assignment(
    Account account,
    int priority,
    @Nullable Placement placement,
    @Nullable Refusal problem,
    Source source,
    List<Account> fallbacks,
    Map<String, Refusal> closed) {
  /** What says which partition a pod asks for. */
  public enum Source {
    LABEL,
    SELECTORS,
    QUEUE
  }

  /** For a pod of the default partition that has no fallbacks. */
  public Assignment(
      Account account, int priority, @Nullable Placement placement, @Nullable Refusal problem) {
    this(account, priority, placement, problem, Source.QUEUE, List.of(), Map.of());
  }

  /** Whether it goes with the leader of its gang to another partition than its own. */
  boolean follows(Assignment leader) {
    return fallbacks.contains(leader.account)
        || (source != Source.LABEL && leader.source != Source.LABEL && leader.problem == null);
  }

  /** Decides assignments. */
  public interface Rule {
    /** {@code foreignQueues} are those that the pod names for other schedulers. */
    Assignment assign(PodInfo pod, List<String> foreignQueues, @Nullable Integer askedPriority);

    @Nullable TimeLimit timeLimitOf(Account account, Policy policy);
  }
}
