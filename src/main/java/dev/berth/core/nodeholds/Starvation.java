package dev.berth.core.nodeholds;

import static dev.berth.core.state.graph.NodeHold.Cause.STARVATION;
import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Shortage;
import dev.berth.core.evict.Marks;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.model.policy.StarvationRule;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds nodes, as they drain, for the units that lower-ranked work keeps overtaking. */
public final class Starvation implements Feature {

  /** Each hold is looked at whenever a unit is planned. */
  private static final int MOST_HOLDERS = 32;

  private static final int MOST_SHAPES_EXAMINED = 64;
  private static final int MOST_FUTILE_SEARCHES = 8;

  /**
   * Nodes that do not drain are chosen afresh after this long, and then whenever the hold's age has
   * doubled. So it outlasts any pod that ends at all.
   */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** A search reads every pod, so in a large cluster there is a pause after those of one review. */
  private static final Duration BETWEEN_COSTLY_SEARCHES = Duration.ofSeconds(5);

  private final ClusterState state;
  private final Ranking ranking;
  private final Placer placer;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Evictions evictions;
  private final Backfill backfill;
  private final Marks marks;
  private final NodeHolds nodeHolds;
  private final SearchBudget budget;
  private final Runnable onNextChoice = this::reviewIfAChoiceIsDue;
  private Instant nextSearch = Instant.MIN;

  public Starvation(
      ClusterState state,
      Ranking ranking,
      Placer placer,
      Timers timers,
      SearchBudgets searches,
      Outbox outbox,
      Book book,
      Evictions evictions,
      Backfill backfill,
      Marks marks) {
    this.state = state;
    this.ranking = ranking;
    this.placer = placer;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.evictions = evictions;
    this.backfill = backfill;
    this.marks = marks;
    nodeHolds = state.nodeHolds();

    budget = searches.of(SearchBudget.Stage.NODE_HOLDS);
  }

  /** When the last of its waiting pods was created. */
  private static Instant waitingSince(Unit unit) {
    Instant since = Instant.EPOCH;
    for (Pod pod : unit.pods()) {
      if (pod.isWaiting() && pod.info().createdAt().isAfter(since)) {
        since = pod.info().createdAt();
      }
    }
    return since;
  }

  public static Instant starvesAt(Unit unit, Policy policy) {
    return waitingSince(unit).plus(policy.starvation().after());
  }

  /** Finds the backfill that has overrun. */
  @Override
  public void inReview() {
    for (NodeHold hold : nodeHolds.all()) {
      if (hold.nodes(STARVATION).isEmpty()) {
        // A higher unit may have taken over the nodes on which it had found some.
        hold.setOverruns(Set.of());
      } else {
        backfill.findOverruns(hold);
      }
    }
  }

  /** Gives, moves and ends holds. */
  @Override
  public boolean keepRoom(Runnable pause) {
    boolean anyBefore = !nodeHolds.isEmpty();
    update(pause);
    return (anyBefore || !nodeHolds.isEmpty()) && state.changes().isRoomFreed();
  }

  private void update(Runnable pause) {
    List<Unit> starving = starvingUnits();
    for (NodeHold hold : List.copyOf(nodeHolds.all())) {
      if (!isPlaced(hold.holder()) && !starving.contains(hold.holder())) {
        release(hold.holder());
      }
    }
    Overtakers overtakers =
        starving.isEmpty()
            ? null
            : new Overtakers(
                ranking,
                timers,
                starving.stream().mapToInt(Unit::rank).min().orElseThrow(),
                starving.stream()
                    .map(Starvation::waitingSince)
                    .min(Comparator.naturalOrder())
                    .orElseThrow());
    if (overtakers == null
        || (overtakers.isEmpty()
            && nodeHolds.isEmpty()
            && starving.stream().allMatch(unit -> unit.limitHold() == null))) {
      nodeHolds.setBeyondBound(Map.of());
      return;
    }
    starving.sort(Comparator.comparingInt(Unit::rank));
    new Walk(overtakers).run(starving, pause);
  }

  private static boolean isPlaced(Unit unit) {
    return !unit.anyPod(pod -> pod.node() == null);
  }

  /** A holder whose search is not over is not known to have stopped starving. */
  private boolean waitsForRoom(Unit unit) {
    Reason reason = book.refusalOf(unit).reason();
    return Shortage.of(reason).isCuredByDraining()
        || (reason == Reason.SEARCHING && !heldNodesOf(unit).isEmpty());
  }

