package dev.berth.core.queue.spec;

import dev.berth.core.model.keys.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a queue treats the workloads in it. What is null comes from the nearest ancestor that sets
 * it.
 *
 * @param defaultPriority for pods whose own priority is zero
 * @param reservations null if the queue takes no booking; never inherited
 */
public record QueueOptions(
    @Nullable Order order,
    @Nullable Integer defaultPriority,
    @Nullable Placements placements,
    @Nullable Boolean evictable,
    QueueLimits limits,
    @Nullable UserLimits users,
    @Nullable ReservationLimits reservations,
    @Nullable Boolean movable) {
  public static final QueueOptions NONE =
      new QueueOptions(null, null, null, null, QueueLimits.NONE, null);

  /** The order of units of one priority. */
  public enum Order {
    FIFO,
    FAIR
  }

  /**
   * The placements of a queue's pods.
   *
   * @param usual for a pod that names none
   * @param allowed those that a pod may name; empty for all
   */
  public record Placements(Placement usual, List<Placement> allowed) {
    public Placements {
      allowed = List.copyOf(allowed);
      if (!allowed.isEmpty() && !allowed.contains(usual)) {
        throw new IllegalArgumentException(
            "placement.default is %s, which placement.allowed does not list"
                .formatted(usual.publicName()));
      }
    }

    public boolean allow(Placement placement) {
      return allowed.isEmpty() || allowed.contains(placement);
    }
  }

  /** For a queue that takes no booking, and says nothing of moves. */
  public QueueOptions(
      @Nullable Order order,
      @Nullable Integer defaultPriority,
      @Nullable Placements placements,
      @Nullable Boolean evictable,
      QueueLimits limits,
      @Nullable UserLimits users) {
    this(order, defaultPriority, placements, evictable, limits, users, null, null);
  }

  public QueueOptions with(@Nullable ReservationLimits bookable) {
    return new QueueOptions(
        order, defaultPriority, placements, evictable, limits, users, bookable, movable);
  }

  public QueueOptions withMovable(@Nullable Boolean mayMove) {
    return new QueueOptions(
        order, defaultPriority, placements, evictable, limits, users, reservations, mayMove);
  }

  public QueueOptions with(QueueLimits ofQueue, @Nullable UserLimits ofUsers) {
    return new QueueOptions(
        order, defaultPriority, placements, evictable, ofQueue, ofUsers, reservations, movable);
  }

  public QueueOptions under(QueueOptions parent) {
    if (parent.equals(NONE)) {
      return this;
    }
    return new QueueOptions(
        order != null ? order : parent.order,
        defaultPriority != null ? defaultPriority : parent.defaultPriority,
        placements != null ? placements : parent.placements,
        evictable != null ? evictable : parent.evictable,
        limits.under(parent.limits),
        users != null ? users : parent.users,
        reservations,
        movable != null ? movable : parent.movable);
  }

  /** The priority here of a pod with that {@code spec.priority} and no annotation. */
  public int priorityFor(int own) {
    return own == 0 && defaultPriority != null ? defaultPriority : own;
  }

  public @Nullable Placement usualPlacement() {
    return placements == null ? null : placements.usual();
  }

  /** Whether a unit starts only when entitled. One that does not say follows its queue. */
  public boolean pins(@Nullable Boolean unitIsEvictable) {
    return Boolean.FALSE.equals(unitIsEvictable != null ? unitIsEvictable : evictable);
  }

  /** Whether a pod may be moved for any unit. One that does not say follows its queue. */
  public boolean moves(@Nullable Boolean podIsMovable) {
    return Boolean.TRUE.equals(podIsMovable != null ? podIsMovable : movable);
  }

  /** Whether it limits the number of workloads, or what one user may take. */
  public boolean limitsWorkloadsOrUsers() {
    return users != null || limits.workloads() != null || limits.runningWorkloads() != null;
  }
}
