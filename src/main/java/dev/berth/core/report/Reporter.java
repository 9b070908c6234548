package dev.berth.core.report;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.explain.EvictionGrounds;
import dev.berth.core.explain.Phrases;
import dev.berth.core.explain.WaitGrounds;
import dev.berth.core.model.keys.KeySlips;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.LastResort;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what happens to pods into decisions, and tells of each thing once. */
public final class Reporter implements PodObserver {
  /**
   * A Job's pods come in bursts, so its racks are counted once none has been bound for this long.
   */
  private static final Duration QUIET = Duration.ofSeconds(5);

  /** For these the detail names what to correct, so a new detail is news. */
  private static final Set<Reason> MISTAKES =
      Set.of(
          Reason.INVALID_ANNOTATION,
          Reason.UNKNOWN_QUEUE,
          Reason.QUEUE_INVALID,
          Reason.QUEUE_FORBIDDEN,
          Reason.QUEUE_IS_PARENT,
          Reason.UNKNOWN_PARTITION,
          Reason.PARTITION_FORBIDDEN,
          Reason.UNKNOWN_RESERVATION,
          Reason.RESERVATION_NOT_OPEN,
          Reason.VOLUME_CLAIM);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final DecisionLog decisions;
  private final Explainer explainer;
  private final Placements placements;

  private final IdentityHashMap<Pod, Refusal> toldToWait = new IdentityHashMap<>();
  private final Map<Unit, List<Pod>> observed = new HashMap<>();
  private final Map<Workload, Instant> lastBound = new HashMap<>();

