package dev.berth.core.starts;

import dev.berth.core.decision.Party;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pods that have just left their nodes, to tell which of them a start was waiting for. */
final class Departures {
  /** A start may have to wait for the next review. */
  private static final Duration JUST_NOW = Duration.ofSeconds(2);

  record Departure(Party pod, boolean evicted, Instant at) {
    String words() {
      return evicted ? "It waits for %s to be evicted." : "It waits for %s to end.";
    }
  }

  private final Map<String, Departure> lastOnNode = new HashMap<>();
  private final Map<String, Departure> lastInQueue = new HashMap<>();
  private @Nullable Departure last;

  void note(Party pod, String node, boolean evicted, Instant now) {
    last = new Departure(pod, evicted, now);
    lastOnNode.put(node, last);
    lastInQueue.put(pod.queue(), last);
  }

  /** One from another node has made room under a limit, or for the rest of a gang. */
  @Nullable Departure thatLetsStart(String node, @Nullable String queue, Instant now) {
    return Stream.of(lastOnNode.get(node), queue == null ? null : lastInQueue.get(queue), last)
        .filter(Objects::nonNull)
        .filter(departure -> !departure.at().plus(JUST_NOW).isBefore(now))
        .findFirst()
        .orElse(null);
  }
}
