package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Pod;
import java.util.ArrayList;
import java.util.List;

/** Keeps the API server's answers until the next pass, and hands each to the part that asked. */
final class Answers {
  private record Answer(Action.Request request, EvictionAnswer outcome, String cause) {}

  private final List<Answer> unread = new ArrayList<>();

  void add(Action.Request request, EvictionAnswer outcome, String cause) {
    unread.add(new Answer(request, outcome, cause));
  }

  boolean isEmpty() {
    return unread.isEmpty();
  }

  void read(ClusterState state, Parts parts) {
    List<Answer> batch = List.copyOf(unread);
    unread.clear();
    for (Answer answer : batch) {
      Pod pod = state.pod(answer.request().pod().uid());
      if (answer.request() instanceof Action.Evict evict) {
        parts.evictor().answered(evict.pod(), answer.outcome(), answer.cause());
      } else if (answer.request() instanceof Action.DryBind bind) {
        if (pod != null && pod.isWaiting()) {
          readBind(pod, bind.node(), answer.outcome(), parts);
        }
      } else if (pod != null && pod.isBound()) {
        read(answer, pod, parts);
      }
    }
  }

  private static void readBind(Pod pod, String node, EvictionAnswer outcome, Parts parts) {
    if (outcome == EvictionAnswer.REFUSED) {
      parts.bindFailures().dryRunDenied(pod, node);
    } else {
      parts.bindFailures().dryRunPassed(pod);
      parts.dryRuns().passed(pod);
    }
  }

  private static void read(Answer answer, Pod pod, Parts parts) {
    boolean accepted =
        answer.outcome() == EvictionAnswer.ACCEPTED || answer.outcome() == EvictionAnswer.GONE;
    if (!accepted) {
      parts.refusals().note(pod, answer.cause(), answer.request() instanceof Action.DryRun);
      parts.departures().unhurry(pod);
    } else if (answer.request() instanceof Action.DryRun) {
      parts.refusals().dryRunPassed(pod);
      parts.dryRuns().passed(pod);
    } else if (answer.request() instanceof Action.Untrack) {
      parts.tracking().removed(pod);
    } else if (answer.request() instanceof Action.ShortenGrace shorter
        && answer.outcome() == EvictionAnswer.ACCEPTED) {
      parts
          .reporter()
          .warn(
              pod,
              Reason.GRACE_CAPPED,
              "Its room is needed, so it gets %ds to stop from when it was deleted (eviction.maxGrace)"
                  .formatted(shorter.gracePeriod().toSeconds()));
    }
  }
}
