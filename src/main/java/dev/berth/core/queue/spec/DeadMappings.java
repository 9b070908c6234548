package dev.berth.core.queue.spec;

import dev.berth.core.model.policy.Mappings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the mappings that are passed over, since their queue can hold no pods. */
public final class DeadMappings {
  private final Set<String> names = new HashSet<>();
  private final Set<String> parents = new HashSet<>();
  private final Set<String> templates = new HashSet<>();

  private DeadMappings(Collection<QueueSpec> queues) {
    for (QueueSpec queue : queues) {
      names.add(queue.name());
      if (queue.parent() != null) {
        parents.add(queue.parent());
      }
      if (queue.namespaceQueues() != null) {
        templates.add(queue.name());
      }
    }
  }

  /** One sentence for each. A leaf that a template would give some namespace counts as present. */
  public static List<String> among(Mappings mappings, Collection<QueueSpec> queues) {
    DeadMappings tree = new DeadMappings(queues);
    List<String> found = new ArrayList<>();
    for (int i = 0; i < mappings.rules().size(); i++) {
      tree.faultOf("rules[%d]".formatted(i), mappings.rules().get(i).queue()).ifPresent(found::add);
    }
    mappings
        .aliases()
        .forEach(
            (alias, queue) ->
                tree.faultOf("aliases for " + alias.name(), queue).ifPresent(found::add));
    if (mappings.defaultQueue() != null) {
      tree.faultOf("defaultQueue", mappings.defaultQueue()).ifPresent(found::add);
    }
    return found;
  }

  private Optional<String> faultOf(String field, String queue) {
    boolean declared = names.contains(queue);
    boolean takesPods =
        declared
            ? !parents.contains(queue) && !templates.contains(queue)
            : templates.contains(queue.substring(0, Math.max(0, queue.lastIndexOf('.'))));
    return takesPods || queue.equals(QueueSpec.DEFAULT)
        ? Optional.empty()
        : Optional.of(
            "mappings.%s is passed over, since queue %s %s"
                .formatted(field, queue, declared ? "is a parent" : "does not exist"));
  }
}
