package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.KubeApi;
import dev.berth.cli.client.Refused;
import dev.berth.cli.client.Route;
import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why.State;
import dev.berth.kube.translate.EvictionNotice;
import dev.berth.kube.translate.TimeLimitCondition;
import dev.berth.web.wire.Why;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pod and its Events say, for a user who cannot reach Berth.
 *
 * @param pod missing if it is gone
 * @param events newest first, with those of earlier pods of its name
 */
record PodEvents(String namespace, String name, JsonNode pod, List<Entry> events) {
  private static final String BERTH = "berth";
  private static final String OUT_OF_TIME = Reason.TIME_LIMIT_REACHED.publicName();

  /** One Event. */
  record Entry(String at, String uid, String from, String action, String reason, String message) {
    static Entry of(JsonNode event) {
      return new Entry(
          first(
              event,
              "/series/lastObservedTime",
              "/lastTimestamp",
              "/eventTime",
              "/metadata/creationTimestamp"),
          first(event, "/involvedObject/uid"),
          first(event, "/reportingComponent", "/source/component"),
          first(event, "/action"),
          first(event, "/reason"),
          first(event, "/message"));
    }
  }

  static PodEvents read(KubeApi api, String namespace, String name) {
    String selector =
        "involvedObject.kind=Pod,involvedObject.name=" + name.replaceAll("[\\\\,=]", "\\\\$0");
    JsonNode events =
        api.get(
            Route.to("api", "v1", "namespaces", namespace, "events")
                .with("fieldSelector", selector));
    JsonNode pod = MissingNode.getInstance();
    try {
      pod = api.get(Route.to("api", "v1", "namespaces", namespace, "pods", name));
    } catch (Refused refused) {
      if (refused.status() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw refused;
      }
    }
    return of(namespace, name, pod, events);
  }

  static PodEvents of(String namespace, String name, JsonNode pod, JsonNode eventList) {
    // Times are in whole seconds. Within one, the later write has the higher version.
    Comparator<JsonNode> oldestFirst =
        Comparator.<JsonNode, Instant>comparing(event -> Instant.parse(Entry.of(event).at()))
            .thenComparingLong(event -> event.at("/metadata/resourceVersion").asLong());
    return new PodEvents(
        namespace,
        name,
        pod,
        eventList
            .path("items")
            .valueStream()
            .sorted(oldestFirst.reversed())
            .map(Entry::of)
            .toList());
  }

  /** The API's answer as far as it can be known, with the Events beside it. */
  JsonNode answer() {
    return ((ObjectNode) Json.tree(why())).set("events", Json.tree(events));
  }

  private Why why() {
    Optional<Entry> eviction = latest(Outcome.EVICTED);
    if (eviction.isPresent()) {
      return why(State.EVICTED, null, "was evicted: " + eviction.get().message());
    }
    Optional<String> outOfTime =
        condition(TimeLimitCondition.TYPE, "True")
            .or(
                () ->
                    latest(Outcome.WARNED)
                        .filter(event -> event.reason().equals(OUT_OF_TIME))
                        .map(Entry::message));
    if (outOfTime.isPresent()) {
      return why(State.ENDED, OUT_OF_TIME, "is out of time: " + outOfTime.get());
    }
    if (pod.isMissingNode()) {
      return events.isEmpty()
          ? why(State.UNKNOWN, null, "does not exist, and no Event speaks of it.")
          : why(State.GONE, null, "is gone, and no Event says that Berth evicted it.");
    }
    String phase = first(pod, "/status/phase");
    if (phase.equals("Succeeded") || phase.equals("Failed")) {
      return why(State.ENDED, null, "has ended, in the phase " + phase + ".");
    }
    if (!first(pod, "/metadata/deletionTimestamp").isEmpty()) {
      return why(State.ENDED, null, "is being deleted.");
    }
    String node = first(pod, "/spec/nodeName");
    if (node.isEmpty()) {
      return latest(Outcome.WAITING).map(this::waiting).orElseGet(this::unexplainedWait);
    }
    return condition(EvictionNotice.TYPE, "True")
        .map(notice -> why(State.MARKED, null, "runs on " + node + ", and is marked: " + notice))
        .orElseGet(
            () ->
                why(
                    State.RUNNING,
                    null,
                    "is bound to node "
                        + node
                        + "."
                        + condition(TimeLimitCondition.TYPE, "False")
                            .map(it -> " " + it)
                            .orElse("")));
  }

  /** Which scheduler names Berth serves cannot be known from here. */
  private Why unexplainedWait() {
    String scheduler = first(pod, "/spec/schedulerName");
    return why(
        State.WAITING,
        null,
        scheduler.equals(BERTH)
            ? "waits, and has no Event from Berth: it is new, its namespace is excluded, or Berth"
                + " is not running."
            : "waits for the scheduler %s, and has no Event from Berth, which by default manages only pods with schedulerName: berth."
                .formatted(scheduler));
  }

  private Why waiting(Entry event) {
    return why(
        State.WAITING, event.reason(), Advice.without(event.message()), Advice.in(event.message()));
  }

  private Why why(State state, @Nullable String reason, String predicate) {
    return why(
        state, reason, "Pod " + namespace + "/" + name + " " + predicate, Advice.unchecked(""));
  }

  private Why why(State state, @Nullable String reason, String summary, Advice advice) {
    return new Why(
        namespace,
        name,
        state.publicName(),
        reason,
        dev.berth.core.decision.Why.oneLine(summary),
        summary,
        advice.text().isEmpty() ? null : advice.text(),
        advice.checked(),
        advice.commands(),
        advice.otherCommands(),
        null,
        null,
        null,
        null,
        null,
        null,
        List.of());
  }

  /** Of the pod that has the name now, or that had it last. */
  private Optional<Entry> latest(Outcome outcome) {
    String uid = pod.at("/metadata/uid").asText(events.isEmpty() ? "" : events.get(0).uid());
    return events.stream()
        .filter(event -> event.uid().equals(uid) && event.from().equals(BERTH))
        .filter(event -> event.action().equals(outcome.publicName()))
        .findFirst();
  }

  private Optional<String> condition(String type, String status) {
    return pod.at("/status/conditions")
        .valueStream()
        .filter(it -> first(it, "/type").equals(type) && first(it, "/status").equals(status))
        .map(it -> first(it, "/message"))
        .findFirst();
  }

  private static String first(JsonNode object, String... fields) {
    return Stream.of(fields)
        .map(field -> object.at(field).asText(""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }
}
