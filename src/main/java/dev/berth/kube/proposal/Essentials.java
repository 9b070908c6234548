package dev.berth.kube.proposal;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.KeySlips;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.UnknownFields;
import dev.berth.kube.translate.FrameworkAnnotations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Cuts a manifest down to what scheduling depends on. The command does so before it sends one, and
 * the service before it reads one. A field that is not listed here loses its value: environments,
 * arguments and Secrets too.
 */
public final class Essentials {
  /** An extra field, by which an object says which file and lines it came from. */
  private static final String SOURCE = Keys.PREFIX + "source";

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private static final Cut METADATA =
      fields(
          Map.of("annotations", Essentials::ownAnnotations),
          "name",
          "generateName",
          "namespace",
          "labels",
          "ownerReferences");
  private static final Cut CONTAINERS =
      each(fields(Map.of(), "name", "resources", "ports", "restartPolicy"));
  private static final Cut POD_SPEC =
      fields(
          Map.of(
              "containers",
              CONTAINERS,
              "initContainers",
              CONTAINERS,
              "volumes",
              each(fields(Map.of("ephemeral", fields(Map.of())), "name", "persistentVolumeClaim"))),
          "affinity",
          "hostNetwork",
          "nodeName",
          "nodeSelector",
          "overhead",
          "preemptionPolicy",
          "priority",
          "priorityClassName",
          "resourceClaims",
          "resources",
          "runtimeClassName",
          "schedulerName",
          "schedulingGates",
          "serviceAccount",
          "serviceAccountName",
          "terminationGracePeriodSeconds",
          "tolerations",
          "topologySpreadConstraints");
  private static final Cut CONTROLLER_SPEC =
      fields(
          Map.of(
              "template",
              fields(Map.of("metadata", METADATA, "spec", POD_SPEC)),
              "volumeClaimTemplates",
              each(fields(Map.of("metadata", METADATA)))),
          "completionMode",
          "completions",
          "ordinals",
          "parallelism",
          "podManagementPolicy",
          "replicas",
          "suspend");

  /** Without the drivers' configuration. */
  private static final Cut CLAIM_SPEC =
      fields(Map.of("devices", fields(Map.of(), "requests", "constraints")));

  private interface Cut extends UnaryOperator<JsonNode> {}

  private Essentials() {}

  /** One line of JSON for each manifest, which {@link #inItsFile} takes back to its file. */
  public static String toSend(List<Manifest> manifests) {
    StringBuilder text = new StringBuilder();
    for (Manifest manifest : manifests) {
      ObjectNode object = of(manifest);
      // Only the cluster can tell a slip from a newer field, so the names go without their values.
      for (UnknownFields.Field unknown : Kind.unknownFieldsOf(manifest)) {
        JsonPointer pointer = JsonPointer.compile(unknown.pointer());
        if (manifest.object().at(pointer).isNull()) {
          // It may be the rest of a secret, as in {value: a,b}.
          throw unknown.refusalIn(manifest);
        }
        object
            .withObject(pointer.head(), JsonNode.OverwriteMode.ALL, true)
            .putNull(pointer.last().getMatchingProperty());
      }
      ObjectNode lines = JSON.objectNode();
      new TreeMap<>(manifest.lines())
          .forEach(
              (pointer, line) -> {
                if (!object.at(pointer).isMissingNode()) {
                  lines.put(pointer, line);
                }
              });
      object.putObject(SOURCE).put("file", manifest.file()).set("lines", lines);
      text.append("--- ").append(object).append('\n');
    }
    return text.toString();
  }

  static Manifest cutDown(Manifest manifest) {
    return new Manifest(manifest.file(), manifest.lines(), of(manifest));
  }

  /** With the file and the lines that it had where it was sent from. */
  static Manifest inItsFile(Manifest manifest) {
    JsonNode source = manifest.object().path(SOURCE);
    if (!source.path("file").isTextual()) {
      return manifest;
    }
    Map<String, Integer> lines = new HashMap<>();
    source.path("lines").properties().forEach(it -> lines.put(it.getKey(), it.getValue().asInt(1)));
    ObjectNode object = JSON.objectNode();
    object.setAll(manifest.object());
    object.remove(SOURCE);
    return new Manifest(source.path("file").asText(), lines, object);
  }

  private static ObjectNode of(Manifest manifest) {
    Cut cut =
        Kind.of(manifest)
            .map(Essentials::cutFor)
            .orElseGet(
                () -> fields(Map.of("metadata", fields(Map.of(), "name")), "apiVersion", "kind"));
    return (ObjectNode) cut.apply(manifest.object());
  }

  private static Cut cutFor(Kind kind) {
    return switch (kind) {
      case POD -> object(POD_SPEC);
      case JOB, DEPLOYMENT, STATEFUL_SET -> object(CONTROLLER_SPEC);
      case QUEUE, PARTITION, RESERVATION, POLICY -> object(spec -> spec);
      case CLAIM, NAMESPACE -> object(fields(Map.of()));
      case DEVICE_CLAIM -> object(CLAIM_SPEC);
      case CLAIM_TEMPLATE -> object(fields(Map.of("spec", CLAIM_SPEC)));
      case DEVICE_CLASS -> object(fields(Map.of(), "selectors", "extendedResourceName"));
      case PRIORITY_CLASS ->
          fields(
              Map.of("metadata", METADATA),
              "apiVersion",
              "kind",
              "value",
              "globalDefault",
              "preemptionPolicy");
    };
  }

  private static Cut object(Cut spec) {
    return fields(Map.of("metadata", METADATA, "spec", spec), "apiVersion", "kind");
  }

  private static Cut fields(Map<String, Cut> cut, String... whole) {
    Set<String> kept = Set.of(whole);
    return node -> {
      if (!node.isObject()) {
        return emptied(node);
      }
      ObjectNode object = JSON.objectNode();
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        Cut rule = kept.contains(field.getKey()) ? value -> value : cut.get(field.getKey());
        object.set(field.getKey(), rule == null ? JSON.nullNode() : rule.apply(field.getValue()));
      }
      return object;
    };
  }

  private static Cut each(Cut item) {
    return node -> {
      if (!node.isArray()) {
        return emptied(node);
      }
      ArrayNode array = JSON.arrayNode();
      node.forEach(element -> array.add(item.apply(element)));
      return array;
    };
  }

  /** kubectl keeps a whole copy of the object in an annotation. */
  private static JsonNode ownAnnotations(JsonNode annotations) {
    if (!annotations.isObject()) {
      return emptied(annotations);
    }
    ObjectNode own = JSON.objectNode();
    annotations.properties().stream()
        .filter(
            annotation ->
                KeySlips.isMeantForBerth(annotation.getKey())
                    || FrameworkAnnotations.counts(annotation.getKey()))
        .forEach(annotation -> own.set(annotation.getKey(), annotation.getValue()));
    return own;
  }

  /** Something of the wrong shape stays wrong, and says nothing. */
  private static JsonNode emptied(JsonNode node) {
    return node.isNull() ? node : JSON.booleanNode(false);
  }
}
