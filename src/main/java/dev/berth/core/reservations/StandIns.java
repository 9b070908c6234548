package dev.berth.core.reservations;

import static dev.berth.core.model.Taint.OF_A_CONDITION;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.reservations.Bookings.Booking;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Pods that only the planner has, for the part of a booking that no pod asks for yet. They are
 * ranked, evict and hold room like any other, and never start. They follow from the facts and the
 * clock, so a restart loses nothing.
 */
final class StandIns {
  /** Booked room that no pod has asked for by this long after the opening is lent again. */
  static final Duration KEPT_FOR = Duration.ofMinutes(5);

  private final ClusterState state;
  private final Timers timers;
  private Map<String, PodInfo> present = Map.of();

  StandIns(ClusterState state, Timers timers) {
    this.state = state;
    this.timers = timers;
  }

  static List<Unit> unitsOf(Booking booking) {
    Account account = booking.account();
    return account == null
        ? List.of()
        : account.units().stream()
            .filter(unit -> booking.spec().name().equals(unit.reservation()))
            .toList();
  }

  /** Returns whether any came, went or changed. */
  boolean update(Collection<Booking> bookings) {
    if (bookings.isEmpty() && present.isEmpty()) {
      return false;
    }
    Map<String, PodInfo> wanted = new LinkedHashMap<>();
    for (Booking booking : bookings) {
      List<Resources> parts = keepsRoom(booking) ? missingParts(booking) : List.of();
      if (!parts.isEmpty()) {
        Constraints constraints = constraintsOf(booking);
        Map<String, String> options = optionsOf(booking, constraints);
        for (int i = 0; i < parts.size(); i++) {
          PodInfo pod = standIn(booking, i + 1, parts.get(i), options, constraints);
          wanted.put(pod.ref().uid(), pod);
        }
      }
    }
    if (wanted.equals(present)) {
      return false;
    }
    Map<String, Node> heldOn = new TreeMap<>();
    present.forEach(
        (uid, info) -> {
          Pod pod = Objects.requireNonNull(state.pod(uid));
          if (!info.equals(wanted.get(uid))) {
            heldOn.compute(uid, (unused, none) -> pod.node());
            state.removePod(pod);
          }
        });
    wanted.forEach(
        (uid, info) -> {
          Node before = heldOn.get(uid);
          if (state.pod(uid) == null) {
            // A nominated node is tried first, so the room that was cleared stays the same.
            String node = before == null ? null : before.name();
            state.putPod(info.withStatus(PodStatus.NEW.nominatedFor(node)), true);
          }
        });
    present = wanted;
    state.regroup();
    return true;
  }

  List<PlanSnapshot.StandIn> list() {
    List<PlanSnapshot.StandIn> all = new ArrayList<>();
    present.forEach(
        (uid, info) -> {
          Node node = Objects.requireNonNull(state.pod(uid)).node();
          all.add(new PlanSnapshot.StandIn(info, node == null ? null : node.name()));
        });
    return all;
  }

  private boolean keepsRoom(Booking booking) {
    ReservationSpec.Window window = booking.window();
    return window != null
        && !booking.share().isEmpty()
        && timers.now().isBefore(window.start().plus(KEPT_FOR));
  }

  /** Once the window is open, pods to come are taken to be like those that have come. */
  private List<Resources> missingParts(Booking booking) {
    List<Unit> units =
        unitsOf(booking).stream()
            .filter(unit -> !unit.isStandIn() && unit.belongsInRank())
            .toList();
    Resources rest = booking.share();
    for (Unit unit : units) {
      rest = rest.minus(unit.request());
    }
    Resources missing = rest.atLeastZero();
    Resources booked = booking.spec().resources();
    if (booked.names().stream().anyMatch(name -> missing.get(name) == 0)) {
      return List.of();
    }
    int whole = Objects.requireNonNullElseGet(booking.spec().pods(), () -> fewestParts(booking));
    long count = 1;
    for (String name : booked.names()) {
      long size = ceilDiv(booked.get(name), whole);
      if (booking.phase() == Phase.OPEN) {
        long largest =
            units.stream()
                .flatMap(unit -> unit.pods().stream())
                .mapToLong(pod -> pod.requests().get(name))
                .max()
                .orElse(0);
        size = largest > 0 ? Math.min(size, largest) : size;
      }
      count = Math.max(count, ceilDiv(missing.get(name), size));
    }
    return split(missing, (int) Math.min(count, ReservationSpec.MOST_PODS));
  }

