package dev.berth.core.maintenance;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.Outbox;
import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.decision.Reason;
import dev.berth.core.evict.Marks;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.Owner;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.report.Reporter;
import dev.berth.core.rules.Feature;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.NodeAgents;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Trial;
import dev.berth.core.view.MaintenanceView;
import dev.berth.core.view.MaintenanceView.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evicts what would still run on a node at its maintenance time. Each review calls these evictions
 * off and works them out afresh from the facts, the marks and the clock, before any asker is
 * planned. So one that has lost its cause ends, and a restart loses nothing.
 */
public final class Drain implements Feature {
  /** A pod that ends on time needs a moment to say so. */
  private static final Duration TOLERANCE = Duration.ofSeconds(5);

  /** A time that is further past than this is taken for a slip, or for one that was forgotten. */
  private static final Duration GIVE_UP_AFTER = Duration.ofHours(1);

  /** The least notice once the time has passed, so that a slip can be corrected. */
  private static final Duration LATE_NOTICE = Duration.ofMinutes(5);

  private final ClusterState state;
  private final Timers timers;
  private final Book book;
  private final Evictions evictions;
  private final Marks marks;
  private final Reporter reporter;
  private final Exits exits;
  private final NodeWarnings warnings;
  private final Focus focus = new Focus();
  private SortedMap<String, MaintenanceView> views = new TreeMap<>();
  private Set<Pod> observed = Set.of();
  private Instant trustsEndsFrom = Instant.MAX;

  public Drain(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Outbox outbox,
      Book book,
      Evictions evictions,
      Marks marks,
      Reporter reporter) {
    this.state = state;
    this.timers = timers;
    this.book = book;
    this.evictions = evictions;
    this.marks = marks;
    this.reporter = reporter;
    exits = new Exits(state, queues);
    warnings = new NodeWarnings(outbox);
  }

  /**
   * For a copy that is played forward. Its pods may stay past their ends, as real ones need not.
   */
  public void trustEndsFrom(Instant time) {
    trustsEndsFrom = time;
  }

  /** By node. */
  public SortedMap<String, MaintenanceView> views() {
    return views;
  }

  @Override
  public void inReview() {
    if (!views.isEmpty() || !state.topology().maintainedNodes().isEmpty()) {
      evictions.cancelForMaintenance();
      new Review().run();
      warnings.update(views.values());
    }
  }

  /** A DaemonSet's pod and a static pod go down with their node, as in a drain by kubectl. */
  private static boolean belongsToItsNode(Pod pod, Node node) {
    if (pod.info().managed()) {
      return NodeAgents.isDaemonOn(pod, node);
    }
    Owner owner = pod.info().owner();
    return NodeAgents.isOfDaemonSet(pod.info()) || (owner != null && owner.kind().equals("Node"));
  }

  private final class Review {
    private final Instant now = timers.now();
    private final Map<Node, Tally> tallies = new LinkedHashMap<>();
    private final Set<Pod> mustGo = new HashSet<>();
    // These are short because a pod is leaving for maintenance, and will allow the next in turn.
    private final Set<BudgetInfo> recovering = new HashSet<>();
    private final Map<Pod, Obstacle> obstacles = new HashMap<>();
    private final Set<Pod> wouldGo = new HashSet<>();
    private Instant next = Instant.MAX;

    void run() {
      Collection<Node> nodes = state.topology().maintainedNodes();
      focus.choose(nodes, views, now).forEach(this::survey);
      List<Departure> departures = departuresOf(mustGo.stream());
      Timetable timetable = new Timetable(exits, state.budgets(), mustGo);
      Map<Pod, Instant> starts = new HashMap<>();
      for (int i = departures.size() - 1; i >= 0; i--) {
        starts.put(departures.get(i).first(), focus.startOf(departures.get(i), timetable));
      }
      for (Departure departure : departures) {
        advance(departure, requireNonNull(starts.get(departure.first())), timetable);
      }
      mustGo.forEach(pod -> tallyOf(pod).add(obstacles.get(pod)));
      observed = wouldGo;
      boolean whole = tallies.size() == nodes.size();
      views = whole ? new TreeMap<>() : new TreeMap<>(views);
      tallies.forEach((node, tally) -> views.put(node.name(), tally.viewOf(node)));
      if (!whole) {
        lookAgainAt(focus.nextWholeLook());
        views.values().stream()
            .flatMap(view -> Stream.ofNullable(view.nextNotice()))
            .forEach(this::lookAgainAt);
      }
      if (!next.equals(Instant.MAX)) {
        timers.reviewAt(next);
      }
    }

