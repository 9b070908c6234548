package dev.berth.importer.yarn;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import java.math.BigDecimal;
import java.util.Optional;

/** Writes that a leaf takes bookings, with its caps. */
record YarnReservations(Import result) {
  private static final long DAY_MILLIS = 86_400_000;

  void writeTo(ObjectNode spec, YarnQueue queue) {
    if (!queue.isLeaf() || !queue.use("reservable").map(Setting::isTrue).orElse(false)) {
      return;
    }
    ObjectNode caps = spec.putObject("reservations");
    caps.put("maxShare", percent(queue, "instantaneous-max-capacity").orElse(100) + "%");
    Optional<Integer> average = percent(queue, "average-capacity");
    average.ifPresent(percent -> caps.put("maxDailyAverage", percent + "%"));
    result.note(
        "The caps in reservations hold for all of a queue's bookings together, not for each user."
            + " Bookings are not in the configuration: create a Reservation for each");
    queue
        .use("reservation-window")
        .filter(window -> window.number(1, Long.MAX_VALUE).longValue() != DAY_MILLIS)
        .ifPresent(window -> result.leaveOut(window.key(), "The average is always over 24 hours"));
    queue
        .use("reservation-move-on-expiry")
        .filter(move -> !move.isTrue())
        .ifPresent(
            move ->
                result.leaveOut(
                    move.key(), "Pods that outlast their window are not killed, but borrow"));
  }

  /** Rounded down, so that no more can be booked than before. */
  private Optional<Integer> percent(YarnQueue queue, String key) {
    Optional<BigDecimal> stated = queue.use(key).map(cap -> cap.number(0, 100));
    stated
        .filter(percent -> percent.stripTrailingZeros().scale() > 0)
        .ifPresent(
            percent ->
                result.note(
                    "The %s of %s is rounded from %s%% to %d%%"
                        .formatted(key, queue.path, Figures.plain(percent), percent.intValue())));
    return stated.map(BigDecimal::intValue);
  }
}
