package dev.berth.core.queue;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.state.Assignment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says which queue a pod belongs to, and its priority there. */
public final class Assigner implements Assignment.Rule {
  private final Access access;
  private final Bookings bookings;

  public Assigner(QueueTree queues) {
    access = queues.access();
    bookings = queues.bookings();
  }

  @Override
  public Assignment assign(
      PodInfo pod, List<String> foreignQueues, @Nullable Integer askedPriority) {
    Access.Pass pass = access.passOf(pod.ref().namespace(), pod.spec().serviceAccount());
    Queue queue = pass.home();
    Refusal problem = null;
    String asked = pod.labels().getOrDefault(Keys.QUEUE, "");
    if (asked.isEmpty()) {
      Queue booked = bookings.queueOf(pod.labels().get(Keys.RESERVATION));
      queue =
          booked != null && (pod.ref().isStandIn() || access.opens(pass, booked))
              ? booked
              : firstOpen(foreignQueues, pass);
    } else if (!pass.forced()) {
      Queue named = access.queue(asked);
      if (named == null) {
        // A running pod whose queue is gone must not use up the guarantee of its namespace's.
        queue = pod.status().node() == null ? queue : access.defaultQueue();
        problem =
            new Refusal(
                Reason.UNKNOWN_QUEUE, "the label %s names \"%s\"".formatted(Keys.QUEUE, asked));
      } else if (access.opens(pass, named)) {
        queue = named;
      } else {
        problem = new Refusal(Reason.QUEUE_FORBIDDEN, access.whyClosed(pass, named));
      }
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
            : Math.min(askedPriority, Objects.requireNonNullElse(queue.spec.maxPriority(), own));
    return new Assignment(queue.account(), priority, options.usualPlacement(), problem);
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
