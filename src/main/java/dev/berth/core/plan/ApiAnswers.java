package dev.berth.core.plan;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.decision.Reason;
import dev.berth.core.evict.DryRuns;
import dev.berth.core.evict.Evictor;
import dev.berth.core.evict.JobTracking;
import dev.berth.core.evict.RefusedEvictions;
import dev.berth.core.evict.TerminatingPods;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.verbs.BindFailures;
import java.util.ArrayList;
import java.util.List;

/** Keeps the API server's answers until the next pass, and hands each to the part that asked. */
final class ApiAnswers {
  private record Answer(Action.Request request, EvictionAnswer outcome, String cause) {}

  private final ClusterState state;
  private final Reporter reporter;
  private final RefusedEvictions refusals;
  private final DryRuns dryRuns;
  private final JobTracking tracking;
  private final Evictor evictor;
  private final TerminatingPods departures;
  private final BindFailures bindFailures;
  private final List<Answer> unread = new ArrayList<>();

  ApiAnswers(
      ClusterState state,
      Reporter reporter,
      RefusedEvictions refusals,
      DryRuns dryRuns,
      JobTracking tracking,
      Evictor evictor,
      TerminatingPods departures,
      BindFailures bindFailures) {
    this.state = state;
    this.reporter = reporter;
    this.refusals = refusals;
    this.dryRuns = dryRuns;
    this.tracking = tracking;
    this.evictor = evictor;
    this.departures = departures;
    this.bindFailures = bindFailures;
  }

  void add(Action.Request request, EvictionAnswer outcome, String cause) {
    unread.add(new Answer(request, outcome, cause));
  }

  boolean isEmpty() {
    return unread.isEmpty();
  }

  void read() {
    List<Answer> batch = List.copyOf(unread);
    unread.clear();
    for (Answer answer : batch) {
      Pod pod = state.pod(answer.request().pod().uid());
      if (answer.request() instanceof Action.Evict evict) {
        evictor.answered(evict.pod(), answer.outcome(), answer.cause());
      } else if (answer.request() instanceof Action.DryBind bind) {
        if (pod != null && pod.isWaiting()) {
          readBind(pod, bind.node(), answer.outcome());
        }
      } else if (pod != null && pod.isBound()) {
        read(answer, pod);
      }
    }
  }

  private void readBind(Pod pod, String node, EvictionAnswer outcome) {
    if (outcome == EvictionAnswer.REFUSED) {
      bindFailures.dryRunDenied(pod, node);
    } else {
      bindFailures.dryRunPassed(pod);
      dryRuns.passed(pod);
    }
  }

  private void read(Answer answer, Pod pod) {
    boolean accepted =
        answer.outcome() == EvictionAnswer.ACCEPTED || answer.outcome() == EvictionAnswer.GONE;
    if (!accepted) {
      refusals.note(pod, answer.cause(), answer.request() instanceof Action.DryRun);
      departures.unhurry(pod);
    } else if (answer.request() instanceof Action.DryRun) {
      refusals.dryRunPassed(pod);
      dryRuns.passed(pod);
    } else if (answer.request() instanceof Action.Untrack) {
      tracking.removed(pod);
    } else if (answer.request() instanceof Action.ShortenGrace shorter
        && answer.outcome() == EvictionAnswer.ACCEPTED) {
      reporter.warn(
          pod,
          Reason.GRACE_CAPPED,
          "Its room is needed, so it gets %ds to stop from when it was deleted (eviction.maxGrace)"
              .formatted(shorter.gracePeriod().toSeconds()));
    }
  }
}
