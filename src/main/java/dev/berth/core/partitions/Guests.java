package dev.berth.core.partitions;

import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Partition;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Lends idle nodes of lendable partitions to units that cannot start in the default partition. */
public final class Guests implements Feature {

  private final ClusterState state;
  private final QueueTree queues;
  private final Collection<Unit> held;

  /** {@code held} always has the units whose holds may yet be taken back. */
  public Guests(ClusterState state, QueueTree queues, Collection<Unit> held) {
    this.state = state;
    this.queues = queues;
    this.held = held;
  }

  /** A queue's options say whether its pods may be guests. */
  @Override
  public void absorb(News news) {
    if (!news.queues()) {
      return;
    }
    for (Unit unit : held) {
      for (Pod pod : unit.waitingPods()) {
        Node node = pod.node();
        if (node != null && !mayKeep(pod, node)) {
          state.changes().touch(node);
        }
      }
    }
  }

  /** The node may have joined a lendable partition since, where not every unit may be a guest. */
  public boolean mayKeep(Pod pod, Node node) {
    return node.partition().name().equals(pod.account().partition())
        || NodeAgents.isDaemonOn(pod, node)
        || mayInclude(pod.unit());
  }

  /**
   * A guest may lose its room at any moment, which these must not, or which costs others theirs. A
   * list of fallbacks says which partitions will do.
   */
  public boolean mayInclude(Unit unit) {
    return anyLendable()
        && unit.account().isInDefaultPartition()
        && !unit.isDriver()
        && unit.reservation() == null
        && !unit.anyPod(pod -> !pod.assignment().fallbacks().isEmpty())
        && !queues.of(unit.account()).options().pins(unit.evictable());
  }

  /** The partitions in which the unit's maximums have no room for all these pods. */
  public Set<String> fullFor(Unit unit, List<Pod> pods) {
    Resources request = Unit.requestsOf(pods);
    return queues.everywhere(unit.account().name()).stream()
        .map(Queue::account)
        .filter(
            host ->
                !host.isInDefaultPartition()
                    && queues.blocking(host, Account::planned, request) != null)
        .map(Account::partition)
        .collect(Collectors.toSet());
  }

  private boolean anyLendable() {
    Collection<Partition> declared = state.topology().partitions().declared();
    return !declared.isEmpty() && declared.stream().anyMatch(PartitionRules::isLendable);
  }
}
