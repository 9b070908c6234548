package dev.berth.core.explain;

import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lists of things, as messages give them. */
public final class Phrases {
  private static final int NAMES_LISTED = 5;

  private Phrases() {}

  public static String listed(Collection<?> items) {
    if (items.size() == 1) {
      return items.iterator().next().toString();
    }
    StringBuilder text = new StringBuilder();
    int named = 0;
    for (Object item : items) {
      if (named == NAMES_LISTED) {
        return text + " and " + (items.size() - NAMES_LISTED) + " more";
      }
      text.append(named++ == 0 ? "" : ", ").append(item);
    }
    return text.toString();
  }

  /** Such as "2 pods of queue a, 1 pod of queue b". */
  public static String byQueue(List<Pod> pods) {
    Map<String, Integer> counts = new TreeMap<>();
    pods.forEach(pod -> counts.merge(pod.account().name(), 1, Integer::sum));
    List<String> parts = new ArrayList<>();
    counts.forEach(
        (queue, count) ->
            parts.add(count + (count == 1 ? " pod" : " pods") + " of queue " + queue));
    return listed(parts);
  }
}
