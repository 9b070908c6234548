package dev.berth.kube.loop;

import dev.berth.core.fault.Quarantine;
import dev.berth.core.fault.Subject;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Planner;
import dev.berth.metrics.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns the {@link Planner}. Others reach it through three queues, from any thread:
 * inputs change its facts, verbs are answered ahead of everything else, and reads see a finished
 * plan. The planner decides nothing before {@link #factsLoaded}.
 *
 * <p>A planner that throws may be half changed, so the loop ends there: see {@link #hasFailed}.
 */
public final class PlannerLoop implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(PlannerLoop.class);

  /** No verb is served during a batch, so this many inputs must take about a millisecond. */
  private static final int BATCH = 512;

  /**
   * A verb lets a pass run this long undisturbed. Most end sooner, and a filter inside a pass must
   * refuse a pod that the pass has not reached, which costs far more than the wait.
   */
  private static final long SHORT_PASS_NANOS = Duration.ofMillis(1).toNanos();

  /** Inputs wait no longer than this for a run of reads, beyond the one that is under way. */
  private static final long READS_NANOS = Duration.ofMillis(1).toNanos();

  /** Sleep is measured on another clock than plans are, so the two are compared this often. */
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);

  private final InstantSource clock;
  private final Authority authority;
  private final Metrics metrics;
  private final Duration verbPatience;
  private final Quarantine quarantine;
  private final Queue<Consumer<Planner>> inputs = new ConcurrentLinkedQueue<>();
  private final Queue<Consumer<Planner>> verbs = new ConcurrentLinkedQueue<>();
  private final Queue<Consumer<Planner>> preemptions = new ConcurrentLinkedQueue<>();
  private final Queue<Consumer<Planner>> reads = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Thread thread;
  private volatile boolean ready;
  private volatile boolean closed;
  private volatile boolean failed;

  // Confined to the thread.
  private boolean loaded;
  private boolean changed;
  private Instant planAt = Instant.MAX;

  /** A verb that has not been taken up within {@code verbPatience} is given up. */
  public PlannerLoop(
      InstantSource clock, Authority authority, Metrics metrics, Duration verbPatience) {
    this(clock, authority, metrics, verbPatience, new Quarantine(clock));
  }

  /** Takes the quarantine over, until it has failed. */
  public PlannerLoop(
      InstantSource clock,
      Authority authority,
      Metrics metrics,
      Duration verbPatience,
      Quarantine quarantine) {
    this.quarantine = quarantine;
    this.clock = clock;
    this.authority = authority;
    this.metrics = metrics;
    this.verbPatience = verbPatience;
  }

  /** Takes the planner over. No other thread may touch it from now on. */
  public void start(Planner planner) {
    Thread owner = new Thread(() -> run(planner), "berth-planner");
    owner.setDaemon(true);
    thread = owner;
    owner.start();
  }

  /** Inputs are applied in the order in which they were submitted. */
  public void submit(Consumer<Planner> input) {
    enqueue(inputs, input);
  }

  /** An input that puts or removes an object, which is blamed if it fails. */
  public void submit(Subject object, Consumer<Planner> change) {
    submit(planner -> quarantine.change(planner, object, change));
  }

  public void putPod(PodInfo pod) {
    submit(planner -> quarantine.putPod(planner, pod));
  }

  public void removePod(PodRef pod) {
    submit(planner -> quarantine.removePod(planner, pod));
  }

  /** Makes a verb of a question about a pod, which is blamed if it fails. */
  public <T> Function<Planner, T> about(PodInfo pod, BiFunction<Planner, PodInfo, T> question) {
    return planner -> quarantine.ask(planner, pod, question);
  }

  /** Says that the inputs submitted so far are the whole cluster. */
  public void factsLoaded() {
    submit(planner -> loaded = true);
  }

  /**
   * Runs a verb. The answer is empty if Berth is not ready, may not act, or did not get to it in
   * time, and in those cases the verb never runs. It is also empty if the verb fails.
   */
  public <T> CompletableFuture<Optional<T>> ask(Function<Planner, T> verb) {
    return ask(verbs, verb);
  }

  /** Like {@link #ask}, but it waits for the end of a pass that would spoil its answer. */
  public <T> CompletableFuture<Optional<T>> askPreempt(Function<Planner, T> verb) {
    return ask(preemptions, verb);
  }

  private <T> CompletableFuture<Optional<T>> ask(
      Queue<Consumer<Planner>> queue, Function<Planner, T> verb) {
    if (!ready) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
    // The planner's thread and the timer race to complete this, and only one can win.
    CompletableFuture<Boolean> inTime =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, verbPatience.toNanos(), TimeUnit.NANOSECONDS);
    enqueue(
        queue,
        planner -> {
          try {
            if (inTime.complete(true) && authority.mayAct()) {
              answer.complete(Optional.of(verb.apply(planner)));
            }
          } finally {
            answer.complete(Optional.empty());
          }
        });
    return inTime.thenCompose(
        taken -> taken ? answer : CompletableFuture.completedFuture(Optional.empty()));
  }

  /** Looks at the planner after its next pass. The query must be quick and change nothing. */
  public <T> CompletableFuture<T> read(Function<Planner, T> query) {
    CompletableFuture<T> result = new CompletableFuture<>();
    enqueue(
        reads,
        planner -> {
          try {
            if (!result.isCancelled()) {
              result.complete(query.apply(planner));
            }
          } catch (RuntimeException failure) {
            result.completeExceptionally(failure);
          }
        });
    return result;
  }

  /** Waits until the inputs so far are planned, but not for a planner that is not ready. */
  public void awaitPass(Duration patience) {
    if (isReady()) {
      CompletableFuture<Boolean> planned = new CompletableFuture<>();
      submit(planner -> reads.add(same -> planned.complete(true)));
      planned.completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS).join();
    }
  }

  /** Whether all facts are loaded and planned. */
  public boolean isReady() {
    return ready && isAlive();
  }

  /** False if the thread has ended in any other way than by a fault that a rebuild can mend. */
  public boolean isAlive() {
    Thread owner = thread;
    return owner != null && (owner.isAlive() || failed);
  }

  /** Whether the planner has thrown. The loop then does nothing more, and must be replaced. */
  public boolean hasFailed() {
    return failed;
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  private void enqueue(Queue<Consumer<Planner>> queue, Consumer<Planner> task) {
    queue.add(task);
    LockSupport.unpark(thread);
  }

  private void run(Planner planner) {
    try {
      while (!closed) {
        serveVerbs(planner);
        changed |= drain(inputs, planner);
        if (loaded && !clock.instant().isBefore(nextPass())) {
          plan(planner);
        }
        if (ready) {
          serveReads(planner);
        }
        sleep();
      }
    } catch (RuntimeException | AssertionError | StackOverflowError defect) {
      ready = false;
      metrics.fault();
      quarantine.failed();
      LOG.errorf(
          defect, "The planner failed, and will be rebuilt. Set aside: %s", quarantine.setAside());
      failed = true;
    }
  }

  private Instant nextPass() {
    return changed ? Instant.MIN : planAt;
  }

  private void plan(Planner planner) {
    long start = System.nanoTime();
    changed = false;
    quarantine.plan(planner, () -> serveDuringPass(planner, start));
    planAt = quarantine.nextPlanAt(planner).orElse(Instant.MAX);
    metrics.planned(System.nanoTime() - start);
    if (!ready) {
      LOG.info("Berth is ready");
      ready = true;
    }
  }

  private void serveDuringPass(Planner planner, long passStartNanos) {
    if (System.nanoTime() - passStartNanos >= SHORT_PASS_NANOS) {
      try {
        serveVerbs(planner);
      } catch (RuntimeException defect) {
        // The pass would take an exception for a fault of the workload in hand, and go on.
        throw new AssertionError("a verb failed inside a pass", defect);
      }
    }
  }

  private void serveVerbs(Planner planner) {
    changed |= drain(verbs, planner);
    if (planner.canAnswerPreempt()) {
      changed |= drain(preemptions, planner);
    }
  }

  /** At least one, so that reads never starve, and no more once the planner has other work. */
  private void serveReads(Planner planner) {
    long start = System.nanoTime();
    for (Consumer<Planner> read = reads.poll(); read != null; read = reads.poll()) {
      try {
        read.accept(planner);
      } catch (AssertionError | StackOverflowError defect) {
        metrics.fault();
        LOG.error("A read failed. It changes nothing, so the planner goes on", defect);
      }
      if (!verbs.isEmpty() || !preemptions.isEmpty() || System.nanoTime() - start > READS_NANOS) {
        return;
      }
    }
  }

  private void sleep() {
    if (!inputs.isEmpty()
        || !verbs.isEmpty()
        || !preemptions.isEmpty()
        || (ready && !reads.isEmpty())) {
      return;
    }
    Instant now = clock.instant();
    Instant wakeAt = now.plus(LONGEST_SLEEP);
    if (loaded && nextPass().isBefore(wakeAt)) {
      wakeAt = nextPass();
    }
    if (wakeAt.isAfter(now)) {
      LockSupport.parkNanos(Duration.between(now, wakeAt).toNanos());
    }
  }

  /** Runs up to a batch of tasks, and says whether there were any. */
  private boolean drain(Queue<Consumer<Planner>> queue, Planner planner) {
    for (int done = 0; done < BATCH; done++) {
      Consumer<Planner> task = queue.poll();
      if (task == null) {
        return done > 0;
      }
      task.accept(planner);
    }
    return true;
  }
}
