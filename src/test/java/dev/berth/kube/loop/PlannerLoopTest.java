package dev.berth.kube.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Defects;
import dev.berth.core.plan.Planner;
import dev.berth.metrics.Metrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerLoopTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final AtomicBoolean mayAct = new AtomicBoolean(true);
  private final Semaphore stall = new Semaphore(0);
  private PlannerLoop loop;

  @AfterEach
  void stop() {
    loop.close();
  }

  @Test
  void nothingIsAnsweredBeforeAllFactsAreLoaded() {
    start(LONG);
    loop.submit(planner -> ran.add("input"));
    await().until(() -> ran.contains("input"));

    assertThat(loop.isReady()).isFalse();
    assertThat(loop.ask(planner -> ran.add("verb")).join()).isEmpty();

    loop.factsLoaded();
    await().until(loop::isReady);
    assertThat(ran).containsExactly("input");
    assertThat(loop.ask(planner -> 1).join()).contains(1);
  }

  @Test
  void aVerbThatWasGivenUpNeverRuns() {
    startReady(Duration.ofMillis(1));
    stallThePlanner();

    assertThat(loop.ask(planner -> ran.add("verb")).join()).isEmpty();

    stall.release();
    loop.submit(planner -> ran.add("later"));
    await().until(() -> ran.contains("later"));
    assertThat(ran).containsExactly("later");
  }

  @Test
  void aVerbOvertakesABacklogOfInputs() {
    startReady(LONG);
    stallThePlanner();
    AtomicInteger applied = new AtomicInteger();
    IntStream.range(0, 100_000).forEach(i -> loop.submit(planner -> applied.incrementAndGet()));
    CompletableFuture<Optional<Integer>> appliedBeforeTheVerb = loop.ask(planner -> applied.get());

    stall.release();

    assertThat(appliedBeforeTheVerb.join().orElseThrow()).isLessThan(1_000);
    await().until(() -> applied.get() == 100_000);
  }

  @Test
  void aVerbWaitsForOneReadAtMost() {
    startReady(LONG);
    var slow = loop.read(planner -> stallAndNote("first read"));
    await().until(stall::hasQueuedThreads);
    loop.read(planner -> ran.add("abandoned read")).cancel(false);
    var second = loop.read(planner -> ran.add("second read"));
    var verb = loop.ask(planner -> ran.add("verb"));

    stall.release();

    CompletableFuture.allOf(slow, second, verb).join();
    assertThat(ran).containsExactly("first read", "verb", "second read");
  }

  private boolean stallAndNote(String what) {
    stall.acquireUninterruptibly();
    return ran.add(what);
  }

  @Test
  void aProcessThatMayNotActRunsNoVerb() {
    startReady(LONG);
    mayAct.set(false);

    assertThat(loop.ask(planner -> ran.add("verb")).join()).isEmpty();
    assertThat(ran).isEmpty();
  }

  @Test
  void nothingReachesAPlannerAfterAnInputHasFailed() {
    startReady(LONG);
    stallThePlanner();
    loop.submit(
        planner -> {
          throw new AssertionError("a broken input");
        });
    loop.submit(planner -> ran.add("input"));

    stall.release();

    awaitTheOneFault();
    assertThat(ran).isEmpty();
  }

  @Test
  void aFailingVerbIsAnsweredAndEndsTheLoop() {
    startReady(LONG);

    assertThat(loop.ask(planner -> Integer.parseInt("a broken verb")).join()).isEmpty();

    awaitTheOneFault();
  }

  @Test
  void aFailedPassEndsTheLoop() {
    loop = new PlannerLoop(InstantSource.system(), mayAct::get, new Metrics(registry), LONG);
    InstantSource broken =
        () -> {
          throw new IllegalStateException("a broken pass");
        };
    loop.start(new Planner(broken, new FakeOutbox()));

    loop.factsLoaded();

    awaitTheOneFault();
  }

  @Test
  void aBrokenInvariantEndsTheLoop() {
    startReady(LONG);

    loop.submit(Defects::leaveATrialOpen);

    awaitTheOneFault();
  }

  @Test
  void aFailingReadLeavesThePlannerInUse() {
    startReady(LONG);

    assertThat(loop.read(planner -> Integer.parseInt("a broken read"))).failsWithin(LONG);

    assertThat(loop.ask(planner -> 1).join()).contains(1);
  }

  private void awaitTheOneFault() {
    await().until(loop::hasFailed);
    assertThat(registry.get("berth.planner.faults").counter().count()).isEqualTo(1);
    assertThat(loop.isReady()).isFalse();
    assertThat(loop.ask(planner -> 1).join()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"ENFORCE, true", "OBSERVE, false", "DISABLED, false"})
  void aPreemptCallInterruptsAPassOnlyWhereAVetoCostsNothing(Policy.Mode mode, boolean interrupts) {
    AtomicBoolean stallNextPass = new AtomicBoolean();
    InstantSource stalling =
        () -> {
          if (stallNextPass.getAndSet(false)) {
            stall.acquireUninterruptibly();
          }
          return Instant.now();
        };
    loop = new PlannerLoop(InstantSource.system(), mayAct::get, new Metrics(registry), LONG);
    loop.start(new Planner(stalling, new FakeOutbox()));
    loop.submit(planner -> planner.setPolicy(policyIn(mode)));
    loop.factsLoaded();
    await().until(loop::isReady);
    loop.submit(
        planner -> {
          planner.putNode(Facts.node("n1", "r1", Facts.cpus(1)));
          planner.putPod(Facts.pod("p", Facts.cpus(1)).info());
          stallNextPass.set(true);
        });
    await().pollDelay(Duration.ofMillis(10)).until(stall::hasQueuedThreads);
    var beforeThePodIsPlanned = loop.askPreempt(planner -> planner.snapshot().holds().isEmpty());

    stall.release();

    assertThat(beforeThePodIsPlanned.join()).contains(interrupts);
  }

  private static Policy policyIn(Policy.Mode mode) {
    Policy usual = Policy.DEFAULT;
    return new Policy(
        usual.order(),
        usual.placement(),
        usual.gangTimeout(),
        mode,
        usual.times(),
        usual.topology());
  }

  private void start(Duration verbPatience) {
    loop =
        new PlannerLoop(InstantSource.system(), mayAct::get, new Metrics(registry), verbPatience);
    loop.start(new Planner(InstantSource.system(), new FakeOutbox()));
  }

  private void startReady(Duration verbPatience) {
    start(verbPatience);
    loop.factsLoaded();
    await().until(loop::isReady);
  }

  private void stallThePlanner() {
    loop.submit(planner -> stall.acquireUninterruptibly());
    await().until(stall::hasQueuedThreads);
  }
}
