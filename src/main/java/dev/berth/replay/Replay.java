package dev.berth.replay;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One trace under one configuration. It runs the service's planner, and stands in for the rest: a
 * nominated pod runs at once, a victim uses its grace period, and an evicted job is created again.
 */
final class Replay {
  /** On an idle cluster, jobs that have waited this long will never start. */
  private static final long LONGEST_IDLE_SECONDS = Duration.ofHours(1).toSeconds();

  /**
   * Turns can go on for ever. A replay ends if, beyond the longest job, no work is saved for so
   * long.
   */
  private static final long LONGEST_FUTILE_SECONDS = Duration.ofDays(7).toSeconds();

  private record Event(long atSeconds, long sequence, Runnable step) {}

  private final Clockwork clockwork;
  private final Tally tally;
  private final Runnable onFinished;
  private final Writes writes = new Writes();
  final Planner planner;
  final List<Run> runs;
  private final @Nullable Metering metering;
  private final boolean turnsEnd;
  private final Map<String, String> racks = new HashMap<>();
  private final Map<PodRef, Run> owners = new HashMap<>();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          Comparator.comparingLong(Event::atSeconds).thenComparingLong(Event::sequence));
  private long scheduled;
  private long nowSeconds;
  private long progressSeconds;
  private Instant now = Instant.EPOCH;

  Replay(
      Trace trace,
      Fleet fleet,
      Configuration configuration,
      Clockwork clockwork,
      Tally tally,
      Runnable onFinished) {
    this.clockwork = clockwork;
    this.tally = tally;
    this.onFinished = onFinished;
    planner = configuration.plannerFor(trace, fleet, () -> now, writes);
    metering =
        configuration.policy().order() == Policy.Order.HISTORY
            ? new Metering(planner, () -> now)
            : null;
    turnsEnd = configuration.policy().history().turn() != null;
    runs =
        IntStream.range(0, trace.jobs.size())
            .mapToObj(i -> new Run(i, trace.jobs.get(i), configuration.heedsPriorities()))
            .toList();
    fleet.nodes().forEach(node -> racks.put(node.name(), Fleet.rackOf(node)));
  }

  List<Run> run() {
    return run(seconds -> {});
  }

  /** {@code afterStep} is given the time whenever the planner has done what it would. */
  List<Run> run(LongConsumer afterStep) {
    runs.forEach(run -> at(run.job.submitSeconds(), () -> submit(run)));
    long lastEvent = 0;
    progressSeconds = runs.stream().mapToLong(run -> run.job.submitSeconds()).max().orElse(0);
    long patience =
        LONGEST_FUTILE_SECONDS
            + runs.stream().mapToLong(run -> run.job.durationSeconds()).max().orElse(0);
    while (true) {
      while (!events.isEmpty() && events.element().atSeconds() <= nowSeconds) {
        events.remove().step().run();
        lastEvent = nowSeconds;
      }
      if (metering != null) {
        metering.feedIfDue();
      }
      planner.skipPauseBetweenReviews();
      plan();
      afterStep.accept(nowSeconds);
      long wanted =
          planner
              .nextPlanAt()
              .map(
                  time ->
                      clockwork.stepOf(
                          Math.max(
                              nowSeconds + 1, time.getEpochSecond() + Long.signum(time.getNano()))))
              .orElse(Long.MAX_VALUE);
      if ((events.isEmpty() && wanted > lastEvent + LONGEST_IDLE_SECONDS)
          || (turnsEnd && nowSeconds > progressSeconds + patience)) {
        return runs;
      }
      if (metering != null) {
        wanted = Math.min(wanted, clockwork.stepOf(metering.nextSeconds()));
      }
      nowSeconds = events.isEmpty() ? wanted : Math.min(wanted, events.element().atSeconds());
      now = Instant.ofEpochSecond(nowSeconds);
      tally.advanceTo(nowSeconds);
    }
  }

  private void plan() {
    List<Action> actions;
    // An eviction begins once the planner has its answers, and has seen its marks.
    do {
      planner.plan(() -> {});
      actions = writes.take();
      actions.forEach(this::carryOut);
    } while (actions.stream()
        .anyMatch(
            action ->
                action instanceof Action.Mark
                    || action instanceof Action.DryRun
                    || action instanceof Action.DryBind
                    || action instanceof Action.Untrack));
  }

  private void at(long seconds, Runnable step) {
    events.add(new Event(clockwork.stepOf(seconds), scheduled++, step));
  }

  private void submit(Run run) {
    planner.putController(
        new ControllerInfo(
            run.job.namespace(),
            Run.KIND,
            run.name,
            Instant.ofEpochSecond(run.job.submitSeconds()),
            run.job.pods()));
    run.sinceSeconds = run.job.submitSeconds();
    createPods(run);
  }

  private void createPods(Run run) {
    for (PodInfo pod : run.newPods(now)) {
      owners.put(pod.ref(), run);
      planner.putPod(pod);
    }
    tally.waits(run.job, 1);
  }

  private void carryOut(Action action) {
    if (action instanceof Action.Request request) {
      planner.answered(request, EvictionAnswer.ACCEPTED, "");
    }
    Run run = owners.get(action.pod());
    if (run == null) {
      return;
    }
    PodInfo pod = requireNonNull(run.pods.get(action.pod()));
    if (action instanceof Action.Nominate nomination
        && nomination.node() != null
        && pod.status().node() == null) {
      update(run, pod.withStatus(PodStatus.running(nomination.node(), now)));
      if (++run.boundPods == run.job.pods()) {
        start(run);
      }
    } else if (action instanceof Action.Mark mark) {
      update(run, pod.withStatus(pod.status().marked(mark.mark())));
    } else if (action instanceof Action.Evict eviction) {

      evict(run, pod, eviction.gracePeriod());
    }
  }

  private void update(Run run, PodInfo pod) {
    run.pods.put(pod.ref(), pod);
    planner.putPod(pod);
  }

  private void start(Run run) {
    run.running = true;
    run.waitedSeconds += nowSeconds - run.sinceSeconds;
    run.sinceSeconds = nowSeconds;
    run.racks =
        (int)
            run.pods.values().stream()
                .map(pod -> racks.get(pod.status().node()))
                .distinct()
                .count();
    tally.waits(run.job, -1);
    tally.runs(run.job, 1);
    int attempt = run.attempts;
    at(
        nowSeconds + run.remainingSeconds,
        () -> {
          if (run.running && run.attempts == attempt) {
            finish(run);
          }
        });
  }

  private void finish(Run run) {
    run.running = false;
    run.finished = true;
    progressSeconds = Math.max(progressSeconds, nowSeconds);
    tally.runs(run.job, -1);
    List.copyOf(run.pods.keySet()).forEach(pod -> remove(run, pod));
    planner.removeController(run.job.namespace(), Run.KIND, run.name);
    onFinished.run();
  }

  private void evict(Run run, PodInfo pod, Duration grace) {
    if (run.running) {
      long ran = nowSeconds - run.sinceSeconds;
      run.running = false;
      run.remainingSeconds -= clockwork.keptOf(ran);
      run.lostSeconds += ran - clockwork.keptOf(ran);
      progressSeconds = Math.max(progressSeconds, clockwork.keptOf(ran) > 0 ? nowSeconds : 0);
      run.sinceSeconds = nowSeconds;
      tally.runs(run.job, -1);
    }
    if (pod.status().deletionDeadline() == null) {
      long gone = clockwork.stepOf(nowSeconds + grace.toSeconds());
      update(run, pod.withStatus(pod.status().deletedBy(Instant.ofEpochSecond(gone))));
      at(
          gone,
          () -> {
            remove(run, pod.ref());
            if (run.pods.isEmpty()) {
              createPods(run);
            }
          });
    }
  }

  private void remove(Run run, PodRef pod) {
    run.pods.remove(pod);
    owners.remove(pod);
    planner.removePod(pod);
  }
}
