package dev.berth.core.plan;

import dev.berth.core.allocate.Admission;
import dev.berth.core.allocate.Allocator;
import dev.berth.core.allocate.Fallbacks;
import dev.berth.core.allocate.HoldKeeper;
import dev.berth.core.book.Book;
import dev.berth.core.book.Detour;
import dev.berth.core.book.Holds;
import dev.berth.core.evict.EvictionProgress;
import dev.berth.core.evict.TerminatingPods;
import dev.berth.core.gates.Backlogs;
import dev.berth.core.gates.Gates;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Invariant;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.verbs.Nominations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One pass of the planner. */
final class Cycle {
  /** A verb waits for no more new units than this to be planned. */
  private static final int MOST_UNITS_AT_ONCE = 32;

  private final ClusterState state;
  private final QueueTree queues;
  private final Ranking ranking;
  private final Timers timers;
  private final SearchBudgets searches;
  private final Book book;
  private final Holds holds;
  private final Reporter reporter;
  private final HoldKeeper keeper;
  private final Admission admission;
  private final Allocator allocator;
  private final Fallbacks fallbacks;
  private final TerminatingPods departures;
  private final EvictionProgress progress;
  private final Backlogs backlogs;
  private final Gates gates;
  private final Nominations nominations;
  private final ApiAnswers answers;
  private final Reviews reviews;
  private final List<Feature> features;
  private final List<Runnable> recalls = new ArrayList<>();
  private boolean running;

  Cycle(
      ClusterState state,
      QueueTree queues,
      Ranking ranking,
      Timers timers,
      SearchBudgets searches,
      Book book,
      Holds holds,
      Reporter reporter,
      HoldKeeper keeper,
      Admission admission,
      Allocator allocator,
      Fallbacks fallbacks,
      TerminatingPods departures,
      EvictionProgress progress,
      Backlogs backlogs,
      Gates gates,
      Nominations nominations,
      ApiAnswers answers,
      Reviews reviews,
      List<Feature> features) {
    this.state = state;
    this.queues = queues;
    this.ranking = ranking;
    this.timers = timers;
    this.searches = searches;
    this.book = book;
    this.holds = holds;
    this.reporter = reporter;
    this.keeper = keeper;
    this.admission = admission;
    this.allocator = allocator;
    this.fallbacks = fallbacks;
    this.departures = departures;
    this.progress = progress;
    this.backlogs = backlogs;
    this.gates = gates;
    this.nominations = nominations;
    this.answers = answers;
    this.reviews = reviews;
    this.features = features;
  }

  /** {@code pause} serves the verbs that wait. It is called only while no trial is open. */
  void run(Runnable pause) {
    running = true;
    try {
      state.regroup();
      answers.read();
      timers.runDue();
      Feature.News news = absorb(reviews.isDueForChanges());
      admit(news);
      recalls.forEach(Runnable::run);
      recalls.clear();
      boolean review = reviews.isDueForChanges() || reviews.isDueForAnEviction();
      if (review) {
        reopen();
      }
      rankAndAllocate(review, pause);
      if (review) {
        keepRoom(news, pause);
      }
      evict(review, pause);
      publish(review);
    } finally {
      running = false;
    }
  }

  /** For a copy of a planner: a step to take once, between admission and the first plan. */
  void recall(Runnable step) {
    recalls.add(step);
  }

  /** Brings the shares up to date with the facts that have come. */
  private Feature.News absorb(boolean reviewDue) {
    state.regroup();
    boolean nodes = state.changes().takeNodesChanged();
    if (nodes) {
      departures.reconsider();
    }
    Feature.News news =
        new Feature.News(
            reviews.isFirst(), nodes, queues.resolve(state.topology(), nodes), reviewDue);
    features.forEach(feature -> feature.absorb(news));
    if (news.queues()) {
      state.devices().forgetSurveys();
      state.changes().changeSupply();
      state.changes().freeRoom();
    }
    return news;
  }

  /** Leaves out the units that could never start, and puts the others in line. */
  private void admit(Feature.News news) {
    admission.admitChanged();
    admission.resume();
    features.forEach(feature -> feature.afterAdmission(news));
    admission.reconsider(news);
  }

