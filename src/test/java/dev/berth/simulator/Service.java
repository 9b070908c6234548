package dev.berth.simulator;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Decision;
import dev.berth.core.fault.Quarantine;
import dev.berth.core.memory.Memory;
import dev.berth.core.model.PodInfo;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.verbs.FilterResult;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Extender;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.PlannerFeed;
import dev.berth.simulator.cluster.Stage;
import dev.berth.simulator.cluster.Watch;
import dev.berth.simulator.cluster.Watcher;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Berth's process: a planner, the watch that feeds it and the actuator that writes for it. */
final class Service implements Extender, Outbox {
  /** One run of the process, from its first lists to its death. */
  private record Life(Planner planner, Watch watch, Actuator actuator) {}

  /** An Error, so that the planner does not take it for a fault of one workload's search. */
  private static final class Thrown extends Error {
    private static final long serialVersionUID = 1;
  }

  private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(3);

  private static final Duration BETWEEN_WRITES = Duration.ofSeconds(10);

  private final World world;
  private final ApiServer api;
  private final Referee referee;
  private final List<Decision> decisions = new ArrayList<>();
  private final List<Action> unsent = new ArrayList<>();
  private List<Memory> stored = List.of();
  private boolean hasRecords = true;
  private Instant storeAt = Instant.MIN;
  private @Nullable Life life;
  private @Nullable Instant nextPlan;
  private Runnable duringPass = () -> {};
  private final Map<Change.Kind, UnaryOperator<Watcher>> liars = new EnumMap<>(Change.Kind.class);
  private boolean expectsAllNodes;
  private int evictionsUntilCrash = -1;
  private boolean inPass;
  private Instant soundUntil = Instant.MIN;

  Service(World world, ApiServer api, Referee referee) {
    this.world = world;
    this.api = api;
    this.referee = referee;
    world.agenda().expect(Duration.ZERO, this::start);
  }

  /** Gives the planner something to run whenever it pauses to serve verbs. */
  void duringPass(Runnable verbs) {
    duringPass = verbs;
  }

  void mislead(Change.Kind kind, UnaryOperator<Watcher> liar) {
    liars.put(kind, liar);
  }

  void expectAllNodes() {
    expectsAllNodes = true;
  }

  List<Decision> decisions() {
    return decisions;
  }

  Planner planner() {
    if (life == null) {
      throw new IllegalStateException("Berth is not running");
    }
    return life.planner();
  }

  /** It stays down for longer than a bind takes, as a new leader waits for the old lease to end. */
  void crash() {
    if (life != null) {
      stop(life, "goes down");
      world.agenda().expect(world.dice().millis(3_000, 15_000), this::start);
    }
  }

  /** A clean stop. A crash or a fault leaves the memories that were last stored. */
  void restart() {
    if (life != null) {
      store();
      crash();
    }
  }

  /** As once the CRD of the records is deleted: no restart remembers anything. */
  void dropRecords() {
    hasRecords = false;
    stored = List.of();
    referee.lostItsMemories();
  }

  private void store() {
    if (!hasRecords) {
      return;
    }
    stored = planner().memories();
    storeAt = world.now().plus(BETWEEN_WRITES);
    referee.stored();
  }

  private void stop(Life ending, String how) {
    world.log(History.Kind.RESTARTED, "berth", how);
    ending.watch().close();
    ending.actuator().stop();
    referee.stopped();
    life = null;
    nextPlan = null;
  }

  void crashAfterEvictions(int count) {
    evictionsUntilCrash = count;
  }

  /** Counts an eviction that the API server accepted, and says whether it was to be the last. */
  boolean diesAfterThisEviction() {
    return --evictionsUntilCrash == 0;
  }

  private void start() {
    Planner planner = new Planner(world.agenda(), this);
    if (expectsAllNodes) {
      planner.expectAllNodes();
    }
    PlannerFeed feed = new PlannerFeed(planner);
    referee.started(planner);
    Watch watch =
        api.listAndWatch(
            "berth",
            Stage.FACTS,
            change -> {
              referee.told(change);
              int earlier = unsent.size();
              change.tell(liars.getOrDefault(change.kind(), UnaryOperator.identity()).apply(feed));
              referee.took(unsent.subList(earlier, unsent.size()));
              planSoon();
            });
    planner.recall(stored);
    referee.recalled();
    life = new Life(planner, watch, new Actuator(world, api, this));
    plan();
  }

  private void planSoon() {
    if (life != null) {
      planBy(world.now().plus(world.lag(0, 5)));
    }
  }

