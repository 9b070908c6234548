package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Unit;

/** Enters verdicts in the book. */
public final class Grants {

  private final SearchBudgets searches;
  private final Book book;
  private final Reporter reporter;

  public Grants(SearchBudgets searches, Book book, Reporter reporter) {
    this.searches = searches;
    this.book = book;
    this.reporter = reporter;
  }

  void enter(Unit unit, Verdict verdict) {
    if (verdict instanceof Verdict.Refused refused) {
      book.refuse(unit, refused.refusal(), refused.blockedBy());
    } else if (verdict instanceof Verdict.Placed placed) {
      Clearance clearance = placed.clearance();
      book.hold(unit, clearance);
      reporter.held(
          clearance.nodes(), !clearance.victims().isEmpty() || !clearance.overtaken().isEmpty());
      if (!clearance.victims().isEmpty()) {
        byRank().keepTurn(unit);
      }
    }
  }

  /** The budget in which askers find their victims. */
  SearchBudget byRank() {
    return searches.of(SearchBudget.Stage.BY_RANK, book::retry);
  }
}