  public Reporter(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      Placer placer,
      Asks asks,
      Timers timers,
      Outbox outbox,
      DecisionLog decisions,
      Book book,
      LastResort lastResort) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
    this.decisions = decisions;
    explainer = new Explainer(state, ranking, asks, timers, outbox, book, lastResort);
    placements = new Placements(queues, placer);
  }

  public void waiting(Unit unit, Refusal refusal) {
    if (refusal.reason() == Reason.PLANNING || unit.isStandIn()) {
      return;
    }
    for (Pod pod : unit.pods()) {
      if (pod.isWaiting() && pod.isConfirmed() && isNews(refusal, toldToWait.put(pod, refusal))) {
        Explainer.Told told = explainer.waiting(unit, refusal);
        record(
            decision(pod, Outcome.WAITING, refusal.reason(), told.message(), null, told.grounds()));
      }
    }
  }

  /** Why it waits at this moment. Nothing is recorded. */
  WaitGrounds groundsNow(Pod pod, Refusal refusal) {
    return explainer.find(pod.unit(), refusal, WaitGrounds.Depth.FULL);
  }

  Decision unrecorded(Pod pod, Reason reason, WaitGrounds found) {
    return decision(pod, Outcome.WAITING, reason, found.message(), null, found.grounds());
  }

  private static boolean isNews(Refusal refusal, @Nullable Refusal told) {
    return told == null
        || told.reason() != refusal.reason()
        || (MISTAKES.contains(told.reason()) && !told.equals(refusal));
  }

  public void record(Decision decision) {
    if (!decision.pod().isStandIn()) {
      outbox.record(decisions.add(decision));
    }
  }

  Instant now() {
    return timers.now();
  }

  public void endPass() {
    explainer.endPass();
  }

  /** Notes what chose these nodes. Call it before the placer's next search. */
  public void held(Map<Pod, Node> nodes, boolean tookRoom) {
    placements.held(nodes, tookRoom);
  }

  /** {@code unit} is the one that the pod waited in. */
  public void placed(Pod pod, Unit unit) {
    Reason reason = unit.eviction() == Eviction.Stage.BEGUN ? Reason.ROOM_MADE : Reason.FREE_ROOM;
    record(
        decision(
            pod,
            Outcome.PLACED,
            reason,
            "Placed on node " + pod.status().node(),
            null,
            placements.groundsOf(pod, unit.priority(), reason)));
    Duration grace = pod.info().spec().gracePeriod();
    Duration cap = queues.timesFor(pod, state.policy()).maxGrace();
    if (grace.compareTo(cap) > 0) {
      warn(
          pod,
          Reason.GRACE_CAPPED,
          "It asks for %ds to stop, but if Berth evicts it, it gets %ds (eviction.maxGrace)"
              .formatted(grace.toSeconds(), cap.toSeconds()));
    }

    Workload workload = pod.workload();
    if (workload.pods().size() > 1 && lastBound.put(workload, timers.now()) == null) {
      timers.after(QUIET, () -> countRacks(workload));
    }
  }

  private void countRacks(Workload workload) {
    Instant quietAt = requireNonNull(lastBound.get(workload)).plus(QUIET);
    if (quietAt.isAfter(timers.now())) {
      timers.at(quietAt, () -> countRacks(workload));
      return;
    }
    lastBound.remove(workload);
    if (workload.waitingPods() == 0 && workload.placedPods() > 1) {
      workload.pods().stream()
          .filter(Pod::isBound)
          .findFirst()
          .ifPresent(pod -> outbox.workloadPlaced(pod.account().name(), workload.racks().size()));
    }
  }

  /**
   * Warns of what is newly wrong. A waiting pod hears of an invalid value as its reason to wait.
   */
  public void warnOfAnnotations(Pod pod, @Nullable PodOptions before) {
    PodOptions options = pod.options();
    if (!options.unknown().isEmpty()
        && (before == null || !before.unknown().equals(options.unknown()))) {
      warn(
          pod,
          Reason.UNKNOWN_ANNOTATION,
          "Berth does not know, and ignores, "
              + Phrases.listed(options.unknown())
              + KeySlips.hintFor(options.unknown()));
    }
    Refusal problem = options.problem();
    if (pod.isBound() && problem != null && (before == null || !problem.equals(before.problem()))) {
      warn(pod, Reason.INVALID_ANNOTATION, "Berth ignores an annotation: " + problem.detail());
    }
  }

  public void evicting(Eviction eviction) {
    Unit asker = eviction.asker();
    Eviction.Sides grounds = eviction.grounds();
    if (asker != null && grounds != null) {
      List<Pod> victims = eviction.victims();
      Reason reason = eviction.reasonFor(victims.get(0));
      String message = "Evicting " + victimsOf(asker, victims) + because(reason);
      Grounds told = grounds.forAsker("is evicting");
      for (Pod pod : asker.waitingPods()) {
        record(decision(pod, Outcome.EVICTING, reason, message, grounds.firstVictim(), told));
      }
    }
  }

  public void noticed(Pod victim, Eviction eviction, Instant deadline) {
    warn(
        victim,
        Reason.EVICTION_NOTICE,
        "It is to be evicted at " + deadline + causeOf(victim, eviction));
  }

  private static String causeOf(Pod victim, Eviction eviction) {
    Unit asker = eviction.asker();
    Node destination = victim.destination();
    Reason reason = eviction.reasonFor(victim);
    return (asker == null ? "" : " for " + askerOf(victim, asker))
        + (reason == Reason.MAINTENANCE ? " for " + eviction.markFor(victim) : "")
        + because(reason)
        + (destination == null ? "" : ". Its replacement has room on node " + destination.name());
  }

  /** What to tell the victim, put together while it is still in its queue. */
  public Decision evicted(Pod victim, Eviction eviction) {
    return ofVictim(
        victim, eviction, Outcome.EVICTED, "Evicted", "was evicted", Step.State.EVICTED);
  }

  /** How a victim stands that still runs. Nothing is recorded. */
  Decision marked(Pod victim, Eviction eviction) {
    return ofVictim(
        victim, eviction, Outcome.WOULD_BE_EVICTED, "Evicted", "is to be evicted", Step.State.INFO);
  }

  /** For an eviction that has no asker, in Observe mode. */
  public void wouldEvict(Pod victim, Eviction eviction) {
    record(
        ofVictim(
            victim,
            eviction,
            Outcome.WOULD_BE_EVICTED,
            "In Enforce mode it would be evicted",
            "would, in Enforce mode, be evicted",
            Step.State.INFO));
  }

  private Decision ofVictim(
      Pod victim,
      Eviction eviction,
      Outcome outcome,
      String opening,
      String verb,
      Step.State shown) {
    Reason reason = eviction.reasonFor(victim);
    Eviction.Sides grounds = eviction.grounds();
    return decision(
        victim,
        outcome,
        reason,
        opening + causeOf(victim, eviction),
        grounds == null ? null : grounds.asker(),
        grounds == null
            ? EvictionGrounds.withoutAsker(victim, eviction, verb, shown, queues, state.policy())
            : grounds.forVictim(victim, verb, shown));
  }

  public void wouldEvict(Unit asker, Clearance clearance) {
    List<Pod> victims = clearance.victimPods();
    if (victims.isEmpty() || victims.equals(observed.put(asker, victims))) {
      return;
    }
    EvictionGrounds grounds = new EvictionGrounds(asker, clearance, queues);
    Reason reason = clearance.reasonFor(asker, victims.get(0).unit());
    String message =
        "In Enforce mode it would evict " + victimsOf(asker, victims) + because(reason);
    Grounds told = grounds.forAsker("would, in Enforce mode, evict");
    for (Pod pod : asker.waitingPods()) {
      record(decision(pod, Outcome.WOULD_EVICT, reason, message, grounds.firstVictim(), told));
    }
    for (Pod victim : victims) {
      Reason own = clearance.reasonFor(asker, victim.unit());
      record(
          decision(
              victim,
              Outcome.WOULD_BE_EVICTED,
              own,
              "In Enforce mode it would be evicted for " + askerOf(victim, asker) + because(own),
              grounds.asker(),
              grounds.forVictim(victim, "would, in Enforce mode, be evicted", Step.State.INFO)));
    }
  }

  private static String because(Reason rule) {
    return ", because " + rule.summary() + " (" + rule.publicName() + ")";
  }

  /** A message goes into an Event, whose readers may know only the names of their own namespace. */
  private static String askerOf(Pod victim, Unit asker) {
    String queue = "queue " + asker.account().name();
    return asker.workload().key().namespace().equals(victim.ref().namespace())
        ? asker + " of " + queue
        : queue;
  }

  private static String victimsOf(Unit asker, List<Pod> victims) {
    String namespace = asker.workload().key().namespace();
    return victims.stream().allMatch(pod -> pod.ref().namespace().equals(namespace))
        ? Phrases.listed(victims)
        : Phrases.byQueue(victims);
  }

  @Override
  public void stoppedWaiting(Pod pod) {
    toldToWait.remove(pod);
    placements.forget(pod);
  }

  public void forget(Unit unit) {
    observed.remove(unit);
  }

  public void warn(Pod pod, Reason reason, String message) {
    record(decision(pod, Outcome.WARNED, reason, message, null, Grounds.of(message + ".")));
  }

  private Decision decision(
      Pod pod,
      Outcome outcome,
      Reason reason,
      String message,
      @Nullable Party counterpart,
      Grounds grounds) {
    Instant now = timers.now();
    Duration age = Duration.between(pod.info().createdAt(), now);
    Node node = pod.node();
    return new Decision(
        0,
        now,
        pod.ref(),
        age.isNegative() ? Duration.ZERO : age,
        pod.account().name(),
        pod.workload().toString(),
        outcome,
        reason,
        message,
        node == null ? null : node.name(),
        counterpart,
        grounds);
  }
}
