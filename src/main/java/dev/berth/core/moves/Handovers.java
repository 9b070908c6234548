package dev.berth.core.moves;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.book.Victims;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.pacing.Timers;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.rules.Feature;
import dev.berth.core.rules.PodObserver;
import dev.berth.core.rules.StartRule;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import dev.berth.core.state.graph.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives the room that is kept for a moved pod to its replacement. The pod's mark names the node, so
 * a new leader keeps the same room.
 */
public final class Handovers implements Feature, PodObserver {
  /** Room that no replacement has taken by this long after the pod's end is given out again. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** A pod whose eviction has begun, as it was then: its Job may disown it. */
  private static final class Move {
    final Pod pod;
    final PodInfo info;
    final WorkloadKey workload;
    final String destination;
    // Whether a pod of its workload is too old to be its replacement.
    final Predicate<Pod> wasThere;
    Instant endsBy = Instant.MAX;
    @Nullable Pod replacement;

    Move(Pod pod, String destination, Predicate<Pod> wasThere) {
      this.pod = pod;
      this.destination = destination;
      this.wasThere = wasThere;
      info = pod.info();
      workload = pod.workload().key();
    }

    /** A StatefulSet's new pod has the old one's name. Other controllers' pods are all alike. */
    boolean mayBeReplacedBy(Pod other) {
      Owner owner = info.owner();
      return owner != null
          && owner.equals(other.info().owner())
          && other.hasUnit()
          && !wasThere.test(other)
          && (!owner.kind().equals("StatefulSet") || other.ref().name().equals(info.ref().name()));
    }
  }

  private final ClusterState state;
  private final QueueTree queues;
  private final Timers timers;
  private final Book book;
  private final Victims victims;
  private final MoveRules rules;
  private final StartRule limits;
  private final Map<Pod, Move> moves = new LinkedHashMap<>();
  // Those that an earlier leader began, and whose room is not kept yet.
  private final List<Move> inherited = new ArrayList<>();

  /** {@code limits} bind even a replacement, which takes nothing that its queue did not have. */
  public Handovers(
      ClusterState state,
      QueueTree queues,
      Timers timers,
      Book book,
      Victims victims,
      MoveRules rules,
      StartRule limits) {
    this.state = state;
    this.queues = queues;
    this.timers = timers;
    this.book = book;
    this.victims = victims;
    this.rules = rules;
    this.limits = limits;
  }

  @Override
  public void seen(Pod pod, PodStatus before) {
    EvictionMark mark = pod.status().mark();
    if (mark == null
        || !pod.isTerminating()
        || !pod.isCharged()
        || before.deletionDeadline() != null) {
      return;
    }
    String destination = mark.destination();
    if (destination != null && !mark.deadline().isAfter(timers.now()) && !moves.containsKey(pod)) {
      Move move =
          new Move(pod, destination, other -> other.info().createdAt().isBefore(mark.deadline()));
      moves.put(pod, move);
      inherited.add(move);
    }
  }

  /** Before any unit is planned, so that none takes the room in between. */
  @Override
  public void afterAdmission(News news) {
    inherited.forEach(this::keepRoomAgain);
    inherited.clear();
    for (Pod pod : List.copyOf(state.ledger().moving())) {
      if (!pod.isStaying() && !moves.containsKey(pod)) {
        // It has ended by itself during its notice.
        victims.releaseRoom(pod);
      }
    }
    for (Move move : List.copyOf(moves.values())) {
      rules.expectReplacementOf(move.info);
      if (!goesOn(move)) {
        moves.remove(move.pod);
        victims.releaseRoom(move.pod);
      }
    }
  }

  private void keepRoomAgain(Move move) {
    victims.releaseRoom(move.pod);
    Node node = state.topology().node(move.destination);
    if (node != null
        && move.pod.isBound()
        && !hasRunOut(move)
        && move.pod.footprint().fitsIn(node.roomNow())) {
      victims.keepRoom(move.pod, node);
    }
  }

  @Override
  public void publish() {
    // Those whose eviction was refused, or called off.
    moves
        .values()
        .removeIf(move -> move.replacement == null && move.pod.isStaying() && !hasBegun(move.pod));
    for (Pod pod : state.ledger().moving()) {
      if (pod.isStaying() && hasBegun(pod) && !moves.containsKey(pod)) {
        String destination = requireNonNull(pod.destination()).name();
        moves.put(pod, new Move(pod, destination, Set.copyOf(pod.workload().pods())::contains));
        rules.expectReplacementOf(pod.info());
      }
    }
  }

  private static boolean hasBegun(Pod moved) {
    Unit asker = moved.asker();
    return asker != null
        && !(asker.state() instanceof UnitState.Evicting announced
            && announced.eviction().takes(moved));
  }

  private boolean goesOn(Move move) {
    if (hasRunOut(move) || rules.controllerOf(move.info) == null) {
      return false;
    }
    if (move.replacement == null) {
      move.replacement = replacementIn(move);
    }
    Pod replacement = move.replacement;
    if (replacement == null) {
      return true;
    }
    replacement.noteMayHaveBeenMoved();
    if (!replacement.isWaiting()) {
      return false;
    }
    if (replacement.unit().leftOut() != null) {
      return true;
    }
    victims.releaseRoom(move.pod);
    // Any change to a waiting pod costs it its hold, so it may be given the room more than once.
    return replacement.hold() != null || giveRoom(replacement, move.destination);
  }

  private boolean hasRunOut(Move move) {
    if (!move.pod.isStaying()) {
      Instant deadline = move.pod.status().deletionDeadline();
      Instant end = move.pod.isBound() && deadline != null ? deadline : timers.now();
      if (end.plus(PATIENCE).isBefore(move.endsBy)) {
        move.endsBy = end.plus(PATIENCE);
        if (move.endsBy.isAfter(timers.now())) {
          timers.passAt(move.endsBy);
        }
      }
    }
    return !timers.now().isBefore(move.endsBy);
  }

  private @Nullable Pod replacementIn(Move move) {
    Workload workload = state.workloads().named(move.workload);
    return workload == null
        ? null
        : workload.pods().stream()
            .filter(move::mayBeReplacedBy)
            .filter(
                pod -> moves.values().stream().noneMatch(other -> pod.equals(other.replacement)))
            .min(Comparator.comparing(Pod::isBound).thenComparing(Pod.BY_AGE))
            .orElse(null);
  }

  /** One that differs from the moved pod, or whose node has changed, may have to take its turn. */
  private boolean giveRoom(Pod replacement, String destination) {
    Unit unit = replacement.unit();
    Node node = state.topology().node(destination);
    boolean fits =
        node != null
            && !unit.isGang()
            && unit.gangAbove() == null
            && !unit.failsToBind()
            && limits.refusalOf(unit) == null
            && queues.blocking(unit.account(), Account::planned, replacement.requests()) == null
            && Destinations.fits(replacement, node, state);
    if (fits) {
      book.holdAfterMove(replacement, requireNonNull(node));
    }
    return fits;
  }
}
