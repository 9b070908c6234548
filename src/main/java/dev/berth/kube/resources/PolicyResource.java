package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.berth.core.model.policy.FlakyRule;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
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
import org.jspecify.annotations.Nullable;

/** The cluster-wide settings. The generator orders the columns by their paths. */
@Group(Schemas.GROUP)
@Version(Schemas.VERSION)
@Kind("SchedulingPolicy")
@Singular("schedulingpolicy")
@Plural("schedulingpolicies")
@ShortNames("bsp")
@Categories("berth")
@AdditionalPrinterColumn(name = "Eviction", jsonPath = ".status.appliedSpec.eviction.mode")
@AdditionalPrinterColumn(name = "Order", jsonPath = ".status.appliedSpec.order")
@AdditionalPrinterColumn(name = "Placement", jsonPath = ".status.appliedSpec.placement")
@AdditionalPrinterColumn(
    name = "Ready",
    jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        """
        description: Berth's cluster-wide settings. It is optional, and only the one named default is read.
        properties:
          spec: {description: "The settings. Each has a default."}
          status: {description: "What is in force."}
        """)
public final class PolicyResource
    extends CustomResource<PolicyResource.Spec, PolicyResource.Status> {
  /** The only policy that is read. */
  public static final String NAME = "default";

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          """
          properties:
            order: {enum: [Guarantee, GuaranteeCpuMemory, NewestFirst, Utilization, History]}
            placement: {enum: [Auto, Proximity, ProximityAverage, ProximityMinimum, Pack, Spread]}
          """
              + "  devices: {maxItems: "
              + Schemas.MOST_DEVICE_ROWS
              + "}")
  public record Spec(
      @JsonPropertyDescription(
              "How the queues take turns. Guarantee favors the queue that would be least above its"
                  + " guarantee, and GuaranteeCpuMemory judges that by cpu and memory alone."
                  + " NewestFirst favors the newest borrowing workload. Utilization lends in"
                  + " proportion to the guarantees. History favors the queue that has borrowed"
                  + " least lately. Default: Guarantee.")
          @Nullable String order,
      @JsonPropertyDescription(
              "How a pod's node is chosen, unless it has the annotation berth.dev/placement. Auto"
                  + " uses Pack for pods that request a device, Spread for other replicas, and"
                  + " Proximity for the rest. Default: Auto.")
          @Nullable String placement,
      @JsonPropertyDescription(
              "How long a gang may stay partly started before Berth evicts its running pods. It"
                  + " must be above zero. Default: 5m.")
          @Pattern(Schemas.DURATION)
          @Nullable String gangTimeout,
      @JsonPropertyDescription(
              "Whether and how pods are evicted. A Queue may override the times, but only shorten"
                  + " budgetDeadline.")
          @Nullable Eviction eviction,
      @JsonPropertyDescription(
              "The levels of the topology, and the node labels that name their domains. At each"
                  + " level the first that a node has counts.")
          @Nullable Topology topology,
      @JsonPropertyDescription("When a node that keeps dropping out is tried last.")
          @Nullable FlakyNodes flakyNodes,
      @JsonPropertyDescription(
              "Frameworks to recognise by their pod labels, beside the built-in ones.")
          @Nullable List<FrameworkRow> frameworks,
      @JsonPropertyDescription(
              "Limits on pods that create their own workers, such as Spark drivers.")
          @Nullable DriverSettings drivers,
      @JsonPropertyDescription("What becomes of the nodes that are created while a gang waits.")
          @Nullable Autoscaling autoscaling,
      @JsonPropertyDescription("Who may keep nodes to one workload.") @Nullable Isolation isolation,
      @JsonPropertyDescription(
              "When nodes are held for a pod or gang that lower-ranked work keeps overtaking.")
          @Nullable StarvationSettings starvation,
      @JsonPropertyDescription("Which queue a pod goes to, by its namespace or service account.")
          @Nullable MappingSettings mappings,
      @JsonPropertyDescription(
              "What the devices of a DeviceClass count as. Default: nvidia.com/gpu for"
                  + " gpu.nvidia.com, amd.com/gpu for gpu.amd.com, else the class's"
                  + " extendedResourceName, else deviceclass.resource.kubernetes.io/CLASS.")
          @Nullable List<DeviceRow> devices,
      @JsonPropertyDescription("How the order History counts, and whether it evicts.")
          @Nullable HistorySettings history) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Isolation(
      @JsonPropertyDescription("The queues that may use berth.dev/isolated. Default: none.")
          @Nullable List<String> queues) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Autoscaling(
      @JsonPropertyDescription(
              "How long new nodes are held for the gang, from the first one's creation. 0s turns"
                  + " this off. Default: 15m.")
          @Pattern(Schemas.DURATION)
          @Nullable String holdFor,
      @JsonPropertyDescription(
              "Whether to annotate them meanwhile, so that Cluster Autoscaler and Karpenter keep"
                  + " them. Berth must be allowed to patch nodes. Default: false.")
          @Nullable Boolean preventScaleDown) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input = "properties: {strikes: {minimum: 0, maximum: " + FlakyRule.MOST_STRIKES + "}}")
  public record FlakyNodes(
      @JsonPropertyDescription(
              "How many times a node must stop being ready, or be deleted, to be flaky, up to 100."
                  + " 0 turns this off. Default: 3.")
          @Nullable Integer strikes,
      @JsonPropertyDescription("How long a strike counts. Default: 5m.") @Pattern(Schemas.DURATION)
          @Nullable String window,
      @JsonPropertyDescription("How long a flaky node is tried last. Default: 30m.")
          @Pattern(Schemas.DURATION)
          @Nullable String avoidFor) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input = "properties: {mode: {enum: [Enforce, Observe, Disabled]}}")
  public record Eviction(
      @JsonPropertyDescription(
              "Enforce evicts, Observe only records whom it would evict, and Disabled does neither."
                  + " Default: Enforce.")
          @Nullable String mode,
      @JsonPropertyDescription(
              "How long a pod runs before another borrower may evict it. It does not hold off the"
                  + " owner of a guarantee. Default: 5m.")
          @Pattern(Schemas.DURATION)
          @Nullable String minRuntime,
      @JsonPropertyDescription(
              "How long a victim has the condition berth.dev/EvictionNotice before it is evicted."
                  + " Default: 0s.")
          @Pattern(Schemas.DURATION)
          @Nullable String notice,
      @JsonPropertyDescription(
              "The longest grace period that a victim gets, or a deleted pod whose room is needed."
                  + " A pod that asks for more is warned when it starts. Default: 10m.")
          @Pattern(Schemas.DURATION)
          @Nullable String maxGrace,
      @JsonPropertyDescription(
              "How long borrowers' PodDisruptionBudgets may keep an entitled pod or gang waiting,"
                  + " such as 2h. Berth then deletes the borrowers in spite of them. Default: for"
                  + " ever.")
          @Pattern(Schemas.DURATION)
          @Nullable String budgetDeadline) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"properties\": {\"zone\": "
              + Schemas.LABEL_KEYS
              + ", \"rack\": "
              + Schemas.LABEL_KEYS
              + ", \"host\": "
              + Schemas.LABEL_KEYS
              + ", \"levels\": {\"maxItems\": "
              + Schemas.MOST_LEVELS
              + "}}}")
  public record Topology(
      @JsonPropertyDescription("Label keys of the zone. Default: topology.kubernetes.io/zone.")
          @Nullable List<String> zone,
      @JsonPropertyDescription(
              "Label keys of the rack. Default: berth.dev/rack, topology.kubernetes.io/rack and"
                  + " those of the large clouds.")
          @Nullable List<String> rack,
      @JsonPropertyDescription(
              "Label keys of the host. A node with none is a host of its own. Default:"
                  + " berth.dev/host.")
          @Nullable List<String> host,
      @JsonPropertyDescription(
              "All levels, widest first. Left out of the list, zone goes first, and rack and host"
                  + " last. Default: those that the large clouds, Rook and topograph label.")
          @Nullable List<Level> levels) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"required\": [\"name\"], \"properties\": {\"labels\": " + Schemas.LABEL_KEYS + "}}")
  public record Level(
      @JsonPropertyDescription("What berth.dev/within and the decisions call it.")
          @Pattern(Schemas.LEVEL_NAME)
          @Nullable String name,
      @JsonPropertyDescription(
              "Its label keys. Zone, rack and host take none here. Default: those of the default"
                  + " level of this name.")
          @Nullable List<String> labels) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Status(
      @JsonPropertyDescription("The generation of the spec that Berth last read.")
          long observedGeneration,
      @JsonPropertyDescription("Ready.") @Nullable List<Condition> conditions,
      @JsonPropertyDescription(
              "The last valid spec, which is the one in force, with its defaults filled in.")
          @Nullable Spec appliedSpec) {}
}
