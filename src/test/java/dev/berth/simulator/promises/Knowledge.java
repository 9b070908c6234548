package dev.berth.simulator.promises;

import dev.berth.core.action.Action;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.view.MaintenanceView;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.VolumeFilters;
import dev.berth.simulator.cluster.Watcher;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one planner has been told, and what it has planned. It is judged by this. */
final class Knowledge implements Watcher {
  private static final Duration STUCK_AFTER = Duration.ofSeconds(30);
  private static final Duration BACK_OFF = Duration.ofMinutes(10);
  private static final Duration AGE_KEPT = Duration.ofHours(1);
  private static final PlanSnapshot NO_PLAN =
      new PlanSnapshot(
          Map.of(), Map.of(), Set.of(), Set.of(), Map.of(), Map.of(), List.of(), Map.of(), Map.of(),
          List.of());

  final Facts facts = new Facts();
  final Exemptions exemptions;
  final Charges charges = new Charges();
  final Deadlines deadlines = new Deadlines(this);

  /** The pods whose eviction was sent and has not failed, by UID. */
  final Set<String> evicting = new HashSet<>();

  /** The mark that was last sent to each pod, by UID. */
  final Map<String, @Nullable EvictionMark> marksSent = new HashMap<>();

  /** The nodes that filter last passed to each pod, by UID. */
  final Map<String, List<String>> passes = new HashMap<>();

  /** The plan before and after the planner's last step. */
  PlanSnapshot before = NO_PLAN;

  PlanSnapshot plan = NO_PLAN;

  List<ReservationReport> reservations = List.of();

  /** When anything but a pod last changed. */
  Instant lastSetUp = Instant.MIN;

  /** As the planner reports them. */
  List<MaintenanceView> maintenance = List.of();

  private final Set<String> abandoned = new HashSet<>();
  private final Map<String, Integer> timesPassed = new HashMap<>();
  private final Map<String, Integer> timesRefused = new HashMap<>();
  private final Map<String, Integer> timesTurnedDown = new HashMap<>();
  private final Map<String, Instant> sparedUntil = new HashMap<>();
  private final Map<String, List<?>> askedTerms = new HashMap<>();
  private final Edits edits = new Edits(facts, abandoned, charges);
  private final InstantSource clock;
  private final Collection<Workload> turnedDown;
  private final Map<String, Instant> firstSeen = new HashMap<>();
  private final Map<String, List<?>> firstTerms = new HashMap<>();
  private final Map<String, Instant> evictedAt = new HashMap<>();
  private final Map<String, Instant> evictedFor = new HashMap<>();
  private final Map<String, Instant> overranBefore = new HashMap<>();
  private final Map<String, Instant> intrudedAt = new HashMap<>();
  private final Map<String, PodRef> knownFromFilter = new HashMap<>();
  private Instant lastIntrusion = Instant.EPOCH;
  private boolean podsChanged;
  private @Nullable Shares shares;
  private @Nullable Census census;
  private @Nullable Ranking ranking;

  Knowledge(InstantSource clock, Collection<Workload> turnedDown, Exemptions exemptions) {
    this.exemptions = exemptions;
    this.turnedDown = turnedDown;
    this.clock = clock;
    facts.judgeOpennessBy(new MaintenanceCheck(this)::isOpen);
  }

  void learn(Change change) {
    change.tell(edits);
    change.tell(facts);
    change.tell(this);
    if (change.kind() != Change.Kind.POD) {
      lastSetUp = now();
      shares = null;
    }
    forgetConclusions();
  }

  Past past() {
    Past past = new Past();
    past.firstSeen.putAll(firstSeen);
    past.evictedAt.putAll(evictedAt);
    past.evictedFor.putAll(evictedFor);
    past.timesTurnedDown.putAll(timesTurnedDown);
    past.timesRefused.putAll(timesRefused);
    past.sparedUntil.putAll(sparedUntil);
    past.firstBlocked.putAll(deadlines.firstBlocked);
    past.lastIntrusion = lastIntrusion;
    for (PodInfo pod : facts.pods()) {
      String uid = pod.ref().uid();
      if (pod.status().phase() != Phase.FAILED) {
        past.newestPod.merge(Census.workloadOf(pod), pod.createdAt(), Knowledge::later);
      }
      if (firstTerms.containsKey(uid) && !termsOf(pod).equals(firstTerms.get(uid))) {
        past.termsBeforeEdit.put(uid, firstTerms.get(uid));
      }
      if (failsToBind(pod)) {
        past.timesPassed.put(uid, timesPassed.getOrDefault(uid, 0));
      }
    }
    return past;
  }

