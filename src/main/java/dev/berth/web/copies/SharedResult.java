package dev.berth.web.copies;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A costly result that is made on another thread, only when somebody asks, and once for all who do.
 * Its maker then rests for a few times as long as it worked, however many callers there are.
 */
final class SharedResult<T> {
  private static final int REST_FACTOR = 4;

  /** Runs a task on another thread. */
  interface Later {
    void run(Runnable task, long delayNanos);
  }

  private record Made<T>(T value, long number, long endedAtNanos, long costNanos) {
    long restLeft(long now) {
      return endedAtNanos + REST_FACTOR * costNanos - now;
    }

    /** It outlasts the rest, so that one who polls never waits for the next. */
    boolean isRecent(long now) {
      return now - endedAtNanos < 2 * REST_FACTOR * costNanos;
    }
  }

  private final LongSupplier nanos;
  private final Later later;
  private final Supplier<T> maker;

  // Guarded by this.
  private @Nullable Made<T> latest;
  private @Nullable CompletableFuture<Made<T>> next;
  private long begun;

  SharedResult(LongSupplier nanos, Later later, Supplier<T> maker) {
    this.nanos = nanos;
    this.later = later;
    this.maker = maker;
  }

  /** A recent result that {@code answers} the caller, else the first that is begun from now on. */
  synchronized CompletableFuture<T> ask(Predicate<T> answers) {
    long now = nanos.getAsLong();
    Made<T> known = latest;
    if (known != null && known.isRecent(now) && answers.test(known.value())) {
      if (known.restLeft(now) <= 0) {
        CompletableFuture<Made<T>> unused = next();
      }
      return CompletableFuture.completedFuture(known.value());
    }
    long begunBefore = begun;
    return next()
        .thenCompose(
            made ->
                made.number() > begunBefore || answers.test(made.value())
                    ? CompletableFuture.completedFuture(made)
                    : next())
        .thenApply(Made::value);
  }

  private synchronized CompletableFuture<Made<T>> next() {
    CompletableFuture<Made<T>> result = next;
    if (result == null) {
      CompletableFuture<Made<T>> fresh = new CompletableFuture<>();
      next = fresh;
      result = fresh;
      later.run(
          () -> make(fresh), latest == null ? 0 : Math.max(0, latest.restLeft(nanos.getAsLong())));
    }
    return result;
  }

  private void make(CompletableFuture<Made<T>> result) {
    long number;
    synchronized (this) {
      number = ++begun;
    }
    long start = nanos.getAsLong();
    Made<T> made;
    try {
      T value = maker.get();
      long end = nanos.getAsLong();
      made = new Made<>(value, number, end, end - start);
      synchronized (this) {
        latest = made;
      }
    } finally {
      synchronized (this) {
        next = null;
      }
    }
    result.complete(made);
  }
}
