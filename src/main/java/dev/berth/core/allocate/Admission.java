package dev.berth.core.allocate;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Holds;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Resources;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.SearchBudget;
import dev.berth.core.pacing.SearchBudgets;
import dev.berth.core.pacing.Timers;
import dev.berth.core.partitions.Guests;
import dev.berth.core.placement.EmptyCluster;
import dev.berth.core.placement.GangLimits;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.AdmissionRule;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Leaves out of the rank the waiting units that could not start on an empty cluster. */
public final class Admission {
  /** Time for a PodGroup that is applied after its pods, and for Berth to find a new CRD. */
  private static final Duration WAIT_FOR_GROUP = Duration.ofSeconds(10);

  private static final Set<Reason> OF_ONE_PARTITION =
      EnumSet.of(Reason.TOO_BIG, Reason.NO_MATCHING_NODE, Reason.ABOVE_MAXIMUM);

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Outbox outbox;
  private final Book book;
  private final Holds holds;
  private final Reporter reporter;
  private final Guests guests;
  private final HoldKeeper keeper;
  private final Set<Unit> toResume = new LinkedHashSet<>();
  // They had holds when the supply changed, so their first partition is judged once they lose
  // those.
  private final Set<Unit> homeInDoubt = new LinkedHashSet<>();
  private final SearchBudget budget;
  private final DeviceCharges devices;
  private final List<AdmissionRule> rules;
  private final Consumer<Unit> onLeftOut;