  /** Call it once the facts are in. */
  void recall(Past past) {
    past.firstSeen.forEach(
        (workload, age) -> {
          if (goesOn(workload, past)) {
            firstSeen.merge(workload, age, Knowledge::earlier);
            evictedAt.put(workload, past.evictedAt.getOrDefault(workload, Instant.EPOCH));
          }
        });
    evictedFor.putAll(past.evictedFor);
    timesTurnedDown.putAll(past.timesTurnedDown);
    firstTerms.putAll(past.termsBeforeEdit);
    timesPassed.putAll(past.timesPassed);
    timesRefused.putAll(past.timesRefused);
    sparedUntil.putAll(past.sparedUntil);
    deadlines.firstBlocked.putAll(past.firstBlocked);
    lastIntrusion = later(lastIntrusion, past.lastIntrusion);
    forgetConclusions();
  }

  /** Whether one of its pods has been there all along, or it was evicted not long before. */
  private boolean goesOn(String workload, Past past) {
    Instant oldest =
        facts.pods().stream()
            .filter(pod -> pod.status().phase() != Phase.FAILED)
            .filter(pod -> Census.workloadOf(pod).equals(workload))
            .map(PodInfo::createdAt)
            .reduce(Knowledge::earlier)
            .orElse(now());
    return !oldest.isAfter(past.newestPod.getOrDefault(workload, Instant.MIN))
        || oldest.isBefore(past.evictedAt.getOrDefault(workload, Instant.MIN).plus(AGE_KEPT));
  }

  void learnVerdicts(List<Action> actions) {
    edits.settle(actions);
    forgetConclusions();
  }

  @Override
  public void putPod(PodInfo pod) {
    knownFromFilter.remove(pod.ref().uid());
    noteTermsOf(pod);
    askedTerms.put(pod.ref().uid(), termsOf(pod));
    firstSeen.merge(Census.workloadOf(pod), pod.createdAt(), Knowledge::earlier);
    if (Pods.isFinished(pod)) {
      forgetAgesOfGoneWorkloads();
    }
    if (!pod.managed() && Pods.isLive(pod) && pod.status().runningSince() == null) {
      lastIntrusion = now();
      if (Pods.isOnNode(pod)) {
        intrudedAt.put(Pods.nodeOf(pod), now());
      }
    }
  }

  private void noteTermsOf(PodInfo pod) {
    PodInfo planned =
        Pods.isOnNode(pod) ? pod.withLabel(Keys.QUEUE, Edits.labelByItsNote(pod)) : pod;
    firstTerms.putIfAbsent(pod.ref().uid(), termsOf(planned));
  }

  private static List<?> termsOf(PodInfo pod) {
    return List.of(pod.spec().requests(), pod.labels().getOrDefault(Keys.QUEUE, ""));
  }

  /** Whether Berth has seen it resized, or given another queue, even one that it refused. */
  boolean wasEdited(PodInfo pod) {
    List<?> terms = termsOf(pod);
    return !terms.equals(firstTerms.get(pod.ref().uid()))
        || !terms.equals(askedTerms.getOrDefault(pod.ref().uid(), terms));
  }

  /** Only a workload that Berth evicted keeps its age while it has no pods. */
  private void forgetAgesOfGoneWorkloads() {
    Set<String> kept = new HashSet<>();
    facts.pods().stream()
        .filter(pod -> pod.status().phase() != Phase.FAILED)
        .forEach(pod -> kept.add(Census.workloadOf(pod)));
    firstSeen
        .keySet()
        .removeIf(
            workload ->
                !kept.contains(workload)
                    && now()
                        .isAfter(evictedAt.getOrDefault(workload, Instant.EPOCH).plus(AGE_KEPT)));
    overranBefore.keySet().retainAll(firstSeen.keySet());
  }

  @Override
  public void removePod(PodRef pod) {
    forgetAgesOfGoneWorkloads();
  }

  void evicts(PodInfo pod) {
    evicting.add(pod.ref().uid());
    evictedAt.put(Census.workloadOf(pod), now());
    Instant time = MaintenanceCheck.timeOf(facts.node(Pods.nodeOf(pod)));
    if (time != null && new MaintenanceCheck(this).hasOverrun(pod)) {
      overranBefore.merge(Census.workloadOf(pod), time, Knowledge::later);
    }
  }

