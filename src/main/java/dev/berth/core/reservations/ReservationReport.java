package dev.berth.core.reservations;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.ReservationSpec;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one booking stands.
 *
 * @param refusal why it is refused, with the queue and the figures
 * @param window the one that is open, else the next
 * @param usage what its bound pods request
 * @param held the room that is set aside for it, for its waiting pods and for those to come
 */
public record ReservationReport(
    ReservationSpec spec,
    Phase phase,
    @Nullable String refusal,
    ReservationSpec.@Nullable Window window,
    Resources usage,
    Resources held,
    int boundPods,
    int waitingPods) {
  /** Where a booking is in its life. One that repeats goes from open back to accepted. */
  public enum Phase {
    ACCEPTED,
    /** Its window is about to open, and room is being made. */
    CLEARING,
    OPEN,
    ENDED,
    /** It does not fit, or no longer does. It is judged again whenever that may have changed. */
    REFUSED;

    public String publicName() {
      return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
  }
}