  private List<Unit> starvingUnits() {
    Policy policy = state.policy();
    List<Unit> starving = new ArrayList<>();
    if (policy.starvation().maxHeldPercent() == 0) {
      return starving;
    }
    Instant now = timers.now();
    Instant next = Instant.MAX;
    for (Unit unit : book.refusedUnits()) {
      if (unit.rank() != Unit.UNRANKED && !unit.isStandIn() && waitsForRoom(unit)) {
        Instant at = starvesAt(unit, policy);
        if (!at.isAfter(now) || !heldNodesOf(unit).isEmpty()) {
          starving.add(unit);
        } else if (at.isBefore(next)) {
          next = at;
        }
      }
    }
    if (!next.equals(Instant.MAX)) {
      timers.reviewAt(next);
    }
    return starving;
  }

  /**
   * The nodes of askers whose victims have had notice, and those that pods are to be moved to. A
   * new hold there would call the eviction off, which can end that hold in turn, so that the two
   * alternate for ever.
   */
  private Set<Node> nodesUnderNotice() {
    Set<Node> nodes = new HashSet<>();
    for (Unit asker : book.askers()) {
      evictions.announcedVictimsOf(asker).stream()
          .map(Pod::destination)
          .filter(Objects::nonNull)
          .forEach(nodes::add);
      if (evictions.announcedVictimsOf(asker).stream().anyMatch(pod -> marks.of(pod) != null)) {
        asker.waitingPods().stream().map(Pod::node).filter(Objects::nonNull).forEach(nodes::add);
      }
    }
    return nodes;
  }

  private List<Node> heldNodesOf(Unit unit) {
    NodeHold hold = nodeHolds.of(unit);
    return hold == null ? List.of() : hold.nodes(STARVATION);
  }

  private void release(Unit unit) {
    NodeHold hold = nodeHolds.of(unit);
    if (hold != null) {
      hold.setNeededAt(null);
      hold.setOverruns(Set.of());
      nodeHolds.release(unit, STARVATION);
    }
  }

  /** A review may choose again. If each outdated time led to a review too, they would multiply. */
  private void reviewIfAChoiceIsDue() {
    if (nodeHolds.all().stream()
        .map(NodeHold::nextChoice)
        .anyMatch(time -> time != null && !time.isAfter(timers.now()))) {
      state.changes().wantReview();
    }
  }

  /**
   * One walk over the starving units, the highest first, so that the bound goes to them in turn.
   */
  private final class Walk {
    private final Overtakers overtakers;
    private final HeldShare share = new HeldShare(state);
    private final boolean maySearch = !timers.now().isBefore(nextSearch);
    private final Set<Map<Shape, Integer>> inVain = new HashSet<>();
    private final Map<Unit, Integer> beyondBound = new HashMap<>();
    private final Set<Node> underNotice = nodesUnderNotice();
    private final Map<Node, Draining.Outlook> outlooks = new HashMap<>();
    private final List<Node> taken = new ArrayList<>();
    private int holders;
    private int futileSearches;

    Walk(Overtakers overtakers) {
      this.overtakers = overtakers;
    }

    void run(List<Unit> starving, Runnable pause) {
      for (NodeHold hold : nodeHolds.all()) {
        if (isPlaced(hold.holder())) {
          share.add(hold.nodes(STARVATION));
        }
      }
      Set<Unit> formerHolders = new HashSet<>();
      starving.stream().filter(unit -> !heldNodesOf(unit).isEmpty()).forEach(formerHolders::add);
      for (Unit unit : starving) {
        boolean held = formerHolders.contains(unit);
        if (holders == MOST_HOLDERS) {
          release(unit);
        } else if (held || unit.limitHold() != null || mayLookForMore()) {
          pause.run();
          if (!outbox.guarded(unit.workload(), () -> serveInTurn(unit, held))) {
            release(unit);
          }
        }
      }
      if (maySearch) {
        nodeHolds.setBeyondBound(beyondBound);
      } else {
        timers.reviewAt(nextSearch);
      }
    }

    private boolean mayLookForMore() {
      return maySearch
          && !overtakers.isEmpty()
          && inVain.size() < MOST_SHAPES_EXAMINED
          && futileSearches < MOST_FUTILE_SEARCHES;
    }

    /** A unit whose search is put off keeps the nodes that it has. */
    private void serveInTurn(Unit unit, boolean held) {
      if (!budget.run(unit, () -> serve(unit, held)) && !heldNodesOf(unit).isEmpty()) {
        count(heldNodesOf(unit));
      }
    }

    private void count(List<Node> nodes) {
      share.add(nodes);
      taken.addAll(nodes);
      holders++;
    }

