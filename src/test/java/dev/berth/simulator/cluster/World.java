package dev.berth.simulator.cluster;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The time, chance and record that all parts of one run share. */
public record World(Agenda agenda, Dice dice, History history) {
  public static World seeded(long seed) {
    Agenda agenda = new Agenda();
    return new World(agenda, new Dice(seed), new History(agenda));
  }

  public Instant now() {
    return agenda.instant();
  }

  /** The time as Kubernetes stores it, in whole seconds. */
  public Instant timestamp() {
    return now().truncatedTo(ChronoUnit.SECONDS);
  }

  /** How long something takes to arrive or to react: no time at all in lockstep. */
  public Duration lag(int leastMillis, int mostMillis) {
    return agenda.inLockstep() ? Duration.ZERO : dice.millis(leastMillis, mostMillis);
  }

  public void log(History.Kind kind, Object subject, String detail) {
    history.add(kind, subject, detail);
  }
}
