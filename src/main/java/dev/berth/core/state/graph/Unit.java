package dev.berth.core.state.graph;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is ranked, placed and evicted as one: a gang, or a single pod outside a gang. */
public final class Unit implements Rankable {
  public static final int UNRANKED = Integer.MAX_VALUE;

  private final boolean gang;
  Workload workload;
  // It is to be judged again if the binds that are in flight all fail.
  boolean touchedInFlight;
  Account account;
  List<Pod> pods = List.of();
  @Nullable Boolean usesDevices;
  int stayingVictims;
  int priority;
  @Nullable Refusal problem;
  private List<Account> choices = List.of();
  private int home;
  private Map<Account, Refusal> refusals = Map.of();
  private UnitState state = new UnitState.Settled();
  private @Nullable Eviction begunEviction;
  private @Nullable LimitHold limitHold;
  private @Nullable Duration budgetDeadlinePassed;
  private int rank = UNRANKED;
  private boolean entitled;

  Unit(Workload workload, Account account, boolean gang) {
    this.workload = workload;
    this.account = account;
    this.gang = gang;
  }

  @Override
  public boolean isGang() {
    return gang;
  }

  @Override
  public @Nullable Unit gangAbove() {
    return gang || isGone() || pods.get(0).options.minPods() == null ? null : workload.gang;
  }

  @Override
  public boolean isDriver() {
    return !gang && !isGone() && pods.get(0).isDriver();
  }

  /** The longest budgetDeadline that it has waited out; null if none. */
  public @Nullable Duration budgetDeadlinePassed() {
    return budgetDeadlinePassed;
  }

  public void setBudgetDeadlinePassed(@Nullable Duration deadline) {
    budgetDeadlinePassed = deadline;
  }

  /** The running driver that takes this unit with it. */
  public @Nullable Unit driverAbove() {
    Pod driver = workload.driver();
    return driver == null || !driver.isBound() || equals(driver.unit) ? null : driver.unit;
  }

  /**
   * For a running driver, the units that must go before it: those with room that are not going yet.
   * An extra is left to its gang.
   */
  public List<Unit> workers() {
    if (!isDriver()) {
      return List.of();
    }
    return workload.pods.stream()
        .filter(pod -> pod.hasUnit() && pod.node() != null && !pod.isVictim())
        .map(Pod::unit)
        .filter(unit -> equals(unit.driverAbove()) && !unit.goesWithAGang())
        .distinct()
        .toList();
  }

  private boolean goesWithAGang() {
    Unit above = gangAbove();
    return above != null && above.anyPod(pod -> pod.isBound() && !pod.isVictim());
  }

  public Workload workload() {
    return workload;
  }

  @Override
  public WorkloadKey workloadKey() {
    return workload.key();
  }

  @Override
  public Instant workloadCreatedAt() {
    return workload.createdAt();
  }

  @Override
  public PodInfo oldestPod() {
    return pods.get(0).info;
  }

  @Override
  public @Nullable String reservation() {
    return isGone() ? null : Rankable.super.reservation();
  }

  @Override
  public boolean isStandIn() {
    return !isGone() && Rankable.super.isStandIn();
  }

  /** Whether its reservation covers it, by the latest rank. */
  public boolean isBooked() {
    return entitled && reservation() != null;
  }

  public Account account() {
    return account;
  }

  /**
   * Its queue's accounts in the partitions that it may start in, in order. Empty without fallbacks.
   */
  public List<Account> choices() {
    return choices;
  }

  /** Returns whether they changed. */
  boolean setChoices(List<Account> accounts) {
    List<Account> next = accounts.size() > 1 ? accounts : List.of();
    if (next.equals(choices)) {
      return false;
    }
    choices = next;
    home = 0;
    refusals = next.isEmpty() ? Map.of() : new HashMap<>();
    return true;
  }

  /** Whether it has choices, and room in none. */
  public boolean mayChangePartition() {
    return !choices.isEmpty() && !isGone() && !anyPod(pod -> pod.node() != null);
  }

  /** The first of its choices in which it could ever start. */
  public Account home() {
    return choices.isEmpty() ? account : choices.get(home);
  }

  public void setHome(Account choice) {
    home = choices.indexOf(choice);
  }

  public boolean isAway() {
    return !account.equals(home());
  }

  /** Keeps, for people to read, why one of its choices did not take it. */
  public void noteRefusal(Account choice, Refusal refusal) {
    refusals.put(choice, refusal);
  }

  /** By partition: those that it has tried beside the one that it is in, and those closed to it. */
  public Map<String, Refusal> refusalsElsewhere() {
    Map<String, Refusal> found = new LinkedHashMap<>();
    int tried = state.refusal() != null ? choices.size() : Math.max(0, choices.indexOf(account));
    for (Account choice : choices.subList(0, tried)) {
      Refusal refusal = refusals.get(choice);
      if (refusal != null && !choice.equals(account)) {
        found.put(choice.partition(), refusal);
      }
    }
    if (!isGone() && !isRunning()) {
      found.putAll(pods.get(0).assignment().closed());
    }
    return found;
  }

  @Override
  public int priority() {
    return priority;
  }

  /** The size that its pods declare, which leaves out a leader that joined them. */
  public @Nullable Integer minPods() {
    for (Pod pod : pods) {
      if (pod.options.minPods() != null) {
        return pod.options.minPods();
      }
    }
    return null;
  }

  /** Oldest first. Empty once the unit is gone. */
  public List<Pod> pods() {
    return pods;
  }

  public boolean isGone() {
    return pods.isEmpty();
  }