  /** Whether it is taken to run past that time, whatever runtime it expects. */
  boolean isDoubtedUntil(PodInfo pod, Instant time) {
    return Pods.isWaiting(pod)
        && time.isBefore(overranBefore.getOrDefault(Census.workloadOf(pod), Instant.MIN));
  }

  /** Its workload keeps no age from an earlier eviction. */
  void noteOutOfTime(PodInfo pod) {
    evictedAt.remove(Census.workloadOf(pod));
  }

  /** A filter request can show the planner a pod before the watch does. */
  void sawInFilter(PodInfo pod) {
    if (facts.pod(pod.ref().uid()) == null) {
      learn(new Change(Change.Kind.POD, to -> to.putPod(pod)));
      learnVerdicts(List.of());
      knownFromFilter.put(pod.ref().uid(), pod.ref());
    }
  }

  void planIs(Planner planner) {
    recharge(planner);
    Set<String> lost =
        facts.pods().stream()
            .filter(this::isAbandoned)
            .map(pod -> pod.ref().uid())
            .collect(Collectors.toSet());
    if (abandoned.retainAll(lost) || !abandoned.containsAll(lost)) {
      abandoned.addAll(lost);
      shares = null;
    }
    Map<String, String> elsewhere = planner.rankedElsewhere();
    if (!elsewhere.equals(facts.rankedElsewhere())) {
      facts.rankElsewhere(elsewhere);
      shares = null;
    }
    before = plan;
    plan = planner.snapshot();
    reservations = planner.reservationReports();
    maintenance = planner.view().maintenance();
    adopt(planner.standIns());
    census = null;
    ranking = null;
    for (PodRef pod : List.copyOf(knownFromFilter.values())) {
      if (!plan.holds().containsKey(pod.uid()) && !plan.waits().containsKey(pod.uid())) {
        knownFromFilter.remove(pod.uid());
        facts.removePod(pod);
        forgetConclusions();
      }
    }
  }

  /** Runs the test as if waiting pods were ranked in those partitions. */
  boolean supposing(Map<String, String> partitions, BooleanSupplier test) {
    Map<String, String> real = facts.rankedElsewhere();
    Shares realShares = shares();
    Census realCensus = census;
    Ranking realRanking = ranking;
    facts.rankElsewhere(partitions);
    shares = null;
    census = null;
    ranking = null;
    try {
      return test.getAsBoolean();
    } finally {
      facts.rankElsewhere(real);
      shares = realShares;
      census = realCensus;
      ranking = realRanking;
    }
  }

  private void recharge(Planner planner) {
    podsChanged |= charges.update(planner.demands());
    facts.pods().stream()
        .filter(FirstFit::hasClaims)
        .map(charges::asCharged)
        .toList()
        .forEach(facts::putPod);
  }

  /** How booked room is cut into stand-ins is the planner's choice. They are judged as pods. */
  private void adopt(List<PlanSnapshot.StandIn> standIns) {
    facts.pods().stream()
        .map(PodInfo::ref)
        .filter(PodRef::isStandIn)
        .toList()
        .forEach(facts::removePod);
    for (PlanSnapshot.StandIn standIn : standIns) {
      facts.putPod(standIn.pod());
    }
    plan = plan.withHoldsOf(standIns);
  }

  private void forgetConclusions() {
    podsChanged = true;
    census = null;
    ranking = null;
  }

  Instant now() {
    return clock.instant();
  }

  Shares shares() {
    if (shares == null) {
      shares = new Shares(facts, abandoned, charges);
    } else if (podsChanged) {
      shares = shares.afterPodsChanged();
    }
    podsChanged = false;
    return shares;
  }

  Census census() {
    if (census == null) {
      census = new Census(facts, shares(), firstSeen, plan, new Bookings(shares(), reservations));
    }
    return census;
  }

  Bookings bookings() {
    return census().bookings;
  }

  /** Whether its reservation covers it. */
  boolean isBooked(Unit unit) {
    return unit.reservation() != null && ranking().isEntitled(unit);
  }

  Ranking ranking() {
    if (ranking == null) {
      ranking = new Ranking(census(), shares(), facts.policy().order(), knownFromFilter.keySet());
    }
    return ranking;
  }