  public Admission(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      SearchBudgets searches,
      Outbox outbox,
      Book book,
      Holds holds,
      Reporter reporter,
      Guests guests,
      HoldKeeper keeper,
      List<AdmissionRule> rules,
      Consumer<Unit> onLeftOut) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.outbox = outbox;
    this.book = book;
    this.holds = holds;
    this.reporter = reporter;
    this.guests = guests;
    this.keeper = keeper;
    this.rules = rules;
    this.onLeftOut = onLeftOut;
    budget = searches.of(SearchBudget.Stage.ADMISSION, toResume::addAll);
    devices =
        new DeviceCharges(
            state, queues, searches.of(SearchBudget.Stage.DEVICE_SURVEYS, toResume::addAll));
  }

  /** Takes back what the units that changed were given, and judges those that need room. */
  public void admitChanged() {
    List<Unit> waiting = new ArrayList<>();
    for (Unit unit : state.changes().takeUnits()) {
      if (book.renew(unit)) {
        waiting.add(unit);
      } else {
        reporter.forget(unit);
      }
    }
    keeper.repair();
    judge(waiting);
  }

  /** Judges again the units that a change of nodes or queues may concern. */
  public void reconsider(Feature.News news) {
    if (news.nodes()) {
      judgeThoseLeftOutFor(Reason.TOO_BIG, Reason.NO_MATCHING_NODE);
    }
    if (news.queues()) {
      judgeThoseLeftOutFor(Reason.QUEUE_STOPPED, Reason.ABOVE_MAXIMUM);
      judgeThoseThatARuleNowRefuses();
    }
  }

  /**
   * Judges every waiting unit again if an empty cluster now takes more or less. A rank depends on
   * that.
   */
  public void followSupply() {
    if (state.changes().takeSupplyChanged()) {
      Stream.concat(book.askers().stream(), holds.unpassed().stream())
          .filter(unit -> !unit.choices().isEmpty())
          .forEach(homeInDoubt::add);
      judge(
          Stream.of(book.leftOutUnits(), book.unplannedUnits(), book.refusedUnits())
              .flatMap(List::stream)
              .distinct()
              .toList());
    }
    homeInDoubt.removeIf(unit -> unit.isGone() || unit.isRunning());
    List<Unit> back = homeInDoubt.stream().filter(Unit::mayChangePartition).toList();
    if (!back.isEmpty()) {
      back.forEach(homeInDoubt::remove);
      judge(back);
    }
  }

  /** Moves each unit to where it now belongs: among those left out, or those to be planned. */
  private void judge(List<Unit> units) {
    LikeUnits<Optional<Refusal>> verdicts =
        new LikeUnits<>(
            state.index(), unit -> List.of(guests.mayInclude(unit)), (verdict, like) -> true);
    rules.forEach(AdmissionRule::beginBatch);
    for (Unit unit : units) {
      if (!outbox.guarded(unit.workload(), () -> judge(unit, verdicts))) {
        apply(unit, Refusal.of(Reason.FAULT));
      }
    }
  }

  private void judge(Unit unit, LikeUnits<Optional<Refusal>> verdicts) {
    // Whatever the verdict, since a unit that is left out shows among its queue's waiting figures.
    devices.update(unit);
    apply(unit, settleAtHome(unit, verdicts));
  }

  /** A unit with fallbacks waits in the first partition where it could ever start. */
  private @Nullable Refusal settleAtHome(Unit unit, LikeUnits<Optional<Refusal>> verdicts) {
    if (!unit.mayChangePartition()) {
      return refusalOf(unit, verdicts);
    }
    Account formerHome = unit.home();
    Account formerAccount = unit.account();
    Refusal first = null;
    Account home = unit.choices().get(0);
    for (Account choice : unit.choices()) {
      state.rankIn(unit, choice);
      Refusal refusal = refusalOf(unit, verdicts);
      if (refusal == null || !OF_ONE_PARTITION.contains(refusal.reason())) {
        home = choice;
        first = refusal;
        break;
      }
      unit.noteRefusal(choice, refusal);
      first = first == null ? refusal : first;
    }
    state.rankIn(unit, home);
    unit.setHome(home);
    if (unit.isGang() && !(home.equals(formerHome) && home.equals(formerAccount))) {
      unit.workload().pods().stream()
          .filter(pod -> pod.isWaiting() && unit.equals(pod.unit().gangAbove()))
          .forEach(extra -> state.changes().touch(extra.unit()));
    }
    return first;
  }

  /** Goes on with the searches whose turn has come. */
  public void resume() {
    List<Unit> units =
        toResume.stream().filter(unit -> unit.anyPod(pod -> pod.node() == null)).toList();
    toResume.clear();
    judge(units);
  }

  /** Until they are back in the rank, a newer unit would be entitled in their place. */
  private void judgeThoseLeftOutFor(Reason... reasons) {
    List<Reason> lifted = List.of(reasons);
    judge(
        book.leftOutUnits().stream()
            .filter(
                unit -> lifted.contains(book.refusalOf(unit).reason()) || !unit.choices().isEmpty())
            .toList());
  }

  /**
   * Until they are out of the rank, they could start against a limit that has just been set. One
   * that is being bound may be completed, and is judged if that fails.
   */
  private void judgeThoseThatARuleNowRefuses() {
    rules.forEach(AdmissionRule::beginBatch);
    holds.inFlight().stream()
        .filter(unit -> !unit.isStandIn() && objectionTo(unit) != null)
        .forEach(state.changes()::touchUnlessInFlight);
    List<Unit> refused =
        Stream.of(book.unplannedUnits(), book.refusedUnits(), holds.unpassed())
            .flatMap(Collection::stream)
            .distinct()
            .filter(unit -> !unit.isGone() && !unit.isStandIn() && unit.problem() == null)
            .filter(unit -> !unit.anyPod(pod -> pod.hasReached(Hold.Stage.PASSED)))
            .filter(unit -> unit.anyPod(Pod::isWaiting) && objectionTo(unit) != null)
            .toList();
    refused.forEach(book::withdraw);
    keeper.repair();
    judge(refused);
  }

  private void apply(Unit unit, @Nullable Refusal refusal) {
    if (refusal == null) {
      book.admit(unit);
    } else {
      book.leaveOut(unit, refusal);
      onLeftOut.accept(unit);
      reporter.waiting(unit, refusal);
    }
  }

  private @Nullable Refusal objectionTo(Unit unit) {
    for (AdmissionRule rule : rules) {
      Refusal objection = rule.objectionTo(unit);
      if (objection != null) {
        return objection;
      }
    }
    return null;
  }

  /** Started at once, the first pods of a gang could run without the rest. */
  private @Nullable Refusal unseenGroupOf(Pod pod) {
    if (pod.membership().unreadable() != null) {
      return pod.membership().unreadable();
    }
    WorkloadKey group = pod.membership().unseen();
    Instant until = pod.info().createdAt().plus(WAIT_FOR_GROUP);
    if (group == null || !timers.now().isBefore(until)) {
      return null;
    }
    timers.at(until, state.changes()::changeSupply);
    return new Refusal(Reason.GROUP_UNSEEN, group.kind() + " " + group.name());
  }

  private @Nullable Refusal refusalOf(Unit unit, LikeUnits<Optional<Refusal>> verdicts) {
    if (unit.problem() != null) {
      return unit.problem();
    }
    Unit gang = unit.gangAbove();
    if (gang != null && gang.problem() != null) {
      return gang.problem();
    }
    Refusal ofDevices = devices.refusalOf(unit);
    Refusal objection = ofDevices != null ? ofDevices : objectionTo(unit);
    if (objection != null) {
      return objection;
    }
    for (Pod pod : unit.waitingPods()) {
      Refusal unseen = unseenGroupOf(pod);
      if (unseen != null) {
        return unseen;
      }
      String claim = state.volumes().problemOf(pod);
      if (claim != null) {
        return new Refusal(Reason.VOLUME_CLAIM, claim);
      }
    }
    Resources request = Unit.requestsOf(unit.pods());
    Queue queue = queues.blocking(unit.account(), account -> Resources.NONE, request);
    if (queue != null) {
      return new Refusal(Reason.ABOVE_MAXIMUM, queue.describeMaximum(Resources.NONE, request));
    }
    Refusal tooMany = GangLimits.refusalOf(unit.waitingPods());
    if (tooMany != null) {
      return tooMany;
    }
    return budget
        .find(unit, () -> onEmptyCluster(unit, verdicts), Optional::isEmpty)
        .orElseGet(() -> lastFinding(unit))
        .orElse(null);
  }

  /** Until a search has shown otherwise, a unit is taken to fit. */
  private static Optional<Refusal> lastFinding(Unit unit) {
    return Optional.ofNullable(unit.leftOut())
        .filter(it -> it.reason() == Reason.TOO_BIG || it.reason() == Reason.NO_MATCHING_NODE);
  }

  private Optional<Refusal> onEmptyCluster(Unit unit, LikeUnits<Optional<Refusal>> verdicts) {
    // Members that are running have their nodes, even ones that are cordoned by now.
    List<Pod> pods = unit.waitingPods();
    EmptyCluster empty =
        new EmptyCluster(state, guests.mayInclude(unit) ? FitContext.GUEST : FitContext.SOON);
    return verdicts.resultFor(unit, pods, () -> Optional.ofNullable(empty.refusalOf(pods)));
  }
}
