package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.BudgetRefusals;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Deletes a victim whose budget is past its deadline. The Eviction API is asked first, so that
 * admission on {@code pods/eviction} still protects the pod.
 */
final class BudgetOverrides {
  private BudgetOverrides() {}

  /** Sends an action of one request, and follows up a budget's refusal if the action says so. */
  static Answer send(ApiServer api, Action action, Instant now) {
    Request request = PodWrites.of(action, now);
    Answer answer = api.send(request);
    if (answer.succeeded() || !BudgetRefusals.include(answer.message())) {
      return answer;
    }
    if (action instanceof Action.DryRun run && run.despiteBudget()) {
      return api.send(deletion(Write.DRY_RUN, run.pod(), request));
    }
    if (action instanceof Action.Evict evict && evict.despiteBudget()) {
      Answer marked = api.send(disruptionTarget(evict.pod(), now));
      return marked.succeeded() ? api.send(deletion(Write.DELETE, evict.pod(), request)) : marked;
    }
    return answer;
  }

  /** With the eviction's own options: the UID, and the grace period or the dry run. */
  static Request deletion(Write kind, PodRef pod, Request eviction) {
    ObjectNode options =
        ((ObjectNode) eviction.body()).withObjectProperty("deleteOptions").deepCopy();
    return new Request(
        kind,
        PodWrites.path(pod),
        "DELETE",
        Request.CREATE,
        options.put("apiVersion", "v1").put("kind", "DeleteOptions"));
  }

  /** The Eviction API would set this, and a Job's podFailurePolicy may count on it. */
  private static Request disruptionTarget(PodRef pod, Instant now) {
    ObjectNode patch = PodWrites.patchOf(pod);
    patch
        .putObject("status")
        .putArray("conditions")
        .addObject()
        .put("type", "DisruptionTarget")
        .put("status", "True")
        .put("reason", Reason.BUDGET_DEADLINE.publicName())
        .put("message", "Berth deletes this pod, because " + Reason.BUDGET_DEADLINE.summary())
        .put("lastTransitionTime", now.truncatedTo(ChronoUnit.SECONDS).toString());
    return new Request(Write.MARK, PodWrites.path(pod, "status"), Request.STRATEGIC_PATCH, patch);
  }
}
