package dev.berth.core.whatif;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copied planner with a clock of its own, in a cluster that does just as it is told: a pod starts
 * where it is held, and a victim uses its whole grace period and is replaced by its controller.
 */
public final class Rehearsal implements Outbox {
  /** The clock moves with every pass, so that the horizon ends even a plan that never rests. */
  private static final Duration TICK = Duration.ofMillis(1);

  // A pod is given the work of so many first passes to start in, and so many steps more.
  private static final int PASSES_PLAYED = 5;
  private static final long LEAST_STEPS_PLAYED = 1_000_000;

  /** Hears of what happens, as it does. */
  public interface Observer {
    /** The planner has been told. {@code before} is null for a new pod. */
    default void changed(@Nullable PodInfo before, PodInfo pod) {}

    /** The pod is about to finish or to be gone. */
    default void ending(PodInfo pod) {}

    default void decided(Decision decision) {}
  }

  private final PlannerCopy copy;
  private final Runnable checkTime;
  private final Replacements.Guess guess;
  private final Instant start;
  private final Planner planner;
  private final Lookup lookup;
  private final BudgetStatuses budgets;
  private final Races races;
  private final ClaimController claims;
  private final Map<String, PodInfo> pods = new LinkedHashMap<>();
  private final Set<PodRef> waiting = new LinkedHashSet<>();
  private final NavigableMap<Instant, List<Runnable>> agenda = new TreeMap<>();
  private final Map<PodRef, Runnable> onceGone = new HashMap<>();
  private final Map<PodRef, Runnable> onceRunning = new HashMap<>();
  private final Replacements replacements = new Replacements();
  private final Map<PodRef, PodInfo> evicted = new HashMap<>();
  private final List<Action> actions = new ArrayList<>();
  private final List<Decision> events = new ArrayList<>();
  private final List<Decision> warnings = new ArrayList<>();
  private Observer observer = new Observer() {};
  private Instant now;
  private boolean changed;

  /** {@code checkTime} is called often, and may throw to end the rehearsal. */
  public Rehearsal(PlannerCopy copy, Runnable checkTime) {
    this(copy, checkTime, Replacements.Guess.LIKE_THE_VICTIM);
  }

  private Rehearsal(PlannerCopy copy, Runnable checkTime, Replacements.Guess guess) {
    this.guess = guess;
    this.copy = copy;
    this.checkTime = checkTime;
    start = copy.takenAt();
    now = start;
    planner = copy.newPlanner(() -> now, this);
    lookup = new Lookup(planner);
    budgets = new BudgetStatuses(copy);
    races = new Races(lookup, start, pods.values(), waiting);
    copy.pods().forEach(this::note);
    claims = new ClaimController(planner);
    claims.catchUp(copy, pods);
    for (PodInfo pod : List.copyOf(pods.values())) {
      Instant deadline = pod.status().deletionDeadline();
      String node = pod.status().node();
      // One that is past its deadline may be stuck, and the planner knows how long to count on it.
      if (deadline != null && deadline.isAfter(now)) {
        exitAt(deadline, pod.ref());
      } else if (node != null
          && deadline == null
          && pod.status().phase() == PodStatus.Phase.PENDING) {
        run(pod, node);
      }
    }
    // The live planner has given out its holds before any change arrives.
    step();
    planner.skipPauseBetweenReviews();
  }

  public static Rehearsal ofEmptyCluster(Instant start) {
    return new Rehearsal(PlannerCopy.ofEmptyCluster(start), () -> {});
  }

  /**
   * The same cluster from its start, where what nobody can foresee goes another way: changes just
   * miss a review, and replacements differ from their victims. Each is built when it is asked for.
   */
  public List<Supplier<Rehearsal>> contraries() {
    return replacements.otherGuesses().stream()
        .<Supplier<Rehearsal>>map(other -> () -> new Rehearsal(copy, checkTime, other))
        .toList();
  }

  public void tell(Observer listener) {
    observer = listener;
  }

  public void apply(Proposal proposal) {
    new Applying(copy, this).apply(proposal);
  }

  public void playFor(Duration time) {
    Instant end = now.plus(time);
    play(sinceStart(end), () -> false);
    now = Collections.max(List.of(now, end));
    if (guess != Replacements.Guess.LIKE_THE_VICTIM) {
      planner.askForReview();
      step();
    }
  }

  /**
   * How long it takes for the pod to start. Null if it has not within the horizon from now, or by
   * the time that searches which lead to nothing have used up their steps.
   */
  public @Nullable Duration playUntilItRuns(PodRef pod, Duration horizon) {
    races.await(pod);
    List<Duration> started = new ArrayList<>(1);
    onceRunning(pod, () -> started.add(sinceStart(now)));
    long mostSteps = planner.work() * PASSES_PLAYED + LEAST_STEPS_PLAYED;
    play(sinceStart(now).plus(horizon), () -> !started.isEmpty() || planner.work() > mostSteps);
    if (started.isEmpty()) {
      return null;
    }
    races.noteAwaitedRan(start.plus(started.get(0)));
    return started.get(0);
  }

