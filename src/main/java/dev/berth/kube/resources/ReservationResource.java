package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.queue.spec.ReservationSpec;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A booking of part of a queue's guarantee. The generator orders the columns by their paths. */
@Group(Schemas.GROUP)
@Version(Schemas.VERSION)
@Kind("Reservation")
@Singular("reservation")
@Plural("reservations")
@ShortNames("bres")
@Categories("berth")
@AdditionalPrinterColumn(name = "Queue", jsonPath = ".spec.queue")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Booked", jsonPath = ".status.summary.booked")
@AdditionalPrinterColumn(name = "Usage", jsonPath = ".status.summary.usage")
@AdditionalPrinterColumn(name = "Window", jsonPath = ".status.summary.window")
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        """
        description: Books part of a queue's guarantee for a window of time. Others borrow the room until it is needed.
        required: [spec]
        properties:
          spec:
            description: What is booked, and when. It cannot be changed.
            x-kubernetes-validations:
              - rule: self == oldSelf
                message: "a Reservation cannot be changed: delete it and create another"
          status: {description: "Whether it is accepted, its window, and what its pods use."}
        """)
public final class ReservationResource
    extends CustomResource<ReservationResource.Spec, ReservationResource.Status> {

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"properties\": {\"start\": {\"format\": \"date-time\"}, \"resources\": "
              + Schemas.AMOUNTS
              + "}}")
  public record Spec(
      @JsonPropertyDescription("The leaf whose guarantee is booked. It must set reservations.")
          @Required
          @Pattern(Schemas.QUEUE_NAME)
          @Nullable String queue,
      @JsonPropertyDescription(
              "The partition in which the guarantee is booked, and in which its pods run. If left"
                  + " out, it is default.")
          @Pattern(Schemas.QUEUE_NAME)
          @Nullable String partition,
      @JsonPropertyDescription("What is booked in all, by resource, as quantities.") @Required
          @Nullable Map<String, JsonNode> resources,
      @JsonPropertyDescription(
              "For how many equal pods the room is cleared, from 1 to 1000. If left out, it is"
                  + " cleared in as few parts as the nodes allow.")
          @Min(1)
          @Max(ReservationSpec.MOST_PODS)
          @Nullable Integer pods,
      @JsonPropertyDescription(
              "When the first window opens, in RFC 3339 with a zone, such as 2030-01-01T02:00:00Z."
                  + " It may be in the past.")
          @Required
          @Nullable String start,
      @JsonPropertyDescription("How long each window is open, in whole seconds, such as 2h.")
          @Required
          @Pattern(Schemas.DURATION)
          @Nullable String duration,
      @JsonPropertyDescription("If left out, there is one window.") @Nullable Repeat repeat) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input = "{\"properties\": {\"until\": {\"format\": \"date-time\"}}}")
  public record Repeat(
      @JsonPropertyDescription(
              "The time from one opening to the next, such as 24h, and no less than duration. It"
                  + " does not follow daylight saving time.")
          @Required
          @Pattern(Schemas.DURATION)
          @Nullable String every,
      @JsonPropertyDescription("No window opens after this time. If left out, there is no end.")
          @Nullable String until) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Status(
      @JsonPropertyDescription("The generation of the spec that Berth last read.")
          long observedGeneration,
      @JsonPropertyDescription("Pending, Accepted, Clearing, Open, Ended, Refused or Invalid.")
          String phase,
      @JsonPropertyDescription("Accepted, whose message says why not.")
          @Nullable List<Condition> conditions,
      @JsonPropertyDescription("The window that is open, else the next.") @Nullable Window window,
      @JsonPropertyDescription("What its bound pods request.") @Nullable Map<String, String> usage,
      @JsonPropertyDescription("The room that is set aside for pods that are not bound yet.")
          @Nullable Map<String, String> held,
      @JsonPropertyDescription("How many of its pods are bound to a node.") int boundPods,
      @JsonPropertyDescription("How many of its pods are not bound yet.") int waitingPods,
      @JsonPropertyDescription("The figures as text, for kubectl get.")
          @Nullable Summary summary) {}

  public record Window(
      @JsonPropertyDescription("When it opens.") String start,
      @JsonPropertyDescription("When it closes.") String end) {}

  public record Summary(
      @JsonPropertyDescription("What is booked.") String booked,
      @JsonPropertyDescription("The usage.") String usage,
      @JsonPropertyDescription("The window's start and length.") String window) {}
}
