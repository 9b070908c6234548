package dev.berth.core.explain;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.placement.EmptyCluster;
import dev.berth.core.placement.WorkloadLimits;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.NodeSurvey;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the nodes offer the pods of one unit: now, or were no managed pod running. */
final class Room {
  private static final int SHAPES_SURVEYED = 4;

  private record Part(List<Pod> pods, NodeSurvey survey) {}

  private final List<Pod> pods;
  private final boolean whenEmpty;
  private final List<Part> parts;
  // The part that explains most: the first that no node takes.
  private final Part worst;
  private final int most;

  Room(List<Pod> pods, ClusterState state, boolean whenEmpty) {
    this.pods = pods;
    this.whenEmpty = whenEmpty;
    // Every shape is surveyed until one is found that no node takes.
    List<Part> surveyed = new ArrayList<>();
    Part stuck = null;
    Collection<List<Pod>> shapes =
        pods.size() == 1 ? List.of(pods) : Shape.group(pods, state.index()).values();
    for (List<Pod> group : shapes) {
      if (surveyed.size() < SHAPES_SURVEYED
          || (stuck == null && !NodeSurvey.findsAny(group.get(0), state, whenEmpty))) {
        Part part = new Part(group, NodeSurvey.of(group.get(0), state, whenEmpty));
        boolean explainsMore =
            part.survey().fitting() == 0
                && (stuck == null || (!isMatched(part) && isMatched(stuck)));
        stuck = explainsMore ? part : stuck;
        surveyed.add(part);
      }
    }
    parts = surveyed;
    worst = stuck == null ? surveyed.get(0) : stuck;
    most =
        pods.size() == 1 ? Math.min(1, worst.survey().fitting()) : mostOf(pods, state, whenEmpty);
  }

  private static boolean isMatched(Part part) {
    return part.survey().fitting() > 0 || part.survey().closest() != null;
  }

  private static int mostOf(List<Pod> pods, ClusterState state, boolean whenEmpty) {
    return whenEmpty
        ? new EmptyCluster(state, FitContext.SOON).mostOf(pods)
        : new Census(pods, state, FitContext.SOON)
            .mostInOneOf(Within.scopesFor(pods.get(0), state.topology()));
  }

  /** Whether each pod has some node, so that only their number or their mix is at fault. */
  boolean takesEachAlone() {
    return worst.survey().fitting() > 0;
  }

  /** A survey passes any node where a lower bound might yet be met, which one pod cannot do. */
  boolean failsOnCardinalityAlone() {
    return pods.size() == 1 && takesEachAlone() && pods.get(0).workload().hasCardinality();
  }

  String describe() {
    if (takesEachAlone()) {
      return pods.size() == 1 ? "room has come free since it was last planned" : describeGang();
    }
    NodeSurvey.Closest closest = worst.survey().closest();
    String causes = worst.survey().describe();
    return closest == null
        ? causes
        : causes + "; the closest, " + closest.node() + ", has " + available(closest);
  }

  /** What it lacks, in a sentence or two. Null if the survey does not tell. */
  @Nullable String headline() {
    NodeSurvey survey = worst.survey();
    NodeSurvey.Closest closest = survey.closest();
    if (pods.size() > 1 && (takesEachAlone() || (!whenEmpty && closest != null))) {
      return (whenEmpty
              ? "It would not fit even on an empty cluster: "
              : "Waiting for " + Unit.requestsOf(pods) + ": ")
          + describeGang()
          + ".";
    }
    if (takesEachAlone()) {
      return null;
    }
    if (closest == null) {
      return survey
          .lastObjection()
          .map(
              objection ->
                  "No node takes it. The closest, %s, is ruled out: %s."
                      .formatted(survey.nodeOfLastObjection(), objection))
          .orElse(null);
    }
    List<String> lacking = closest.lacking().names();
    Resources asked =
        Resources.of(
            lacking.stream()
                .collect(Collectors.toMap(name -> name, worst.pods().get(0).footprint()::get)));
    if (!whenEmpty && lacking.size() == 1 && closest.available().get(lacking.get(0)) == 0) {
      return "Waiting for %s on one node. No node that it may use has any free.".formatted(asked);
    }
    if (!whenEmpty) {
      return "Waiting for %s on one node. The closest is %s, with %s free."
          .formatted(asked, closest.node(), available(closest));
    }
    return survey
        .objectionToLargeNodes()
        .map(objection -> "Every node that has %s is ruled out: %s.".formatted(asked, objection))
        .orElse(
            "No node has %s. The closest is %s, with %s."
                .formatted(asked, closest.node(), available(closest)));
  }