  /** Whether the awaited pod's start rests on what is not played here. */
  public boolean wasARace() {
    return races.any();
  }

  /** Plays until the horizon, or until told to stop. Returns how far it got. */
  public Duration play(Duration horizon, BooleanSupplier stop) {
    Instant end = start.plus(horizon);
    for (Optional<Instant> next = nextStep();
        next.isPresent() && !next.get().isAfter(end);
        next = nextStep()) {
      if (!changed && next.get().isAfter(now.plus(TICK)) && stop.getAsBoolean()) {
        return sinceStart(now);
      }
      now = Stream.of(next.get(), now.plus(TICK)).max(Comparator.naturalOrder()).orElseThrow();
      step();
    }
    return horizon;
  }

  private Optional<Instant> nextStep() {
    return changed
        ? Optional.of(now)
        : Stream.concat(planner.nextPlanAt().stream(), agenda.keySet().stream().limit(1))
            .min(Comparator.naturalOrder());
  }

  private void step() {
    checkTime.run();
    while (!agenda.isEmpty() && !agenda.firstKey().isAfter(now)) {
      agenda.pollFirstEntry().getValue().forEach(Runnable::run);
    }
    changed = false;
    planner.plan(checkTime);
    List<Action> taken = List.copyOf(actions);
    actions.clear();
    taken.forEach(this::carryOut);
    for (PodRef ref : List.copyOf(waiting)) {
      PodInfo pod = pods.get(ref.uid());
      String node = lookup.clearedNodeOf(ref);
      if (pod != null && node != null) {
        run(pod, node);
      }
    }
  }

  private void carryOut(Action action) {
    PodInfo pod = pods.get(action.pod().uid());
    if (action instanceof Action.Request request) {
      changed = true;
      planner.answered(request, pod == null ? EvictionAnswer.GONE : EvictionAnswer.ACCEPTED, "");
    }
    if (pod != null && action instanceof Action.Evict evict) {
      evicted.put(pod.ref(), pod);
      delete(pod, evict.gracePeriod());
      replace(pod);
    } else if (pod != null && action instanceof Action.ShortenGrace shorter) {
      Instant deletedAt =
          requireNonNull(pod.status().deletionDeadline()).minus(pod.spec().gracePeriod());
      Instant deadline = Collections.max(List.of(now, deletedAt.plus(shorter.gracePeriod())));
      put(pod.withStatus(pod.status().deletedBy(deadline)));
      exitAt(deadline, pod.ref());
    } else if (pod != null && action instanceof Action.Mark mark) {
      put(pod.withStatus(pod.status().marked(mark.mark())));
    } else if (pod != null && action instanceof Action.TellTime tell) {
      tellTime(pod, tell.notice());
    } else if (pod != null && action instanceof Action.Expire expire) {
      put(pod.withSpec(pod.spec().withActiveDeadline(expire.activeDeadline())));
    } else if (pod != null && action instanceof Action.Kill && hasFailed(pod)) {
      remove(pod.ref());
    } else if (pod != null && action instanceof Action.LiftGate) {
      put(pod.withStatus(pod.status().withGate(PodStatus.Gate.NONE)));
    } else if (pod != null && action instanceof Action.ShowToAutoscalers) {
      put(pod.withStatus(pod.status().withGate(PodStatus.Gate.SHOWN)));
    } else if (pod != null && action instanceof Action.Nominate nomination) {
      put(pod.withStatus(pod.status().nominatedFor(nomination.node())));
    }
  }

  private static boolean hasFailed(PodInfo pod) {
    return pod.status().phase() == PodStatus.Phase.FAILED;
  }

  private void tellTime(PodInfo pod, @Nullable TimeNotice notice) {
    PodStatus told = pod.status().with(notice);
    put(pod.withStatus(told));
    if (pod.status().isLive() && !told.isLive()) {
      exitAt(requireNonNull(told.deletionDeadline()), pod.ref());
      replace(pod);
    }
  }

  private void replace(PodInfo victim) {
    if (victim.owner() == null || guess == Replacements.Guess.NONE) {
      return;
    }
    races.noteReplacement();
    PodInfo usual = replacements.of(victim, lookup, now);
    PodInfo replacement =
        guess == Replacements.Guess.WITHOUT_QUEUE_LABEL ? usual.withLabel(Keys.QUEUE, null) : usual;
    if (Set.of("ReplicaSet", Submission.JOB).contains(victim.owner().kind())) {
      create(replacement);
    } else {
      onceGone(victim.ref(), () -> create(replacement));
    }
  }

  /** A pod that names its node runs there at once. */
  public void create(PodInfo pod) {
    PodInfo created = claims.withClaims(pod.recreated(pod.ref(), timestamp(), pod.owner()));
    String node = pod.status().node();
    lookup.claimsInTheWayOf(created).forEach(claim -> planner.putClaim(claim.successor()));
    put(created);
    if (node != null) {
      run(created, node);
    }
  }

  /** If the edit changes its age, the pod is taken for a new one. */
  public void edit(PodRef ref, UnaryOperator<PodInfo> edit) {
    PodInfo before = pods.get(ref.uid());
    if (before != null) {
      PodInfo after = edit.apply(before);
      if (!after.createdAt().equals(before.createdAt())) {
        planner.removePod(ref);
      }
      put(after.claimNames().equals(before.claimNames()) ? after : claims.withClaims(after));
    }
  }

