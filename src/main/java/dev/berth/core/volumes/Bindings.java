package dev.berth.core.volumes;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact.Pool;
import dev.berth.core.model.storage.StorageFact.SpareVolume;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.Obstacle.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds storage for unbound claims, and keeps that of each held pod for it until its claim is
 * bound. A change only takes shares back. They are given out again before the next question.
 */
final class Bindings {
  /** An available volume, or bytes of a pool. */
  private record Share(@Nullable SpareVolume volume, @Nullable Pool pool, long bytes) {}

  private final Claims claims;
  private final Stock stock;
  private final LongConsumer work;

  // Pods that have been held with an unbound claim, and those of them that are owed their shares.
  private final Set<Pod> holders = new LinkedHashSet<>();
  private final Set<Pod> owed = new LinkedHashSet<>();
  private final Map<ClaimInfo.Id, Share> shares = new HashMap<>();
  private final Map<String, ClaimInfo.Id> takersByVolume = new HashMap<>();
  private final Map<String, Long> bytesByPool = new HashMap<>();

  Bindings(Claims claims, Stock stock, LongConsumer work) {
    this.claims = claims;
    this.stock = stock;
    this.work = work;
  }

  /** As the ledger counts a pod out before a change, and in after it. */
  void count(Pod pod, int sign) {
    if (sign < 0) {
      takeBackFrom(pod);
    } else if ((!pod.isBound() || holders.contains(pod))
        && claims.of(pod).stream().anyMatch(claim -> claim.request() != null)) {
      holders.add(pod);
      owed.add(pod);
    } else {
      forget(pod);
    }
  }

  void forget(Pod pod) {
    holders.remove(pod);
    owed.remove(pod);
  }

  private void takeBackFrom(Pod pod) {
    owed.remove(pod);
    for (String name : pod.constraints().claims()) {
      ClaimInfo.Id id = Claims.idOf(pod, name);
      if (!claims.hasUserBesides(pod, id)) {
        takeBack(id);
      }
    }
  }

  private void takeBack(ClaimInfo.Id id) {
    Share share = shares.remove(id);
    if (share != null && share.volume() != null) {
      takersByVolume.remove(share.volume().name());
    } else if (share != null && share.pool() != null) {
      bytesByPool.computeIfPresent(
          share.pool().name(),
          (unused, bytes) -> bytes == share.bytes() ? null : bytes - share.bytes());
    }
  }

  void claimChanged(ClaimInfo.Id id) {
    takeBack(id);
    claims.usersOf(id).forEach(pod -> count(pod, 1));
  }

  /** The stock, or what a node can reach of it, has changed. */
  void takeAllBack() {
    if (!holders.isEmpty()) {
      shares.clear();
      takersByVolume.clear();
      bytesByPool.clear();
      holders.removeIf(pod -> pod.node() == null);
      owed.addAll(holders);
    }
  }

  /** What keeps these claims from getting volumes on the node, were no other pod held. */
  @Nullable Obstacle obstacleAlone(Pod pod, List<ClaimInfo> unbound, Node node) {
    return new Search(pod, node, false).run(unbound);
  }

  /** The same with what the held pods leave. */
  @Nullable Obstacle obstacleBesideHolds(Pod pod, List<ClaimInfo> unbound, Node node) {
    giveOutWhatIsOwed();
    Obstacle obstacle = new Search(pod, node, true).run(unbound);
    return obstacle == null ? null : new Obstacle(Kind.HELD, obstacle.subject());
  }

  /** A search may be stopped at any step, so nothing is written until it has ended. */
  private void giveOutWhatIsOwed() {
    while (!owed.isEmpty()) {
      Pod pod = owed.iterator().next();
      Search search = new Search(pod, requireNonNull(pod.node()), true);
      if (search.run(Claims.unboundAmong(claims.of(pod))) == null) {
        search.found.forEach(this::give);
      }
      owed.remove(pod);
    }
  }

