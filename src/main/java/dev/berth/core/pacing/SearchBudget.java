package dev.berth.core.pacing;

import dev.berth.core.state.ClusterState;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One stage's part of the work that a pass may do, shared fairly among the queues. A queue that
 * needs more than its share is paused, and its units then take turns in later passes. So costly
 * units delay only their own queue.
 */
public final class SearchBudget {
  /** The stages that search, each with its steps. A million steps take some 100 milliseconds. */
  public enum Stage {
    DEVICE_SURVEYS(200_000),
    ADMISSION(200_000),
    FREE_ROOM(200_000),
    BY_RANK(400_000),
    FALLBACKS(200_000),
    SECOND_LOOK(100_000),
    OBSERVATION(100_000),
    NODE_HOLDS(200_000),
    LIMIT_HOLDS(100_000),
    NEW_NODES(100_000);

    private final long steps;

    Stage(long steps) {
      this.steps = steps;
    }
  }

  /**
   * So much for each pod counts against nobody, so that a large ordinary backlog pauses no queue.
   */
  private static final long FREE_IF_REFUSED = 64;

  private static final long FREE_IF_PLACED = 1_000;

  /** The pause after a million steps, which leaves the planner idle most of the time. */
  private static final Duration PAUSE = Duration.ofMillis(400);

  /** A new unit of a paused queue may use this part of the stage's steps without waiting. */
  private static final int PART_FOR_NEW_UNITS = 16;

  /** A queue that has had costly searches. */
  private static final class Lane {
    private long spent;
    private @Nullable Instant pausedUntil;
    private final Set<Unit> waiting = new LinkedHashSet<>();
    // Those that have had their turn get no other until all have.
    // The value is the news that the search saw.
    private final Map<Unit, Long> served = new HashMap<>();
    private final Set<Unit> nextRound = new LinkedHashSet<>();
  }

  /** What is known of one unit's costly search. */
  private static final class Progress {
    private final SearchNotes notes = new SearchNotes();
    private @Nullable List<?> subject;
    private long openingsAtStart;
    private long leastSteps;
    private boolean refused;
    private boolean placed;
    private boolean keepsItsTurn;
  }

  private final ClusterState state;
  private final Timers timers;
  private final Stage stage;
  private final Consumer<List<Unit>> resume;
  private final Map<Account, Lane> lanes = new LinkedHashMap<>();
  private final Map<Unit, Progress> searches = new HashMap<>();
  // Those of rounds that have ended. Another queue's or stage's round must not begin theirs again.
  private final Map<Unit, Long> settled = new HashMap<>();
  private long spent;

  SearchBudget(ClusterState state, Timers timers, Stage stage, Consumer<List<Unit>> resume) {
    this.state = state;
    this.timers = timers;
    this.stage = stage;
    this.resume = resume;
  }

  /**
   * Runs a search that tells whether it found room, and that changes nothing until it has. Returns
   * false if it was put off or stopped.
   */
  public boolean run(Unit unit, BooleanSupplier search) {
    Progress progress = searches.getOrDefault(unit, new Progress());
    long steps = stepsFor(unit, progress);
    if (steps == 0) {
      return false;
    }
    List<?> before = progress.subject;
    boolean edited = before != null && !before.equals(subjectOf(unit));
    if (progress.refused || edited || progress.notes.isEmpty()) {
      progress.notes.reconsider(edited || hasMissedOpenings(progress));
      progress.openingsAtStart = state.changes().openings();
    }
    Work work = state.work();
    long start = work.done();
    long keptBefore = work.kept();
    long lostBefore = work.lost();
    state.index().dropCounts();
    progress.placed = false;
    progress.keepsItsTurn = false;
    boolean ended =
        work.within(steps, progress.notes, () -> progress.placed = search.getAsBoolean());
    long cost = work.done() - start;
    progress.refused = ended && !progress.placed;
    if (ended) {
      progress.leastSteps = cost > stage.steps / 2 || progress.placed ? 2 * cost : 0;
    } else if ((work.kept() == keptBefore || work.lost() != lostBefore)
        && steps >= stage.steps / 2) {
      // It would stop at the same place every time.
      progress.leastSteps = 2 * steps;
    }
    charge(unit, progress, cost, ended);
    return ended;
  }

  /** For an asker, which would lose its victims if a review put its search off. */
  public void keepTurn(Unit unit) {
    Progress progress = searches.computeIfAbsent(unit, unused -> new Progress());
    progress.keepsItsTurn = true;
    progress.leastSteps =
        Math.max(
            progress.leastSteps,
            stage.steps / PART_FOR_NEW_UNITS + 2 * FREE_IF_PLACED * unit.pods().size());
  }

