package dev.berth.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Keys;
import java.util.Set;

/** Answers an AdmissionReview. It needs no state, so any replica can, and it refuses no pod. */
record PodMutation(String schedulerName, Set<String> excludedNamespaces, boolean gates) {
  private static final String STOCK_SCHEDULER = "default-scheduler";

  /** Throws an {@link IllegalArgumentException} if this is no review. */
  ObjectNode answer(JsonNode review) {
    JsonNode request = review.path("request");
    if (!request.path("uid").isTextual()) {
      throw new IllegalArgumentException("request.uid is missing");
    }
    ObjectNode answer =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", "admission.k8s.io/v1")
            .put("kind", "AdmissionReview");
    ObjectNode response =
        answer.putObject("response").put("uid", request.path("uid").asText()).put("allowed", true);
    ArrayNode patch = patchFor(request);
    if (!patch.isEmpty()) {
      response.put("patchType", "JSONPatch").put("patch", patch.toString().getBytes(UTF_8));
    }
    return answer;
  }

  private ArrayNode patchFor(JsonNode request) {
    ArrayNode patch = JsonNodeFactory.instance.arrayNode();
    if (!isForBerth(request)) {
      return patch;
    }
    JsonNode spec = request.at("/object/spec");
    if (!spec.path("schedulerName").asText().equals(schedulerName)) {
      add(patch, "/spec/schedulerName").put("value", schedulerName);
    }
    JsonNode present = spec.path("schedulingGates");
    if (gates
        && present.valueStream().noneMatch(gate -> gate.path("name").asText().equals(Keys.GATE))) {
      if (present.isEmpty()) {
        add(patch, "/spec/schedulingGates").putArray("value");
      }
      add(patch, "/spec/schedulingGates/-").putObject("value").put("name", Keys.GATE);
    }
    return patch;
  }

  /** A pod that names a node may have no gate, and nobody would lift it for another scheduler. */
  private boolean isForBerth(JsonNode request) {
    JsonNode pod = request.path("object");
    String scheduler = pod.at("/spec/schedulerName").asText(STOCK_SCHEDULER);
    return request.path("operation").asText().equals("CREATE")
        && request.at("/kind/kind").asText().equals("Pod")
        && !excludedNamespaces.contains(request.path("namespace").asText())
        && (scheduler.equals(STOCK_SCHEDULER) || scheduler.equals(schedulerName))
        && pod.at("/spec/nodeName").asText("").isEmpty()
        && pod.at("/metadata/ownerReferences").valueStream().noneMatch(PodMutation::isDaemonSet);
  }

  private static boolean isDaemonSet(JsonNode owner) {
    return owner.path("apiVersion").asText().equals("apps/v1")
        && owner.path("kind").asText().equals("DaemonSet");
  }

  private static ObjectNode add(ArrayNode patch, String path) {
    return patch.addObject().put("op", "add").put("path", path);
  }
}
