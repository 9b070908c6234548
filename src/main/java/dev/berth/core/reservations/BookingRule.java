package dev.berth.core.reservations;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.graph.Unit;
import org.jspecify.annotations.Nullable;

/** Before its window opens, a unit gets room only if its booking covers it. So does a stand-in. */
public final class BookingRule implements AdmissionRule, StartRule {

  private final Bookings bookings;

  public BookingRule(Bookings bookings) {
    this.bookings = bookings;
  }

  @Override
  public @Nullable Refusal objectionTo(Unit unit) {
    return bookings.refusalOf(unit);
  }

  @Override
  public @Nullable Refusal refusalOf(Unit unit) {
    if (unit.isEntitled()) {
      return null;
    }
    return unit.isStandIn() ? Refusal.of(Reason.NOT_ENTITLED) : bookings.tooEarly(unit);
  }

  @Override
  public boolean needsRank(Unit unit) {
    return unit.isStandIn() || bookings.tooEarly(unit) != null;
  }
}
