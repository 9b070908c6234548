package dev.berth.core.placement.order;

import dev.berth.core.decision.DecidingKey;
import dev.berth.core.decision.Figure;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.state.graph.Domain;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.RoomTable;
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
          new Key(Criterion.LEAST_CPU_AND_MEMORY, Candidate::cpuAndMemoryLeft),
          new Key(Criterion.FULLEST_RACK, Candidate::freeInRack));

  private record Key(Criterion criterion, ToDoubleFunction<Candidate> value) {}

  private record Candidate(
      Node node,
      int ownInRack,
      boolean wastesRareResource,
      boolean strandsDevices,
      double extendedLeft,
      int ownOnHost,
      double cpuAndMemoryLeft,
      long freeInRack) {
    boolean isFlawless() {
      return !wastesRareResource && !strandsDevices;
    }
  }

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
    Search search = new Search(scope, usable);
    for (Domain rack : scope.racks()) {
      int ownInRack = ownPods.applyAsInt(rack);
      if (ownInRack > 0 && (search.best == null || ownInRack >= search.best.ownInRack())) {
        search.look(rack, ownInRack);
      }
    }
    if (search.best == null) {
      for (Domain rack : scope.racks()) {
        if (ownPods.applyAsInt(rack) == 0) {
          search.look(rack, 0);
        }
      }
    }
    if (search.best == null) {
      return null;
    }
    winner = search.best;
    runnerUp = search.next;
    return winner.node();
  }

  /** Finds the best two nodes. It rules out most of the others by their rack's table alone. */
  private final class Search {
    private final Scope scope;
    private final Predicate<Node> usable;
    private final Need need = new Need(request);
    private final long[][] devices = new long[extended.length][];
    private @Nullable Candidate best;
    private @Nullable Candidate next;
    // A node with more than this of the first device loses to the runner-up.
    private long mostOfLead = Long.MAX_VALUE;
    private boolean namesLose;
    private long freeInRack;

    Search(Scope scope, Predicate<Node> usable) {
      this.scope = scope;
      this.usable = usable;
    }

    void look(Domain rack, int ownInRack) {
      if (next == null && !request.fitsIn(rack.free())) {
        return;
      }
      RoomTable room = rack.roomOfNodes();
      need.in(room);
      long[] cpu = room.column(Resources.CPU);
      long[] memory = room.column(Resources.MEMORY);
      for (int i = 0; i < devices.length; i++) {
        devices[i] = room.column(extended[i]);
      }
      namesLose = false;
      freeInRack = freeIn(rack);
      long[] lead = devices.length == 0 ? cpu : devices[0];
      long least = devices.length == 0 ? request.cpuMillis() : extendedAmounts[0];
      for (int row = 0; row < lead.length; row++) {
        // One test, with no branch inside it, rules out most rows.
        if (((lead[row] - least) | (mostOfLead - lead[row])) >= 0
            && !losesToRunnerUp(room, row, ownInRack, cpuAndMemoryLeft(cpu[row], memory[row]))
            && need.fitsIn(row)) {
          consider((Node) room.domain(row), ownInRack);
        }
      }
    }

    /** False where the table does not tell. */
    private boolean losesToRunnerUp(RoomTable room, int row, int ownInRack, double rest) {
      Candidate bar = next;
      if (bar == null || !bar.isFlawless() || ownInRack != bar.ownInRack()) {
        return false;
      }
      double left = extendedLeftIn(row);
      if (left != bar.extendedLeft() || ownInRack > 0) {
        return left > bar.extendedLeft();
      }
      if (rest != bar.cpuAndMemoryLeft()) {
        return rest > bar.cpuAndMemoryLeft();
      }
      if (freeInRack != bar.freeInRack()) {
        return freeInRack > bar.freeInRack();
      }
      // The rows are in name order, so once a tie is lost, all later ones are.
      namesLose = namesLose || room.domain(row).name().compareTo(bar.node().name()) > 0;
      return namesLose;
    }

    private double extendedLeftIn(int row) {
      double left = 0;
      for (int i = 0; i < devices.length; i++) {
        left += timesOver(devices[i][row], extendedAmounts[i]);
      }
      return left;
    }

    private void consider(Node node, int ownInRack) {
      Candidate candidate = measure(node, ownInRack);
      if ((next != null && compare(candidate, next) > 0)
          || !scope.has(node)
          || !usable.test(node)) {
        return;
      }
      boolean leads = best == null || compare(candidate, best) < 0;
      next = leads ? best : candidate;
      best = leads ? candidate : best;
      namesLose = false;
      if (ownInRack == 0 && devices.length > 0 && next != null && next.isFlawless()) {
        // A node that fits has each of the other devices at least once over.
        mostOfLead = Math.round((next.extendedLeft() - (devices.length - 1)) * extendedAmounts[0]);
      } else {
        mostOfLead = Long.MAX_VALUE;
      }
    }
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
    if (one.freeInRack() != other.freeInRack()) {
      return Long.compare(one.freeInRack(), other.freeInRack());
    }
    return one.node().name().compareTo(other.node().name());
  }

  private Candidate measure(Node node, int ownInRack) {
    Resources free = node.free();
    double extendedLeft = 0;
    double devicesLeft = extended.length == 0 ? 0 : 1;
    Resources allocatable = node.allocatable();
    for (int i = 0; i < extended.length; i++) {
      long amount = free.get(extended[i]);
      extendedLeft += timesOver(amount, extendedAmounts[i]);
      // The scarcest kind counts: a node may offer a thousand shares of its network card.
      devicesLeft =
          Math.min(
              devicesLeft, timesOver(amount - extendedAmounts[i], allocatable.get(extended[i])));
    }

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
        cpuAndMemoryLeft(free.cpuMillis(), free.memoryBytes()),
        freeIn(node.rack()));
  }

  /** Of two like nodes, the one in the fuller rack goes first, so that a gang finds a rack. */
  private long freeIn(Domain rack) {
    return rack.free().get(extended.length == 0 ? Resources.CPU : extended[0]);
  }

  private double cpuAndMemoryLeft(long cpuMillis, long memoryBytes) {
    return timesOver(cpuMillis, request.cpuMillis())
        + timesOver(memoryBytes, request.memoryBytes());
  }

  private static double timesOver(long free, long requested) {
    return requested == 0 ? 0 : (double) free / (double) requested;
  }
}
