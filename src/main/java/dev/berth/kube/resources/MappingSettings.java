package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.generator.annotation.Pattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The policy's rules for which queue a pod goes to. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        "properties: {rules: {maxItems: "
            + MappingSettings.MOST_RULES
            + "}, aliases: {maxItems: "
            + MappingSettings.MOST_ALIASES
            + "}}")
public record MappingSettings(
    @JsonPropertyDescription(
            "The first that matches a pod, and names a leaf, gives its queue. They come before the"
                + " Queues' own namespaces.")
        @Nullable List<Rule> rules,
    @JsonPropertyDescription(
            "The queue of the pods that nothing else sends anywhere. Default: default.")
        @Pattern(MappingSettings.QUEUE_NAME)
        @Nullable String defaultQueue,
    @JsonPropertyDescription(
            "Whether a rule wins over the queue that a pod asks for. Default: false.")
        @Nullable Boolean override,
    @JsonPropertyDescription(
            "Which Queue a name in another scheduler's label stands for, such as a LocalQueue of"
                + " Kueue's. An alias gives no access.")
        @Nullable List<Alias> aliases) {
  public static final int MOST_ALIASES = 5000;
  public static final int MOST_RULES = 1000;
  public static final String QUEUE_NAME = Schemas.QUEUE_NAME;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(value = SchemaOverlay.class, input = "required: [queue]")
  public record Rule(
      @JsonPropertyDescription(
              "Matches this namespace's pods. A rule has this, namespaceSelector or"
                  + " serviceAccount.")
          @Pattern(Schemas.NAMESPACE)
          @Nullable String namespace,
      @JsonPropertyDescription("Matches the pods of the namespaces with these labels.")
          @Nullable Selector namespaceSelector,
      @JsonPropertyDescription("Matches the pods of this service account, as namespace/name.")
          @Pattern(SubmitterSettings.SERVICE_ACCOUNT)
          @Nullable String serviceAccount,
      @JsonPropertyDescription("Where they go. They need not be among its submitters.")
          @Pattern(MappingSettings.QUEUE_NAME)
          @Nullable String queue) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  @SchemaCustomizer(value = SchemaOverlay.class, input = "required: [name, queue]")
  public record Alias(
      @JsonPropertyDescription(
              "The namespace whose pods use the name. Default: all that have no alias of their own"
                  + " for it.")
          @Pattern(Schemas.NAMESPACE)
          @Nullable String namespace,
      @JsonPropertyDescription("The name in the label.") @Nullable String name,
      @JsonPropertyDescription("The Queue that it stands for.") @Pattern(MappingSettings.QUEUE_NAME)
          @Nullable String queue) {}
}
