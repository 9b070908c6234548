package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the costly parts of one unit's search came to, so that a stopped search can go on. */
public final class SearchNotes {
  /**
   * One part of a search.
   *
   * @param needsOpening whether only more room, or other nodes, could make it succeed
   * @param terms all that tells it from the other parts
   */
  public record Key(boolean needsOpening, List<Object> terms) {}

  final Set<Key> deadEnds = new HashSet<>();
  final Map<Key, Map<Pod, Node>> placements = new HashMap<>();

  public boolean isEmpty() {
    return deadEnds.isEmpty() && placements.isEmpty();
  }

  /** Before the search starts over, forgets what may have changed since it last did. */
  public void reconsider(boolean anyOpening) {
    deadEnds.removeIf(key -> anyOpening || !key.needsOpening());
    placements.clear();
  }
}
