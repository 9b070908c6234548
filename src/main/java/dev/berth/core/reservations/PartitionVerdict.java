package dev.berth.core.reservations;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.queue.spec.ReservationLimits;
import dev.berth.core.queue.spec.ReservationSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which bookings of one partition fit in their queue's guarantee, as far as its nodes back that.
 *
 * @param refusals by the booking's name
 * @param guaranteed the sum of the booked queues' guarantees
 * @param backed how much of that the partition had
 */
record PartitionVerdict(Map<String, String> refusals, Resources guaranteed, Resources backed) {

  /** {@code there} has the partition's shares, and is null if there is no such partition. */
  static PartitionVerdict of(
      List<ReservationSpec> specs, QueueTree tree, @Nullable PartitionTree there, Instant now) {
    Map<String, BookingCalendar.Terms> terms = new HashMap<>();
    Map<String, String> refusals = new HashMap<>();
    List<ReservationSpec> bookable = new ArrayList<>();
    Resources guaranteed = Resources.NONE;
    for (ReservationSpec spec : specs) {
      Queue queue = tree.access().queue(spec.queue());
      ReservationLimits limits = queue == null ? null : queue.spec().options().reservations();
      if (queue == null || !queue.takesPods() || limits == null) {
        refusals.put(spec.name(), "queue " + spec.queue() + whyNotBookable(queue));
      } else if (there == null) {
        refusals.put(spec.name(), "no Partition is named " + spec.partition());
      } else if (!queue.mayUse(spec.partition())) {
        refusals.put(
            spec.name(),
            "the partitions of queue %s do not include \"%s\""
                .formatted(spec.queue(), spec.partition()));
      } else {
        bookable.add(spec);
        Queue leaf = there.counterpartOf(queue);
        if (!terms.containsKey(spec.queue())) {
          terms.put(
              spec.queue(), new BookingCalendar.Terms(leaf.guarantee().min(leaf.reach()), limits));
          guaranteed = guaranteed.plus(leaf.guarantee());
        }
      }
    }
    Resources capacity = capacityOf(there);
    refusals.putAll(BookingCalendar.refusals(bookable, terms, capacity, now));
    return new PartitionVerdict(refusals, guaranteed, guaranteed.min(capacity));
  }

  /** The capacity moves with each unmanaged pod, and matters only below the guarantees. */
  boolean standsIn(@Nullable PartitionTree there) {
    return backed.equals(guaranteed.min(capacityOf(there)));
  }

  private static Resources capacityOf(@Nullable PartitionTree there) {
    return there == null ? Resources.NONE : there.capacity();
  }

  private static String whyNotBookable(@Nullable Queue queue) {
    if (queue == null) {
      return " does not exist";
    }
    return queue.takesPods()
        ? " takes no bookings, since it has no spec.reservations"
        : " is a parent, and only a leaf takes bookings";
  }
}
