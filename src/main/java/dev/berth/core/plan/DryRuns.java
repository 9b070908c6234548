package dev.berth.core.plan;

import dev.berth.core.model.EvictionMark;
import dev.berth.core.state.Hold;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks the API server whether it would evict each victim, before any is marked and again after a
 * notice, and whether it would bind their asker. A dry run passes through admission, so a refusal
 * by policy costs no victim.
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
    return subjectsOf(eviction).allMatch(this::hasPassed);
  }

  private static Stream<Pod> subjectsOf(Eviction eviction) {
    Unit asker = eviction.asker();
    return Stream.concat(
        eviction.victims().stream().filter(Pod::isStaying),
        asker == null || asker.isStandIn()
            ? Stream.empty()
            : asker.podsWhere(pod -> pod.hold() != null).stream());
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
    Set<Pod> subjects = new LinkedHashSet<>();
    announced.stream()
        .flatMap(DryRuns::subjectsOf)
        .filter(pod -> !pod.isEvictionRefused())
        .forEach(subjects::add);
    sent.keySet().retainAll(subjects);
    for (Pod pod : subjects) {
      Sent last = sent.get(pod);
      if (last == null
          || (last.passed()
              ? isStale(last, pod)
              : !last.sentAt().plus(REPEAT).isAfter(world.now()))) {
        sent.put(pod, new Sent(world.now(), false));
        Hold hold = pod.hold();
        world
            .outbox()
            .act(
                hold == null
                    ? new Action.DryRun(pod.ref())
                    : new Action.DryBind(pod.ref(), hold.node().name()));
        world.after(REPEAT, () -> {});
      }
    }
  }
}
