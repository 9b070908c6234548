package dev.berth.web.routes;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.view.QueueControls;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Paging;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.CreditItem;
import dev.berth.web.wire.Page;
import dev.berth.web.wire.QueueItem;
import dev.berth.web.wire.UserItem;
import dev.berth.web.wire.WireAmounts;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The queues' figures. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class QueuesResource {
  private record Seen(
      QueueReport report,
      Map<String, QueueReport> partitions,
      QueueControls controls,
      String state,
      @Nullable String problem) {
    /** The planner has no such queue, so it has nothing but its problem. */
    static Seen neverValid(InvalidQueue queue) {
      return new Seen(
          new QueueReport(
              queue.name(),
              Map.of(),
              Map.of(),
              Resources.NONE,
              Resources.NONE,
              Resources.NONE,
              0,
              0,
              0,
              Map.of(),
              List.of(),
              List.of(),
              false,
              QueueReport.Place.LEAF_UNDER_ROOT),
          Map.of(),
          new QueueControls(
              queue.name(),
              Instant.EPOCH,
              QueueControls.State.STOPPED,
              null,
              QueueOptions.NONE,
              PartitionSpec.DEFAULT,
              List.of(),
              null,
              null,
              null,
              List.of()),
          "Invalid",
          queue.problem());
    }

    Seen with(@Nullable String itsProblem) {
      return new Seen(report, partitions, controls, state, itsProblem);
    }

    String name() {
      return report.name();
    }
  }

  private final Snapshots<Seen> snapshots;
  private final Viewer viewer;

  QueuesResource(Reader reader, Viewer viewer) {
    this.viewer = viewer;
    snapshots =
        new Snapshots<>(InstantSource.system(), reader, () -> reader.read(QueuesResource::read));
  }

  private static List<Seen> read(Planner planner) {
    Map<String, QueueControls> controls =
        planner.view().controls().stream()
            .collect(Collectors.toMap(QueueControls::name, queue -> queue));
    var partitions = QueueReport.byQueue(planner.queueReportsByPartition());
    Map<String, Seen> queues = new TreeMap<>();
    for (QueueReport report : planner.queueReports()) {
      QueueControls its = requireNonNull(controls.get(report.name()));
      queues.put(
          report.name(),
          new Seen(
              report,
              partitions.getOrDefault(report.name(), Collections.emptySortedMap()),
              its,
              its.state().publicName(),
              null));
    }
    for (InvalidQueue invalid : planner.view().invalidQueues().all()) {
      queues.merge(
          invalid.name(), Seen.neverValid(invalid), (inForce, it) -> inForce.with(it.problem()));
    }
    return List.copyOf(queues.values());
  }

  @GET
  @Path("queues")
  @Operation(summary = "Queues by name, invalid ones too")
  public Page<QueueItem> listQueues(@BeanParam Paging paging) {
    Redaction redaction = new Redaction(viewer);
    return paging.byName(snapshots.get(), Seen::name, queue -> toWire(queue, redaction, false));
  }

  @GET
  @Path("queues/{name}")
  @Operation(summary = "One queue, with its users")
  public QueueItem getQueue(@PathParam("name") String name) {
    return snapshots.get().stream()
        .filter(queue -> queue.name().equals(name))
        .findFirst()
        .map(queue -> toWire(queue, new Redaction(viewer), true))
        .orElseThrow(() -> new ApiError(404, "There is no queue \"" + name + "\""));
  }

  private static QueueItem toWire(Seen seen, Redaction redaction, boolean withUsers) {
    QueueReport queue = seen.report();
    QueueControls controls = seen.controls();
    List<UserItem> users =
        withUsers
            ? controls.users().stream()
                .filter(user -> redaction.maySee(user.namespace()))
                .map(WireControls::user)
                .toList()
            : null;
    return new QueueItem(
        queue.name(),
        controls.createdAt().equals(Instant.EPOCH) ? null : controls.createdAt().toString(),
        queue.place().parent(),
        queue.place().leaf(),
        queue.place().priority(),
        WireAmounts.of(queue.guarantee()),
        WireAmounts.of(queue.max()),
        WireAmounts.of(queue.usage()),
        WireAmounts.of(borrowing(queue)),
        WireAmounts.of(queue.waiting()),
        CreditItem.of(queue.place().credit()),
        seen.partitions().entrySet().stream().map(it -> share(it.getKey(), it.getValue())).toList(),
        queue.boundPods(),
        queue.waitingPods(),
        queue.entitledWaitingPods(),
        warnings(queue, redaction),
        seen.problem() == null ? null : redaction.problem(seen.problem()),
        seen.state(),
        controls.stoppedBy(),
        WireControls.options(controls),
        WireControls.limits(controls),
        WireControls.rules(controls.options().users()),
        users,
        users == null ? null : controls.users().size() - users.size());
  }

  private static QueueItem.Share share(String partition, QueueReport queue) {
    return new QueueItem.Share(
        partition,
        WireAmounts.of(queue.guarantee()),
        WireAmounts.of(queue.max()),
        WireAmounts.of(queue.usage()),
        WireAmounts.of(borrowing(queue)),
        WireAmounts.of(queue.waiting()),
        WireAmounts.of(queue.guests()),
        queue.boundPods(),
        queue.waitingPods(),
        queue.entitledWaitingPods(),
        CreditItem.of(queue.place().credit()));
  }

  /** A resource that no guarantee covers is not borrowed from anyone. */
  private static Resources borrowing(QueueReport queue) {
    return queue.guarantee().entrySet().stream()
        .map(
            covered ->
                Resources.of(
                    covered.getKey(),
                    Math.max(0, queue.usage().get(covered.getKey()) - covered.getValue())))
        .reduce(Resources.NONE, Resources::plus);
  }

  private static List<String> warnings(QueueReport queue, Redaction redaction) {
    List<String> warnings = new ArrayList<>(queue.unoffered());
    warnings.addAll(queue.oversubscribed());
    queue
        .lostNamespaces()
        .forEach(
            (namespace, keeper) ->
                warnings.add(
                    "namespace %s stays in the older queue %s"
                        .formatted(
                            redaction.maySee(namespace) ? namespace : Viewer.HIDDEN, keeper)));
    if (queue.borrowingBlocked()) {
      warnings.add("it may borrow no more while its budgets block a reclaim");
    }
    return warnings;
  }
}
