package dev.berth.core.placement;

import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The pods that controllers are still creating, by the rack that their workload started in. A Job's
 * pods appear over some seconds, and two Jobs should not both count on the same room meanwhile.
 */
public final class Arrivals {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private record Expected(Domain rack, Resources perPod, Instant until) {}

  private final InstantSource clock;
  private final Map<Workload, Expected> expected = new LinkedHashMap<>();

  public Arrivals(InstantSource clock) {
    this.clock = clock;
  }

  public void noteHeld(Pod pod, Node node) {
    expected.remove(pod.workload());
    if (stillToPlace(pod.workload()) > 0) {
      expected.put(
          pod.workload(),
          new Expected(node.rack(), pod.nodeRequests(), clock.instant().plus(PATIENCE)));
    }
    Instant now = clock.instant();
    Iterator<Expected> oldest = expected.values().iterator();
    while (oldest.hasNext() && oldest.next().until().isBefore(now)) {
      oldest.remove();
    }
  }

  /** What other workloads than this one are about to take, by rack. */
  Map<Domain, Resources> besides(Workload own) {
    Instant now = clock.instant();
    Map<Domain, Resources> byRack = new HashMap<>();
    expected.forEach(
        (workload, arrival) -> {
          if (!workload.equals(own)
              && !workload.pods().isEmpty()
              && now.isBefore(arrival.until())) {
            byRack.merge(
                arrival.rack(), arrival.perPod().times(stillToPlace(workload)), Resources::plus);
          }
        });
    return byRack;
  }

  static int stillToPlace(Workload workload) {
    return Math.max(0, workload.expectedPods() - workload.placedPods());
  }
}
