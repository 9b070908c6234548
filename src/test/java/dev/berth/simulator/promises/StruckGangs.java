package dev.berth.simulator.promises;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The members of each gang whose eviction has begun. An eviction that is refused begins nothing.
 */
final class StruckGangs {
  private record Strike(PodRef evicted, Set<String> members) {}

  private final Deque<Strike> newestFirst = new ArrayDeque<>();
  private final Set<String> wholeAgain = new HashSet<>();

  void evicts(PodRef pod, Stream<PodInfo> members) {
    Set<String> uids = members.map(member -> member.ref().uid()).collect(Collectors.toSet());
    wholeAgain.removeAll(uids);
    newestFirst.push(new Strike(pod, uids));
  }

  /** A replacement has made it whole, as it may while the rest cannot be evicted. */
  void madeWhole(Unit gang) {
    gang.bound().forEach(pod -> wholeAgain.add(pod.ref().uid()));
  }

  /** An eviction that was sent is lost if Berth dies first, so the cluster is asked. */
  boolean isStillBroken(Unit gang, Predicate<PodRef> wasEvicted) {
    return gang.bound().stream()
        .anyMatch(
            pod ->
                !wholeAgain.contains(pod.ref().uid())
                    && evictionsThatStruck(pod).anyMatch(wasEvicted));
  }

  void refused(PodRef pod) {
    newestFirst.stream()
        .filter(strike -> strike.evicted().equals(pod))
        .findFirst()
        .ifPresent(newestFirst::remove);
  }

  boolean contains(Unit gang) {
    return gang.bound().stream().flatMap(this::evictionsThatStruck).findAny().isPresent();
  }

  private Stream<PodRef> evictionsThatStruck(PodInfo pod) {
    return newestFirst.stream()
        .filter(strike -> strike.members().contains(pod.ref().uid()))
        .map(Strike::evicted);
  }
}
