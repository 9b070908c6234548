package dev.berth.core.verbs;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.PodStatus.BindFailure;
import dev.berth.core.model.workload.BackOff;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pods that kube-scheduler has failed to bind, or that a dry run shows it would. With the stock
 * scheduler the next pod would get their room. So such a pod steps aside: it is planned after all
 * others, and takes nothing from anybody.
 */
public final class BindFailures implements Feature, PodObserver, Remembering {
  private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);

  private static final Duration BETWEEN_DRY_RUNS = Duration.ofSeconds(20);

  /** One failure may be chance. */
  private static final int BORNE = 1;

  /** Pods may have been evicted for the room, or a gang may be short of just this member. */
  private static final int BORNE_FOR_A_PLAN = 2;

  private static final class Tally {
    private int passes;
    private int failuresShown;
    private int failures;
    private boolean denied;
    // Only a denial that a dry run has shown can a dry run show to be over.
    private boolean deniedInDryRun;
    private boolean asking;
    private @Nullable String askedFor;
    private final BackOff pause = new BackOff();
  }

  private final ClusterState state;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Nominations nominations;
  private final Map<Pod, Tally> tallies = new LinkedHashMap<>();
  private final Set<Pod> aside = new LinkedHashSet<>();

  public BindFailures(
      ClusterState state,
      Timers timers,
      Outbox outbox,
      Book book,
      Holds holds,
      Nominations nominations) {
    this.state = state;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
    this.nominations = nominations;
  }

  void passed(Pod pod) {
    tallies.computeIfAbsent(pod, unused -> new Tally()).passes++;
  }

  /** The watch may be late, so it tells of the latest pass only once it has shown all to fail. */
  @Override
  public void seenWaiting(Pod pod, PodStatus before) {
    Tally tally = tallies.get(pod);
    BindFailure shown = pod.status().bindFailure();
    if (tally != null
        && tally.passes > 0
        && shown != BindFailure.NONE
        && before.bindFailure() == BindFailure.NONE) {
      tally.denied = shown == BindFailure.DENIED;
      if (++tally.failuresShown == tally.passes) {
        failed(pod);
      }
    }
  }

  /** The pod is not in flight, whatever filter last said. */
  public void failed(Pod pod) {
    Tally tally = tallies.get(pod);
    if (tally == null || !pod.hasReached(Hold.Stage.PASSED)) {
      return;
    }
    state.regroup();
    if (tally.denied && !tally.asking) {
      ask(pod, requireNonNull(pod.node()).name(), tally);
    }
    holds.unpass(pod);
    nominations.startAfresh(pod);
    int borne = pod.unit().isBoundToPlan() ? BORNE_FOR_A_PLAN : BORNE;
    if (++tally.failures > borne || tally.denied || holds.bindsSlowly(pod)) {
      stepAside(pod, tally);
    }
  }

  public void dryRunDenied(Pod pod, String node) {
    Tally tally = tallies.computeIfAbsent(pod, unused -> new Tally());
    tally.denied = true;
    tally.deniedInDryRun = true;
    tally.askedFor = node;
    if (!aside.contains(pod)) {
      stepAside(pod, tally);
    }
    tally.asking = true;
    timers.after(BETWEEN_DRY_RUNS, () -> ask(pod, node, tally));
  }

  private void ask(Pod pod, String node, Tally tally) {
    tally.askedFor = node;
    tally.asking = tallies.containsKey(pod);
    if (tally.asking) {
      outbox.act(new Action.DryBind(pod.ref(), node));
    }
  }

  public void dryRunPassed(Pod pod) {
    Tally tally = tallies.get(pod);
    if (tally != null) {
      tally.asking = false;
      if (tally.deniedInDryRun) {
        tally.denied = false;
        tally.deniedInDryRun = false;
        stepBack(pod, tally);
      }
    }
  }

  private void stepAside(Pod pod, Tally tally) {
    if (aside.add(pod)) {
      pod.setFailsToBind(true);
      outbox.holdLost(HoldLoss.TURNED_DOWN);
    }
    if (!tally.denied && !tally.pause.isOn(timers.now())) {
      timers.at(tally.pause.begin(timers.now(), FIRST_PAUSE), () -> stepBack(pod, tally));
    }
    pod.workload().noteTurnedDown();
    book.replan(pod.unit());
    book.forgetEviction(pod.unit());
  }

  /** An error may pass. While a denial lasts, the pod would evict again and again. */
  private void stepBack(Pod pod, Tally tally) {
    if (!tally.denied && aside.remove(pod)) {
      pod.setFailsToBind(false);
      state.changes().wantReview();
    }
  }

  /** In a review the others get the first choice of any room that these hold. */
  @Override
  public void beforeReview() {
    aside.stream()
        .filter(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.PASSED))
        .map(Pod::unit)
        .toList()
        .forEach(book::replan);
  }

  @Override
  public void stoppedWaiting(Pod pod) {
    tallies.remove(pod);
    aside.remove(pod);
    pod.setFailsToBind(false);
  }

  @Override
  public Stream<Memory.FailedBinds> memories() {
    return tallies.entrySet().stream()
        .filter(it -> aside.contains(it.getKey()) || it.getValue().pause.isRecent(timers.now()))
        .map(it -> memoryOf(it.getKey(), it.getValue()));
  }

  private Memory.FailedBinds memoryOf(Pod pod, Tally tally) {
    return new Memory.FailedBinds(
        pod.ref(),
        tally.failures,
        Memory.Pause.of(tally.pause),
        tally.denied && aside.contains(pod) ? tally.askedFor : null,
        tally.deniedInDryRun);
  }

  @Override
  public void recall(Memory memory) {
    if (memory instanceof Memory.FailedBinds old) {
      Pod pod = state.pod(old.pod().uid());
      if (pod != null && pod.isWaiting() && pod.hold() == null && !tallies.containsKey(pod)) {
        recall(pod, old);
      }
    }
  }

  private void recall(Pod pod, Memory.FailedBinds old) {
    Tally tally = new Tally();
    tallies.put(pod, tally);
    tally.failures = old.failures();
    old.pause().giveTo(tally.pause);
    boolean pausing = tally.pause.isOn(timers.now());
    if (pausing) {
      timers.at(tally.pause.until(), () -> stepBack(pod, tally));
    }
    if (old.deniedOn() != null) {
      tally.denied = true;
      tally.deniedInDryRun = old.deniedInDryRun();
      ask(pod, old.deniedOn(), tally);
    }
    if (pausing || tally.denied) {
      aside.add(pod);
      pod.setFailsToBind(true);
    }
  }
}
