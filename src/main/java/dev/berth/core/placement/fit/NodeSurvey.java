package dev.berth.core.placement.fit;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Resources;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The nodes, grouped by what keeps one pod off them. It asks the tests that the placer asks, so the
 * two cannot disagree.
 */
public final class NodeSurvey {
  private static final int GROUPS_SHOWN = 8;
  private static final int GROUPS_TOLD = 3;
  private static final Comparator<Map.Entry<Objection, Group>> LARGEST_FIRST =
      Comparator.comparingInt(cause -> -cause.getValue().count);

  /** The node that comes nearest to having room, with what it has and what it lacks. */
  public record Closest(String node, Resources available, Resources lacking) {}

  private record Shortage(Resources room, boolean tooSmall, Objection objection, double gap) {}

  private static final class Group {
    private final List<String> names = new ArrayList<>(Step.SAMPLE);
    private int count;
    private @Nullable Node closest;
    private double gap = Double.MAX_VALUE;

    void add(Node node, double itsGap) {
      if (count++ < Step.SAMPLE) {
        names.add(node.name());
      }
      if (itsGap < gap) {
        gap = itsGap;
        closest = node;
      }
    }
  }

  private final Pod pod;
  private final NodeRules rules;
  private final boolean whenEmpty;
  private final List<String> resources;
  private final Map<Objection, Group> groups = new LinkedHashMap<>();
  private final Group fitting = new Group();
  // By the set of resources that are short, so that a full cluster costs no text for each node.
  private final Map<Long, Objection> shortages = new HashMap<>();
  private List<Map.Entry<Objection, Group>> largestFirst = List.of();
  private @Nullable Closest closest;
  private @Nullable Objection previous;
  private Group previousGroup = fitting;
  private @Nullable Shortage latest;
  private @Nullable Objection toLargeNodes;
  private int total;

  private NodeSurvey(Pod pod, NodeRules rules, boolean whenEmpty) {
    this.pod = pod;
    this.rules = rules;
    this.whenEmpty = whenEmpty;
    resources = pod.footprint().names();
  }

  /** As the nodes will be once their leaving pods are gone, or else with no managed pod on them. */
  public static NodeSurvey of(Pod pod, ClusterState state, boolean whenEmpty) {
    return of(pod, state, FitContext.SOON, whenEmpty, Integer.MAX_VALUE);
  }

  public static NodeSurvey ofEmptyNodes(Pod pod, ClusterState state, FitContext context) {
    return of(pod, state, context, true, Integer.MAX_VALUE);
  }

  /** Whether that survey would find a node that fits. */
  public static boolean findsAny(Pod pod, ClusterState state, boolean whenEmpty) {
    return of(pod, state, FitContext.SOON, whenEmpty, 1).fitting() > 0;
  }

  private static NodeSurvey of(
      Pod pod, ClusterState state, FitContext context, boolean whenEmpty, int mostFitting) {
    state.work().spend(state.topology().nodes().size());
    Fit fit = new Fit(pod, state, context);
    NodeSurvey survey = new NodeSurvey(pod, fit.nodeRules(), whenEmpty);
    List<Scope> scopes = whenEmpty ? List.of() : Within.scopesFor(pod, state.topology());
    Set<Node> home =
        scopes.size() == 1 && pod.options().within() != null ? scopes.get(0).nodes() : null;
    for (Node node : state.topology().nodes()) {
      state.work().spend(1);
      survey.judge(node, fit, home);
      if (survey.fitting() == mostFitting) {
        break;
      }
    }
    survey.sumUp();
    return survey;
  }

