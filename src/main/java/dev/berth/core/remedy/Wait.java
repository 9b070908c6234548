package dev.berth.core.remedy;

import dev.berth.core.decision.Refusal;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A unit that waits on a copy of the planner, after {@code edits}. */
record Wait(Ask ask, Refusal refusal, Edits edits) {
  Unit unit() {
    return ask.unit();
  }

  Pod pod() {
    return ask.pods().get(0);
  }

  ClusterState state() {
    return ask.state();
  }

  Resources request() {
    return Unit.requestsOf(ask.pods());
  }

  Queue queue() {
    return ask.queues().of(unit().account());
  }

  /** The queue, then its ancestors. */
  static List<Queue> pathOf(Queue queue) {
    return Stream.iterate(queue, Objects::nonNull, Queue::parent).toList();
  }

  /** The Queue whose spec gives the queue a setting that is inherited. */
  Optional<Queue> declaring(Queue queue, Predicate<QueueSpec> hasSetting) {
    return pathOf(queue).stream()
        .filter(level -> edits.isDeclared(level.name()) && hasSetting.test(level.spec()))
        .findFirst();
  }

  /** The pods of other units that have no room yet. */
  int otherWaitingPods() {
    return (int)
        state().pods().stream()
            .filter(pod -> pod.isWaiting() && !pod.unit().equals(unit()))
            .count();
  }
}