  /** A review puts every waiting unit back in line, so that no eviction rests on an old plan. */
  private void reopen() {
    reviews.begin();
    features.forEach(Feature::beforeReview);
    callOffEvictions();
    book.retryRefused();
    state.changes().beginReview();
    admission.followSupply();
    features.forEach(Feature::inReview);
  }

  private void callOffEvictions() {
    book.askers().forEach(book::replan);
    keeper.repair();
  }

  /** The rank is computed only if some unit must go without. */
  private void rankAndAllocate(boolean review, Runnable pause) {
    fallbacks.bringHome();
    List<Unit> restless = List.of();
    if (state.changes().takeRoomFreed() || holds.anyReleased() || review) {
      book.retryRefused();
      restless = holds.uncleared();
    }
    if (!review && ranking.isCostly()) {
      if (!allocator.placeUncontested(pause)) {
        allocator.placeByStaleRank(pause);
      }
    } else if (!restless.isEmpty() || !allocator.placeUncontested(pause)) {
      if (!review) {
        admission.followSupply();
      }
      ranking.refresh(pause);
      allocator.placeByRank(restless, pause);
      tryFallbacks(review, pause);
    }
  }

  private void tryFallbacks(boolean review, Runnable pause) {
    if (!state.topology().partitions().declared().isEmpty()) {
      Detour detour = book.beginDetour();
      fallbacks.place(review, detour.watching(pause));
      detour.end();
    }
  }

  /**
   * Keeps room for the units that starve. If that changes who may use what, all are planned again.
   */
  private void keepRoom(Feature.News news, Runnable pause) {
    if (news.firstPass()) {
      allocateAgainIf(Feature::recover, pause);
    }
    allocateAgainIf(feature -> feature.keepRoom(pause), pause);
  }

  private void allocateAgainIf(Predicate<Feature> step, Runnable pause) {
    boolean again = false;
    for (Feature feature : features) {
      again |= step.test(feature);
    }
    if (again) {
      callOffEvictions();
      rankAndAllocate(true, pause);
      keeper.repair();
    }
  }

  /** Begins the evictions that the review has confirmed, and whose notice has run out. */
  private void evict(boolean review, Runnable pause) {
    keeper.repair();
    if (!review) {
      return;
    }
    allocateAgainIf(feature -> feature.afterReview() && !book.askers().isEmpty(), pause);
    reviews.end();
    progress.beginDue();
    if (state.policy().mode() == Policy.Mode.OBSERVE && book.hasRefused()) {
      ranking.refresh(() -> {});
      allocator.observe();
    }
  }

  /**
   * Lets the units start whose room is free, tells the others why they wait, and sends the writes.
   */
  private void publish(boolean review) {
    Invariant.require(state.trialSignature() == 0, "every trial is undone", "the ledger");
    keeper.clear();
    for (Unit unit : book.takeNewlyRefused()) {
      reporter.waiting(unit, book.refusalOf(unit));
      backlogs.note(unit);
      nominations.reasonChanged(unit);
    }
    nominations.sync();
    gates.publish(review);
    progress.sync();
    features.forEach(Feature::publish);
    holds.settleReleases();
    state.devices().unpinWaiting(state);
    searches.endPass(review);
    reporter.endPass();
  }

  /**
   * Plans new units for a verb that is waiting, if that is quick and takes no other unit's turn.
   */
  void catchUp() {
    if (!state.hasUrgentChanges()
        && book.unplanned() == 0
        && !queues.lagsBehind(state.topology())) {
      return;
    }
    admit(absorb(false));
    boolean othersFirst =
        (state.changes().isRoomFreed() || holds.anyReleased()) && book.hasRefused();
    if (!othersFirst && book.unplanned() <= MOST_UNITS_AT_ONCE) {
      allocator.placeUncontested(() -> {});
    }
    keeper.repair();
    keeper.clear();
    reporter.endPass();
  }

  /** Whether a pass is under way, so that holds may be missing that it is about to give. */
  boolean isRunning() {
    return running;
  }

  Optional<Instant> next() {
    if (reviews.isFirst()
        || state.hasUrgentChanges()
        || book.unplanned() > 0
        || !answers.isEmpty()
        || nominations.hasWork()
        || reviews.isDueForAnEviction()) {
      return Optional.of(timers.now());
    }
    return Stream.concat(reviews.next().stream(), timers.next().stream())
        .min(Comparator.naturalOrder());
  }
}
