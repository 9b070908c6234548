package dev.berth.simulator.promises;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.simulator.cluster.Seat;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Judges {@code cardinality} and {@code isolated} by counting seats. */
final class Company {
  private final BiFunction<String, String, @Nullable String> domainOf;

  /** {@code domainOf} takes a level and a node's name. */
  Company(BiFunction<String, String, @Nullable String> domainOf) {
    this.domainOf = domainOf;
  }

  static boolean hasRule(PodInfo pod) {
    return pod.managed() && pod.annotations().containsKey(Keys.CARDINALITY);
  }

  /** The generator asks for isolation only in queues that may have it. */
  static boolean breaksIsolation(Seat seat, Collection<Seat> onItsNode) {
    return onItsNode.stream()
        .map(Seat::pod)
        .filter(other -> other.managed() && (isIsolated(other) || isIsolated(seat.pod())))
        .anyMatch(other -> !Census.workloadOf(other).equals(Census.workloadOf(seat.pod())));
  }

  private static boolean isIsolated(PodInfo pod) {
    return "true".equals(pod.annotations().get(Keys.ISOLATED));
  }

  /** Whether the node has the labels that the pod's rule needs. */
  boolean hasLevels(Seat seat) {
    return !hasRule(seat.pod())
        || ruleOf(seat).holds(term -> domainOf.apply(term.count().level(), seat.node()) != null);
  }

  /**
   * Whether the seat's rule holds. Upper bounds count {@code all} the seats of its workload, and
   * lower bounds the {@code reliable} ones, or are taken as met if that is null.
   */
  boolean holds(Seat seat, List<Seat> all, @Nullable List<Seat> reliable) {
    return !hasRule(seat.pod())
        || ruleOf(seat)
            .holds(
                term ->
                    domainOf.apply(term.count().level(), seat.node()) != null
                        && count(term.count(), seat, all) <= term.most()
                        && (reliable == null
                            || count(term.count(), seat, reliable) >= term.least()));
  }

  private long count(Cardinality.Count count, Seat seat, List<Seat> seats) {
    String domain = domainOf.apply(count.level(), seat.node());
    return seats.stream()
        .filter(other -> other.pod().labels().entrySet().containsAll(count.labels().entrySet()))
        .filter(other -> Objects.equals(domain, domainOf.apply(count.level(), other.node())))
        .count();
  }

  private static Cardinality ruleOf(Seat seat) {
    return Cardinality.parse(seat.pod().annotations().getOrDefault(Keys.CARDINALITY, ""));
  }
}
