package dev.berth.web.whatif;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.berth.core.plan.Copying;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.whatif.Forecast;
import dev.berth.core.whatif.WhatIf;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.ManifestReader;
import dev.berth.kube.proposal.ProposalReader;
import dev.berth.kube.proposal.TreeCheck;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.WhatIfAnswer;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.DoubleSupplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jspecify.annotations.Nullable;

/** Answers one question at a time. The planner's thread only copies, a slice at a time. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class WhatIfResource {
  private static final Duration TIME_ALLOWED = Duration.ofSeconds(20);

  /** What a pod takes in the live planner, the watch and the copy together, with room to spare. */
  private static final long HEAP_BYTES_PER_POD = 4_000;

  private final Reader reader;
  private final Viewer viewer;
  private final Semaphore turn = new Semaphore(1);

  WhatIfResource(Reader reader, Viewer viewer) {
    this.reader = reader;
    this.viewer = viewer;
  }

  @POST
  @Path("what-if")
  @Operation(summary = "What would follow from applying these manifests. Nothing is changed")
  @RequestBody(
      content =
          @Content(mediaType = "application/yaml", schema = @Schema(type = SchemaType.STRING)))
  public WhatIfAnswer whatIf(
      @Parameter(description = "For objects that name none; else default") @QueryParam("namespace")
          @Nullable String namespace,
      RoutingContext context) {
    if (!turn.tryAcquire()) {
      throw new ApiError(429, "Berth answers one what-if at a time. Try again in a moment");
    }
    try {
      long start = System.nanoTime();
      DoubleSupplier timeUsed = () -> (System.nanoTime() - start) / (double) TIME_ALLOWED.toNanos();
      ProposalReader.Reading reading =
          read(
              requireNonNullElseGet(context.body().buffer(), Buffer::buffer).getBytes(),
              requireNonNullElse(namespace, "default"));
      PlannerCopy copy = copy(timeUsed);
      checkTree(copy, reading);
      Forecast forecast = WhatIf.forecast(copy, reading.proposal(), timeUsed);
      return new Answers(viewer).of(forecast, copy.takenAt(), reading.notes());
    } catch (WhatIf.OutOfTime late) {
      throw new ApiError(
          503, "There was no answer within %d seconds".formatted(TIME_ALLOWED.toSeconds()));
    } finally {
      turn.release();
    }
  }

  private ProposalReader.Reading read(byte[] body, String namespace) {
    ProposalReader.Reading reading;
    try {
      reading =
          ProposalReader.read(
              ManifestReader.read("body", body),
              namespace,
              reader.source().admission(),
              viewer::require);
    } catch (InvalidManifest invalid) {
      throw new ApiError(400, String.valueOf(invalid.getMessage()));
    } catch (KubernetesClientException failure) {
      throw new ApiError(
          503,
          failure.getCode() == 403
              ? "Berth's account may not list priorityclasses, which what-if needs"
              : "The API server did not give Berth its PriorityClasses");
    }
    if (reading.proposal().isEmpty()) {
      throw new ApiError(
          400,
          "There is no Pod, Job, Deployment, StatefulSet, Queue, Partition, Reservation or SchedulingPolicy to try"
              + reading.notes().stream().findFirst().map(note -> ". " + note).orElse(""));
    }
    return reading;
  }

  private static void checkTree(PlannerCopy copy, ProposalReader.Reading reading) {
    List<QueueSpec> queues = reading.proposal().queues();
    if (!queues.isEmpty()) {
      List<String> problems =
          TreeCheck.onTopOf(copy.all(QueueSpec.class).toList(), queues, reading.manifests())
              .problems();
      if (!problems.isEmpty()) {
        throw new ApiError(400, problems.get(0));
      }
    }
  }

  private PlannerCopy copy(DoubleSupplier timeUsed) {
    Copying copying = reader.read(Copying::new);
    long neededBytes = copying.pods() * HEAP_BYTES_PER_POD;
    if (neededBytes > Runtime.getRuntime().maxMemory()) {
      throw new ApiError(
          503,
          "A copy of %d pods needs a heap of %d MiB. Raise Berth's memory limit"
              .formatted(copying.pods(), neededBytes >> 20));
    }
    while (timeUsed.getAsDouble() < 1) {
      Optional<PlannerCopy> copy =
          reader.read(
              planner -> {
                if (!copying.canGoOn(planner)) {
                  throw new ApiError(503, "The cluster changed too fast to be copied. Try again");
                }
                return copying.takeSlice();
              });
      if (copy.isPresent()) {
        return copy.get();
      }
    }
    throw new WhatIf.OutOfTime();
  }
}
