package dev.berth.core.devices;

import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Which of the pods that name one claim count its devices. One that runs does so for its queue and
 * its node. Until one runs, each waiting unit does, since any of them may be the first.
 */
final class Carriers {
  private static final Comparator<Pod> FIRST_TO_CARRY =
      Comparator.comparing((Pod pod) -> !pod.isStaying())
          .thenComparing(pod -> !pod.isBound())
          .thenComparing(
              Comparator.comparingInt((Pod pod) -> pod.info().spec().priority()).reversed())
          .thenComparing(Pod.BY_AGE);

  private final Set<Pod> charged = new HashSet<>();
  private final Set<Pod> housing = new HashSet<>();

  Carriers(Set<Pod> users) {
    Set<Optional<Account>> paying = new HashSet<>();
    Set<Optional<Account>> leaving = new HashSet<>();
    Set<Unit> waiting = new HashSet<>();
    boolean anyBound = false;
    for (Pod pod : users.stream().sorted(FIRST_TO_CARRY).toList()) {
      Optional<Account> queue = pod.isCharged() ? Optional.of(pod.account()) : Optional.empty();
      boolean carries = pod.isBound() || (pod.isWaiting() && waiting.add(pod.unit()));
      if (carries && !anyBound) {
        housing.add(pod);
      }
      anyBound |= pod.isBound();
      if (carries
          && !paying.contains(queue)
          && (!pod.isBound() || (pod.isStaying() ? paying : leaving).add(queue))) {
        charged.add(pod);
      }
    }
  }

  boolean isCharged(Pod pod) {
    return charged.contains(pod);
  }

  boolean takesRoom(Pod pod) {
    return housing.contains(pod);
  }
}
