package dev.berth.core.evict;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.Outbox;
import dev.berth.core.book.Victims;
import dev.berth.core.decision.Decision;
import dev.berth.core.model.PodRef;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Carries out evictions whose notice has run out, and copes with the API server's answers. */
public final class Evictor implements PodObserver {
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final int MOST_CALLS = 5;

  /** By then a budget's status counts an eviction, even if the watch skipped that update. */
  private static final Duration BUDGET_LAG = Duration.ofSeconds(15);

  /** An eviction under way, with the victims that have not been asked for and those unanswered. */
  private record Run(
      Eviction eviction, List<Pod> unsent, Set<Pod> unanswered, Set<Workload> struck) {}

  private record Call(
      Pod pod, Workload workload, boolean inGang, Run run, Decision decision, int count) {}

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final Victims condemned;
  private final Reporter reporter;
  private final RefusedEvictions refusals;
  private final JobTracking tracking;
  private final Map<String, Call> calls = new LinkedHashMap<>();
  private final Set<Pod> taken = new HashSet<>();
  private final Set<Pod> withdrawn = new HashSet<>();
  private final Set<Workload> struckGangs = new LinkedHashSet<>();

  public Evictor(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Outbox outbox,
      Victims condemned,
      Reporter reporter,
      RefusedEvictions refusals,
      JobTracking tracking) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
    this.condemned = condemned;
    this.reporter = reporter;
    this.refusals = refusals;
    this.tracking = tracking;
  }

  void begin(Eviction eviction) {
    reporter.evicting(eviction);
    Run run =
        new Run(eviction, new ArrayList<>(eviction.victims()), new HashSet<>(), new HashSet<>());
    eviction.victims().stream().filter(Pod::isStaying).forEach(taken::add);
    // Those that may yet be refused go first, so that a refusal costs as few others as can be.
    List<Pod> guarded =
        run.unsent().stream().filter(Pod::isStaying).filter(this::mayBeRefused).toList();
    send(run, guarded.isEmpty() ? eviction.victims() : guarded);
  }

  public boolean mayBeRefused(Pod pod) {
    return state.budgets().guards(pod) || refusals.wasEverRefused(pod);
  }

  /** Whether the pod's eviction has begun, and has not been called off. */
  boolean hasTaken(Pod pod) {
    return taken.contains(pod);
  }

  @Override
  public void gone(Pod pod) {
    taken.remove(pod);
  }

  private void noteIfOverrun(Pod pod) {
    Instant now = timers.now();
    Instant maintenance = requireNonNull(pod.node()).maintenanceAt();
    Instant expected = Lifetimes.expectedEndOf(pod, now);
    if (maintenance != null && expected != null && expected.isBefore(now)) {
      pod.workload().noteOverranBefore(maintenance);
      state.changes().changeSupply();
    }
  }

  private void send(Run run, List<Pod> pods) {
    run.unsent().removeAll(new HashSet<>(pods));
    for (Pod pod : pods) {
      if (pod.isStaying()) {
        run.unanswered().add(pod);
        pod.workload().noteEvicted(timers.now());
        noteIfOverrun(pod);
        call(
            new Call(
                pod,
                pod.workload(),
                pod.unit().isGang(),
                run,
                reporter.evicted(pod, run.eviction()),
                1));
      } else {
        taken.remove(pod);
        state.budgets().refund(pod);
      }
    }
  }

  private void call(Call call) {
    Pod pod = call.pod();
    calls.put(pod.ref().uid(), call);
    Duration grace = queues.graceFor(pod, state.policy());
    tracking.evicting(pod);
    outbox.act(new Action.Evict(pod.ref(), grace, call.run().eviction().overridesBudgetOf(pod)));
  }

  /** The rest of a gang that has lost a member goes even so. */
  void withdrawUnwanted() {
    for (Call call : calls.values()) {
      boolean mustFollow =
          state.policy().enforces() && call.run().struck().contains(call.workload());
      if (!mustFollow && !hasAsker(call.run()) && withdrawn.add(call.pod())) {
        outbox.act(new Action.Withdraw(call.pod().ref()));
      }
    }
  }

  public void answered(PodRef pod, EvictionAnswer answer, String cause) {
    Call call = calls.remove(pod.uid());
    if (call == null) {
      return;
    }
    withdrawn.remove(call.pod());
    if (answer == EvictionAnswer.UNKNOWN && call.count() < MOST_CALLS) {
      calls.put(call.pod().ref().uid(), call);
      timers.after(RETRY, () -> retry(call));
    } else if (answer == EvictionAnswer.ACCEPTED
        || answer == EvictionAnswer.GONE
        || !call.pod().isStaying()) {
      succeed(call, answer == EvictionAnswer.ACCEPTED || answer == EvictionAnswer.UNKNOWN);
    } else {
      if (answer != EvictionAnswer.WITHDRAWN) {
        refusals.note(call.pod(), cause, false);
      }
      callOff(call);
    }
  }

  private void retry(Call call) {
    calls.remove(call.pod().ref().uid());
    withdrawn.remove(call.pod());
    if (!call.pod().isStaying()) {
      succeed(call, true);
    } else if (isStillWanted(call.run())) {
      call(
          new Call(
              call.pod(),
              call.workload(),
              call.inGang(),
              call.run(),
              call.decision(),
              call.count() + 1));
    } else {
      callOff(call);
    }
  }

  private void succeed(Call call, boolean byBerth) {
    if (byBerth) {
      reporter.record(call.decision());
    }
    if (!byBerth && !call.pod().isStaying()) {
      taken.remove(call.pod());
    }
    if (call.inGang()) {
      struckGangs.add(call.workload());
      call.run().struck().add(call.workload());
    }
    timers.after(
        BUDGET_LAG,
        () -> {
          if (state.budgets().refund(call.pod())) {
            state.changes().wantReview();
          }
        });
    Run run = call.run();
    run.unanswered().remove(call.pod());
    if (run.unanswered().isEmpty() && !run.unsent().isEmpty()) {
      if (isStillWanted(run)) {
        send(run, List.copyOf(run.unsent()));
      } else {
        spareUnsent(run);
      }
    }
  }

  private void callOff(Call call) {
    call.run().unanswered().remove(call.pod());
    // This asker loses its holds, and not another whose room is on the same node.
    Unit asker = call.run().eviction().asker();
    if (asker != null) {
      state.changes().touch(asker);
    }
    call.run().eviction().drop(call.pod());
    spare(call.pod());
    spareUnsent(call.run());
  }

  /**
   * An asker that may start already counts: were its victims spared, it could lose its hold again.
   */
  private boolean hasAsker(Run run) {
    Unit asker = run.eviction().asker();
    return state.policy().enforces() && (asker == null || asker.anyPod(pod -> pod.hold() != null));
  }

  private boolean isStillWanted(Run run) {
    Unit asker = run.eviction().asker();
    return state.policy().enforces()
        && (asker == null
            || asker.anyPod(pod -> pod.hold() != null && !pod.hasReached(Hold.Stage.CLEARED)));
  }

  private void spareUnsent(Run run) {
    run.unsent().forEach(run.eviction()::drop);
    run.unsent().forEach(this::spare);
    run.unsent().clear();
  }

  public void spare(Pod pod) {
    taken.remove(pod);
    condemned.spare(pod);
  }

  /** Whether a call may yet turn out to have evicted one of the workload's pods. */
  boolean hasOpenCallsFor(Workload workload) {
    return calls.values().stream().anyMatch(call -> call.workload().equals(workload));
  }

  /** The gangs that have lost a member to an eviction since the last call. */
  List<Workload> takeStruckGangs() {
    List<Workload> gangs = List.copyOf(struckGangs);
    struckGangs.clear();
    return gangs;
  }
}
