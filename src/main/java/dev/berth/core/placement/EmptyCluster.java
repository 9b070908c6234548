package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.devices.PodDevices;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.placement.fit.CardinalityRules;
import dev.berth.core.placement.fit.CardinalityRules.Peer;
import dev.berth.core.placement.fit.CardinalityRules.Role;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.placement.fit.NodeSurvey;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.segments.Lengths;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Signatures;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Whether pods could start if no managed pod were running. */
public final class EmptyCluster {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  /** A search under rules that are costlier would give up before it had proved anything. */
  private static final long MOST_STEPS_FOR_RULES = 100_000;

  private final ClusterState state;
  private final FitContext context;

  public EmptyCluster(ClusterState state, FitContext context) {
    this.state = state;
    this.context = context;
  }

  /** Why they could not, or null if they could. */
  public @Nullable Refusal refusalOf(List<Pod> pods) {
    Collection<List<Pod>> groups = Shape.group(pods, state.index()).values();
    for (List<Pod> group : groups) {
      Pod pod = group.get(0);
      NodeRules rules = new NodeRules(pod, state, context);
      if (state.topology().nodes().stream().noneMatch(rules::allow)) {
        return new Refusal(
            Reason.NO_MATCHING_NODE, NodeSurvey.ofEmptyNodes(pod, state, context).describe());
      }
    }
    Refusal tied = refusalOfSharers(pods);
    if (tied != null) {
      return tied;
    }
    Lengths segments = groups.size() == 1 ? Lengths.of(pods) : null;
    boolean countingSuffices =
        groups.size() == 1
            && !pods.get(0).workload().hasCardinality()
            && (segments == null || segments.isExact());
    String within = pods.get(0).options().within();
    if (scopesFor(within).stream()
        .anyMatch(scope -> takesEach(scope, groups) && (countingSuffices || packs(pods, scope)))) {
      return null;
    }
    String asked = pods.size() == 1 ? "it asks for " : "its " + pods.size() + " pods ask for ";
    return new Refusal(
        Reason.TOO_BIG,
        asked
            + Unit.requestsOf(pods)
            + (within == null ? "" : " within one " + within)
            + limitsOf(pods));
  }

  private @Nullable Refusal refusalOfSharers(List<Pod> pods) {
    Map<ResourceClaim.Id, List<Pod>> byClaim = new LinkedHashMap<>();
    for (Pod pod : pods.size() > 1 ? pods : List.<Pod>of()) {
      Optional.ofNullable(state.devices().of(pod))
          .map(PodDevices::claimThatTiesIt)
          .ifPresent(claim -> byClaim.computeIfAbsent(claim, unused -> new ArrayList<>()).add(pod));
    }
    for (Map.Entry<ResourceClaim.Id, List<Pod>> claim : byClaim.entrySet()) {
      List<Pod> sharers = claim.getValue();
      Resources all = sharers.stream().map(Pod::footprint).reduce(Resources.NONE, Resources::plus);
      NodeRules rules = new NodeRules(sharers.get(0), state, context.asGuest());
      if (state.topology().nodes().stream()
          .noneMatch(node -> all.fitsIn(node.roomWhenEmpty()) && rules.allow(node))) {
        return new Refusal(
            Reason.TOO_BIG,
            "its %d pods that share claim %s ask for %s on one node"
                .formatted(sharers.size(), claim.getKey().name(), Unit.requestsOf(sharers)));
      }
    }
    return null;
  }

  /** Whether the scope takes each group of like pods, though maybe not all together. */
  boolean takesEach(Scope scope, Collection<List<Pod>> groups) {
    return groups.stream()
        .allMatch(group -> copiesIn(scope, group) == group.size() && takesSegments(scope, group));
  }

  private boolean takesSegments(Scope scope, List<Pod> group) {
    Lengths segments = Lengths.of(group);
    return segments == null || segments.mayFit(scope.nodes(), copiesOf(group.get(0)));
  }

  /** The annotations that keep the pods from room that they could otherwise use. */
  private static String limitsOf(List<Pod> pods) {
    Integer most = pods.get(0).options().maxPerNode();
    String rule = WorkloadLimits.ruleOf(pods);
    String segments = Segments.ruleOf(pods);
    return (segments == null ? "" : ", in " + segments)
        + (most == null || most >= pods.size() ? "" : ", with " + Keys.MAX_PER_NODE + "=" + most)
        + (pods.stream().allMatch(pod -> pod.options().excluded().isEmpty())
            ? ""
            : ", outside " + Keys.EXCLUDED)
        + (rule == null ? "" : ", and " + rule);
  }

  /** At most how many of the pods could start, in the best domain if they must share one. */
  public int mostOf(List<Pod> pods) {
    Collection<List<Pod>> groups = Shape.group(pods, state.index()).values();
    return scopesFor(pods.get(0).options().within()).stream()
        .mapToInt(scope -> groups.stream().mapToInt(group -> copiesIn(scope, group)).sum())
        .max()
        .orElse(0);
  }

  private List<Scope> scopesFor(@Nullable String within) {
    state.work().spend(within == null ? 0 : 4L * state.topology().nodes().size());
    return within == null
        ? List.of(Scope.cluster(state.topology()))
        : Within.allDomains(within, state.topology());
  }

