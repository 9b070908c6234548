package dev.berth.core.queue;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Mappings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where one namespace may submit, by the same rules that assign its pods. */
public final class AccessSurvey {
  private AccessSurvey() {}

  /** In name order. */
  public static List<QueueAccess> of(QueueTree tree, String namespace) {
    Access access = tree.access();
    Stream<String> named =
        Stream.concat(
                access.mappings().rules().stream().map(Mappings.Rule::who),
                tree.queues().stream().map(queue -> queue.spec.submitters()))
            .flatMap(who -> who.serviceAccountsIn(namespace))
            .distinct()
            .sorted();
    List<Access.Pass> passes =
        Stream.concat(Stream.of(QueueAccess.ANY), named)
            .map(account -> access.passOf(namespace, account))
            .toList();
    return tree.queues().stream()
        .filter(
            queue ->
                queue.takesPods() && passes.stream().anyMatch(pass -> access.opens(pass, queue)))
        .map(
            queue ->
                new QueueAccess(
                    queue.name(),
                    accounts(passes, pass -> pass.home().equals(queue)),
                    accounts(passes, pass -> access.opens(pass, queue)),
                    guaranteeLeft(queue),
                    maximumLeft(queue),
                    isStopped(queue),
                    inPartitions(tree, queue)))
        .toList();
  }

  private static List<QueueAccess.Headroom> inPartitions(QueueTree tree, Queue queue) {
    return tree.everywhere(queue.name()).stream()
        .filter(there -> !there.account().isInDefaultPartition())
        .filter(there -> queue.mayUse(there.account().partition()))
        .map(
            there ->
                new QueueAccess.Headroom(
                    there.account().partition(),
                    there.account().partition().equals(queue.defaultPartition()),
                    guaranteeLeft(there),
                    maximumLeft(there)))
        .toList();
  }

  private static List<String> accounts(List<Access.Pass> passes, Predicate<Access.Pass> test) {
    List<String> names = passes.stream().filter(test).map(Access.Pass::serviceAccount).toList();
    return names.contains(QueueAccess.ANY) ? List.of(QueueAccess.ANY) : names;
  }

  private static boolean isStopped(Queue queue) {
    return queue.isStopped() || (queue.parent != null && isStopped(queue.parent));
  }

  private static Map<String, Long> guaranteeLeft(Queue queue) {
    Resources left =
        queue
            .guarantee
            .minus(queue.account().presentOrCleared())
            .plus(queue.account().guests())
            .atLeastZero();
    Map<String, Long> amounts = new TreeMap<>();
    queue.covered.forEach(resource -> amounts.put(resource, left.get(resource)));
    return amounts;
  }

  private static Map<String, Long> maximumLeft(Queue queue) {
    Map<String, Long> left = new TreeMap<>();
    for (Queue level = queue; level != null; level = level.parent) {
      Resources used = level.account().presentOrCleared();
      level.max.forEach(
          (resource, most) ->
              left.merge(resource, Math.max(0, most - used.get(resource)), Math::min));
    }
    return left;
  }
}
