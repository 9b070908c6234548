package dev.berth.core.queue.spec;

import dev.berth.core.model.LabelSelector;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A Queue's template, from which each selected namespace gets a leaf under it. */
public record NamespaceQueues(
    LabelSelector selector,
    Map<String, Amount> guarantee,
    Map<String, Amount> max,
    @Nullable Integer maxPriority) {
  public NamespaceQueues {
    guarantee = Collections.unmodifiableSortedMap(new TreeMap<>(guarantee));
    max = Collections.unmodifiableSortedMap(new TreeMap<>(max));
    guarantee.forEach(
        (resource, amount) -> {
          QueueSpec.checkName("namespaceQueues.template.guarantee", resource);
          if (!(amount instanceof Amount.Weight)) {
            throw new IllegalArgumentException(
                "namespaceQueues.template.guarantee of %s must be a weight such as 1w, or enough namespaces would add up to more than this queue has"
                    .formatted(resource));
          }
        });
    max.keySet().forEach(resource -> QueueSpec.checkName("namespaceQueues.template.max", resource));
    max.forEach(QueueSpec::checkMaximum);
  }

  /** The leaves split their parent's guarantee, so that a new namespace costs no other team. */
  void checkUnder(String parent, Set<String> guaranteed) {
    if (parent.equals(QueueSpec.DEFAULT)) {
      throw new IllegalArgumentException(
          "queue default is always a leaf, so it cannot have namespaceQueues");
    }
    for (String resource : guarantee.keySet()) {
      if (!guaranteed.contains(resource)) {
        throw new IllegalArgumentException(
            "namespaceQueues.template.guarantee splits %s, which this queue's own guarantee does not name"
                .formatted(resource));
      }
    }
  }

  /** A namespace's name has no dot, so two leaves never get the same name. */
  public static String leafName(String parent, String namespace) {
    return parent + "." + namespace;
  }

  public QueueSpec leafFor(QueueSpec parent, String namespace) {
    return new QueueSpec(
            leafName(parent.name(), namespace),
            parent.createdAt(),
            List.of(),
            List.of(),
            guarantee,
            max,
            maxPriority,
            parent.times())
        .with(new Position(parent.name(), 0));
  }
}
