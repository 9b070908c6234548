package dev.berth.extender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.decision.Reason;
import dev.berth.core.verbs.FilterResult;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusMock;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The wire format, with a planner that is not ready: it refuses managed pods and passes others. */
@QuarkusTest
class VerbsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String MANAGED = pod("berth");
  private static final String UNMANAGED = pod("default-scheduler");
  private static final String NAMES = "'Nodes':null,'NodeNames':['a','b']";
  private static final String WHOLE =
      "'Nodes':{'metadata':{},'items':[{'metadata':{'name':'a'},'new':1},{'metadata':{'name':'b'}}]},'NodeNames':null";

  private final Metrics metrics = new Metrics(new SimpleMeterRegistry());
  private final PodTranslator pods = new PodTranslator(List.of("berth"), List.of());
  private final PlannerLoop loop =
      new PlannerLoop(InstantSource.system(), Authority.SOLE, metrics, Duration.ZERO);

  @TestHTTPResource("/extender/")
  URI extender;

  @BeforeEach
  void serve() {
    QuarkusMock.installMockForType(
        new Verbs(() -> loop, Forwarder.NOWHERE, pods, metrics), Verbs.class);
  }

  static Stream<Arguments> calls() {
    String refusal = "'FailedAndUnresolvableNodes':{'a':'berth: Berth is planning it'}";
    String victim = "{'NodeNameToMetaVictims':{'a':{'Pods':[{'UID':'v'}],'NumPDBViolations':1}}}";
    String metaVictims =
        "'NodeNameToVictims':null,'NodeNameToMetaVictims':{'a':{'Pods':[{'UID':'v'}],'NumPDBViolations':1}}";
    return Stream.of(
        arguments(
            "filter",
            "passes an unmanaged pod by name",
            UNMANAGED + NAMES,
            "{'NodeNames':['a','b']}"),
        arguments(
            "filter",
            "sends whole nodes back as they came",
            UNMANAGED + WHOLE,
            "{'Nodes':{'items':[{'metadata':{'name':'a'},'new':1},{'metadata':{'name':'b'}}]}}"),
        arguments(
            "filter",
            "refuses a managed pod, naming one node",
            MANAGED + NAMES,
            "{'NodeNames':[]," + refusal + "}"),
        arguments(
            "filter",
            "refuses it among whole nodes too",
            MANAGED + WHOLE,
            "{'Nodes':{'items':[]}," + refusal + "}"),
        arguments("filter", "takes an empty offer", MANAGED + "'NodeNames':[]", "{'NodeNames':[]}"),
        arguments(
            "prioritize",
            "lists every node",
            MANAGED + NAMES,
            "[{'Host':'a','Score':0},{'Host':'b','Score':0}]"),
        arguments(
            "prioritize",
            "lists whole nodes by name",
            UNMANAGED + WHOLE,
            "[{'Host':'a','Score':0},{'Host':'b','Score':0}]"),
        arguments(
            "preempt",
            "vetoes for a managed pod",
            MANAGED + metaVictims,
            "{'NodeNameToMetaVictims':{}}"),
        arguments(
            "preempt", "leaves an unmanaged pod its victims", UNMANAGED + metaVictims, victim),
        arguments(
            "preempt",
            "answers whole victims by UID",
            UNMANAGED
                + "'NodeNameToMetaVictims':null,'NodeNameToVictims':{'a':{'Pods':[{'metadata':{'uid':'v'}}],'NumPDBViolations':1}}",
            victim),
        arguments(
            "preempt",
            "takes empty victim lists, and returns neither them nor a null",
            UNMANAGED + "'NodeNameToMetaVictims':{'a':{'Pods':[]},'b':{'Pods':null},'c':null}",
            "{'NodeNameToMetaVictims':{}}"));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("calls")
  void answersInKubeSchedulersFormat(String verb, String story, String fields, String reply)
      throws IOException {
    HttpResponse<String> response = call(verb, "{" + fields + "}");

    assertThat(response.statusCode()).isEqualTo(200);
    assertThat(JSON.readTree(response.body())).isEqualTo(JSON.readTree(reply.replace('\'', '"')));
  }

  @Test
  void filterKeepsThePassedNodesAndGivesTheReasonForTheRest() throws MalformedRequest {
    Requests.Offer offer = new Requests(pods).offer(bytes("{" + MANAGED + WHOLE + "}"));

    Wire.FilterReply reply =
        Replies.filter(offer, new FilterResult(List.of("a"), Reason.HELD_ELSEWHERE));

    assertThat(reply.nodes().items()).containsExactly(offer.wholeNodes().get(0));
    assertThat(reply.refused())
        .isEqualTo(Map.of("b", "berth: Berth holds room for it on another node"));
  }

  static Stream<Arguments> malformed() {
    return Stream.of(
        arguments("filter", "", "the body must be one JSON object"),
        arguments("filter", "null", "the body must be one JSON object"),
        arguments("prioritize", "[]", "the body must be one JSON object"),
        arguments("filter", "{'Pod':{'metadata':", "the body is not JSON"),
        arguments("preempt", "hello", "the body is not JSON"),
        arguments("filter", "{" + NAMES + "}", "Pod is missing"),
        arguments(
            "filter",
            "{'Pod':{'metadata':{'name':'p','namespace':'lab'}}}",
            "Pod.metadata.uid is missing"),
        arguments(
            "filter", "{" + MANAGED + "'NodeNames':7}", "NodeNames has a value of the wrong type"),
        arguments(
            "filter", "{" + MANAGED + "'NodeNames':[null]}", "a name in NodeNames is missing"),
        arguments(
            "prioritize",
            "{" + MANAGED + "'Nodes':{'items':[null]}}",
            "the name of a node in Nodes is missing"),
        arguments(
            "prioritize", "{" + MANAGED + "'Nodes':null}", "it has neither NodeNames nor Nodes"),
        arguments(
            "filter", "{" + MANAGED.replace("'1'", "'1x'") + NAMES + "}", "Pod is not a valid pod"),
        arguments(
            "preempt",
            "{" + MANAGED + NAMES + "}",
            "it has neither NodeNameToMetaVictims nor NodeNameToVictims"),
        arguments(
            "preempt",
            "{" + MANAGED + "'NodeNameToMetaVictims':{'a':{'Pods':[null]}}}",
            "the UID of a victim on a is missing"));
  }

  @ParameterizedTest(name = "{0}: {2}")
  @MethodSource("malformed")
  void aMalformedRequestIsToldItsFault(String verb, String body, String cause) throws IOException {
    HttpResponse<String> response = call(verb, body);

    assertThat(response.statusCode()).isEqualTo(verb.equals("filter") ? 200 : 400);
    assertThat(JSON.readTree(response.body()).path("Error").asText())
        .startsWith("berth: malformed request: " + cause);
  }

  @Test
  void aPageInABrowserCannotCallAVerb() {
    assertThat(
            call("filter", "{" + UNMANAGED + NAMES + "}", "Origin", "https://site.example")
                .statusCode())
        .isEqualTo(403);
  }

  private HttpResponse<String> call(String verb, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(extender.resolve(verb))
            .timeout(Duration.ofMinutes(1))
            .POST(HttpRequest.BodyPublishers.ofByteArray(bytes(body)));
    return CLIENT
        .sendAsync(
            (headers.length == 0 ? request : request.headers(headers)).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  private static String pod(String scheduler) {
    return "'Pod':{'metadata':{'name':'p','namespace':'lab','uid':'u','creationTimestamp':null},'spec':{'schedulerName':'"
        + scheduler
        + "','fromANewerVersion':true,'containers':[{'resources':{'requests':{'cpu':'1'}}}]}},";
  }
}
