package dev.berth.core.state.graph;

import dev.berth.core.memory.Memory;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.workload.StatedSizes;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts pods into workloads, and gives each workload its age and its expected size. */
public final class Workloads {
  private static final int EVICTED_KEPT = 10_000;
  private static final int NEWEST_KEPT = 16;

  private final Changes changes;
  private final Map<WorkloadKey, Workload> byKey = new HashMap<>();
  private final Map<WorkloadKey, Workload> evicted = new LinkedHashMap<>();
  // Those with pods that may have something to remember, so that nothing has to look at all.
  private final Set<Workload> withHistory = new LinkedHashSet<>();
  private final Consumer<Workload> noteHistory = withHistory::add;
  private final Map<WorkloadKey, ControllerInfo> controllers = new HashMap<>();
  private final Map<WorkloadKey, Set<Workload>> byController = new HashMap<>();
  // By namespace, so that no tenant's burst hides another's.
  private final Map<String, Deque<WorkloadKey>> newestControllers = new HashMap<>();
  private final Map<String, Integer> recognised = new HashMap<>();
  final StatedSizes statedSizes = new StatedSizes();

  Workloads(Changes changes) {
    this.changes = changes;
  }

  void join(Pod pod) {
    Workload workload =
        byKey.computeIfAbsent(pod.membership().workload(), key -> recallOrCreate(key, pod));
    pod.workload = workload;
    if (workload.pods.isEmpty()) {
      countRecognised(workload, 1);
    }
    if (!workload.pods.isEmpty() || workload.evictedAt != null) {
      withHistory.add(workload);
    }
    workload.pods.add(pod);
    workload.noteJoined(pod);
    statedSizes.add(pod.info, pod.membership().statement());
    if (pod.options.minPods() != null) {
      workload.podsNamingAGang++;
    }
    if (pod.confirmed) {
      ageTo(workload, pod.info.createdAt());
    }
    for (WorkloadKey controller : controllersOf(pod)) {
      if (workload.controllers.merge(controller, 1, Integer::sum) == 1) {
        byController.computeIfAbsent(controller, key -> new LinkedHashSet<>(2)).add(workload);
        consultControllers(workload);
      }
    }
  }

  /** The workload stays until {@link #dropIfEmpty}, since the pod may be about to rejoin it. */
  void leave(Pod pod) {
    Workload workload = pod.workload();
    pod.workload = null;
    workload.pods.remove(pod);
    if (workload.pods.isEmpty()) {
      countRecognised(workload, -1);
    }
    workload.noteLeft(pod);
    statedSizes.remove(pod.info, pod.membership().statement());
    if (pod.options.minPods() != null) {
      workload.podsNamingAGang--;
    }
    for (WorkloadKey controller : controllersOf(pod)) {
      if (workload.controllers.computeIfPresent(
              controller, (key, pods) -> pods == 1 ? null : pods - 1)
          == null) {
        byController.computeIfPresent(
            controller,
            (key, workloads) ->
                workloads.remove(workload) && workloads.isEmpty() ? null : workloads);
        consultControllers(workload);
      }
    }
  }

  /** How many workloads of a framework's kind have pods. */
  public int recognisedAs(String kind) {
    return recognised.getOrDefault(kind, 0);
  }

  private void countRecognised(Workload workload, int change) {
    if (workload.key().uid().equals(WorkloadKey.RECOGNISED)) {
      recognised.merge(
          workload.key().kind(), change, (count, more) -> count + more == 0 ? null : count + more);
    }
  }

  void dropIfEmpty(Workload workload) {
    if (!workload.pods.isEmpty()) {
      return;
    }
    withHistory.remove(workload);
    if (byKey.remove(workload.key(), workload) && workload.evictedAt != null) {
      evicted.put(workload.key(), workload);
      if (evicted.size() > EVICTED_KEPT) {
        evicted.remove(evicted.keySet().iterator().next());
      }
    }
  }

  /** Returns the workloads that it has pods in. */
  Set<Workload> putController(ControllerInfo info) {
    WorkloadKey key = new WorkloadKey(info.namespace(), info.kind(), info.name(), "");
    if (controllers.put(key, info) == null) {
      Deque<WorkloadKey> newest =
          newestControllers.computeIfAbsent(key.namespace(), unused -> new ArrayDeque<>());
      newest.add(key);
      if (newest.size() > NEWEST_KEPT) {
        newest.remove();
      }
    }
    Set<Workload> workloads = byController.getOrDefault(key, Set.of());
    workloads.forEach(this::consultControllers);
    return workloads;
  }

  /** Returns the workloads that it has pods in. */
  Set<Workload> removeController(String namespace, String kind, String name) {
    WorkloadKey key = new WorkloadKey(namespace, kind, name, "");
    controllers.remove(key);
    newestControllers.computeIfPresent(
        namespace, (unused, newest) -> newest.remove(key) && newest.isEmpty() ? null : newest);
    Set<Workload> workloads = byController.getOrDefault(key, Set.of());
    workloads.forEach(this::consultControllers);
    return workloads;
  }

