package dev.berth.core.remedy;

import dev.berth.core.explain.Figures;
import dev.berth.core.model.NodeSelector;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.placement.fit.NodeSurvey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes to add for a unit. {@code pod} is the one of its pods that is hardest to place. */
record MoreNodes(Wait of, Pod pod) {
  private static final int MOST_FOR_OTHERS = 500;
  private static final Resources POD_SLOTS = Resources.of(Resources.PODS, 110);

  /** Like a node that it may use, in the domain that lacks least. */
  Ladder likeThePresent() {
    Predicate<Node> suits = usable().and(node -> needed().fitsIn(node.roomWhenEmpty()));
    Census census = new Census(of.ask().pods(), of.state(), FitContext.SOON);
    Optional<Scope> best =
        (isForOneHost()
                ? Stream.of(Scope.cluster(of.state().topology()))
                : Within.scopesFor(pod, of.state().topology()).stream())
            .filter(scope -> scope.nodes().stream().anyMatch(suits))
            .max(Comparator.comparingInt(census::mostIn));
    if (best.isEmpty()) {
      return Ladder.NONE;
    }
    Node model =
        best.get().nodes().stream()
            .filter(suits)
            .min(
                Comparator.comparingInt((Node node) -> -copiesOn(node.roomWhenEmpty()))
                    .thenComparing(Node::name))
            .orElseThrow();
    int missing = isForOneHost() ? 1 : of.ask().pods().size() - census.mostIn(best.get());
    // DaemonSets will take as much of a new node as they have of this one.
    return ladder(
        missing,
        "like " + model.name() + domainOf(model),
        labelsOf(model),
        model.info().taints(),
        model.roomWhenEmpty(),
        model);
  }

  /** For a pod that no node takes, since none is large enough or none has its labels. */
  Ladder ofANewKind() {
    Collection<Node> nodes = of.state().topology().nodes();
    if (nodes.stream()
        .anyMatch(
            node ->
                pod.constraints().selects(node.info()) && needed().fitsIn(node.roomWhenEmpty()))) {
      return Ladder.NONE;
    }
    Optional<Node> model = nodes.stream().filter(usable()).findFirst();
    Map<String, String> labels = model.map(this::labelsOf).orElseGet(this::labelsAskedFor);
    Resources offered = needed().minus(Resources.of(Resources.PODS, needed().get(Resources.PODS)));
    String matching =
        pod.constraints().nodeSelectors().stream()
            .map(selector -> ", matching " + selector)
            .collect(Collectors.joining());
    String partition =
        pod.account().isInDefaultPartition() ? "" : ", in partition " + pod.account().partition();
    return ladder(
        isForOneHost() ? 1 : of.ask().pods().size(),
        (offered.isEmpty() ? "of any size" : "with " + offered + " free")
            + matching
            + partition
            + model.map(this::domainOf).orElse(""),
        labels,
        List.of(),
        offered.plus(POD_SLOTS),
        null);
  }

  /** What one pod may ask for on the largest node that it may use. */
  Map<String, Long> mostOnOneNode() {
    NodeSurvey.Closest closest = NodeSurvey.of(pod, of.state(), true).closest();
    return closest == null || hasAnyNode(of, pod)
        ? Map.of()
        : closest.lacking().names().stream()
            .collect(Collectors.toMap(name -> name, closest.available()::get));
  }

  static boolean hasAnyNode(Wait of, Pod pod) {
    return NodeSurvey.findsAny(pod, of.state(), true);
  }

  /** Enough for the pods that are missing, and then more for whatever else waits. */
  private Ladder ladder(
      int missingPods,
      String kind,
      Map<String, String> labels,
      List<Taint> taints,
      Resources allocatable,
      @Nullable Node model) {
    Resources own = model == null ? allocatable : allocatable.minus(model.devices()).atLeastZero();
    List<ResourceSlice> slices =
        model == null ? List.of() : of.state().devices().slicesOf(model.name());
    int copies = Math.max(1, copiesOn(allocatable));
    boolean forOthers = of.otherWaitingPods() > 0;
    int least = Math.max(1, (missingPods + copies - 1) / copies);
    return Ladder.of(
        Ladder.sizesUpTo(
                Math.min(MOST_FOR_OTHERS, of.otherWaitingPods() + of.ask().pods().size() - least))
            .map(more -> least + more)
            .mapToObj(
                count ->
                    List.of(
                        new Change(
                            "add "
                                + Figures.counted(count, "node")
                                + " "
                                + kind
                                + (count > least && forOthers ? Change.FOR_OTHERS : ""),
                            null,
                            edits -> edits.addNodes(count, labels, taints, own, slices)))));
  }

  private int copiesOn(Resources room) {
    return pod.footprint()
        .copiesIn(
            room, Objects.requireNonNullElse(pod.options().maxPerNode(), of.ask().pods().size()));
  }

  private Predicate<Node> usable() {
    NodeRules rules = new NodeRules(pod, of.state(), FitContext.SOON.ignoringMaintenance());
    return node -> !of.edits().adds(node.name()) && rules.allow(node);
  }

  private boolean isForOneHost() {
    return Within.isOneHost(pod.options().within());
  }

  /** What a node must offer. */
  private Resources needed() {
    Stream<Resources> footprints = of.ask().pods().stream().map(Pod::footprint);
    return isForOneHost() ? footprints.reduce(Resources.NONE, Resources::plus) : pod.footprint();
  }

  private String domainOf(Node node) {
    String level = pod.options().within();
    return level == null || isForOneHost()
        ? ""
        : ", in %s %s".formatted(level, Within.nameOfDomain(node, level));
  }

  private Map<String, String> labelsOf(Node model) {
    Map<String, String> labels = new HashMap<>(model.info().labels());
    labels.keySet().removeAll(of.state().policy().topology().host());
    return labels;
  }

  private Map<String, String> labelsAskedFor() {
    Map<String, String> labels = new HashMap<>();
    String level = pod.options().within();
    if (level != null && !isForOneHost()) {
      labels.put(
          of.state().policy().topology().labelsOf(level).stream().findFirst().orElse(level), "new");
    }
    Stream.concat(
            pod.constraints().nodeSelectors().stream()
                .flatMap(selector -> selector.terms().stream().limit(1))
                .map(NodeSelector.Term::labels),
            of.edits().partitionSelector(pod.account().partition()).stream())
        .flatMap(selector -> selector.requirements().stream())
        .filter(test -> !test.accepts(null))
        .forEach(test -> labels.put(test.key(), test.values().stream().findFirst().orElse("")));
    return labels;
  }
}