  private void judge(Node node, Fit fit, @Nullable Set<Node> home) {
    total++;
    Objection objection = whenEmpty ? rules.objectionTo(node) : fit.objectionTo(node);
    if (objection == null && home != null && !home.contains(node)) {
      objection = new Objection(Misfit.OTHER_DOMAIN, requireNonNull(pod.options().within()));
    }
    if (whenEmpty
        && objection != null
        && pod.footprint().fitsIn(node.roomWhenEmpty())
        && (toLargeNodes == null || Objection.BY_PROGRESS.compare(objection, toLargeNodes) > 0)) {
      toLargeNodes = objection.narrowedTo(node.info());
    }
    double gap = 0;
    if (objection == null && !pod.footprint().fitsIn(roomOn(node, whenEmpty))) {
      boolean tooSmall = !pod.footprint().fitsIn(node.roomWhenEmpty());
      Resources room = roomOn(node, tooSmall);
      Shortage shortage = shortageOf(room, tooSmall);
      objection = shortage.objection();
      gap = shortage.gap();
    }
    if (objection == null && !whenEmpty) {
      objection = fit.neighboursObjectionTo(node);
    }
    Group group = objection == null ? fitting : groupOf(objection.narrowedTo(node.info()));
    group.add(node, gap);
  }

  @SuppressWarnings("ReferenceEquality") // Nodes in a row mostly have the very same objection.
  private Group groupOf(Objection objection) {
    if (objection != previous) {
      previous = objection;
      previousGroup = groups.computeIfAbsent(objection, unused -> new Group());
    }
    return previousGroup;
  }

  private Resources roomOn(Node node, boolean empty) {
    return empty ? node.roomWhenEmpty() : rules.roomOn(node, Horizon.SOON);
  }

  /** Full nodes in a row mostly have the same room. */
  private Shortage shortageOf(Resources room, boolean tooSmall) {
    if (latest == null || latest.tooSmall() != tooSmall || !latest.room().equals(room)) {
      latest = new Shortage(room, tooSmall, shortageIn(room, tooSmall), gapIn(room));
    }
    return latest;
  }

  private Objection shortageIn(Resources room, boolean tooSmall) {
    long key = tooSmall ? 1 : 0;
    for (String resource : resources) {
      key = 3 * key + (pod.footprint().get(resource) > room.get(resource) ? 1 : 0);
    }
    return shortages.computeIfAbsent(
        key,
        unused ->
            new Objection(
                tooSmall ? Misfit.TOO_SMALL : Misfit.NO_ROOM,
                String.join(" and ", pod.footprint().shortfallIn(room).names())));
  }

  private double gapIn(Resources room) {
    double gap = 0;
    for (String resource : resources) {
      double required = (double) pod.footprint().get(resource);
      gap += Math.max(0, 1 - (double) room.get(resource) / required);
    }
    return gap;
  }

  /** How many nodes would take the pod. */
  public int fitting() {
    return fitting.count;
  }

  /** Among the nodes that lack only room; if {@code whenEmpty}, among those that are too small. */
  public @Nullable Closest closest() {
    return closest;
  }

  private void sumUp() {
    largestFirst = new ArrayList<>(groups.entrySet());
    Misfit wanted = whenEmpty ? Misfit.TOO_SMALL : Misfit.NO_ROOM;
    Group nearest = null;
    for (Map.Entry<Objection, Group> cause : largestFirst) {
      Group group = cause.getValue();
      if (cause.getKey().misfit() == wanted && (nearest == null || group.gap < nearest.gap)) {
        nearest = group;
      }
    }
    closest = nearest == null ? null : closestIn(nearest, wanted);
    largestFirst.sort(LARGEST_FIRST);
  }

  private Closest closestIn(Group group, Misfit misfit) {
    Node node = requireNonNull(group.closest);
    Resources room = roomOn(node, misfit == Misfit.TOO_SMALL);
    return new Closest(node.name(), room.atLeastZero(), pod.footprint().shortfallIn(room));
  }

  /** The objection to the nodes that passed the most tests, which is the one to remove first. */
  public Optional<String> lastObjection() {
    return Optional.ofNullable(furthest()).map(Objection::describe);
  }

  /** One that has the {@link #lastObjection}, which there must be. */
  public String nodeOfLastObjection() {
    return requireNonNull(groups.get(furthest())).names.get(0);
  }

