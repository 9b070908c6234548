package dev.berth.core.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import dev.berth.core.book.Book;
import dev.berth.core.book.BorrowingBlocks;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.QueueReports;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.view.PlacementFigures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The plan's figures, for people and checks to read. It changes nothing. */
public final class PlanReports {

  private final ClusterState state;
  private final QueueTree queues;
  private final Book book;
  private final Holds holds;
  private final BorrowingBlocks borrowing;

  public PlanReports(
      ClusterState state, QueueTree queues, Book book, Holds holds, BorrowingBlocks borrowing) {
    this.state = state;
    this.queues = queues;
    this.book = book;
    this.holds = holds;
    this.borrowing = borrowing;
  }

  public List<QueueReport> queueReports(String partition) {
    return new QueueReports(queues, borrowing::isBlocked, entitledWaitingPods()).in(partition);
  }

  /** Those of each declared partition, in name order. */
  public SortedMap<String, List<QueueReport>> queueReportsByPartition() {
    SortedMap<String, List<QueueReport>> reports = new TreeMap<>();
    queues.partitions().stream()
        .map(PartitionTree::partition)
        .filter(name -> !name.equals(PartitionSpec.DEFAULT))
        .forEach(name -> reports.put(name, queueReports(name)));
    return reports;
  }

  /** The partition of each waiting pod that is ranked outside the one it asks for, by UID. */
  public Map<String, String> rankedElsewhere() {
    Map<String, String> partitions = new TreeMap<>();
    for (Pod pod : state.pods()) {
      if (pod.isWaiting()
          && !pod.account().partition().equals(pod.assignment().account().partition())) {
        partitions.put(pod.ref().uid(), pod.account().partition());
      }
    }
    return partitions;
  }

  public PlacementFigures placementFigures() {

    return PlacementFigures.of(
        state,
        Stream.concat(book.refusedUnits().stream(), book.leftOutUnits().stream())
            .filter(unit -> !unit.isStandIn()));
  }

  /** The plan as of the last pass. */
  public PlanSnapshot snapshot() {
    Map<String, PlanSnapshot.HoldView> held = new TreeMap<>();
    Map<String, Refusal> waits = new TreeMap<>();
    Set<String> gangMembers = new TreeSet<>();
    Set<String> victims = new TreeSet<>();
    Map<String, String> askers = new TreeMap<>();
    for (Pod pod : state.pods()) {
      if (pod.ref().isStandIn()) {
        continue;
      }
      String uid = pod.ref().uid();
      Hold hold = pod.hold();
      if (hold != null) {
        held.put(
            uid,
            new PlanSnapshot.HoldView(
                hold.node().name(),
                pod.hasReached(Hold.Stage.CLEARED),
                pod.hasReached(Hold.Stage.PASSED)));
      }
      Refusal refusal = pod.isWaiting() ? book.refusalOf(pod) : null;
      if (refusal != null) {
        waits.put(uid, refusal);
      }
      if (pod.isWaiting() && pod.hasUnit() && pod.unit().isGang()) {
        gangMembers.add(uid);
      }
      if (pod.isVictim() && pod.isStaying()) {
        victims.add(uid);
        Optional.ofNullable(pod.asker()).ifPresent(asker -> askers.put(uid, asker.toString()));
      }
    }
    return new PlanSnapshot(
        held,
        waits,
        gangMembers,
        victims,
        askers,
        state.nodeUsage(),
        queueReports(PartitionSpec.DEFAULT),
        PlanSnapshot.HeldNode.byName(state.nodeHolds()),
        queueReportsByPartition(),
        state.ledger().moving().stream()
            .map(pod -> new PlanSnapshot.Move(pod.info(), requireNonNull(pod.destination()).name()))
            .toList());
  }

  /** For each queue, its entitled pods that may not start. */
  private Map<Account, Integer> entitledWaitingPods() {
    return Stream.concat(book.refusedUnits().stream(), holds.uncleared().stream())
        .filter(Unit::isEntitled)
        .filter(unit -> !unit.isStandIn() && !holds.isEarly(unit))
        .filter(unit -> !isAtItsOwnLimit(unit))
        .distinct()
        .collect(groupingBy(Unit::account, summingInt(unit -> unit.waitingPods().size())));
  }

  private boolean isAtItsOwnLimit(Unit unit) {
    Reason reason = book.refusalOf(unit).reason();
    return reason == Reason.RUNNING_LIMIT
        || reason == Reason.USER_LIMIT
        || reason == Reason.LIMIT_HELD
        || reason == Reason.DRIVER_LEAVING;
  }
}