  /** Null while the watch has not shown it. */
  public @Nullable Workload named(WorkloadKey key) {
    return byKey.get(key);
  }

  public @Nullable ControllerInfo controller(WorkloadKey key) {
    return controllers.get(key.withoutUid());
  }

  /** A few of the namespace's controllers of several pods that are new, and have no room yet. */
  public Stream<WorkloadKey> aboutToStart(String namespace, Instant since) {
    return Stream.ofNullable(newestControllers.get(namespace))
        .flatMap(Deque::stream)
        .filter(
            key -> {
              ControllerInfo controller = controllers.get(key);
              return controller != null
                  && controller.expectedPods() > 1
                  && controller.createdAt().isAfter(since)
                  && byController.getOrDefault(key, Set.of()).stream()
                      .allMatch(workload -> workload.placedPods() == 0);
            });
  }

  public @Nullable Terms termsOf(WorkloadKey key) {
    ControllerInfo controller = controllers.get(key);
    return controller == null ? statedSizes.termsOf(key) : controller.terms();
  }

  /** The workloads with pods of a group whose size another pod has changed since the last call. */
  List<Workload> takeResized() {
    return statedSizes.publish().stream()
        .flatMap(group -> byController.getOrDefault(group, Set.of()).stream())
        .toList();
  }

  /** Of the evicted workloads that have no pod left. */
  public List<Workload.Memory> memoriesOfEvicted() {
    return evicted.values().stream().map(Workload::memory).toList();
  }

  /** For a copy of the state, once its pods are in and before its first pass. */
  public void recall(Workload.Memory memory) {
    Workload workload = byKey.computeIfAbsent(memory.key(), this::create);
    workload.recall(memory);
    dropIfEmpty(workload);
  }

  /** Of the workloads whose age or back-offs the facts might not give again. */
  public List<Memory.Age> agesAt(Instant now) {
    withHistory.removeIf(workload -> !workload.hasHistory(now) && isAgeStated(workload));
    return Stream.concat(
            withHistory.stream().filter(workload -> workload.createdAt.isBefore(Instant.MAX)),
            evicted.values().stream().filter(workload -> workload.keepsItsAge(now)))
        .map(workload -> workload.ageAt(now))
        .toList();
  }

  /** Whether its age would be the same with any one of its pods left. */
  private boolean isAgeStated(Workload workload) {
    for (Map.Entry<WorkloadKey, Integer> owned : workload.controllers.entrySet()) {
      ControllerInfo controller = controllers.get(owned.getKey());
      if (controller != null
          && owned.getValue() == workload.pods.size()
          && controller.createdAt().equals(workload.createdAt)) {
        return true;
      }
    }
    return workload.pods.stream().allMatch(pod -> pod.info.createdAt().equals(workload.createdAt));
  }

  /** From an earlier planner. A later workload of the same name gets nothing. */
  public void recall(Memory.Age age) {
    Workload workload = byKey.get(age.workload());
    if (workload == null && age.evictedAt() != null && !evicted.containsKey(age.workload())) {
      workload = byKey.computeIfAbsent(age.workload(), this::create);
    } else if (workload == null || !workload.goesOnFrom(age)) {
      return;
    }
    ageTo(workload, age.createdAt());
    workload.takeOver(age);
    withHistory.add(workload);
    dropIfEmpty(workload);
  }

  private Workload recallOrCreate(WorkloadKey key, Pod pod) {
    Workload former = evicted.remove(key);
    return former != null && former.keepsItsAge(pod.info.createdAt()) ? former : create(key);
  }

  private Workload create(WorkloadKey key) {
    return new Workload(key, noteHistory);
  }

  private void consultControllers(Workload workload) {
    withHistory.add(workload);
    workload.controllersExpect = 0;
    Map<WorkloadKey, Integer> succeeded = new HashMap<>();
    for (WorkloadKey key : workload.controllers.keySet()) {
      ControllerInfo controller = controllers.get(key);
      if (controller != null) {
        workload.controllersExpect += controller.expectedPods();
        ageTo(workload, controller.createdAt());
        if (controller.succeededPods() > 0) {
          succeeded.put(key, controller.succeededPods());
        }
      }
    }
    workload.succeededBy = Map.copyOf(succeeded);
  }

  private void ageTo(Workload workload, Instant createdAt) {
    if (createdAt.isBefore(workload.createdAt)) {
      workload.createdAt = createdAt;
      changes.wantReview();
      for (Pod pod : workload.pods) {
        if (pod.unit != null) {
          pod.unit.account.demandVersion++;
        }
      }
    }
  }

  private static List<WorkloadKey> controllersOf(Pod pod) {
    return pod.confirmed ? pod.membership().sources() : List.of();
  }
}
