package dev.berth.core.view;

import static java.util.stream.Collectors.groupingBy;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.rank.DetachedRanking;
import dev.berth.core.state.graph.Unit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A workload's units in one queue.
 *
 * @param rank of its highest unit, from 0, or {@link Unit#UNRANKED}
 * @param lastRank of its lowest unit that has one
 * @param score of its highest unit; not finite where there is none
 * @param segment the first of its highest unit
 * @param endsAt when the first of its pods is to be ended for its time
 * @param pod its highest pod that is refused, else its highest that waits, else its highest
 * @param refusal of that pod
 */
public record WorkloadView(
    WorkloadKey key,
    String queue,
    Instant createdAt,
    int rank,
    int lastRank,
    double score,
    int priority,
    State state,
    int runningPods,
    int waitingPods,
    int entitledPods,
    @Nullable Integer minPods,
    Map<String, Integer> roles,
    @Nullable Segment segment,
    @Nullable TimeLimit timeLimit,
    @Nullable Instant endsAt,
    Resources requests,
    String pod,
    @Nullable Refusal refusal) {

  private static final Comparator<UnitCopy> OLDEST_FIRST =
      Comparator.comparing(UnitCopy::workloadCreatedAt)
          .thenComparing(UnitCopy::workloadKey)
          .thenComparing(unit -> !unit.isGang())
          .thenComparing(unit -> unit.podName);

  /** How a workload's pods stand, taken together. */
  public enum State {
    RUNNING("Running"),
    WAITING("Waiting"),
    /** Some run and some wait. */
    PARTIAL("Partial"),
    /** Some have been chosen as victims. */
    EVICTING("Evicting");

    private final String publicName;

    State(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }

  private record Row(WorkloadKey key, String queue) {}

  /** Those left out of the rank come last, oldest first. Any thread may call it. */
  public static List<WorkloadView> inRankOrder(DetachedRanking ranking, List<UnitCopy> units) {
    linkExtras(units);
    List<UnitCopy> ordered = new ArrayList<>(units.size());
    ranking.rank(
        units.stream().collect(groupingBy(unit -> unit.account)),
        (unit, score) -> {
          unit.rank = ordered.size();
          unit.score = score;
          ordered.add(unit);
        });
    ordered.addAll(
        units.stream().filter(unit -> unit.rank == Unit.UNRANKED).sorted(OLDEST_FIRST).toList());
    Map<Row, List<UnitCopy>> rows = new LinkedHashMap<>();
    for (UnitCopy unit : ordered) {
      rows.computeIfAbsent(new Row(unit.workloadKey(), unit.queue), row -> new ArrayList<>(1))
          .add(unit);
    }
    return rows.values().stream().map(WorkloadView::of).toList();
  }

  private static void linkExtras(List<UnitCopy> units) {
    Map<WorkloadKey, UnitCopy> gangs = new HashMap<>();
    units.stream().filter(UnitCopy::isGang).forEach(gang -> gangs.put(gang.workloadKey(), gang));
    for (UnitCopy unit : units) {
      unit.gangAbove = unit.extra ? gangs.get(unit.workloadKey()) : null;
    }
  }

  private static WorkloadView of(List<UnitCopy> highestFirst) {
    UnitCopy highest = highestFirst.get(0);
    UnitCopy telling = highest;
    int lastRank = highest.rank;
    int running = 0;
    int waiting = 0;
    int entitled = 0;
    boolean victim = false;
    Instant endsAt = null;
    Resources requests = Resources.NONE;
    for (UnitCopy unit : highestFirst) {
      telling = trouble(unit) > trouble(telling) ? unit : telling;
      lastRank = unit.rank == Unit.UNRANKED ? lastRank : unit.rank;
      running += unit.pods - unit.waitingPods;
      waiting += unit.waitingPods;
      entitled += unit.isEntitled() ? unit.pods : 0;
      victim |= unit.victim;
      if (unit.endsAt != null && (endsAt == null || unit.endsAt.isBefore(endsAt))) {
        endsAt = unit.endsAt;
      }
      requests = requests.plus(unit.requestOfAllPods);
    }
    return new WorkloadView(
        highest.workloadKey(),
        highest.queue,
        highest.workloadCreatedAt(),
        highest.rank,
        lastRank,
        highest.score,
        highest.priority(),
        victim ? State.EVICTING : stateOf(running, waiting),
        running,
        waiting,
        entitled,
        highest.minPods,
        highest.roles,
        highest.segment,
        highest.timeLimit,
        endsAt,
        requests,
        telling.podName,
        telling.refusal);
  }

  private static int trouble(UnitCopy unit) {
    return unit.refusal != null ? 2 : Integer.signum(unit.waitingPods);
  }

  private static State stateOf(int running, int waiting) {
    if (waiting == 0) {
      return State.RUNNING;
    }
    return running == 0 ? State.WAITING : State.PARTIAL;
  }
}
