package dev.berth.core.plan;

import dev.berth.core.action.Outbox;
import dev.berth.core.limits.LimitHolds;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.pacing.Timers;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a planner knew at one moment. It shares only immutable values with that planner. */
public final class PlannerCopy {
  /** A pod, with what the planner knew of it besides. */
  record PodCopy(PodInfo info, Pod.Memory memory, @Nullable String heldOn, boolean passed) {
    static PodCopy of(Pod pod) {
      Hold hold = pod.hold();
      return new PodCopy(
          pod.info(),
          pod.memory(),
          hold == null ? null : hold.node().name(),
          pod.hasReached(Hold.Stage.PASSED));
    }

    /** A fresh planner tries a nominated node first, and so gives the same holds again. */
    PodInfo asFact() {
      if (heldOn == null) {
        return info;
      }
      return info.withStatus(
          passed ? info.status().boundTo(heldOn) : info.status().nominatedFor(heldOn));
    }
  }

  private final Instant takenAt;
  private final List<KeptFacts.Kept<?>> facts;
  private final List<PodCopy> read;
  private final Set<String> outdated;
  private final List<PodCopy> readAgain;
  private final List<Workload.Memory> workloads;
  private final Map<String, PlanSnapshot.HeldNode> heldNodes;
  private final List<LimitHolds.Memory> limitHolds;

  PlannerCopy(
      Instant takenAt,
      List<KeptFacts.Kept<?>> facts,
      List<PodCopy> read,
      Set<String> outdated,
      List<PodCopy> readAgain,
      List<Workload.Memory> workloads,
      Map<String, PlanSnapshot.HeldNode> heldNodes,
      List<LimitHolds.Memory> limitHolds) {
    this.takenAt = takenAt;
    this.facts = facts;
    this.read = read;
    this.outdated = outdated;
    this.readAgain = readAgain;
    this.workloads = workloads;
    this.heldNodes = heldNodes;
    this.limitHolds = limitHolds;
  }

  public static PlannerCopy ofEmptyCluster(Instant at) {
    return new PlannerCopy(
        at, List.of(), List.of(), Set.of(), List.of(), List.of(), Map.of(), List.of());
  }

  public Instant takenAt() {
    return takenAt;
  }

  /** The facts of any kind but pods. */
  public <T> Stream<T> all(Class<T> kind) {
    return facts.stream().map(KeptFacts.Kept::fact).filter(kind::isInstance).map(kind::cast);
  }

  public Stream<DeviceFact> deviceFacts() {
    return all(Planner.OfDevices.class).map(Planner.OfDevices::fact);
  }

  /** A pod that filter had passed counts as bound. */
  public Stream<PodInfo> pods() {
    return podCopies().map(PodCopy::asFact);
  }

  /** A planner of its own, which has yet to run its first pass. */
  public Planner newPlanner(InstantSource clock, Outbox outbox) {
    Planner planner = new Planner(clock, outbox);
    ClusterState state = planner.parts().state;
    facts.forEach(fact -> fact.giveTo(planner));
    podCopies()
        .forEach(
            copy -> {
              planner.putPod(copy.asFact());
              Pod pod = Objects.requireNonNull(state.pod(copy.info().ref().uid()));
              if (!copy.passed()) {
                pod.recall(copy.memory());
              }
            });
    for (Workload.Memory memory : workloads) {
      state.workloads().recall(memory);
      memory.endsOfBackOffs().forEach(end -> reviewIfAhead(planner.parts().timers, end));
    }
    heldNodes.forEach((name, held) -> holdAgain(state, name, held));
    limitHolds.forEach(planner.parts().limitHolds::recall);
    planner.parts().drain.trustEndsFrom(takenAt);
    planner.factsLoaded();
    return planner;
  }

  static void holdAgain(ClusterState state, String name, PlanSnapshot.HeldNode held) {
    state.regroup();
    Pod pod = state.pod(held.holder());
    Node node = state.topology().node(name);
    if (pod != null && pod.hasUnit() && node != null) {
      state.nodeHolds().hold(pod.unit(), node, held.cause(), held.since());
      NodeHold hold = Objects.requireNonNull(node.nodeHold());
      hold.setNeededAt(held.neededAt());
      hold.setNextChoice(held.nextChoice());
    }
  }

  private static void reviewIfAhead(Timers timers, Instant time) {
    if (time.isAfter(timers.now())) {
      timers.reviewAt(time);
    }
  }

  private Stream<PodCopy> podCopies() {
    return Stream.concat(
        read.stream().filter(pod -> !outdated.contains(pod.info().ref().uid())),
        readAgain.stream());
  }
}
