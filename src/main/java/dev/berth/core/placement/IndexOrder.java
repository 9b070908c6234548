package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.workload.Index;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.order.Choices;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Has like members of a placed gang trade nodes, so that neighbouring indexes share the tightest
 * domains. The gang keeps the very same room.
 */
final class IndexOrder {
  /** Pods without an index come first. */
  static final Comparator<Pod> BY_INDEX =
      Comparator.comparing(
          pod -> pod.membership().index(), Comparator.<Index>nullsFirst(Comparator.naturalOrder()));

  /** The room that the search found for one pod. */
  @SuppressWarnings("ArrayRecordComponent") // Seats are sorted, and never compared for equality.
  private record Seat(Pod foundFor, Node node, int[] place) {}

  private static final Comparator<Seat> BY_PLACE =
      Comparator.comparing(Seat::place, Arrays::compare);

  private final ClusterState state;
  private final List<Pod> pods;
  private final Map<Pod, Seat> seats = new HashMap<>();
  private final Map<Pod, Integer> kinds = new HashMap<>();

  private IndexOrder(Map<Pod, Node> found, ClusterState state) {
    this.state = state;
    pods = found.keySet().stream().sorted(BY_INDEX).toList();
    // Domains are numbered as the indexes reach them, so a leader that cannot trade stays in front.
    List<Level> levels = state.topology().levelsInUse();
    Map<Object, Integer> numbers = new HashMap<>();
    for (Pod pod : pods) {
      Node node = requireNonNull(found.get(pod));
      int[] place = new int[levels.size() + 1];
      for (int i = 0; i < place.length; i++) {
        place[i] =
            numbers.computeIfAbsent(
                i < levels.size() ? levels.get(i).domainOf(node) : node, unused -> numbers.size());
      }
      seats.put(pod, new Seat(pod, node, place));
    }
  }

  static boolean appliesTo(List<Pod> pods) {
    return pods.stream().anyMatch(pod -> pod.membership().index() != null);
  }

  /** The pods must be unplaced. The nodes keep their order, which a hard spread relies on. */
  static Map<Pod, Node> arrange(Map<Pod, Node> found, ClusterState state, Choices choices) {
    IndexOrder order = new IndexOrder(found, state);
    order.arrange();
    Map<Pod, Pod> takers = new HashMap<>();
    order.seats.forEach((pod, seat) -> takers.put(seat.foundFor(), pod));
    choices.passOn(takers);
    Map<Pod, Node> nodes = new LinkedHashMap<>();
    found.forEach((pod, node) -> nodes.put(requireNonNull(takers.get(pod)), node));
    return nodes;
  }

  private void arrange() {
    int kind = 0;
    for (List<Pod> ofShape : Shape.group(pods, state.index()).values()) {
      // Favored nodes are no part of a shape.
      for (List<Pod> like : groups(ofShape, Pod::options)) {
        for (Pod pod : like) {
          kinds.put(pod, kind);
        }
        kind++;
      }
    }
    List<List<Pod>> runs = Segments.runsOf(pods);
    for (List<Pod> run : runs) {
      if (run.size() > 1) {
        trade(run.stream().map(List::of).toList());
      }
    }
    trade(runs);
  }

  /** Of the runs that are alike pod for pod, gives the first the earliest nodes, and so on. */
  private void trade(List<List<Pod>> runs) {
    for (List<List<Pod>> like : groups(runs, run -> run.stream().map(kinds::get).toList())) {
      List<List<Seat>> sorted =
          like.stream()
              .map(run -> run.stream().map(pod -> requireNonNull(seats.get(pod))).toList())
              .sorted(Comparator.comparing(run -> run.get(0), BY_PLACE))
              .toList();
      for (int run = 0; run < like.size(); run++) {
        for (int i = 0; i < like.get(run).size(); i++) {
          seats.put(like.get(run).get(i), sorted.get(run).get(i));
        }
      }
    }
  }

  private static <T> Collection<List<T>> groups(List<T> all, Function<T, ?> keyOf) {
    Map<Object, List<T>> groups = new LinkedHashMap<>();
    all.forEach(
        each -> groups.computeIfAbsent(keyOf.apply(each), unused -> new ArrayList<>()).add(each));
    return groups.values();
  }
}
