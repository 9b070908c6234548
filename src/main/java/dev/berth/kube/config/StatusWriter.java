package dev.berth.kube.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.actuator.ApiServer;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.QueueStates;
import dev.berth.metrics.Metrics.Write;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Writes the statuses that have changed. For one thread at a time. */
public final class StatusWriter {
  private static final Logger LOG = Logger.getLogger(StatusWriter.class);

  /** Jackson tells an int from a long of the same value, which JSON does not. */
  private static final Comparator<JsonNode> BY_VALUE =
      (left, right) ->
          left.isNumber() && right.isNumber()
              ? left.decimalValue().compareTo(right.decimalValue())
              : left.equals(right) ? 0 : 1;

  /**
   * A write, which stands for the object's status until the watch shows another than {@code over}.
   */
  private record Written(JsonNode over, JsonNode status) {}

  private final ApiServer api;
  private final InstantSource clock;
  private final Map<String, Written> writtenByUid = new HashMap<>();
  private final Map<String, String> failureByUid = new HashMap<>();

  public StatusWriter(ApiServer api, InstantSource clock) {
    this.api = api;
    this.clock = clock;
  }

  public void write(Configuration.View view) {
    Set<String> uids = new HashSet<>();
    Map<String, QueueReport> reports =
        view.reports.stream().collect(Collectors.toMap(QueueReport::name, report -> report));
    var partitions = QueueReport.byQueue(view.partitions);
    for (WantedStatus other : view.others) {
      uids.add(other.declared().uid());
      write(other.type(), other.declared(), other.wording());
    }
    Map<String, QueueSpec> inForce = new HashMap<>();
    view.queues.forEach(queue -> inForce.compute(queue.name(), (name, none) -> queue.value()));
    for (Declared<QueueResource.Spec, QueueSpec> queue : view.queues) {
      uids.add(queue.uid());
      QueueResource.Spec applied = queue.inForce() == null ? null : queue.inForce().spec();
      write(
          QueueResource.class,
          queue,
          statuses ->
              statuses.queue(
                  applied,
                  reports.get(queue.name()),
                  partitions.getOrDefault(queue.name(), Collections.emptySortedMap()),
                  QueueStates.stoppedAt(queue.name(), inForce)));
    }
    writtenByUid.keySet().retainAll(uids);
    failureByUid.keySet().retainAll(uids);
  }

  private void write(
      Class<? extends HasMetadata> type,
      Declared<?, ?> declared,
      Function<Statuses, Object> wording) {
    Written last = writtenByUid.get(declared.uid());
    if (last != null && !last.over().equals(declared.status())) {
      writtenByUid.remove(declared.uid());
      last = null;
    }
    JsonNode current = last == null ? declared.status() : last.status();
    JsonNode wanted =
        Declared.JSON.valueToTree(wording.apply(new Statuses(declared, current, clock.instant())));
    if (wanted.equals(BY_VALUE, current)) {
      return;
    }
    String path =
        "apis/%s/%s/%s/status"
            .formatted(
                HasMetadata.getApiVersion(type), HasMetadata.getPlural(type), declared.name());
    // A merge patch would leave behind the resources that a map no longer has.
    List<Map<String, Object>> patch =
        List.of(
            Map.of("op", "test", "path", "/metadata/uid", "value", declared.uid()),
            Map.of("op", "add", "path", "/status", "value", wanted));
    Answer answer = api.send(new Request(Write.STATUS, path, Request.JSON_PATCH, patch));
    if (answer.succeeded()) {
      writtenByUid.put(declared.uid(), new Written(declared.status(), wanted));
      failureByUid.remove(declared.uid());
    } else if (answer.code() != Answer.NOT_SENT
        && !answer.objectIsGone()
        && !answer.message().equals(failureByUid.put(declared.uid(), answer.message()))) {
      LOG.warnf(
          "Could not write the status of %s %s: %s",
          HasMetadata.getKind(type), declared.name(), answer.message());
    }
  }
}
