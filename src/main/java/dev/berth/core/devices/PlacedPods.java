package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pods with devices that are bound or held, in trials too. */
final class PlacedPods {
  private record Game(long signature, long facts, Unit unit, boolean now) {}

  private final Claims claims;
  private final Set<Pod> inNeed = new LinkedHashSet<>();
  private final Set<Pod> leavingSharers = new LinkedHashSet<>();
  private final Map<Game, Optional<DeviceObstacle>> played = new HashMap<>();
  // Of all that an allocation depends on. A change that is undone, or that bears on none, leaves it
  // as it was.
  private long signature;
  private long facts;

  PlacedPods(Claims claims) {
    this.claims = claims;
  }

  /** A pod on a node is counted out with -1 before a change, and in with 1 after it. */
  void count(Pod pod, int sign) {
    Demand demand = pod.demand();
    if (!demand.needs().isEmpty()) {
      list(inNeed, pod, sign > 0);
    }
    if (!demand.shared().isEmpty()) {
      demand.shared().forEach(shared -> claims.countSharer(pod, shared.claim(), sign));
      list(leavingSharers, pod, sign > 0 && pod.isLeaving() && pod.isCharged());
    }
    Hold hold = pod.hold();
    long state =
        Objects.hash(
            requireNonNull(pod.node()).name(),
            hold == null ? 0 : hold.sequence(),
            pod.hasReached(Hold.Stage.CLEARED),
            pod.hasReached(Hold.Stage.PASSED),
            pod.isLeaving());
    signature +=
        sign * new SplittableRandom(((long) pod.ref().uid().hashCode() << 32) ^ state).nextLong();
  }

  static void list(Set<Pod> pods, Pod pod, boolean belongs) {
    if (belongs) {
      pods.add(pod);
    } else {
      pods.remove(pod);
    }
  }

  /** Those that have yet to get their devices. */
  Set<Pod> inNeed() {
    return inNeed;
  }

  void noteNewFact() {
    facts++;
  }

  /** Plays it, unless it has been played for the unit with everything as it is. */
  @Nullable DeviceObstacle once(Unit unit, boolean now, Supplier<@Nullable DeviceObstacle> play) {
    Game game = new Game(signature, facts, unit, now);
    Optional<DeviceObstacle> result = played.get(game);
    if (result == null) {
      result = Optional.ofNullable(play.get());
      played.keySet().removeIf(old -> old.signature() != signature || old.facts() != facts);
      played.put(game, result);
    }
    return result.orElse(null);
  }

  /**
   * What the queue keeps although the pods that are charged for it leave, since others share their
   * claims.
   */
  Resources stillSharedUnder(Account queue) {
    Resources sum = Resources.NONE;
    for (Pod pod : leavingSharers) {
      for (Demand.Shared shared :
          queue.contains(pod.account()) ? pod.demand().shared() : List.<Demand.Shared>of()) {
        if (shared.charged()
            && claims.placedUsersOf(shared.claim()).stream()
                .anyMatch(
                    other ->
                        other.isBound()
                            && !other.isLeaving()
                            && other.isCharged()
                            && other.account().equals(pod.account()))) {
          sum = sum.plus(shared.devices());
        }
      }
    }
    return sum;
  }

  Resources stillSharedOn(Node node, Function<ResourceClaim.Id, Carriers> carriers) {
    Resources sum = Resources.NONE;
    for (Pod pod : node.boundPods()) {
      for (Demand.Shared shared :
          pod.isLeaving() ? pod.demand().shared() : List.<Demand.Shared>of()) {
        if (carriers.apply(shared.claim()).takesRoom(pod)
            && claims.placedUsersOf(shared.claim()).stream()
                .anyMatch(other -> !other.isLeaving())) {
          sum = sum.plus(shared.devices().min(pod.demand().room()));
        }
      }
    }
    return sum;
  }

  Resources chargeOnMoving(List<Pod> pods, Account queue) {
    Resources sum = Unit.requestsOf(pods);
    Set<ResourceClaim.Id> counted = new HashSet<>();
    for (Pod pod : pods) {
      for (Demand.Shared shared : pod.demand().shared()) {
        sum = shared.charged() ? sum.minus(shared.devices()) : sum;
        if (counted.add(shared.claim())
            && claims.placedUsersOf(shared.claim()).stream()
                .noneMatch(
                    other ->
                        other.isStaying() && other.isCharged() && other.account().equals(queue))) {
          sum = sum.plus(shared.devices());
        }
      }
    }
    return sum;
  }
}