    private boolean serve(Unit unit, boolean held) {
      if (!held && inVain.contains(shapesOf(unit))) {
        return false;
      }
      Draining draining = new Draining(state, placer, timers, backfill, unit, outlooks);
      NodeHold hold = nodeHolds.of(unit);
      Map<Pod, Node> kept = held && hold != null ? draining.on(hold.nodes()) : null;
      if (kept != null && hold != null && !isOutOfPatience(hold) && keep(unit, draining, kept)) {
        return true;
      }
      Map<Pod, Node> fresh = held || isOvertaken(unit) ? search(unit, draining) : null;
      if ((fresh != null && keep(unit, draining, fresh))
          || (kept != null && keep(unit, draining, kept))) {
        NodeHold chosen = requireNonNull(nodeHolds.of(unit));
        Duration age = Duration.between(chosen.since(), timers.now());
        Instant next = timers.now().plus(age.compareTo(PATIENCE) > 0 ? age : PATIENCE);
        chosen.setNextChoice(next);
        timers.onceAt(next, onNextChoice);
        return true;
      }
      inVain.add(shapesOf(unit));
      release(unit);
      return false;
    }

    private Map<Shape, Integer> shapesOf(Unit unit) {
      return Shape.count(unit.unplacedPods(), state.index());
    }

    private List<Pod> oneOfEachShape(Unit unit) {
      return Shape.group(unit.unplacedPods(), state.index()).values().stream()
          .map(group -> group.get(0))
          .toList();
    }

    /** A unit that has waited for room under a limit is about to be. */
    private boolean isOvertaken(Unit unit) {
      Instant since = waitingSince(unit);
      return unit.limitHold() != null
          || oneOfEachShape(unit).stream()
              .anyMatch(pod -> overtakers.haveTakenFrom(pod, fitOf(pod), since));
    }

    /** A unit is first in rank for its nodes if none that it could use is held for another. */
    private boolean hasRivalAhead(Unit unit) {
      return oneOfEachShape(unit).stream()
          .map(this::fitOf)
          .anyMatch(fit -> taken.stream().anyMatch(fit::suits));
    }

    private Fit fitOf(Pod pod) {
      return new Fit(pod, state, FitContext.SOON);
    }

    private boolean isOutOfPatience(NodeHold hold) {
      Instant next = hold.nextChoice();
      if (next == null || !timers.now().isBefore(next)) {
        return true;
      }
      timers.onceAt(next, onNextChoice);
      return false;
    }

    private @Nullable Map<Pod, Node> search(Unit unit, Draining draining) {
      if (ranking.isCostly()) {
        nextSearch = timers.now().plus(BETWEEN_COSTLY_SEARCHES);
      }
      Map<Pod, Node> found =
          draining.soonest(oneOfEachShape(unit).stream().map(this::fitOf).toList(), underNotice);
      futileSearches += found == null ? 1 : 0;
      return found;
    }

    /** Makes the placement's nodes the unit's hold, unless they would pass the bound. */
    private boolean keep(Unit unit, Draining draining, Map<Pod, Node> placement) {
      NodeHold before = nodeHolds.of(unit);
      List<Node> nodes =
          placement.values().stream()
              .distinct()
              .filter(node -> before == null || before.causeOf(node) != NodeHold.Cause.ARRIVAL)
              .toList();
      if (nodes.isEmpty()) {
        return false;
      }
      int percent = share.percentWith(nodes, Unit.nodeRequestsOf(unit.unplacedPods()));
      StarvationRule rule = state.policy().starvation();
      if (percent > rule.maxHeldPercent() && (rule.boundsTheFirst() || hasRivalAhead(unit))) {
        beyondBound.put(unit, percent);
        futileSearches++;
        return false;
      }
      beyondBound.remove(unit);
      count(nodes);
      Set<Node> former = new HashSet<>(heldNodesOf(unit));
      List<Node> added = new ArrayList<>(nodes);
      added.removeIf(former::remove);
      added.forEach(node -> nodeHolds.hold(unit, node, STARVATION, timers.now()));
      former.forEach(nodeHolds::release);
      NodeHold hold = requireNonNull(nodeHolds.of(unit));
      if (!added.isEmpty()) {
        added.forEach(node -> takeBackHoldsOn(node, hold));
        hold.setNeededAt(null);
        backfill.findOverruns(hold);
      }
      backfill.updateNeed(hold, draining, placement);
      return true;
    }

    /** After a restart, this keeps the nodes that had drained from the first pods in line. */
    private void takeBackHoldsOn(Node node, NodeHold hold) {
      node.heldPods().stream()
          .map(Pod::unit)
          .distinct()
          .filter(unit -> !HeldNodeAccess.outranks(unit, hold) && unit.hasOnlyHolds())
          .toList()
          .forEach(book::replan);
    }
  }
}
