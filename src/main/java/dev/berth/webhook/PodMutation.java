package dev.berth.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodSpec;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;

/** Answers an AdmissionReview. Any replica can, and it refuses no pod. */
record PodMutation(PodTranslator pods, Forecast forecast, InstantSource clock) {
  private static final String STOCK_SCHEDULER = "default-scheduler";
  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  /** Decides which pods get the gate. */
  interface Forecast {
    Forecast NO_GATES = (pod, dryRun) -> CompletableFuture.completedFuture(false);

    CompletableFuture<Boolean> wouldWait(PodInfo pod, boolean dryRun);
  }

  /** Throws an {@link IllegalArgumentException} if this is no review of a pod. */
  CompletableFuture<ObjectNode> answer(JsonNode review) {
    JsonNode request = review.path("request");
    if (!request.path("uid").isTextual()) {
      throw new IllegalArgumentException("request.uid is missing");
    }
    return patchFor(request)
        .thenApply(
            patch -> {
              ObjectNode answer =
                  JSON.createObjectNode()
                      .put("apiVersion", "admission.k8s.io/v1")
                      .put("kind", "AdmissionReview");
              ObjectNode response =
                  answer
                      .putObject("response")
                      .put("uid", request.path("uid").asText())
                      .put("allowed", true);
              if (!patch.isEmpty()) {
                response
                    .put("patchType", "JSONPatch")
                    .put("patch", patch.toString().getBytes(UTF_8));
              }
              return answer;
            });
  }

  private CompletableFuture<ArrayNode> patchFor(JsonNode request) {
    ArrayNode patch = JSON.createArrayNode();
    if (!isForBerth(request)) {
      return CompletableFuture.completedFuture(patch);
    }
    JsonNode spec = request.at("/object/spec");
    String scheduler = spec.path("schedulerName").asText(STOCK_SCHEDULER);
    // Any other name of Berth's stays, since an operator's own webhook may insist on it.
    if (scheduler.equals(STOCK_SCHEDULER) && !scheduler.equals(pods.firstSchedulerName())) {
      add(patch, "/spec/schedulerName").put("value", pods.firstSchedulerName());
    }
    PodInfo pod = asCreated(request);
    if (pod.owner() != null && asksForDevices(pod.spec())) {
      stamp(request.at("/object/metadata"), patch);
    }
    JsonNode present = spec.path("schedulingGates");
    if (present.valueStream().anyMatch(gate -> gate.path("name").asText().equals(Keys.GATE))) {
      return CompletableFuture.completedFuture(patch);
    }
    return forecast
        .wouldWait(pod, request.path("dryRun").asBoolean())
        .thenApply(
            waits -> {
              if (waits) {
                if (present.isEmpty()) {
                  add(patch, "/spec/schedulingGates").putArray("value");
                }
                add(patch, "/spec/schedulingGates/-").putObject("value").put("name", Keys.GATE);
              }
              return patch;
            });
  }

  private static boolean asksForDevices(PodSpec spec) {
    return spec.requests().hasExtended() || !spec.constraints().deviceClaims().isEmpty();
  }

  /**
   * Such pods fill one node after another as they come. Were those of one second ranked by their
   * random names, every node would have some entitled ones, and no reclaim could empty it.
   */
  private void stamp(JsonNode metadata, ArrayNode patch) {
    if (!metadata.path("annotations").isObject()) {
      add(patch, "/metadata/annotations").putObject("value");
    }
    add(
            patch,
            JsonPointer.compile("/metadata/annotations")
                .appendProperty(Keys.ADMITTED_AT)
                .toString())
        .put("value", clock.instant().truncatedTo(ChronoUnit.MICROS).toString());
  }

  /** The API server gives a pod its UID, and mostly its name, only after admission. */
  private PodInfo asCreated(JsonNode request) {
    Pod pod = JSON.convertValue(request.path("object"), Pod.class);
    ObjectMeta metadata = requireNonNullElseGet(pod.getMetadata(), ObjectMeta::new);
    String uid = request.path("uid").asText();
    metadata.setNamespace(request.path("namespace").asText());
    metadata.setName(requireNonNullElse(metadata.getName(), uid));
    metadata.setUid(uid);
    pod.setMetadata(metadata);
    pod.getSpec().setSchedulerName(pods.firstSchedulerName());
    return pods.translate(pod);
  }

  /** A pod that names a node may have no gate, and nobody would lift it for another scheduler. */
  private boolean isForBerth(JsonNode request) {
    JsonNode pod = request.path("object");
    String scheduler = pod.at("/spec/schedulerName").asText(STOCK_SCHEDULER);
    return request.path("operation").asText().equals("CREATE")
        && request.at("/kind/kind").asText().equals("Pod")
        && pod.path("spec").isObject()
        && !pods.excludedNamespaces().contains(request.path("namespace").asText())
        && (scheduler.equals(STOCK_SCHEDULER) || pods.answersTo(scheduler))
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
