package dev.berth.core.plan;

import dev.berth.core.book.Holds;
import dev.berth.core.limits.LimitHolds;
import dev.berth.core.model.PodRef;
import dev.berth.core.pacing.Timers;
import dev.berth.core.plan.PlannerCopy.PodCopy;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A copy of a planner in the making. It is taken in slices, between which the planner goes on. Pods
 * that change meanwhile are read again with the last slice, so all its facts are of that moment.
 */
public final class Copying {
  private static final int PODS_IN_A_SLICE = 2_000;

  /** A copy that was abandoned must not collect changes for ever. */
  private static final int MOST_CHANGES = 20_000;

  private final ClusterState state;
  private final Timers timers;
  private final LimitHolds limitHolds;
  private final Holds holds;
  private final KeptFacts facts;
  private final Pod[] pods;
  private final List<PodCopy> read;
  private final Map<Workload, Workload.Memory> workloads = new HashMap<>();
  private final Set<String> changed = new LinkedHashSet<>();
  private int next;

  /** Begins on the planner's thread, between passes. */
  public Copying(Planner planner) {
    this(planner.parts(), planner.facts());
    facts.follow(this);
  }

  private Copying(Assembly parts, KeptFacts facts) {
    state = parts.state;
    timers = parts.timers;
    limitHolds = parts.limitHolds;
    holds = parts.holds;
    this.facts = facts;
    pods = state.pods().toArray(Pod[]::new);
    read = new ArrayList<>(pods.length);
  }

  /** A whole copy of a planner that has few enough pods. It disturbs no copy that is under way. */
  public static Optional<PlannerCopy> atOnce(Planner planner, int mostPods) {
    if (planner.parts().state.pods().size() > mostPods) {
      return Optional.empty();
    }
    Copying copying = new Copying(planner.parts(), planner.facts());
    Arrays.stream(copying.pods).forEach(pod -> copying.add(pod, copying.read));
    return Optional.of(copying.finish());
  }

  /** Returns whether the copy can still be finished. */
  boolean readAgain(PodRef pod) {
    changed.add(pod.uid());
    return changed.size() <= MOST_CHANGES;
  }

  public int pods() {
    return pods.length;
  }

  /** False once a later copy has begun, the planner is another, or too much has changed. */
  public boolean canGoOn(Planner planner) {
    return planner.facts().follows(this);
  }

  /** Call it on the planner's thread, between passes, until it gives the copy. */
  public Optional<PlannerCopy> takeSlice() {
    if (next < pods.length) {
      for (int end = Math.min(pods.length, next + PODS_IN_A_SLICE); next < end; next++) {
        add(pods[next], read);
      }
      return Optional.empty();
    }
    facts.follow(null);
    return Optional.of(finish());
  }

  private PlannerCopy finish() {
    List<PodCopy> readAgain = new ArrayList<>();
    for (String uid : changed) {
      Pod pod = state.pod(uid);
      if (pod != null) {
        add(pod, readAgain);
      }
    }
    List<Workload.Memory> memories = new ArrayList<>(workloads.values());
    memories.addAll(state.workloads().memoriesOfEvicted());
    // Nothing would detach the other volumes in a copy, so there they go with their pods.
    List<KeptFacts.Kept<?>> all = new ArrayList<>(facts.all());
    state
        .volumes()
        .stuckAttachments()
        .forEach(it -> all.add(new KeptFacts.Kept<>(it, Planner::putStorage)));
    holds.uncleared().stream()
        .filter(RoomMade::isFor)
        .forEach(unit -> all.add(new KeptFacts.Kept<>(RoomMade.of(unit), RoomMade::giveTo)));
    return new PlannerCopy(
        timers.now(),
        all,
        read,
        changed,
        readAgain,
        memories,
        PlanSnapshot.HeldNode.byName(state.nodeHolds()),
        limitHolds.memories());
  }

  private void add(Pod pod, List<PodCopy> to) {
    if (pod.isConfirmed() && !pod.ref().isStandIn()) {
      to.add(PodCopy.of(pod));
      if (pod.hasUnit()) {
        workloads.computeIfAbsent(pod.workload(), Workload::memory);
      }
    }
  }
}
