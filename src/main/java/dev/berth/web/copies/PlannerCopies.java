package dev.berth.web.copies;

import dev.berth.core.plan.Copying;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.whatif.WhatIf;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.Reader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/**
 * Gives copies of the planner to the questions that play something through, one question at a time.
 * The planner's thread only copies, a slice at a time.
 */
@Singleton
public final class PlannerCopies {
  private static final Duration TIME_ALLOWED = Duration.ofSeconds(20);

  /** What a pod takes in the live planner, the watch and the copy together, with room to spare. */
  private static final long HEAP_BYTES_PER_POD = 4_000;

  /** For one more copy, beside that of a question. */
  private static final long HEAP_BYTES_PER_POD_OF_A_COPY = 2_000;

  private final Reader reader;
  private final Semaphore free = new Semaphore(1);

  PlannerCopies(Reader reader) {
    this.reader = reader;
  }

  /** Refuses with 429 while another question is open, and with 503 once the time is used up. */
  public <T> T inTurn(Function<Turn, T> question) {
    if (!free.tryAcquire()) {
      throw new ApiError(429, "Berth answers one what-if at a time. Try again in a moment");
    }
    try {
      return question.apply(new Turn());
    } catch (WhatIf.OutOfTime late) {
      throw new ApiError(
          503, "There was no answer within %d seconds".formatted(TIME_ALLOWED.toSeconds()));
    } finally {
      free.release();
    }
  }

  /** A copy for work that neither waits for a question nor turns one away. */
  PlannerCopy outOfTurn() {
    try {
      return new Turn().copy(HEAP_BYTES_PER_POD + HEAP_BYTES_PER_POD_OF_A_COPY);
    } catch (WhatIf.OutOfTime late) {
      throw new ApiError(503, "The planner was too busy to be copied");
    }
  }

  /** One question's time, and its right to copy the planner. */
  public final class Turn {
    private final long startNanos = System.nanoTime();

    private Turn() {}

    /** How much of the time allowed has passed, from 0 to 1. */
    public double timeUsed() {
      return (System.nanoTime() - startNanos) / (double) TIME_ALLOWED.toNanos();
    }

    public PlannerCopy copy() {
      return copy(HEAP_BYTES_PER_POD);
    }

    private PlannerCopy copy(long heapBytesPerPod) {
      // The planner follows one copy at a time.
      synchronized (PlannerCopies.this) {
        return finish(reader.read(Copying::new), heapBytesPerPod);
      }
    }

    private PlannerCopy finish(Copying copying, long heapBytesPerPod) {
      long neededBytes = copying.pods() * heapBytesPerPod;
      if (neededBytes > Runtime.getRuntime().maxMemory()) {
        throw new ApiError(
            503,
            "A copy of %d pods needs a heap of %d MiB. Raise Berth's memory limit"
                .formatted(copying.pods(), neededBytes >> 20));
      }
      while (timeUsed() < 1) {
        Optional<PlannerCopy> copy =
            reader.read(
                planner -> {
                  if (!copying.canGoOn(planner)) {
                    throw new ApiError(503, "The cluster changed too fast to be copied. Try again");
                  }
                  return copying.takeSlice();
                });
        if (copy.isPresent()) {
          return copy.get();
        }
      }
      throw new WhatIf.OutOfTime();
    }
  }
}