    private void survey(Node node) {
      Tally tally = new Tally();
      tallies.put(node, tally);
      Instant time = node.maintenanceAt();
      if (time == null) {
        return;
      }
      lookAgainAt(time);
      lookAgainAt(time.plus(GIVE_UP_AFTER));
      for (Pod pod : node.boundPods()) {
        Instant deadline = pod.status().deletionDeadline();
        if (pod.isPlaceholder() || belongsToItsNode(pod, node)) {
          continue;
        }
        if (deadline != null) {
          boolean stuck = deadline.isBefore(now) && !pod.willBeGone();
          boolean late = stuck || deadline.isAfter(time) || !time.isAfter(now);
          tally.add(late ? Obstacle.TERMINATING : null);
          recovering.addAll(state.budgets().infosOver(pod));
        } else if (!pod.hasUnit()) {
          tally.add(Obstacle.UNMANAGED);
        } else if (pod.isVictim()) {
          tally.add(exits.ifEvicted(List.of(pod), now).isAfter(time) ? Obstacle.TOO_LATE : null);
        } else if (endsBy(time, pod)) {
          tally.add(null);
        } else if (isGivenUp(time, pod)) {
          tally.add(Obstacle.TIME_PASSED);
        } else {
          mustGo.add(pod);
        }
      }
    }

    /** A pod that has outlived its expected runtime may run until it is stopped. */
    private boolean endsBy(Instant time, Pod pod) {
      return holds(exits.byItself(pod, now), time) || holds(exits.ifStopped(pod, now), time);
    }

    /** Whether the exit is in time, and has not been missed. */
    private boolean holds(@Nullable Instant exit, Instant time) {
      if (exit == null || exit.isAfter(time)) {
        return false;
      }
      Instant late = exit.plus(TOLERANCE);
      lookAgainAt(late);
      return late.isAfter(now) || late.isAfter(trustsEndsFrom);
    }

    /** A notice that is running by then is carried out. */
    private boolean isGivenUp(Instant time, Pod pod) {
      EvictionMark mark = marks.of(pod);
      return !time.plus(GIVE_UP_AFTER).isAfter(now)
          && (mark == null || !mark.asker().equals(Departure.causeOn(Departure.nodeOf(pod))));
    }

    /** In the order in which they go. Those that have had their notice keep their turn. */
    private List<Departure> departuresOf(Stream<Pod> pods) {
      List<Departure> noticed = new ArrayList<>();
      List<Departure> others = new ArrayList<>();
      Set<Pod> taken = new HashSet<>();
      for (Pod pod : pods.sorted(Departure.MOST_URGENT_FIRST).toList()) {
        if (!taken.contains(pod)) {
          Departure departure = Departure.of(pod);
          taken.addAll(departure.members());
          (hasHadNotice(departure) ? noticed : others).add(departure);
        }
      }
      noticed.addAll(others);
      return noticed;
    }

    private Stream<EvictionMark> marksOf(Departure departure) {
      return departure.members().stream()
          .filter(Pod::isStaying)
          .map(marks::of)
          .filter(Objects::nonNull);
    }

    private boolean hasHadNotice(Departure departure) {
      return marksOf(departure).anyMatch(mark -> mark.asker().equals(departure.cause()));
    }

