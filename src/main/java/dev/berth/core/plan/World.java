package dev.berth.core.plan;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.DecisionLog;
import dev.berth.core.model.EvictionTimes;
import dev.berth.core.model.Policy;
import dev.berth.core.placement.Arrivals;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.state.Changes;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Ledger;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** What every part of the planner works with. */
record World(
    ClusterState state,
    QueueTree queues,
    Ranking ranking,
    Arrivals arrivals,
    Placer placer,
    Timers timers,
    InstantSource clock,
    Outbox outbox,
    DecisionLog decisions) {
  private static final Duration FIRST_BACK_OFF = Duration.ofSeconds(10);

  static World create(InstantSource clock, Outbox outbox) {
    QueueTree queues = new QueueTree();
    ClusterState state = new ClusterState(new Assigner(queues));
    Arrivals arrivals = new Arrivals(clock);
    return new World(
        state,
        queues,
        new Ranking(state, queues),
        arrivals,
        new Placer(state, arrivals),
        new Timers(),
        clock,
        outbox,
        new DecisionLog());
  }

  void record(Decision decision) {
    if (!decision.pod().isStandIn()) {
      outbox.record(decisions.add(decision));
    }
  }

  Instant now() {
    return clock.instant();
  }

  Changes changes() {
    return state.changes();
  }

  Ledger ledger() {
    return state.ledger();
  }

  boolean enforces() {
    return state.policy().mode() == Policy.Mode.ENFORCE;
  }

  EvictionTimes timesFor(Pod pod) {
    return queues.timesFor(pod, state.policy());
  }

  void after(Duration delay, Runnable step) {
    timers.at(now().plus(delay), step);
  }

  void reviewAt(Instant time) {
    timers.reviewAt(time, changes());
  }

  /** Stops the workload from evicting for a while, and returns for how long. */
  Duration backOff(Workload workload) {
    Instant until = workload.evictionBackOff().begin(now(), FIRST_BACK_OFF);
    reviewAt(until);
    return Duration.between(now(), until);
  }

  /**
   * Runs one workload's step, so that a defect in it stops no other. Returns whether it ran well.
   */
  boolean guarded(Workload workload, Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException defect) {
      outbox.fault(workload.toString(), defect);
      return false;
    }
  }
}
