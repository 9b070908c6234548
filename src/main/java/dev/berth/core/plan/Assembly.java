package dev.berth.core.plan;

import dev.berth.core.action.Outbox;
import dev.berth.core.allocate.Admission;
import dev.berth.core.allocate.Allocator;
import dev.berth.core.allocate.Fallbacks;
import dev.berth.core.allocate.FreeRoom;
import dev.berth.core.allocate.GangRules;
import dev.berth.core.allocate.Grants;
import dev.berth.core.allocate.HoldKeeper;
import dev.berth.core.allocate.RefusalFinder;
import dev.berth.core.allocate.SlowExits;
import dev.berth.core.allocate.UnitPlanner;
import dev.berth.core.book.Book;
import dev.berth.core.book.BorrowingBlocks;
import dev.berth.core.book.Evictions;
import dev.berth.core.book.Holds;
import dev.berth.core.book.Unconfirmed;
import dev.berth.core.book.Victims;
import dev.berth.core.budgets.BudgetClocks;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.drivers.DriverRules;
import dev.berth.core.evict.DryRuns;
import dev.berth.core.evict.EvictionProgress;
import dev.berth.core.evict.Evictor;
import dev.berth.core.evict.GangKeeper;
import dev.berth.core.evict.JobTracking;
import dev.berth.core.evict.Marks;
import dev.berth.core.evict.RefusedEvictions;
import dev.berth.core.evict.TerminatingPods;
import dev.berth.core.eviction.Asks;
import dev.berth.core.eviction.ProtectedPods;
import dev.berth.core.eviction.VictimRule;
import dev.berth.core.gates.Backlogs;
import dev.berth.core.gates.Gates;
import dev.berth.core.gates.WaitForecast;
import dev.berth.core.history.Turns;
import dev.berth.core.intake.Ages;
import dev.berth.core.intake.EditedPods;
import dev.berth.core.intake.Intake;
import dev.berth.core.intake.QueueChanges;
import dev.berth.core.intake.SelectorChanges;
import dev.berth.core.intake.SlowDetaches;
import dev.berth.core.intake.Strikes;
import dev.berth.core.limits.LimitHolds;
import dev.berth.core.limits.LimitStarvation;
import dev.berth.core.limits.QueueRules;
import dev.berth.core.limits.StoppedQueues;
import dev.berth.core.maintenance.Drain;
import dev.berth.core.maintenance.LateRoom;
import dev.berth.core.maintenance.MaintenanceAccess;
import dev.berth.core.moves.Handovers;
import dev.berth.core.moves.MoveRules;
import dev.berth.core.moves.Mover;
import dev.berth.core.nodeholds.Backfill;
import dev.berth.core.nodeholds.EndedHolds;
import dev.berth.core.nodeholds.HeldNodeAccess;
import dev.berth.core.nodeholds.NewNodes;
import dev.berth.core.nodeholds.ScaleDownGuard;
import dev.berth.core.nodeholds.Starvation;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.partitions.Guests;
import dev.berth.core.partitions.PartitionRules;
import dev.berth.core.partitions.Selections;
import dev.berth.core.placement.Arrivals;
import dev.berth.core.placement.Placer;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rank.Ranking;
import dev.berth.core.report.Inquiry;
import dev.berth.core.report.PlanReports;
import dev.berth.core.report.Reporter;
import dev.berth.core.report.WaitNotices;
import dev.berth.core.reservations.BookingRule;
import dev.berth.core.reservations.Bookings;
import dev.berth.core.reservations.Reservations;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PlacementRule;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.timelimits.RuntimeRules;
import dev.berth.core.timelimits.TimeLimits;
import dev.berth.core.verbs.BindFailures;
import dev.berth.core.verbs.Filter;
import dev.berth.core.verbs.Nominations;
import dev.berth.core.verbs.Preemption;
import dev.berth.core.verbs.RejectedNodes;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds the parts of one planner, hands each what it needs, and lists the rules in their order.
 */
final class Assembly {
  final QueueTree queues;
  final ClusterState state;
  final DecisionLog decisions;
  final Timers timers;
  final Ranking ranking;
  final Holds holds;
  final LimitHolds limitHolds;
  final Asks asks;
  final Book book;
  final Evictions evictions;
  final Unconfirmed unconfirmed;
  final Reporter reporter;
  final PlanReports reports;
  final WaitNotices notices;
  final EvictionProgress progress;
  final Gates gates;
  final WaitForecast forecast;
  final Nominations nominations;
  final Reservations reservations;
  final ScaleDownGuard scaleDown;
  final Drain drain;
  final Intake intake;
  final QueueChanges queueChanges;
  final Strikes strikes;
  final Memories memories;
  final Turns turns;
  final ApiAnswers answers;
  final Reviews reviews;
  final Cycle cycle;
  final VerbCalls verbs;

