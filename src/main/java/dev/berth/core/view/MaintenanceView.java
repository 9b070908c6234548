package dev.berth.core.view;

import dev.berth.core.model.MaintenanceTime;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the emptying of one node stands, as of the last review.
 *
 * @param pods those that are still there and must leave
 * @param nextNotice when the next of them gets its notice; null if none is left to get one
 * @param obstacles how many of them each cause keeps there past the time
 */
public record MaintenanceView(
    String node,
    MaintenanceTime time,
    int pods,
    @Nullable Instant nextNotice,
    Map<Obstacle, Integer> obstacles) {
  /** Why a pod will not be gone in time, as things stand. */
  public enum Obstacle {
    UNMANAGED("Unmanaged"),
    EVICTION_OFF("EvictionOff"),
    GROUP_UNREADABLE("GroupUnreadable"),
    EVICTION_REFUSED("EvictionRefused"),
    BUDGET("Budget"),
    TOO_LATE("TooLate"),
    TERMINATING("Terminating"),
    TIME_PASSED("TimePassed");

    private final String publicName;

    Obstacle(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }
}
