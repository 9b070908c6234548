package dev.berth.core.view;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A unit as it stood, to be ranked away from the planner's thread. */
public final class UnitCopy implements Rankable {
  private final WorkloadKey key;
  private final Instant createdAt;
  private final PodInfo oldestPod;
  private final int priority;
  private final boolean gang;
  private final boolean driver;
  private final Resources request;
  private final List<Demand.Shared> sharedClaims;
  private final boolean inRank;
  private final @Nullable Boolean evictable;
  final String queue;
  final String account;
  final boolean extra;
  final int pods;
  final int waitingPods;
  final boolean victim;
  final Resources requestOfAllPods;
  final @Nullable Integer minPods;
  final Map<String, Integer> roles;
  final @Nullable Segment segment;
  final @Nullable TimeLimit timeLimit;
  final @Nullable Instant endsAt;
  // The oldest pod that waits, else the oldest.
  final String podName;
  final @Nullable Refusal refusal;
  @Nullable UnitCopy gangAbove;
  int rank = Unit.UNRANKED;
  double score = Double.NaN;
  private boolean entitled;

  UnitCopy(Unit unit, Function<Pod, @Nullable Refusal> refusalOf, Lifetimes lifetimes) {
    key = unit.workloadKey();
    createdAt = unit.workloadCreatedAt();
    oldestPod = unit.oldestPod();
    priority = unit.priority();
    gang = unit.isGang();
    driver = unit.isDriver();
    request = unit.request();
    sharedClaims = unit.sharedClaims();
    evictable = unit.evictable();
    inRank = unit.belongsInRank();
    queue = unit.account().name();
    account = unit.account().title();
    extra = unit.gangAbove() != null;
    pods = unit.pods().size();
    victim = unit.anyPod(Pod::isVictim);
    requestOfAllPods = unit.leftOut() == null ? request : Unit.requestsOf(unit.pods());
    minPods = unit.minPods();
    roles = unit.workload().roles();
    segment = Segments.firstAmong(unit.pods());
    Pod oldest = unit.pods().get(0);
    Instant start = oldest.status().startedAt();
    timeLimit = lifetimes.limitOf(oldest);
    endsAt = start == null ? null : lifetimes.endByLimit(oldest, start);
    List<Pod> waiting = unit.waitingPods();
    waitingPods = waiting.size();
    podName = (waiting.isEmpty() ? unit.pods() : waiting).get(0).ref().name();
    refusal = waiting.isEmpty() ? null : refusalOf.apply(waiting.get(0));
  }

  @Override
  public WorkloadKey workloadKey() {
    return key;
  }

  @Override
  public Instant workloadCreatedAt() {
    return createdAt;
  }

  @Override
  public PodInfo oldestPod() {
    return oldestPod;
  }

  @Override
  public int priority() {
    return priority;
  }

  @Override
  public boolean isGang() {
    return gang;
  }

  @Override
  public boolean isDriver() {
    return driver;
  }

  @Override
  public @Nullable Rankable gangAbove() {
    return gangAbove;
  }

  @Override
  public Resources request() {
    return request;
  }

  @Override
  public @Nullable Boolean evictable() {
    return evictable;
  }

  @Override
  public boolean isRunning() {
    return waitingPods < pods;
  }

  @Override
  public boolean belongsInRank() {
    return inRank;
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
  public void setRank(int place) {
    rank = place;
  }

  @Override
  public List<Demand.Shared> sharedClaims() {
    return sharedClaims;
  }
}