  /** A template that the waiting pod names has come to exist. */
  void makeClaimsOf(PodInfo pod) {
    put(claims.withClaims(pod));
  }

  public void removeBudget(BudgetInfo budget) {
    budgets.forget(budget);
    planner().removeBudget(budget.namespace(), budget.name());
  }

  public void delete(PodInfo pod, Duration grace) {
    if (pod.status().isLive() && pod.status().node() != null) {
      put(pod.withStatus(pod.status().deletedBy(now.plus(grace))));
      exitAt(now.plus(grace), pod.ref());
    } else if (pod.status().deletionDeadline() == null) {
      remove(pod.ref());
    }
  }

  void onceGone(PodRef pod, Runnable step) {
    if (pods.containsKey(pod.uid())) {
      onceGone.put(pod, step);
    } else {
      step.run();
    }
  }

  void onceRunning(PodRef pod, Runnable step) {
    PodInfo known = pods.get(pod.uid());
    if (known != null && known.status().node() != null) {
      step.run();
    } else {
      onceRunning.put(pod, step);
    }
  }

  private void run(PodInfo pod, String node) {
    claims.bind(pod.ref(), node);
    put(pod.withStatus(PodStatus.running(node, timestamp()).marked(pod.status().mark())));
    Optional.ofNullable(onceRunning.remove(pod.ref())).ifPresent(Runnable::run);
  }

  private void exitAt(Instant time, PodRef pod) {
    at(time, () -> remove(pod));
  }

  /** The step is taken before the pass at that time. */
  public void at(Instant time, Runnable step) {
    agenda.computeIfAbsent(time, unused -> new ArrayList<>()).add(step);
  }

  /** The pod stays, since it still counts towards its gang. */
  public void succeed(PodInfo pod) {
    observer.ending(pod);
    claims.podGone(pod);
    PodStatus was = pod.status();
    put(
        pod.withStatus(
            new PodStatus(
                PodStatus.Phase.SUCCEEDED,
                was.node(),
                null,
                false,
                false,
                was.runningSince(),
                null,
                null)));
  }

  public void remove(PodRef pod) {
    changed = true;
    Optional.ofNullable(pods.get(pod.uid()))
        .filter(it -> !hasFailed(it))
        .ifPresent(observer::ending);
    Optional.ofNullable(pods.remove(pod.uid())).ifPresent(claims::podGone);
    waiting.remove(pod);
    planner.removePod(pod);
    Optional.ofNullable(onceGone.remove(pod)).ifPresent(Runnable::run);
  }

  private void put(PodInfo pod) {
    changed = true;
    PodInfo before = note(pod);
    budgets.podChanged(before, pod, planner);
    planner.putPod(pod);
    observer.changed(before, pod);
  }

  /** Whether it is Berth's to place, and has no node yet. */
  public static boolean waits(PodInfo pod) {
    return pod.managed() && pod.status().isLive() && pod.status().node() == null;
  }

  /** Returns the pod as it was. */
  private @Nullable PodInfo note(PodInfo pod) {
    if (waits(pod)) {
      waiting.add(pod.ref());
    } else {
      waiting.remove(pod.ref());
    }
    return pods.put(pod.ref().uid(), pod);
  }

  /** The time as the API server would write it. */
  public Instant timestamp() {
    return now.truncatedTo(ChronoUnit.SECONDS);
  }

  Duration sinceStart(Instant time) {
    return Duration.between(start, time);
  }

  /** The planner, to give facts to or to ask. Whatever it is given is planned next. */
  public Planner planner() {
    changed = true;
    return planner;
  }

  public Collection<PodInfo> pods() {
    return pods.values();
  }

  /** The pods that exist, and those that were evicted. */
  List<PodInfo> podsEverSeen() {
    return Stream.concat(pods.values().stream(), evicted.values().stream()).toList();
  }

  /** Every start and eviction, in order. */
  List<Decision> events() {
    return events;
  }

  List<Decision> warnings() {
    return warnings;
  }

  String nodeLostBy(PodRef victim) {
    return requireNonNull(requireNonNull(evicted.get(victim)).status().node());
  }

  /** Where the last of the victim's replacements runs. */
  @Nullable String nodeOfReplacement(PodRef victim) {
    PodInfo pod = pods.get(replacements.lastOf(victim).uid());
    return pod != null && pod.status().isLive() ? pod.status().node() : null;
  }

  @Override
  public void act(Action action) {
    actions.add(action);
  }

  @Override
  public void record(Decision decision) {
    races.note(decision, now);
    observer.decided(decision);
    if (decision.outcome() == Outcome.PLACED || decision.outcome() == Outcome.EVICTED) {
      events.add(decision);
    } else if (decision.outcome() == Outcome.WARNED) {
      warnings.add(decision);
    }
  }

  @Override
  public void workloadPlaced(String queue, int racks) {}

  @Override
  public void fault(String workload, RuntimeException cause) {
    throw cause;
  }
}
