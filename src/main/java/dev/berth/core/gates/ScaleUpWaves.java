package dev.berth.core.gates;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How many of the pods that lack only room are shown to autoscalers, in one review. Each costs a
 * write, so they are few until new nodes show that an autoscaler acts on them.
 */
final class ScaleUpWaves {
  private static final int FIRST_OF_A_KIND = 16;
  private static final int FIRST_OF_A_QUEUE = 64;
  private static final int SPARE_FOR_NEW_KINDS = 64;
  private static final int MOST_PODS_ON_A_NODE = 256;
  private static final int GROWTH = 2;
  private static final Duration NEW_FOR = Duration.ofHours(1);

  /** Pods that wait for another reason may be helped by other nodes. */
  private record Line(PodKind kind, Reason reason) {}

  private final ClusterState state;
  private final Book book;
  private final List<Node> newestFirst;
  private final Map<Line, Instant> waitingSince = new HashMap<>();
  private final Map<Line, Integer> growth = new HashMap<>();
  private final Map<Line, Integer> shownOfKind = new HashMap<>();
  private final Map<Account, Integer> shownOfQueue = new HashMap<>();

  private final Map<Account, Integer> largestKind = new HashMap<>();

  ScaleUpWaves(ClusterState state, Timers timers, Book book, List<Unit> units) {
    this.state = state;
    this.book = book;

    Instant since = timers.now().minus(NEW_FOR);
    newestFirst =
        state.topology().nodes().stream()
            .filter(node -> createdAt(node).isAfter(since))
            .sorted(Comparator.comparing(ScaleUpWaves::createdAt).reversed())
            .toList();
    units.forEach(
        unit ->
            waitingSince.merge(
                lineOf(unit),
                unit.oldestPod().createdAt(),
                (one, other) -> one.isBefore(other) ? one : other));
  }

  void noteShown(Unit unit, int pods) {
    if (pods > 0) {
      largestKind.merge(
          unit.account(), shownOfKind.merge(lineOf(unit), pods, Integer::sum), Math::max);
      shownOfQueue.merge(unit.account(), pods, Integer::sum);
    }
  }

  /**
   * A gang is shown whole: an autoscaler that sees a part may find room for it, and add no node.
   */
  boolean hasRoomFor(Unit unit) {
    Line kind = lineOf(unit);
    int more =
        growth.computeIfAbsent(
            kind,
            unused ->
                GROWTH
                    * placesOnNewNodes(unit.pods().get(0), requireNonNull(waitingSince.get(kind))));
    int ofQueue = FIRST_OF_A_QUEUE + more - shownOfQueue.getOrDefault(unit.account(), 0);
    int ofKind = shownOfKind.getOrDefault(kind, 0);
    // Pods that no node will ever take must not hide every other kind.
    boolean opensAKind =
        ofKind == 0
            && ofQueue + SPARE_FOR_NEW_KINDS + largestKind.getOrDefault(unit.account(), 0) > 0;
    return opensAKind || (ofQueue > 0 && ofKind < FIRST_OF_A_KIND + more);
  }

  private Line lineOf(Unit unit) {
    return new Line(PodKind.of(unit), book.refusalOf(unit).reason());
  }

  private int placesOnNewNodes(Pod pod, Instant since) {
    NodeRules rules = new NodeRules(pod, state, false);
    return newestFirst.stream()
        .takeWhile(node -> createdAt(node).isAfter(since))
        .filter(rules::allow)
        .mapToInt(node -> pod.footprint().copiesIn(node.roomWhenEmpty(), MOST_PODS_ON_A_NODE))
        .sum();
  }

  private static Instant createdAt(Node node) {
    return node.info().createdAt();
  }
}
