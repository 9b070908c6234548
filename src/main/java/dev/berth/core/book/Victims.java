package dev.berth.core.book;

import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashSet;
import java.util.Set;

/** Which pods the ledger counts as leaving for an eviction. */
public final class Victims {
  private final ClusterState state;
  private final Set<Pod> reprieved = new HashSet<>();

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
    Node node = pod.node();
    if (node != null) {
      state.changes().touch(node);
    }
  }

  public void endPass() {
    if (!reprieved.isEmpty()) {
      reprieved.clear();
      state.changes().wantReview();
    }
  }
}
