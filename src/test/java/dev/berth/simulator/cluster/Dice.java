package dev.berth.simulator.cluster;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The one source of chance in a run. */
public final class Dice {
  private final SplittableRandom random;
  private final Map<Fault, Double> chances = new EnumMap<>(Fault.class);
  private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public void allow(Fault fault, double chance) {
    chances.put(fault, chance);
  }

  public void stopFaults() {
    chances.clear();
  }

  public boolean strikes(Fault fault) {
    Double chance = chances.get(fault);
    if (chance == null || !chance(chance)) {
      return false;
    }
    struck.merge(fault, 1, Integer::sum);
    return true;
  }

  public int timesStruck(Fault fault) {
    return struck.getOrDefault(fault, 0);
  }

  public boolean anyStruck() {
    return !struck.isEmpty();
  }

  public boolean chance(double chance) {
    return random.nextDouble() < chance;
  }

  /** Both ends are included. */
  public int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  public Duration millis(int least, int most) {
    return Duration.ofMillis(between(least, most));
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
