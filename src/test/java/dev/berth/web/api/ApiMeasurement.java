package dev.berth.web.api;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.core.FakeOutbox;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.metrics.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** How long a verb waits for the planner's thread while the largest lists are being read. */
@QuarkusTest
class ApiMeasurement {
  private static final Duration PHASE = Duration.ofSeconds(10);

  private final PlannerLoop loop =
      new PlannerLoop(
          InstantSource.system(), () -> true, new Metrics(new SimpleMeterRegistry()), PHASE);

  @Test
  void verbsBesideReadersOfTheLargestCluster() {
    loop.start(largestCluster());
    loop.factsLoaded();
    await().atMost(Duration.ofMinutes(1)).until(loop::isReady);
    try (loop;
        ApiRig api = new ApiRig(loop::read)) {
      assertThat(api.get("/workloads").get("total").asInt()).isEqualTo(15_000);
      assertThat(api.get("/nodes?limit=5000").get("items")).hasSize(5_000);
      report("A verb's wait, alone", repeat(this::verb));
      for (String list : List.of("/workloads", "/nodes?limit=5000")) {
        var reads =
            CompletableFuture.supplyAsync(
                () -> repeat(() -> assertThat(api.call(list).status()).isEqualTo(200)));
        report("A verb's wait, beside " + list, repeat(this::verb));
        report(list, reads.join());
      }
    }
  }

  private void verb() {
    assertThat(loop.ask(Planner::capacity).join()).isPresent();
  }

  private static Planner largestCluster() {
    Planner planner = new Planner(InstantSource.system(), new FakeOutbox());
    for (int i = 0; i < 50; i++) {
      planner.putQueue(queue("q" + i, cpus(2_000), Resources.NONE));
    }
    for (int i = 0; i < 5_000; i++) {
      planner.putNode(node("n" + i, "r" + i / 40, cpus(32)));
    }
    for (int i = 0; i < 150_000; i++) {
      planner.putPod(
          pod("p" + i, cpus(1))
              .in("q" + i / 10 % 50)
              .workload("w" + i / 10)
              .on("n" + i / 30)
              .info());
    }
    return planner;
  }

  /** The nanoseconds that each call took, with a millisecond between calls, shortest first. */
  private static List<Long> repeat(Runnable call) {
    List<Long> times = new ArrayList<>();
    for (long end = System.nanoTime() + PHASE.toNanos(); System.nanoTime() < end; ) {
      long start = System.nanoTime();
      call.run();
      times.add(System.nanoTime() - start);
      LockSupport.parkNanos(1_000_000);
    }
    return times.stream().sorted().toList();
  }

  private static void report(String what, List<Long> times) {
    System.out.printf(
        "%s: %d calls, median %.2f ms, 99th percentile %.2f ms, worst %.2f ms%n",
        what,
        times.size(),
        times.get(times.size() / 2) / 1e6,
        times.get(times.size() * 99 / 100) / 1e6,
        times.get(times.size() - 1) / 1e6);
  }
}
