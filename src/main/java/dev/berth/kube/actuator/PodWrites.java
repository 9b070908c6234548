package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.EvictionMark;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Action;
import dev.berth.core.plan.EvictionAnswer;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.kube.translate.EvictionNotice;
import dev.berth.metrics.Metrics.Write;
import java.time.Instant;

/** The request that carries out each action. Each names the pod's UID, so no later pod is hit. */
final class PodWrites {
  private PodWrites() {}

  /**
   * The status subresource takes annotations too, so one write both nominates and wakes. It is made
   * for every pod, and a plain merge costs the API server least.
   */
  static Request nominate(Action.Nominate action, Instant now) {
    ObjectNode patch = patchOf(action.pod());
    patch.putObject("status").put("nominatedNodeName", action.node());
    if (action.wake()) {
      patch.withObjectProperty("metadata").putObject("annotations").put(Keys.WAKE, now.toString());
    }
    return new Request(Write.NOMINATE, path(action.pod(), "status"), Request.MERGE_PATCH, patch);
  }

  static Request mark(Action.Mark action, Instant now) {
    ObjectNode patch = patchOf(action.pod());
    ArrayNode conditions = patch.putObject("status").putArray("conditions");
    EvictionMark mark = action.mark();
    if (mark == null) {
      conditions.addObject().put("type", EvictionNotice.TYPE).put("$patch", "delete");
    } else {
      conditions.addPOJO(EvictionNotice.of(mark, now));
    }
    return new Request(Write.MARK, path(action.pod(), "status"), Request.STRATEGIC_PATCH, patch);
  }

  static Request note(Action.Note action) {
    ObjectNode patch = patchOf(action.pod());
    patch.withObjectProperty("metadata").putObject("annotations").put(action.key(), action.note());
    return new Request(Write.MARK, path(action.pod(), "status"), Request.STRATEGIC_PATCH, patch);
  }

  static Request liftGate(Action.LiftGate action) {
    ObjectNode patch = patchOf(action.pod());
    patch
        .putObject("spec")
        .putArray("schedulingGates")
        .addObject()
        .put("name", Keys.GATE)
        .put("$patch", "delete");
    return new Request(Write.LIFT_GATE, path(action.pod()), Request.STRATEGIC_PATCH, patch);
  }

  static Request evict(Action.Evict action) {
    PodRef pod = action.pod();
    ObjectNode eviction =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", "policy/v1")
            .put("kind", "Eviction");
    eviction.putObject("metadata").put("namespace", pod.namespace()).put("name", pod.name());
    eviction
        .putObject("deleteOptions")
        // Rounded up: zero would remove the pod without waiting for its containers.
        .put("gracePeriodSeconds", action.gracePeriod().plusNanos(999_999_999).toSeconds())
        .putObject("preconditions")
        .put("uid", pod.uid());
    return new Request(Write.EVICT, path(pod, "eviction"), Request.CREATE, eviction);
  }

  static EvictionAnswer evictionAnswer(Answer answer) {
    if (answer.succeeded()) {
      return EvictionAnswer.ACCEPTED;
    }
    if (answer.objectIsGone()) {
      return EvictionAnswer.GONE;
    }
    return isRefusal(answer) ? EvictionAnswer.REFUSED : EvictionAnswer.UNKNOWN;
  }

  /** Whether the write is known to have had no effect. */
  static boolean isRefusal(Answer answer) {
    return answer.code() == Answer.NOT_SENT
        || (answer.code() >= 400 && answer.code() < 500)
        || (answer.code() == 500 && answer.message().contains("more than one PodDisruptionBudget"));
  }

  private static ObjectNode patchOf(PodRef pod) {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    patch.putObject("metadata").put("uid", pod.uid());
    return patch;
  }

  private static String path(PodRef pod, String subresource) {
    return path(pod) + "/" + subresource;
  }

  private static String path(PodRef pod) {
    return "api/v1/namespaces/" + pod.namespace() + "/pods/" + pod.name();
  }
}
