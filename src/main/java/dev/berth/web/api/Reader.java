package dev.berth.web.api;

import dev.berth.core.plan.Planner;
import dev.berth.kube.config.InvalidObject;
import dev.berth.web.wire.Status;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the leader's planner from a worker thread. Anything else ends the request with 503. */
@Singleton
public final class Reader {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private volatile @Nullable PlannerSource served;

  /** From now on the API answers for this planner. */
  public void serve(PlannerSource source) {
    served = source;
  }

  public PlannerSource source() {
    PlannerSource source = served;
    if (source == null) {
      throw new ApiError(503, "Berth is starting");
    }
    return source;
  }

  /** Verbs wait while the query runs, so it must take about a millisecond and change nothing. */
  public <T> T read(Function<Planner, T> query) {
    requireLeader();
    CompletableFuture<T> result = source().read(query);
    try {
      return result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException late) {
      result.cancel(false);
      throw new ApiError(503, "The planner did not answer in " + PATIENCE.toSeconds() + " seconds");
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new ApiError(503, "Berth is stopping");
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof ApiError error
          ? error
          : new IllegalStateException(failure.getCause());
    }
  }

  /** Reads {@code size} items at a time, so that verbs and passes run in between. */
  public <I, T> List<T> readInSlices(
      List<I> items, int size, BiFunction<Planner, List<I>, List<T>> query) {
    List<T> results = new ArrayList<>(items.size());
    for (int from = 0; from < items.size(); from += size) {
      List<I> slice = items.subList(from, Math.min(items.size(), from + size));
      results.addAll(read(planner -> query.apply(planner, slice)));
    }
    return results;
  }

  /** The objects of one kind whose spec is refused, by name. */
  public Map<String, InvalidObject> invalid(Class<? extends HasMetadata> kind) {
    return source().invalidObjects().stream()
        .filter(object -> object.kind().equals(kind))
        .collect(Collectors.toMap(InvalidObject::name, object -> object));
  }

  /** A test for the names of the queue and of all under it. Null asks for every queue. */
  public Predicate<String> queuesUnder(@Nullable String queue) {
    if (queue == null) {
      return name -> true;
    }
    Set<String> subtree = read(planner -> planner.view().queuesUnder(queue));
    // Decisions outlast their queue.
    return name -> name.equals(queue) || subtree.contains(name);
  }

  /** A standby plans too, but to no effect, so its plan explains nothing. */
  public void requireLeader() {
    Status.Leader leader = source().leader();
    if (!leader.self()) {
      String other = leader.identity();
      throw new ApiError(
          503,
          "This replica is not the leader. "
              + (other == null ? "No leader is known at the moment" : "The leader is " + other),
          other);
    }
    if (!source().isReady()) {
      throw new ApiError(503, "Berth is still reading the cluster");
    }
  }
}
