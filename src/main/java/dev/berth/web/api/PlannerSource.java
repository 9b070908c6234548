package dev.berth.web.api;

import dev.berth.core.plan.Planner;
import dev.berth.core.usage.UsageSource;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.proposal.Admission;
import dev.berth.web.wire.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The API's way to a planner, in the service or in a simulation. Any thread may call it. */
public interface PlannerSource {
  /** Runs the query between passes, where nothing else touches the planner. */
  <T> CompletableFuture<T> read(Function<Planner, T> query);

  default Status.Leader leader() {
    return new Status.Leader(null, true);
  }

  /** Whether the whole cluster has been read and planned. */
  default boolean isReady() {
    return true;
  }

  /** How what-if is to read pods. */
  default Admission admission() {
    return Admission.withoutCluster();
  }

  default List<Status.Watch> watches() {
    return List.of();
  }

  /** Berth's resources whose spec is refused, other than Queues. */
  default List<InvalidObject> invalidObjects() {
    return List.of();
  }

  /** What keeps records from being stored or read. */
  default List<String> recordProblems() {
    return List.of();
  }

  /** The stored resource-hours. Where none are kept, every period is a gap. */
  default UsageSource usage() {
    return (period, reader) -> new UsageSource.Reading(period, List.of());
  }
}
