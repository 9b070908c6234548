package dev.berth.core.rank;

import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.workload.Rankable;
import dev.berth.core.queue.Queue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What is left of one queue's guarantee in a walk: of each booking, and of the part not booked. */
final class Allowances {
  private final Queue queue;
  private final Map<String, Resources> booked;
  private final Set<ResourceClaim.Id> paidClaims = new HashSet<>();
  private Resources unbooked;

  Allowances(Queue queue) {
    this.queue = queue;
    booked = new HashMap<>(queue.booked());
    unbooked = booked.values().stream().reduce(queue.guarantee(), Resources::minus);
  }

  /**
   * What the unit would take of the guarantee. The first entitled unit with a shared claim pays for
   * it, whichever is charged, or an entitled pod could keep a borrower's devices from their owner.
   */
  Resources costOf(Rankable unit) {
    Resources cost = unit.request();
    List<Demand.Shared> claims = unit.sharedClaims();
    Set<ResourceClaim.Id> counted = claims.isEmpty() ? Set.of() : new HashSet<>();
    for (Demand.Shared shared : claims) {
      cost = shared.charged() ? cost.minus(shared.devices()) : cost;
      cost =
          !paidClaims.contains(shared.claim()) && counted.add(shared.claim())
              ? cost.plus(shared.devices())
              : cost;
    }
    return cost;
  }

  boolean cover(Rankable unit, Resources request) {
    String name = unit.reservation();
    // A pod may ask for nothing but a claim that is paid for.
    boolean onlyShares =
        !paidClaims.isEmpty()
            && !queue.entitles(request, request)
            && unit.sharedClaims().stream()
                .anyMatch(
                    it ->
                        paidClaims.contains(it.claim())
                            && queue.entitles(it.devices(), it.devices()));
    return onlyShares
        || queue.entitles(
            request, name == null ? unbooked : booked.getOrDefault(name, Resources.NONE));
  }

  void spend(Rankable unit, Resources request) {
    unit.sharedClaims().forEach(shared -> paidClaims.add(shared.claim()));
    String name = unit.reservation();
    if (name == null) {
      unbooked = unbooked.minus(request);
    } else {
      booked.computeIfPresent(name, (unused, left) -> left.minus(request));
    }
  }
}
