package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.FirstFit;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Judges the planner's figures for the pods with claims, by the claims that it has been told of.
 */
final class ChargeCheck {
  private static final Set<Reason> RESTING_ON_THE_CHARGE =
      Set.of(Reason.NO_MATCHING_NODE, Reason.TOO_BIG, Reason.ABOVE_MAXIMUM);

  private final Knowledge known;
  private final Facts facts;

  ChargeCheck(Knowledge known) {
    this.known = known;
    facts = known.facts;
  }

  /** After each pass: a queue is charged the devices of its running pods' claims, each once. */
  void checkBound() {
    Map<List<ResourceClaim>, List<PodInfo>> byClaims = new HashMap<>();
    for (Seat seat : known.bound(FirstFit::hasClaims)) {
      List<ResourceClaim> claims = Charges.claimsOf(facts, seat.pod());
      if (claims.size() == seat.rules().deviceClaims().size()
          && claims.stream().allMatch(claim -> claim.allocation() != null)) {
        byClaims.computeIfAbsent(claims, unused -> new ArrayList<>()).add(seat.pod());
      }
    }
    byClaims.forEach(
        (claims, pods) ->
            pods.stream()
                .filter(pod -> pod.managed() && !known.isAbandoned(pod))
                .collect(Collectors.groupingBy(known.shares()::queueOf))
                .values()
                .forEach(inQueue -> require(inQueue, sizeOf(claims), sizeOf(claims))));
  }

  void checkAtRest(Unit unit) {
    PodInfo first = unit.waiting().get(0);
    if (!FirstFit.hasClaims(first)
        || !RESTING_ON_THE_CHARGE.containsAll(known.census().obstaclesOf(unit))) {
      return;
    }
    ResourceClaim shared = Charges.sharedBy(facts, first);
    if (shared != null) {
      boolean paid =
          known.bound(pod -> pod.managed() && Pods.isLive(pod)).stream()
              .filter(seat -> shared.equals(Charges.sharedBy(facts, seat.pod())))
              .anyMatch(seat -> known.shares().queueOf(seat.pod()).equals(unit.queue));
      long owed = paid ? 0 : sizeOf(List.of(shared));
      require(unit.waiting(), owed, owed);
      return;
    }
    for (PodInfo pod : unit.waiting()) {
      List<ResourceClaim> claims = Charges.claimsOf(facts, pod);
      if (claims.get(0).allocation() != null || !Gpus.isOpenEnded(claims.get(0).spec())) {
        require(List.of(pod), sizeOf(claims), sizeOf(claims));
      } else if (!known.plan.holds().containsKey(pod.ref().uid())) {
        checkEstimate(unit, pod, claims.get(0).spec());
      }
    }
  }

  /**
   * It is the most that a node could give it, but for those where its unit would pass a maximum.
   */
  private void checkEstimate(Unit unit, PodInfo pod, ClaimSpec claim) {
    Room room = new Room(facts, List.of());
    int least = 0;
    int most = 0;
    for (NodeInfo node : facts.nodes()) {
      int there = new FirstFit(facts).mostOn(claim, node.name());
      if (pod.spec().constraints().selects(node)
          && known
              .shares()
              .allows(
                  unit.queue,
                  List.of(),
                  Resources.of(Workload.GPU, there).times(unit.waiting().size()))) {
        most = Math.max(most, there);
        least = room.isInItsPartition(pod, node) ? Math.max(least, there) : least;
      }
    }
    require(List.of(pod), least, least == 0 ? Long.MAX_VALUE : most);
  }

  private static long sizeOf(List<ResourceClaim> claims) {
    return claims.stream().mapToLong(claim -> Charges.gpusOf(claim).get(Workload.GPU)).sum();
  }

  private static void require(List<PodInfo> pods, long least, long most) {
    long charged = Unit.requestsOf(pods).get(Workload.GPU);
    Promise.MAXIMUM_HOLDS.require(
        least <= charged && charged <= most,
        () ->
            "%s are charged %d devices, where from %d to %d is right"
                .formatted(pods.stream().map(PodInfo::ref).toList(), charged, least, most));
  }
}