    /** Announces its eviction if that is due, and notes what keeps each of its pods too long. */
    private void advance(Departure departure, Instant start, Timetable timetable) {
      List<Pod> pods = departure.toEvict();
      if (pods.isEmpty()) {
        return;
      }
      boolean due = !start.isAfter(now) || hasHadNotice(departure);
      Obstacle obstacle = obstacleTo(pods, due);
      if (due) {
        focus.noteDue(pods);
      }
      if (!due) {
        lookAgainAt(start);
        pods.stream().filter(mustGo::contains).forEach(pod -> tallyOf(pod).noticeAt(start));
      } else if (obstacle == Obstacle.EVICTION_OFF) {
        observe(departure, pods);
      } else if (obstacle == null
          // A member that is being bound must go with the rest, and its bind brings a review.
          && departure.members().stream().noneMatch(pod -> pod.hasReached(Hold.Stage.PASSED))) {
        departure.holders().toList().forEach(book::replan);
        evictions.announceForMaintenance(evictionOf(departure, pods, start));
      }
      Instant gone = due ? exits.ifEvicted(pods, now) : now;
      for (Pod pod : pods) {
        if (mustGo.contains(pod)) {
          boolean late = gone.isAfter(Departure.timeFor(pod));
          obstacles.compute(
              pod, (unused, old) -> obstacle != null ? obstacle : late ? Obstacle.TOO_LATE : null);
        }
      }
      if (obstacle != null && obstacle != Obstacle.EVICTION_OFF) {
        // What keeps a gang or a driver need not keep its extras or its workers.
        departuresOf(departure.followers().filter(mustGo::contains))
            .forEach(part -> advance(part, focus.startOf(part, timetable), timetable));
      }
    }

    private @Nullable Obstacle obstacleTo(List<Pod> pods, boolean due) {
      if (!state.policy().enforces()) {
        return Obstacle.EVICTION_OFF;
      }
      if (pods.stream().anyMatch(pod -> pod.membership().unreadable() != null)) {
        return Obstacle.GROUP_UNREADABLE;
      }
      if (pods.stream()
          .anyMatch(pod -> pod.isEvictionRefused() && !pod.isEvictionRefusedByBudget())) {
        return Obstacle.EVICTION_REFUSED;
      }
      if (budgetsAllow(pods)) {
        return null;
      }
      return due || pods.stream().noneMatch(this::awaitsItsTurn) ? Obstacle.BUDGET : null;
    }

    private boolean awaitsItsTurn(Pod pod) {
      return state.budgets().infosOver(pod).stream().anyMatch(recovering::contains);
    }

    private boolean budgetsAllow(List<Pod> pods) {
      if (pods.size() == 1 || pods.stream().noneMatch(state.budgets()::guards)) {
        return pods.stream().allMatch(this::mayGo);
      }
      try (Trial trial = state.ledger().trial()) {
        for (Pod pod : pods) {
          if (!mayGo(pod)) {
            return false;
          }
          trial.condemn(pod, null);
        }
        return true;
      }
    }

    private boolean mayGo(Pod pod) {
      return !pod.isEvictionRefused() && state.budgets().allows(pod);
    }

    private Eviction evictionOf(Departure departure, List<Pod> pods, Instant start) {
      Map<Pod, Reason> victims = new LinkedHashMap<>();
      for (Pod pod : pods) {
        victims.put(pod, Reason.MAINTENANCE);
        recovering.addAll(state.budgets().infosOver(pod));
      }
      Instant notBefore = Instant.MIN;
      if (!departure.time().isAfter(now)) {
        notBefore = endOfLateNotice(pods);
      } else if (marksOf(departure).anyMatch(Departure::isForMaintenance)) {
        // If the time was put off a little, so is a notice that is running.
        notBefore = start.plus(exits.longestNotice(pods));
      }
      return new Eviction(departure.cause(), victims, notBefore);
    }

    /** It must not make another of their nodes late, for which they would have to go anyway. */
    private Instant endOfLateNotice(List<Pod> pods) {
      Duration grace = exits.longestGrace(pods);
      return pods.stream()
          .filter(pod -> mustGo.contains(pod) && Departure.timeFor(pod).isAfter(now))
          .map(pod -> Departure.timeFor(pod).minus(Exits.MARGIN).minus(grace))
          .reduce(now.plus(LATE_NOTICE), Exits::earlier);
    }

    private void observe(Departure departure, List<Pod> pods) {
      if (state.policy().mode() == Policy.Mode.OBSERVE) {
        Eviction eviction = evictionOf(departure, pods, now);
        for (Pod pod : pods) {
          if (wouldGo.add(pod) && !observed.contains(pod)) {
            reporter.wouldEvict(pod, eviction);
          }
        }
      }
    }

    private Tally tallyOf(Pod pod) {
      return requireNonNull(tallies.get(Departure.nodeOf(pod)));
    }

    private void lookAgainAt(Instant time) {
      if (time.isAfter(now)) {
        next = Exits.earlier(next, time);
      }
    }
  }
}
