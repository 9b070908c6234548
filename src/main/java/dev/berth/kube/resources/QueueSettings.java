package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.keys.Durations;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a Queue's spec that say how it treats its workloads. */
public final class QueueSettings {
  private static final String PLACEMENTS =
      "[\"Auto\", \"Proximity\", \"ProximityAverage\", \"ProximityMinimum\", \"Pack\", \"Spread\"]";

  private QueueSettings() {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input = "{\"properties\": {\"largestPod\": " + Schemas.AMOUNTS + "}}")
  public record Limits(
      @JsonPropertyDescription(
              "How many workloads a leaf takes in, running or waiting. Newer ones wait for older"
                  + " ones to end.")
          @Min(0)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer workloads,
      @JsonPropertyDescription("How many workloads may run at once in this queue and all under it.")
          @Min(0)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer runningWorkloads,
      @JsonPropertyDescription(
              "How much of a leaf's maximum drivers may take, such as 10%. Default: the policy's"
                  + " drivers.maxShare.")
          @Pattern(DriverSettings.SHARE)
          @Nullable String driversShare,
      @JsonPropertyDescription("The most that one pod may request, by resource, as quantities.")
          @Nullable Map<String, JsonNode> largestPod,
      @JsonPropertyDescription(
              "The longest that a pod may run, such as 12h or 7d. Berth warns it, and then ends it."
                  + " Default: no limit.")
          @Pattern(Durations.PATTERN)
          @Nullable String maxRuntime) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input = "{\"properties\": {\"by\": {\"enum\": [\"Namespace\", \"ServiceAccount\"]}}}")
  public record Users(
      @JsonPropertyDescription("What a user is: Namespace, the default, or ServiceAccount.")
          @Nullable String by,
      @JsonPropertyDescription(
              "Users who compete get equal parts of the queue, but no less than this, such as 25%."
                  + " Default: 100%, which is first come, first served.")
          @Pattern(DriverSettings.SHARE)
          @Nullable String minimumShare,
      @JsonPropertyDescription(
              "How many times the queue's guarantee one user may use, such as 0.5 or 2. Default: no"
                  + " limit.")
          @Nullable Double limitFactor,
      @JsonPropertyDescription(
              "Multiplies the part and the limit of a user, named as a namespace or as"
                  + " namespace/name. Default: 1.")
          @Nullable Map<String, Double> weights,
      @JsonPropertyDescription("How many workloads of one user are taken in, running or waiting.")
          @Min(0)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer workloads,
      @JsonPropertyDescription("How many workloads of one user may run at once.")
          @Min(0)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer runningWorkloads) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          "{\"properties\": {\"default\": {\"enum\": "
              + PLACEMENTS
              + "}, \"allowed\": {\"items\": {\"type\": \"string\", \"enum\": "
              + PLACEMENTS
              + "}}}}")
  public record Placements(
      @JsonProperty("default")
          @JsonPropertyDescription(
              "For pods without the annotation berth.dev/placement. Default: the first allowed"
                  + " one.")
          @Nullable String usual,
      @JsonPropertyDescription("Those that the annotation may name. Default: all.")
          @Nullable List<String> allowed) {}
}
