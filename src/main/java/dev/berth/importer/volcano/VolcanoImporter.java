package dev.berth.importer.volcano;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Resources;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import dev.berth.importer.objects.Amounts;
import dev.berth.importer.objects.Field;
import dev.berth.importer.objects.SourceObjects;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.resources.Schemas;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Imports Volcano's Queues, each as a Queue that every namespace may ask for. */
public final class VolcanoImporter {
  private static final String GROUP = "scheduling.volcano.sh";
  private static final String ROOT = "root";

  private final Import result = new Import();
  private final ObjectNode policy = JsonNodeFactory.instance.objectNode();
  private final Names names = new Names();
  private final Map<String, String> nameOfQueue = new HashMap<>();
  private final Map<String, String> nameOfBranch = new HashMap<>();
  private final Set<String> weighed = new TreeSet<>(Set.of(Resources.CPU, Resources.MEMORY));
  private final Set<String> parents = new HashSet<>();
  private final SourceObjects objects;
  private final SchedulerConfig config;

  private VolcanoImporter(List<Manifest> manifests) {
    objects = new SourceObjects(manifests, result);
    config = SchedulerConfig.read(objects, result);
  }

  /** Weights share out cpu, memory, {@code devices}, and the devices that any queue names. */
  public static Import read(List<Manifest> manifests, List<String> devices) {
    VolcanoImporter importer = new VolcanoImporter(manifests);
    importer.weighed.addAll(devices);
    return importer.convert();
  }

  private Import convert() {
    List<Field> queues = new ArrayList<>();
    for (Field queue : objects.take(GROUP, "Queue")) {
      if (queue.objectName().equals(ROOT)) {
        Stream.of("capability", "deserved", "guarantee")
            .forEach(
                name ->
                    queue.at("spec", name).leaveOut(result, "Berth's root is the whole cluster"));
        queue.use();
      } else {
        queues.add(queue);
        claimName(queue.objectName());
        parents.add(queue.at("spec", "parent").text(ROOT));
        Stream.of(queue.at("spec", "capability"), queue.at("spec", "guarantee", "resource"))
            .flatMap(it -> amounts(it).keySet().stream())
            .filter(it -> it.matches(Schemas.EXTENDED_RESOURCE))
            .forEach(weighed::add);
      }
    }
    if (queues.isEmpty()) {
      throw objects.nothingToImport("Queue of " + GROUP);
    }
    boolean byWeight =
        config.isKnown()
            ? !config.plugins().contains("capacity")
            : queues.stream().allMatch(it -> it.at("spec", "deserved").entries().isEmpty());
    if (!config.isKnown()) {
      result.note(
          "The scheduler's ConfigMap is not in the input, so guarantees come from "
              + (byWeight ? "weight" : "deserved"));
    }
    if (byWeight) {
      result.note(
          "Weights share out %s. Add other devices with --resource"
              .formatted(String.join(", ", weighed)));
    }
    queues.forEach(queue -> write(queue, byWeight));
    config.writeEvictions(policy, result);
    result.addPolicy(policy);
    objects.reportUnused();
    return result;
  }

  /** In both schedulers, default has the pods that name no queue. */
  private void claimName(String original) {
    String name = original.equals(Names.DEFAULT) ? original : names.claim(original);
    nameOfQueue.put(original, name);
    if (!name.equals(original)) {
      result.note("The queue %s is called %s".formatted(original, name));
      policy
          .withObjectProperty("mappings")
          .withArrayProperty("aliases")
          .addObject()
          .put("name", original)
          .put("queue", name);
    }
  }

