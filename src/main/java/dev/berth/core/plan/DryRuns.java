package dev.berth.core.plan;

import dev.berth.core.model.EvictionMark;
import dev.berth.core.state.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Asks the API server whether it would evict each victim, before any is marked and again after a
 * notice. A dry run passes through admission, so a refusal by policy costs no other victim.
 */
final class DryRuns {
  /** One that was sent this long before the notice ran out says too little of that moment. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  private static final Duration REPEAT = Duration.ofSeconds(30);

  private record Sent(Instant sentAt, boolean passed) {}

  private final World world;
  private final Marks marks;
  private final Map<Pod, Sent> sent = new HashMap<>();

  DryRuns(World world, Marks marks) {
    this.world = world;
    this.marks = marks;
  }

  void passed(Pod pod) {
    sent.computeIfPresent(pod, (unused, last) -> new Sent(last.sentAt(), true));
  }

  boolean allPassed(Eviction eviction) {
    return eviction.victims().stream().filter(Pod::isStaying).allMatch(this::hasPassed);
  }

  private boolean hasPassed(Pod pod) {
    Sent last = sent.get(pod);
    return last != null && last.passed() && !isStale(last, pod) && !pod.isEvictionRefused();
  }

  private boolean isStale(Sent last, Pod pod) {
    EvictionMark mark = marks.of(pod);
    return mark != null
        && !mark.deadline().isAfter(world.now())
        && last.sentAt().plus(FRESH).isBefore(mark.deadline());
  }

  /** Ends a pass. */
  void sync(List<Eviction> announced) {
    Set<Pod> victims = new LinkedHashSet<>();
    announced.forEach(eviction -> victims.addAll(eviction.victims()));
    victims.removeIf(pod -> !pod.isStaying() || pod.isEvictionRefused());
    sent.keySet().retainAll(victims);
    for (Pod pod : victims) {
      Sent last = sent.get(pod);
      if (last == null
          || (last.passed()
              ? isStale(last, pod)
              : !last.sentAt().plus(REPEAT).isAfter(world.now()))) {
        sent.put(pod, new Sent(world.now(), false));
        world.outbox().act(new Action.DryRun(pod.ref()));
        world.after(REPEAT, () -> {});
      }
    }
  }
}
