package dev.berth.simulator.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** Carries changes to one client, late. */
public final class Watch {
  private final World world;
  private final String client;
  private final Stage stage;
  private final Consumer<Change> receiver;
  private final Map<Change.Kind, Instant> lastArrival = new EnumMap<>(Change.Kind.class);
  private boolean open = true;

  Watch(World world, String client, Stage stage, Consumer<Change> receiver) {
    this.world = world;
    this.client = client;
    this.stage = stage;
    this.receiver = receiver;
  }

  void send(Change change) {
    Duration delay = world.lag(1, 10);
    if (world.dice().strikes(Fault.LATE_WATCH)) {
      delay = world.dice().millis(100, 8_000);
      world.log(History.Kind.FAULT, client, change.kind() + " watch stalls for " + delay);
    }
    Instant arrival =
        lastArrival.merge(
            change.kind(), world.now().plus(delay), (last, own) -> last.isAfter(own) ? last : own);
    world
        .agenda()
        .at(
            arrival,
            stage,
            () -> {
              if (open) {
                receiver.accept(change);
              }
            });
  }

  /** Changes still on their way are lost. */
  public void close() {
    open = false;
  }

  boolean isOpen() {
    return open;
  }
}
