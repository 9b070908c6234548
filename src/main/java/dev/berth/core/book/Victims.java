package dev.berth.core.book;

import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Invariant;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which pods the ledger counts as leaving for an eviction, and the new room of those that move. */
public final class Victims {
  private final ClusterState state;
  private final Set<Pod> reprieved = new HashSet<>();
  // Room that was kept when the pass began, and is not kept again so far.
  private final Map<Pod, Node> released = new HashMap<>();

  public Victims(ClusterState state) {
    this.state = state;
  }

  void add(Eviction eviction) {
    for (Pod pod : eviction.victims()) {
      state.ledger().condemn(pod, eviction.asker());
      if (!reprieved.remove(pod)) {
        // A victim may free more than its asker needs.
        state.changes().freeRoom();
      }
    }
  }

  public void keepRoom(Pod moved, Node destination) {
    Invariant.require(moved.destination() == null, "a pod moves to one node", moved);
    state.ledger().keepRoom(moved, destination);
    state.changes().touch(destination);
    released.remove(moved, destination);
  }

  public void releaseRoom(Pod moved) {
    Node destination = moved.destination();
    if (destination != null) {
      state.ledger().releaseRoom(moved);
      released.putIfAbsent(moved, destination);
      state.changes().touch(destination);
      state.changes().noteOpening();
      state.topology().forgetIfUnused(destination);
    }
  }

  /** The pass may yet choose them again, which then is no change. */
  void reprieve(Eviction eviction) {
    eviction.victims().forEach(this::restore);
    reprieved.addAll(eviction.victims());
  }

  /** For a pod whose eviction had begun. */
  public void spare(Pod pod) {
    restore(pod);
    state.changes().wantReview();
  }

  private void restore(Pod pod) {
    state.ledger().spare(pod);
    // One that is going will be replaced all the same.
    if (pod.isStaying()) {
      releaseRoom(pod);
    }
    Node node = pod.node();
    if (node != null) {
      state.changes().touch(node);
    }
  }

  /** Returns what forgets the victims that are chosen and reprieved from now on. */
  Runnable mark() {
    Set<Pod> wasReprieved = new HashSet<>(reprieved);
    Map<Pod, Node> wasReleased = new HashMap<>(released);
    return () -> {
      reprieved.clear();
      reprieved.addAll(wasReprieved);
      released.clear();
      released.putAll(wasReleased);
    };
  }

  public void endPass() {
    if (!released.isEmpty()) {
      released.clear();
      state.changes().freeRoom();
    }
    if (!reprieved.isEmpty()) {
      reprieved.clear();
      state.changes().wantReview();
    }
  }
}