  private void planBy(Instant wanted) {
    Instant time = world.agenda().inLockstep() ? world.agenda().due(wanted, Stage.PASS) : wanted;
    if (nextPlan == null || time.isBefore(nextPlan)) {
      nextPlan = time;
      world
          .agenda()
          .at(
              time,
              Stage.PASS,
              () -> {
                if (time.equals(nextPlan)) {
                  plan();
                }
              });
    }
  }

  private void plan() {
    nextPlan = null;
    inPass = true;
    try {
      planner().plan(this::pause);
    } catch (Thrown fault) {
      unsent.clear();
      stop(requireNonNull(life), "rebuilds after a fault");
      world.agenda().expect(PAUSE_AFTER_FAULT, this::start);
      return;
    } finally {
      inPass = false;
    }
    referee.planned(send());
    if (!world.now().isBefore(storeAt)) {
      store();
    }
    writeVerdicts();
    planner().nextPlanAt().ifPresent(this::planBy);
  }

  private void pause() {
    mayThrow();
    duringPass.run();
  }

  /** Faults come too far apart to set anything aside, which the promises do not allow for. */
  private void mayThrow() {
    if (inPass && world.now().isAfter(soundUntil) && world.dice().strikes(Fault.PLANNER_THROWS)) {
      soundUntil = world.now().plus(Quarantine.MEMORY);
      throw new Thrown();
    }
  }

  /** A Reservation's status tells the next planner which were accepted. */
  private void writeVerdicts() {
    for (ReservationReport report : planner().reservationReports()) {
      ReservationSpec judged = report.spec();
      if (judged.judged(!judged.accepted()).equals(api.facts().reservation(judged.name()))) {
        api.write(Change.Kind.RESERVATION, to -> to.putReservation(judged));
      }
    }
  }

  private List<Action> send() {
    List<Action> actions = List.copyOf(unsent);
    unsent.clear();
    if (life != null) {
      actions.forEach(life.actuator()::send);
    }
    return actions;
  }

  void answer(Action.Request request, EvictionAnswer answer) {
    if (request instanceof Action.Evict) {
      // One that was withdrawn had no more effect than one that was refused.
      referee.answered(
          request.pod(), answer == EvictionAnswer.WITHDRAWN ? EvictionAnswer.REFUSED : answer);
    }
    planner()
        .answered(
            request,
            answer,
            answer == EvictionAnswer.ACCEPTED ? "" : "the simulated API server said " + answer);
    planSoon();
  }

  @Override
  public boolean isUp() {
    return life != null;
  }

  @Override
  public List<String> filter(PodInfo pod, List<String> offered) {
    FilterResult result = planner().filter(pod, offered);
    world.log(
        History.Kind.FILTERED,
        pod.ref(),
        "%s -> %s"
            .formatted(
                brief(offered),
                result.passed().isEmpty() ? result.reason().publicName() : brief(result.passed())));
    referee.filtered(pod, result.passed(), send());
    planSoon();
    return result.passed();
  }

  private static String brief(List<String> nodes) {
    return nodes.size() <= 6 ? nodes.toString() : nodes.size() + " nodes";
  }

  @Override
  public int[] prioritize(PodInfo pod, List<String> offered) {
    return planner().prioritize(pod, offered);
  }

  @Override
  public List<NodeVictims> preempt(PodInfo pod, List<NodeVictims> proposed) {
    List<NodeVictims> reply = planner().preempt(pod, proposed);
    referee.preempted(pod, reply, send());
    planSoon();
    return reply;
  }

  @Override
  public void chosen(PodInfo pod, String node, int devices) {
    referee.chosen(pod, node, devices);
  }

  @Override
  public void act(Action action) {
    mayThrow();
    unsent.add(action);
  }

  @Override
  public void markNode(NodeMarking marking) {
    if (life != null) {
      life.actuator().send(marking);
    }
  }

  @Override
  public void record(Decision decision) {
    decisions.add(decision);
    referee.decided(decision);
    world.log(
        History.Kind.DECIDED,
        decision.pod(),
        "%s/%s: %s"
            .formatted(
                decision.outcome().publicName(),
                decision.reason().publicName(),
                decision.message()));
  }

  @Override
  public void workloadPlaced(String queue, int racks) {}

  @Override
  public void fault(String workload, RuntimeException cause) {
    // An Error, because the planner is built to survive any RuntimeException.
    throw new AssertionError("planning " + workload + " failed: " + cause, cause);
  }
}
