package dev.berth.kube.records;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Side by side, kube-scheduler stops before Berth does, and gives the Lease up. So its preStop hook
 * calls this, while Berth may still write. Whoever can scrape the metrics can call it too, so it is
 * rationed.
 */
public final class FlushHook {
  public static final String PATH = "/q/flush";
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final Runnable flush;
  private final LongSupplier nanoTime;
  private long notBeforeNanos;

  public FlushHook(Runnable flush, LongSupplier nanoTime) {
    this.flush = flush;
    this.nanoTime = nanoTime;
    notBeforeNanos = nanoTime.getAsLong();
  }

  /**
   * Returns when the records are written, or at once with false if the last call was too recent.
   */
  public boolean call() {
    if (!takeTurn()) {
      return false;
    }
    flush.run();
    return true;
  }

  private synchronized boolean takeTurn() {
    long now = nanoTime.getAsLong();
    if (now - notBeforeNanos < 0) {
      return false;
    }
    notBeforeNanos = now + PAUSE.toNanos();
    return true;
  }
}
