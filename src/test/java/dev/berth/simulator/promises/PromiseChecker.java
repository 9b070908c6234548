package dev.berth.simulator.promises;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.simulator.Referee;
import dev.berth.simulator.Simulation;
import dev.berth.simulator.View;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Throws an {@link AssertionError} at the first step that breaks a promise. What must never happen
 * is checked at each step, and what must happen in the end whenever the cluster rests.
 */
public final class PromiseChecker implements Referee {
  /** With no fault, Berth and kube-scheduler have done all that they will within this time. */
  private static final Duration REST = Duration.ofSeconds(15);

  private static final Set<Change.Kind> UPSETS =
      Set.of(Change.Kind.POLICY, Change.Kind.QUEUE, Change.Kind.NAMESPACE, Change.Kind.BUDGET);

  /** The checks of one planner. Nothing of them outlives it. */
  private record Term(
      Planner planner,
      Knowledge known,
      PlacementCheck placements,
      HarmCheck harm,
      Map<String, Reason> announced) {}

  private final World world;
  private final ApiServer api;
  private final Map<String, String> binding;
  private final SettlingCheck settling;
  private final JobCheck jobs;
  private final TimeLimitCheck timeLimits;
  private final List<Workload> turnedDown = new ArrayList<>();
  private final StruckGangs struck = new StruckGangs();
  private final MovedPods moved = new MovedPods();
  private final Exemptions exemptions = new Exemptions();
  private final Set<Lack> lacks = EnumSet.noneOf(Lack.class);
  private final Recovery recovery;
  private @Nullable Term term;
  private @Nullable Past stored;
  private boolean watchesTime;
  private Instant watchedWrite = Instant.MIN;
  private Instant lastAction = Instant.MIN;
  // When a planner last started, or heard of something that may change a notice or allow an
  // eviction.
  private Instant lastUpset = Instant.MIN;

  private PromiseChecker(World world, ApiServer api, Map<String, String> binding) {
    this.world = world;
    this.api = api;
    this.binding = binding;
    settling = new SettlingCheck(world, api.facts());
    jobs = new JobCheck(world.history());
    timeLimits = new TimeLimitCheck(api.facts());
    recovery = new Recovery(world);
  }

  /** Every check reads every pod, so it is for small clusters. */
  public static Simulation simulation(long seed) {
    return Simulation.seeded(seed, PromiseChecker::new);
  }

  /** How often each check has been left out in a checked simulation. */
  public static Map<Exemption, Integer> exemptionsIn(View view) {
    return ((PromiseChecker) view.referee()).exemptions.counts();
  }

  /** What pods have been evicted for in a checked simulation. */
  public static Set<Lack> evictedFor(View view) {
    return Set.copyOf(((PromiseChecker) view.referee()).lacks);
  }

  private Term term() {
    return Objects.requireNonNull(term, "Berth is not running");
  }

  @Override
  public void started(Planner planner) {
    Knowledge known = new Knowledge(world.agenda(), turnedDown, exemptions);
    PlacementCheck placements = new PlacementCheck(known, api.facts(), binding, moved);
    HarmCheck harm =
        new HarmCheck(
            known,
            struck,
            asker -> {
              placements.roomIsMadeFor(asker);
              lacks.addAll(Lack.of(known, asker));
            });
    timeLimits.restarted();
    lastUpset = world.now();
    term = new Term(planner, known, placements, harm, new HashMap<>());
  }

  @Override
  public void stopped() {
    term = null;
  }

  @Override
  public void stored() {
    stored = term().known().past();
  }

  @Override
  public void lostItsMemories() {
    stored = null;
  }

  @Override
  public void recalled() {
    if (stored != null) {
      term().known().recall(stored);
    }
  }

  @Override
  public void told(Change change) {
    term().known().learn(change);
    if (UPSETS.contains(change.kind())) {
      lastUpset = world.now();
    }
    if (!watchesTime
        && change.kind() == Change.Kind.QUEUE
        && api.facts().queues().stream()
            .anyMatch(it -> it.options().limits().maxRuntime() != null)) {
      watchesTime = true;
      watchTime();
    }
  }

  /** A pod that is forgotten causes no write, and so no other check. */
  private void watchTime() {
    world
        .agenda()
        .at(
            world.now().plus(TimeLimitCheck.PATIENCE),
            () -> {
              if (term != null) {
                timeLimits.checkNothingIsLate(term.known(), recovery.end().isAfter(world.now()));
              }
              watchTime();
            });
  }

  @Override
  public void took(List<Action> actions) {
    term().known().learnVerdicts(actions);
  }

  @Override
  public void answered(PodRef pod, EvictionAnswer answer) {
    if (answer == EvictionAnswer.REFUSED) {
      struck.refused(pod);
      term().known().noteRefusal(pod);
    }
    if (answer == EvictionAnswer.REFUSED || answer == EvictionAnswer.UNKNOWN) {
      term().known().evicting.remove(pod.uid());
    }
  }

  @Override
  public void decided(Decision decision) {
    NameCheck.check(decision.pod(), decision.message());
    if (decision.outcome() == Outcome.EVICTING) {
      term().known().noteEvictingFor(decision.pod());
    } else if (decision.outcome() == Outcome.WAITING) {
      term().announced().put(decision.pod().uid(), decision.reason());
      if (decision.reason() == Reason.TURNED_DOWN) {
        term().known().noteTurnedDown(decision.pod());
      }
    }
  }

