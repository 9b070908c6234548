package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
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

/** A tenant, with a guarantee and a maximum. The generator orders the columns by their paths. */
@Group(Schemas.GROUP)
@Version(Schemas.VERSION)
@Kind("Queue")
@Singular("queue")
@Plural("queues")
@ShortNames("bq")
@Categories("berth")
@AdditionalPrinterColumn(
    name = "Ready",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Guarantee", jsonPath = ".status.summary.guarantee")
@AdditionalPrinterColumn(name = "Max", jsonPath = ".status.summary.max")
@AdditionalPrinterColumn(name = "Usage", jsonPath = ".status.summary.usage")
@AdditionalPrinterColumn(
    name = "Waiting",
    jsonPath = ".status.waitingPods",
    type = AdditionalPrinterColumn.Type.INTEGER)
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        """
        description: A tenant of the cluster. It is guaranteed a share, may borrow what is idle, and stays within a maximum.
        properties:
          spec: {description: "Whose pods come here, and what they may use."}
          status: {description: "What is in force, and what the queue's pods use."}
        """)
public final class QueueResource extends CustomResource<QueueResource.Spec, QueueResource.Status> {

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"properties\": {\"state\": {\"enum\": [\"Running\", \"Stopped\"]}, \"namespaces\": "
              + Schemas.NAMESPACES
              + ", \"fallbackPartitions\": "
              + Schemas.PARTITIONS
              + ", \"guarantee\": "
              + Schemas.AMOUNTS
              + ", \"max\": "
              + Schemas.AMOUNTS
              + "}}")
  public record Spec(
      @JsonPropertyDescription(
              "The Queue that this one is under. If left out, it is under the root. Only a leaf"
                  + " holds pods.")
          @Pattern(Schemas.QUEUE_NAME)
          @Nullable String parent,
      @JsonPropertyDescription(
              "Stopped: this queue and those under it start no new workload, and let the others"
                  + " finish. If left out, Running.")
          @Nullable String state,
      @JsonPropertyDescription(
              "Among siblings on the same side of their guarantees, the higher is served first. If"
                  + " left out, 0.")
          @Min(Integer.MIN_VALUE)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer priority,
      @JsonPropertyDescription(
              "The namespaces whose pods come here. If two Queues list one, the older keeps it.")
          @Nullable List<String> namespaces,
      @JsonPropertyDescription(
              "Who else may ask for this queue, or one under it, with the label berth.dev/queue.")
          @Nullable SubmitterSettings submitters,
      @JsonPropertyDescription("Gives each selected namespace a leaf of its own under this queue.")
          @Nullable NamespaceQueueSettings namespaceQueues,
      @JsonPropertyDescription(
              "What the queue can always get, by resource: a quantity such as 16, 500m or 4Gi, a"
                  + " share of the parent's guarantee such as 25%, or a weight such as 2w. Weights"
                  + " split what the siblings' quantities and shares leave. The root's guarantee is"
                  + " the cluster. If left out, the queue only borrows.")
          @Nullable Map<String, JsonNode> guarantee,
      @JsonPropertyDescription(
              "The most that the queue may use, by resource: a quantity, or a share of the parent's"
                  + " maximum, else of the cluster. A resource that is left out has no limit.")
          @Nullable Map<String, JsonNode> max,
      @JsonPropertyDescription(
              "How high the annotation berth.dev/priority may go. Default: the parent's, else the"
                  + " pod's own priority.")
          @Min(Integer.MIN_VALUE)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer maxPriority,
      @JsonPropertyDescription(
              "The order of workloads of one priority: Fifo, the oldest first, or Fair, equal"
                  + " parts. Default: the parent's, else Fifo.")
          @Pattern("^(Fifo|Fair)$")
          @Nullable String order,
      @JsonPropertyDescription(
              "The priority inside the queue of pods whose own is zero. Default: the parent's.")
          @Min(Integer.MIN_VALUE)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer defaultPriority,
      @JsonPropertyDescription(
              "How nodes are chosen for its pods. Default: the parent's, else the policy's.")
          QueueSettings.@Nullable Placements placement,
      @JsonPropertyDescription(
              "If false, its pods start only within the guarantee and keep their place in it."
                  + " Default: the parent's, else true.")
          @Nullable Boolean evictable,
      @JsonPropertyDescription(
              "If true, its pods, entitled ones too, may be evicted into free room elsewhere for a"
                  + " unit that lacks unbroken room. Default: the parent's, else false.")
          @Nullable Boolean movable,
      @JsonPropertyDescription(
              "Limits on its workloads, drivers and pods. Each defaults to the parent's.")
          QueueSettings.@Nullable Limits limits,
      @JsonPropertyDescription("How the users of a leaf share it. Default: the parent's.")
          QueueSettings.@Nullable Users users,
      @JsonPropertyDescription(
              "Lets Reservations book this leaf's guarantee, up to these caps on all its bookings"
                  + " together. {} sets no cap. If left out, it takes no booking.")
          @Nullable BookingSettings reservations,
      @JsonPropertyDescription(
              "The Partitions that it may use beside the default one, with its guarantee and"
                  + " maximum in each. If left out, it may use those of its parent.")
          @Nullable List<PartitionShare> partitions,
      @JsonPropertyDescription(
              "The partition of pods without the label berth.dev/partition. Default: the parent's,"
                  + " else default.")
          @Pattern(Schemas.QUEUE_NAME)
          @Nullable String defaultPartition,
      @JsonPropertyDescription(
              "Up to 8 partitions to try, in order, when a pod's own has no room for it. One of"
                  + " them may be default. Default: the parent's, else none.")
          @Nullable List<String> fallbackPartitions,
      @JsonPropertyDescription(
              "The times that apply when this queue's pods are evicted. Each defaults to the"
                  + " parent's, else the policy's.")
          @Nullable Eviction eviction) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Eviction(
      @JsonPropertyDescription(
              "How long a pod runs before another borrower may evict it, such as 1h30m.")
          @Pattern(Schemas.DURATION)
          @Nullable String minRuntime,
      @JsonPropertyDescription("How long a victim is marked before it is evicted, such as 30s.")
          @Pattern(Schemas.DURATION)
          @Nullable String notice,
      @JsonPropertyDescription("The longest grace period that a victim gets, such as 10m.")
          @Pattern(Schemas.DURATION)
          @Nullable String maxGrace,
      @JsonPropertyDescription(
              "How long the PodDisruptionBudgets of its borrowing pods may keep another queue from"
                  + " its guarantee, such as 2h. The shortest of its own, its ancestors' and the"
                  + " policy's counts.")
          @Pattern(Schemas.DURATION)
          @Nullable String budgetDeadline) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Status(
      @JsonPropertyDescription("The generation of the spec that Berth last read.")
          long observedGeneration,
      @JsonPropertyDescription(
              "Ready, NamespaceConflict, Oversubscribed, BorrowingBlocked, Drained and"
                  + " UnknownResource.")
          @Nullable List<Condition> conditions,
      @JsonPropertyDescription("The last valid spec, which is the one in force.")
          @Nullable Spec appliedSpec,
      @JsonPropertyDescription("The guarantee as quantities, with every resource that it covers.")
          @Nullable Map<String, String> guarantee,
      @JsonPropertyDescription("The maximum as quantities.") @Nullable Map<String, String> max,
      @JsonPropertyDescription("What the queue's pods and the room held for them take up.")
          @Nullable Map<String, String> usage,
      @JsonPropertyDescription("What the queue's waiting pods request.")
          @Nullable Map<String, String> demand,
      @JsonPropertyDescription(
              "Its figures in each Partition that it may use. Those above are of the default"
                  + " partition.")
          @Nullable List<PartitionShare.Status> partitions,
      @JsonPropertyDescription("How many of its pods are bound to a node.") int boundPods,
      @JsonPropertyDescription("How many of its pods are not bound yet.") int waitingPods,
      @JsonPropertyDescription("The figures as text, for kubectl get.")
          @Nullable Summary summary) {}

  public record Summary(
      @JsonPropertyDescription("The guarantee.") String guarantee,
      @JsonPropertyDescription("The maximum.") String max,
      @JsonPropertyDescription("The usage.") String usage) {}
}
