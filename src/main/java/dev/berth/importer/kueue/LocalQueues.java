package dev.berth.importer.kueue;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.importer.Import;
import dev.berth.importer.objects.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** LocalQueues as aliases, and as the submitters of the Queues that they point to. */
final class LocalQueues {
  /** The Queue of a ClusterQueue, and the latter's namespaceSelector. */
  record Target(String name, ObjectNode spec, Field selector) {}

  private static final String NAME_LABEL = "kubernetes.io/metadata.name";

  private final Map<String, Target> targets;
  private final Map<String, Set<String>> namespacesOfTarget = new HashMap<>();
  private final Set<String> namespacesHeld = new TreeSet<>();
  private final String held;
  private final ObjectNode policy;
  private final Import result;

  /** {@code targets} are by the ClusterQueue's name. {@code held} is a free name for a Queue. */
  LocalQueues(Map<String, Target> targets, String held, ObjectNode policy, Import result) {
    this.targets = targets;
    this.held = held;
    this.policy = policy;
    this.result = result;
  }

  void write(List<Field> localQueues) {
    localQueues.forEach(this::write);
    targets.forEach(
        (name, target) -> {
          Set<String> namespaces = namespacesOfTarget.get(name);
          if (namespaces == null) {
            result.note("No LocalQueue admits work to %s, so it has no submitters".formatted(name));
          } else if (selectsAll(target)) {
            namespaces.forEach(target.spec().putObject("submitters").putArray("namespaces")::add);
          } else {
            target
                .spec()
                .putObject("submitters")
                .set("namespaceSelector", narrowed(target, namespaces));
          }
        });
    if (!namespacesHeld.isEmpty()) {
      namespacesHeld.forEach(
          result.addStoppedQueue(held).putObject("submitters").putArray("namespaces")::add);
    }
  }

  private void write(Field local) {
    String namespace = local.at("metadata", "namespace").text("default");
    if (!local.at("metadata", "namespace").isSet()) {
      result.note(local.title() + " names no namespace, and is taken to be in default");
    }
    String clusterQueue = local.at("spec", "clusterQueue").text();
    local.at("spec", "fairSharing", "weight").leaveOut(result, KueueImporter.NO_WEIGHTS, "1");
    Target target = targets.get(clusterQueue);
    boolean stopped = KueueImporter.isStopped(local, result);
    if (target == null || stopped || !target.selector().isSet()) {
      String cause =
          stopped
              ? "it is stopped"
              : target == null
                  ? "its ClusterQueue is not in the input"
                  : "its ClusterQueue has no namespaceSelector";
      result.note(
          "The pods of %s wait in the stopped queue %s, since %s"
              .formatted(local.title(), held, cause));
      namespacesHeld.add(namespace);
      route(namespace, local.objectName(), held, null);
    } else {
      namespacesOfTarget.computeIfAbsent(clusterQueue, unused -> new TreeSet<>()).add(namespace);
      route(
          namespace,
          local.objectName(),
          target.name(),
          selectsAll(target) ? null : narrowed(target, Set.of(namespace)));
    }
  }

  /** Kueue gives a Job without the label to the LocalQueue called default. */
  private void route(String namespace, String name, String queue, @Nullable ObjectNode onlyIf) {
    ObjectNode mappings = policy.withObjectProperty("mappings");
    mappings
        .withArrayProperty("aliases")
        .addObject()
        .put("namespace", namespace)
        .put("name", name)
        .put("queue", queue);
    if (name.equals("default")) {
      ObjectNode rule = mappings.withArrayProperty("rules").addObject().put("queue", queue);
      if (onlyIf == null) {
        rule.put("namespace", namespace);
      } else {
        rule.set("namespaceSelector", onlyIf);
      }
    }
  }

  private static boolean selectsAll(Target target) {
    return target.selector().entries().values().stream()
        .map(Field::use)
        .allMatch(it -> it.isNull() || (it.isContainerNode() && it.isEmpty()));
  }

  /** A namespace needs both a LocalQueue and the labels, and a Queue's submitters need either. */
  private static ObjectNode narrowed(Target target, Set<String> namespaces) {
    ObjectNode selector = target.selector().use().deepCopy();
    ArrayNode tests = selector.putArray("matchExpressions");
    target.selector().at("matchExpressions").items().forEach(test -> tests.add(test.use()));
    namespaces.forEach(
        tests.addObject().put("key", NAME_LABEL).put("operator", "In").putArray("values")::add);
    return selector;
  }
}
