package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Books parts of the queues' guarantees, and labels workloads for them. Off until enabled. */
final class RandomReservations {
  private static final List<String> NAMES = List.of("dawn", "noon", "dusk");

  private final Dice dice;
  private final Simulation simulation;
  private final Map<String, String> queueOf = new TreeMap<>();
  private final Map<String, Resources> bookable = new TreeMap<>();
  private List<String> partitions = List.of();
  private boolean enabled;

  RandomReservations(long seed, Simulation simulation) {
    dice = new Dice(seed * 211 + 37);
    this.simulation = simulation;
  }

  /** {@code others} are the partitions that it books beside the default one. */
  void enable(List<String> others) {
    partitions = others;
    enabled = true;
  }

  /** {@code guaranteed} is what the queue is likely to get. */
  void open(Queue queue, Resources guaranteed) {
    if (enabled && dice.chance(0.9)) {
      queue.bookable();
      if (!guaranteed.isEmpty()) {
        bookable.put(queue.name(), guaranteed);
      }
    }
  }

  void play() {
    if (bookable.isEmpty()) {
      return;
    }
    String name = dice.oneOf(NAMES);
    if (dice.chance(queueOf.containsKey(name) ? 0.1 : 0.6)) {
      book(name, dice.oneOf(List.copyOf(bookable.keySet())));
    } else if (dice.chance(0.04) && queueOf.remove(name) != null) {
      simulation.removeReservation(name);
    }
  }

  private void book(String name, String queue) {
    String resource = bookable.get(queue).names().get(0);
    long unit = resource.equals(Resources.CPU) ? 1_000 : 1;
    int most = (int) (bookable.get(queue).get(resource) / unit);
    int amount = dice.between(1, dice.chance(0.1) ? most + 1 : most);
    Duration duration = seconds(60, 400, 900, 900, 864_000);
    Reservation reservation =
        new Reservation(name, queue, Resources.of(resource, amount * unit))
            .opensIn(seconds(0, 20, 200, 600, 1_500, 2_400))
            .lasts(duration);
    if (dice.chance(0.5)) {
      reservation.forPods(dice.between(1, Math.min(amount, 4)));
    }
    if (duration.toHours() == 0 && dice.chance(0.4)) {
      reservation.repeats(duration.plus(seconds(0, 60, 900)), dice.between(2, 3));
    }
    if (!partitions.isEmpty() && dice.chance(0.6)) {
      reservation.in(dice.oneOf(partitions));
    }
    queueOf.put(name, queue);
    simulation.apply(reservation);
  }

  void vary(Workload workload) {
    if (!enabled) {
      return;
    }
    List<String> own =
        NAMES.stream().filter(name -> workload.namespace().equals(queueOf.get(name))).toList();
    if (!own.isEmpty() && dice.chance(0.55)) {
      workload.label(Keys.RESERVATION, dice.oneOf(own));
    } else if (dice.chance(0.08)) {
      workload.label(Keys.RESERVATION, dice.oneOf(NAMES));
    }
  }

  private Duration seconds(Integer... choices) {
    return Duration.ofSeconds(dice.oneOf(List.of(choices)));
  }
}
