package dev.berth.simulator;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives queues orders, defaults and limits, and workloads users. It does nothing until enabled. */
final class RandomOptions {
  private static final List<String> ACCOUNTS = List.of("ann", "bob", "cy");

  private final Dice dice;
  private boolean enabled;

  RandomOptions(long seed) {
    dice = new Dice(53 * seed + 29);
  }

  void enable() {
    enabled = true;
  }

  void vary(Queue queue) {
    if (!enabled) {
      return;
    }
    queue.options(
        new QueueOptions(
            maybe(0.5, QueueOptions.Order.values()),
            maybe(0.2, 1, 2),
            dice.chance(0.2)
                ? new QueueOptions.Placements(
                    Placement.PACK, List.of(Placement.PACK, Placement.SPREAD))
                : null,
            maybe(0.15, false),
            new QueueLimits(
                maybe(0.2, 1, 2, 4),
                maybe(0.3, 1, 2, 3),
                maybe(0.3, 10, 100),
                dice.chance(0.15) ? Map.of(Resources.CPU, 2_000L) : Map.of()),
            dice.chance(0.6) ? users(queue.name()) : null));
  }

  private UserLimits users(String namespace) {
    return new UserLimits(
        UserLimits.By.SERVICE_ACCOUNT,
        dice.oneOf(List.of(0, 25, 50, 100)),
        maybe(0.5, 0.5, 1.0, 2.0),
        dice.chance(0.4) ? Map.of(namespace + "/ann", 2.0) : Map.of(),
        maybe(0.15, 1, 2),
        maybe(0.2, 1, 2));
  }

  void vary(Workload workload) {
    if (enabled) {
      workload.serviceAccount(dice.oneOf(ACCOUNTS));
      if (dice.chance(0.2)) {
        workload.annotation(Keys.EVICTABLE, Boolean.toString(dice.chance(0.25)));
      }
    }
  }

  @SafeVarargs
  private <V> @Nullable V maybe(double chance, V... choices) {
    return dice.chance(chance) ? choices[dice.between(0, choices.length - 1)] : null;
  }
}
