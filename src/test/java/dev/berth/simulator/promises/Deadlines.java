package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Which budgets an asker may override, by how long Berth has kept it waiting for any. */
final class Deadlines {
  private final Knowledge known;
  final Map<String, Instant> firstBlocked = new HashMap<>();
  private final Set<String> overdue = new HashSet<>();

  Deadlines(Knowledge known) {
    this.known = known;
  }

  void noteWaits() {
    known
        .plan
        .waits()
        .forEach(
            (uid, told) -> {
              if (told.reason() == Reason.BUDGET || told.reason() == Reason.EVICTION_REFUSED) {
                firstBlocked.putIfAbsent(uid, known.now());
              }
            });
    if (!known.facts.partitions().isEmpty()) {
      known.facts.pods().stream()
          .filter(pod -> pod.managed() && pod.status().node() == null)
          .filter(pod -> !firstBlocked.containsKey(pod.ref().uid()) && isOwedElsewhere(pod))
          .forEach(pod -> firstBlocked.put(pod.ref().uid(), known.now()));
    }
  }

  /** The plan has only the reason at home, though a budget may be in the way in a fallback. */
  private boolean isOwedElsewhere(PodInfo pod) {
    String queue = Pools.nameOf(known.shares().queueOf(pod));
    return known.shares().pools().choicesOf(pod).stream()
        .skip(1)
        .anyMatch(
            partition ->
                known
                    .shares()
                    .covers(
                        Pools.qualified(queue, partition),
                        Resources.NONE,
                        Unit.requestsOf(List.of(pod))));
  }

  /** The victims whose budgets still count. The others may be deleted from now on. */
  List<PodInfo> stillGuarded(Unit asker, List<PodInfo> victims) {
    victims.forEach(pod -> overdue.remove(pod.ref().uid()));
    victims.stream()
        .filter(pod -> isOverdue(pod, asker))
        .forEach(pod -> overdue.add(pod.ref().uid()));
    return victims.stream().filter(pod -> !mayBeDeleted(pod)).toList();
  }

  boolean mayBeDeleted(PodInfo pod) {
    return overdue.contains(pod.ref().uid());
  }

  private boolean isOverdue(PodInfo pod, Unit asker) {
    Unit victim = known.census().unitOf(pod.ref().uid());
    if (victim == null
        || victim.queue.equals(asker.queue)
        || known.ranking().isEntitled(victim)
        || !known.ranking().isEntitled(asker)) {
      return false;
    }
    List<Duration> deadlines =
        Stream.concat(
                Stream.ofNullable(known.facts.policy().times().budgetDeadline()),
                new Options(known.facts, victim.queue)
                    .path.stream()
                        .map(spec -> spec.times().budgetDeadline())
                        .filter(Objects::nonNull))
            .toList();
    return deadlines.contains(Duration.ZERO)
        || (!deadlines.isEmpty()
            && asker.pods.stream()
                .map(member -> firstBlocked.get(member.ref().uid()))
                .anyMatch(
                    since ->
                        since != null
                            && !since.plus(Collections.min(deadlines)).isAfter(known.now())));
  }
}
