package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.state.graph.Unit;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The units between the reviews of a cluster that is too large to rank for every event, by the rank
 * as it last stood. One that finds no free room waits for the next review.
 */
final class StaleLine implements FreeRoomRound.Line {
  private final Book book;
  private final Iterator<Unit> units;

  StaleLine(Book book) {
    this.book = book;
    units = book.takeUnplanned().stream().sorted(Round.IN_TURN).iterator();
  }

  @Override
  public @Nullable Unit next() {
    return units.hasNext() ? units.next() : null;
  }

  @Override
  public void settled(Unit unit, boolean placed) {
    if (!placed) {
      book.postpone(unit);
    }
  }

  @Override
  public void hasItsHolds(Unit unit) {
    book.skip(unit);
  }
}
