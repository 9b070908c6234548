package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Creates each workload's pods, one at a time, and replaces those that are lost. A Job counts each
 * that had its finalizer, backs off, and fails at the default limit.
 */
public final class Controllers implements Watcher {
  /** The place of one pod, which its replacements take over. */
  private static final class Slot {
    final Workload workload;
    final int index;
    @Nullable PodInfo pod;
    @Nullable PodInfo changedTemplate;
    boolean closed;

    Slot(Workload workload, int index) {
      this.workload = workload;
      this.index = index;
    }
  }

  /** The detail of a failure that an eviction caused. */
  public static final String FOR_AN_EVICTION = "for an eviction";

  private static final int BACKOFF_LIMIT = 6;
  private static final Duration FIRST_BACK_OFF = Duration.ofSeconds(10);

  /** {@code failures} has the time of each that a Job has counted. */
  private record Running(Instant createdAt, List<Slot> slots, List<Instant> failures) {}

  private final World world;
  private final ApiServer api;
  private final Map<Workload, Running> workloads = new HashMap<>();
  private final Map<String, Slot> slotByUid = new HashMap<>();
  private int podsCreated;

  public Controllers(World world, ApiServer api) {
    this.world = world;
    this.api = api;
    api.tellAtOnce(this);
  }

  public void submit(Workload workload) {
    if (workloads.putIfAbsent(
            workload, new Running(world.timestamp(), new ArrayList<>(), new ArrayList<>()))
        != null) {
      throw new IllegalArgumentException(workload.name() + " has been submitted already");
    }
    scale(workload, workload.pods);
  }

  /** Scaling down deletes the pods that were added last. */
  public void scale(Workload workload, int pods) {
    Running running = running(workload);
    if (isWatched(workload)) {
      ControllerInfo info = info(workload, pods);
      api.write(Change.Kind.CONTROLLER, to -> to.putController(info));
    }
    List<Slot> slots = running.slots();
    while (slots.size() > pods) {
      close(slots.remove(slots.size() - 1));
    }
    int gapMillis = world.dice().between(0, 8);
    for (int delay = 0; slots.size() < pods; delay += gapMillis) {
      Slot slot = new Slot(workload, slots.size());
      slots.add(slot);
      if (workload.startNodes.isEmpty()) {
        world.agenda().expect(world.lag(delay, delay), () -> fill(slot, null));
      } else {
        fill(slot, workload.startNodes.get(slot.index % workload.startNodes.size()));
      }
    }
  }

  /** Deletes the controller and its pods, those that have finished too. */
  public void delete(Workload workload) {
    if (isWatched(workload)) {
      ControllerInfo info = info(workload, 0);
      api.write(Change.Kind.CONTROLLER, to -> to.removeController(info));
    }
    running(workload).slots().forEach(this::close);
    workloads.remove(workload);
  }

  /** Scales up the workload of the pod by one, which is made at once and after {@code like}. */
  public PodRef addPodBeside(PodRef pod, PodInfo like) {
    Workload workload = requireNonNull(workloadOf(pod));
    List<Slot> slots = running(workload).slots();
    Slot slot = new Slot(workload, slots.size());
    slots.add(slot);
    slot.changedTemplate = like;
    PodInfo added = newPod(slot);
    create(slot, added, null);
    return added.ref();
  }

  /** Whatever replaces this pod will be like it. */
  public void takeAsTemplate(PodInfo pod) {
    Slot slot = slotByUid.get(pod.ref().uid());
    if (slot != null) {
      slot.changedTemplate = pod;
    }
  }

  @Nullable Workload workloadOf(PodRef pod) {
    Slot slot = slotByUid.get(pod.uid());
    return slot == null ? null : slot.workload;
  }

  private Running running(Workload workload) {
    Running running = workloads.get(workload);
    if (running == null) {
      throw new IllegalArgumentException(workload.name() + " is not in the cluster");
    }
    return running;
  }

  private static boolean isWatched(Workload workload) {
    return workload.kind != Workload.Kind.BARE && workload.kind != Workload.Kind.CUSTOM;
  }

  private ControllerInfo info(Workload workload, int pods) {
    Instant createdAt = running(workload).createdAt();
    return new ControllerInfo(
        workload.namespace(), workload.kind.apiKind, workload.name(), createdAt, pods);
  }

  private boolean awaitsDriver(Slot slot) {
    if (!slot.workload.hasDriver || slot.index == 0) {
      return false;
    }
    PodInfo created = running(slot.workload).slots().get(0).pod;
    PodInfo driver = created == null ? null : api.facts().pod(created.ref().uid());
    return driver == null || !Pods.isLive(driver) || driver.status().phase() != Phase.RUNNING;
  }