  private void write(Field queue, boolean byWeight) {
    Field from = queue.at("spec");
    String parent = from.at("parent").text(ROOT);
    String above = nameOfQueue.get(parent);
    if (above == null && !parent.equals(ROOT)) {
      throw from.at("parent").invalid("is %s, which is not in the input".formatted(parent));
    }
    String weight = from.at("weight").wholeNumber(1) + "w";
    List<String> path = annotation(queue, "volcano.sh/hierarchy");
    if (byWeight && above == null && path.size() > 1) {
      List<String> weights = annotation(queue, "volcano.sh/hierarchy-weights");
      if (weights.size() != path.size()) {
        throw queue
            .at("metadata", "annotations")
            .invalid(
                "must give one of volcano.sh/hierarchy-weights for each level of"
                    + " volcano.sh/hierarchy");
      }
      above = writeBranches(path, weights);
      weight = weights.get(weights.size() - 1) + "w";
    }
    ObjectNode spec =
        result.addQueue(requireNonNull(nameOfQueue.get(queue.objectName())), queue.objectName());
    if (above != null) {
      spec.put("parent", above);
    }
    spec.putObject("submitters").putObject("namespaceSelector");
    if (byWeight) {
      weigh(spec, weight);
      from.at("deserved").leaveOut(result, "It counts only with the plugin capacity");
    } else {
      from.at("weight").leaveOut(result, "It does not count with the plugin capacity", "1");
    }
    writeAmounts(from, spec, byWeight);
    writeOptions(queue, spec);
  }

  private static List<String> annotation(Field queue, String key) {
    return List.of(queue.at("metadata", "annotations", key).text("").split("/", -1));
  }

  /** The levels between the root and the queue have no objects. Returns the lowest. */
  private @Nullable String writeBranches(List<String> path, List<String> weights) {
    String above = null;
    for (int i = 1; i < path.size() - 1; i++) {
      String branch = String.join("/", path.subList(0, i + 1));
      if (!nameOfBranch.containsKey(branch)) {
        String name = names.claim(path.get(i));
        nameOfBranch.put(branch, name);
        ObjectNode spec = result.addQueue(name, branch);
        if (above != null) {
          spec.put("parent", above);
        }
        weigh(spec, weights.get(i) + "w");
      }
      above = nameOfBranch.get(branch);
    }
    return above;
  }

  private void weigh(ObjectNode spec, String weight) {
    weighed.forEach(resource -> spec.withObjectProperty("guarantee").put(resource, weight));
  }

  private void writeAmounts(Field from, ObjectNode spec, boolean byWeight) {
    Map<String, BigDecimal> max = amounts(from.at("capability"));
    // Volcano reads these as no limit.
    max.entrySet().removeIf(it -> it.getValue().signum() == 0 && it.getKey().matches("cpu|memory"));
    Map<String, BigDecimal> guarantee = amounts(from.at("guarantee", "resource"));
    guarantee.values().removeIf(amount -> amount.signum() == 0);
    if (!guarantee.isEmpty()) {
      result.note(
          from.at("guarantee").title()
              + " is lent while it is idle"
              + (byWeight ? ", and takes the place of the weight" : ""));
    }
    if (!byWeight) {
      amounts(from.at("deserved"))
          .forEach((resource, amount) -> guarantee.merge(resource, amount, BigDecimal::max));
    }
    guarantee.forEach(
        (resource, amount) ->
            spec.withObjectProperty("guarantee")
                .put(
                    resource,
                    Amounts.write(resource, amount.min(max.getOrDefault(resource, amount)))));
    max.forEach(
        (resource, amount) ->
            spec.withObjectProperty("max").put(resource, Amounts.write(resource, amount)));
  }

  private Map<String, BigDecimal> amounts(Field list) {
    return ResourceLists.read(list, result);
  }

  private void writeOptions(Field queue, ObjectNode spec) {
    Field from = queue.at("spec");
    int priority = from.at("priority").wholeNumber(0);
    if (priority != 0) {
      spec.put("priority", priority);
    }
    // Volcano asks only the queue that a pod is in, where Berth's children would inherit this.
    if (from.at("reclaimable").oneOf("true", "false").equals("false")
        && config.mayReclaim()
        && !parents.contains(queue.objectName())) {
      spec.put("evictable", false);
      result.note(
          queue.title() + " is not reclaimable, so its pods start only within its guarantee");
    }
    if (queue.at("status", "state").text("").matches("Closed|Closing")) {
      spec.put("state", "Stopped");
    }
    from.at("dequeueStrategy")
        .leaveOut(
            result,
            "Smaller work may overtake, until Berth holds nodes for what waits",
            "traverse");
    from.at("affinity")
        .leaveOut(
            result,
            "Node groups need Partitions, with a guarantee in each. Until you write them, the pods"
                + " may use any node");
  }
}