  /** The fewest equal parts that the empty nodes take, since large room serves small pods too. */
  private int fewestParts(Booking booking) {
    Constraints constraints = constraintsOf(booking);
    List<Resources> rooms =
        nodesOf(booking)
            .filter(node -> constraints.toleratesHardTaints(node.info()))
            .map(node -> node.allocatable().minus(node.unmanaged()))
            .toList();
    for (int parts = 1; parts < ReservationSpec.MOST_PODS; parts += 1 + parts / 32) {
      Resources largest = partOf(booking.share(), parts, 0);
      int left = parts;
      for (int i = 0; i < rooms.size() && left > 0; i++) {
        left -= largest.copiesIn(rooms.get(i), left);
      }
      if (left == 0) {
        return parts;
      }
    }
    return ReservationSpec.MOST_PODS;
  }

  private static List<Resources> split(Resources whole, int count) {
    List<Resources> parts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      parts.add(partOf(whole, count, i));
    }
    return parts;
  }

  /** The first parts take what does not divide. */
  private static Resources partOf(Resources whole, int count, int index) {
    Resources part = Resources.NONE;
    for (String name : whole.names()) {
      long amount = whole.get(name);
      part = part.plus(Resources.of(name, amount / count + (index < amount % count ? 1 : 0)));
    }
    return part;
  }

  private static long ceilDiv(long amount, long divisor) {
    return -Math.floorDiv(-amount, divisor);
  }

  private Stream<Node> nodesOf(Booking booking) {
    return state.topology().nodes().stream()
        .filter(
            node ->
                node.info().schedulable()
                    && node.partition().name().equals(booking.spec().partition()));
  }

  /** A taint on all of a Partition's nodes is one that any pod there tolerates. */
  private Stream<String> commonTaintsOf(Booking booking) {
    if (booking.spec().isInDefaultPartition()) {
      return Stream.empty();
    }
    List<List<String>> keys =
        nodesOf(booking)
            .map(node -> node.info().taints().stream().map(Taint::key).toList())
            .toList();
    return keys.stream()
        .limit(1)
        .flatMap(List::stream)
        .filter(
            key ->
                !key.startsWith(OF_A_CONDITION)
                    && keys.stream().allMatch(its -> its.contains(key)));
  }

  /** Nodes with a device are often tainted with its name, which pods that use it tolerate. */
  private Constraints constraintsOf(Booking booking) {
    List<Toleration> tolerations =
        Stream.concat(
                booking.spec().resources().names().stream().filter(Resources::isExtended),
                commonTaintsOf(booking))
            .distinct()
            .sorted()
            .map(name -> new Toleration(name, null, null))
            .toList();
    return new Constraints(
        List.of(),
        tolerations,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        0);
  }

  /**
   * The pods to come may declare no end, and so room is kept on nodes that are not due for
   * maintenance. Only if those are too few are the pods taken to end with the window.
   */
  private Map<String, String> optionsOf(Booking booking, Constraints constraints) {
    ReservationSpec.Window window = Objects.requireNonNull(booking.window());
    boolean needsThem =
        !state.topology().maintainedNodes().isEmpty()
            && !booking
                .share()
                .fitsIn(
                    nodesOf(booking)
                        .filter(node -> node.maintenanceAt() == null)
                        .filter(node -> constraints.toleratesHardTaints(node.info()))
                        .map(Node::roomWhenEmpty)
                        .reduce(Resources.NONE, Resources::plus));
    String length = Durations.format(Duration.between(window.start(), window.end()));
    return needsThem
        ? Map.of(Keys.PLACEMENT, "Pack", Keys.EXPECTED_RUNTIME, length)
        : Map.of(Keys.PLACEMENT, "Pack");
  }

  private static PodInfo standIn(
      Booking booking,
      int number,
      Resources requests,
      Map<String, String> options,
      Constraints constraints) {
    String name = booking.spec().name();
    Instant createdAt = booking.spec().createdAt();
    return new PodInfo(
        PodRef.standIn(name + "#" + number),
        true,
        createdAt,
        Map.of(Keys.RESERVATION, name, Keys.WORKLOAD, name),
        options,
        null,
        new PodSpec(requests, 0, true, Duration.ZERO, List.of(), constraints),
        PodStatus.NEW);
  }
}
