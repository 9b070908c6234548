package dev.berth.core.eviction;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.placement.Placer;
import dev.berth.core.placement.fit.Census;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.NodeRules;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Within;
import dev.berth.core.placement.order.Tiers;
import dev.berth.core.state.SearchNotes;
import dev.berth.core.state.Signatures;
import dev.berth.core.state.Work;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Level;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.state.graph.Unit;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the victims for one asker, without changing anything. It picks a domain, takes victims in
 * it until the asker fits, gives back each one that the asker can do without on any node, and then
 * checks what is left against the rules from the start.
 */
public final class VictimSearch {
  private static final int DOMAINS_COMPARED = 4;
  private static final int MOST_TRIED_FIRST = 64;

  private final Ask ask;
  private final Limits limits;
  private final Eligibility rules;
  private final Candidates candidates;
  private final Function<Account, Resources> relief;
  // Gangs that were given back, and left behind an extra pod that may not go without them.
  private final Set<Unit> deadEnds = new HashSet<>();
  // Whether victims made room, and then broke a rule once they were counted together.
  private boolean overturned;

  private record Found(Clearance clearance, long racks, Cost cost) {
    static final Comparator<Found> BEST_FIRST =
        Comparator.comparingLong(Found::racks).thenComparing(Found::cost);
  }

  private VictimSearch(Ask ask, Limits limits, Function<Account, Resources> relief) {
    this.ask = ask;
    this.limits = limits;
    this.relief = relief;
    rules = new Eligibility(ask, limits, relief);
    candidates = new Candidates(ask, limits, rules);
  }

  /** Null if no set of victims that the rules allow makes room. */
  public static @Nullable Clearance find(Ask ask, Limits limits) {
    VictimSearch search = new VictimSearch(ask, limits, account -> Resources.NONE);
    Clearance clearance = search.run();
    if (clearance != null || !limits.evicts() || !search.rules.askerBorrows()) {
      return clearance;
    }
    Set<Unit> relievers = search.allCandidates();
    // Evicting its own pods may keep the queue within its guarantee, and so free of minRuntime.
    if (ask.unit().isEntitled() || ask.obstacles().nextMaturity() != null) {
      VictimSearch inOwnQueue = new VictimSearch(ask, limits.inOwnQueue(), Account::usage);
      clearance = inOwnQueue.run();
      if (clearance != null) {
        return clearance;
      }
      relievers.addAll(inOwnQueue.allCandidates());
    }
    return search.runWithRelief(relievers);
  }

  private Set<Unit> allCandidates() {
    Set<Unit> all = new LinkedHashSet<>();
    int index = 0;
    for (Unit unit = candidates.unit(index); unit != null; unit = candidates.unit(++index)) {
      all.add(unit);
    }
    return all;
  }

  /**
   * Victims under the asker's own queues lower their excess, which can make others fair victims.
   */
  private @Nullable Clearance runWithRelief(Set<Unit> relievers) {
    Map<Account, Resources> most = new HashMap<>();
    for (Unit unit : relievers) {
      for (Account level = ask.unit().account(); level != null; level = level.parent()) {
        if (level.contains(unit.account()) && unit.isRunning()) {
          most.merge(level, unit.request(), Resources::plus);
        }
      }
    }
    return most.isEmpty()
        ? null
        : new VictimSearch(ask, limits, account -> most.getOrDefault(account, Resources.NONE))
            .run();
  }

  /** Null unless the rules allow just these victims, with which the asker fits on these nodes. */
  public static @Nullable Clearance confirm(Ask ask, Set<Unit> victims, Map<Pod, Node> nodes) {
    Found found =
        new VictimSearch(
                ask,
                Limits.only(victims).with(BudgetWaiver.earnedBy(ask.unit())),
                account -> Resources.NONE)
            .checked(lowestFirst(victims), nodes);
    return found == null ? null : found.clearance();
  }

