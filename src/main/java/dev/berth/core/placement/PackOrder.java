package dev.berth.core.placement;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.decision.Figure;
import dev.berth.core.model.Resources;
import dev.berth.core.state.Domain;
import dev.berth.core.state.Node;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Best fit, so that whole nodes stay free for large pods: in the racks that the workload is in, the
 * node with the least left of what the pod needs most. Best fit alone would fill a node's cpu or
 * memory before its devices, which nothing could use then, so such nodes come later.
 */
final class PackOrder implements NodeOrder {
  /** Those of {@link #compare}, in its order. */
  private static final List<Key> KEYS =
      List.of(
          new Key(Criterion.MOST_OWN_IN_RACK, Candidate::ownInRack),
          new Key(Criterion.SPARES_RARE, candidate -> candidate.wastesRareResource() ? 1 : 0),
          new Key(Criterion.KEEPS_DEVICES_USABLE, candidate -> candidate.strandsDevices() ? 1 : 0),
          new Key(Criterion.LEAST_EXTENDED, Candidate::extendedLeft),
          new Key(Criterion.MOST_OWN_ON_HOST, Candidate::ownOnHost),
          new Key(Criterion.LEAST_CPU_AND_MEMORY, Candidate::cpuAndMemoryLeft));

  private record Key(Criterion criterion, ToDoubleFunction<Candidate> value) {}

  private record Candidate(
      Node node,
      int ownInRack,
      boolean wastesRareResource,
      boolean strandsDevices,
      double extendedLeft,
      int ownOnHost,
      double cpuAndMemoryLeft) {}

  private final Resources request;
  private final String[] extended;
  private final long[] extendedAmounts;
  private final ToIntFunction<Domain> ownPods;
  private @Nullable Candidate winner;
  private @Nullable Candidate runnerUp;

  PackOrder(Resources request, ToIntFunction<Domain> ownPods) {
    this.request = request;
    this.ownPods = ownPods;
    extended = request.names().stream().filter(Resources::isExtended).toArray(String[]::new);
    extendedAmounts = Arrays.stream(extended).mapToLong(request::get).toArray();
  }

  @Override
  public @Nullable Node first(Scope scope, Predicate<Node> usable) {
    Candidate best = null;
    Candidate next = null;
    for (Domain rack : scope.racks()) {
      int ownInRack = ownPods.applyAsInt(rack);
      if (!request.fitsIn(rack.free()) || (best != null && ownInRack < best.ownInRack())) {
        continue;
      }
      for (Node node : rack.nodes()) {
        Candidate candidate = request.fitsIn(node.free()) ? measure(node, ownInRack) : null;
        if (candidate != null
            && (next == null || compare(candidate, next) < 0)
            && scope.nodes().contains(node)
            && usable.test(node)) {
          boolean leads = best == null || compare(candidate, best) < 0;
          next = leads ? best : candidate;
          best = leads ? candidate : best;
        }
      }
    }
    if (best == null) {
      return null;
    }
    winner = best;
    runnerUp = next;
    return best.node();
  }

  @Override
  public List<DecidingKey> keysFor(Node node) {
    if (winner == null || !winner.node().equals(node)) {
      return List.of();
    }
    DecidingKey rack =
        winner.ownInRack() == 0
            ? Choices.key("rack", node.rack(), "it has the node that fits best")
            : new DecidingKey(
                "rack",
                node.rack().name(),
                "no rack that takes the pod has more pods of the workload",
                Figure.Measure.COUNT,
                winner.ownInRack(),
                null,
                0,
                0);
    return List.of(
        rack,
        Choices.key("host", node.host(), "it has the node that fits best"),
        runnerUp == null
            ? Choices.key("node", node, "it is the only one in such a rack that takes the pod")
            : decidingKey(winner, runnerUp));
  }

  private static DecidingKey decidingKey(Candidate best, Candidate next) {
    for (Key key : KEYS) {
      double value = key.value().applyAsDouble(best);
      double nextValue = key.value().applyAsDouble(next);
      if (value != nextValue) {
        return key.criterion().decided("node", best.node(), value, next.node(), nextValue);
      }
    }
    return Criterion.NAME.decided("node", best.node(), 0, next.node(), 0);
  }

  @Override
  public List<Node> sort(Scope scope) {
    return scope.nodes().stream()
        .map(node -> measure(node, ownPods.applyAsInt(node.rack())))
        .sorted(PackOrder::compare)
        .map(Candidate::node)
        .toList();
  }

  // Spelled out, and no chain of comparators, as it runs for every node.
  private static int compare(Candidate one, Candidate other) {
    if (one.ownInRack() != other.ownInRack()) {
      return Integer.compare(other.ownInRack(), one.ownInRack());
    }
    if (one.wastesRareResource() != other.wastesRareResource()) {
      return one.wastesRareResource() ? 1 : -1;
    }
    if (one.strandsDevices() != other.strandsDevices()) {
      return one.strandsDevices() ? 1 : -1;
    }
    if (one.extendedLeft() != other.extendedLeft()) {
      return Double.compare(one.extendedLeft(), other.extendedLeft());
    }
    if (one.ownOnHost() != other.ownOnHost()) {
      return Integer.compare(other.ownOnHost(), one.ownOnHost());
    }
    if (one.cpuAndMemoryLeft() != other.cpuAndMemoryLeft()) {
      return Double.compare(one.cpuAndMemoryLeft(), other.cpuAndMemoryLeft());
    }
    return one.node().name().compareTo(other.node().name());
  }

  private Candidate measure(Node node, int ownInRack) {
    Resources free = node.free();
    double extendedLeft = 0;
    double devicesLeft = extended.length == 0 ? 0 : 1;
    Resources allocatable = node.info().allocatable();
    for (int i = 0; i < extended.length; i++) {
      long amount = free.get(extended[i]);
      extendedLeft += timesOver(amount, extendedAmounts[i]);
      // The scarcest kind counts: a node may offer a thousand shares of its network card.
      devicesLeft =
          Math.min(
              devicesLeft, timesOver(amount - extendedAmounts[i], allocatable.get(extended[i])));
    }
    double cpuAndMemoryLeft =
        timesOver(free.cpuMillis(), request.cpuMillis())
            + timesOver(free.memoryBytes(), request.memoryBytes());
    return new Candidate(
        node,
        ownInRack,
        free.hasExtendedMissingFrom(request),
        Stranding.strands(
            devicesLeft,
            free.cpuMillis() - request.cpuMillis(),
            free.memoryBytes() - request.memoryBytes(),
            allocatable),
        extendedLeft,
        ownInRack == 0 ? 0 : ownPods.applyAsInt(node.host()),
        cpuAndMemoryLeft);
  }

  private static double timesOver(long free, long requested) {
    return requested == 0 ? 0 : (double) free / (double) requested;
  }
}
