package dev.berth.cli.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.decision.Advice;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PodEventsTest {
  private static final String GONE = "";
  private static final String PENDING =
      "{'metadata': {'uid': 'new'}, 'spec': {'schedulerName': 'berth'}}";
  private static final String BOUND = "{'metadata': {'uid': 'new'}, 'spec': {'nodeName': 'n1'}}";
  private static final String MARKED =
      "{'spec': {'nodeName': 'n1'}, 'status': {'conditions': [{'type': 'berth.dev/EvictionNotice',"
          + " 'status': 'True', 'message': 'at noon'}]}}";

  static Stream<Arguments> stories() {
    String full = event("new", "berth", "Waiting", "no room", 2, 5);
    String incomplete = event("new", "berth", "Waiting", "gang incomplete", 1, 9);
    String stock = event("new", "default-scheduler", "Scheduling", "0/3 nodes", 3, 6);
    String evicted = event("old", "berth", "Evicted", "for research", 0, 1);
    return Stream.of(
        arguments(
            "Berth's latest wait wins",
            PENDING,
            List.of(full, stock, incomplete),
            "Waiting",
            "no room"),
        arguments(
            "within a second, the later write",
            PENDING,
            List.of(event("new", "berth", "Waiting", "budget", 2, 7), full),
            "Waiting",
            "budget"),
        arguments("a wait is over once it is bound", BOUND, List.of(full), "Running", "n1"),
        arguments("a victim that is gone", GONE, List.of(evicted), "Evicted", "for research"),
        arguments(
            "a namesake was evicted", PENDING, List.of(evicted), "Waiting", "no Event from Berth"),
        arguments(
            "gone after a namesake's eviction", GONE, List.of(evicted, full), "Gone", "is gone"),
        arguments(
            "a pod that is warned of its end",
            MARKED.replace("EvictionNotice", "TimeLimitReached").replace("True", "False"),
            List.of(),
            "Running",
            "at noon"),
        arguments(
            "a pod that is out of time",
            MARKED.replace("EvictionNotice", "TimeLimitReached"),
            List.of(),
            "Ended",
            "at noon"),
        arguments("a marked victim", MARKED, List.of(), "Marked", "at noon"),
        arguments(
            "a finished pod",
            "{'status': {'phase': 'Succeeded'}}",
            List.of(),
            "Ended",
            "Succeeded"),
        arguments(
            "another scheduler's",
            PENDING.replace("berth", "volcano"),
            List.of(),
            "Waiting",
            "volcano"),
        arguments("a name that nobody knows", GONE, List.of(), "Unknown", "does not exist"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("stories")
  void answersFromThePodAndItsEvents(
      String story, String pod, List<String> events, String state, String words)
      throws IOException {
    JsonNode answer =
        PodEvents.of("lab", "db-0", json(pod), json("{'items': " + events + "}")).answer();

    assertThat(answer.path("state").asText()).isEqualTo(state);
    assertThat(answer.path("summary").asText()).contains(words);
    assertThat(answer.path("events")).hasSize(events.size());
  }

  @Test
  void theRemedyAndItsCommandComeOutOfTheEvent() throws IOException {
    String message =
        new Advice("Uncordon node n.", List.of("kubectl uncordon n"), true)
            .after("Waiting because of n");
    String events = "{'items': [%s]}".formatted(event("new", "berth", "Waiting", message, 1, 1));

    JsonNode answer = PodEvents.of("lab", "db-0", json(PENDING), json(events)).answer();

    assertThat(answer.path("cause").asText()).isEqualTo("Waiting because of n.");
    assertThat(answer.path("remedy").asText()).isEqualTo("Uncordon node n.");
    assertThat(answer.path("remedyChecked").asBoolean()).isTrue();
    assertThat(answer.at("/commands/0").asText()).isEqualTo("kubectl uncordon n");
  }

  private static String event(
      String uid, String from, String action, String message, int second, int version) {
    return """
    {'metadata': {'resourceVersion': '%d'}, 'involvedObject': {'uid': '%s'}, 'reportingComponent': '%s',
     'action': '%s', 'reason': 'Some', 'message': '%s', 'eventTime': null, 'lastTimestamp': '2025-01-01T00:00:0%dZ'}
    """
        .formatted(version, uid, from, action, message, second);
  }

  private static JsonNode json(String singleQuoted) throws IOException {
    return new ObjectMapper().readTree(singleQuoted.replace('\'', '"'));
  }
}