  /** Has the workers follow their driver, if this pod is one. */
  private void follow(Slot slot, PodRef pod, Phase phase) {
    if (!slot.workload.hasDriver
        || slot.index > 0
        || slot.closed
        || slot.pod == null
        || !slot.pod.ref().equals(pod)) {
      return;
    }
    for (Slot worker : running(slot.workload).slots().stream().skip(1).toList()) {
      PodInfo its = worker.pod;
      if (phase == Phase.RUNNING && its == null) {
        world.agenda().expect(world.lag(500, 5_000), () -> fill(worker, null));
      } else if (phase != Phase.RUNNING && phase != Phase.PENDING && its != null) {
        world
            .agenda()
            .expect(world.lag(2, 50), () -> api.delete(its.ref(), its.spec().gracePeriod()));
      }
    }
  }

  private void close(Slot slot) {
    slot.closed = true;
    if (slot.pod != null) {
      api.delete(slot.pod.ref(), slot.pod.spec().gracePeriod());
    }
  }

  private void fill(Slot slot, @Nullable String node) {
    if (slot.closed || slot.pod != null || awaitsDriver(slot)) {
      return;
    }
    Workload workload = slot.workload;
    List<Instant> failures = running(workload).failures();
    if (failures.size() > BACKOFF_LIMIT) {
      running(workload).slots().forEach(this::close);
      return;
    }
    Duration backOff =
        failures.isEmpty()
            ? Duration.ZERO
            : Duration.between(
                world.now(),
                failures
                    .get(failures.size() - 1)
                    .plus(FIRST_BACK_OFF.multipliedBy(1L << (failures.size() - 1))));
    if (backOff.compareTo(Duration.ZERO) > 0) {
      world.agenda().expect(backOff, () -> fill(slot, node));
      return;
    }
    create(slot, newPod(slot), node);
  }

  private PodInfo newPod(Slot slot) {
    Workload workload = slot.workload;
    podsCreated++;
    // Generated names carry no order, so a scrambled counter stands in for them.
    String suffix =
        workload.kind == Workload.Kind.STATEFUL_SET
            ? Integer.toString(slot.index)
            : Long.toString(podsCreated * 1_000_003L % 1_679_616, Character.MAX_RADIX);
    PodInfo usual =
        workload.newPod(
            slot.index, workload.name() + "-" + suffix, "uid-" + podsCreated, world.timestamp());
    return slot.changedTemplate == null
        ? usual
        : slot.changedTemplate.recreated(usual.ref(), usual.createdAt(), usual.owner());
  }

  private void create(Slot slot, PodInfo pod, @Nullable String node) {
    slot.pod = pod;
    slotByUid.put(pod.ref().uid(), slot);
    slot.workload.needs.provide(slot.index, api);
    world.log(History.Kind.CREATED, pod.ref(), node == null ? "" : "on " + node);
    api.putPod(Pods.edited(pod, status -> status.node = node));
  }

  @Override
  public void putPod(PodInfo pod) {
    Slot slot = slotByUid.get(pod.ref().uid());
    if (slot == null) {
      return;
    }
    Workload.Kind kind = slot.workload.kind;
    if (slot.pod != null && slot.pod.ref().equals(pod.ref())) {
      slot.pod = pod;
    }
    follow(slot, pod.ref(), pod.status().phase());
    if (pod.status().phase() == Phase.SUCCEEDED) {
      slot.closed = true;
    } else if ((replacesTerminatingPods(kind) && !Pods.isLive(pod))
        || (kind != Workload.Kind.STATEFUL_SET && Pods.isFinished(pod))) {
      replace(slot, pod.ref());
    }
  }

  /** A Job does so unless its podReplacementPolicy is Failed, as it is here outside lockstep. */
  private boolean replacesTerminatingPods(Workload.Kind kind) {
    return kind == Workload.Kind.DEPLOYMENT
        || (kind == Workload.Kind.JOB && world.agenda().inLockstep());
  }

  @Override
  public void removePod(PodRef pod) {
    Slot slot = slotByUid.remove(pod.uid());
    if (slot != null) {
      follow(slot, pod, Phase.FAILED);
      replace(slot, pod);
    }
  }

  private void replace(Slot slot, PodRef lost) {
    if (slot.pod != null && slot.pod.ref().equals(lost)) {
      if (slot.workload.kind == Workload.Kind.JOB
          && !slot.closed
          && !slot.pod.status().untracked()) {
        running(slot.workload).failures().add(world.now());
        world.log(History.Kind.COUNTED, lost, api.wasEvicted(lost) ? FOR_AN_EVICTION : "");
      }
      slot.pod = null;
      if (slot.workload.kind != Workload.Kind.BARE) {
        int mostMillis = slot.workload.kind == Workload.Kind.DEPLOYMENT ? 50 : 1_000;
        world.agenda().expect(world.lag(2, mostMillis), () -> fill(slot, null));
      }
    }
  }
}
