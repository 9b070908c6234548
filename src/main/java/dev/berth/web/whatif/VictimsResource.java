package dev.berth.web.whatif;

import dev.berth.core.model.PodSpec;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.WhatIf;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Viewer;
import dev.berth.web.copies.PlannerCopies;
import dev.berth.web.wire.WhatIfAnswer;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** Who is evicted next. That depends on who asks for what, so it is a what-if of that request. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class VictimsResource {
  /** The share of the time after which a further forecast might not end. */
  private static final double TIME_FOR_OTHER_WAYS = 0.2;

  private final Reader reader;
  private final Viewer viewer;
  private final PlannerCopies copies;

  VictimsResource(Reader reader, Viewer viewer, PlannerCopies copies) {
    this.reader = reader;
    this.viewer = viewer;
    this.copies = copies;
  }

  @GET
  @Path("queues/{name}/victims")
  @Operation(summary = "Who would be evicted if this queue asked for so much. Nothing is changed")
  public WhatIfAnswer findVictims(
      @PathParam("name") String queue,
      @Parameter(
              description = "What each pod requests, such as nvidia.com/gpu=2,cpu=500m",
              required = true)
          @QueryParam("requests")
          @Nullable String requests,
      @Parameter(description = "How many pods must start together, from 1 to 1000; 1 by default")
          @QueryParam("pods")
          @Nullable String pods,
      @Parameter(description = "The value of their PriorityClass; else that of the default class")
          @QueryParam("priority")
          @Nullable String priority,
      @Parameter(description = "The partition that they ask for; else the queue's usual one")
          @QueryParam("partition")
          @Nullable String partition,
      @Parameter(
              description =
                  "Keys of taints that they tolerate, with commas. A taint named after a device"
                      + " that they request is always tolerated")
          @QueryParam("tolerations")
          @Nullable String tolerations,
      @Parameter(description = "Their namespace; else one that may use the queue")
          @QueryParam("namespace")
          @Nullable String namespace) {
    viewer.require(namespace);
    Request request = Request.parse(queue, requests, pods, partition, tolerations);
    Optional<PriorityClass> usual = priority == null ? defaultClass() : Optional.empty();
    int value = priority == null ? usual.map(PriorityClass::getValue).orElse(0) : parse(priority);
    boolean mayEvict = usual.filter(it -> "Never".equals(it.getPreemptionPolicy())).isEmpty();
    return copies.inTurn(
        turn -> {
          Request.Sender sender = sender(queue, namespace, turn);
          Supply supply = reader.read(Supply::of);
          supply.require(request.each());
          PlannerCopy copy = turn.copy();
          Attempt best =
              gentlest(
                  supply.waysToAskFor(request.each()),
                  way ->
                      WhatIf.forecast(
                          copy, request.asProposal(sender, value, mayEvict, way), turn::timeUsed),
                  turn);
          return new Answers(viewer)
              .of(best.forecast(), ExpectedStarts.NONE, copy.takenAt(), best.notes());
        });
  }

  /** A pod either requests a device or claims it, and a cluster can have nodes for each. */
  private static Attempt gentlest(
      List<Map<String, String>> ways,
      Function<Map<String, String>, Forecast> forecast,
      PlannerCopies.Turn turn) {
    Attempt best = new Attempt(ways.get(0), forecast.apply(ways.get(0)), true);
    for (Map<String, String> way : ways.subList(1, ways.size())) {
      if (best.harm() == 0) {
        break;
      }
      if (turn.timeUsed() > TIME_FOR_OTHER_WAYS) {
        return new Attempt(best.claimed(), best.forecast(), false);
      }
      Attempt next = new Attempt(way, forecast.apply(way), true);
      best = next.harm() < best.harm() ? next : best;
    }
    return best;
  }

  private record Attempt(Map<String, String> claimed, Forecast forecast, boolean triedAll) {
    int harm() {
      Forecast.Fate fate = forecast.fates().get(0);
      return fate.running() < fate.pods() ? Integer.MAX_VALUE : forecast.victims().size();
    }

    List<String> notes() {
      List<String> notes = new ArrayList<>();
      claimed.forEach(
          (resource, deviceClass) ->
              notes.add(
                  "Its pods ask for %s with a claim for the DeviceClass %s"
                      .formatted(resource, deviceClass)));
      if (!triedAll) {
        notes.add("Time ran short, so not every DeviceClass that has these devices was tried");
      }
      return notes;
    }
  }

  private static int parse(String priority) {
    try {
      return Integer.parseInt(priority);
    } catch (NumberFormatException malformed) {
      throw new ApiError(
          400, "priority must be the value of a PriorityClass, not \"%s\"".formatted(priority));
    }
  }

  private Optional<PriorityClass> defaultClass() {
    try {
      return reader.source().admission().priorityClasses().get().stream()
          .filter(it -> Boolean.TRUE.equals(it.getGlobalDefault()))
          .min(Comparator.comparing(PriorityClass::getValue));
    } catch (KubernetesClientException failure) {
      throw new ApiError(503, "Berth could not list the PriorityClasses. Give a priority");
    }
  }

  /** The first namespace that may use the queue, of those that the caller may see. */
  private Request.Sender sender(String queue, @Nullable String given, PlannerCopies.Turn turn) {
    Set<String> subtree = reader.read(planner -> planner.view().queuesUnder(queue));
    if (subtree.isEmpty()) {
      throw new ApiError(404, "No valid queue is named \"" + queue + "\"");
    }
    if (subtree.size() > 1) {
      throw new ApiError(400, "Queue %s is a parent. Ask for a queue under it".formatted(queue));
    }
    List<String> namespaces =
        given != null ? List.of(given) : reader.read(it -> it.view().namespacesToTryFor(queue));
    for (String namespace : namespaces) {
      if (turn.timeUsed() >= 1) {
        throw new WhatIf.OutOfTime();
      }
      Optional<String> account =
          reader.read(planner -> planner.accessOf(namespace)).stream()
              .filter(access -> access.queue().equals(queue))
              .flatMap(access -> access.withLabel().stream())
              .map(name -> name.equals(QueueAccess.ANY) ? PodSpec.DEFAULT_SERVICE_ACCOUNT : name)
              .findFirst();
      if (account.isPresent() && viewer.maySee(namespace)) {
        return new Request.Sender(namespace, account.get());
      }
    }
    if (given != null) {
      throw new ApiError(400, "Namespace %s may not use queue %s".formatted(given, queue));
    }
    throw viewer.seesAll()
        ? new ApiError(400, "No namespace may use queue " + queue)
        : new ApiError(403, "No namespace in which you may list pods may use queue " + queue);
  }
}
