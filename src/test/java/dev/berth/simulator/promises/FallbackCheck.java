package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.simulator.cluster.Pods;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The planner says in which partition a unit with fallbacks is ranked, and the other checks judge
 * it there. This judges that choice, by trying the unit in each of its other partitions.
 */
final class FallbackCheck {
  private static final Set<Reason> NEVER_THERE =
      Set.of(Reason.TOO_BIG, Reason.NO_MATCHING_NODE, Reason.ABOVE_MAXIMUM);

  private final Knowledge known;

  FallbackCheck(Knowledge known) {
    this.known = known;
  }

  /** Each is ranked in a partition of its list, and a gang in just one. */
  void checkChoices() {
    Pools pools = new Pools(known.facts);
    for (Map.Entry<String, String> choice : known.facts.rankedElsewhere().entrySet()) {
      PodInfo pod = known.facts.pod(choice.getKey());
      Unit unit = pod == null ? null : known.census().unitOf(choice.getKey());
      if (unit != null && known.census().obstaclesOf(unit).isEmpty()) {
        Promise.WHERE_TO_PLACE.require(
            unit.waiting().stream().map(pools::ofPod).allMatch(choice.getValue()::equals),
            () -> "%s is ranked in %s, which is not for it".formatted(unit, choice.getValue()));
      }
    }
  }

  /** For a unit without holds. */
  void checkAtRest(Unit unit) {
    List<String> choices = choicesOf(unit);
    String here = Pools.partitionOf(unit.queue);
    boolean fitsHere = couldEverStart(unit);
    for (String other : choices.stream().filter(name -> !name.equals(here)).toList()) {
      if (choices.indexOf(other) < choices.indexOf(here) || !fitsHere) {
        Promise.TRUE_REASONS.require(
            !holdsIn(other, unit, this::isSureToBeRanked),
            () -> "%s waits in %s, though its home is %s".formatted(unit, here, other));
      } else {
        boolean isOwed = isOwedIn(other, unit);
        holdsIn(
            other,
            unit,
            there -> {
              RestCheck rest = new RestCheck(known, Map.of());
              if (isOwed && known.ranking().isEntitled(there)) {
                rest.checkNotAsleep(there);
              }
              Promise.TRUE_REASONS.require(
                  !rest.hasFreeRoomFor(there),
                  () -> "%s waits beside free room in %s".formatted(unit, other));
              return true;
            });
      }
    }
  }

  /** Only a guarantee lets a unit evict away from home, or while a later partition has room. */
  void checkAsker(Unit asker) {
    List<String> choices = choicesOf(asker);
    String here = Pools.partitionOf(asker.queue);
    boolean entitled = known.ranking().isEntitled(asker);
    for (String other : choices.stream().filter(name -> !name.equals(here)).toList()) {
      boolean earlier = choices.indexOf(other) < choices.indexOf(here);
      Promise.HOW_TO_EVICT.require(
          entitled || !earlier || !holdsIn(other, asker, this::isSureToBeRanked),
          () -> "%s evicts as a borrower in its fallback %s".formatted(asker, here));
      Promise.NO_USELESS_EVICTION.require(
          (entitled && !earlier)
              || !holdsIn(
                  other, asker, there -> new RestCheck(known, Map.of()).hasFreeRoomFor(there)),
          () -> "%s evicts in %s beside free room in %s".formatted(asker, here, other));
    }
  }

  private boolean couldEverStart(Unit unit) {
    return Collections.disjoint(known.census().obstaclesOf(unit), NEVER_THERE);
  }

  /** The planner may leave out a unit that only its rules, attachments or devices keep off. */
  private boolean isSureToBeRanked(Unit unit) {
    return couldEverStart(unit) && known.census().fitsAnEmptyCluster(unit, Reading.SURE);
  }

  /** Empty for a unit that stays where it is. */
  private List<String> choicesOf(Unit unit) {
    List<String> choices = known.shares().pools().choicesOf(unit.pods.get(0));
    boolean stays =
        choices.size() < 2
            || !unit.bound().isEmpty()
            || unit.gang != null
            || !NEVER_THERE.containsAll(known.census().obstaclesOf(unit))
            || new LimitCheck(known).barsTo(unit).contains(Reason.TOO_MANY_WORKLOADS)
            || known.facts.pods().stream()
                .filter(pod -> Drivers.isDriver(pod) && Pods.isLive(pod))
                .anyMatch(pod -> Census.workloadOf(pod).equals(unit.workload));
    return stays ? List.of() : choices;
  }

  /** Whether the guarantee has room for all that its queue has there, or might send there. */
  private boolean isOwedIn(String partition, Unit unit) {
    String queue = Pools.qualified(Pools.nameOf(unit.queue), partition);
    Resources wanted =
        Unit.requestsOf(
            known.census().units().stream()
                .filter(other -> Pools.nameOf(other.queue).equals(Pools.nameOf(queue)))
                .filter(
                    other ->
                        other.queue.equals(queue)
                            ? known.ranking().isEntitled(other)
                            : choicesOf(other).contains(partition))
                .flatMap(other -> other.pods.stream())
                .toList());
    return known.shares().covers(queue, Resources.NONE, wanted);
  }

  /** Tests the unit as if it were ranked in that partition. */
  private boolean holdsIn(String partition, Unit unit, Predicate<Unit> test) {
    Map<String, String> real = known.facts.rankedElsewhere();
    Map<String, String> supposed = new HashMap<>(real);
    String first = unit.pods.get(0).ref().uid();
    Unit current = Objects.requireNonNull(known.census().unitOf(first));
    Stream.concat(Stream.of(current), known.census().extrasOf(current).stream())
        .flatMap(each -> each.pods.stream())
        .forEach(pod -> supposed.put(pod.ref().uid(), partition));
    return known.supposing(
        supposed, () -> test.test(Objects.requireNonNull(known.census().unitOf(first))));
  }
}
