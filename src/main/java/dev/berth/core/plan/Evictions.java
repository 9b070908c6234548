package dev.berth.core.plan;

import dev.berth.core.decision.Reason;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.model.EvictionMark;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import dev.berth.core.state.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evictions that are announced. None begins as it was announced: each review cancels them all
 * and plans their askers again, and only one that comes out of that with its notice served goes on.
 */
final class Evictions {
  private final World world;
  private final Marks marks;
  private final DryRuns dryRuns;
  private final JobTracking tracking;
  private final Evictor evictor;
  private final Holds holds;
  private final Unconfirmed unconfirmed;
  private final Map<Unit, Eviction> announced = new LinkedHashMap<>();
  private final Map<Unit, Eviction> begun = new HashMap<>();
  // By gang. These have no asker to plan again.
  private final Map<Workload, Eviction> ofGangs = new LinkedHashMap<>();
  private final Set<Pod> reprieved = new HashSet<>();
  private final Set<String> staleKinds = new HashSet<>();

  Evictions(
      World world,
      Marks marks,
      DryRuns dryRuns,
      JobTracking tracking,
      Evictor evictor,
      Holds holds,
      Unconfirmed unconfirmed) {
    this.dryRuns = dryRuns;
    this.tracking = tracking;
    this.world = world;
    this.marks = marks;
    this.evictor = evictor;
    this.holds = holds;
    this.unconfirmed = unconfirmed;
  }

  void announce(Unit asker, Clearance clearance) {
    Eviction eviction = Eviction.of(asker, clearance, world.queues());
    announced.put(asker, eviction);
    asker.setEviction(Unit.Eviction.ANNOUNCED);
    condemn(eviction);
  }

  void announce(Workload gang, List<Pod> pods, Reason reason) {
    Map<Pod, Reason> victims = new LinkedHashMap<>();
    pods.forEach(pod -> victims.put(pod, reason));
    // What is left of an evicted gang keeps the notice that it was given.
    EvictionMark mark = reason == Reason.GANG_BROKEN ? marks.of(pods.get(0)) : null;
    Eviction eviction =
        new Eviction(null, mark != null ? mark.asker() : "the rollback of gang " + gang, victims);
    ofGangs.put(gang, eviction);
    condemn(eviction);
  }

  private void condemn(Eviction eviction) {
    for (Pod pod : eviction.victims()) {
      world.ledger().condemn(pod, eviction.asker());
      if (!reprieved.remove(pod)) {
        // A victim may free more than its asker needs.
        world.changes().freeRoom();
      }
    }
  }

  /** Calls off the asker's eviction if it has not begun. */
  void cancel(Unit asker) {
    Eviction eviction = announced.remove(asker);
    if (eviction != null) {
      asker.setEviction(begun.containsKey(asker) ? Unit.Eviction.BEGUN : Unit.Eviction.NONE);
      reprieve(eviction);
    }
  }

  void cancel(Workload gang) {
    Eviction eviction = ofGangs.remove(gang);
    if (eviction != null) {
      reprieve(eviction);
    }
  }

  private void reprieve(Eviction eviction) {
    for (Pod pod : eviction.victims()) {
      world.ledger().spare(pod);
      reprieved.add(pod);
      Node node = pod.node();
      if (node != null) {
        world.changes().touch(node);
      }
    }
  }

  /** The unit has started, is gone, or has lost the room that was made for it. */
  void forget(Unit asker) {
    begun.remove(asker);
    cancel(asker);
    asker.setEviction(Unit.Eviction.NONE);
  }

  /** Notes victims that kube-scheduler is about to delete for the asker. */
  void adopt(Unit asker, List<Pod> pods) {
    Map<Pod, Reason> victims = new LinkedHashMap<>();
    pods.forEach(pod -> victims.put(pod, Reason.PRIORITY));
    Eviction eviction = new Eviction(asker, "", victims);
    condemn(eviction);
    noteBegun(asker, eviction);
  }

  List<Unit> askers() {
    return List.copyOf(announced.keySet());
  }

  List<Workload> gangs() {
    return List.copyOf(ofGangs.keySet());
  }

