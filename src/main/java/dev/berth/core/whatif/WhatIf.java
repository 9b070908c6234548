package dev.berth.core.whatif;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Lookup;
import dev.berth.core.plan.Planner;
import dev.berth.core.plan.PlannerCopy;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.core.whatif.Forecast.Fate;
import dev.berth.core.whatif.Forecast.QueueShift;
import dev.berth.core.whatif.Forecast.Seat;
import dev.berth.core.whatif.Forecast.Shift;
import dev.berth.core.whatif.Forecast.Victim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** Rehearses the future twice, with a proposal and without, and puts the difference down to it. */
public final class WhatIf {
  public static final Duration HORIZON = Duration.ofHours(1);

  /**
   * The share of the time after which the first rehearsal stops, so that the second can match it.
   */
  private static final double FIRST_SHARE = 0.4;

  /** The time was used up before there was any answer. */
  public static final class OutOfTime extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** What is kept of a rehearsal, so that only one planner at a time takes up memory. */
  private record Run(
      Duration horizon,
      List<Fate> fates,
      List<Victim> victims,
      Map<String, Shift> tallies,
      Map<String, List<QueueReport>> queues,
      List<ReservationReport> reservations,
      Warnings warnings) {}

  private final PlannerCopy copy;
  private final Proposal proposal;
  private final DoubleSupplier timeUsed;

  private WhatIf(PlannerCopy copy, Proposal proposal, DoubleSupplier timeUsed) {
    this.copy = copy;
    this.proposal = proposal;
    this.timeUsed = timeUsed;
  }

  /**
   * Runs on any thread, and touches no planner but its own.
   *
   * @param timeUsed how much of the time allowed has passed, from 0 to 1
   * @throws OutOfTime when that reaches 1
   */
  public static Forecast forecast(PlannerCopy copy, Proposal proposal, DoubleSupplier timeUsed) {
    WhatIf whatIf = new WhatIf(copy, proposal, timeUsed);
    Run with = whatIf.withProposal();
    Run without = whatIf.withoutProposal(with.horizon());
    Set<PodRef> evictedAnyway =
        without.victims().stream().map(victim -> victim.decision().pod()).collect(toSet());
    Policy policy =
        Optional.ofNullable(proposal.policy())
            .or(() -> copy.all(Policy.class).findAny())
            .orElse(Policy.DEFAULT);
    return new Forecast(
        with.horizon(),
        policy.mode(),
        with.fates(),
        with.victims().stream().filter(it -> !evictedAnyway.contains(it.decision().pod())).toList(),
        shifts(without.tallies(), with.tallies()),
        with.queues().keySet().stream()
            .flatMap(partition -> whatIf.queueShifts(partition, without, with))
            .toList(),
        whatIf.verdicts(without, with),
        with.warnings().dueTo(proposal, without.warnings()));
  }

  private Run withProposal() {
    Rehearsal rehearsal = new Rehearsal(copy, this::checkTime);
    Map<Submission.Id, Applying.Change> changes = new Applying(copy, rehearsal).apply(proposal);
    List<ReservationReport> bookings = firstVerdicts(rehearsal);
    SubmittedLimits limits = SubmittedLimits.of(rehearsal, proposal.submissions(), HORIZON);
    Duration horizon =
        rehearsal.play(limits.horizon(), () -> timeUsed.getAsDouble() >= FIRST_SHARE);
    Map<Submission.Id, List<PodInfo>> own =
        Submission.podsOf(proposal.submissions(), rehearsal.pods());
    Map<PodRef, Duration> starts = new HashMap<>();
    rehearsal.events().forEach(event -> starts.put(event.pod(), rehearsal.sinceStart(event.at())));
    List<Fate> fates = new ArrayList<>();
    for (Submission submission : proposal.submissions()) {
      checkTime();
      Applying.Change change = requireNonNull(changes.get(submission.id()));
      List<PodInfo> pods = submission.isManaged() ? own.get(submission.id()) : List.of();
      fates.add(fate(submission, change, requireNonNull(pods), starts, rehearsal.planner()));
    }
    return summary(
        rehearsal,
        horizon,
        fates,
        bookings,
        Warnings.of(rehearsal, proposal.submissions()).and(limits.warnings()));
  }

  private Run withoutProposal(Duration horizon) {
    Rehearsal rehearsal = new Rehearsal(copy, this::checkTime);
    List<ReservationReport> bookings = firstVerdicts(rehearsal);
    Duration played = rehearsal.play(horizon, () -> false);
    return summary(rehearsal, played, List.of(), bookings, Warnings.of(rehearsal, List.of()));
  }

  /** By the end a window may be over, and its verdict with it. */
  private static List<ReservationReport> firstVerdicts(Rehearsal rehearsal) {
    rehearsal.play(Duration.ZERO, () -> false);
    return rehearsal.planner().reservationReports();
  }

  private void checkTime() {
    if (timeUsed.getAsDouble() >= 1) {
      throw new OutOfTime();
    }
  }