  EvictionTimes timesOf(String queue) {
    List<QueueSpec> path = new Options(facts, queue).path;
    EvictionTimes times = facts.policy().times();
    for (int i = path.size() - 1; i >= 0; i--) {
      times = times.overriddenBy(path.get(i).times());
    }
    return times;
  }

  /** Who the pod is marked for, or is about to be; empty if nobody. */
  String askerOf(PodInfo pod) {
    EvictionMark mark = marksSent.getOrDefault(pod.ref().uid(), pod.status().mark());
    String uid = mark == null ? null : mark.askerUid();
    Unit asker = uid == null ? null : census().unitOf(uid);
    if (asker != null) {
      return asker + " of queue " + asker.queue;
    }
    return mark == null ? "" : mark.asker();
  }

  boolean isLeaving(PodInfo pod) {
    return Pods.isTerminating(pod) || evicting.contains(pod.ref().uid());
  }

  boolean isReady(String uid) {
    PlanSnapshot.HoldView hold = plan.holds().get(uid);
    return hold != null && hold.ready();
  }

  boolean isOutOfReach(PodInfo pod) {
    NodeInfo node = facts.node(Pods.nodeOf(pod));
    return node == null || !node.ready();
  }

  /** Whether it is charged to nobody. */
  boolean isAbandoned(PodInfo pod) {
    Instant deadline = pod.status().deletionDeadline();
    return deadline != null && Pods.isOnNode(pod) && !now().isBefore(deadline) && isOutOfReach(pod);
  }

  boolean isStuck(PodInfo pod) {
    Instant deadline = pod.status().deletionDeadline();
    return deadline != null && !now().isBefore(deadline.plus(STUCK_AFTER));
  }

  boolean gotStuckAfter(PodInfo pod, Instant time) {
    return isStuck(pod) && pod.status().deletionDeadline().plus(STUCK_AFTER).isAfter(time);
  }

  /** Whether its grace period is over, and the planner still counts on its going. */
  boolean isOverdue(PodInfo pod) {
    Instant deadline = pod.status().deletionDeadline();
    return deadline != null && !now().isBefore(deadline) && !isStuck(pod);
  }

  /** Whether waiting for the pod would take longer than evicting it could. */
  boolean isSlowToGo(PodInfo pod) {
    Instant deadline = pod.status().deletionDeadline();
    EvictionTimes times = pod.managed() ? timesOf(shares().queueOf(pod)) : facts.policy().times();
    return deadline != null && deadline.isAfter(now().plus(times.maxGrace()));
  }

  /**
   * Whether kube-scheduler may be refusing the unit a node for a reason that Berth does not model.
   */
  boolean isTurnedDown(Unit unit) {
    Refusal told = plan.waits().get(unit.pods.get(unit.pods.size() - 1).ref().uid());
    List<PodInfo> waiting = unit.waiting();
    return !waiting.isEmpty()
        && (exemptions.use(Exemption.BINDS_FAIL, waiting.stream().anyMatch(this::failsToBind))
            || exemptions.use(
                Exemption.HIDDEN_REFUSAL,
                turnedDown.stream().anyMatch(workload -> workload.owns(waiting.get(0))))
            || exemptions.use(
                Exemption.NOMINEE_IN_THE_WAY,
                facts.pods().stream()
                    .filter(this::isNomineeOfKubeScheduler)
                    .anyMatch(
                        nominee -> waiting.stream().anyMatch(pod -> isInTheWayOf(pod, nominee))))
            || (unit.isStandIn() && sawIntruderInTheWayOf(unit))
            || (told != null
                && (told.reason() == Reason.TURNED_DOWN
                    || (told.reason() == Reason.RESERVATION_NOT_OPEN && hasEvictedLately(unit)))
                && sawIntruderWithin(backOffOf(unit))));
  }

