package dev.berth.simulator;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.ReservationSpec;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A Reservation to apply. Its times count from then. Cpu is in millicores. */
public final class Reservation {
  private final String name;
  private final String queue;
  private final Resources resources;
  private String partition = PartitionSpec.DEFAULT;
  private Duration opensIn = Duration.ZERO;
  private Duration duration = Duration.ofHours(1);
  private @Nullable Integer pods;
  private @Nullable Duration every;
  private int windows;

  public Reservation(String name, String queue, Resources resources) {
    this.name = name;
    this.queue = queue;
    this.resources = resources;
  }

  public Reservation in(String booked) {
    partition = booked;
    return this;
  }

  public Reservation opensIn(Duration time) {
    opensIn = time;
    return this;
  }

  public Reservation lasts(Duration time) {
    duration = time;
    return this;
  }

  public Reservation forPods(int count) {
    pods = count;
    return this;
  }

  public Reservation repeats(Duration period, int times) {
    every = period;
    windows = times;
    return this;
  }

  ReservationSpec build(Instant now) {
    Instant start = now.plus(opensIn);
    ReservationSpec.Repeat repeat =
        every == null
            ? null
            : new ReservationSpec.Repeat(every, start.plus(every.multipliedBy(windows - 1L)));
    return new ReservationSpec(
        name, now, queue, partition, resources, pods, start, duration, repeat, false);
  }
}
