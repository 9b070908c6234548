package dev.berth.core.state.graph;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The queue that a pod is charged to, and its priority there.
 *
 * @param placement the queue's, for a pod that names none
 * @param problem why the pod did not get the queue that it asked for
 */
public record Assignment(
    Account account, int priority, @Nullable Placement placement, @Nullable Refusal problem) {
  /** Decides assignments. */
  public interface Rule {
    /** {@code foreignQueues} are those that the pod names for other schedulers. */
    Assignment assign(PodInfo pod, List<String> foreignQueues, @Nullable Integer askedPriority);
  }
}
