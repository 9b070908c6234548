package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.action.Action;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.kube.translate.TimeLimitCondition;
import dev.berth.metrics.Metrics.Write;
import java.time.Duration;
import java.time.Instant;

/**
 * Ends pods for their time. The Eviction API is the last resort: a budget can refuse it, and it
 * sets {@code DisruptionTarget}, for which a Job may not count the pod.
 */
final class TimeLimitWrites {
  /** Zero would remove the pod without waiting for its containers. */
  private static final Duration LEAST_GRACE = Duration.ofSeconds(1);

  private static final int FORBIDDEN = 403;

  private TimeLimitWrites() {}

  static Request tell(Action.TellTime action, Instant now) {
    ObjectNode patch = PodWrites.patchOf(action.pod());
    ArrayNode conditions = patch.putObject("status").putArray("conditions");
    TimeNotice notice = action.notice();
    if (notice == null) {
      conditions.addObject().put("type", TimeLimitCondition.TYPE).put("$patch", "delete");
    } else {
      conditions.addPOJO(TimeLimitCondition.of(notice, now));
    }
    return new Request(
        Write.MARK, PodWrites.path(action.pod(), "status"), Request.STRATEGIC_PATCH, patch);
  }

  /** Admission may refuse the deadline, as a ResourceQuota of the scope Terminating can. */
  static Answer expire(ApiServer api, Action.Expire action) {
    ObjectNode patch = PodWrites.patchOf(action.pod());
    patch.putObject("spec").put("activeDeadlineSeconds", action.activeDeadline().toSeconds());
    Answer answer =
        api.send(
            new Request(Write.EXPIRE, PodWrites.path(action.pod()), Request.MERGE_PATCH, patch));
    boolean denied = answer.code() == 400 || answer.code() == FORBIDDEN || answer.code() == 422;
    return denied && !answer.objectIsGone()
        ? remove(api, action.pod(), action.gracePeriod())
        : answer;
  }

  static Answer kill(ApiServer api, Action.Kill action) {
    return remove(api, action.pod(), LEAST_GRACE);
  }

  private static Answer remove(ApiServer api, PodRef pod, Duration grace) {
    Request eviction =
        PodWrites.evict(new Action.Evict(pod, grace.isZero() ? LEAST_GRACE : grace, false));
    Answer deleted = api.send(BudgetOverrides.deletion(Write.DELETE, pod, eviction));
    return deleted.code() == FORBIDDEN ? api.send(eviction) : deleted;
  }
}