  private ToIntFunction<Node> copiesOf(Pod pod) {
    NodeRules rules = new NodeRules(pod, state, context);
    int perNode = excludes(pod, pod) ? 1 : limitOf(pod);
    return node -> rules.allow(node) ? pod.footprint().copiesIn(node.roomWhenEmpty(), perNode) : 0;
  }

  /** How many of these like pods the scope takes. */
  private int copiesIn(Scope scope, List<Pod> group) {
    Pod pod = group.get(0);
    ToIntFunction<Node> copiesOn = copiesOf(pod);
    int missing = group.size();
    for (Iterator<Node> nodes = scope.nodes().iterator(); missing > 0 && nodes.hasNext(); ) {
      missing -= copiesOn.applyAsInt(nodes.next());
    }
    int copies = group.size() - Math.max(0, missing);
    return pod.options().cardinality() == null
        ? copies
        : (int)
            Math.min(copies, new CardinalityRules(pod, List.of(), true).mostIn(scope, copiesOn));
  }

  private static int limitOf(Pod pod) {
    return Objects.requireNonNullElse(pod.options().maxPerNode(), Integer.MAX_VALUE);
  }

  /** Whether the two pods cannot share a node. */
  private boolean excludes(Pod pod, Pod other) {
    return Fit.portsConflict(pod, other)
        || pod.constraints().antiAffinity().stream()
            .anyMatch(
                term ->
                    term.topologyKey().equals(HOSTNAME)
                        && state.index().matches(term.pods(), other));
  }

  private boolean packs(List<Pod> pods, Scope scope) {
    Resources total = scope.roomWhenEmpty(NodeRules.mayOpenClosedNodes(pods, state));
    Members members = new Members(pods);
    Board board = new Board(Node::roomWhenEmpty, members::fitOf, null);
    // A search that gives up has not shown that the gang is too big.
    return Unit.nodeRequestsOf(pods).fitsIn(total)
        && members.mayDivide(scope, board)
        && (CardinalityRules.stepsToPlace(pods) > MOST_STEPS_FOR_RULES
            || state
                .work()
                .unlessDeadEnd(
                    () ->
                        new SearchNotes.Key(
                            true,
                            List.of(Signatures.of(scope.nodes()), context, state.trialSignature())),
                    () ->
                        Backtracking.search(
                                Backtracking.hardestFirst(pods, total),
                                List.copyOf(scope.nodes()),
                                state.index(),
                                board)
                            != Backtracking.Result.IMPOSSIBLE));
  }

  /** The rules of pods that have the cluster to themselves. */
  private final class Members {
    private final List<Pod> pods;
    // Only a gang that is all of its workload has nobody else to meet a lower bound for it.
    private final boolean expectsOthers;
    private final Map<Pod, List<Pod>> runs = new HashMap<>();

    Members(List<Pod> pods) {
      this.pods = pods;
      Segments.runsOf(pods).forEach(run -> run.forEach(pod -> runs.put(pod, run)));
      Pod first = pods.get(0);
      expectsOthers =
          !(first.hasUnit() && first.unit().isGang())
              || first.workload().pods().stream().filter(Pod::isLive).count() > pods.size();
    }

    boolean mayDivide(Scope scope, Board board) {
      Pod pod = pods.get(0);
      return pod.options().cardinality() == null
          || Shape.count(pods, state.index()).size() > 1
          || cardinalityOf(pod, board).mayDivide(pods.size(), scope, copiesOf(pod));
    }

    private CardinalityRules cardinalityOf(Pod pod, Board board) {
      state.work().spend(CardinalityRules.stepsFor(pod));
      List<Peer> peers = new ArrayList<>();
      for (Pod other : pods) {
        if (!other.equals(pod)) {
          Node node = board.nodeOf(other);
          peers.add(new Peer(other, node, node == null ? Role.TO_COME : Role.MEMBER));
        }
      }
      return new CardinalityRules(pod, peers, expectsOthers);
    }

    private Predicate<Node> besideItsSegment(Pod pod, Board board) {
      Segment segment = pod.segment();
      Node mate =
          requireNonNull(runs.get(pod)).stream()
              .map(board::nodeOf)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null);
      return segment == null || mate == null
          ? node -> true
          : node ->
              Objects.equals(node.labelledAt(segment.level()), mate.labelledAt(segment.level()));
    }

    Predicate<Node> fitOf(Pod pod, Board board) {
      NodeRules rules = new NodeRules(pod, state, context);
      Predicate<Node> inSegment = besideItsSegment(pod, board);
      CardinalityRules cardinality =
          pod.workload().hasCardinality() ? cardinalityOf(pod, board) : null;
      return node -> {
        List<Pod> there = board.podsOn(node);
        state.work().spend(4 + 4L * there.size());

        return there.size() < limitOf(pod)
            && there.stream().allMatch(other -> there.size() < limitOf(other))
            && pod.footprint().fitsIn(board.roomOn(node))
            && rules.allow(node)
            && inSegment.test(node)
            && (cardinality == null || cardinality.brokenOn(node) == null)
            && there.stream().noneMatch(other -> excludes(pod, other) || excludes(other, pod));
      };
    }
  }
}