  Assembly(
      InstantSource clock, Outbox outbox, BiConsumer<String, Strikes.@Nullable Tally> onStrike) {
    queues = new QueueTree();
    HeldNodeAccess heldNodes = new HeldNodeAccess(clock);
    Selections selections = new Selections();
    state =
        new ClusterState(new Assigner(queues), new PartitionRules(queues, selections), heldNodes);
    decisions = new DecisionLog();
    timers = new Timers(clock, state.changes());
    ranking = new Ranking(state, queues);
    Arrivals arrivals = new Arrivals(clock);
    Placer placer = new Placer(state, arrivals);
    SearchBudgets searches = new SearchBudgets(state, ranking, timers);

    Bookings bookings = new Bookings(queues);
    MaintenanceAccess maintenance = new MaintenanceAccess(state, queues, timers, bookings);
    state.setMaintenanceRule(maintenance);
    holds = new Holds(state, bookings, arrivals, timers);
    Victims condemned = new Victims(state);
    BorrowingBlocks borrowing = new BorrowingBlocks(state, queues);
    book = new Book(state, queues, timers, holds, condemned, borrowing);
    evictions = new Evictions(book, condemned);
    unconfirmed = new Unconfirmed(timers);

    Guests guests = new Guests(state, queues, holds.unpassed());
    BookingRule bookingRule = new BookingRule(bookings);
    QueueRules queueRules = new QueueRules(state, queues);
    DriverRules driverRules = new DriverRules(state, queues, ranking, timers);
    StoppedQueues stops = new StoppedQueues(state, queues);
    RejectedNodes rejectedNodes = new RejectedNodes(state, timers, book);
    StartRule limits = StartRule.inOrder(bookingRule, queueRules, driverRules);
    limitHolds = new LimitHolds(state, queues, timers, limits);

    List<AdmissionRule> admissionRules =
        List.of(bookingRule, stops, queueRules, new RuntimeRules(state.lifetimes()));
    StartRule startRules =
        StartRule.inOrder(
            GangRules::whileLeaving,
            DriverRules::whileLeaving,
            GangRules::whileLeftOut,
            limits,
            GangRules::untilStarted,
            rejectedNodes,
            borrowing,
            limitHolds);
    List<PlacementRule> placementRules = List.of(driverRules);
    List<VictimRule> victimRules =
        List.of(ProtectedPods::ofUnreadableGroup, ProtectedPods::ofNodeAgent);

    asks = new Asks(holds.unpassed(), victimRules, state, queues, ranking, placer, clock);
    MoveRules moveRules = new MoveRules(state, queues, timers);
    Mover mover = new Mover(state, queues, moveRules);
    reporter =
        new Reporter(state, queues, ranking, placer, asks, timers, outbox, decisions, book, mover);
    reports = new PlanReports(state, queues, book, holds, borrowing);
    notices = new WaitNotices(state, ranking, asks, timers, outbox, book, mover);

    FreeRoom freeRoom = new FreeRoom(state, queues, placer);
    LateRoom lateRoom = new LateRoom(state, queues, timers);
    RefusalFinder refusalFinder =
        new RefusalFinder(state, queues, timers, holds, bookings, freeRoom, lateRoom);
    Handovers handovers =
        new Handovers(
            state,
            queues,
            timers,
            book,
            condemned,
            moveRules,
            StartRule.inOrder(limits, rejectedNodes));
    BudgetClocks budgetClocks = new BudgetClocks(state, timers);
    UnitPlanner planner =
        new UnitPlanner(
            state,
            queues,
            asks,
            timers,
            guests,
            startRules,
            bookings,
            placementRules,
            mover,
            freeRoom,
            refusalFinder,
            budgetClocks,
            lateRoom);

    RefusedEvictions refusals = new RefusedEvictions(state, timers, outbox, book, holds);
    Marks marks = new Marks(state, queues, timers, outbox, refusals, reporter);
    DryRuns dryRuns = new DryRuns(timers, outbox, marks);
    JobTracking tracking = new JobTracking(state, timers, outbox);
    Evictor evictor =
        new Evictor(state, queues, timers, outbox, condemned, reporter, refusals, tracking);
    TerminatingPods departures = new TerminatingPods(state, queues, timers, outbox);
    GangKeeper gangs =
        new GangKeeper(state, queues, timers, evictions, marks, evictor, planner::couldStartNow);
    progress =
        new EvictionProgress(
            state,
            book,
            holds,
            condemned,
            evictions,
            unconfirmed,
            marks,
            dryRuns,
            tracking,
            evictor,
            gangs);

    Backlogs backlogs = new Backlogs(timers, book);
    gates = new Gates(state, queues, timers, outbox, book, backlogs);
    forecast = new WaitForecast(state, queues, timers, backlogs);

    HoldKeeper keeper =
        new HoldKeeper(state, queues, outbox, book, holds, evictions, reporter, guests);
    Admission admission =
        new Admission(
            state,
            queues,
            timers,
            searches,
            outbox,
            book,
            holds,
            reporter,
            guests,
            keeper,
            admissionRules,
            backlogs::note);
    Grants grants = new Grants(searches, book, reporter);
    SlowExits slowExits = new SlowExits(state, queues, freeRoom, planner, departures);
    Allocator allocator =
        new Allocator(
            state,
            queues,
            placer,
            asks,
            searches,
            outbox,
            book,
            holds,
            evictions,
            reporter,
            freeRoom,
            refusalFinder,
            planner,
            grants,
            slowExits,
            keeper,
            marks);

    nominations = new Nominations(state, timers, outbox, book, holds, gates, rejectedNodes);
    BindFailures bindFailures = new BindFailures(state, timers, outbox, book, holds, nominations);
    Filter filter = new Filter(state, queues, book, holds, nominations, bindFailures);
    Preemption preemption =
        new Preemption(
            state, queues, ranking, timers, book, evictions, planner, evictor, nominations);

    reservations = new Reservations(state, queues, bookings, timers, admission::admitChanged);
    scaleDown = new ScaleDownGuard(state, timers, outbox);
    drain = new Drain(state, queues, timers, outbox, book, evictions, marks, reporter);
    Backfill backfill = new Backfill(state, timers);
    TimeLimits timeLimits = new TimeLimits(state, queues, timers, outbox, reporter, progress);
    turns = new Turns(state, queues);
    List<Feature> features =
        List.of(
            new SelectorChanges(state, selections, timers),
            reservations,
            stops,
            departures,
            timeLimits,
            heldNodes,
            maintenance,
            moveRules,
            handovers,
            new EndedHolds(state.nodeHolds()),
            new Starvation(
                state, ranking, placer, timers, searches, outbox, book, evictions, backfill, marks),
            new NewNodes(state, queues, timers, searches, outbox, book, scaleDown),
            new LimitStarvation(
                state,
                queues,
                ranking,
                placer,
                timers,
                searches,
                book,
                holds,
                evictions,
                limits,
                limitHolds,
                backfill),
            gangs,
            drain,
            bindFailures,
            guests,
            budgetClocks,
            turns,
            new SlowDetaches(state, timers));
    EditedPods edits = new EditedPods(state);
    List<PodObserver> observers =
        List.of(
            edits,
            holds,
            marks,
            tracking,
            departures,
            refusals,
            evictor,
            gates,
            nominations,
            bindFailures,
            moveRules,
            handovers,
            timeLimits,
            reporter);

    intake =
        new Intake(
            state,
            queues,
            ranking,
            timers,
            outbox,
            book,
            unconfirmed,
            reporter,
            stops,
            keeper,
            observers);
    queueChanges = new QueueChanges(state, queues, timers, book, reporter);
    strikes = new Strikes(state, timers, outbox, onStrike);
    memories =
        new Memories(
            state,
            List.of(
                new Ages(state.workloads(), timers),
                edits,
                refusals,
                bindFailures,
                rejectedNodes,
                budgetClocks,
                moveRules,
                strikes));
    answers =
        new ApiAnswers(
            state, reporter, refusals, dryRuns, tracking, evictor, departures, bindFailures);
    reviews = new Reviews(state, timers, progress);
    cycle =
        new Cycle(
            state,
            queues,
            ranking,
            timers,
            searches,
            book,
            holds,
            reporter,
            keeper,
            admission,
            allocator,
            new Fallbacks(state, queues, ranking, searches, book, keeper, freeRoom, allocator),
            departures,
            progress,
            backlogs,
            gates,
            nominations,
            answers,
            reviews,
            features);
    verbs = new VerbCalls(state, progress, bindFailures, filter, preemption, intake, cycle);
  }

  Inquiry inquiry(String namespace, String name) {
    return new Inquiry(state, queues, decisions, book, evictions, reporter, namespace, name);
  }
}