  void noteTurnedDown(PodRef ref) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod != null) {
      timesTurnedDown.merge(Census.workloadOf(pod), 1, Integer::sum);
    }
  }

  /** It doubles each time that the workload loses its room, up to an hour. */
  private Duration backOffOf(Unit unit) {
    int times = timesTurnedDown.getOrDefault(unit.workload, 0);
    return Duration.ofSeconds(
        Math.max(BACK_OFF.toSeconds(), Math.min(3_600, 10L << Math.min(times, 9))));
  }

  void noteEvictingFor(PodRef asker) {
    PodInfo pod = facts.pod(asker.uid());
    if (pod != null) {
      evictedFor.put(Census.workloadOf(pod), now());
    }
  }

  /** If an unmanaged pod took that room, the workload backs off, whatever reason it is given. */
  private boolean hasEvictedLately(Unit unit) {
    return now().isBefore(evictedFor.getOrDefault(unit.workload, Instant.MIN).plus(BACK_OFF));
  }

  void noteRefusal(PodRef pod) {
    int times = timesRefused.merge(pod.uid(), 1, Integer::sum);
    sparedUntil.put(pod.uid(), now().plusSeconds(Math.min(601, 10L << Math.min(times, 8))));
  }

  /** Whether admission denies its eviction, or has lately, the more often the longer. */
  boolean isEvictionDenied(PodInfo pod) {
    return Denial.EVICTION.appliesTo(pod)
        || exemptions.use(
            Exemption.RECENT_REFUSAL,
            now().isBefore(sparedUntil.getOrDefault(pod.ref().uid(), Instant.MIN)));
  }

  void notePass(PodInfo pod, List<String> nodes) {
    passes.put(pod.ref().uid(), nodes);
    // A bind that waits for a volume may take minutes, so its first failure counts as two.
    boolean slow =
        new VolumeFilters(facts).claimsOf(pod).stream().anyMatch(claim -> claim.request() != null);
    timesPassed.merge(pod.ref().uid(), slow ? 2 : 1, Integer::sum);
  }

  /** Whether it still waits after filter has passed it twice, or a denial has shown by now. */
  boolean failsToBind(PodInfo pod) {
    return Pods.isWaiting(pod)
        && (Denial.BINDING.appliesTo(pod)
            || timesPassed.getOrDefault(pod.ref().uid(), 0)
                >= (Denial.keepsFromBinding(pod) ? 1 : 2));
  }

  /** Whether an unmanaged pod has lately looked for room, and so may have taken a hold's. */
  boolean sawIntruderLately() {
    return sawIntruderWithin(BACK_OFF);
  }

  private boolean sawIntruderWithin(Duration time) {
    return exemptions.use(Exemption.INTRUDER, now().isBefore(lastIntrusion.plus(time)));
  }

  /** Whether an unmanaged pod has lately come to a node that the unit could use. */
  boolean sawIntruderInTheWayOf(Unit unit) {
    return exemptions.use(
        Exemption.INTRUDER,
        intrudedAt.entrySet().stream()
            .filter(each -> now().isBefore(each.getValue().plus(BACK_OFF)))
            .anyMatch(
                each -> unit.waiting().stream().anyMatch(pod -> couldUse(pod, each.getKey()))));
  }

  private boolean couldUse(PodInfo pod, String node) {
    return Room.empty(facts).forGuests().admits(new Seat(pod, node));
  }

  /**
   * kube-scheduler counts a pod that it preempts for on top of the victims, until they are gone.
   */
  private boolean isNomineeOfKubeScheduler(PodInfo pod) {
    PlanSnapshot.HoldView hold = plan.holds().get(pod.ref().uid());
    String node = Pods.isWaiting(pod) ? pod.status().nominatedNode() : null;
    return node != null
        && (!pod.managed() || (hold != null && !hold.ready() && hold.node().equals(node)));
  }

  /** A nominee counts against the other pods of no higher priority that could use its node. */
  private boolean isInTheWayOf(PodInfo pod, PodInfo nominee) {
    return !nominee.ref().equals(pod.ref())
        && nominee.spec().priority() >= pod.spec().priority()
        && couldUse(pod, Objects.requireNonNull(nominee.status().nominatedNode()));
  }

  /**
   * Whether the plan rests on what kube-scheduler and the API server have yet to tell a new
   * planner.
   */
  boolean restsOnHistory() {
    return census().units().stream().anyMatch(this::isTurnedDown)
        || exemptions.use(
            Exemption.REFUSAL_FROM_HISTORY,
            !plan.waits().isEmpty()
                && bound(Denial.EVICTION::appliesTo).stream()
                    .anyMatch(seat -> seat.pod().managed()))
        || exemptions.use(Exemption.PREEMPTION_FROM_HISTORY, awaitsASlowVictimOfKubeScheduler());
  }

  private boolean awaitsASlowVictimOfKubeScheduler() {
    return facts.policy().mode() != Policy.Mode.ENFORCE
        && bound(this::isSlowToGo).stream()
            .anyMatch(
                victim ->
                    plan.holds().values().stream()
                        .anyMatch(hold -> !hold.ready() && hold.node().equals(victim.node())));
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }

  /** A list that the caller may change. */
  List<Seat> bound(Predicate<PodInfo> which) {
    List<Seat> seats = new ArrayList<>();
    facts.pods().stream().filter(Pods::isOnNode).filter(which).forEach(p -> seats.add(Seat.of(p)));
    return seats;
  }

  /** With the room that is kept for the replacements of moved pods. */
  List<Seat> holds(PlanSnapshot in) {
    List<Seat> seats = holdsOfPods(in);
    in.moves().forEach(move -> seats.add(MoveCheck.seatOf(move)));
    return seats;
  }

  List<Seat> holdsOfPods(PlanSnapshot in) {
    List<Seat> seats = new ArrayList<>();
    for (PodInfo pod : facts.pods()) {
      PlanSnapshot.HoldView hold = in.holds().get(pod.ref().uid());
      if (hold != null && Pods.isWaiting(pod)) {
        seats.add(new Seat(pod, hold.node()));
      }
    }
    return seats;
  }

  /** Every hold that may have stood at some moment of the last step. */
  List<Seat> holdsAtAnyMoment() {
    List<Seat> seats = holds(plan);
    holds(before).stream().filter(seat -> !seats.contains(seat)).forEach(seats::add);
    return seats;
  }

  /**
   * The holds that stood all through the last step. A review takes back that of a pod that fails to
   * bind.
   */
  List<Seat> holdsThroughout() {
    List<Seat> seats = holds(plan);
    seats.retainAll(holds(before));
    seats.removeIf(seat -> exemptions.use(Exemption.BINDS_FAIL, failsToBind(seat.pod())));
    return seats;
  }

  /** Whether nothing but a lack of room could keep the unit waiting beside these seats. */
  boolean isFreeToStart(Unit unit, List<Seat> seats) {
    return isEligible(unit) && shares().allows(unit.queue, seats, Unit.requestsOf(unit.waiting()));
  }

  /** Whether the unit is ranked, and waits neither for its gang nor for its queue's budgets. */
  boolean isEligible(Unit unit) {
    List<PodInfo> gang = unit.gang == null ? unit.bound() : unit.gang.pods;
    return census().obstaclesOf(unit).isEmpty()
        && gang.stream()
            .noneMatch(
                pod ->
                    Pods.isWaiting(pod)
                        || isLeaving(pod)
                        || plan.victims().contains(pod.ref().uid()))
        && (!(unit.isStandIn() || bookings().isEarly(unit)) || isBooked(unit))
        && !Drivers.isAboveShare(this, unit.pods.get(0))
        && new LimitCheck(this).barsTo(unit).isEmpty()
        && !Drivers.losesItsDriver(this, unit)
        && !Drivers.waitsForWorkers(this, unit)
        && !new LimitHoldCheck(this).waitsForAHolder(unit)
        && !exemptions.use(Exemption.BORROWING_BLOCKED, isBarredFromBorrowing(unit));
  }

  boolean isBarredFromBorrowing(Unit unit) {
    return new BlockedReclaims(this).bar(unit) && wouldBorrow(unit);
  }

  /** Of every partition, by qualified name. */
  Map<String, QueueReport> reports() {
    Map<String, QueueReport> all = new TreeMap<>();
    plan.queues().forEach(report -> all.put(report.name(), report));
    plan.partitions()
        .forEach(
            (partition, its) ->
                its.forEach(report -> all.put(Pools.qualified(report.name(), partition), report)));
    return all;
  }

  boolean wouldBorrow(Unit unit) {
    List<Seat> seats = bound(pod -> !isLeaving(pod));
    holds(plan).stream().filter(hold -> !unit.pods.contains(hold.pod())).forEach(seats::add);
    return !shares()
        .covers(unit.queue, shares().usage(unit.queue, seats), Unit.requestsOf(unit.waiting()));
  }

  /** The nodes on which a pod, other than this one, may land without the planner knowing yet. */
  Set<String> nodesInDoubt(String exceptUid) {
    Set<String> nodes = new HashSet<>();
    for (Seat seat : holdsAtAnyMoment()) {
      if (!seat.uid().equals(exceptUid)) {
        nodes.addAll(passes.getOrDefault(seat.uid(), List.of()));
      }
    }
    return nodes;
  }
}
