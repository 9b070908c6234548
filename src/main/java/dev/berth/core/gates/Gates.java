package dev.berth.core.gates;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Shortage;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lifts Berth's scheduling gate from the pods that may start, and shows autoscalers some that more
 * nodes would let start. The planner takes no other notice of that gate: it only keeps a backlog
 * from kube-scheduler and from autoscalers.
 */
public final class Gates implements PodObserver {
  private static final Duration REPEAT = Duration.ofSeconds(5);

  /** Most searches end sooner. Shown meanwhile, a gang that fits could cause a scale-up. */
  private static final Duration TIME_TO_SEARCH = Duration.ofSeconds(30);

  /** Such a unit may wait for ever, so it does not use up its queue's maximum. */
  private static final Set<Reason> MAY_NEVER_FIT =
      EnumSet.of(Reason.POD_CONSTRAINTS, Reason.TURNED_DOWN, Reason.BIND_FAILED, Reason.FAULT);

  /** Units that wait for nodes that may never come must not use up the maximum for the others. */
  private record Line(boolean leftOut, List<NodeSelector> selectors) {
    static Line of(Unit unit) {
      return new Line(unit.leftOut() != null, unit.pods().get(0).constraints().nodeSelectors());
    }
  }

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Book book;
  private final Backlogs backlogs;
  private final Set<Pod> gated = new LinkedHashSet<>();
  private final PendingWrites<Pod, Action> lifts;
  private final PendingWrites<Pod, Action> showings;
  // These wait for their turn in the pacer.
  private final Set<Pod> toShow = new HashSet<>();
  private final Set<Pod> toPreempt = new HashSet<>();
  private final GatePacer pacer;
  private boolean liftsAll;

