package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.kube.translate.EvictionNotice;
import dev.berth.kube.translate.ScaleUpRequest;
import dev.berth.metrics.Metrics.Write;
import java.time.Instant;
import java.util.regex.Pattern;

/** The request that carries out each action. Each names the pod's UID, so no later pod is hit. */
final class PodWrites {
  private static final Pattern REFUSED_AS_AN_ERROR =
      Pattern.compile("more than one PodDisruptionBudget|admission webhook|failed calling webhook");

  private PodWrites() {}

  /** For an action that takes one request. */
  static Request of(Action action, Instant now) {
    if (action instanceof Action.Nominate nomination) {
      return nominate(nomination, now);
    } else if (action instanceof Action.Mark mark) {
      return mark(mark, now);
    } else if (action instanceof Action.TellTime tell) {
      return TimeLimitWrites.tell(tell, now);
    } else if (action instanceof Action.Note note) {
      return note(note);
    } else if (action instanceof Action.LiftGate lift) {
      return liftGate(lift);
    } else if (action instanceof Action.ShowToAutoscalers) {
      return show(action.pod());
    } else if (action instanceof Action.Evict eviction) {
      return evict(eviction);
    } else if (action instanceof Action.ShortenGrace shorter) {
      return evict(new Action.Evict(shorter.pod(), shorter.gracePeriod(), false));
    } else if (action instanceof Action.DryRun) {
      return dryRun(action.pod());

    } else if (action instanceof Action.Orphan) {
      return orphan(action.pod());
    }
    throw new IllegalArgumentException(action + " is not one request");
  }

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

  private static Request show(PodRef pod) {
    ObjectNode patch = patchOf(pod);
    patch.putObject("status").putArray("conditions").addPOJO(ScaleUpRequest.condition());
    return new Request(Write.SHOW, path(pod, "status"), Request.STRATEGIC_PATCH, patch);
  }

  private static Request orphan(PodRef pod) {
    ObjectNode patch = patchOf(pod);
    patch.withObjectProperty("metadata").putObject("labels").putNull(JobFinalizer.SELECTOR);
    return new Request(Write.MARK, path(pod, "status"), Request.MERGE_PATCH, patch);
  }

  static Request evict(Action.Evict action) {
    ObjectNode eviction = evictionOf(action.pod());
    // Rounded up: zero would remove the pod without waiting for its containers.
    eviction
        .withObjectProperty("deleteOptions")
        .put("gracePeriodSeconds", action.gracePeriod().plusNanos(999_999_999).toSeconds());
    return new Request(Write.EVICT, path(action.pod(), "eviction"), Request.CREATE, eviction);
  }

  /** Admission reads the query, and some webhooks read the body instead. */
  private static Request dryRun(PodRef pod) {
    ObjectNode eviction = evictionOf(pod);
    eviction.withObjectProperty("deleteOptions").putArray("dryRun").add("All");
    return new Request(Write.DRY_RUN, path(pod, "eviction?dryRun=All"), Request.CREATE, eviction);
  }

  private static ObjectNode evictionOf(PodRef pod) {
    ObjectNode eviction =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", "policy/v1")
            .put("kind", "Eviction");
    eviction.putObject("metadata").put("namespace", pod.namespace()).put("name", pod.name());
    eviction.putObject("deleteOptions").putObject("preconditions").put("uid", pod.uid());
    return eviction;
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
        || (answer.code() >= 500 && REFUSED_AS_AN_ERROR.matcher(answer.message()).find());
  }

  static ObjectNode patchOf(PodRef pod) {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    patch.putObject("metadata").put("uid", pod.uid());
    return patch;
  }

  static String path(PodRef pod, String subresource) {
    return path(pod) + "/" + subresource;
  }

  static String path(PodRef pod) {
    return "api/v1/namespaces/" + pod.namespace() + "/pods/" + pod.name();
  }
}
