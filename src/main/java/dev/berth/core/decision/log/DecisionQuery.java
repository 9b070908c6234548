package dev.berth.core.decision.log;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which decisions to read. A null field matches all.
 *
 * @param workload its name, without the namespace
 */
public record DecisionQuery(
    @Nullable String namespace,
    @Nullable String pod,
    @Nullable String workload,
    @Nullable String queue,
    @Nullable String node,
    @Nullable Outcome outcome)
    implements Predicate<Decision> {
  public static final DecisionQuery ALL = new DecisionQuery(null, null, null, null, null, null);

  public static DecisionQuery ofPod(String namespace, String name) {
    return new DecisionQuery(namespace, name, null, null, null, null);
  }

  @Override
  public boolean test(Decision decision) {
    return (outcome == null || outcome == decision.outcome())
        && (pod == null || pod.equals(decision.pod().name()))
        && (namespace == null || namespace.equals(decision.pod().namespace()))
        && (queue == null || queue.equals(decision.queue()))
        && (node == null || node.equals(decision.node()))
        && (workload == null || workload.equals(decision.workloadName()));
  }
}
