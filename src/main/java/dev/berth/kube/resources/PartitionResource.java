package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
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

/** A pool of nodes. The generator orders the columns by their paths. */
@Group(Schemas.GROUP)
@Version(Schemas.VERSION)
@Kind("Partition")
@Singular("partition")
@Plural("partitions")
@ShortNames("bpart")
@Categories("berth")
@AdditionalPrinterColumn(name = "Mode", jsonPath = ".status.appliedSpec.mode")
@AdditionalPrinterColumn(
    name = "Ready",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(
    name = "Nodes",
    jsonPath = ".status.nodes",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Capacity", jsonPath = ".status.summary.capacity")
@AdditionalPrinterColumn(name = "Lent", jsonPath = ".status.summary.lent")
@AdditionalPrinterColumn(name = "Usage", jsonPath = ".status.summary.usage")
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        """
        description: A pool of nodes, with its own access, guarantees and maximums for each Queue.
        required: [spec]
        properties:
          spec: {description: "Which nodes it has, and who may use them."}
          status: {description: "What is in force, and what the nodes offer and hold."}
        """)
public final class PartitionResource
    extends CustomResource<PartitionResource.Spec, PartitionResource.Status> {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "required: [nodeSelector]\nproperties: {mode: {enum: [Exclusive, Lendable], default: Exclusive}}")
  public record Spec(
      @JsonPropertyDescription(
              "A label selector for its nodes, with at least one test. If two Partitions select one, the older keeps it.")
          @Nullable Selector nodeSelector,
      @JsonPropertyDescription(
              "Exclusive: only pods that ask for it run there. Lendable: pods of the default partition may borrow idle room, and are evicted first.")
          @Nullable String mode) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Status(
      @JsonPropertyDescription("The generation of the spec that Berth last read.")
          long observedGeneration,
      @JsonPropertyDescription("Ready, Overlap and Empty.") @Nullable List<Condition> conditions,
      @JsonPropertyDescription("The last valid spec, which is the one in force.")
          @Nullable Spec appliedSpec,
      @JsonPropertyDescription("How many nodes it has.") int nodes,
      @JsonPropertyDescription("What they offer to managed pods.")
          @Nullable Map<String, String> capacity,
      @JsonPropertyDescription("What managed pods and the room held for them take up there.")
          @Nullable Map<String, String> usage,
      @JsonPropertyDescription("The part of the usage by pods that ask for another partition.")
          @Nullable Map<String, String> lent,
      @JsonPropertyDescription("The figures as text, for kubectl get.")
          @Nullable Summary summary) {}

  public record Summary(
      @JsonPropertyDescription("The capacity.") String capacity,
      @JsonPropertyDescription("The usage.") String usage,
      @JsonPropertyDescription("What is lent.") String lent) {}
}
