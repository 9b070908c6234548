package dev.berth.bench;

import dev.berth.sandbox.Polling;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Changes bound pods at a steady rate, each of which has kube-scheduler retry every refused pod.
 */
final class Churn implements AutoCloseable {
  static final int PER_SECOND = 10;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();

  static Churn none() {
    return new Churn();
  }

  static Churn of(Writer writer, String namespace, List<Pod> pods) {
    Churn churn = new Churn();
    AtomicInteger changes = new AtomicInteger();
    Runnable change =
        () -> {
          String name = pods.get(changes.getAndIncrement() % pods.size()).getMetadata().getName();
          try {
            writer.patchPod(
                namespace,
                name,
                Map.of(
                    "metadata",
                    Map.of("annotations", Map.of("changed", Instant.now().toString()))));
          } catch (IOException e) {
            churn.failure.set(e);
          }
        };
    var unused =
        churn.timer.scheduleAtFixedRate(change, 0, 1000 / PER_SECOND, TimeUnit.MILLISECONDS);
    return churn;
  }

  @Override
  public void close() {
    timer.shutdown();
    Polling.until(timer::isTerminated);
    IOException refused = failure.get();
    if (refused != null) {
      throw new SandboxException("cannot change a bound pod", refused);
    }
  }
}
