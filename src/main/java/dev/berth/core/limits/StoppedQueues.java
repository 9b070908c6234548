package dev.berth.core.limits;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stopped queue lets the workloads that have started finish, and starts no other. */
public final class StoppedQueues implements AdmissionRule, Feature {
  /** A workload's pods in one queue. Those in another must not open a stopped queue to it. */
  private record Part(Workload workload, Account queue) {}

  private final ClusterState state;
  private final QueueTree queues;
  private final Map<Part, Boolean> started = new HashMap<>();

  public StoppedQueues(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  /** The nearest stopped queue from this one upwards. */
  public static @Nullable Account stoppedAt(Account account, QueueTree queues) {
    Account level = account;
    while (level != null && !queues.of(level).isStopped()) {
      level = level.parent();
    }
    return level;
  }

  /** Has the new workloads of stopped queues judged again, even those that were given room. */
  @Override
  public void absorb(News news) {
    if (!news.queues()) {
      return;
    }
    beginBatch();
    for (Queue queue : queues.everywhere()) {
      if (!queue.account().units().isEmpty() && stoppedAt(queue.account(), queues) != null) {
        queue.account().units().forEach(unit -> recall(unit));
      }
    }
  }

  /** Call it once a pod of the workload has left its node. */
  public void recall(Workload workload) {
    beginBatch();
    workload.pods().stream()
        .filter(pod -> pod.hold() != null && pod.hasUnit())
        .forEach(pod -> recall(pod.unit()));
  }

  private void recall(Unit unit) {
    if (unit.leftOut() == null && unit.anyPod(Pod::isWaiting) && objectionTo(unit) != null) {
      state.changes().touchUnlessInFlight(unit);
    }
  }

  @Override
  public void beginBatch() {
    started.clear();
  }

  @Override
  public @Nullable Refusal objectionTo(Unit unit) {
    Account stopped = stoppedAt(unit.account(), queues);
    return stopped == null
            || started.computeIfAbsent(new Part(unit.workload(), unit.account()), this::hasStarted)
        ? null
        : new Refusal(Reason.QUEUE_STOPPED, describe(queues.of(stopped)));
  }

  public static String describe(Queue stopped) {
    return "queue %s is stopped%s"
        .formatted(
            stopped.name(),
            stopped.isAdrift()
                ? ", since its parent %s is missing".formatted(stopped.spec().parent())
                : "");
  }

  /** A pod that has succeeded counts, so a Job that runs one pod at a time gets to its end. */
  private boolean hasStarted(Part part) {
    return part.workload().pods().stream()
        .anyMatch(
            pod -> pod.status().node() != null && queueOf(pod).name().equals(part.queue().name()));
  }

  /** A pod that has succeeded is charged to no queue any more. */
  private Account queueOf(Pod pod) {
    return !pod.isBound()
        ? new Assigner(queues).assign(pod.info(), pod.membership().queues(), null).account()
        : pod.account();
  }
}
