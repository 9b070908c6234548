package dev.berth.sandbox;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Waiting for something that start-up needs. */
public final class Polling {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long INTERVAL_MILLIS = 100;

  private Polling() {}

  /** Returns whether the condition came true in time. */
  public static boolean until(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        return false;
      }
      try {
        Thread.sleep(INTERVAL_MILLIS);
      } catch (InterruptedException e) {
        throw SandboxException.interrupted(e);
      }
    }
    return true;
  }

  /** Kubernetes keeps ages in whole seconds, so only after this is a new object younger. */
  public static boolean untilNextSecond() {
    long second = Instant.now().getEpochSecond();
    return until(() -> Instant.now().getEpochSecond() > second);
  }
}
