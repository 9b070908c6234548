package dev.berth.cli.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.cli.client.Json;
import dev.berth.cli.client.KubeApi;
import dev.berth.cli.client.NoService;
import dev.berth.cli.client.Refused;
import dev.berth.cli.client.Route;
import dev.berth.cli.client.ServiceClient;
import dev.berth.cli.client.Unreachable;
import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Resolution;
import dev.berth.core.lookup.Subject;
import dev.berth.web.wire.Why;
import dev.berth.web.wire.WhyAnswer;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description = "Say why a pod or workload waits, runs where it does, or was evicted.")
public final class WhyCommand extends QueryCommand {
  private static final String WORKLOAD = "workload";
  private static final String UNKNOWN = "Unknown";
  private static final String NO_PODS = "NoPods";

  @Parameters(
      paramLabel = "[KIND/]NAME",
      arity = "1..2",
      hideParamSyntax = true,
      description =
          "Such as train-x7k2p, job/train, deploy web or research/train. A pod may be gone by now.")
  List<String> words = List.of();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "In place of the context's namespace.")
  @Nullable String namespace;

  private @Nullable NoService outOfReach;

  @Override
  JsonNode fetch() {
    String typed = String.join(" ", words);
    String usual = service.namespaceOr(namespace);
    List<Subject> readings = readings(typed, usual);
    Route search = Route.to("why").with("name", typed).with("namespace", usual);
    return service.ask(
        berth -> fromBerth(berth, search), (api, cause) -> fromEvents(api, readings, cause));
  }

  private static JsonNode fromBerth(ServiceClient berth, Route search) {
    JsonNode answer = berth.get(search);
    return flattened(answer, answer.get("why"));
  }

  private JsonNode fromEvents(KubeApi api, List<Subject> readings, NoService cause) {
    outOfReach = cause;
    try {
      Subject likeliest = readings.get(0);
      if (readings.size() == 1 && likeliest.mayBeAPod()) {
        // This needs no list of pods.
        JsonNode pod = PodEvents.read(api, likeliest.namespace(), likeliest.name()).answer();
        if (!isUnknown(pod)) {
          return pod;
        }
      }
      Resolution resolution = Resolution.of(readings, new ListedPods(api));
      Found found = resolution.found();
      String pod = found == null ? null : found.pod();
      return flattened(
          Json.tree(WhyAnswer.of(resolution, null)),
          pod == null ? null : PodEvents.read(api, resolution.subject().namespace(), pod).answer());
    } catch (Refused | Unreachable failure) {
      throw cause.and("The pod's Events: " + failure.getMessage());
    }
  }

  /** Whatever was asked for, a script finds the fields of a pod's answer in the same place. */
  private static JsonNode flattened(JsonNode search, @Nullable JsonNode pod) {
    ObjectNode answer = JsonNodeFactory.instance.objectNode();
    if (pod instanceof ObjectNode fields) {
      answer.setAll(fields);
    } else {
      boolean found = search.path("found").asBoolean();
      answer
          .put("namespace", search.path("namespace").asText())
          .put("pod", found ? "" : search.path("name").asText())
          .put("state", found ? NO_PODS : UNKNOWN)
          .put("cause", search.path("message").asText())
          .put("summary", search.path("message").asText())
          .put("remedyChecked", false);
      answer.putArray("commands");
      answer.putArray("otherCommands");
      answer.putArray("decisions");
    }
    if (search.has("kind") && search.has("message")) {
      answer.set(
          WORKLOAD,
          search
              .<ObjectNode>deepCopy()
              .retain("kind", "name", "runningPods", "waitingPods", "message"));
    }
    return answer;
  }

  static boolean isUnknown(JsonNode answer) {
    return answer.path("state").asText().equals(UNKNOWN);
  }

  @Override
  void print(JsonNode answer, PrintWriter out) {
    new Explanation(out).print(Json.read(answer, Why.class));
    if (!answer.path("events").isEmpty()) {
      out.println();
      new Table<PodEvents.Entry>()
          .column("AGE", event -> Text.age(event.at()))
          .column("FROM", PodEvents.Entry::from)
          .column("REASON", PodEvents.Entry::reason)
          .column("MESSAGE", PodEvents.Entry::message)
          .print(
              answer
                  .path("events")
                  .valueStream()
                  .map(it -> Json.read(it, PodEvents.Entry.class))
                  .toList(),
              out);
    }
    if (answer.has(WORKLOAD) && !answer.path("state").asText().equals(NO_PODS)) {
      out.println();
      out.println(Text.printable(answer.path(WORKLOAD).path("message").asText()));
    }
  }

  @Override
  int conclude(JsonNode answer) {
    if (outOfReach != null) {
      note("\nThis answer is from the pod's Events, since the command " + outOfReach.getMessage());
    }
    return isUnknown(answer) ? ExitCode.SOFTWARE : ExitCode.OK;
  }
}
