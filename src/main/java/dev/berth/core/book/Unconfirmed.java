package dev.berth.core.book;

import dev.berth.core.model.PodRef;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The pods that a verb has shown and the watch has not. They may not exist, so they are few, no
 * eviction begins while there is one, and one that proves false ends the practice for a while.
 */
public final class Unconfirmed {
  private static final int MOST = 500;
  private static final Duration DISTRUST = Duration.ofMinutes(10);

  private final Timers timers;
  private final Set<Pod> pods = new LinkedHashSet<>();
  private Instant distrustedUntil = Instant.MIN;

  public Unconfirmed(Timers timers) {
    this.timers = timers;
  }

  public boolean takesMore() {
    return pods.size() < MOST && !timers.now().isBefore(distrustedUntil);
  }

  /** Later pods wait for the watch, which costs them only a retry. */
  public void distrust() {
    distrustedUntil = timers.now().plus(DISTRUST);
  }

  public void add(Pod pod) {
    pods.add(pod);
  }

  public void remove(Pod pod) {
    pods.remove(pod);
  }

  public boolean contains(Pod pod) {
    return pods.contains(pod);
  }

  public boolean isEmpty() {
    return pods.isEmpty();
  }

  public List<PodRef> refs() {
    return pods.stream().map(Pod::ref).toList();
  }
}
