package dev.berth.web.whatif;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.berth.core.model.PodRef;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.starts.ExpectedStarts;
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
import dev.berth.web.copies.PlannerCopies;
import dev.berth.web.copies.StartForecasts;
import dev.berth.web.wire.WhatIfAnswer;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jspecify.annotations.Nullable;

/** What would follow from applying some manifests. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class WhatIfResource {
  private final Reader reader;
  private final Viewer viewer;
  private final PlannerCopies copies;

  WhatIfResource(Reader reader, Viewer viewer, PlannerCopies copies) {
    this.reader = reader;
    this.viewer = viewer;
    this.copies = copies;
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
    return copies.inTurn(
        turn -> {
          ProposalReader.Reading reading =
              read(
                  requireNonNullElseGet(context.body().buffer(), Buffer::buffer).getBytes(),
                  requireNonNullElse(namespace, "default"));
          PlannerCopy copy = turn.copy();
          checkTree(copy, reading);
          Forecast forecast = WhatIf.forecast(copy, reading.proposal(), turn::timeUsed);
          List<PodRef> waiting =
              forecast.fates().stream()
                  .flatMap(fate -> Stream.ofNullable(fate.waitingPod()))
                  .toList();
          ExpectedStarts starts = StartForecasts.after(reading.proposal(), waiting, copy, turn);
          return new Answers(viewer).of(forecast, starts, copy.takenAt(), notesOn(copy, reading));
        });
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
              ? "Berth's account may not list priorityclasses or get /openapi/v3, which what-if"
                  + " needs"
              : "The API server did not give Berth its PriorityClasses or its OpenAPI documents");
    }
    if (reading.proposal().isEmpty()) {
      throw new ApiError(
          400,
          "There is no Pod, Job, Deployment, StatefulSet, ResourceClaim, ResourceClaimTemplate,"
              + " DeviceClass, Namespace, Queue, Partition, Reservation or SchedulingPolicy to try"
              + reading.notes().stream().findFirst().map(note -> ". " + note).orElse(""));
    }
    return reading;
  }

  private static List<String> notesOn(PlannerCopy copy, ProposalReader.Reading reading) {
    List<String> notes = new ArrayList<>(reading.notes());
    boolean hasDevices =
        !reading.proposal().devices().isEmpty()
            || reading.proposal().submissions().stream()
                .flatMap(submission -> submission.pods().stream().limit(1))
                .anyMatch(pod -> !pod.spec().constraints().deviceClaims().isEmpty());
    if (hasDevices && copy.deviceFacts().anyMatch(DeviceFact.Unserved.class::isInstance)) {
      notes.add(
          "Device claims are not judged, since the API server does not serve Berth"
              + " resource.k8s.io/v1");
    }
    return notes;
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
}
