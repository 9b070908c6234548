package dev.berth.core.history;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.HistoryRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Credit;
import dev.berth.core.queue.PartitionTree;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the queues' credits in step with the past, the policy and the shares. */
public final class Turns implements Feature {
  /** All that the credits rest on. Neither the time nor what runs is among it. */
  private record Basis(
      PastUsage past, HistoryRule rule, long sharesVersion, List<Resources> capacities) {}

  private final ClusterState state;
  private final QueueTree queues;
  private PastUsage past = PastUsage.NONE;
  private @Nullable Basis inForce;

  public Turns(ClusterState state, QueueTree queues) {
    this.state = state;
    this.queues = queues;
  }

  public void setPast(PastUsage latest) {
    past = latest;
    if (applies()) {
      state.changes().wantReview();
    }
  }

  @Override
  public void absorb(News news) {
    if (applies()) {
      List<Resources> capacities =
          queues.partitions().stream().map(PartitionTree::capacity).toList();
      follow(new Basis(past, state.policy().history(), queues.sharesVersion(), capacities));
    } else if (inForce != null) {
      inForce = null;
      queues.setCredits(Map.of(), null);
    }
  }

  private boolean applies() {
    return state.policy().order() == Policy.Order.HISTORY;
  }

  private void follow(Basis basis) {
    if (basis.equals(inForce)) {
      return;
    }
    inForce = basis;
    Map<Queue, Credit> credits = new HashMap<>();
    queues
        .partitions()
        .forEach(tree -> credits.putAll(Credits.of(past, basis.rule().halfLife(), tree)));
    Duration turn = basis.rule().turn();
    queues.setCredits(credits, turn == null ? null : past.asOf().minus(turn));
  }
}
