package dev.berth.web.routes;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.log.DecisionQuery;
import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Resolution;
import dev.berth.core.model.PodRef;
import dev.berth.core.starts.Expectation;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Parameters;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.api.WireStart;
import dev.berth.web.copies.StartForecasts;
import dev.berth.web.wire.DecisionItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.Why;
import dev.berth.web.wire.WhyAnswer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The records of past decisions, and the explanation of one pod as it stands. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class DecisionsResource {

  private final Reader reader;
  private final Viewer viewer;
  private final WhyRemedies remedies;
  private final StartForecasts forecasts;

  DecisionsResource(Reader reader, Viewer viewer, WhyRemedies remedies, StartForecasts forecasts) {
    this.forecasts = forecasts;
    this.remedies = remedies;
    this.reader = reader;
    this.viewer = viewer;
  }

  @GET
  @Path("decisions")
  @Operation(summary = "Decisions, newest first")
  public Page<DecisionItem> listDecisions(
      @Parameter(description = "Only those of this namespace") @QueryParam("namespace")
          @Nullable String namespace,
      @Parameter(description = "Only those of pods of this name") @QueryParam("pod")
          @Nullable String pod,
      @Parameter(description = "Only those of workloads of this name, in any letter case")
          @QueryParam("workload")
          @Nullable String workload,
      @Parameter(description = "Only those of this queue, or of one under it") @QueryParam("queue")
          @Nullable String queue,
      @Parameter(description = "Only those of pods that run, ran or are held on this node")
          @QueryParam("node")
          @Nullable String node,
      @Parameter(
              description = "Only those with this outcome",
              schema =
                  @Schema(
                      enumeration = {
                        "Placed",
                        "Waiting",
                        "Evicting",
                        "Evicted",
                        "WouldEvict",
                        "WouldBeEvicted",
                        "Warned"
                      }))
          @QueryParam("outcome")
          @Nullable String outcome,
      @Parameter(description = "Only those with a larger id, for following the feed")
          @QueryParam("after")
          @Nullable String after,
      @BeanParam Paging paging) {
    viewer.require(namespace);
    DecisionQuery query =
        new DecisionQuery(
            namespace,
            pod,
            null,
            null,
            node,
            Parameters.choice("outcome", outcome, Outcome.values(), Outcome::publicName));
    long since = Parameters.number("after", after, 0);
    long before = Parameters.number("continue", paging.token(), Long.MAX_VALUE);
    int limit = paging.size();
    Redaction redaction = new Redaction(viewer);
    Predicate<String> inQueue = reader.queuesUnder(queue);
    // The viewer may block, so the planner's thread only copies the references.
    List<Decision> matching =
        reader.read(planner -> planner.decisions().since(since)).stream()
            .filter(query)
            .filter(
                decision -> workload == null || workload.equalsIgnoreCase(decision.workloadName()))
            .filter(decision -> inQueue.test(decision.queue()))
            .filter(decision -> redaction.maySee(decision.pod().namespace()))
            .sorted(Comparator.comparingLong(Decision::id).reversed())
            .toList();
    List<Decision> rest = matching.stream().filter(decision -> decision.id() < before).toList();
    return new Page<>(
        rest.stream().limit(limit).map(decision -> redaction.decision(decision, false)).toList(),
        matching.size(),
        rest.size() > limit ? Long.toString(rest.get(limit - 1).id()) : null);
  }

  /** One that may not be seen gets the answer of one that does not exist. */
  @GET
  @Path("decisions/{id}")
  @Operation(summary = "One decision, with its tree")
  public DecisionItem getDecision(@PathParam("id") String idText) {
    long id = Parameters.number("id", idText, 0);
    Redaction redaction = new Redaction(viewer);
    return reader
        .read(planner -> planner.decisions().get(id))
        .filter(decision -> redaction.maySee(decision.pod().namespace()))
        .map(decision -> redaction.decision(decision, true))
        .orElseThrow(
            () -> new ApiError(404, "There is no decision " + id + ", or it is no longer kept"));
  }

  @GET
  @Path("why")
  @Operation(summary = "Why a pod or a workload waits, runs or was evicted, by its name as typed")
  public WhyAnswer whyByName(
      @Parameter(
              description =
                  "NAME, KIND/NAME, NAMESPACE/NAME or NAMESPACE/KIND/NAME, as in job/train",
              required = true)
          @QueryParam("name")
          @Nullable String name,
      @Parameter(description = "For a name that has none; else default") @QueryParam("namespace")
          @Nullable String namespace) {
    Resolution resolution =
        new TypedNames(reader, viewer).resolve(name, namespace == null ? "default" : namespace);
    Found found = resolution.found();
    String pod = found == null ? null : found.pod();
    return WhyAnswer.of(
        resolution, pod == null ? null : explain(resolution.subject().namespace(), pod));
  }

  @GET
  @Path("namespaces/{namespace}/pods/{name}/why")
  @Operation(summary = "Why a pod waits, runs where it does, or was evicted")
  public Why why(@PathParam("namespace") String namespace, @PathParam("name") String name) {
    viewer.require(namespace);
    return explain(namespace, name);
  }

  private Why explain(String namespace, String name) {
    var why = reader.read(planner -> planner.why(namespace, name));
    Redaction redaction = new Redaction(viewer);
    Reason reason = why.reason();
    Step tree = why.tree();
    PodRef waiting = why.waitingPod();
    Supplier<@Nullable Expectation> expected =
        waiting == null ? () -> null : forecasts.askFor(waiting);
    Advice advice = remedies.of(why);
    WireStart start = WireStart.of(expected.get(), redaction);
    return new Why(
        why.namespace(),
        why.name(),
        why.state().publicName(),
        reason == null ? null : reason.publicName(),
        why.cause(),
        why.summary(),
        Redaction.unlessEmpty(advice.text()),
        advice.checked(),
        advice.commands(),
        advice.otherCommands(),
        start.time(),
        start.note(),
        start.waitsFor(),
        why.node(),
        redaction.counterpart(why.counterpart()),
        tree == null ? null : redaction.tree(tree),
        why.decisions().stream().map(decision -> redaction.decision(decision, false)).toList());
  }
}
