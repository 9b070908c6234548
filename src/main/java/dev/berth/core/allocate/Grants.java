package dev.berth.core.allocate;

import dev.berth.core.book.Book;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Verdict;
import dev.berth.core.state.graph.Changes;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Enters verdicts in the book. */
public final class Grants {

  private final Changes changes;
  private final Ranking ranking;
  private final SearchBudgets searches;
  private final Book book;
  private final Reporter reporter;
  private final Set<Unit> resumed = new HashSet<>();

  public Grants(
      Changes changes, Ranking ranking, SearchBudgets searches, Book book, Reporter reporter) {
    this.changes = changes;
    this.ranking = ranking;
    this.searches = searches;
    this.book = book;
    this.reporter = reporter;
  }

  void enter(Unit unit, Verdict verdict) {
    if (resumed.remove(unit)
        && !(verdict instanceof Verdict.Refused same
            && same.refusal().reason() == book.refusalOf(unit).reason())) {
      changes.wantReview();
    }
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
    return searches.of(SearchBudget.Stage.BY_RANK, this::resume);
  }

  /**
   * A review would search for them all again and put some off once more, for ever. So there is one
   * only for a new verdict, or where no other pass goes by the rank.
   */
  private void resume(List<Unit> units) {
    book.retry(units);
    resumed.removeIf(unit -> !unit.anyPod(Pod::isWaiting));
    resumed.addAll(units);
    if (ranking.isCostly()) {
      changes.wantReview();
    }
  }
}