  @Override
  public void planned(List<Action> actions) {
    acted(actions);
    moved.checkHandovers(term().known());
    new NodeHoldCheck(term().known()).checkNewHolds();
    new BookingCheck(term().known()).checkPhases();
    new FallbackCheck(term().known()).checkChoices();
    new ChargeCheck(term().known()).checkBound();
    StateCheck.checkSums(term().known(), term().planner());
  }

  @Override
  public void filtered(PodInfo pod, List<String> passed, List<Action> actions) {
    Knowledge known = term().known();
    if (pod.managed()) {
      known.sawInFilter(pod);
      acted(actions);
      known.passes.remove(pod.ref().uid());
      if (!passed.isEmpty()) {
        known.notePass(pod, passed);
      }
    }
  }

  @Override
  public void preempted(PodInfo pod, List<NodeVictims> reply, List<Action> actions) {
    if (pod.managed()) {
      term().known().sawInFilter(pod);
    }
    acted(actions);
    term().harm().checkPreemption(pod, reply);
  }

  private void acted(List<Action> actions) {
    lastAction = actions.isEmpty() ? lastAction : world.now();
    term().known().planIs(term().planner());
    timeLimits.check(term().known(), actions);
    term().harm().check(actions);
    moved.follow(term().known(), actions);
    Drivers.checkNewHolds(term().known());
    new LimitCheck(term().known()).checkNewHolds();
  }

  @Override
  public void chosen(PodInfo pod, String node, int devices) {
    if (pod.managed()) {
      term().placements().check(pod, node, devices);
      Unit unit = term().known().census().unitOf(pod.ref().uid());
      if (unit != null && unit.isGang() && unit.pods.size() == unit.needed) {
        struck.madeWhole(unit);
      }
    }
  }

  @Override
  public void turnsDown(Workload workload, String node) {
    turnedDown.add(workload);
  }

  @Override
  public void expectsOpening(String reservation, Instant time) {
    new Openings(world, recovery, exemptions, () -> term == null ? null : term.known())
        .expect(reservation, time);
  }

  @Override
  public void expectsEmpty(String node, Instant time) {
    if (time.isAfter(world.now())) {
      Instant asked = world.now();
      world.agenda().at(time, () -> checkEmpty(node, time, asked));
    }
  }

  private void checkEmpty(String node, Instant time, Instant asked) {
    if (term != null) {
      Instant calmSince = Collections.max(List.of(asked, recovery.end(), lastUpset));
      new DrainCheck(term.known()).checkEmpty(node, time, calmSince, api.facts());
    }
  }

  @Override
  public void stepped() {
    settling.check();
    jobs.check();
    recovery.noteFaults();
    Instant write = api.lastWrite();
    if (!write.equals(watchedWrite)) {
      watchedWrite = write;
      restAt(world.timestamp().plus(REST), write);
    }
  }

  private void restAt(Instant second, Instant lastWrite) {
    // Half a second off the whole seconds at which Berth's own deadlines fall.
    world.agenda().at(second.plusMillis(500), () -> rest(lastWrite));
  }

  private void rest(Instant since) {
    if (!since.equals(api.lastWrite())) {
      return;
    }
    if (exemptions.use(Exemption.RECENT_FAULT, recovery.end().isAfter(world.now()))) {
      restAt(recovery.end(), since);
    } else if (!exemptions.use(
        Exemption.PLANNER_NOT_AT_REST,
        term == null || lastAction.isAfter(world.now().minusMillis(100)) || isAboutToPlan())) {
      new RestCheck(term().known(), term().announced()).check();
    }
  }

  private boolean isAboutToPlan() {
    return term()
        .planner()
        .nextPlanAt()
        .filter(at -> at.isBefore(world.now().plusSeconds(1)))
        .isPresent();
  }

  @Override
  public String describe() {
    return term == null ? "" : Standings.of(term.known());
  }

  @Override
  public void quiet() {
    JobCheck.checkQuiet(api.facts());
    Knowledge known = term().known();
    new RestCheck(known, term().announced()).check();
    for (PodInfo pod : known.facts.pods()) {
      Promise.RESTARTS_LOSE_NOTHING.require(
          pod.status().mark() == null || !Pods.isLive(pod) || isProtected(known, pod),
          () -> pod.ref() + " keeps its mark for ever");
    }
    if (known.facts.policy().mode() == Policy.Mode.ENFORCE) {
      known.census().units().stream().filter(Unit::isGang).forEach(gang -> checkWhole(known, gang));
    }
    if (!known.restsOnHistory()) {
      StateCheck.checkColdStart(known, term().planner().memories());
    }
  }

  /** A gang that lost a member by another hand, with none waiting, is left to its controller. */
  private void checkWhole(Knowledge known, Unit gang) {
    int bound = gang.bound().size();

    Promise.GANGS_WHOLE.require(
        bound == 0
            || bound == gang.needed
            || (gang.waiting().isEmpty() && !struck.isStillBroken(gang, api::wasEvicted))
            || isProtected(known, gang.pods.get(0)),
        () -> "%s stays at %d of %d pods".formatted(gang, bound, gang.needed));
  }

  /** Whether a budget or admission forbids evicting the rest of the pod's gang. */
  private static boolean isProtected(Knowledge known, PodInfo pod) {
    Unit gang = known.census().unitOf(pod.ref().uid());
    return gang != null
        && gang.isGang()
        && (!Victims.budgetsAllow(known, gang.bound())
            || gang.bound().stream().anyMatch(Denial.EVICTION::appliesTo));
  }
}
