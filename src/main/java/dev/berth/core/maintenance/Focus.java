package dev.berth.core.maintenance;

import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.view.MaintenanceView;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says which nodes a review looks at. A look at a whole large cluster is too costly for every
 * second, so between two of those it is only the nodes where an eviction is due.
 */
final class Focus {
  /** After a look at all nodes, the next waits a second for each so many pods on them. */
  private static final int PODS_A_SECOND = 5_000;

  private final Set<Node> due = new HashSet<>();
  private final Map<Pod, Instant> starts = new HashMap<>();
  private Instant nextWholeLook = Instant.MIN;

  /** Begins a review. {@code views} are what the last one left, by node. */
  Collection<Node> choose(Collection<Node> nodes, Map<String, MaintenanceView> views, Instant now) {
    if (now.isBefore(nextWholeLook)
        && nodes.size() == views.size()
        && nodes.stream().allMatch(node -> hasSameTime(node, views.get(node.name())))) {
      return nodes.stream()
          .filter(node -> due.contains(node) || isNoticeDue(views.get(node.name()), now))
          .toList();
    }
    due.clear();
    starts.clear();
    int pods = nodes.stream().mapToInt(node -> node.boundPods().size()).sum();
    nextWholeLook = now.plusSeconds(pods / PODS_A_SECOND);
    return nodes;
  }

  private static boolean hasSameTime(Node node, @Nullable MaintenanceView view) {
    return view != null && view.time().equals(node.info().maintenance());
  }

  private static boolean isNoticeDue(@Nullable MaintenanceView view, Instant now) {
    Instant notice = view == null ? null : view.nextNotice();
    return notice != null && !notice.isAfter(now);
  }

  Instant nextWholeLook() {
    return nextWholeLook;
  }

  /** A timetable of some nodes lacks the turns of the others, so an earlier start stands. */
  Instant startOf(Departure departure, Timetable timetable) {
    return starts.merge(departure.first(), timetable.enter(departure), Exits::earlier);
  }

  void noteDue(List<Pod> pods) {
    pods.forEach(pod -> due.add(Departure.nodeOf(pod)));
  }
}
