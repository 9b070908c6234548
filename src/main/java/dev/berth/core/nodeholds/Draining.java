package dev.berth.core.nodeholds;

import dev.berth.core.model.Resources;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Lifetimes;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where one waiting unit would fit once the pods that end have ended. It changes nothing. */
public final class Draining {
  /** A pod that declares no end is taken to run as long again as it has, and at least this long. */
  private static final Duration SHORTEST_GUESS = Duration.ofMinutes(10);

  private record Prospect(
      Node node, boolean hasEndless, boolean hasOtherDevices, Instant drainedAt, int pods) {
    static final Comparator<Prospect> BEST_FIRST =
        Comparator.comparing(Prospect::hasEndless)
            .thenComparing(Prospect::hasOtherDevices)
            .thenComparing(Prospect::drainedAt)
            .thenComparingInt(Prospect::pods)
            .thenComparing(prospect -> prospect.node().rack().name())
            .thenComparing(prospect -> prospect.node().name());
  }

  /** When these pods should have ended. It only orders the nodes. */
  record Drain(Instant at, int pods) {}

  /** A unit that can evict the borrowers has only the entitled pods to wait for. */
  record Outlook(boolean hasEndless, Drain ofAll, Drain ofEntitled) {}

  private final ClusterState state;
  private final Placer placer;
  private final Backfill backfill;
  private final Map<Node, Outlook> outlooks;
  private final Unit unit;
  private final List<Pod> pods;
  private final Resources request;
  private final Lifetimes lifetimes;
  private final Instant now;

  /** {@code outlooks} is shared by the units of one review. */
  public Draining(
      ClusterState state,
      Placer placer,
      Timers timers,
      Backfill backfill,
      Unit unit,
      Map<Node, Outlook> outlooks) {
    this.state = state;
    this.placer = placer;
    this.backfill = backfill;
    this.outlooks = unit.workload().placedPods() == 0 ? outlooks : new HashMap<>();
    this.unit = unit;
    pods = unit.unplacedPods();
    request = Unit.nodeRequestsOf(pods);
    lifetimes = state.lifetimes();
    now = timers.now();
  }

  /** A placement on the nodes that drain soonest, or null if draining makes none. */
  @Nullable Map<Pod, Node> soonest(List<Fit> fits, Set<Node> except) {
    List<Node> order =
        state.topology().nodes().stream()
            .filter(node -> !except.contains(node) && !isKeptForAnother(node))
            .filter(node -> fits.stream().anyMatch(fit -> fit.couldBeClearedOn(node)))
            .map(this::prospectOf)
            .filter(this::isBeforeMaintenance)
            .sorted(Prospect.BEST_FIRST)
            .map(Prospect::node)
            .toList();
    // Finds the shortest start of that order that takes the unit, by doubling and then halving.
    int tooFew = 0;
    int enough = 0;
    Map<Pod, Node> best = null;
    while (best == null && enough < order.size()) {
      tooFew = enough;
      enough = Math.min(order.size(), Math.max(1, 2 * enough));
      best = on(order.subList(0, enough));
    }
    while (best != null && enough - tooFew > 1) {
      int middle = (tooFew + enough) / 2;
      Map<Pod, Node> found = on(order.subList(0, middle));
      if (found == null) {
        tooFew = middle;
      } else {
        enough = middle;
        best = found;
      }
    }
    return best;
  }

  /** A node that drains too late for the unit to end before its maintenance is held in vain. */
  private boolean isBeforeMaintenance(Prospect prospect) {
    Node node = prospect.node();
    return node.maintenanceAt() == null
        || pods.stream()
            .anyMatch(pod -> state.maintenance().admits(pod, node, prospect.drainedAt()));
  }

  /** Whether the unit fits once the nodes have drained, be they held for another or not. */
  public boolean fitsInTheEnd() {
    FitContext context = FitContext.SOON.regarding(NodeHolds.Regard.NONE);
    return placer.place(pods, context) != null || on(state.topology().nodes(), context) != null;
  }

  /** A placement on these nodes, were they drained. */
  @Nullable Map<Pod, Node> on(Collection<Node> nodes) {
    return on(nodes, FitContext.SOON);
  }

  private @Nullable Map<Pod, Node> on(Collection<Node> nodes, FitContext context) {
    try (Trial trial = state.ledger().trial()) {
      for (Node node : nodes) {
        // The hold may displace their asker, and they would then stay after all.
        node.boundPods().stream()
            .filter(pod -> pod.hasUnit() && pod.isVictim() && pod.isStaying())
            .filter(pod -> lifetimes.isEndless(pod, now))
            .toList()
            .forEach(trial::spare);
        for (Pod pod : podsThatEndOn(node)) {
          if (pod.isBound()) {
            trial.condemn(pod, null);
          } else {
            trial.setHold(pod, null);
          }
        }
      }
      return placer.placeAmong(new HashSet<>(nodes), pods, context);
    }
  }

  /** Those that are not leaving yet, and that the unit can wait out. */
  List<Pod> podsThatEndOn(Node node) {
    return othersOn(node).filter(pod -> !lifetimes.isEndless(pod, now)).toList();
  }

  /** An extra pod cannot wait for its own gang to end. */
  private Stream<Pod> othersOn(Node node) {
    Unit gang = unit.gangAbove();
    return Stream.concat(node.boundPods().stream(), node.heldPods().stream())
        .filter(pod -> pod.hasUnit() && !pod.isVictim())
        .filter(pod -> !pod.unit().equals(unit) && !pod.unit().equals(gang));
  }

  /** A unit may backfill a node that drains for a higher one, but not take over its hold. */
  private boolean isKeptForAnother(Node node) {
    NodeHold hold = node.nodeHold();
    return hold != null
        && !hold.holder().equals(unit)
        && state.nodeHolds().withstands(hold, node, unit);
  }

  private Prospect prospectOf(Node node) {
    Outlook outlook = outlooks.get(node);
    if (outlook == null) {
      List<Pod> ending = podsThatEndOn(node);
      outlook =
          new Outlook(
              othersOn(node).count() > ending.size(),
              drainOf(ending),
              drainOf(ending.stream().filter(pod -> pod.unit().isEntitled()).toList()));
      // Whether a late pod may be evicted differs from unit to unit.
      if (ending.stream()
          .map(pod -> lifetimes.endOf(pod, now))
          .allMatch(end -> end == null || end.isAfter(now))) {
        outlooks.put(node, outlook);
      }
    }
    Drain drain = unit.isEntitled() && !unit.neverEvicts() ? outlook.ofEntitled() : outlook.ofAll();
    return new Prospect(
        node,
        outlook.hasEndless(),
        node.allocatable().hasExtendedMissingFrom(request),
        drain.at(),
        drain.pods());
  }

  private Drain drainOf(List<Pod> ending) {
    return new Drain(
        ending.stream().map(this::likelyEndOf).max(Comparator.naturalOrder()).orElse(now),
        ending.size());
  }

  private Instant likelyEndOf(Pod pod) {
    Instant end = lifetimes.endOf(pod, now);
    if (end != null && end.isAfter(now)) {
      return end;
    }
    if (end != null && backfill.isBackfill(pod, unit)) {
      return now;
    }
    Duration age = Duration.between(Lifetimes.startOf(pod, now), now);
    return now.plus(age.compareTo(SHORTEST_GUESS) > 0 ? age : SHORTEST_GUESS);
  }
}
