package dev.berth.core.maintenance;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pods that must be evicted together for a node's maintenance: one pod, a gang with its extras, or
 * a driver with its workers.
 *
 * @param first the one on the node whose time comes first
 * @param members they may run on any node, or wait
 */
record Departure(Pod first, List<Pod> members) {
  /** Of pods with one time, a driver or a gang goes first, as it takes the others along. */
  static final Comparator<Pod> MOST_URGENT_FIRST =
      Comparator.comparing(Departure::timeFor)
          .thenComparing(pod -> !pod.unit().isDriver())
          .thenComparing(pod -> !pod.unit().isGang())
          .thenComparing(pod -> nodeOf(pod).name())
          .thenComparing(Pod.BY_AGE);

  // A new leader reads what an older version wrote, so this wording must stay.
  private static final String CAUSE = "the maintenance of node ";

  static Departure of(Pod first) {
    Unit unit = first.unit();
    if (!unit.isGang() && !unit.isDriver()) {
      return new Departure(first, List.of(first));
    }
    Predicate<Unit> follows =
        other -> unit.equals(unit.isGang() ? other.gangAbove() : other.driverAbove());
    return new Departure(
        first,
        unit.workload().pods().stream()
            .filter(pod -> pod.hasUnit() && (pod.unit().equals(unit) || follows.test(pod.unit())))
            .toList());
  }

  static Node nodeOf(Pod pod) {
    return requireNonNull(pod.node());
  }

  static boolean isForMaintenance(@Nullable EvictionMark mark) {
    return mark != null && mark.asker().startsWith(CAUSE);
  }

  static Instant timeFor(Pod pod) {
    return requireNonNull(nodeOf(pod).maintenanceAt());
  }

  Instant time() {
    return timeFor(first);
  }

  /** What its marks say. */
  String cause() {
    return causeOn(nodeOf(first));
  }

  static String causeOn(Node node) {
    return CAUSE + node.name() + " at " + node.maintenanceAt();
  }

  /** Those that run, and that no other eviction has taken. */
  List<Pod> toEvict() {
    return members.stream().filter(pod -> pod.isStaying() && !pod.isVictim()).toList();
  }

  /** The pods that could also go without the first. */
  Stream<Pod> followers() {
    return members.stream().filter(pod -> !pod.unit().equals(first.unit()));
  }

  /** Those of its units that have been given room for a pod that has yet to start. */
  Stream<Unit> holders() {
    return members.stream().filter(pod -> pod.hold() != null).map(Pod::unit).distinct();
  }
}
