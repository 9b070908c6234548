package dev.berth.core.queue;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Account;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds where the guarantees of siblings add up to more than there is to share. */
public final class Oversubscription {
  private final Resources capacity;
  private final Map<Queue, Resources> promisedUnder = new HashMap<>();
  private Resources promisedUnderRoot = Resources.NONE;

  Oversubscription(Collection<Queue> queues, Resources capacity) {
    this.capacity = capacity;
    for (Queue queue : queues) {
      if (queue.parent == null) {
        promisedUnderRoot = promisedUnderRoot.plus(queue.guarantee);
      } else {
        promisedUnder.merge(queue.parent, queue.guarantee, Resources::plus);
      }
    }
  }

  /** A sentence about a resource of the request, and of a device if there is one. */
  public static Optional<String> of(QueueTree queues, Account account, Resources request) {
    PartitionTree tree = requireNonNull(queues.in(account.partition()));
    Oversubscription all = new Oversubscription(tree.queues(), tree.capacity());
    return request.names().stream()
        .sorted(Comparator.comparing(name -> !Resources.isExtended(name)))
        .flatMap(name -> all.of(queues.of(account), name::equals).stream())
        .findFirst();
  }

  /** A sentence for each resource that the queue is guaranteed, and each level that lacks it. */
  List<String> of(Queue queue) {
    return of(queue, resource -> true);
  }

  private List<String> of(Queue queue, Predicate<String> wanted) {
    Predicate<String> concerns = wanted.and(resource -> queue.guarantee.get(resource) > 0);
    List<String> found = new ArrayList<>();
    for (Queue above = queue.parent; above != null; above = above.parent) {
      Resources promised = promisedUnder.getOrDefault(above, Resources.NONE);
      String whose = "the guarantee of their parent " + above.name();
      found.addAll(sentences(concerns, promised, whose, above.guarantee));
    }
    found.addAll(sentences(concerns, promisedUnderRoot, "the capacity", capacity));
    return found;
  }

  private static List<String> sentences(
      Predicate<String> concerns, Resources promised, String whose, Resources whole) {
    return promised.shortfallIn(whole).names().stream()
        .filter(concerns)
        .map(
            resource ->
                "guarantees of %s add up to %s, but %s is %s"
                    .formatted(
                        resource,
                        Resources.format(resource, promised.get(resource)),
                        whose,
                        Resources.format(resource, whole.get(resource))))
        .toList();
  }
}