  public Gates(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Outbox outbox,
      Book book,
      Backlogs backlogs) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.book = book;
    this.backlogs = backlogs;
    pacer = new GatePacer(timers);
    // Whole seconds let many writes share one review.
    Consumer<Instant> review =
        time -> timers.reviewAt(time.plusSeconds(1).truncatedTo(ChronoUnit.SECONDS));
    lifts = new PendingWrites<>(timers, REPEAT, outbox::act, review);
    showings = new PendingWrites<>(timers, REPEAT, outbox::act, review);
  }

  public void liftAll() {
    liftsAll = true;
    state.changes().wantReview();
  }

  @Override
  public void seenWaiting(Pod pod, PodStatus before) {
    if (pod.status().behindGate()) {
      gated.add(pod);
    } else {
      stoppedWaiting(pod);
    }
  }

  @Override
  public void stoppedWaiting(Pod pod) {
    gated.remove(pod);
    lifts.forget(pod);
    showings.forget(pod);
    toShow.remove(pod);
    toPreempt.remove(pod);
  }

  /** Call it after the pod's nomination is sent, so that kube-scheduler never sees it without. */
  public void liftIfStarting(Pod pod) {
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      backlogs.noteStarting(pod);
    }
    if (isDue(pod)) {
      pacer.add(pod);
    }
  }

  /** Ends a pass. */
  public void publish(boolean review) {
    if (review) {
      review();
      backlogs.forgetStarted();
    }
    pacer.release(
        pod -> toShow.contains(pod) || isDue(pod),
        pod -> {
          if (isDue(pod)) {
            lift(pod);
          } else {
            show(pod);
          }
        });
  }

  private boolean isDue(Pod pod) {
    return toPreempt.contains(pod)
        || (keepsItsGate(pod) && (liftsAll || pod.hasReached(Hold.Stage.CLEARED)));
  }

  /** Ends a review, in which every waiting unit has been planned. */
  private void review() {
    if (gated.isEmpty()) {
      return;
    }
    for (Pod pod : gated) {
      if (lifts.last(pod) != null) {
        lift(pod);
      } else {
        liftIfStarting(pod);
      }
    }
    // Those that autoscalers see already count first, whatever their rank.
    Map<Boolean, List<Unit>> byHidden =
        Stream.concat(book.refusedUnits().stream(), book.leftOutUnits().stream())
            .filter(
                unit ->
                    !unit.isStandIn()
                        && (lacksRoom(unit)
                            || MAY_NEVER_FIT.contains(book.refusalOf(unit).reason())))
            .sorted(Comparator.comparingInt(Unit::rank))
            .collect(Collectors.partitioningBy(this::isWhollyHidden));
    List<Unit> seen = requireNonNull(byHidden.get(false));
    List<Unit> hidden = requireNonNull(byHidden.get(true));
    ScaleUpWaves waves =
        new ScaleUpWaves(
            state, timers, book, Stream.concat(seen.stream(), hidden.stream()).toList());
    seen.forEach(
        unit -> waves.noteShown(unit, unit.waitingPods().size() - hiddenPodsOf(unit).size()));
    Map<Line, Map<Account, Resources>> byLine = new HashMap<>();
    Function<Unit, Map<Account, Resources>> shown =
        unit -> byLine.computeIfAbsent(Line.of(unit), line -> new HashMap<>());
    seen.forEach(unit -> admit(unit, waves, shown.apply(unit)));
    for (Unit unit : hidden) {
      if (waves.hasRoomFor(unit) && isUnderItsMaximums(unit, shown.apply(unit))) {
        admit(unit, waves, shown.apply(unit));
      }
    }
  }

  /** {@code shown} is what the pods that autoscalers see ask for, in each queue and under it. */
  private boolean isUnderItsMaximums(Unit unit, Map<Account, Resources> shown) {
    return queues.blocking(
            unit.account(),
            account -> account.planned().plus(shown.getOrDefault(account, Resources.NONE)),
            Unit.requestsOf(unit.unplacedPods()))
        == null;
  }

  private void admit(Unit unit, ScaleUpWaves waves, Map<Account, Resources> shown) {
    Resources request = Unit.requestsOf(unit.unplacedPods());
    List<Pod> hidden = hiddenPodsOf(unit);
    (isLeftToStockPreemption(unit) ? toPreempt : toShow).addAll(hidden);
    hidden.forEach(pacer::add);
    waves.noteShown(unit, hidden.size());
    for (Account account = lacksRoom(unit) ? unit.account() : null;
        account != null;
        account = account.parent()) {
      shown.merge(account, request, Resources::plus);
    }
  }

  /** Outside Enforce mode kube-scheduler preempts, but only for a pod that it tries. */
  private boolean isLeftToStockPreemption(Unit unit) {
    return !state.policy().enforces() && unit.unplacedPods().size() == 1;
  }

  private List<Pod> hiddenPodsOf(Unit unit) {
    return unit.podsWhere(hiddenIn(unit));
  }

  private Predicate<Pod> hiddenIn(Unit unit) {
    return isLeftToStockPreemption(unit) ? this::keepsItsGate : this::isHidden;
  }

  private boolean keepsItsGate(Pod pod) {
    return gated.contains(pod) && lifts.last(pod) == null && !toPreempt.contains(pod);
  }

  private boolean isHidden(Pod pod) {
    return keepsItsGate(pod)
        && pod.status().gate() == PodStatus.Gate.HIDDEN
        && !toShow.contains(pod)
        && showings.isDue(pod);
  }

  private boolean lacksRoom(Unit unit) {
    Reason reason = book.refusalOf(unit).reason();
    if (reason != Reason.SEARCHING) {
      return Shortage.of(reason).isCuredByMoreNodes();
    }
    Instant shownFrom = unit.oldestPod().createdAt().plus(TIME_TO_SEARCH);
    if (shownFrom.isAfter(timers.now())) {
      timers.reviewAt(shownFrom);
    }
    return !shownFrom.isAfter(timers.now());
  }

  private boolean isWhollyHidden(Unit unit) {
    return !unit.anyPod(hiddenIn(unit).negate());
  }

  private void show(Pod pod) {
    toShow.remove(pod);
    showings.send(pod, new Action.ShowToAutoscalers(pod.ref()));
  }

  private void lift(Pod pod) {
    toShow.remove(pod);
    toPreempt.remove(pod);
    lifts.sendIfDue(pod, new Action.LiftGate(pod.ref()));
  }
}
