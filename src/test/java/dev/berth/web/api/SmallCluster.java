package dev.berth.web.api;

import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;

import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.plan.Planner;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.usage.Sheets;
import dev.berth.web.wire.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Two nodes of two GPUs. The guest, which is guaranteed one, ran four pods. The owner, which is
 * guaranteed two, has had one of them evicted, and also has a pod that fits nowhere.
 */
final class SmallCluster implements PlannerSource {
  final PlannerRig rig = new PlannerRig();
  volatile Status.Leader leader = new Status.Leader("berth-0", true);
  volatile boolean ready = true;
  volatile UsageSource usage = Sheets.lastWeek();

  SmallCluster() {
    rig.planner.putQueue(queue("owner", gpus(2), Resources.NONE));
    rig.planner.putQueue(queue("guest", gpus(1), gpus(8)));
    rig.nodes(node("n1", "r1", gpus(2)), node("n2", "r2", gpus(2)))
        .addEach(
            4,
            i -> pod("secret-" + i, gpus(1)).in("guest").workload("secret").on("n" + (1 + i / 2)))
        .add(pod("train", gpus(1)).in("owner"), pod("huge", gpus(3)).in("owner"))
        .after(Duration.ofSeconds(2));
    evictTheMarkedPod();
  }

  /** Plays the watch, which shows the mark, and then the API server, which accepts the eviction. */
  private void evictTheMarkedPod() {
    Action.Mark marked =
        rig.actions.stream()
            .filter(Action.Mark.class::isInstance)
            .map(Action.Mark.class::cast)
            .findFirst()
            .orElseThrow();
    PodInfo victim =
        pod(marked.pod().name(), gpus(1)).in("guest").workload("secret").on("n2").info();
    Instant since = victim.status().runningSince();
    rig.planner.putPod(
        victim.withStatus(
            new PodStatus(
                PodStatus.Phase.RUNNING, "n2", null, false, true, since, null, marked.mark())));
    rig.plan().answer(victim.ref(), EvictionAnswer.ACCEPTED);
    rig.plan();
  }

  @Override
  public synchronized <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return CompletableFuture.completedFuture(query.apply(rig.planner));
  }

  @Override
  public Status.Leader leader() {
    return leader;
  }

  @Override
  public boolean isReady() {
    return ready;
  }

  @Override
  public UsageSource usage() {
    return usage;
  }
}
