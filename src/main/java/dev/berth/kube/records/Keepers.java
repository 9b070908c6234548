package dev.berth.kube.records;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jboss.logging.Logger;

/** Runs each {@link Keeper} on its own thread, and reports its failures. */
public final class Keepers implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Keepers.class);
  private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(5);

  private record Running(Keeper keeper, ScheduledExecutorService thread) {}

  private final RecordHealth health;
  private final ThreadFactory threads;
  private final List<Running> running = new ArrayList<>();

  public Keepers(RecordHealth health, ThreadFactory threads) {
    this.health = health;
    this.threads = threads;
  }

  public synchronized void start(Keeper keeper) {
    ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(threads);
    running.add(new Running(keeper, thread));
    var unused =
        thread.scheduleWithFixedDelay(
            () -> attempt(keeper, keeper::keep),
            0,
            keeper.period().toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** Has each write what is unwritten, and waits a few seconds at most for all of them. */
  public void flush() {
    try {
      startFlushes().get(FLUSH_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException unfinished) {
      LOG.warn("Going on before the last records are written");
    } catch (InterruptedException hurried) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public synchronized void close() {
    running.forEach(each -> each.thread.shutdownNow());
    running.clear();
  }

  private synchronized CompletableFuture<?> startFlushes() {
    return CompletableFuture.allOf(
        running.stream()
            .map(
                it ->
                    CompletableFuture.runAsync(
                        () -> attempt(it.keeper, it.keeper::flush), it.thread))
            .toArray(CompletableFuture<?>[]::new));
  }

  private void attempt(Keeper keeper, Call call) {
    try {
      call.run();
      health.kept(keeper.topic());
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (StoreException failure) {
      if (!Thread.currentThread().isInterrupted()) {
        health.failed(keeper.topic(), String.valueOf(failure.getMessage()));
      }
    } catch (ExecutionException | RuntimeException defect) {
      LOG.errorf(defect, "Keeping %s failed, and will be tried again", keeper.topic());
      health.failed(keeper.topic(), "a fault in Berth, which its log describes");
    }
  }

  private interface Call {
    void run() throws StoreException, InterruptedException, ExecutionException;
  }
}
