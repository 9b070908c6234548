package dev.berth.core.reservations;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Outline;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.ReservationSpec.Window;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.core.rules.TimeRule;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The reservations, and what each takes out of its queue's guarantee at this moment. */
public final class Bookings implements TimeRule {
  /**
   * How one stands.
   *
   * @param account its queue's in its partition, unless that takes no pods
   * @param share what it has of the guarantee; nothing unless it is clearing or open
   */
  public record Booking(
      ReservationSpec spec,
      Phase phase,
      @Nullable String refusal,
      @Nullable Window window,
      @Nullable Account account,
      Resources share) {}

  private final QueueTree tree;
  private final SortedMap<String, ReservationSpec> specs = new TreeMap<>();
  private Map<String, String> refusals = Map.of();
  private final Map<String, PartitionVerdict> verdicts = new TreeMap<>();
  private SortedMap<String, Booking> standing = new TreeMap<>();

  public Bookings(QueueTree tree) {
    this.tree = tree;
  }

  /**
   * Why each booking is refused, by name. {@code capacity} is the default partition's, and a
   * resource whose capacity is not given is plentiful.
   */
  public static Map<String, String> refusals(
      Collection<QueueSpec> queues,
      List<ReservationSpec> reservations,
      Map<String, Long> capacity,
      Instant now) {
    Map<String, String> refusals = new TreeMap<>();
    byPartition(reservations.stream().filter(spec -> spec.windowAt(now) != null).toList())
        .forEach(
            (partition, specs) -> {
              // The partition's shares stand in a tree of their own, as if it were the cluster.
              QueueTree tree = new QueueTree();
              if (partition.equals(PartitionSpec.DEFAULT)) {
                Outline.resolve(tree, queues, capacity);
              } else {
                Outline.resolve(
                    tree, queues.stream().map(it -> it.in(partition)).toList(), Map.of());
              }
              refusals.putAll(
                  PartitionVerdict.of(specs, tree, tree.in(PartitionSpec.DEFAULT), now).refusals());
            });
    return refusals;
  }

  private static Map<String, List<ReservationSpec>> byPartition(Collection<ReservationSpec> specs) {
    return specs.stream().collect(Collectors.groupingBy(ReservationSpec::partition));
  }

  /**
   * Returns whether that changes anything. A status lags behind the verdict, so it counts only when
   * the booking is first seen.
   */
  public boolean put(ReservationSpec spec) {
    ReservationSpec known = specs.get(spec.name());
    if (known != null && known.judged(false).equals(spec.judged(false))) {
      return false;
    }
    specs.put(spec.name(), known == null ? spec : spec.judged(false));
    tree.route(spec.name(), spec);
    return true;
  }

  public void remove(String name) {
    specs.remove(name);
    tree.route(name, null);
  }

  @Override
  public boolean isInUse() {
    return !specs.isEmpty() || !standing.isEmpty();
  }

  /** In name order, as of the last update. */
  public Collection<Booking> all() {
    return standing.values();
  }

  /** Decides which bookings fit. The queues' shares must be up to date. */
  public void judge(Instant now) {
    Map<String, String> found = new HashMap<>();
    verdicts.clear();
    byPartition(specs.values())
        .forEach(
            (name, its) -> verdicts.put(name, PartitionVerdict.of(its, tree, tree.in(name), now)));
    verdicts.values().forEach(verdict -> found.putAll(verdict.refusals()));
    refusals = found;
    specs.replaceAll((name, spec) -> spec.judged(!found.containsKey(name)));
  }

  /** Whether no partition's capacity has changed in a way that matters since they were judged. */
  public boolean isJudgedForCapacity() {
    return verdicts.entrySet().stream()
        .allMatch(it -> it.getValue().standsIn(tree.in(it.getKey())));
  }

