package dev.berth.core.remedy;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Keys;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.keys.Durations;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.state.graph.Node;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What would open to a pod the nodes that are due for maintenance. */
record MaintenanceChanges(Wait of) {
  private static final int MOST_NODES_NAMED = 8;

  /** The advice must still hold when it is followed, and once room has been made. */
  private static final Duration SPARE = Duration.ofMinutes(15);

  /** The longest runtime that one of those nodes takes, and then shorter ones for the others. */
  Ladder declareAnEnd() {
    Duration declared = of.pod().options().expectedRuntime();
    return Ladder.of(
        nodes()
            .map(node -> runtimeUntil(timeOf(node)))
            .filter(time -> time.toMinutes() > 0)
            .filter(time -> declared == null || time.compareTo(declared) < 0)
            .distinct()
            .sorted(Comparator.reverseOrder())
            .map(
                time ->
                    List.of(
                        new PodChanges(of)
                            .set(
                                Keys.EXPECTED_RUNTIME,
                                Durations.withDays(time),
                                ", if it ends that soon, before the maintenance"))));
  }

  private Duration runtimeUntil(Instant time) {
    Duration left = Duration.between(of.edits().madeAt(), time);
    return (left.compareTo(SPARE.multipliedBy(2)) > 0 ? left.minus(SPARE) : left.dividedBy(2))
        .truncatedTo(ChronoUnit.MINUTES);
  }

  /** The nodes whose time came first go first. */
  Ladder endMaintenance() {
    List<NodeInfo> nodes =
        nodes()
            .sorted(Comparator.comparing(MaintenanceChanges::timeOf).thenComparing(Node::name))
            .limit(MOST_NODES_NAMED)
            .map(Node::info)
            .toList();
    return Ladder.of(
        Stream.iterate(1, count -> count <= nodes.size(), count -> count + 1)
            .map(count -> List.of(removeFrom(nodes.subList(0, count)))));
  }

  private static Change removeFrom(List<NodeInfo> nodes) {
    List<String> names = nodes.stream().map(NodeInfo::name).toList();
    return new Change(
        "remove the annotation %s from %s %s, once the maintenance is done or called off"
            .formatted(
                MaintenanceTime.KEY,
                names.size() == 1 ? "node" : "nodes",
                String.join(", ", names)),
        Kubectl.of(
            Stream.of(List.of("annotate", "node"), names, List.of(MaintenanceTime.KEY + "-"))
                .flatMap(List::stream)),
        edits -> nodes.forEach(node -> edits.putNode(node.withMaintenance(null))));
  }

  private Stream<Node> nodes() {
    NodeRules rules = new NodeRules(of.pod(), of.state(), FitContext.SOON.ignoringMaintenance());
    return of.state().topology().maintainedNodes().stream()
        .filter(node -> node.maintenanceAt() != null)
        .filter(node -> of.pod().footprint().fitsIn(node.roomWhenEmpty()) && rules.allow(node));
  }

  private static Instant timeOf(Node node) {
    return requireNonNull(node.maintenanceAt());
  }
}
