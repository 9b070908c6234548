package dev.berth.core.remedy;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Shortage;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.plan.Waiting;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.core.whatif.WhatIf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tries ideas until a waiting pod starts. Each try plays on a planner of its own, so the search
 * runs on any thread, and only one of those planners takes up memory at a time.
 */
public final class RemedySearch {
  /** Time for the evictions that one change leads to, before the next is made. */
  public static final Duration AT_LEISURE = Duration.ofMinutes(7);

  private static final Duration IN_HASTE = Duration.ofSeconds(2);
  private static final int MOST_TRIES = 64;
  private static final int MOST_IDEAS_TOGETHER = 5;
  private static final int OPTIONS = 2;

  /** A change that gains less than this over waiting is not worth making. */
  private static final Duration LEAST_GAIN = Duration.ofMinutes(1);

  /** How a try ended. {@code startsAfter} is null if the pod still waits. */
  private record Result(
      @Nullable Duration startsAfter, @Nullable Refusal refusal, List<Ladder> ideas) {
    static final Result INVALID = new Result(null, null, List.of());
  }

  /** An idea, and the changes of it that are made. */
  private record Move(Ladder ladder, List<Change> changes) {}

  /** A way that has not led to a start yet. */
  private record Lead(List<Move> moves, Result result) {}

  private final PlannerCopy copy;
  private final PodRef pod;
  private final BooleanSupplier outOfTime;
  private final Map<List<Change>, Duration> startTimes = new HashMap<>();
  private Edits none;
  private final List<List<Move>> found = new ArrayList<>();
  private Duration horizon = WhatIf.HORIZON;
  private int tries;

  private RemedySearch(PlannerCopy copy, PodRef pod, BooleanSupplier outOfTime) {
    this.copy = copy;
    this.pod = pod;
    this.outOfTime = outOfTime;
    none = new Edits(copy, List.of());
  }

  /** Whether a wait for this reason can be played. */
  public static boolean canPlay(Reason reason) {
    return Ideas.canPlay(reason);
  }

  /** Empty if the pod does not wait, its wait cannot be played, or time ran out with no result. */
  public static Optional<Remedy> find(PlannerCopy copy, PodRef pod, BooleanSupplier outOfTime) {
    try {
      return Optional.ofNullable(new RemedySearch(copy, pod, outOfTime).find());
    } catch (WhatIf.OutOfTime late) {
      return Optional.empty();
    }
  }

  private @Nullable Remedy find() {
    Result unchanged = playUnchanged();
    Refusal refusal = unchanged.refusal();
    Duration byItself = unchanged.startsAfter();
    if (refusal == null || !canPlay(refusal.reason())) {
      return null;
    }
    horizon = byItself == null ? horizon : byItself.minus(LEAST_GAIN);
    try {
      if (!horizon.isNegative()) {
        follow(new Lead(List.of(), unchanged), byItself == null ? MOST_IDEAS_TOGETHER : 1);
      }
      for (int i = 0; i < found.size(); i++) {
        trim(i);
      }
    } catch (WhatIf.OutOfTime late) {
      if (found.isEmpty() && byItself == null) {
        return null;
      }
    }
    Reason reason = refusal.reason();
    // Two ideas may have been trimmed to the same.
    Set<List<String>> offered = new HashSet<>();
    return new Remedy(
        byItself,
        found.stream().map(this::optionOf).filter(option -> offered.add(option.steps())).toList(),
        reason == Reason.AT_MAXIMUM || Shortage.of(reason) == Shortage.ROOM);
  }

  /** If it starts by itself, the ideas are for what holds it up now. */
  private Result playUnchanged() {
    Rehearsal rehearsal = new Rehearsal(copy, this::checkTime);
    Waiting first = Waiting.of(rehearsal.planner(), pod);
    if (first != null && first.refusal().reason() == Reason.SEARCHING) {
      rehearsal.playFor(IN_HASTE);
      first = Waiting.of(rehearsal.planner(), pod);
    }
    if (first == null || !canPlay(first.refusal().reason())) {
      return Result.INVALID;
    }
    none =
        new Edits(
            copy,
            first.ask().unit().workload().pods().stream()
                .sorted(Pod.BY_AGE)
                .map(Pod::ref)
                .toList());
    List<Ladder> ideas = Ideas.of(new Wait(first.ask(), first.refusal(), none));
    Result result = finish(rehearsal, none);
    return result.startsAfter() == null
        ? result
        : new Result(result.startsAfter(), first.refusal(), ideas);
  }

  /** Tries each idea on top of the moves so far, and only then two together. */
  private void follow(Lead from, int ideasLeft) {
    List<Lead> leads = new ArrayList<>();
    List<String> made = Ladder.textsOf(changesOf(from.moves()));
    for (Ladder ladder : from.result().ideas()) {
      if (found.size() == (from.moves().isEmpty() ? OPTIONS : 1)) {
        return;
      }
      if (made.containsAll(Ladder.textsOf(ladder.top()))) {
        continue;
      }
      List<Move> lowest = plus(from.moves(), new Move(ladder, ladder.rungs().get(0)));
      List<Move> highest = plus(from.moves(), new Move(ladder, ladder.top()));
      Result result = play(lowest);
      if (result.startsAfter() != null) {
        found.add(lowest);
        continue;
      }
      result = ladder.rungs().size() == 1 ? result : play(highest);
      if (result.startsAfter() != null) {
        found.add(highest);
      } else {
        leads.add(new Lead(highest, result));
      }
    }
    // An idea that changed the reason has done something.
    leads.sort(Comparator.comparing(lead -> reasonOf(lead) == reasonOf(from)));
    for (Lead lead : leads) {
      if (found.isEmpty() && ideasLeft > 1) {
        follow(lead, ideasLeft - 1);
      }
    }
  }

