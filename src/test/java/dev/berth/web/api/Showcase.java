package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.usage.UsageSource;
import dev.berth.kube.config.InvalidObject;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.ReservationResource;
import dev.berth.simulator.Nodes;
import dev.berth.simulator.Queue;
import dev.berth.simulator.Reservation;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.cluster.Workload;
import dev.berth.web.usage.Sheets;
import dev.berth.web.wire.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A little of everything. Vision borrows, and has lost pods to research. Speech runs in the
 * partition fast, whose nodes have maintenance times. The node spare-1 is held for a gang that is
 * still too big. One object of each kind is invalid, and so is a change to the Queue platform.
 */
public final class Showcase implements PlannerSource {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final Duration A_WHILE = Duration.ofSeconds(10);

  public final Simulation simulation = start();
  public volatile Status.Leader leader = new Status.Leader("berth-0", true);

  private static Simulation start() {
    var fast = new QueuePartitions.Share("fast", Map.of(GPU, new Amount.Quantity(8)), Map.of());
    Workload transcribe = Workload.job("speech", "transcribe", 3).gpus(4).cpu(8);
    Simulation simulation =
        Simulation.seeded(1)
            .add(Nodes.named("gpu", 6).cpu(32).gpus(8).inRacksOf(3).label(ZONE, "east"))
            .add(
                Nodes.named("fast", 2)
                    .cpu(32)
                    .gpus(8)
                    .inRacksOf(2)
                    .label(ZONE, "west")
                    .label("pool", "fast"))
            .applyPartition("fast", "pool", PartitionSpec.Mode.EXCLUSIVE)
            .apply(Queue.named("company").guarantee(GPU, 36))
            .apply(Queue.named("research").under("company").guarantee(GPU, 24).bookable())
            .apply(Queue.named("vision").under("company").guarantee(GPU, 12).max(GPU, 44))
            .apply(Queue.named("platform").guarantee(GPU, 8))
            .apply(Queue.named("speech").partitions(new QueuePartitions(List.of(fast), "fast")))
            .runFor(A_WHILE)
            .submit(Workload.deployment("platform", "inference", 4).gpus(2).cpu(4))
            .submit(transcribe)
            .runFor(A_WHILE)
            .submit(Workload.deployment("vision", "sweep", 20).gpus(2).cpu(2))
            .runFor(A_WHILE)
            .submit(Workload.job("research", "finetune", 2).gpus(4).cpu(8).gang())
            .runFor(Duration.ofMinutes(2))
            .submit(Workload.job("research", "pretrain", 8).gpus(8).cpu(16).gang())
            .apply(
                new Reservation("nightly", "research", Resources.of(GPU, 8))
                    .opensIn(Duration.ofHours(20))
                    .lasts(Duration.ofHours(2)))
            .runFor(A_WHILE)
            .provision(Nodes.named("spare", 1).cpu(32).gpus(8).inRacksOf(1).label(ZONE, "west"))
            .protect(transcribe, 3)
            .annotateForMaintenance("fast-1", "2030-01-02 07:00+01:00")
            .annotateForMaintenance("fast-2", "<b>soon</b>")
            .runFor(A_WHILE);
    simulation
        .view()
        .planner()
        .setInvalidQueues(
            new InvalidQueues(
                List.of(
                    invalid(
                        "platform",
                        false,
                        "the guarantee of nvidia.com/gpu (8) is above its maximum (4)"),
                    invalid(
                        "robotics",
                        true,
                        "submitters.serviceAccounts has \"secret\", which is not"
                            + " namespace/name"))));
    return simulation.runFor(A_WHILE);
  }

  private static InvalidQueue invalid(String name, boolean isNew, String problem) {
    return new InvalidQueue(name, problem, isNew, null, List.of(name), Submitters.NOBODY, null);
  }

  @Override
  public <T> CompletableFuture<T> read(Function<Planner, T> query) {
    return ApiRig.sourceOf(simulation).read(query);
  }

  @Override
  public Status.Leader leader() {
    return leader;
  }

  @Override
  public List<Status.Watch> watches() {
    return List.of(
        new Status.Watch("pods", 0.2, true),
        new Status.Watch("persistentvolumeclaims", 31.5, true));
  }

  @Override
  public List<InvalidObject> invalidObjects() {
    return List.of(
        new InvalidObject(PartitionResource.class, "slow", "nodeSelector tests no label", ""),
        new InvalidObject(ReservationResource.class, "weekly", "duration is missing", "vision"),
        new InvalidObject(PolicyResource.class, "default", "gangTimeout must be above zero", ""));
  }

  @Override
  public UsageSource usage() {
    return Sheets.lastWeek();
  }
}