  private void give(ClaimInfo.Id id, Share share) {
    takeBack(id);
    shares.put(id, share);
    if (share.volume() != null) {
      takersByVolume.put(share.volume().name(), id);
    } else if (share.pool() != null) {
      bytesByPool.merge(share.pool().name(), share.bytes(), Long::sum);
    }
  }

  /** For one pod on one node. Each claim takes the smallest volume that is left, or a new one. */
  private final class Search {
    private final Pod pod;
    private final Node node;
    private final boolean besideHolds;
    private final Map<ClaimInfo.Id, Share> found = new HashMap<>();
    private final Set<String> chosenVolumes = new HashSet<>();
    // By pool: what its claims have a share of already, and what this search has taken.
    private final Map<String, Long> ownBytes = new HashMap<>();
    private final Map<String, Long> chosenBytes = new HashMap<>();

    Search(Pod pod, Node node, boolean besideHolds) {
      this.pod = pod;
      this.node = node;
      this.besideHolds = besideHolds;
    }

    @Nullable Obstacle run(List<ClaimInfo> unbound) {
      work.accept(2L * unbound.size());
      for (ClaimInfo claim : unbound) {
        Share share = shares.get(claim.id());
        if (share != null && share.pool() != null) {
          ownBytes.merge(share.pool().name(), share.bytes(), Long::sum);
        }
      }
      for (ClaimInfo claim : unbound) {
        Kind kind = serve(claim.id(), requireNonNull(claim.request()));
        if (kind != null) {
          return new Obstacle(kind, claim.name());
        }
      }
      return null;
    }

    private @Nullable Kind serve(ClaimInfo.Id id, ClaimInfo.Request request) {
      if (request.selectedNode() != null) {
        return provision(id, request);
      }
      SpareVolume settled = settledFor(id, request);
      if (settled != null) {
        return settled.nodes().includes(node.info()) ? null : Kind.OUT_OF_REACH;
      }
      SpareVolume spare = stock.smallestFor(request, node, volume -> isFree(volume, id));
      if (spare == null) {
        return provision(id, request);
      }
      chosenVolumes.add(spare.name());
      found.put(id, new Share(spare, null, 0));
      return null;
    }

    /** The volume that the claim will get, whichever node this pod goes to. */
    private @Nullable SpareVolume settledFor(ClaimInfo.Id id, ClaimInfo.Request request) {
      SpareVolume promised = stock.promisedTo(id, request.traits());
      Share share = besideHolds && claims.hasUserBesides(pod, id) ? shares.get(id) : null;
      return promised != null || share == null ? promised : share.volume();
    }

    private boolean isFree(SpareVolume volume, ClaimInfo.Id id) {
      return !chosenVolumes.contains(volume.name())
          && (!besideHolds || takersByVolume.getOrDefault(volume.name(), id).equals(id));
    }

    private @Nullable Kind provision(ClaimInfo.Id id, ClaimInfo.Request request) {
      if (request.provisioner() == null) {
        return Kind.NO_SPARE;
      }
      if (!request.topologies().includes(node.info())) {
        return Kind.TOPOLOGY;
      }
      if (!stock.needsPool(request)) {
        return null;
      }
      long bytes = request.traits().bytes();
      Pool pool = stock.poolFor(request, node, it -> !besideHolds || hasRoom(it, bytes));
      if (pool == null) {
        return Kind.CAPACITY;
      }
      chosenBytes.merge(pool.name(), bytes, Long::sum);
      found.put(id, new Share(null, pool, bytes));
      return null;
    }

    /** kube-scheduler adds nothing up, so a pod that has the pool to itself is judged as it is. */
    private boolean hasRoom(Pool pool, long bytes) {
      String name = pool.name();
      long others = bytesByPool.getOrDefault(name, 0L) - ownBytes.getOrDefault(name, 0L);
      return others == 0 || others + chosenBytes.getOrDefault(name, 0L) + bytes <= pool.free();
    }
  }
}