  /** Carves the shares out, for open windows first. Returns whether anything changed. */
  public boolean update(Instant now, Predicate<Window> isNear, Topology topology) {
    SortedMap<String, Booking> fresh = new TreeMap<>();
    Map<Queue, Map<String, Resources>> shares = new HashMap<>();
    Map<Queue, Resources> left = new HashMap<>();
    for (ReservationSpec spec : inOrderOfOpening(now)) {
      Window window = spec.windowAt(now);
      Phase phase = phaseOf(spec, window, now, isNear);
      Queue leaf = tree.bookedBy(spec.name());
      PartitionTree there = tree.in(spec.partition());
      Queue queue = leaf == null || there == null ? null : there.counterpartOf(leaf);
      Resources share = Resources.NONE;
      if (queue != null && (phase == Phase.OPEN || phase == Phase.CLEARING)) {
        Resources rest = left.getOrDefault(queue, queue.guarantee());
        Partition nodes = Objects.requireNonNull(topology.partitions().named(spec.partition()));
        share = queue.withCompanions(spec.resources(), nodes).min(rest);
        left.put(queue, rest.minus(share));
        shares.computeIfAbsent(queue, unused -> new TreeMap<>()).put(spec.name(), share);
      }
      String refusal = phase == Phase.REFUSED ? refusals.get(spec.name()) : null;
      Account account = queue == null ? null : queue.account();
      fresh.put(spec.name(), new Booking(spec, phase, refusal, window, account, share));
    }
    boolean changed = !withoutWords(fresh).equals(withoutWords(standing));
    standing = fresh;
    if (changed) {
      tree.carveOut(shares);
    }
    return changed;
  }

  /** A refusal may name the present time, and a new share has all bookings judged again. */
  private static List<Booking> withoutWords(SortedMap<String, Booking> bookings) {
    return bookings.values().stream()
        .map(it -> new Booking(it.spec(), it.phase(), null, it.window(), it.account(), it.share()))
        .toList();
  }

  private List<ReservationSpec> inOrderOfOpening(Instant now) {
    return specs.values().stream()
        .sorted(
            Comparator.comparing(
                (ReservationSpec spec) -> spec.windowAt(now),
                Comparator.nullsLast(Comparator.comparing(Window::start))))
        .toList();
  }

  private static Phase phaseOf(
      ReservationSpec spec, @Nullable Window window, Instant now, Predicate<Window> isNear) {
    if (window == null) {
      return Phase.ENDED;
    }
    if (!spec.accepted()) {
      return Phase.REFUSED;
    }
    if (!now.isBefore(window.start())) {
      return Phase.OPEN;
    }
    return isNear.test(window) ? Phase.CLEARING : Phase.ACCEPTED;
  }

  @Override
  public @Nullable Refusal tooEarly(Unit unit) {
    String name = unit.reservation();
    Booking booking = name == null ? null : standing.get(name);
    return booking != null && booking.phase() == Phase.CLEARING && !isUnderWay(unit)
        ? notOpen(booking)
        : null;
  }

  /** When the present or next window of the pod's reservation opens. Null if there is none. */
  public @Nullable Instant openingFor(Pod pod) {
    String name = standing.isEmpty() || !pod.hasUnit() ? null : pod.unit().reservation();
    Booking booking = name == null ? null : standing.get(name);
    Window window = booking == null ? null : booking.window();
    return window == null || isUnderWay(pod.unit()) ? null : window.start();
  }

  /** Why a waiting unit is left out of the rank. */
  public @Nullable Refusal refusalOf(Unit unit) {
    String name = unit.reservation();
    if (name == null || isUnderWay(unit)) {
      return null;
    }
    Booking booking = standing.get(name);
    if (booking == null) {
      return new Refusal(Reason.UNKNOWN_RESERVATION, "its label names \"%s\"".formatted(name));
    }
    if (booking.phase() == Phase.ENDED) {
      return new Refusal(Reason.RESERVATION_ENDED, "reservation " + name + " has no window left");
    }
    if (booking.phase() == Phase.REFUSED) {
      return new Refusal(
          Reason.RESERVATION_REFUSED, "reservation " + name + ": " + booking.refusal());
    }
    if (!unit.account().equals(booking.account())) {
      return new Refusal(
          Reason.RESERVATION_FORBIDDEN,
          "reservation %s is of queue %s, and the pod is in queue %s"
              .formatted(name, booking.spec().queueTitle(), unit.account().title()));
    }
    return booking.phase() == Phase.ACCEPTED ? notOpen(booking) : null;
  }

  /** A gang that has begun to start is completed, or it would be left in part. */
  private static boolean isUnderWay(Unit unit) {
    return unit.isGang() && unit.isRunning();
  }

  private static Refusal notOpen(Booking booking) {
    Window window = Objects.requireNonNull(booking.window());
    return new Refusal(
        Reason.RESERVATION_NOT_OPEN,
        "reservation %s opens at %s".formatted(booking.spec().name(), window.start()));
  }
}