  public List<Pod> podsWhere(Predicate<Pod> test) {
    List<Pod> matching = new ArrayList<>(pods.size());
    for (Pod pod : pods) {
      if (test.test(pod)) {
        matching.add(pod);
      }
    }
    return matching;
  }

  public boolean anyPod(Predicate<Pod> test) {
    for (Pod pod : pods) {
      if (test.test(pod)) {
        return true;
      }
    }
    return false;
  }

  public List<Pod> waitingPods() {
    return podsWhere(Pod::isWaiting);
  }

  /** Those that are neither bound nor held. */
  public List<Pod> unplacedPods() {
    return podsWhere(pod -> pod.node() == null);
  }

  /** Whether every pod is bound, and, for a gang, none is missing. */
  public boolean hasStarted() {
    return problem == null && !anyPod(Pod::isWaiting);
  }

  /** Whether its pods must go exactly where they are held. */
  public boolean isBoundToPlan() {
    return gang
        || eviction() != Eviction.Stage.NONE
        || pods.get(0).options.within() != null
        || pods.get(0).segment() != null
        || pods.get(0).isolated
        || workload.hasCardinality();
  }

  public boolean usesDevices() {
    // A search asks this for each pod of a gang.
    if (usesDevices == null) {
      usesDevices = anyPod(pod -> pod.requests().hasExtended());
    }
    return usesDevices;
  }

  /** Whether all its room can be taken back at no cost: nothing runs in it, or has died for it. */
  public boolean hasOnlyHolds() {
    return eviction() != Eviction.Stage.BEGUN
        && !anyPod(pod -> pod.isBound() || pod.hasReached(Hold.Stage.PASSED));
  }

  public boolean neverEvicts() {
    return anyPod(pod -> pod.isWaiting() && !pod.info().spec().mayEvict());
  }

  public boolean failsToBind() {
    return anyPod(Pod::failsToBind);
  }

  public @Nullable LimitHold limitHold() {
    return limitHold;
  }

  public void setLimitHold(@Nullable LimitHold hold) {
    limitHold = hold;
  }

  public static Resources requestsOf(List<Pod> pods) {
    Resources sum = Resources.NONE;
    for (Pod pod : pods) {
      sum = sum.isEmpty() ? pod.requests() : sum.plus(pod.requests());
    }
    return sum;
  }

  public static Resources nodeRequestsOf(List<Pod> pods) {
    Resources sum = Resources.NONE;
    for (Pod pod : pods) {
      sum = sum.isEmpty() ? pod.nodeRequests() : sum.plus(pod.nodeRequests());
    }
    return sum;
  }

  @Override
  public List<Demand.Shared> sharedClaims() {
    return anyPod(pod -> !pod.demand.shared().isEmpty())
        ? pods.stream()
            .filter(pod -> leftOut() == null || pod.isBound())
            .flatMap(pod -> pod.demand.shared().stream())
            .toList()
        : List.of();
  }

  /**
   * Its request, with the shared devices that other units are charged for. It says which resources
   * it keeps in use.
   */
  public Resources keepsInUse() {
    Resources kept = request();
    for (Demand.Shared shared : sharedClaims()) {
      kept = kept.max(shared.devices());
    }
    return kept;
  }

  /** What it counts for in the rank. Pods that could never start count for nothing. */
  @Override
  public Resources request() {
    return requestsOf(leftOut() == null ? pods : podsWhere(Pod::isBound));
  }

  @Override
  public @Nullable Boolean evictable() {
    Boolean said = null;
    for (Pod pod : pods) {
      if (pod.options.evictable() != null && !Boolean.FALSE.equals(said)) {
        said = pod.options.evictable();
      }
    }
    return said;
  }

  @Override
  public boolean isRunning() {
    return anyPod(Pod::isBound);
  }

  /** What is wrong with the unit itself. */
  public @Nullable Refusal problem() {
    return problem;
  }

  /** Why its waiting pods could not start on an empty cluster. */
  public @Nullable Refusal leftOut() {
    return state instanceof UnitState.LeftOut left ? left.refusal() : null;
  }

  public UnitState state() {
    return state;
  }

  public void setState(UnitState next) {
    if ((state instanceof UnitState.LeftOut) != (next instanceof UnitState.LeftOut)) {
      account.demandVersion++;
    }
    state = next;
  }

  @Override
  public boolean belongsInRank() {
    Unit above = gangAbove();
    return pods.get(0).confirmed
        && ((leftOut() == null && (above == null || above.leftOut() == null))
            || anyPod(Pod::isBound));
  }

  public Eviction.Stage eviction() {
    if (state instanceof UnitState.Evicting) {
      return Eviction.Stage.ANNOUNCED;
    }
    return begunEviction == null ? Eviction.Stage.NONE : Eviction.Stage.BEGUN;
  }

  /**
   * The latest that began for it. It outlasts its holds, until it starts or another takes that
   * room.
   */
  public @Nullable Eviction begunEviction() {
    return begunEviction;
  }

  /** Whether one of its victims is not terminating yet, and so may still be spared. */
  public boolean hasStayingVictims() {
    return stayingVictims > 0;
  }

  public void setBegunEviction(@Nullable Eviction eviction) {
    begunEviction = eviction;
  }

  /** Its place in the latest rank, where 0 is the highest. */
  public int rank() {
    return rank;
  }

  @Override
  public void setRank(int place) {
    rank = place;
  }

  @Override
  public boolean isEntitled() {
    return entitled;
  }

  @Override
  public void setEntitled(boolean covered) {
    entitled = covered;
  }

  @Override
  public String toString() {
    if (isStandIn()) {
      return "reservation " + pods.get(0).ref().name();
    }
    return gang || isGone() ? "gang " + workload : "pod " + pods.get(0);
  }
}
