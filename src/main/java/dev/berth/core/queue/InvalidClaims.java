package dev.berth.core.queue;

import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.InvalidQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the invalid Queue that a pod would go to if it were valid. Such a pod must wait: any other
 * queue would let it past the limits that were meant for it.
 */
final class InvalidClaims {
  private final Access access;
  private final InvalidQueues queues;
  private final Map<String, InvalidQueue> byName = new HashMap<>();
  private final Map<String, List<InvalidQueue>> byNamespace = new HashMap<>();
  private final List<InvalidQueue> withTemplate = new ArrayList<>();

  InvalidClaims(Access access, InvalidQueues queues) {
    this.access = access;
    this.queues = queues;
    for (InvalidQueue queue : queues.all()) {
      byName.put(queue.name(), queue);
      for (String namespace : queue.namespaces()) {
        byNamespace.computeIfAbsent(namespace, unused -> new ArrayList<>(1)).add(queue);
      }
      if (queue.template() != null) {
        withTemplate.add(queue);
      }
    }
  }

  InvalidQueues queues() {
    return queues;
  }

  /** The one that a name stands for: its own, or that of the leaf that its template would make. */
  @Nullable InvalidQueue named(@Nullable String name) {
    if (name == null) {
      return null;
    }
    InvalidQueue own = byName.get(name);
    if (own != null) {
      return own.isNew() ? own : null;
    }
    int dot = name.lastIndexOf('.');
    InvalidQueue parent = dot < 0 ? null : byName.get(name.substring(0, dot));
    return parent != null && access.queue(name) == null && selects(parent, name.substring(dot + 1))
        ? parent
        : null;
  }

  /**
   * Goes through the steps of {@link Assigner} once more, with the invalid Queues in place.
   *
   * @param asked the queues that the pod names, the first ahead of the others
   * @param given the queue that it gets without them
   */
  @Nullable InvalidQueue on(Access.Pass pass, List<String> asked, Queue given) {
    InvalidQueue mapped = named(mappedQueueOf(pass));
    if (pass.forced() || (mapped != null && access.mappings().override())) {
      return mapped;
    }
    for (String name : asked) {
      InvalidQueue invalid = named(name);
      if (invalid != null && admits(invalid, pass)) {
        return invalid;
      }
      // A pod that names its present home by right of that alone would lose the right.
      if (name.equals(given.name()) && access.invites(pass, given)) {
        return invalid;
      }
    }
    return given.equals(pass.home()) ? homeOf(pass) : null;
  }

  private @Nullable InvalidQueue homeOf(Access.Pass pass) {
    String mapped = mappedQueueOf(pass);
    if (mapped != null) {
      return named(mapped);
    }
    InvalidQueue own = claimOn(pass.namespace());
    if (own != null || access.ownQueueOf(pass.namespace()) != null) {
      return own;
    }
    InvalidQueue fallback = named(access.mappings().defaultQueue());
    return fallback != null ? fallback : named(pass.home().name());
  }

  /** That of the first rule that matches, and whose queue is a leaf or is invalid. */
  private @Nullable String mappedQueueOf(Access.Pass pass) {
    return access.mappings().rules().stream()
        .filter(rule -> includes(rule.who(), pass))
        .map(Mappings.Rule::queue)
        .filter(name -> access.leaf(name) != null || named(name) != null)
        .findFirst()
        .orElse(null);
  }

  /** A leaf in force keeps the namespaces that it lists, but for those that it hands to a child. */
  private @Nullable InvalidQueue claimOn(String namespace) {
    Queue keeper = access.keeperOf(namespace);
    for (InvalidQueue queue : byNamespace.getOrDefault(namespace, List.of())) {
      boolean keepsItAlready = keeper != null && keeper.name().equals(queue.name());
      if (!keepsItAlready
          && (keeper == null || !keeper.takesPods() || keeper.name().equals(queue.parent()))) {
        return queue;
      }
    }
    Queue own = access.ownQueueOf(namespace);
    return own != null && own.takesPods()
        ? null
        : withTemplate.stream().filter(it -> selects(it, namespace)).findFirst().orElse(null);
  }

  private boolean selects(InvalidQueue queue, String namespace) {
    return queue.template() != null
        && Submitters.selecting(queue.template())
            .includeSomeOf(namespace, access.labelsOf(namespace));
  }

  private boolean admits(InvalidQueue queue, Access.Pass pass) {
    if (queue.equals(claimOn(pass.namespace()))) {
      return true;
    }
    // The parents of invalid Queues may form a cycle.
    Set<String> seen = new HashSet<>();
    for (InvalidQueue at = queue; at != null && seen.add(at.name()); at = named(at.parent())) {
      Queue parent = access.queue(at.parent());
      List<Submitters> inherited = parent == null ? List.of() : access.submittersOf(parent);
      if (Stream.concat(Stream.of(at.submitters()), inherited.stream())
          .anyMatch(who -> includes(who, pass))) {
        return true;
      }
    }
    return false;
  }

  private boolean includes(Submitters who, Access.Pass pass) {
    return who.include(pass.namespace(), access.labelsOf(pass.namespace()), pass.serviceAccount());
  }
}
