package dev.berth.core.plan;

import static java.util.Objects.requireNonNull;

import dev.berth.core.placement.NodeRules;
import dev.berth.core.state.Account;
import dev.berth.core.state.Node;
import dev.berth.core.state.Pod;
import dev.berth.core.state.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How many of the pods that lack only room are shown to kube-scheduler, in one review. It tries
 * them again and again, so they are few until new nodes show that an autoscaler acts on them.
 */
final class Waves {
  private static final int FIRST_OF_A_KIND = 16;
  private static final int FIRST_OF_A_QUEUE = 256;
  private static final int GROWTH = 2;
  private static final Duration NEW_FOR = Duration.ofHours(1);

  private final World world;
  private final List<Node> newestFirst;
  private final Map<PodKind, Instant> waitingSince = new HashMap<>();
  private final Map<PodKind, Integer> growth = new HashMap<>();
  private final Map<PodKind, Integer> shownOfKind = new HashMap<>();
  private final Map<Account, Integer> shownOfQueue = new HashMap<>();

  Waves(World world, List<Unit> units) {
    this.world = world;
    Instant since = world.now().minus(NEW_FOR);
    newestFirst =
        world.state().topology().nodes().stream()
            .filter(node -> createdAt(node).isAfter(since))
            .sorted(Comparator.comparing(Waves::createdAt).reversed())
            .toList();
    units.forEach(
        unit ->
            waitingSince.merge(
                PodKind.of(unit),
                unit.oldestPod().createdAt(),
                (one, other) -> one.isBefore(other) ? one : other));
  }

  void noteShown(Unit unit, int pods) {
    if (pods > 0) {
      shownOfKind.merge(PodKind.of(unit), pods, Integer::sum);
      shownOfQueue.merge(unit.account(), pods, Integer::sum);
    }
  }

  /** How many more of the unit's pods may be shown, beyond those that are. */
  int roomFor(Unit unit, int shown) {
    int size = unit.pods().size();
    PodKind kind = PodKind.of(unit);
    int more =
        growth.computeIfAbsent(
            kind,
            unused ->
                GROWTH
                    * placesOnNewNodes(unit.pods().get(0), requireNonNull(waitingSince.get(kind))));
    int ofQueue = FIRST_OF_A_QUEUE + more - shownOfQueue.getOrDefault(unit.account(), 0);
    if (shown == 0
        && (ofQueue <= 0 || shownOfKind.getOrDefault(kind, 0) >= FIRST_OF_A_KIND + more)) {
      return 0;
    }
    // An autoscaler that sees part of a gang may find room for that part, and add no node.
    return size <= FIRST_OF_A_QUEUE ? size : Math.max(0, ofQueue);
  }

  private int placesOnNewNodes(Pod pod, Instant since) {
    NodeRules rules = new NodeRules(pod, world.state());
    return newestFirst.stream()
        .takeWhile(node -> createdAt(node).isAfter(since))
        .filter(rules::allow)
        .mapToInt(node -> pod.footprint().copiesIn(node.roomWhenEmpty(), FIRST_OF_A_QUEUE))
        .sum();
  }

  private static Instant createdAt(Node node) {
    return node.info().createdAt();
  }
}
