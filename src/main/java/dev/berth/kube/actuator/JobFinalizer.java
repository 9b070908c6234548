package dev.berth.kube.actuator;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import io.fabric8.kubernetes.api.model.Pod;
import java.net.HttpURLConnection;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes the Job controller's finalizer off a pod, and puts it back. Each write holds only for the
 * pod as it was just read: a pod that has ended may have been counted, and must be counted once.
 */
final class JobFinalizer {
  static final String SELECTOR = "batch.kubernetes.io/controller-uid";

  /** Every pod of a Job has this label too, with the same value. */
  private static final String COPY_OF_SELECTOR = "controller-uid";

  private static final String FINALIZER = "batch.kubernetes.io/job-tracking";
  private static final int MOST_TRIES = 5;
  private static final Answer NOTHING_TO_DO = new Answer(HttpURLConnection.HTTP_OK, "");

  private final ApiServer api;
  private final Function<PodRef, Optional<Pod>> reader;
  private final InstantSource clock;

  JobFinalizer(ApiServer api, Function<PodRef, Optional<Pod>> reader, InstantSource clock) {
    this.api = api;
    this.reader = reader;
    this.clock = clock;
  }

  Answer remove(PodRef ref) {
    return patchIf(
        ref,
        pod ->
            pod.hasFinalizer(FINALIZER)
                && !Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase()),
        (pod, patch) -> {
          patch
              .withObjectProperty("metadata")
              .putArray("$deleteFromPrimitiveList/finalizers")
              .add(FINALIZER);
          conditionsOf(patch)
              .addObject()
              .put("type", Keys.UNTRACKED)
              .put("status", "True")
              .put("reason", "ChosenAsVictim")
              .put(
                  "message",
                  "Its Job will not count its eviction. If it stays, Berth restores the finalizer "
                      + FINALIZER)
              .put(
                  "lastTransitionTime", clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
        });
  }

  Answer restore(PodRef ref) {
    return patchIf(
        ref,
        pod ->
            lostSelector(pod) != null
                || pod.getStatus().getConditions().stream()
                    .anyMatch(condition -> Keys.UNTRACKED.equals(condition.getType())),
        (pod, patch) -> {
          String selector = lostSelector(pod);
          if (selector != null) {
            patch.withObjectProperty("metadata").putObject("labels").put(SELECTOR, selector);
          }
          patch.withObjectProperty("metadata").putArray("finalizers").add(FINALIZER);
          conditionsOf(patch).addObject().put("type", Keys.UNTRACKED).put("$patch", "delete");
        });
  }

  private static @Nullable String lostSelector(Pod pod) {
    Map<String, String> labels = pod.getMetadata().getLabels();
    return labels.containsKey(SELECTOR) ? null : labels.get(COPY_OF_SELECTOR);
  }

  private static ArrayNode conditionsOf(ObjectNode patch) {
    return patch.putObject("status").putArray("conditions");
  }

  private Answer patchIf(PodRef ref, Predicate<Pod> needed, BiConsumer<Pod, ObjectNode> content) {
    for (int tries = 1; ; tries++) {
      Pod pod = reader.apply(ref).orElse(null);
      if (pod == null || pod.isMarkedForDeletion() || !needed.test(pod)) {
        return NOTHING_TO_DO;
      }
      ObjectNode patch = PodWrites.patchOf(ref);
      patch
          .withObjectProperty("metadata")
          .put("resourceVersion", pod.getMetadata().getResourceVersion());
      content.accept(pod, patch);
      Answer answer =
          api.send(
              new Request(
                  Write.MARK, PodWrites.path(ref, "status"), Request.STRATEGIC_PATCH, patch));
      if (answer.code() != HttpURLConnection.HTTP_CONFLICT || tries == MOST_TRIES) {
        return answer;
      }
    }
  }
}
