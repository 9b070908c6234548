package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.devices.DeviceObstacle;
import dev.berth.core.eviction.Ask;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Obstacle;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pods that are still in the room that a unit holds. */
final class LeavingPods {
  private LeavingPods() {}

  static Finding of(Ask ask, Refusal refusal) {
    Set<Node> seen = new HashSet<>(2);
    List<Step> steps = new ArrayList<>();
    int leaving = 0;
    for (Pod pod : ask.pods()) {
      Node node = pod.node();
      if (node != null && seen.add(node)) {
        List<Pod> leavers = leaversOn(node);
        leaving += leavers.size();
        if (steps.size() < Step.SAMPLE) {
          steps.add(stepOf(node, leavers));
        }
      }
    }
    Obstacle volume = leaving == 0 ? volumeAwaitedBy(ask) : null;
    if (volume != null) {
      return new Finding(
          refusal.detail() + ", but for now: " + volume,
          "Wait: it starts once the volumes that no pod uses there are detached, and its own are"
              + " ready.",
          steps);
    }
    DeviceObstacle device = leaving == 0 ? deviceAwaitedBy(ask) : null;
    if (device != null) {
      return new Finding(
          refusal.detail() + ", but for now " + device,
          "Wait: it starts once kube-controller-manager has deallocated the claims of the pods that"
              + " have gone, and pods with less choice have their devices.",
          steps);
    }
    if (leaving == 0) {
      return new Finding(
          refusal.detail(),
          "Wait: it starts once the pods that are leaving its queue or its surroundings are gone,"
              + " and those that kube-scheduler is binding have landed.",
          steps);
    }
    return new Finding(
        Figures.counted(leaving, "pod") + " " + refusal.detail(),
        "Wait: it starts once enough of them are gone, which takes their notice and grace period.",
        steps);
  }

  private static @Nullable Obstacle volumeAwaitedBy(Ask ask) {
    return ask.pods().stream()
        .filter(pod -> pod.hold() != null)
        .map(ask.state().volumes()::awaitedBy)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable DeviceObstacle deviceAwaitedBy(Ask ask) {
    return ask.pods().stream()
        .filter(pod -> pod.hold() != null)
        .map(ask.state().devices()::awaitedBy)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static List<Pod> leaversOn(Node node) {
    List<Pod> leavers = new ArrayList<>();
    for (Pod pod : node.boundPods()) {
      if (pod.isLeaving()) {
        leavers.add(pod);
      }
    }
    return leavers;
  }

  private static Step stepOf(Node node, List<Pod> leavers) {
    Step[] steps = new Step[Math.min(leavers.size(), Step.SAMPLE)];
    for (int i = 0; i < steps.length; i++) {
      steps[i] = stepOf(leavers.get(i));
    }
    return Step.of(Step.Kind.NODE, node.name(), Step.State.WAITING, "its hold is here")
        .withChildren(List.of(steps));
  }

  private static Step stepOf(Pod pod) {
    EvictionMark mark = pod.status().mark();
    Instant deletion = pod.status().deletionDeadline();
    List<Figure> figures = new ArrayList<>(Figure.quantities("requests", pod.requests()));
    if (deletion != null) {
      figures.add(Figure.time("goneBy", deletion));
    } else if (mark != null) {
      figures.add(Figure.time("noticeEnds", mark.deadline()));
    }
    return Step.of(
            pod.isVictim() ? Step.Kind.VICTIM : Step.Kind.POD,
            pod.ref().name(),
            Step.State.INFO,
            deletion != null ? "it is terminating" : "it has been chosen for eviction")
        .in(pod.ref().namespace())
        .withFigures(figures);
  }
}