  private @Nullable Clearance run() {
    if (candidates.unit(0) == null) {
      return null;
    }
    List<Scope> domains = Within.scopesFor(ask.pods().get(0), ask.state().topology());
    int refusals = ask.obstacles().refusals();
    Found found = null;
    List<Level> levels =
        ask.pods().size() > 1 ? Tiers.aboveHost(ask.pods().get(0), ask.state()) : List.of();
    for (int depth = levels.size(); found == null && depth > 0; depth--) {
      found = best(Tiers.split(domains, levels.subList(0, depth)));
    }
    if (found == null) {
      found = best(domains);
    }
    // Victims for a gang's first pods may have used up a budget, or an excess, on the wrong node.
    boolean maybeMisspent = ask.pods().size() > 1 && ask.obstacles().refusals() > refusals;
    if (found == null
        && (maybeMisspent || !new Census(ask.pods(), ask.state(), ask.context()).isExact())) {
      found = attempt(RoomMaker::clearEverything);
    }
    if (found == null && maybeMisspent) {
      found = best(singleNodesOf(domains));
    }
    if (found == null
        && (overturned || ask.obstacles().refusals() > refusals)
        && candidates.unit(MOST_TRIED_FIRST) == null) {
      found = withEachFirst(domains);
      found = found != null ? found : withEachPair();
    }
    if (found == null && !limits.except().containsAll(deadEnds)) {
      return new VictimSearch(ask, limits.without(deadEnds), relief).run();
    }
    return found == null ? null : found.clearance();
  }

