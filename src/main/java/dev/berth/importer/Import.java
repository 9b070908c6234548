package dev.berth.importer;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The result of an import: manifests, parents first, and what the user must be told. */
public final class Import {
  /** The annotation with what a Queue or a Partition was called in the other scheduler. */
  public static final String ORIGIN = "berth.dev/imported-from";

  private final List<ObjectNode> manifests = new ArrayList<>();
  private final Map<String, SortedSet<String>> leftOut = new TreeMap<>();
  private final Set<String> notes = new TreeSet<>();

  /** Adds a Queue, and returns its spec to be filled in. */
  public ObjectNode addQueue(String name, String origin) {
    return specOf(add("Queue", name), origin);
  }

  /** Adds a Partition, and returns its spec to be filled in. */
  public ObjectNode addPartition(String name, String origin) {
    return specOf(add("Partition", name), origin);
  }

  private static ObjectNode specOf(ObjectNode manifest, String origin) {
    manifest.withObjectProperty("metadata").putObject("annotations").put(ORIGIN, origin);
    return manifest.putObject("spec");
  }

  /** Adds a Queue that the original did not have, and in which nothing starts. */
  public ObjectNode addStoppedQueue(String name) {
    return add("Queue", name).putObject("spec").put("state", "Stopped");
  }

  public void addPolicy(ObjectNode spec) {
    add("SchedulingPolicy", PolicyResource.NAME).set("spec", spec);
  }

  public void leaveOut(String setting, String reason) {
    leftOut.computeIfAbsent(reason, unused -> new TreeSet<>()).add(setting);
  }

  /** Something that carried over, but not as the user may expect. */
  public void note(String text) {
    notes.add(text);
  }

  public List<ObjectNode> manifests() {
    return manifests;
  }

  /** The settings that did not carry over, by reason. */
  public Map<String, SortedSet<String>> leftOut() {
    return leftOut;
  }

  public Set<String> notes() {
    return notes;
  }

  private ObjectNode add(String kind, String name) {
    ObjectNode manifest = JsonNodeFactory.instance.objectNode();
    manifest.put("apiVersion", Schemas.GROUP + "/" + Schemas.VERSION).put("kind", kind);
    manifest.putObject("metadata").put("name", name);
    manifests.add(manifest);
    return manifest;
  }
}
