package dev.berth.core.report;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.eviction.Asks;
import dev.berth.core.model.PodRef;
import dev.berth.core.pacing.Timers;
import dev.berth.core.rank.Ranking;
import dev.berth.core.rules.LastResort;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Words waits for their Events, from an allowance of its own so that decisions lose no detail. */
public final class WaitNotices {
  private static final WaitNotice UNDECIDED = new WaitNotice(Reason.PLANNING, "", "", true);

  private final ClusterState state;
  private final Book book;
  private final Explainer explainer;

  public WaitNotices(
      ClusterState state,
      Ranking ranking,
      Asks asks,
      Timers timers,
      Outbox outbox,
      Book book,
      LastResort lastResort) {
    this.state = state;
    this.book = book;
    explainer = new Explainer(state, ranking, asks, timers, outbox, book, lastResort);
  }

  public Map<PodRef, WaitNotice> of(List<PodRef> refs) {
    Map<PodRef, WaitNotice> notices = new HashMap<>();
    for (PodRef ref : refs) {
      Pod pod = state.pod(ref.uid());
      if (pod != null && pod.isWaiting()) {
        notices.put(ref, of(pod));
      }
    }
    explainer.endPass();
    return notices;
  }

  private WaitNotice of(Pod pod) {
    Refusal refusal = pod.hasUnit() ? book.refusalOf(pod) : null;
    if (refusal == null || refusal.reason() == Reason.PLANNING) {
      return UNDECIDED;
    }
    Explainer.Told told = explainer.waiting(pod.unit(), refusal);
    return new WaitNotice(refusal.reason(), told.message(), told.grounds().remedy(), told.brief());
  }
}