  /** Low victims may have used up a budget, or an excess, that a more useful one needed. */
  private @Nullable Found withEachFirst(List<Scope> domains) {
    int index = 0;
    for (Unit unit = candidates.unit(index); unit != null; unit = candidates.unit(++index)) {
      Unit first = unit;
      for (Scope scope : domains) {
        Found found =
            first.anyPod(pod -> pod.node() != null && scope.nodes().contains(pod.node()))
                ? attempt(
                    maker ->
                        maker.startWith(first)
                            && maker.relieveMaximum()
                            && maker.clearNodeByNode(scope))
                : null;
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  /** The second victim may be the last that is fair, and the cheapest is not always enough. */
  private @Nullable Found withEachPair() {
    List<Unit> all = List.copyOf(allCandidates());
    for (int i = 0; i < all.size(); i++) {
      Unit first = all.get(i);
      for (Unit second : all.subList(i + 1, all.size())) {
        Found found = attempt(maker -> maker.clearJust(first, second));
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  private static List<Scope> singleNodesOf(List<Scope> domains) {
    return domains.stream()
        .flatMap(domain -> domain.nodes().stream())
        .map(node -> Scope.of(List.of(node)))
        .toList();
  }

  /**
   * Compares the first few scopes that can be cleared, those with the lowest-ranked units first.
   */
  private @Nullable Found best(List<Scope> scopes) {
    Resources request = Unit.nodeRequestsOf(ask.pods());
    boolean closedToo = NodeRules.mayOpenClosedNodes(ask.pods(), ask.state());
    return (scopes.size() == 1 ? scopes.stream() : byLowestCandidate(scopes))
        .filter(scope -> scopes.size() == 1 || request.fitsIn(scope.roomWhenEmpty(closedToo)))
        .map(this::clear)
        .filter(Objects::nonNull)
        .limit(DOMAINS_COMPARED)
        .min(Found.BEST_FIRST)
        .orElse(null);
  }

  /** A scope where a budget or fairness was in the way is tried again, to note that again. */
  private @Nullable Found clear(Scope scope) {
    Work work = ask.state().work();
    SearchNotes.Key key =
        new SearchNotes.Key(
            false,
            List.of(
                Signatures.of(scope.nodes()),
                limits,
                rules.askerBorrows(),
                ask.context(),
                ask.state().trialSignature()));
    if (work.isDeadEnd(key)) {
      return null;
    }
    long start = work.done();
    int refusals = ask.obstacles().refusals();
    Found found = attempt(maker -> maker.relieveMaximum() && maker.clearNodeByNode(scope));
    if (found == null
        && !overturned
        && deadEnds.isEmpty()
        && ask.obstacles().refusals() == refusals) {
      work.noteDeadEnd(key, start);
    }
    return found;
  }

  private Stream<Scope> byLowestCandidate(List<Scope> scopes) {
    Map<Node, Scope> scopeOf = new HashMap<>();
    ask.state().work().spend(8L * ask.state().topology().nodes().size());
    scopes.forEach(scope -> scope.nodes().forEach(node -> scopeOf.put(node, scope)));
    Stream<Node> withCandidates =
        IntStream.iterate(0, index -> candidates.site(index) != null, index -> index + 1)
            .mapToObj(index -> requireNonNull(candidates.site(index)).node());
    // Where only a maximum is in the way, the room may be in a scope with no candidate.
    Stream<Node> others =
        ask.blockingQueue() == null
            ? Stream.of()
            : scopes.stream().flatMap(scope -> scope.nodes().stream().limit(1));
    Set<Scope> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Stream.concat(
            Stream.concat(ask.unit().workload().nodes().stream(), withCandidates), others)
        .map(scopeOf::get)
        .filter(scope -> scope != null && seen.add(scope));
  }

  private @Nullable Found attempt(Predicate<RoomMaker> strategy) {
    ask.state().work().spend(16);
    List<Unit> units;
    Map<Pod, Node> nodes;
    try (Trial trial = ask.state().ledger().trial()) {
      VictimSet victims = new VictimSet(ask, limits, rules, trial, deadEnds::add);
      if (!strategy.test(new RoomMaker(ask, candidates, trial, victims))) {
        return null;
      }
      Map<Pod, Node> cleared = Placer.nodesOf(ask.pods());
      ask.pods().forEach(pod -> trial.setHold(pod, null));
      int before = victims.units().size();
      giveBackWhatIsNotNeeded(victims);
      units = victims.units();
      nodes = ask.placer().place(ask.pods(), ask.context());
      // The placer's search is bounded, so it can miss the very placement that was just found.
      nodes = nodes == null && units.size() == before && attaches(cleared, trial) ? cleared : nodes;
    }
    Found found = nodes == null ? null : checked(units, nodes);
    overturned |= nodes != null && found == null;
    return found;
  }

  /** On a node that is over its limit, a pod may have fitted by sharing a later victim's volume. */
  private boolean attaches(Map<Pod, Node> nodes, Trial trial) {
    List<Pod> pods = ask.pods().stream().filter(pod -> pod.constraints().hasVolumes()).toList();
    pods.forEach(pod -> trial.hold(pod, requireNonNull(nodes.get(pod))));
    return pods.stream()
        .noneMatch(
            pod ->
                new Fit(pod, ask.state(), ask.context())
                    .lacksAttachmentsOn(requireNonNull(pod.node())));
  }

  private void giveBackWhatIsNotNeeded(VictimSet victims) {
    Census census = new Census(ask.pods(), ask.state(), ask.context());
    Census.Tally tally = census.tally(Scope.cluster(ask.state().topology()));
    boolean countSuffices = census.isExact() && ask.pods().get(0).options().within() == null;
    victims.trim(
        victims.units(),
        () ->
            tally.isEnough()
                && ask.blockingQueue() == null
                && (countSuffices || ask.placer().place(ask.pods(), ask.context()) != null),
        tally::recount);
  }

  private static List<Unit> lowestFirst(Collection<Unit> units) {
    return units.stream().sorted(Comparator.comparingInt(Unit::rank).reversed()).toList();
  }

  /** Whether the units may go in this order, and {@code afterwards} holds once they have. */
  private boolean mayGoInOrder(
      List<Unit> units, Eligibility finalRules, BooleanSupplier afterwards) {
    try (Trial trial = ask.state().ledger().trial()) {
      return new VictimSet(ask, limits, finalRules, trial, deadEnds::add).takeAll(units)
          && afterwards.getAsBoolean();
    }
  }

  /** Sparing a victim of the asker's own queue can make the eviction of the others unfair. */
  private @Nullable Found checked(List<Unit> units, Map<Pod, Node> nodes) {
    Function<Account, Resources> relief =
        account ->
            Unit.requestsOf(
                units.stream()
                    .filter(unit -> account.contains(unit.account()))
                    .flatMap(unit -> unit.pods().stream())
                    .filter(pod -> pod.node() != null)
                    .toList());
    Eligibility finalRules = new Eligibility(ask, limits, relief);
    if (!mayGoInOrder(units, finalRules, () -> ask.blockingQueue() == null)) {
      return null;
    }
    Map<Boolean, List<Unit>> running =
        units.stream().collect(Collectors.partitioningBy(unit -> unit.anyPod(Pod::isBound)));
    List<Unit> victims = lowestFirst(requireNonNull(running.get(true)));
    // Fairness depends on the order, and the search may have taken them in a more lenient one.
    if (finalRules.askerBorrows() && !mayGoInOrder(victims, finalRules, () -> true)) {
      return null;
    }
    // A budget that allows the eviction now counts too, or its owner could close it at the last
    // moment.
    BudgetWaiver earned = finalRules.askerBorrows() ? null : BudgetWaiver.earnedBy(ask.unit());
    Set<Unit> overdue = earned == null ? Set.of() : Set.copyOf(earned.guardedAmong(victims, ask));
    Clearance clearance =
        new Clearance(
            nodes,
            victims,
            requireNonNull(running.get(false)),
            finalRules.askerBorrows(),
            Map.of(),
            overdue);
    long racks =
        Stream.concat(
                nodes.values().stream().map(Node::rack), ask.unit().workload().racks().stream())
            .distinct()
            .count();
    return new Found(clearance, ask.pods().size() == 1 ? 0 : racks, Cost.of(units, ask));
  }
}
