package dev.berth.core.devices;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.state.graph.Pod;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The claims and templates, which pods name each claim, and which claims have each device. */
final class Claims {
  /** A claim's part in one device. */
  record Holding(ResourceClaim claim, ResourceClaim.Result result) {}

  private final Function<String, @Nullable Pod> pods;
  private final Map<ResourceClaim.Id, ResourceClaim> claims = new HashMap<>();
  private final Map<ResourceClaim.Id, ClaimSpec> templates = new HashMap<>();
  // A tenant can make more claims that look like kube-scheduler's, but cannot allocate them.
  private final Map<String, ResourceClaim> plainByOwner = new HashMap<>();
  private final Map<ResourceClaim.Id, Set<Pod>> users = new HashMap<>();
  private final Map<ResourceClaim.Id, Set<Pod>> placedSharers = new HashMap<>();
  private final Map<Pool.Id, Map<String, List<Holding>>> holdings = new HashMap<>();

  /** {@code pods} finds a pod by its UID. */
  Claims(Function<String, @Nullable Pod> pods) {
    this.pods = pods;
  }

  /** Null until the claim has been made from its template, and if it needs none. */
  static ResourceClaim.@Nullable Id idOf(PodInfo pod, Constraints.DeviceClaim claim) {
    String name = claim.fromTemplate() ? pod.claimNames().get(claim.name()) : claim.source();
    return name == null || name.isEmpty()
        ? null
        : new ResourceClaim.Id(pod.ref().namespace(), name);
  }

  static List<ResourceClaim.Id> idsOf(PodInfo pod) {
    return pod.spec().constraints().deviceClaims().stream()
        .map(claim -> idOf(pod, claim))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  @Nullable ResourceClaim get(ResourceClaim.@Nullable Id id) {
    return claims.get(id);
  }

  @Nullable ClaimSpec template(String namespace, String name) {
    return templates.get(new ResourceClaim.Id(namespace, name));
  }

  /** The allocated claim that kube-scheduler made for the pod's plain requests. */
  @Nullable ResourceClaim plainOf(String uid) {
    return plainByOwner.get(uid);
  }

  void set(DeviceFact.Template template, boolean exists) {
    templates.compute(
        new ResourceClaim.Id(template.namespace(), template.name()),
        (unused, old) -> exists ? template.spec() : null);
  }

  /** Returns its namesake. */
  @Nullable ResourceClaim set(ResourceClaim claim, boolean exists) {
    ResourceClaim before = exists ? claims.put(claim.id(), claim) : claims.remove(claim.id());
    if (before != null) {
      resultsOf(before).forEach(result -> release(before, result));
      plainByOwner.remove(before.owner(), before);
    }
    if (exists && claim.allocation() != null) {
      for (ResourceClaim.Result result : resultsOf(claim)) {
        holdings
            .computeIfAbsent(Pool.Id.of(result.device()), unused -> new HashMap<>())
            .computeIfAbsent(result.device().name(), unused -> new ArrayList<>(1))
            .add(new Holding(claim, result));
      }
      if (claim.forPlainRequests() && claim.owner() != null) {
        plainByOwner.put(claim.owner(), claim);
      }
    }
    return before;
  }

  private void release(ResourceClaim claim, ResourceClaim.Result result) {
    holdings.computeIfPresent(
        Pool.Id.of(result.device()),
        (pool, byDevice) -> {
          byDevice.computeIfPresent(
              result.device().name(),
              (device, all) ->
                  all.removeIf(it -> it.claim().id().equals(claim.id())) && all.isEmpty()
                      ? null
                      : all);
          return byDevice.isEmpty() ? null : byDevice;
        });
  }

  static List<ResourceClaim.Result> resultsOf(@Nullable ResourceClaim claim) {
    return claim == null || claim.allocation() == null ? List.of() : claim.allocation().results();
  }

  /** For each device of the pool that is allocated. */
  Collection<List<Holding>> holdingsIn(Pool.Id pool) {
    return holdings.getOrDefault(pool, Map.of()).values();
  }

  void countUser(Pod pod, ResourceClaim.Id id, int sign) {
    count(users, pod, id, sign);
  }

  /** For a pod with a node, and a claim that other pods name too. */
  void countSharer(Pod pod, ResourceClaim.Id id, int sign) {
    count(placedSharers, pod, id, sign);
  }

  private static void count(
      Map<ResourceClaim.Id, Set<Pod>> index, Pod pod, ResourceClaim.Id id, int sign) {
    if (sign > 0) {
      index.computeIfAbsent(id, unused -> new LinkedHashSet<>(2)).add(pod);
    } else {
      index.computeIfPresent(id, (unused, its) -> its.remove(pod) && its.isEmpty() ? null : its);
    }
  }

  /** Its users that are bound or held. Those that wait can be far more. */
  Set<Pod> placedUsersOf(ResourceClaim.Id id) {
    Set<Pod> all = usersOf(id);
    return all.size() == 1 && all.iterator().next().node() != null
        ? all
        : placedSharers.getOrDefault(id, Set.of());
  }

  /** The pods that name it and are not finished. */
  Set<Pod> usersOf(ResourceClaim.Id id) {
    return users.getOrDefault(id, Set.of());
  }

  /** Those, and the pod that kube-scheduler made it for. */
  Stream<Pod> concernedBy(ResourceClaim claim) {
    Pod owner =
        claim.forPlainRequests() && claim.owner() != null ? pods.apply(claim.owner()) : null;
    return Stream.concat(usersOf(claim.id()).stream(), Stream.ofNullable(owner));
  }

  /**
   * Whether it will be deallocated once the leaving pods are gone. That is done as its last
   * consumer goes.
   */
  boolean isLeaving(ResourceClaim claim) {
    for (String uid : claim.consumers()) {
      Pod consumer = pods.apply(uid);
      if (uid.isEmpty()
          || (consumer != null
              && (consumer.isBound() ? !consumer.willBeGone() : consumer.isLive()))) {
        return false;
      }
    }
    for (Pod user : placedUsersOf(claim.id())) {
      if (!user.willBeGone()) {
        return false;
      }
    }
    return claim.deleted() || !claim.consumers().isEmpty();
  }
}
