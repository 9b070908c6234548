package dev.berth.core.gates;

import dev.berth.core.model.PodStatus;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Lets each queue's pods through the gate a few at a time. kube-scheduler tries pods in the order
 * in which they came, so a large release would keep every other queue's next pod waiting behind it.
 * Showing pods to autoscalers is paced too, so that those writes delay no others.
 */
final class GatePacer {
  /** In plain pods. One with many rules takes kube-scheduler longer, and counts for more. */
  static final int WINDOW = 16;

  /** A pod that kube-scheduler has not tried by then gives its place up. */
  static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final class Lane {
    private final Set<Pod> starting = new LinkedHashSet<>();
    private final Set<Pod> toTry = new LinkedHashSet<>();
    private final Map<Pod, Instant> untriedSince = new HashMap<>();

    boolean hasRoom() {
      return untriedSince.keySet().stream().mapToInt(pod -> pod.constraints().weightInLine()).sum()
          < WINDOW;
    }

    boolean hasMore() {
      return !starting.isEmpty() || !toTry.isEmpty();
    }
  }

  private final Timers timers;
  private final Map<Account, Lane> lanes = new LinkedHashMap<>();
  private Instant wakeAt = Instant.MIN;

  GatePacer(Timers timers) {
    this.timers = timers;
  }

  /** Pods that may start go ahead of those that will only be shown or tried. */
  void add(Pod pod) {
    Lane lane = lanes.computeIfAbsent(pod.account(), unused -> new Lane());
    (pod.hasReached(Hold.Stage.CLEARED) ? lane.starting : lane.toTry).add(pod);
  }

  /** Hands on as many of the pods that are still due as there is room for. */
  void release(Predicate<Pod> due, Consumer<Pod> write) {
    Instant now = timers.now();
    for (Lane lane : lanes.values()) {
      lane.untriedSince
          .entrySet()
          .removeIf(it -> wasTried(it.getKey()) || !it.getValue().plus(PATIENCE).isAfter(now));
      while (lane.hasMore() && lane.hasRoom()) {
        Set<Pod> line = lane.starting.isEmpty() ? lane.toTry : lane.starting;
        Pod pod = line.iterator().next();
        line.remove(pod);
        if (due.test(pod)) {
          write.accept(pod);
          lane.untriedSince.put(pod, now);
        }
      }
      if (lane.hasMore() && !wakeAt.isAfter(now)) {
        wakeAt = now.plus(PATIENCE);
        timers.passAt(wakeAt);
      }
    }
    lanes.values().removeIf(lane -> lane.untriedSince.isEmpty());
  }

  private static boolean wasTried(Pod pod) {
    return !pod.isWaiting()
        || pod.hasReached(Hold.Stage.PASSED)
        || pod.status().unschedulable()
        || (pod.status().gate() == PodStatus.Gate.SHOWN && !pod.hasReached(Hold.Stage.CLEARED));
  }
}
