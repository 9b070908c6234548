package dev.berth.simulator.cluster;

import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The leaves that templates call for, each written as if it were declared for its namespace. */
final class TemplateLeaves {
  private TemplateLeaves() {}

  static Map<String, QueueSpec> addedTo(
      Map<String, QueueSpec> declared, Map<String, Map<String, String>> namespaces) {
    Map<String, QueueSpec> all = new LinkedHashMap<>(declared);
    List<QueueSpec> oldestFirst =
        declared.values().stream()
            .sorted(Comparator.comparing(QueueSpec::createdAt).thenComparing(QueueSpec::name))
            .toList();
    namespaces.forEach(
        (namespace, labels) -> {
          if (oldestFirst.stream().anyMatch(queue -> queue.namespaces().contains(namespace))) {
            return;
          }
          for (QueueSpec parent : oldestFirst) {
            NamespaceQueues template = parent.namespaceQueues();
            if (template != null && template.selector().matches(labels)) {
              String name = parent.name() + "." + namespace;
              all.putIfAbsent(
                  name,
                  new QueueSpec(
                          name,
                          parent.createdAt(),
                          List.of(namespace),
                          List.of(),
                          template.guarantee(),
                          template.max(),
                          template.maxPriority(),
                          parent.times())
                      .with(new Position(parent.name(), 0)));
              return;
            }
          }
        });
    return all;
  }
}
