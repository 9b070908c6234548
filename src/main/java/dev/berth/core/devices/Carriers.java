package dev.berth.core.devices;

import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which of the pods that name one claim count its devices. One that runs does so for its queue and
 * its node. Until one runs, each waiting unit does, since any of them may be the first.
 */
final class Carriers {
  private static final Comparator<Pod> FIRST_TO_CARRY =
      Comparator.comparing((Pod pod) -> !pod.isStaying())
          .thenComparing(
              Comparator.comparingInt((Pod pod) -> pod.info().spec().priority()).reversed())
          .thenComparing(Pod.BY_AGE);

  private final Set<Pod> users;
  private final List<Pod> bound;
  // Pods outside every queue have the empty one.
  private final Map<Optional<Account>, Pod> byQueue = new HashMap<>();
  private final Set<Optional<Account>> paying;

  /** The set of users is read as it changes. */
  Carriers(Set<Pod> users) {
    this.users = users;
    bound = users.stream().filter(Pod::isBound).sorted(FIRST_TO_CARRY).toList();
    bound.forEach(pod -> byQueue.putIfAbsent(queueOf(pod), pod));
    paying =
        byQueue.entrySet().stream()
            .filter(it -> it.getValue().isStaying())
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
  }

  private static Optional<Account> queueOf(Pod pod) {
    return pod.isCharged() ? Optional.of(pod.account()) : Optional.empty();
  }

  boolean isCharged(Pod pod) {
    return pod.isBound()
        ? pod.equals(byQueue.get(queueOf(pod)))
        : !paying.contains(queueOf(pod)) && isFirstOfItsUnit(pod);
  }

  boolean takesRoom(Pod pod) {
    return bound.isEmpty() ? isFirstOfItsUnit(pod) : pod.equals(bound.get(0));
  }

  private boolean isFirstOfItsUnit(Pod pod) {
    return pod.isWaiting()
        && pod.unit().pods().stream()
            .filter(other -> other.isWaiting() && users.contains(other))
            .findFirst()
            .filter(pod::equals)
            .isPresent();
  }

  List<Pod> bound() {
    return bound;
  }

  /** Whether the pods that wait count as much under both. */
  boolean isAlikeForWaiting(Carriers other) {
    return paying.equals(other.paying) && bound.isEmpty() == other.bound.isEmpty();
  }
}
