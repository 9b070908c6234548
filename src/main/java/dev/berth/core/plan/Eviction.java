package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.explain.EvictionGrounds;
import dev.berth.core.model.EvictionMark;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One set of victims, from its notice until the last of them is evicted. */
final class Eviction {
  private final @Nullable Unit asker;
  private final String cause;
  private final Map<Pod, Reason> victims;
  private @Nullable EvictionGrounds grounds;

  /** There is no asker when a gang is rolled back or finished off, and its marks give the cause. */
  Eviction(@Nullable Unit asker, String cause, Map<Pod, Reason> victims) {
    this.asker = asker;
    this.cause = cause;
    this.victims = victims;
  }

  static Eviction of(Unit asker, Clearance clearance, QueueTree queues) {
    Map<Pod, Reason> victims = new LinkedHashMap<>();
    clearance.victimPods().forEach(pod -> victims.put(pod, clearance.reasonFor(asker, pod.unit())));
    Eviction eviction = new Eviction(asker, "", victims);
    eviction.grounds = new EvictionGrounds(asker, clearance, queues);
    return eviction;
  }

  @Nullable Unit asker() {
    return asker;
  }

  /** Whom the victim's mark is for. */
  String markFor(Pod victim) {
    return asker == null || asker.isGone()
        ? cause
        : EvictionMark.describeAsker(
            asker.account().name(), reasonFor(victim).publicName(), asker.oldestPod().ref().uid());
  }

  /** Null unless the planner chose the victims for an asker. */
  @Nullable EvictionGrounds grounds() {
    return grounds;
  }

  boolean takes(Pod pod) {
    return victims.containsKey(pod);
  }

  List<Pod> victims() {
    return List.copyOf(victims.keySet());
  }

  /**
   * The pod stays after all. If it is chosen again, that is another eviction, with a new notice.
   */
  void drop(Pod victim) {
    victims.remove(victim);
  }

  Reason reasonFor(Pod victim) {
    return requireNonNull(victims.get(victim));
  }
}