  /** Zero if the unit must wait for its turn. */
  private long stepsFor(Unit unit, Progress progress) {
    Lane lane = lanes.get(unit.account());
    long own = lane == null ? 0 : lane.spent;
    long left =
        Math.max(stage.steps - spent, stage.steps / (lanes.size() + (lane == null ? 1 : 0)) - own);
    if (progress.keepsItsTurn) {
      return Math.max(left, progress.leastSteps);
    }
    if (Objects.equals(settled.get(unit), state.changes().news())) {
      return 0;
    }
    if (lane == null) {
      return Math.max(Math.max(left, stage.steps / PART_FOR_NEW_UNITS), progress.leastSteps);
    }
    boolean inTurns = lane.pausedUntil != null || !lane.waiting.isEmpty();
    Long newsSeen = lane.served.get(unit);
    if (inTurns && newsSeen != null) {
      // The review that resumes the others offers it too, which alone must not begin another round.
      if (newsSeen != state.changes().news()) {
        lane.nextRound.add(unit);
      }
      return 0;
    }
    if (isPaused(lane)) {
      left = lane.waiting.contains(unit) ? 0 : stage.steps / PART_FOR_NEW_UNITS - own;
    } else if (own == 0) {
      left = Math.max(left + 2 * FREE_IF_REFUSED * unit.pods().size(), progress.leastSteps);
    }
    if (left <= 0) {
      lane.waiting.add(unit);
    }
    return Math.max(0, left);
  }

  private boolean isPaused(Lane lane) {
    return lane.pausedUntil != null && timers.now().isBefore(lane.pausedUntil);
  }

  private void charge(Unit unit, Progress progress, long cost, boolean ended) {
    long charged = cost - unit.pods().size() * (progress.placed ? FREE_IF_PLACED : FREE_IF_REFUSED);
    if (ended && charged <= 0 && progress.notes.isEmpty()) {
      searches.remove(unit);
      return;
    }
    searches.put(unit, progress);
    progress.subject = subjectOf(unit);
    Lane lane = lanes.computeIfAbsent(unit.account(), unused -> new Lane());
    lane.spent += Math.max(0, charged);
    spent += Math.max(0, charged);
    if (ended) {
      lane.served.put(unit, state.changes().news());
    } else {
      lane.waiting.add(unit);
    }
    if (progress.refused && hasMissedOpenings(progress)) {
      lane.nextRound.add(unit);
    }
  }

  private boolean hasMissedOpenings(Progress progress) {
    return progress.openingsAtStart != state.changes().openings();
  }

  /** All of the unit that a search reads. */
  private static List<?> subjectOf(Unit unit) {
    return unit.pods().stream()
        .map(
            pod ->
                List.of(
                    pod,
                    pod.info().spec(),
                    pod.demand(),
                    pod.info().labels(),
                    pod.options(),
                    pod.account(),
                    Optional.ofNullable(pod.onlyNodes())))
        .toList();
  }

  /** The same for a search with a result, which is empty if it was put off or stopped. */
  public <T> Optional<T> find(Unit unit, Supplier<T> search, Predicate<T> hasRoom) {
    List<T> found = new ArrayList<>(1);
    run(unit, () -> found.add(search.get()) && hasRoom.test(found.get(0)));
    return found.stream().findFirst();
  }

  /** {@code allOffered} is whether the pass has offered every unit that was resumed. */
  void endPass(boolean allOffered) {
    lanes.values().removeIf(lane -> !goesOn(lane, allOffered));
    settled.values().removeIf(news -> news != state.changes().news());
    if (allOffered) {
      searches.keySet().removeIf(unit -> !unit.anyPod(Pod::isWaiting));
    }
    spent = 0;
  }

  private boolean goesOn(Lane lane, boolean allOffered) {
    long used = lane.spent;
    lane.spent = 0;
    if (isPaused(lane) || (lane.pausedUntil != null && !allOffered && lane.waiting.isEmpty())) {
      return true;
    }
    if (lane.waiting.isEmpty()) {
      if (lane.pausedUntil != null) {
        settled.putAll(lane.served);
        settled.keySet().removeAll(lane.nextRound);
      }
      lane.served.clear();
      lane.waiting.addAll(lane.nextRound);
      lane.nextRound.clear();
    }
    if (lane.waiting.isEmpty() && used <= stage.steps) {
      return false;
    }
    Instant until =
        timers
            .now()
            .plus(
                PAUSE
                    .multipliedBy(Math.max(used, stage.steps / PART_FOR_NEW_UNITS))
                    .dividedBy(1_000_000));
    lane.pausedUntil = until;
    timers.at(
        until,
        () -> {
          List<Unit> units =
              lane.waiting.stream().filter(unit -> unit.anyPod(Pod::isWaiting)).toList();
          lane.waiting.clear();
          if (!units.isEmpty()) {
            resume.accept(units);
          }
        });
    return true;
  }
}
