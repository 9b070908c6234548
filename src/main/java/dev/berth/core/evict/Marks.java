package dev.berth.core.evict;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the notices of eviction on pods equal to the ones that the plan calls for. */
public final class Marks implements PodObserver {
  private static final Duration REPEAT = Duration.ofSeconds(2);

  /** A mark that has not shown by then is taken to be denied. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final RefusedEvictions refusals;
  private final Reporter reporter;
  private final Set<Pod> marked = new LinkedHashSet<>();
  private final PendingWrites<Pod, Action.Mark> writes;

  public Marks(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Outbox outbox,
      RefusedEvictions refusals,
      Reporter reporter) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.refusals = refusals;
    this.reporter = reporter;
    writes = new PendingWrites<>(timers, REPEAT, outbox::act, timers::passAt);
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    if (pod.status().mark() != null && pod.info().managed() && pod.isStaying()) {
      marked.add(pod);
    }
  }

  /** The mark that the pod has, or is about to have. */
  public @Nullable EvictionMark of(Pod pod) {
    PendingWrites.Sent<Action.Mark> last = writes.last(pod);
    return last != null ? last.write().mark() : pod.status().mark();
  }

  /**
   * The marked pods, by the asker that their mark is for. Null stands for one that is not known.
   */
  public Map<@Nullable Unit, Set<Pod>> byAsker() {
    Map<@Nullable Unit, Set<Pod>> pods = new HashMap<>();
    for (Pod pod : marked) {
      EvictionMark mark = of(pod);
      if (mark != null && pod.isStaying()) {
        pods.computeIfAbsent(askerOf(mark), asker -> new HashSet<>()).add(pod);
      }
    }
    return pods;
  }

  /** Whether the pod's mark is for such an asker. */
  boolean isFor(Pod pod, Predicate<Unit> askers) {
    EvictionMark mark = of(pod);
    Unit asker = mark == null ? null : askerOf(mark);
    return asker != null && askers.test(asker);
  }

  private @Nullable Unit askerOf(EvictionMark mark) {
    String uid = mark.askerUid();
    Pod pod = uid == null ? null : state.pod(uid);
    return pod != null && pod.hasUnit() ? pod.unit() : null;
  }

  /** A pod that has had its notice keeps the deadline, even if its room is now for another. */
  EvictionMark wanted(Pod pod, Eviction eviction) {
    EvictionMark current = of(pod);
    String asker = eviction.markFor(pod);
    if (current != null
        && (current.asker().equals(asker) || !current.deadline().isBefore(eviction.notBefore()))) {
      return new EvictionMark(asker, current.deadline());
    }
    Instant now = timers.now();
    Instant end =
        current != null
            ? eviction.notBefore()
            : Collections.max(
                List.of(
                    now.plus(queues.timesFor(pod, state.policy()).notice()),
                    pod.earliestDeadline(),
                    eviction.notBefore()));
    return new EvictionMark(
        asker,
        Instant.ofEpochSecond(
            end.getEpochSecond() + (end.equals(now) || end.getNano() == 0 ? 0 : 1)));
  }

  /**
   * Whether the watch shows the pod's notice, and the notice has run out. A pod whose time is up is
   * about to be ended, which its Job must count.
   */
  boolean isDue(Pod pod, Eviction eviction) {
    EvictionMark mark = wanted(pod, eviction);
    TimeNotice time = pod.status().timeNotice();
    return (time == null || !time.isDue(timers.now()))
        && mark.equals(pod.status().mark())
        && mark.equals(of(pod))
        && !mark.deadline().isAfter(timers.now());
  }

  /** A mark that a stalled watch does not show has not been denied. */
  void restartPatience() {
    writes.resetAges();
  }

  /** Marks the victims of these evictions, and unmarks every other pod that is not to be kept. */
  void sync(Collection<Eviction> announced, Predicate<Pod> keep) {
    Map<Pod, EvictionMark> wanted = new LinkedHashMap<>();
    for (Eviction eviction : announced) {
      for (Pod pod : eviction.victims()) {
        if (pod.isStaying()) {
          wanted.put(pod, announce(pod, eviction));
        }
      }
    }
    marked.addAll(wanted.keySet());
    for (Pod pod : List.copyOf(marked)) {
      EvictionMark mark = wanted.get(pod);
      if (!pod.isStaying() || (mark == null && !keep.test(pod) && write(pod, null))) {
        marked.remove(pod);
        writes.forget(pod);
      } else if (mark != null && write(pod, mark) && mark.deadline().isAfter(timers.now())) {
        timers.reviewAt(mark.deadline());
      }
    }
  }

  /** With no time to act on it, a notice is not worth an Event. */
  private EvictionMark announce(Pod pod, Eviction eviction) {
    EvictionMark mark = wanted(pod, eviction);
    EvictionMark former = of(pod);
    if ((former == null || !former.deadline().equals(mark.deadline()))
        && mark.deadline().isAfter(timers.now())) {
      reporter.noticed(pod, eviction, mark.deadline());
    }
    return mark;
  }

  /** Returns whether the pod already has this mark. */
  private boolean write(Pod pod, @Nullable EvictionMark mark) {
    if (Objects.equals(of(pod), mark) && Objects.equals(pod.status().mark(), mark)) {
      writes.forget(pod);
      return true;
    }
    if (writes.sendIfDue(pod, new Action.Mark(pod.ref(), mark))
        && mark != null
        && requireNonNull(writes.last(pod)).firstAt().plus(PATIENCE).isBefore(timers.now())) {
      refusals.note(pod, "its notice of eviction could not be written to pods/status", false);
    }
    return false;
  }
}
