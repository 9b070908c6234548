package dev.berth.core.reservations;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Outline;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.queue.spec.ReservationSpec.Window;
import dev.berth.core.reservations.ReservationReport.Phase;
import dev.berth.core.rules.TimeRule;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Topology;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The reservations, and what each takes out of its queue's guarantee at this moment. */
public final class Bookings implements TimeRule {
  /**
   * How one stands.
   *
   * @param account its queue's, unless that takes no pods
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
  // The sum of the booked queues' guarantees, and how much of it the cluster had when last judged.
  private Resources guaranteed = Resources.NONE;
  private Resources backed = Resources.NONE;
  private SortedMap<String, Booking> standing = new TreeMap<>();

  public Bookings(QueueTree tree) {
    this.tree = tree;
  }

  /** Why each booking is refused, by name. A resource whose capacity is not given is plentiful. */
  public static Map<String, String> refusals(
      Collection<QueueSpec> queues,
      List<ReservationSpec> reservations,
      Map<String, Long> capacity,
      Instant now) {
    QueueTree tree = new QueueTree();
    Topology topology = Outline.resolve(tree, queues, capacity);
    Bookings bookings = new Bookings(tree);
    reservations.forEach(bookings::put);
    bookings.judge(now, topology.capacity());
    bookings.update(now, window -> false, topology);
    Map<String, String> refusals = new TreeMap<>();
    bookings.all().forEach(it -> refusals.compute(it.spec().name(), (name, none) -> it.refusal()));
    return refusals;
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
    tree.route(spec.name(), spec.queue());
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

  /** Decides which bookings fit in their queue's guarantee, as far as the cluster backs it. */
  public void judge(Instant now, Resources capacity) {
    Map<String, BookingCalendar.Terms> terms = new HashMap<>();
    Map<String, String> found = new HashMap<>();
    List<ReservationSpec> bookable = new ArrayList<>();
    guaranteed = Resources.NONE;
    for (ReservationSpec spec : specs.values()) {
      Queue queue = tree.access().queue(spec.queue());
      ReservationLimits limits = queue == null ? null : queue.spec().options().reservations();
      if (queue == null || !queue.takesPods() || limits == null) {
        found.put(spec.name(), "queue " + spec.queue() + whyNotBookable(queue));
        continue;
      }
      bookable.add(spec);
      if (!terms.containsKey(spec.queue())) {
        terms.put(
            spec.queue(), new BookingCalendar.Terms(queue.guarantee().min(queue.reach()), limits));
        guaranteed = guaranteed.plus(queue.guarantee());
      }
    }
    found.putAll(BookingCalendar.refusals(bookable, terms, capacity, now));
    backed = guaranteed.min(capacity);
    refusals = found;
    specs.replaceAll((name, spec) -> spec.judged(!found.containsKey(name)));
  }

  /** The capacity moves with each unmanaged pod, and matters only below the guarantees. */
  public boolean isJudgedFor(Resources capacity) {
    return backed.equals(guaranteed.min(capacity));
  }

  private static String whyNotBookable(@Nullable Queue queue) {
    if (queue == null) {
      return " does not exist";
    }
    return queue.takesPods()
        ? " takes no bookings, since it has no spec.reservations"
        : " is a parent, and only a leaf takes bookings";
  }

  /** Carves the shares out, for open windows first. Returns whether anything changed. */
  public boolean update(Instant now, Predicate<Window> isNear, Topology topology) {
    SortedMap<String, Booking> fresh = new TreeMap<>();
    Map<Queue, Map<String, Resources>> shares = new HashMap<>();
    Map<Queue, Resources> left = new HashMap<>();
    for (ReservationSpec spec : inOrderOfOpening(now)) {
      Window window = spec.windowAt(now);
      Phase phase = phaseOf(spec, window, now, isNear);
      Queue queue = tree.bookedBy(spec.name());
      Resources share = Resources.NONE;
      if (queue != null && (phase == Phase.OPEN || phase == Phase.CLEARING)) {
        Resources rest = left.getOrDefault(queue, queue.guarantee());
        share = queue.withCompanions(spec.resources(), topology.partitions().rest()).min(rest);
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
          "reservation %s is in the default partition of queue %s, and the pod is in queue %s"
              .formatted(name, booking.spec().queue(), unit.account().name()));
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
