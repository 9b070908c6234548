package dev.berth.core.placement;

import dev.berth.core.model.Resources;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Pod;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Arithmetic that shows pods of different sizes not to fit. Each large pod takes the places of some
 * small ones: on nodes of 8 cpus, every pod of 5 leaves no place for one of 4.
 */
final class Displacement {
  private static final int MOST_SIZES = 8;

  private Displacement() {}

  /** False does not mean that they fit. */
  static boolean rulesOut(List<Pod> pods, List<Resources> rooms, Work work) {
    Map<Resources, Integer> sizes = counted(pods.stream().map(Pod::footprint).toList());
    Map<Resources, Integer> nodes = counted(rooms);
    work.spend(2L * (pods.size() + rooms.size()));
    List<Map.Entry<Resources, Integer>> some = sizes.entrySet().stream().limit(MOST_SIZES).toList();
    for (Map.Entry<Resources, Integer> large : some) {
      for (Map.Entry<Resources, Integer> small : some) {
        if (!large.equals(small)
            && placesLeft(large, small.getKey(), nodes, work) < small.getValue()) {
          return true;
        }
      }
    }
    return false;
  }

  /** At most how many small pods fit beside all the large ones. */
  private static long placesLeft(
      Map.Entry<Resources, Integer> large,
      Resources small,
      Map<Resources, Integer> nodes,
      Work work) {
    long places = 0;
    // The fewest places that a large pod takes on any node, as a fraction.
    long lost = Integer.MAX_VALUE;
    long by = 1;
    for (Map.Entry<Resources, Integer> like : nodes.entrySet()) {
      Resources room = like.getKey();
      long alone = small.copiesIn(room, Short.MAX_VALUE);
      places += alone * like.getValue();
      for (int count = large.getKey().copiesIn(room, large.getValue()); count > 0; count--) {
        work.spend(2);
        long taken =
            alone - small.copiesIn(room.minus(large.getKey().times(count)), Short.MAX_VALUE);
        if (taken * by < lost * count) {
          lost = taken;
          by = count;
        }
      }
    }
    return places - lost * large.getValue() / by;
  }

  private static Map<Resources, Integer> counted(List<Resources> all) {
    Map<Resources, Integer> counts = new LinkedHashMap<>();
    all.forEach(each -> counts.merge(each, 1, Integer::sum));
    return counts;
  }
}
