package dev.berth.importer.objects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.importer.Import;
import dev.berth.kube.manifest.InvalidManifest;
import dev.berth.kube.manifest.Manifest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A place in another scheduler's object. It remembers what was read, so the rest can be named. */
public final class Field {
  private final Manifest manifest;
  private final String pointer;
  private final Set<String> used;

  private Field(Manifest manifest, String pointer, Set<String> used) {
    this.manifest = manifest;
    this.pointer = pointer;
    this.used = used;
  }

  static Field of(Manifest manifest) {
    return new Field(manifest, "", new HashSet<>());
  }

  public String objectName() {
    return manifest.name();
  }

  /** Such as {@code LocalQueue vision/batch}, and then the field's path. */
  public String title() {
    String namespace = manifest.object().at("/metadata/namespace").asText("");
    return "%s %s%s%s"
        .formatted(
            manifest.kind(),
            namespace.isEmpty() ? "" : namespace + "/",
            manifest.name(),
            pointer.isEmpty() ? "" : ": " + Manifest.fieldName(pointer));
  }

  public Field at(String... path) {
    Field field = this;
    for (String name : path) {
      field.expect(JsonNode::isObject, "keys with their values");
      field = new Field(manifest, Manifest.child(field.pointer, name), used);
    }
    return field;
  }

  public boolean isSet() {
    return !node().isMissingNode() && !node().isNull();
  }

  /** The whole of it, which then counts as carried over. */
  public JsonNode use() {
    used.add(pointer);
    return node();
  }

  public String text(String fallback) {
    expect(JsonNode::isValueNode, "one value");
    String text = use().asText("");
    return text.isEmpty() ? fallback : text;
  }

  public String text() {
    String text = text("");
    if (text.isEmpty()) {
      throw invalid("is missing");
    }
    return text;
  }

  /** The first choice is the default. */
  public String oneOf(String... choices) {
    String text = text(choices[0]);
    if (!List.of(choices).contains(text)) {
      throw invalid("must be one of " + String.join(", ", choices));
    }
    return text;
  }

  public int wholeNumber(int fallback) {
    String text = text(String.valueOf(fallback));
    if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) > Integer.MAX_VALUE) {
      throw invalid("must be a whole number from 0 to " + Integer.MAX_VALUE);
    }
    return Integer.parseInt(text);
  }

  public List<Field> items() {
    expect(JsonNode::isArray, "a list");
    return IntStream.range(0, node().size())
        .mapToObj(i -> new Field(manifest, pointer + "/" + i, used))
        .toList();
  }

  public SortedMap<String, Field> entries() {
    expect(JsonNode::isObject, "keys with their values");
    SortedMap<String, Field> entries = new TreeMap<>();
    node().fieldNames().forEachRemaining(name -> entries.put(name, at(name)));
    return entries;
  }

  /** Reports it, unless it is absent, empty, or has a value that Berth matches anyway. */
  public void leaveOut(Import result, String reason, String... harmless) {
    if (!saysNothing() && !List.of(harmless).contains(node().asText())) {
      result.leaveOut(title(), reason);
    }
    use();
  }

  public InvalidManifest invalid(String problem) {
    return manifest.invalid(pointer, (Manifest.fieldName(pointer) + " " + problem).strip());
  }

  void reportUnused(Import result, String reason) {
    if (isUsedWhole()) {
      return;
    }
    if (node().isContainerNode()) {
      (node().isArray() ? items() : entries().values())
          .forEach(it -> it.reportUnused(result, reason));
    } else {
      leaveOut(result, reason);
    }
  }

  boolean isUsedWhole() {
    return used.contains(pointer);
  }

  private boolean saysNothing() {
    return node().isContainerNode() ? node().isEmpty() : node().asText("").isEmpty();
  }

  private void expect(Predicate<JsonNode> shape, String what) {
    if (isSet() && !shape.test(node())) {
      throw invalid("must be " + what);
    }
  }

  private JsonNode node() {
    return manifest.object().at(pointer);
  }
}
