package dev.berth.kube.resources;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.v1.SchemaCustomizer;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;

/** What Berth stores for itself. It is in no category, as hundreds would crowd the others out. */
@Group(Schemas.GROUP)
@Version(Schemas.VERSION)
@Kind("Record")
@Singular("record")
@Plural("records")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
    name = "Format",
    jsonPath = ".spec.format",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Topic", jsonPath = ".spec.topic")
@SchemaCustomizer(
    value = SchemaOverlay.class,
    input =
        """
        description: A part of what Berth remembers across restarts. Only Berth writes these.
        required: [spec]
        properties:
          spec: {description: "What is stored."}
        """)
public final class RecordResource extends CustomResource<RecordResource.Spec, Void> {

  /** The longest data is {@code RecordStore.MOST_BYTES}, as base64. */
  @SchemaCustomizer(
      value = SchemaOverlay.class,
      input =
          """
          required: [topic, format, data]
          properties: {topic: {maxLength: 63}, format: {minimum: 1}, data: {maxLength: 699052}}
          """)
  public record Spec(
      @JsonPropertyDescription("What kind of thing it holds.") String topic,
      @JsonPropertyDescription("The version of the topic's format.") int format,
      @JsonPropertyDescription("At most 512 KiB, as base64.") String data) {}
}
