package dev.berth.web.copies;

import dev.berth.core.model.PodRef;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.starts.Expectation;
import dev.berth.core.starts.ExpectedStarts;
import dev.berth.core.starts.StartForecast;
import dev.berth.core.whatif.Proposal;
import dev.berth.web.api.ApiCalls;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.PlannerSource;
import dev.berth.web.api.Reader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The one forecast of starts that all callers share. */
@Singleton
public final class StartForecasts {
  private static final Logger LOG = Logger.getLogger(StartForecasts.class);

  private static final Duration PATIENCE_FOR_A_POD = Duration.ofSeconds(15);

  /** A list is of use without the times, and the console asks for it again. */
  private static final Duration PATIENCE_FOR_A_LIST = Duration.ofSeconds(5);

  private static final Expectation NOT_READY =
      Expectation.unknown("Berth is still working it out. Ask again in a moment.");

  /** {@code failure} stands for every pod, if there is one. */
  public record Result(
      @Nullable PlannerSource source, ExpectedStarts starts, @Nullable Expectation failure) {
    public @Nullable Expectation find(Function<ExpectedStarts, @Nullable Expectation> pod) {
      return failure != null ? failure : pod.apply(starts);
    }
  }

  private final Reader reader;
  private final PlannerCopies copies;
  private final SharedResult<Result> shared;

  StartForecasts(Reader reader, PlannerCopies copies) {
    this.reader = reader;
    this.copies = copies;
    shared = new SharedResult<>(System::nanoTime, StartForecasts::onAThread, this::make);
  }

  /** Sets the work going. The supplier waits for it, and gives null if the pod no longer waits. */
  public Supplier<@Nullable Expectation> askFor(PodRef pod) {
    Supplier<Result> result =
        ask(it -> it.find(starts -> starts.of(pod)) != null, PATIENCE_FOR_A_POD);
    return () -> result.get().find(starts -> starts.of(pod));
  }

  /** It may lack the pods of the last moments. */
  public Result forAList() {
    return ask(any -> true, PATIENCE_FOR_A_LIST).get();
  }

  /** For pods that a what-if leaves waiting. It is made on the caller's thread, and in its turn. */
  public static ExpectedStarts after(
      Proposal proposal, Collection<PodRef> pods, PlannerCopy copy, PlannerCopies.Turn turn) {
    BooleanSupplier limit = new CpuLimit();
    return StartForecast.after(
        proposal, pods, copy, () -> limit.getAsBoolean() || turn.timeUsed() >= 1);
  }

  private Supplier<Result> ask(Predicate<Result> answers, Duration patience) {
    PlannerSource source = reader.source();
    Result notReady = new Result(null, ExpectedStarts.NONE, NOT_READY);
    CompletableFuture<Result> result =
        shared
            .ask(it -> source.equals(it.source()) && answers.test(it))
            .completeOnTimeout(notReady, patience.toMillis(), TimeUnit.MILLISECONDS);
    return () -> ApiCalls.awaitOutOfTurn(result, notReady);
  }

  private Result make() {
    PlannerSource source = reader.source();
    String failure;
    try {
      return new Result(source, StartForecast.of(copies.outOfTurn(), new CpuLimit()), null);
    } catch (ApiError noCopy) {
      failure = noCopy.getMessage() + ".";
    } catch (RuntimeException | AssertionError defect) {
      LOG.error("The forecast of starts failed. It ran on a copy, so the planner goes on", defect);
      failure = "Berth failed to work it out. Its log has the cause.";
    }
    return new Result(source, ExpectedStarts.NONE, Expectation.unknown(failure));
  }

  private static void onAThread(Runnable task, long delayNanos) {
    CompletableFuture.delayedExecutor(
            delayNanos,
            TimeUnit.NANOSECONDS,
            due -> {
              Thread thread = new Thread(due, "berth-forecast");
              thread.setDaemon(true);
              thread.start();
            })
        .execute(task);
  }
}
