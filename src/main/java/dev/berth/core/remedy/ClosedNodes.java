package dev.berth.core.remedy;

import static dev.berth.core.model.Taint.OF_A_CONDITION;

import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Taint;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What would open to a pod the nodes that are large enough for it, and that it may not use. */
record ClosedNodes(Wait of, Pod pod) {
  private static final int MOST_NODES_NAMED = 8;
  private static final int MOST_IDEAS = 3;
  private static final String CORDON = OF_A_CONDITION + "unschedulable";
  private static final String OUT_OF_SERVICE = OF_A_CONDITION + "out-of-service";
  private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

  /** What keeps the pod off a node. */
  private record Bars(
      @Nullable String partition,
      boolean selector,
      List<Taint> taints,
      boolean excluded,
      boolean cordoned,
      boolean unwell) {
    int weight() {
      return taints.size()
          + (int)
              Stream.of(selector, partition != null, excluded, cordoned, unwell)
                  .filter(bar -> bar)
                  .count();
    }

    boolean isOfTheNodeAlone() {
      return weight() == 1 && (cordoned || unwell);
    }
  }

  /** A gang that some nodes take wants more of those, so it keeps its selector. */
  Stream<Ladder> openAny() {
    return Stream.concat(
        open(bars -> bars.weight() > 0 && !bars.selector()),
        MoreNodes.hasAnyNode(of, pod) ? Stream.empty() : open(Bars::selector).limit(1));
  }

  /** For a pod that lacks room. Nodes that are kept for other work are not for it to take. */
  Stream<Ladder> bringBack() {
    return open(Bars::isOfTheNodeAlone);
  }

  private Stream<Ladder> open(Predicate<Bars> wanted) {
    Map<Bars, List<NodeInfo>> groups = new LinkedHashMap<>();
    for (Node node : of.state().topology().nodes()) {
      if (pod.footprint().fitsIn(node.roomWhenEmpty())) {
        groups.computeIfAbsent(barsOf(node), unused -> new ArrayList<>()).add(node.info());
      }
    }
    return groups.entrySet().stream()
        .filter(group -> wanted.test(group.getKey()))
        .filter(
            group ->
                group.getKey().taints().stream()
                    .noneMatch(taint -> taint.key().equals(CONTROL_PLANE)))
        .sorted(Comparator.comparingInt(group -> group.getKey().weight()))
        .limit(MOST_IDEAS)
        .map(group -> ladder(group.getKey(), group.getValue()));
  }

  private Bars barsOf(Node node) {
    NodeInfo info = node.info();
    Map<Boolean, List<Taint>> taints =
        info.taints().stream()
            .filter(
                taint ->
                    taint.effect() != Taint.Effect.PREFER_NO_SCHEDULE
                        && !taint.key().equals(CORDON))
            .filter(
                taint ->
                    pod.constraints().tolerations().stream().noneMatch(it -> it.tolerates(taint)))
            .collect(Collectors.partitioningBy(taint -> taint.key().startsWith(OF_A_CONDITION)));
    boolean shutOut = pod.constraints().isShutOutOf(info);
    return new Bars(
        of.state().partitionRule().admits(pod, node, false) ? null : node.partition().name(),
        !pod.constraints().selects(info),
        taints.getOrDefault(false, List.of()),
        NodeRules.isExcluded(pod, node),
        shutOut && info.ready(),
        (shutOut && !info.ready()) || !taints.getOrDefault(true, List.of()).isEmpty());
  }

  private Ladder ladder(Bars bars, List<NodeInfo> nodes) {
    PodChanges changes = new PodChanges(of);
    List<Change> ofThePod = new ArrayList<>();
    if (bars.partition() != null) {
      ofThePod.add(changes.set(Keys.PARTITION, bars.partition(), ""));
    }
    if (bars.selector()) {
      ofThePod.add(changes.withoutNodeSelectors());
    }
    bars.taints().forEach(taint -> ofThePod.add(changes.tolerate(taint)));
    if (bars.excluded()) {
      ofThePod.add(changes.set(Keys.EXCLUDED, null, ""));
    }
    if (!bars.cordoned() && !bars.unwell()) {
      return Ladder.of(Stream.of(ofThePod));
    }
    return Ladder.of(
        IntStream.rangeClosed(1, Math.min(nodes.size(), MOST_NODES_NAMED))
            .mapToObj(
                count ->
                    Stream.concat(
                            Stream.of(restore(bars, nodes.subList(0, count))), ofThePod.stream())
                        .toList()));
  }

  private static Change restore(Bars bars, List<NodeInfo> nodes) {
    List<String> names = nodes.stream().map(NodeInfo::name).toList();
    String which = (names.size() == 1 ? "node " : "nodes ") + String.join(", ", names);
    List<NodeInfo> restored =
        nodes.stream()
            .map(
                node ->
                    new NodeInfo(
                        node.name(),
                        node.labels(),
                        node.taints().stream()
                            .filter(taint -> !taint.key().startsWith(OF_A_CONDITION))
                            .toList(),
                        node.allocatable(),
                        node.createdAt(),
                        false,
                        true,
                        node.marks(),
                        node.attachLimits(),
                        node.maintenance()))
            .toList();
    if (!bars.cordoned() && nodes.stream().allMatch(ClosedNodes::isOnlyOutOfService)) {
      return new Change(
          "remove the taint %s from %s".formatted(OUT_OF_SERVICE, which),
          Kubectl.of(
              Stream.of(List.of("taint", "node"), names, List.of(OUT_OF_SERVICE + "-"))
                  .flatMap(List::stream)),
          edits -> restored.forEach(edits::putNode));
    }
    return new Change(
        bars.unwell()
            ? "bring " + which + " back to health" + (bars.cordoned() ? " and into service" : "")
            : "uncordon " + which,
        bars.unwell() ? null : Kubectl.of(Stream.concat(Stream.of("uncordon"), names.stream())),
        edits -> restored.forEach(edits::putNode));
  }

  /** Unlike the other such taints, an operator sets this one, and may forget it. */
  private static boolean isOnlyOutOfService(NodeInfo node) {
    return node.ready()
        && node.taints().stream()
            .map(Taint::key)
            .filter(key -> key.startsWith(OF_A_CONDITION))
            .allMatch(OUT_OF_SERVICE::equals);
  }
}