  private static Fate fate(
      Submission submission,
      Applying.Change change,
      List<PodInfo> pods,
      Map<PodRef, Duration> starts,
      Planner planner) {
    Lookup lookup = new Lookup(planner);
    List<PodInfo> live = pods.stream().filter(pod -> pod.status().isLive()).toList();
    Map<String, Integer> byNode =
        live.stream()
            .map(pod -> pod.status().node())
            .filter(Objects::nonNull)
            .collect(groupingBy(node -> node, TreeMap::new, summingInt(node -> 1)));
    Optional<PodRef> waiting =
        live.stream().filter(pod -> pod.status().node() == null).map(PodInfo::ref).findFirst();
    return new Fate(
        submission.id(),
        submission.isManaged(),
        change.pods(),
        change.kept(),
        change.replaced(),
        live.isEmpty() ? null : lookup.queueOf(live.get(0).ref()),
        byNode.entrySet().stream()
            .map(
                seat ->
                    new Seat(
                        seat.getKey(),
                        lookup.rackOf(seat.getKey()),
                        lookup.partitionOf(seat.getKey()),
                        seat.getValue()))
            .toList(),
        live.stream()
            .map(pod -> starts.get(pod.ref()))
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(null),
        waiting.map(pod -> planner.why(pod.namespace(), pod.name())).orElse(null));
  }

  private Run summary(
      Rehearsal rehearsal,
      Duration horizon,
      List<Fate> fates,
      List<ReservationReport> bookings,
      Warnings warnings) {
    Set<PodRef> submitted =
        Submission.podsOf(proposal.submissions(), rehearsal.podsEverSeen()).values().stream()
            .flatMap(List::stream)
            .map(PodInfo::ref)
            .collect(toSet());
    List<Victim> victims = new ArrayList<>();
    Map<String, Shift> tallies = new HashMap<>();
    List<Decision> changes = new ArrayList<>(rehearsal.events());
    rehearsal.warnings().stream()
        .filter(it -> it.reason() == Reason.TIME_LIMIT_REACHED)
        .forEach(changes::add);
    for (Decision event : changes) {
      PodRef pod = event.pod();
      boolean evicted = event.outcome() == Outcome.EVICTED;
      if (evicted) {
        victims.add(
            new Victim(
                event,
                rehearsal.sinceStart(event.at()),
                rehearsal.nodeLostBy(pod),
                rehearsal.nodeOfReplacement(pod)));
      }
      if (!submitted.contains(pod)) {
        Shift shift =
            new Shift(
                pod.namespace(),
                event.workloadName(),
                event.queue(),
                event.outcome() == Outcome.PLACED ? 1 : -1,
                evicted ? 1 : 0);
        tallies.merge(event.workload(), shift, (sum, more) -> add(sum, more, 1));
      }
    }
    Planner planner = rehearsal.planner();
    Map<String, List<QueueReport>> queues = new LinkedHashMap<>();
    queues.put(PartitionSpec.DEFAULT, planner.queueReports());
    queues.putAll(planner.queueReportsByPartition());
    return new Run(horizon, fates, victims, tallies, queues, bookings, warnings);
  }

  private List<ReservationReport> verdicts(Run without, Run with) {
    Set<String> named =
        proposal.reservations().stream().map(ReservationSpec::name).collect(toSet());
    Set<String> refusedAnyway =
        without.reservations().stream()
            .filter(it -> it.refusal() != null)
            .map(it -> it.spec().name())
            .collect(toSet());
    return with.reservations().stream()
        .filter(
            it ->
                named.contains(it.spec().name())
                    || refusedAnyway.contains(it.spec().name()) == (it.refusal() == null))
        .toList();
  }

  private static List<Shift> shifts(Map<String, Shift> without, Map<String, Shift> with) {
    Map<String, Shift> shifts = new TreeMap<>(with);
    without.forEach(
        (workload, anyway) -> {
          Shift nothing = new Shift(anyway.namespace(), anyway.name(), anyway.queue(), 0, 0);
          shifts.put(workload, add(with.getOrDefault(workload, nothing), anyway, -1));
        });
    return shifts.values().stream()
        .filter(shift -> shift.running() != 0 || shift.evictions() != 0)
        .sorted(Comparator.comparingInt(Shift::running))
        .toList();
  }

  private static Shift add(Shift sum, Shift more, int sign) {
    return new Shift(
        sum.namespace(),
        sum.name(),
        sum.queue(),
        sum.running() + sign * more.running(),
        sum.evictions() + sign * more.evictions());
  }

  private Stream<QueueShift> queueShifts(String partition, Run without, Run with) {
    Map<String, QueueReport> before =
        without.queues().getOrDefault(partition, List.of()).stream()
            .collect(toMap(QueueReport::name, it -> it));
    return with.queues().getOrDefault(partition, List.of()).stream()
        .filter(queue -> !queue.equals(before.get(queue.name())) || isOwnAndWarned(queue))
        .map(queue -> new QueueShift(partition, before.get(queue.name()), queue));
  }

  private boolean isOwnAndWarned(QueueReport queue) {
    return !(queue.unoffered().isEmpty()
            && queue.oversubscribed().isEmpty()
            && queue.lostNamespaces().isEmpty())
        && proposal.queues().stream().anyMatch(own -> own.name().equals(queue.name()));
  }
}
