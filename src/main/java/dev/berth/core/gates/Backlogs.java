package dev.berth.core.gates;

import dev.berth.core.book.Book;
import dev.berth.core.pacing.Timers;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Which kinds of pod wait, and how many waiting pods of each queue kube-scheduler sees. */
public final class Backlogs {
  /** Controllers take a moment to create all the pods of a gang, and their claims. */
  private static final Duration TIME_TO_ARRIVE = Duration.ofSeconds(5);

  private final Timers timers;
  private final Book book;

  // The latest of each kind, which will be the last to start.
  private final Map<PodKind, Unit> byKind = new HashMap<>();
  private final Map<Account, Set<Unit>> ungated = new HashMap<>();

  private final Map<Account, Set<Pod>> starting = new HashMap<>();

  public Backlogs(Timers timers, Book book) {
    this.timers = timers;
    this.book = book;
  }

  /** The unit has a new reason to wait. */
  public void note(Unit unit) {
    if (unit.isGone() || unit.isStandIn()) {
      return;
    }
    if (waitsLong(unit)) {
      byKind.put(PodKind.of(unit), unit);
    }
    if (unit.anyPod(Backlogs::isSeen)) {
      ungated.computeIfAbsent(unit.account(), unused -> new LinkedHashSet<>()).add(unit);
    }
  }

  void noteStarting(Pod pod) {
    starting.computeIfAbsent(pod.account(), unused -> new LinkedHashSet<>()).add(pod);
  }

  /**
   * How many pods of the queue may start, and have yet to pass filter. It stops at {@code most}.
   */
  int startingIn(Account queue, int most) {
    int count = 0;
    for (Iterator<Pod> pods = starting.getOrDefault(queue, Set.of()).iterator();
        count < most && pods.hasNext(); ) {
      if (isStarting(pods.next())) {
        count++;
      } else {
        pods.remove();
      }
    }
    return count;
  }

  private static boolean isStarting(Pod pod) {
    return pod.isWaiting()
        && pod.hasReached(Hold.Stage.CLEARED)
        && !pod.hasReached(Hold.Stage.PASSED);
  }

  void forgetStarted() {
    starting.values().forEach(pods -> pods.removeIf(pod -> !isStarting(pod)));
    starting.values().removeIf(Set::isEmpty);
    byKind.values().removeIf(unit -> !waitsLong(unit));
    ungated.values().forEach(units -> units.removeIf(unit -> !unit.anyPod(Backlogs::isSeen)));
    ungated.values().removeIf(Set::isEmpty);
  }

  boolean has(PodKind kind) {
    Unit unit = byKind.get(kind);
    return unit != null && waitsLong(unit);
  }

  /**
   * Whether kube-scheduler keeps trying at least so many plain pods of the queue, or their weight,
   * in vain.
   */
  boolean showsAtLeast(Account queue, int pods) {
    int shown = 0;
    for (Iterator<Unit> units = ungated.getOrDefault(queue, Set.of()).iterator();
        shown < pods && units.hasNext(); ) {
      Unit unit = units.next();
      shown +=
          waitsLong(unit)
              ? unit.podsWhere(Backlogs::isSeen).stream()
                  .mapToInt(pod -> pod.constraints().weightInLine())
                  .sum()
              : 0;
    }
    return shown >= pods;
  }

  private static boolean isSeen(Pod pod) {
    return pod.node() == null && !pod.status().behindGate();
  }

  private boolean waitsLong(Unit unit) {
    return !unit.isGone()
        && switch (book.refusalOf(unit).reason()) {
          case PLANNING -> false;
          case GANG_INCOMPLETE, GANG_FIRST, GROUP_UNSEEN, DEVICE_CLAIM ->
              unit.oldestPod().createdAt().plus(TIME_TO_ARRIVE).isBefore(timers.now());
          default -> true;
        };
  }
}