  private static @Nullable Reason reasonOf(Lead lead) {
    Refusal refusal = lead.result().refusal();
    return refusal == null ? null : refusal.reason();
  }

  /** Makes each move of an option as small as still starts the pod, and drops what is needless. */
  private void trim(int option) {
    int moves = found.get(option).size();
    for (int i = 0; i < moves; i++) {
      Ladder ladder = found.get(option).get(i).ladder();
      int fails = -1;
      int works = ladder.rungs().indexOf(found.get(option).get(i).changes());
      while (works - fails > 1) {
        int middle = (fails + works) / 2;
        if (replace(option, i, ladder.rungs().get(middle))) {
          works = middle;
        } else {
          fails = middle;
        }
      }
      for (Change change : found.get(option).get(i).changes()) {
        if (changesOf(found.get(option)).size() > 1) {
          replace(
              option,
              i,
              found.get(option).get(i).changes().stream()
                  .filter(other -> !other.equals(change))
                  .toList());
        }
      }
    }
  }

  /** Keeps the move with these changes instead, if the pod then still starts. */
  private boolean replace(int option, int move, List<Change> changes) {
    List<Move> moves = new ArrayList<>(found.get(option));
    moves.set(move, new Move(moves.get(move).ladder(), changes));
    boolean starts = play(moves).startsAfter() != null;
    if (starts) {
      found.set(option, moves);
    }
    return starts;
  }

  /** Several changes must work both one right after another, and with pauses. */
  private Result play(List<Move> moves) {
    List<Change> changes = changesOf(moves);
    Result result = ++tries > MOST_TRIES ? Result.INVALID : play(changes, AT_LEISURE);
    if (result.startsAfter() != null && changes.size() > 1) {
      result = play(changes, IN_HASTE);
    }
    Duration startsAfter = result.startsAfter();
    if (startsAfter != null) {
      startTimes.put(changes, startsAfter);
    }
    return result;
  }

  private Result play(List<Change> changes, Duration pause) {
    List<Edits> steps;
    try {
      steps = none.then(changes, pause);
    } catch (IllegalArgumentException invalidQueue) {
      return Result.INVALID;
    }
    if (!steps.get(steps.size() - 1).keepTheTreeValid()) {
      return Result.INVALID;
    }
    Rehearsal rehearsal = new Rehearsal(copy, this::checkTime);
    Result result = play(rehearsal, steps, pause);
    for (Supplier<Rehearsal> contrary : rehearsal.contraries()) {
      Duration longest = result.startsAfter();
      if (longest != null) {
        Result other = play(contrary.get(), steps, pause);
        Duration time = other.startsAfter();
        result = time == null || time.compareTo(longest) > 0 ? other : result;
      }
    }
    return result;
  }

  private Result play(Rehearsal rehearsal, List<Edits> steps, Duration pause) {
    Edits last = steps.get(steps.size() - 1);
    // A costly first pass pauses some queues' searches, which the live planner has long finished.
    rehearsal.playFor(IN_HASTE);
    for (Edits step : steps.subList(0, steps.size() - 1)) {
      step.applyTo(rehearsal);
      rehearsal.playFor(pause);
    }
    last.applyTo(rehearsal);
    Result result = finish(rehearsal, last);
    boolean byLuck = result.startsAfter() != null && rehearsal.wasARace();
    return byLuck || last.oversubscribe(rehearsal.planner()) ? Result.INVALID : result;
  }

  private Result finish(Rehearsal rehearsal, Edits edits) {
    Duration startsAfter = rehearsal.playUntilItRuns(pod, horizon);
    Waiting waiting = startsAfter == null ? Waiting.of(rehearsal.planner(), pod) : null;
    return waiting == null
        ? new Result(startsAfter, null, List.of())
        : new Result(
            null, waiting.refusal(), Ideas.of(new Wait(waiting.ask(), waiting.refusal(), edits)));
  }

  private Remedy.Option optionOf(List<Move> moves) {
    List<Change> changes = changesOf(moves);
    return new Remedy.Option(
        Ladder.textsOf(changes),
        changes.stream().flatMap(change -> Stream.ofNullable(change.command())).toList(),
        none.then(changes, AT_LEISURE),
        Objects.requireNonNull(startTimes.get(changes)));
  }

  private static List<Change> changesOf(List<Move> moves) {
    return moves.stream().flatMap(move -> move.changes().stream()).toList();
  }

  private static List<Move> plus(List<Move> moves, Move move) {
    return Stream.concat(moves.stream(), Stream.of(move)).toList();
  }

  private void checkTime() {
    if (outOfTime.getAsBoolean()) {
      throw new WhatIf.OutOfTime();
    }
  }
}
