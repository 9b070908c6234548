package dev.berth.core.evict;

import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.book.Unconfirmed;
import dev.berth.core.book.Victims;
import dev.berth.core.decision.Reason;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Takes each announced eviction through dry run, mark and finalizer to its start. None begins as it
 * was announced: each review calls them all off and plans their askers again, and only one that
 * comes out of that with its notice served goes on.
 */
public final class EvictionProgress {
  private final ClusterState state;
  private final Book book;
  private final Holds holds;
  private final Victims condemned;
  private final Evictions evictions;
  private final Unconfirmed unconfirmed;
  private final Marks marks;
  private final DryRuns dryRuns;
  private final JobTracking tracking;
  private final Evictor evictor;
  private final GangKeeper gangs;
  private final Set<String> staleKinds = new HashSet<>();

  public EvictionProgress(
      ClusterState state,
      Book book,
      Holds holds,
      Victims condemned,
      Evictions evictions,
      Unconfirmed unconfirmed,
      Marks marks,
      DryRuns dryRuns,
      JobTracking tracking,
      Evictor evictor,
      GangKeeper gangs) {
    this.state = state;
    this.book = book;
    this.holds = holds;
    this.condemned = condemned;
    this.evictions = evictions;
    this.unconfirmed = unconfirmed;
    this.marks = marks;
    this.dryRuns = dryRuns;
    this.tracking = tracking;
    this.evictor = evictor;
    this.gangs = gangs;
  }

  public void setCurrent(String kind, boolean current) {
    if (current) {
      staleKinds.remove(kind);
    } else {
      staleKinds.add(kind);
    }
  }

  public boolean factsAreCurrent() {
    return staleKinds.isEmpty();
  }

  public boolean hasBegunFor(Pod pod) {
    return evictor.hasTaken(pod);
  }

  public boolean anyDue() {
    return evictions.announced().anyMatch(this::isDue);
  }

  /** Whether one is due, or would be once every pod is confirmed. */
  public boolean anyRipe() {
    return evictions.announced().anyMatch(this::isRipe);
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
        && eviction.victims().stream().noneMatch(holds::isDestinationUnderFlight)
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
  public void beginDue() {
    for (Eviction eviction : evictions.announced().filter(this::isDue).toList()) {
      evictions.begin(eviction);
      evictor.begin(eviction);
    }
  }

  /** Ends a pass by taking each victim a step further, and leaving every other pod as it was. */
  public void sync() {
    condemned.endPass();
    evictor.withdrawUnwanted();
    if (!staleKinds.isEmpty()) {
      marks.restartPatience();
    }
    List<Eviction> announced = evictions.announced().toList();
    dryRuns.sync(announced);
    marks.sync(announced.stream().filter(dryRuns::allPassed).toList(), this::keepsItsMark);
    Set<Pod> next = new LinkedHashSet<>();
    announced.stream().filter(this::isNext).forEach(eviction -> next.addAll(eviction.victims()));
    tracking.sync(next, evictor::hasTaken);
  }

  /** After a restart, an asker may take several passes to find its victims again. */
  private boolean keepsItsMark(Pod pod) {
    return pod.isVictim()
        || gangs.keepsItsMark(pod)
        || (state.policy().enforces()
            && marks.isFor(pod, asker -> book.refusalOf(asker).reason() == Reason.SEARCHING));
  }
}
