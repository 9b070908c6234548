package dev.berth.core.state.graph;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What has happened since the planner last looked. */
public final class Changes {
  private final Set<Unit> units = new LinkedHashSet<>();
  private final Set<Node> nodes = new LinkedHashSet<>();
  private final Set<Node> disturbed = new HashSet<>();
  private final Set<Workload> gangs = new LinkedHashSet<>();
  private boolean roomFreed;
  private long openings;
  private long news;
  private long resumptions;
  private boolean reviewWanted;
  private boolean supplyChanged;
  private boolean nodesChanged;

  /** The unit is new, gone or so changed that its plan no longer stands. */
  public void touch(Unit unit) {
    units.add(unit);
    wantReview();
  }

  /** The node's holds may have become ready, or lost their room. */
  public void touch(Node node) {
    if (!node.held.isEmpty()) {
      nodes.add(node);
      disturbed.add(node);
    }
  }

  /** A pod was bound just as it was held, which changes nothing for the rules of the others. */
  void noteLanding(Node node) {
    if (!node.held.isEmpty()) {
      nodes.add(node);
    }
  }

  /** Whether more than that has happened on the node since the last call. */
  public boolean takeDisturbance(Node node) {
    return disturbed.remove(node);
  }

  void touchGang(Workload workload) {
    gangs.add(workload);
  }

  /** A waiting unit may fit now. */
  public void freeRoom() {
    openings++;
    roomFreed = true;
    wantReview();
  }

  /** Room is free for the moment, and may be given out again within the pass. */
  public void noteOpening() {
    openings++;
  }

  /** Changes whenever pods that did not fit might fit, their affinity aside. */
  public long openings() {
    return openings;
  }

  /** Who may evict whom may have changed. */
  public void wantReview() {
    reviewWanted = true;
    news++;
  }

  /** Nothing has changed, but searches that were put off may go on. */
  public void wantReviewToResume() {
    reviewWanted = true;
    resumptions++;
  }

  /** Returns what takes back the calls for a pass or a review from now on, except to resume. */
  public Runnable mark() {
    boolean wasFreed = roomFreed;
    boolean wasWanted = reviewWanted;
    long resumed = resumptions;
    return () -> {
      roomFreed = wasFreed;
      reviewWanted = wasWanted || resumptions != resumed;
    };
  }

  /** Changes whenever a search that has ended might end otherwise. */
  public long news() {
    return news;
  }

  /** What could start on an empty cluster may have changed. */
  public void changeSupply() {
    openings++;
    supplyChanged = true;
    wantReview();
  }

  void changeNodes() {
    nodesChanged = true;
    changeSupply();
  }

  public boolean haveNodesChanged() {
    return nodesChanged;
  }

  /** Whether a node has come, gone or changed since the last call. */
  public boolean takeNodesChanged() {
    boolean was = nodesChanged;
    nodesChanged = false;
    return was;
  }

  public boolean hasNodes() {
    return !nodes.isEmpty();
  }

  public List<Unit> takeUnits() {
    return take(units);
  }

  public List<Node> takeNodes() {
    return take(nodes);
  }

  public List<Workload> takeGangs() {
    return take(gangs);
  }

  public boolean isRoomFreed() {
    return roomFreed;
  }

  public boolean takeRoomFreed() {
    boolean was = roomFreed;
    roomFreed = false;
    return was;
  }

  public boolean isReviewWanted() {
    return reviewWanted;
  }

  public void beginReview() {
    reviewWanted = false;
  }

  /** Whether {@link #changeSupply} has been called since the last call. */
  public boolean takeSupplyChanged() {
    boolean was = supplyChanged;
    supplyChanged = false;
    return was;
  }

  /** Whether something should be looked at without delay. */
  public boolean isUrgent() {
    return roomFreed || nodesChanged || !units.isEmpty() || !nodes.isEmpty() || !gangs.isEmpty();
  }

  private static <T> List<T> take(Set<T> set) {
    List<T> taken = List.copyOf(set);
    // Unlike clear(), this does not cost the size that the set once had.
    taken.forEach(set::remove);
    return taken;
  }

  /** A unit that is being bound may be completed, so it counts as changed only if that fails. */
  public void touchUnlessInFlight(Unit unit) {
    unit.touchedInFlight = unit.anyPod(pod -> pod.hasReached(Hold.Stage.PASSED));
    if (!unit.touchedInFlight) {
      touch(unit);
    }
  }

  public void noteFailedBind(Unit unit) {
    if (unit.touchedInFlight && !unit.isRunning()) {
      touchUnlessInFlight(unit);
    }
  }
}
