package dev.berth.core.intake;

import dev.berth.core.pacing.Timers;
import dev.berth.core.partitions.Selections;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.Map;

/** Follows a change of nodes through to the pods whose selectors choose their partition. */
public final class SelectorChanges implements Feature {
  private static final int SPARE_SELECTIONS = 1_024;

  private final ClusterState state;
  private final Selections selections;
  private final Timers timers;

  public SelectorChanges(ClusterState state, Selections selections, Timers timers) {
    this.state = state;
    this.selections = selections;
    this.timers = timers;
  }

  @Override
  public void absorb(News news) {
    boolean forgot = selections.forgetAbove(2 * state.pods().size() + SPARE_SELECTIONS);
    boolean changed = news.nodes() && selections.follow(state.topology());
    if (!forgot && !changed) {
      return;
    }
    Map<Pod, Account> before = new HashMap<>();
    state.pods().stream()
        .filter(pod -> pod.hasUnit() && pod.isBound() && !news.firstPass())
        .forEach(pod -> before.put(pod, pod.account()));
    state.reassignPodsWithSelectors();
    state.regroup();
    before.forEach(
        (pod, account) -> {
          if (!pod.account().equals(account)) {
            pod.extendNoticeTo(timers.now().plus(QueueChanges.NOTICE_WITHOUT_QUEUE));
          }
        });
  }
}
