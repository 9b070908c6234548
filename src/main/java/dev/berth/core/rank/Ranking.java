package dev.berth.core.rank;

import static java.util.Objects.requireNonNull;

import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Ranks all units. The rank never depends on which of them are running, and a unit evicts only
 * units below it: that is why evictions come to an end.
 */
public final class Ranking {
  private static final int MOST_PODS_RANKED_AT_ONCE = 5_000;
  private static final int STEPS_BETWEEN_PAUSES = 128;

  private final ClusterState state;
  private final QueueTree queues;
  private final Map<Account, QueueOrder<Unit>> orders = new HashMap<>();
  private final Map<Account, Integer> lowestRunning = new HashMap<>();
  private List<Unit> ranked = new ArrayList<>();
  // The next rank is built in it, as allocating so long a list keeps a verb waiting for 1 ms.
  private List<Unit> spare = new ArrayList<>();
  private int queuesWithBorrowers;
  private int steps;
  private List<RankBasis> bases = List.of();

  public Ranking(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  /** Highest first, as of the last refresh, and good until the next. */
  public List<Unit> units() {
    return ranked;
  }

  /** Whether there are so many units that the rank should be computed only now and then. */
  public boolean isCostly() {
    return state.pods().size() > MOST_PODS_RANKED_AT_ONCE;
  }

  /** Brings the rank up to date, at no cost if it is. {@code pause} may change holds alone. */
  public void refresh(Runnable pause) {
    List<RankBasis> current = RankBasis.of(state, queues);
    if (bases.isEmpty() || bases.get(0).sharesVersion() != queues.sharesVersion()) {
      orders.clear();
    }
    lowestRunning.clear();
    boolean changed = !current.equals(bases);
    Runnable step =
        () -> {
          if (++steps % STEPS_BETWEEN_PAUSES == 0) {
            pause.run();
          }
        };
    for (Queue queue : queues.everywhere()) {
      step.run();
      QueueOrder<Unit> order = orders.get(queue.account());
      if (order == null || !order.isCurrentFor(queue)) {
        bases = List.of();
        orders.put(queue.account(), QueueOrder.of(queue, queue.account().units(), step));
        changed = true;
      }
    }
    if (changed) {
      interleave(current, pause);
    }
    bases = current;
  }

  private void interleave(List<RankBasis> current, Runnable pause) {
    Map<Queue, QueueOrder<Unit>> lanes = new LinkedHashMap<>();
    queues.everywhere().forEach(queue -> lanes.put(queue, orderOf(queue.account())));
    pause.run();
    List<Unit> all = spare;
    all.clear();
    for (RankBasis basis : current) {
      basis.interleave(
          lanes,
          pause,
          (unit, score) -> {
            unit.setRank(all.size());
            all.add(unit);
          });
    }
    spare = ranked;
    spare.clear();
    ranked = all;
    queuesWithBorrowers =
        (int) lanes.values().stream().filter(order -> !order.rest().isEmpty()).count();
  }

  /** A quick test that is true when the asker can have no victim at all. */
  public boolean rulesOutVictimsFor(Unit asker) {
    QueueOrder<Unit> own = orderOf(asker.account());
    return asker.account().isInDefaultPartition()
        && !own.namesReservations()
        && own.lowestPriority() >= asker.priority()
        && queuesWithBorrowers == (own.rest().isEmpty() ? 0 : 1);
  }

  /** Whether the unit, once evicted, could itself evict a unit of its own queue. */
  public boolean outranksRunningPeers(Unit unit) {
    return unit.priority()
        > lowestRunning.computeIfAbsent(
            unit.account(), account -> orderOf(account).lowestRunningPriority());
  }

  private QueueOrder<Unit> orderOf(Account account) {
    return requireNonNull(orders.get(account), "the rank is out of date");
  }
}
