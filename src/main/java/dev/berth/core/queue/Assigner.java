package dev.berth.core.queue;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says which queue a pod belongs to, and its priority there. */
public final class Assigner implements Assignment.Rule {
  private final QueueTree queues;
  private final Access access;

  public Assigner(QueueTree queues) {
    this.queues = queues;
    access = queues.access();
  }

  @Override
  public Assignment assign(
      PodInfo pod, List<String> foreignNames, @Nullable Integer askedPriority) {
    List<String> foreignQueues = access.mappings().translate(pod.ref().namespace(), foreignNames);
    Access.Pass pass = access.passOf(pod.ref().namespace(), pod.spec().serviceAccount());
    Queue queue = pass.home();
    Refusal problem = null;
    String asked = PodKeys.nameIn(pod, Keys.QUEUE);
    List<String> choices = List.of(asked);
    if (asked.isEmpty()) {
      Queue booked = queues.bookedBy(PodKeys.valueOf(pod, Keys.RESERVATION));
      boolean isBooked = booked != null && (pod.ref().isStandIn() || access.opens(pass, booked));
      queue = booked != null && isBooked ? booked : firstOpen(foreignQueues, pass);
      choices = isBooked ? List.of(queue.name()) : foreignQueues;
    } else if (!pass.forced()) {
      Queue named = access.queue(asked);
      if (named == null) {
        // A running pod whose queue is gone must not use up the guarantee of its namespace's.
        queue = pod.status().node() == null ? queue : access.defaultQueue();
        problem = absenceOf(asked, pod);
      } else if (access.opens(pass, named)) {
        queue = named;
      } else {
        problem = new Refusal(Reason.QUEUE_FORBIDDEN, access.whyClosed(pass, named));
      }
    }
    if (problem == null) {
      problem = waitForInvalidQueue(pod, pass, choices, queue);
    }
    if (problem != null) {
      access.noteRefusalIn(pass.namespace());
    }
    if (!queue.takesPods()) {
      problem = problem == null ? queue.refusalAsParent() : problem;
      queue = access.defaultQueue();
    }
    QueueOptions options = queue.options();
    int own = options.priorityFor(pod.spec().priority());
    int priority =
        askedPriority == null
            ? own
            : Math.min(askedPriority, Objects.requireNonNullElse(queue.maxPriority(), own));
    return new Assignment(queue.account(), priority, options.usualPlacement(), problem);
  }

  @Override
  public @Nullable TimeLimit timeLimitOf(Account account, Policy policy) {
    return queues.timeLimitOf(account, policy);
  }

  private Refusal absenceOf(String queue, PodInfo pod) {
    InvalidClaims claims = access.invalid();
    InvalidQueue invalid = claims == null ? null : claims.named(queue);
    return invalid != null
        ? invalid.refusal()
        : new Refusal(
            Reason.UNKNOWN_QUEUE,
            "the %s %s names \"%s\""
                .formatted(PodKeys.placeOf(pod, Keys.QUEUE), Keys.QUEUE, queue));
  }

  /** A pod that runs stays where it is, as if the invalid Queue were not there. */
  private @Nullable Refusal waitForInvalidQueue(
      PodInfo pod, Access.Pass pass, List<String> choices, Queue given) {
    InvalidClaims claims = access.invalid();
    InvalidQueue invalid =
        claims == null || pod.status().node() != null || pod.ref().isStandIn()
            ? null
            : claims.on(pass, choices, given);
    return invalid == null ? null : invalid.refusal();
  }

  /** A name that was meant for another scheduler is no mistake if it is of no use here. */
  private Queue firstOpen(List<String> names, Access.Pass pass) {
    for (String name : names) {
      Queue named = access.queue(name);
      if (named != null && named.takesPods() && access.opens(pass, named)) {
        return named;
      }
    }
    return pass.home();
  }
}