  boolean isAnnounced(Workload gang) {
    return ofGangs.containsKey(gang);
  }

  /** The asker's victims that are being evicted and are still on their nodes. */
  List<Pod> begunVictimsOf(Unit asker) {
    Eviction eviction = begun.get(asker);
    return eviction == null
        ? List.of()
        : eviction.victims().stream().filter(pod -> pod.isBound() && pod.isVictim()).toList();
  }

  List<Pod> announcedVictimsOf(Unit asker) {
    Eviction eviction = announced.get(asker);
    return eviction == null
        ? List.of()
        : eviction.victims().stream().filter(Pod::isStaying).toList();
  }

  /** The eviction that the victim is part of. */
  @Nullable Eviction of(Pod victim) {
    return Stream.concat(all(), begun.values().stream())
        .filter(eviction -> eviction.takes(victim))
        .findFirst()
        .orElse(null);
  }

  boolean awaitsVictims(Unit asker) {
    return announced.containsKey(asker) || !begunVictimsOf(asker).isEmpty();
  }

  void setCurrent(String kind, boolean current) {
    if (current) {
      staleKinds.remove(kind);
    } else {
      staleKinds.add(kind);
    }
  }

  boolean anyDue() {
    return all().anyMatch(this::isDue);
  }

  /** Whether one is due, or would be once every pod is confirmed. */
  boolean anyRipe() {
    return all().anyMatch(this::isRipe);
  }

  private boolean isDue(Eviction eviction) {
    return isNext(eviction) && tracking.isOffFor(eviction);
  }

  /** Its asker may be short only of the room of a pod that does not exist. */
  private boolean isNext(Eviction eviction) {
    return unconfirmed.isEmpty() && isRipe(eviction) && dryRuns.allPassed(eviction);
  }

  private boolean isRipe(Eviction eviction) {
    Unit asker = eviction.asker();
    return staleKinds.isEmpty()
        && eviction.victims().stream()
            .allMatch(pod -> !pod.isStaying() || marks.isDue(pod, eviction))
        && hasMarkedItsGangs(eviction)
        && (asker == null || !holds.isUnderFlight(asker));
  }

  /**
   * An extra pod may be another asker's victim. Only its mark tells a new leader that it must go.
   */
  private static boolean hasMarkedItsGangs(Eviction eviction) {
    return eviction.victims().stream()
        .filter(pod -> pod.isStaying() && pod.unit().isGang())
        .map(Pod::workload)
        .distinct()
        .flatMap(gang -> gang.pods().stream())
        .allMatch(pod -> !pod.isStaying() || !pod.isVictim() || pod.status().mark() != null);
  }

  /** Only at the end of a review, which has just checked each of them. */
  void beginDue() {
    for (Eviction eviction : all().filter(this::isDue).toList()) {
      Unit asker = eviction.asker();
      if (asker == null) {
        ofGangs.values().remove(eviction);
      } else {
        announced.remove(asker);
        noteBegun(asker, eviction);
      }
      evictor.begin(eviction);
    }
  }

  private void noteBegun(Unit asker, Eviction eviction) {
    begun.put(asker, eviction);
    asker.setEviction(Unit.Eviction.BEGUN);
  }

  /** Ends a pass by taking each victim a step further, and leaving every other pod as it was. */
  void sync(Predicate<Pod> keepsItsMark) {
    if (!reprieved.isEmpty()) {
      reprieved.clear();
      world.changes().wantReview();
    }
    evictor.withdrawUnwanted();
    if (!staleKinds.isEmpty()) {
      marks.restartPatience();
    }
    dryRuns.sync(all().toList());
    marks.sync(
        all().filter(dryRuns::allPassed).toList(), pod -> pod.isVictim() || keepsItsMark.test(pod));
    Set<Pod> next = new LinkedHashSet<>();
    all().filter(this::isNext).forEach(eviction -> next.addAll(eviction.victims()));
    tracking.sync(next, evictor::hasTaken);
  }

  private Stream<Eviction> all() {
    return Stream.concat(announced.values().stream(), ofGangs.values().stream());
  }
}
