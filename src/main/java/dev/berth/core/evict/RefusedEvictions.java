package dev.berth.core.evict;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Holds;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Remembers the pods that the API server would not evict. Such a pod is no victim until a dry run
 * passes after a pause, and from then on it is evicted first, so that another refusal costs nobody.
 */
public final class RefusedEvictions implements PodObserver, Remembering {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);

  /** A dry run harms nobody, so it is repeated sooner than an eviction, which holds room. */
  private static final Duration LONGEST_IF_FORESEEN = Duration.ofMinutes(1);

  private static final Duration LONGEST = Duration.ofMinutes(10);
  private static final int MOST_SIBLINGS_TRIED = 256;

  private final ClusterState state;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Map<Pod, Memory.Pause> pauses = new LinkedHashMap<>();
  private final Set<Pod> askedAgain = new HashSet<>();

  public RefusedEvictions(
      ClusterState state, Timers timers, Outbox outbox, Book book, Holds holds) {
    this.state = state;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
  }

  public void note(Pod pod, String cause, boolean foreseen) {
    if (!askedAgain.remove(pod) && pod.isEvictionRefused()) {
      return;
    }
    Memory.Pause last = pauses.get(pod);
    // A budget's status may only have been late.
    boolean guarded = state.budgets().guards(pod);
    Duration longest = foreseen || guarded ? LONGEST_IF_FORESEEN : LONGEST;
    Duration pause =
        last == null
            ? FIRST_PAUSE
            : Collections.min(List.of(last.length().multipliedBy(2), longest));
    pauses.put(pod, new Memory.Pause(pause, timers.now().plus(pause)));
    pod.setEvictionRefusal(cause);
    timers.after(pause, () -> askAgain(pod));
    state.changes().wantReview();
    if (foreseen && !guarded && last == null && pod.isVictim()) {
      trySiblingsOf(pod);
    }
  }

  /** What protects one pod of a workload mostly protects all, and a review finds only a few. */
  private void trySiblingsOf(Pod pod) {
    pod.workload().pods().stream()
        .filter(other -> other.isStaying() && !other.isVictim() && !pauses.containsKey(other))
        .limit(MOST_SIBLINGS_TRIED)
        .forEach(other -> outbox.act(new Action.DryRun(other.ref())));
  }

  private void askAgain(Pod pod) {
    // The planner follows a budget by itself.
    if (pod.isBound()
        && (book.hasRefused() || !holds.uncleared().isEmpty())
        && state.budgets().allows(pod)) {
      askedAgain.add(pod);
      outbox.act(new Action.DryRun(pod.ref()));
    } else {
      lift(pod);
    }
  }

  public void dryRunPassed(Pod pod) {
    if (askedAgain.remove(pod)) {
      lift(pod);
    }
  }

  private void lift(Pod pod) {
    pod.setEvictionRefusal(null);
    state.changes().wantReview();
  }

  boolean wasEverRefused(Pod pod) {
    return pauses.containsKey(pod);
  }

  @Override
  public void gone(Pod pod) {
    pauses.remove(pod);
    askedAgain.remove(pod);
  }

  @Override
  public Stream<Memory.RefusedEviction> memories() {
    return pauses.entrySet().stream()
        .map(
            it ->
                new Memory.RefusedEviction(
                    it.getKey().ref(), it.getValue(), it.getKey().evictionRefusal()));
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.RefusedEviction old) {
      Pod pod = state.pod(old.pod().uid());
      if (pod != null && pauses.putIfAbsent(pod, old.pause()) == null && old.cause() != null) {
        pod.setEvictionRefusal(old.cause());
        timers.at(old.pause().until(), () -> askAgain(pod));
      }
    }
  }
}
