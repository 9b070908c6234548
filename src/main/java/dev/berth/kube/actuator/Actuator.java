package dev.berth.kube.actuator;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.action.NodeWarning;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.ApiServer.Answer;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the planner's actions: those of one pod in order, and several pods at once. A write
 * that fails is not repeated here, since the planner repeats whatever it does not see happen.
 */
public final class Actuator {
  private static final Logger LOG = Logger.getLogger(Actuator.class);
  private static final Duration GAP_IN_A_BURST = Duration.ofMillis(500);

  /** Takes what came of each request, on any thread. */
  @FunctionalInterface
  public interface Answers {
    void accept(Action.Request request, EvictionAnswer answer, String cause);
  }

  private final ApiServer api;
  private final Executor workers;
  private final InstantSource clock;
  private final JobFinalizer finalizer;
  private final DryBinds dryBinds;
  private final Answers answers;

  // Guarded by this. A pod has an entry for as long as a worker has it in hand or in line.
  private final Map<PodRef, List<Action>> unsent = new HashMap<>();

  // Guarded by this. The namespaces take turns, so that one burst delays no other tenant.
  private final Map<String, Deque<PodRef>> inLine = new LinkedHashMap<>();

  private Instant busyUntil = Instant.MIN;

  /** As many pods are written to at once as {@code workers} has threads. */
  public Actuator(
      ApiServer api,
      Function<PodRef, Optional<Pod>> reader,
      Executor workers,
      InstantSource clock,
      Answers answers) {
    this.api = api;
    this.workers = workers;
    this.clock = clock;
    this.answers = answers;
    finalizer = new JobFinalizer(api, reader, clock);
    dryBinds = new DryBinds(api, clock);
  }

  /** Never blocks. */
  public synchronized void submit(Action action) {
    List<Action> actions = unsent.get(action.pod());
    if (action instanceof Action.Withdraw) {
      withdraw(actions == null ? new ArrayList<>() : actions);
    } else if (actions == null) {
      unsent.put(action.pod(), new ArrayList<>(List.of(action)));
      inLine
          .computeIfAbsent(action.pod().namespace(), unused -> new ArrayDeque<>())
          .add(action.pod());
      workers.execute(() -> work(nextInLine()));
    } else {
      actions.add(supersede(actions, action));
    }
  }

  /** Never blocks. Two writes to one node may pass each other, which the planner then repairs. */
  public void submit(NodeMarking marking) {
    workers.execute(
        () -> NodeWrites.logFailure(marking, guarded(() -> api.send(NodeWrites.mark(marking)))));
  }

  /** Never blocks. If the Event is lost, the log and the metrics still have the warning. */
  public void submit(NodeWarning warning) {
    workers.execute(() -> guarded(() -> api.send(PodEvents.ofNode(warning, clock.instant()))));
  }

  /** Whether any write to a pod is unsent or unanswered, or has just been. */
  public synchronized boolean isBusy() {
    return !unsent.isEmpty() || clock.instant().isBefore(busyUntil);
  }

  private void withdraw(List<Action> actions) {
    for (Action action : List.copyOf(actions)) {
      if (action instanceof Action.Evict eviction) {
        actions.remove(eviction);
        answers.accept(eviction, EvictionAnswer.WITHDRAWN, "");
      } else if (action instanceof Action.Orphan) {
        actions.remove(action);
      }
    }
  }

  /** Removes the unsent write that {@code action} makes pointless. None passes an eviction. */
  private static Action supersede(List<Action> actions, Action action) {
    for (int i = actions.size() - 1; i >= 0 && !(actions.get(i) instanceof Action.Evict); i--) {
      if (actions.get(i) instanceof Action.Nominate older
          && action instanceof Action.Nominate newer) {
        actions.remove(i);
        return new Action.Nominate(newer.pod(), newer.node(), older.wake() || newer.wake());
      }
      if (actions.get(i) instanceof Action.Mark && action instanceof Action.Mark) {
        actions.remove(i);
        break;
      }
    }
    return action;
  }

  private synchronized PodRef nextInLine() {
    String namespace = inLine.keySet().iterator().next();
    Deque<PodRef> pods = requireNonNull(inLine.remove(namespace));
    PodRef pod = pods.remove();
    if (!pods.isEmpty()) {
      inLine.put(namespace, pods);
    }
    return pod;
  }

  private void work(PodRef pod) {
    for (Action action = next(pod); action != null; action = next(pod)) {
      Answer answer = carryOut(action);
      // Newer API servers refuse a nomination that the pod's binding has overtaken.
      boolean overtaken = answer.code() == 422 && answer.message().contains("nominatedNodeName");
      if (!answer.succeeded()
          && !answer.objectIsGone()
          && !overtaken
          && answer.code() != Answer.NOT_SENT) {
        LOG.warnf(
            "%s failed for pod %s: %s", action.getClass().getSimpleName(), pod, answer.message());
      }
      if (action instanceof Action.Request request) {
        answers.accept(request, PodWrites.evictionAnswer(answer), answer.message());
      }
    }
  }

  private Answer carryOut(Action action) {
    return guarded(
        () -> {
          if (action instanceof Action.DryBind bind) {
            return dryBinds.send(bind);
          }
          if (action instanceof Action.Expire expire) {
            return TimeLimitWrites.expire(api, expire);
          }
          if (action instanceof Action.Kill kill) {
            return TimeLimitWrites.kill(api, kill);
          }
          if (action instanceof Action.Untrack) {
            return finalizer.remove(action.pod());
          }
          return action instanceof Action.Retrack
              ? finalizer.restore(action.pod())
              : BudgetOverrides.send(api, action, clock.instant());
        });
  }

  private synchronized @Nullable Action next(PodRef pod) {
    List<Action> actions = requireNonNull(unsent.get(pod));
    if (actions.isEmpty()) {
      unsent.remove(pod);
      busyUntil = clock.instant().plus(GAP_IN_A_BURST);
      return null;
    }
    return actions.remove(0);
  }

  private static Answer guarded(Supplier<Answer> write) {
    try {
      return write.get();
    } catch (RuntimeException failure) {
      // The pod's later writes must still go out, and an eviction must still get its answer.
      return new Answer(Answer.NO_ANSWER, failure.toString());
    }
  }
}
