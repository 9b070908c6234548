package dev.berth.core.book;

import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Changes;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Planning that may end where it began. If it does, the holds and victims that came and went on the
 * way are no news: they would call for another pass, which would take the same detour.
 */
public final class Detour {
  private record Part(Unit asker, Account account, @Nullable Node node) {}

  private final Changes changes;
  private final Holds holds;
  private final Map<Pod, Part> before;
  private final List<Runnable> rewinds;
  private final long openings;
  private boolean disturbed;

  Detour(Changes changes, Holds holds, Victims victims) {
    this.changes = changes;
    this.holds = holds;
    before = plan();
    openings = changes.openings();
    rewinds = List.of(changes.mark(), holds.mark(), victims.mark());
  }

  /** What the verbs bring during a pause is news, however the detour ends. */
  public Runnable watching(Runnable pause) {
    return () -> {
      long news = changes.news();
      pause.run();
      disturbed |= news != changes.news();
    };
  }

  /** Every unit that waits must have been planned again since the last hold was taken back. */
  public void end() {
    boolean tookBack = openings != changes.openings();
    if (tookBack && !disturbed && before.equals(plan())) {
      rewinds.forEach(Runnable::run);
    }
  }

  private Map<Pod, Part> plan() {
    Map<Pod, Part> plan = new HashMap<>();
    for (Unit unit : holds.unpassed()) {
      unit.pods().forEach(pod -> plan.put(pod, new Part(unit, unit.account(), pod.node())));
      if (unit.state() instanceof UnitState.Evicting evicting) {
        for (Pod victim : evicting.eviction().victims()) {
          plan.put(victim, new Part(unit, unit.account(), victim.destination()));
        }
      }
    }
    return plan;
  }
}
