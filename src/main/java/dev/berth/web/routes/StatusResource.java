package dev.berth.web.routes;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.core.view.HoldHistory;
import dev.berth.core.view.Totals;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.PlannerSource;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.Status;
import dev.berth.web.wire.WireAmounts;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The one route that a standby, or a replica that is not ready, answers too. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class StatusResource {
  private final String version;
  private final Reader reader;
  private final Viewer viewer;

  private record Figures(
      Totals totals,
      Optional<Decision> placement,
      Optional<Decision> eviction,
      long placements,
      long evictions) {
    static Figures of(Planner planner) {
      DecisionLog log = planner.decisions();
      return new Figures(
          planner.view().totals(),
          log.latest(Outcome.PLACED),
          log.latest(Outcome.EVICTED),
          log.count(Outcome.PLACED),
          log.count(Outcome.EVICTED));
    }

    Status.Counts counts() {
      return new Status.Counts(
          totals.nodes(),
          totals.queues(),
          totals.runningPods(),
          totals.waitingPods(),
          totals.heldPods(),
          placements,
          totals.holds().count(),
          evictions);
    }
  }

  StatusResource(
      @ConfigProperty(name = "quarkus.application.version") String version,
      Reader reader,
      Viewer viewer) {
    this.version = version;
    this.reader = reader;
    this.viewer = viewer;
  }

  @GET
  @Path("status")
  @Operation(summary = "The leader, the watches, the last placement, hold and eviction, and counts")
  public Status getStatus() {
    PlannerSource source = reader.source();
    Status.Leader leader = source.leader();
    boolean ready = source.isReady();
    if (!leader.self() || !ready) {
      return new Status(
          version,
          leader,
          ready,
          null,
          null,
          null,
          source.watches(),
          null,
          null,
          null,
          null,
          Map.of());
    }
    Figures figures = reader.read(Figures::of);
    Redaction redaction = new Redaction(viewer);
    InvalidObject policy = reader.invalid(PolicyResource.class).get(PolicyResource.NAME);
    HoldHistory.Given hold = figures.totals().holds().last();
    return new Status(
        version,
        leader,
        true,
        nameOf(figures.totals().mode()),
        policy == null ? null : redaction.problem(policy.problem()),
        redaction.recordProblems(source.recordProblems()),
        source.watches(),
        figures.placement().map(decision -> last(decision, redaction)).orElse(null),
        hold == null ? null : last(hold.at(), hold.pod(), hold.queue(), hold.node(), redaction),
        figures.eviction().map(decision -> last(decision, redaction)).orElse(null),
        figures.counts(),
        WireAmounts.of(figures.totals().capacity()));
  }

  private static Status.Last last(Decision decision, Redaction redaction) {
    return last(decision.at(), decision.pod(), decision.queue(), decision.node(), redaction);
  }

  private static Status.Last last(
      Instant at, PodRef pod, String queue, @Nullable String node, Redaction redaction) {
    return redaction.maySee(pod.namespace())
        ? new Status.Last(at.toString(), pod.namespace(), pod.name(), queue, node)
        : new Status.Last(at.toString(), null, null, queue, node);
  }

  private static String nameOf(Policy.Mode mode) {
    return switch (mode) {
      case ENFORCE -> "Enforce";
      case OBSERVE -> "Observe";
      case DISABLED -> "Disabled";
    };
  }
}
