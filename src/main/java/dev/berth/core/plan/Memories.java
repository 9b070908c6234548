package dev.berth.core.plan;

import dev.berth.core.memory.Memory;
import dev.berth.core.memory.Remembering;
import dev.berth.core.state.ClusterState;
import java.util.ArrayList;
import java.util.List;

/** Collects what the parts remember, and hands them what an earlier planner did. */
final class Memories {
  private final ClusterState state;
  private final List<Remembering> parts;
  private final List<Memory> given = new ArrayList<>();

  /** Each part recalls all that is its own before the next one does. */
  Memories(ClusterState state, List<Remembering> parts) {
    this.state = state;
    this.parts = parts;
  }

  List<Memory> all() {
    List<Memory> all = new ArrayList<>(given);
    parts.forEach(part -> part.memories().forEach(all::add));
    return all;
  }

  void give(List<Memory> memories) {
    given.addAll(memories);
  }

  /** Only now are all facts in, against which the memories are checked. */
  void beforePass() {
    if (!given.isEmpty()) {
      state.regroup();
      parts.forEach(part -> given.forEach(part::recall));
      given.clear();
      state.changes().wantReview();
    }
  }
}