  private static String available(NodeSurvey.Closest closest) {
    StringJoiner text = new StringJoiner(", ");
    for (String name : closest.lacking().names()) {
      text.add(name + "=" + Resources.format(name, closest.available().get(name)));
    }
    return text.toString();
  }

  private String describeGang() {
    String rule = whenEmpty ? null : WorkloadLimits.ruleOf(pods);
    int closed = worst.survey().closedForMaintenance();
    return describeCount()
        + (rule == null ? "" : ", and " + rule)
        + (closed == 0 ? "" : ", with " + Figures.counted(closed, "node") + " due for maintenance");
  }

  private String describeCount() {
    return most < pods.size()
        ? (most == 0 ? "there is room for none" : "there is room for at most " + most)
            + " of its "
            + pods.size()
            + " pods"
            + inDomain()
        : "its " + pods.size() + " pods do not fit together" + inDomain();
  }

  private String inDomain() {
    String within = pods.get(0).options().within();
    String segments = Segments.ruleOf(pods);
    return (within == null ? "" : " in one " + within)
        + (segments == null ? "" : " in " + segments);
  }

  /** What would let the pods in, without an eviction. */
  String remedy() {
    if (takesEachAlone()) {
      return pods.size() == 1 ? "Wait: Berth plans it again within a second." : gangRemedy();
    }
    NodeSurvey.Closest closest = worst.survey().closest();
    Optional<String> toLarge = worst.survey().objectionToLargeNodes();
    if (closest == null || toLarge.isPresent()) {
      return toLarge
          .or(worst.survey()::lastObjection)
          .map(objection -> "Change the pod or a node to remove this obstacle: " + objection + ".")
          .orElse("Add a node.");
    }
    if (whenEmpty && !closest.lacking().overlaps(closest.available())) {
      return "Do without "
          + String.join(" and ", closest.lacking().names())
          + ", or add a node that offers "
          + worst.pods().get(0).requests()
          + ".";
    }
    if (whenEmpty) {
      return "Ask for at most "
          + available(closest)
          + " in a pod, or add a node that offers "
          + worst.pods().get(0).requests()
          + ".";
    }
    return pods.size() == 1
        ? "It fits once " + closest.lacking() + " more is free on node " + closest.node() + "."
        : gangRemedy();
  }

  /** For pods that have room, and that other pods keep from it. */
  String peersRemedy() {
    return worst
        .survey()
        .lastObjection()
        .map(
            objection ->
                "Change the pod, or the pods near it, to remove this obstacle: " + objection + ".")
        .orElse("Add nodes, or loosen the constraints that its pods put on one another.");
  }

  private String gangRemedy() {
    String more =
        most < pods.size()
            ? "room for " + (pods.size() - most) + " more of its pods"
            : "room for all its pods together";
    return whenEmpty
        ? "Add nodes with " + more + inDomain() + ", or make the gang smaller."
        : "It fits once there is " + more + inDomain() + ".";
  }

  List<Step> steps() {
    if (pods.size() == 1) {
      return worst.survey().steps();
    }
    WorkloadKey workload = pods.get(0).workload().key();
    List<Step> children =
        parts.size() == 1 ? worst.survey().steps() : parts.stream().map(Room::stepOf).toList();
    return List.of(
        Step.of(Step.Kind.GANG, workload.name(), Step.State.REJECTED, describeGang())
            .in(workload.namespace())
            .withFigures(
                List.of(Figure.count("required", pods.size()), Figure.count("available", most)))
            .withChildren(children));
  }

  private static Step stepOf(Part part) {
    Pod pod = part.pods().get(0);
    Step.State state = part.survey().fitting() == 0 ? Step.State.REJECTED : Step.State.ACCEPTED;
    return Step.of(Step.Kind.POD, pod.ref().name(), state, "and the members like it")
        .in(pod.ref().namespace())
        .withFigures(Figure.quantities("requests", pod.requests()))
        .covering(part.pods().size(), List.of())
        .withChildren(part.survey().steps());
  }
}
