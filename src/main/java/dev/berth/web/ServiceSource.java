package dev.berth.web;

import dev.berth.core.plan.Planner;
import dev.berth.core.usage.UsageSource;
import dev.berth.kube.Service;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.proposal.Admission;
import dev.berth.web.api.PlannerSource;
import dev.berth.web.wire.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The running service's planner of the moment. */
record ServiceSource(Service service) implements PlannerSource {
  @Override
  public <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return service.loop().read(query);
  }

  @Override
  public Status.Leader leader() {
    return new Status.Leader(service.leader().orElse(null), service.mayAct());
  }

  @Override
  public boolean isReady() {
    return service.loop().isReady();
  }

  @Override
  public Admission admission() {
    return service.admission();
  }

  @Override
  public List<Status.Watch> watches() {
    return service.mirrors().stream()
        .map(
            watch ->
                new Status.Watch(watch.kind(), watch.age().toMillis() / 1000.0, watch.isCurrent()))
        .toList();
  }

  @Override
  public List<InvalidObject> invalidObjects() {
    return service.invalidObjects();
  }

  @Override
  public List<String> recordProblems() {
    return service.recordHealth().problems();
  }

  @Override
  public UsageSource usage() {
    return service.usage();
  }
}