  /** For a survey of empty nodes: the like of {@link #lastObjection}, among those large enough. */
  public Optional<String> objectionToLargeNodes() {
    return Optional.ofNullable(toLargeNodes).map(Objection::describe);
  }

  /** How many nodes would do, or lack only room, but for their maintenance. */
  public int closedForMaintenance() {
    return groups.entrySet().stream()
        .filter(cause -> cause.getKey().misfit() == Misfit.MAINTENANCE)
        .mapToInt(cause -> cause.getValue().count)
        .sum();
  }

  private @Nullable Objection furthest() {
    Objection last = null;
    for (Objection objection : groups.keySet()) {
      if (last == null || Objection.BY_PROGRESS.compare(objection, last) > 0) {
        last = objection;
      }
    }
    return last;
  }

  /** Such as "too little cpu free (3 of 5 nodes); cordoned or not ready (2 of 5 nodes)". */
  public String describe() {
    if (total == 0) {
      return "the cluster has no nodes";
    }
    // The nodes that passed the most tests go first, however few: theirs is the cause that decides.
    Objection last = furthest();
    List<Map.Entry<Objection, Group>> causes = new ArrayList<>(largestFirst);
    if (last != null && causes.size() > 1) {
      causes.sort(
          Comparator.comparing(cause -> Objection.BY_PROGRESS.compare(cause.getKey(), last) != 0));
    }
    StringJoiner text = new StringJoiner("; ");
    for (int i = 0; i < Math.min(causes.size(), GROUPS_TOLD); i++) {
      text.add(causes.get(i).getKey().describe() + onNodes(causes.get(i).getValue().count));
    }
    if (causes.size() > GROUPS_TOLD) {
      text.add("other causes" + onNodes(countFrom(causes, GROUPS_TOLD)));
    }
    return text.toString();
  }

  private String onNodes(int count) {
    return " (" + count + " of " + total + (total == 1 ? " node)" : " nodes)");
  }

  private static int countFrom(List<Map.Entry<Objection, Group>> causes, int first) {
    return causes.stream().skip(first).mapToInt(cause -> cause.getValue().count).sum();
  }

  /** One for each cause, the largest first. Their counts add up to the number of nodes. */
  public List<Step> steps() {
    List<Map.Entry<Objection, Group>> causes = largestFirst;
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < Math.min(causes.size(), GROUPS_SHOWN); i++) {
      steps.add(stepOf(causes.get(i).getKey(), causes.get(i).getValue()));
    }
    if (causes.size() > GROUPS_SHOWN) {
      steps.add(
          Step.of(Step.Kind.NODES, "Other", Step.State.REJECTED, "other causes")
              .covering(countFrom(causes, GROUPS_SHOWN), List.of()));
    }
    if (fitting.count > 0) {
      String diagnostic = whenEmpty ? "would take one such pod if empty" : "room for one such pod";
      steps.add(
          Step.of(Step.Kind.NODES, "Fits", Step.State.ACCEPTED, diagnostic)
              .covering(fitting.count, fitting.names));
    }
    return steps;
  }

  private Step stepOf(Objection objection, Group group) {
    Misfit misfit = objection.misfit();
    Step step =
        Step.of(Step.Kind.NODES, misfit.publicName(), Step.State.REJECTED, objection.describe());
    if (misfit != Misfit.NO_ROOM && misfit != Misfit.TOO_SMALL) {
      return step.covering(group.count, group.names);
    }
    // The figures are those of the closest node, which is named first.
    Closest nearest = closestIn(group, misfit);
    List<Figure> figures = new ArrayList<>();
    for (String resource : nearest.lacking().names()) {
      figures.add(Figure.quantity("required", resource, pod.footprint().get(resource)));
      figures.add(Figure.quantity("available", resource, nearest.available().get(resource)));
    }
    List<String> names = new ArrayList<>(group.names);
    names.remove(nearest.node());
    names.add(0, nearest.node());
    return step.withFigures(figures).covering(group.count, names);
  }
}
