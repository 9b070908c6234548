package dev.berth.core.reservations;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.Unit;
import org.jspecify.annotations.Nullable;

/** Before its window opens, a unit gets room only if its booking covers it. So does a stand-in. */
public final class BookingRule implements AdmissionRule, StartRule {

  private final QueueTree queues;

  public BookingRule(QueueTree queues) {
    this.queues = queues;
  }

  @Override
  public @Nullable Refusal objectionTo(Unit unit) {
    return queues.bookings().refusalOf(unit);
  }

  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    if (unit.isEntitled()) {
      return null;
    }
    return unit.isStandIn() ? Refusal.of(Reason.NOT_ENTITLED) : queues.bookings().notOpenTo(unit);
  }

  @Override
  public boolean needsRank(Unit unit) {
    return unit.isStandIn() || queues.bookings().notOpenTo(unit) != null;
  }
}
