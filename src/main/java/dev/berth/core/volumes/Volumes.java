package dev.berth.core.volumes;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Mounts.Attachment;
import dev.berth.core.model.policy.TopologyKeys;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.storage.StorageFact.Attached;
import dev.berth.core.model.storage.StorageFact.Unreadable;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All that is known of claims and storage. A pod without volumes is in none of its indexes. */
public final class Volumes {
  private final LongConsumer work;
  // By kind and name.
  private final Map<String, Map<String, StorageFact>> facts = new HashMap<>();
  private final Set<Unreadable> unreadable = EnumSet.noneOf(Unreadable.class);
  private final Claims claims = new Claims();
  private final AttachLimits limits;
  private final Stock stock;
  private final Bindings bindings;
  private final Set<Pod> waiting = new HashSet<>();
  private final Set<Pod> held = new LinkedHashSet<>();
  private final Set<String> remountedNodes = new LinkedHashSet<>();

  /** {@code work} is told the steps of each test, and may throw to stop a search. */
  public Volumes(LongConsumer work) {
    this.work = work;
    limits = new AttachLimits(claims, unreadable, work);
    stock = new Stock(unreadable, work);
    bindings = new Bindings(claims, stock, work);
  }

  public @Nullable ClaimInfo claim(ClaimInfo.Id id) {
    return claims.get(id);
  }

  /** Null removes it. Returns whether that is a change. */
  public boolean setClaim(ClaimInfo.Id id, @Nullable ClaimInfo claim) {
    boolean changed = claims.set(id, claim);
    if (changed) {
      bindings.claimChanged(id);
      claims.usersOf(id).forEach(this::noteMountsOf);
    }
    return changed;
  }

  /** Puts the fact in the place of its namesake, or removes that. Returns the namesake. */
  public @Nullable StorageFact set(StorageFact fact, boolean exists) {
    Map<String, StorageFact> ofKind = facts.computeIfAbsent(fact.kind(), unused -> new HashMap<>());
    StorageFact before = exists ? ofKind.put(fact.name(), fact) : ofKind.remove(fact.name());
    if (before != null) {
      count(before, -1);
    }
    if (exists) {
      count(fact, 1);
    }
    if (!(fact instanceof Attached) && !Objects.equals(before, exists ? fact : null)) {
      bindings.takeAllBack();
    }
    return before;
  }

  public boolean has(StorageFact fact) {
    return fact.equals(facts.getOrDefault(fact.kind(), Map.of()).get(fact.name()));
  }

  private void count(StorageFact fact, int sign) {
    if (fact instanceof Attached attached) {
      limits.count(attached, sign);
      remountedNodes.add(attached.node());
    } else if (fact instanceof StorageFact.NodeDrivers node) {
      limits.count(node, sign);
    } else if (fact instanceof StorageFact.SpareVolume volume) {
      stock.count(volume, sign);
    } else if (fact instanceof StorageFact.Pool pool) {
      stock.count(pool, sign);
    } else if (fact instanceof StorageFact.Driver driver) {
      stock.count(driver, sign);
    } else if (sign > 0) {
      unreadable.add((Unreadable) fact);
    } else {
      unreadable.remove((Unreadable) fact);
    }
  }

  /** A pod on a node is counted out with -1 before a change, and in with 1 after it. */
  public void count(Pod pod, int sign) {
    if (!pod.constraints().hasVolumes()) {
      return;
    }
    claims.count(pod, sign);
    bindings.count(pod, sign);
    if (sign < 0) {
      held.remove(pod);
    } else if (!pod.isBound()) {
      held.add(pod);
    } else if (waiting.remove(pod)) {
      noteMountsOf(pod);
    }
  }

  public void added(Pod pod) {
    if (pod.constraints().hasVolumes()) {
      noteMountsOf(pod);
      if (!pod.isBound() && pod.info().managed()) {
        waiting.add(pod);
      }
    }
  }

  public void removed(Pod pod) {
    if (pod.constraints().hasVolumes()) {
      noteMountsOf(pod);
      waiting.remove(pod);
      bindings.forget(pod);
    }
  }

  private void noteMountsOf(Pod pod) {
    if (pod.isBound()) {
      remountedNodes.add(requireNonNull(pod.node()).name());
    }
  }

