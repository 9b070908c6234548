package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.action.Action;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * Tries bindings as dry runs. The right to is optional, since RBAC cannot tell them from real ones.
 */
final class DryBinds {
  private static final Duration BETWEEN_TRIES_WITHOUT_THE_RIGHT = Duration.ofMinutes(10);
  private static final Answer NO_OBJECTION = new Answer(HttpURLConnection.HTTP_OK, "");

  private final ApiServer api;
  private final InstantSource clock;
  private volatile Instant nextTry = Instant.MIN;

  DryBinds(ApiServer api, InstantSource clock) {
    this.api = api;
    this.clock = clock;
  }

  Answer send(Action.DryBind action) {
    if (clock.instant().isBefore(nextTry)) {
      return NO_OBJECTION;
    }
    Answer answer = api.send(requestFor(action));
    if (answer.code() == HttpURLConnection.HTTP_FORBIDDEN
        && answer.message().contains("cannot create resource")) {
      nextTry = clock.instant().plus(BETWEEN_TRIES_WITHOUT_THE_RIGHT);
      return NO_OBJECTION;
    }
    // A conflict comes after admission, as for a pod that is still gated.
    return answer.code() == HttpURLConnection.HTTP_CONFLICT ? NO_OBJECTION : answer;
  }

  private static Request requestFor(Action.DryBind action) {
    PodRef pod = action.pod();
    ObjectNode binding = PodWrites.patchOf(pod).put("apiVersion", "v1").put("kind", "Binding");
    binding
        .withObjectProperty("metadata")
        .put("namespace", pod.namespace())
        .put("name", pod.name());
    binding.putObject("target").put("kind", "Node").put("name", action.node());
    return new Request(
        Write.DRY_RUN, PodWrites.path(pod, "binding?dryRun=All"), Request.CREATE, binding);
  }
}
