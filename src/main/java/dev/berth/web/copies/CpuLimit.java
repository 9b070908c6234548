package dev.berth.web.copies;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Whether the work that this thread begins now is out of time. It counts cpu time, so that a busy
 * node delays an answer and does not change it.
 */
public final class CpuLimit implements BooleanSupplier {
  private static final Duration MOST_CPU = Duration.ofSeconds(4);

  /** Less than the console and the commands wait for an answer. */
  private static final Duration LATEST_ANSWER = Duration.ofSeconds(20);

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final long startNanos = System.nanoTime();
  private final long cpuBefore = threads.getCurrentThreadCpuTime();

  @Override
  public boolean getAsBoolean() {
    long passed = System.nanoTime() - startNanos;
    return passed > LATEST_ANSWER.toNanos()
        || (passed > MOST_CPU.toNanos()
            && threads.getCurrentThreadCpuTime() - cpuBefore > MOST_CPU.toNanos());
  }
}
