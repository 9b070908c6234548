package dev.berth.web.routes;

import static dev.berth.web.api.Parameters.accepts;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.starts.Expectation;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.view.UnitCopy;
import dev.berth.core.view.WorkloadView;
import dev.berth.core.view.WorkloadView.State;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Parameters;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.api.WireStart;
import dev.berth.web.copies.StartForecasts;
import dev.berth.web.routes.Bookmarks.Place;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.WireAmounts;
import dev.berth.web.wire.WorkloadItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** The workloads in rank order. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class WorkloadsResource {
  private static final int UNITS_IN_A_SLICE = 1_000;

  private record Filter(
      @Nullable String namespace,
      @Nullable String name,
      Predicate<String> queue,
      @Nullable State state) {
    boolean matches(WorkloadView workload) {
      return accepts(namespace, workload.key().namespace())
          && accepts(name, workload.key().name())
          && queue.test(workload.queue())
          && (accepts(state, workload.state())
              || (workload.waitingPods() > 0 && state == State.WAITING)
              || (workload.runningPods() > 0 && state == State.RUNNING));
    }
  }

  private final Reader reader;
  private final Viewer viewer;
  private final StartForecasts forecasts;
  private final Snapshots<WorkloadView> snapshots;
  private final Bookmarks<WorkloadView> bookmarks = new Bookmarks<>();

  WorkloadsResource(Reader reader, Viewer viewer, StartForecasts forecasts) {
    this.forecasts = forecasts;
    this.viewer = viewer;
    this.reader = reader;
    snapshots = new Snapshots<>(InstantSource.system(), reader, () -> read(reader));
  }

  @GET
  @Path("workloads")
  @Operation(summary = "Workloads in rank order")
  public Page<WorkloadItem> listWorkloads(
      @Parameter(description = "Only those of this namespace") @QueryParam("namespace")
          @Nullable String namespace,
      @Parameter(description = "Only those of this name") @QueryParam("name") @Nullable String name,
      @Parameter(description = "Only those of this queue, or of one under it") @QueryParam("queue")
          @Nullable String queue,
      @Parameter(
              description = "Waiting and Running match every workload that has such a pod",
              schema = @Schema(enumeration = {"Running", "Waiting", "Partial", "Evicting"}))
          @QueryParam("state")
          @Nullable String state,
      @Parameter(
              description =
                  "How many of those that match to skip. Unlike continue it reads the ranking of"
                      + " the moment, and never expires",
              schema = @Schema(type = SchemaType.INTEGER))
          @QueryParam("offset")
          @Nullable String offset,
      @BeanParam Paging paging) {
    State wanted = Parameters.choice("state", state, State.values(), State::publicName);
    viewer.require(namespace);
    reader.requireLeader();
    long skipped = Parameters.number("offset", offset, 0);
    return page(
        new Filter(namespace, name, reader.queuesUnder(queue), wanted),
        paging.token() == null ? skipped : 0,
        paging.size(),
        paging.token());
  }

  private static List<WorkloadView> read(Reader reader) {
    List<UnitCopy> units =
        reader.readInSlices(
            reader.read(planner -> planner.view().listUnits()),
            UNITS_IN_A_SLICE,
            (planner, slice) -> planner.view().copyUnits(slice));
    return WorkloadView.inRankOrder(reader.read(planner -> planner.view().ranking()), units);
  }

  private Page<WorkloadItem> page(Filter filter, long skipped, int limit, @Nullable String token) {
    Place<WorkloadView> start =
        token == null ? new Place<>(snapshots.get(), 0) : bookmarks.placeOf(token);
    Redaction redaction = new Redaction(viewer);
    List<WorkloadView> items = new ArrayList<>();
    int total = 0;
    String next = null;
    for (int i = 0; i < start.list().size(); i++) {
      WorkloadView workload = start.list().get(i);
      if (!filter.matches(workload) || !redaction.maySee(workload.key().namespace())) {
        continue;
      }
      total++;
      if (i < start.index() || total <= skipped) {
        continue;
      }
      if (items.size() < limit) {
        items.add(workload);
      } else if (next == null) {
        next = bookmarks.tokenOf(new Place<>(start.list(), i));
      }
    }
    return new Page<>(toWire(items, redaction), total, next);
  }

  private List<WorkloadItem> toWire(List<WorkloadView> workloads, Redaction redaction) {
    StartForecasts.Result forecast =
        workloads.stream().anyMatch(it -> it.refusal() != null) ? forecasts.forAList() : null;
    List<WorkloadItem> items = new ArrayList<>();
    for (WorkloadView it : workloads) {
      Expectation expected =
          forecast == null || it.refusal() == null
              ? null
              : forecast.find(starts -> starts.of(it.key().namespace(), it.pod()));
      items.add(toWire(it, WireStart.of(expected, redaction), redaction));
    }
    return items;
  }

  private static WorkloadItem toWire(WorkloadView workload, WireStart start, Redaction redaction) {
    Segment segment = workload.segment();
    TimeLimit limit = workload.timeLimit();
    Refusal refusal = workload.refusal();
    return new WorkloadItem(
        fromOne(workload.rank()),
        fromOne(workload.lastRank()),
        workload.key().namespace(),
        workload.key().name(),
        Redaction.unlessEmpty(workload.key().kind()),
        workload.queue(),
        workload.state().publicName(),
        workload.runningPods(),
        workload.waitingPods(),
        workload.minPods(),
        workload.roles().isEmpty() ? null : workload.roles(),
        segment == null ? null : segment.size(),
        segment == null ? null : segment.level(),
        WireAmounts.of(workload.requests()),
        workload.priority(),
        Double.isFinite(workload.score()) ? workload.score() : null,
        workload.entitledPods() == workload.runningPods() + workload.waitingPods(),
        workload.entitledPods(),
        workload.createdAt().toString(),
        limit == null ? null : Durations.withDays(limit.runtime()),
        Objects.toString(workload.endsAt(), null),
        workload.pod(),
        refusal == null ? null : refusal.reason().publicName(),
        refusal == null ? null : messageOf(refusal, redaction),
        start.time(),
        start.note(),
        start.waitsFor());
  }

  /** The detail may name something of another namespace. */
  private static String messageOf(Refusal refusal, Redaction redaction) {
    return redaction.seesAll() ? refusal.message() : refusal.reason().summary();
  }

  private static @Nullable Integer fromOne(int rank) {
    return rank == Unit.UNRANKED ? null : rank + 1;
  }
}