  public void setOwnLimits(String node, Map<String, Integer> byDriver) {
    limits.setOwn(node, byDriver);
  }

  public void nodeChanged() {
    bindings.takeAllBack();
  }

  /** Whether any managed pod with volumes waits. If none does, no fact here can change the plan. */
  public boolean anyWaiting() {
    return !waiting.isEmpty();
  }

  /** The pods with volumes that have a hold. */
  public Set<Pod> heldPods() {
    return held;
  }

  /** The pods that are bound or held with the claim. */
  public Set<Pod> usersOf(ClaimInfo.Id claim) {
    return claims.usersOf(claim);
  }

  /** Null if it has none. */
  public @Nullable PodVolumes of(Pod pod) {
    return pod.constraints().hasVolumes()
        ? new PodVolumes(pod, claims, limits, stock, bindings, work)
        : null;
  }

  /** Whether some node has a limit for the driver of one of its volumes. */
  public boolean isLimited(Pod pod) {
    PodVolumes volumes = of(pod);
    return volumes != null && volumes.isLimited();
  }

  /** What a held pod's volumes have yet to wait for on its node. */
  public @Nullable Obstacle awaitedBy(Pod pod) {
    PodVolumes volumes = of(pod);
    return volumes == null ? null : volumes.shortageOn(requireNonNull(pod.node()), true);
  }

  /** Why one of its claims keeps the pod from starting on any node. */
  public @Nullable String problemOf(Pod pod) {
    for (String name : pod.constraints().claims()) {
      ClaimInfo claim = claims.get(Claims.idOf(pod, name));
      if (claim == null) {
        return "claim " + name + " does not exist";
      }
      if (Claims.isEphemeral(pod, name) && !claim.isOwnedBy(pod.ref().uid())) {
        return "claim " + name + " was not made for this pod";
      }
      if (claim.state() == ClaimInfo.State.UNUSABLE) {
        return "claim " + name + " is not bound";
      }
    }
    return null;
  }

  /** Why an eviction for these pods, which have no nodes, would rest on a guess. */
  public @Nullable String doubtAbout(List<Pod> pods) {
    if (!anyWaiting() || pods.stream().noneMatch(pod -> pod.constraints().hasVolumes())) {
      return null;
    }
    Set<Unreadable> missed = EnumSet.noneOf(Unreadable.class);
    Set<ClaimInfo.Id> wanted = new HashSet<>();
    for (Pod pod : pods) {
      limits.forEachVolumeOf(
          pod, volume -> Optional.ofNullable(limits.unreadableFor(volume)).ifPresent(missed::add));
      for (ClaimInfo claim : Claims.unboundAmong(claims.of(pod))) {
        ClaimInfo.Request request = requireNonNull(claim.request());
        Optional.ofNullable(stock.unreadableFor(request)).ifPresent(missed::add);
        boolean scatters =
            !wanted.add(claim.id())
                && !request.traits().isForManyNodes()
                && !TopologyKeys.HOST.equals(pod.options().within());
        if (scatters || (!claim.forOnePod() && claims.hasUserBesides(pod, claim.id()))) {
          return "another pod shares the unbound claim %s, and may decide where its volume is"
              .formatted(claim.name());
        }
      }
    }
    return missed.isEmpty()
        ? null
        : "Berth cannot list or watch "
            + missed.stream().map(Unreadable::resource).collect(Collectors.joining(" or "));
  }

  /** The nodes whose attachments, or bound pods with volumes, have changed since the last call. */
  public List<String> takeRemountedNodes() {
    List<String> nodes = List.copyOf(remountedNodes);
    nodes.forEach(remountedNodes::remove);
    return nodes;
  }

  public List<Attached> stuckAttachments() {
    return limits.allAttached().filter(Attached::stuck).toList();
  }

  /** What is attached to the node, and used by none of its pods. */
  public List<Attached> unusedOn(Node node) {
    if (limits.attachedTo(node).isEmpty()) {
      return List.of();
    }
    Set<Attachment> used = new HashSet<>();
    node.boundPods().forEach(pod -> limits.forEachVolumeOf(pod, used::add));
    return limits.attachedTo(node).stream().filter(it -> !used.contains(it.volume())).toList();
  }
}
