package dev.berth.core.nodeholds;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.decision.Shortage;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.placement.NewNodeChoice;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeHolds;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.NodeHold;
import dev.berth.core.state.graph.NodeHold.Cause;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds for a gang the nodes that are created while it waits for room. An autoscaler adds none for
 * a member that would fit the last one, so that node must stay empty until the others have come.
 * All of it follows from creation times, and so survives a restart.
 */
public final class NewNodes implements Feature {

  private static final Comparator<Node> BY_AGE =
      Comparator.comparing(NewNodes::createdAt).thenComparing(Node::name);

  /** A gang that is left out has no rank to go by. */
  private static final Comparator<Unit> IN_TURN =
      Comparator.comparingInt(Unit::priority)
          .reversed()
          .thenComparing(NewNodes::oldestWaiting, Pod.BY_AGE);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final ScaleDownGuard scaleDown;
  private final NodeHolds holds;
  private final SearchBudget budget;

  public NewNodes(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      SearchBudgets searches,
      Outbox outbox,
      Book book,
      ScaleDownGuard scaleDown) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.scaleDown = scaleDown;
    holds = state.nodeHolds();
    budget = searches.of(SearchBudget.Stage.NEW_NODES);
  }

  /** The room of a new node must not be given out first. */
  @Override
  public void afterAdmission(News news) {
    if (news.nodes()) {
      update();
    }
  }

  @Override
  public boolean afterReview() {
    update();
    return false;
  }

  @Override
  public void publish() {
    scaleDown.sync(held().stream().map(Node::name).collect(Collectors.toCollection(TreeSet::new)));
  }

  private void update() {
    Map<Node, Unit> holders = new LinkedHashMap<>();
    keepForPlacedGangs(holders);
    List<Unit> gangs = waitingGangs();
    List<Node> young =
        gangs.isEmpty() ? List.of() : nodesWhere(node -> isAhead(endOfHold(createdAt(node))));
    if (!young.isEmpty()) {
      List<Node> all = nodesWhere(node -> true);
      for (Unit gang : gangs) {
        outbox.guarded(gang.workload(), () -> chooseInTurn(gang, young, all, holders));
      }
    }
    held().stream().filter(node -> !holders.containsKey(node)).forEach(holds::release);
    holders.forEach((node, gang) -> holds.hold(gang, node, Cause.ARRIVAL, timers.now()));
  }

  /** Until its pods are bound, a higher unit could take their holds over. */
  private void keepForPlacedGangs(Map<Node, Unit> holders) {
    for (NodeHold hold : holds.all()) {
      Unit gang = hold.holder();
      for (Node node : hold.nodes(Cause.ARRIVAL)) {
        Instant end = endOfHold(createdAt(node));
        if (isAhead(end) && node.heldPods().stream().anyMatch(pod -> gang.equals(pod.unit()))) {
          holders.put(node, gang);
          timers.reviewAt(end);
        }
      }
    }
  }

  private List<Unit> waitingGangs() {
    return Stream.of(book.leftOutUnits(), book.refusedUnits(), book.unplannedUnits())
        .flatMap(Collection::stream)
        .filter(Unit::isGang)
        .distinct()
        .filter(this::lacksOnlyRoom)
        .sorted(IN_TURN)
        .toList();
  }

  private boolean lacksOnlyRoom(Unit gang) {
    List<Pod> pods = gang.unplacedPods();
    return !pods.isEmpty()
        && Shortage.of(book.refusalOf(gang).reason()).mayBeCuredByANewNode()
        && queues.blocking(gang.account(), Account::planned, Unit.requestsOf(pods)) == null;
  }

  /** A gang whose search is put off keeps the nodes that it has. */
  private void chooseInTurn(Unit gang, List<Node> young, List<Node> all, Map<Node, Unit> holders) {
    int before = holders.size();
    boolean chosen =
        budget.run(
            gang,
            () -> {
              choose(gang, young, all, holders);
              return holders.size() > before;
            });
    NodeHold hold = holds.of(gang);
    if (!chosen && hold != null) {
      hold.nodes(Cause.ARRIVAL).stream()
          .filter(young::contains)
          .forEach(node -> holders.putIfAbsent(node, gang));
    }
  }

  private void choose(Unit gang, List<Node> young, List<Node> all, Map<Node, Unit> holders) {
    Instant since = oldestWaiting(gang).info().createdAt();
    if (!createdAt(young.get(young.size() - 1)).isAfter(since)) {
      return;
    }
    NewNodeChoice choice = new NewNodeChoice(state, gang.unplacedPods());
    Predicate<Node> usable = choice.usable();
    Predicate<Node> arrived = node -> createdAt(node).isAfter(since) && usable.test(node);
    List<Node> open =
        young.stream()
            .filter(node -> !holders.containsKey(node) && !drainsForAnother(node, gang))
            .filter(node -> choice.hasRoomOn(node) && arrived.test(node))
            .toList();
    if (open.isEmpty()) {
      return;
    }
    Instant start = startOfLastWindow(all.stream().filter(arrived).toList());
    if (isAhead(endOfHold(start))) {
      choice.among(open).forEach(node -> holders.put(node, gang));
      timers.reviewAt(endOfHold(start));
    }
  }

  /**
   * The first arrival opens a window. After it the gang rests for as long again, so that one that
   * can never start does not delay every new node.
   */
  private Instant startOfLastWindow(List<Node> arrivals) {
    Instant start = createdAt(arrivals.get(0));
    for (Node node : arrivals) {
      if (!createdAt(node).isBefore(endOfHold(endOfHold(start)))) {
        start = createdAt(node);
      }
    }
    return start;
  }

  private static boolean drainsForAnother(Node node, Unit gang) {
    NodeHold hold = node.nodeHold();
    return hold != null && !hold.holder().equals(gang) && hold.causeOf(node) != Cause.ARRIVAL;
  }

  private List<Node> held() {
    return holds.all().stream().flatMap(hold -> hold.nodes(Cause.ARRIVAL).stream()).toList();
  }

  private List<Node> nodesWhere(Predicate<Node> test) {
    return state.topology().nodes().stream().filter(test).sorted(BY_AGE).toList();
  }

  private Instant endOfHold(Instant start) {
    return start.plus(holdFor());
  }

  /** With no time to hold, a node from a clock that runs ahead is not held either. */
  private boolean isAhead(Instant end) {
    return !holdFor().isZero() && end.isAfter(timers.now());
  }

  private Duration holdFor() {
    return state.policy().autoscaling().holdFor();
  }

  private static Pod oldestWaiting(Unit gang) {
    return gang.pods().stream().filter(pod -> !pod.isBound()).findFirst().orElseThrow();
  }

  private static Instant createdAt(Node node) {
    return node.info().createdAt();
  }
}
