package dev.berth.core.starts;

import static java.util.stream.Collectors.toCollection;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.whatif.Proposal;
import dev.berth.core.whatif.Rehearsal;
import dev.berth.core.whatif.WhatIf;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Plays a copy of the planner forward, with no new workloads, and notes when each waiting pod
 * starts. It runs on any thread, and touches no planner but its own.
 */
public final class StartForecast {
  public static final Duration HORIZON = Duration.ofDays(30);

  private final PlannerCopy copy;
  private final Runnable checkTime;
  private final Set<PodRef> awaited;
  private final Map<PodRef, Expectation> found = new HashMap<>();
  private Instant reached;

  private StartForecast(PlannerCopy copy, Set<PodRef> awaited, BooleanSupplier outOfTime) {
    this.copy = copy;
    this.awaited = awaited;
    reached = copy.takenAt().truncatedTo(ChronoUnit.SECONDS);
    checkTime =
        () -> {
          if (outOfTime.getAsBoolean()) {
            throw new WhatIf.OutOfTime();
          }
        };
  }

  /** For every pod that waits. Once it is {@code outOfTime}, the rest are told how far it got. */
  public static ExpectedStarts of(PlannerCopy copy, BooleanSupplier outOfTime) {
    Set<PodRef> waiting =
        copy.pods()
            .filter(Rehearsal::waits)
            .map(PodInfo::ref)
            .collect(toCollection(LinkedHashSet::new));
    return new StartForecast(copy, waiting, outOfTime).run(unchanged -> {});
  }

  /** The same for some pods, which may be the proposal's, were that applied now. */
  public static ExpectedStarts after(
      Proposal proposal, Collection<PodRef> pods, PlannerCopy copy, BooleanSupplier outOfTime) {
    return new StartForecast(copy, new LinkedHashSet<>(pods), outOfTime)
        .run(rehearsal -> rehearsal.apply(proposal));
  }

  private ExpectedStarts run(Consumer<Rehearsal> change) {
    if (awaited.isEmpty()) {
      return ExpectedStarts.NONE;
    }
    try {
      Rehearsal rehearsal = new Rehearsal(copy, checkTime);
      change.accept(rehearsal);
      new Play(rehearsal).toTheEnd();
    } catch (WhatIf.OutOfTime stopped) {
      Expectation late =
          Expectation.unknown(
              "Berth ran out of time to look further than %s, when it still waits."
                  .formatted(reached));
      awaited.forEach(pod -> found.put(pod, late));
    }
    return new ExpectedStarts(found);
  }

  private void settle(PodRef pod, Expectation expectation) {
    awaited.remove(pod);
    found.put(pod, expectation);
  }

  /** Follows the awaited pods through the rehearsal. */
  private final class Play implements Rehearsal.Observer {
    private final Rehearsal rehearsal;
    private final Lookup lookup;
    private final PodEnds ends;
    private final Runnable updatePast;
    private final Departures departures = new Departures();
    private final Map<PodRef, Reason> lastReasons = new HashMap<>();

    Play(Rehearsal rehearsal) {
      this.rehearsal = rehearsal;
      lookup = new Lookup(rehearsal.planner());
      ends = new PodEnds(rehearsal, lookup.state());
      updatePast = GrowingPast.follow(rehearsal, copy, lookup.state().policy());
    }

    void toTheEnd() {
      for (PodInfo pod : rehearsal.pods()) {
        ends.follow(pod);
        noteIfStarted(pod);
      }
      for (PodRef ref : awaited) {
        Reason reason = lookup.reasonOf(ref);
        if (reason != null) {
          lastReasons.put(ref, reason);
        }
      }
      rehearsal.tell(this);
      try {
        rehearsal.play(HORIZON, awaited::isEmpty);
      } finally {
        reached = rehearsal.timestamp();
      }
      Blockers blockers = new Blockers(lookup, ends, reached);
      reached = copy.takenAt().plus(HORIZON).truncatedTo(ChronoUnit.SECONDS);
      for (PodRef pod : List.copyOf(awaited)) {
        checkTime.run();
        Expectation cause = blockers.of(pod);
        if (cause != null) {
          settle(pod, cause);
        }
      }
    }

    @Override
    public void changed(@Nullable PodInfo before, PodInfo pod) {
      if (before == null) {
        ends.created(pod);
      } else if (Rehearsal.waits(before) && !Rehearsal.waits(pod)) {
        ends.follow(pod);
        noteIfStarted(pod);
      }
    }

    private void noteIfStarted(PodInfo pod) {
      String node = pod.status().node();
      if (node != null && awaited.contains(pod.ref())) {
        Instant now = rehearsal.timestamp();
        Departures.Departure last = departures.thatLetsStart(node, lookup.queueOf(pod.ref()), now);
        settle(
            pod.ref(),
            last != null
                ? new Expectation(now, last.pod(), last.words())
                : new Expectation(now, null, untilThen(lastReasons.get(pod.ref()))));
      }
    }

    private static String untilThen(@Nullable Reason reason) {
      return reason == null
          ? "It waits for no pod to end."
          : "Until then it waits because " + reason.summary() + ".";
    }

    @Override
    public void ending(PodInfo pod) {
      updatePast.run();
      String node = pod.status().node();
      if (node != null) {
        departures.note(
            ends.partyOf(pod), node, pod.status().mark() != null, rehearsal.timestamp());
      } else if (awaited.contains(pod.ref())) {
        settle(
            pod.ref(),
            Expectation.unknown(
                "It is deleted at %s, while it still waits.".formatted(rehearsal.timestamp())));
      }
    }

    @Override
    public void decided(Decision decision) {
      if (decision.outcome() == Outcome.WAITING && awaited.contains(decision.pod())) {
        lastReasons.put(decision.pod(), decision.reason());
      }
    }
  }
}
