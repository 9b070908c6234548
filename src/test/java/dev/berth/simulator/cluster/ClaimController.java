package dev.berth.simulator.cluster;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Makes each pod's claims from their templates, a moment after the pod. It deallocates a claim some
 * time after its last consumer has finished or gone. A terminating pod keeps its devices.
 */
public final class ClaimController implements Watcher {
  private static final double SLOW = 0.1;

  private final World world;
  private final ApiServer api;
  private final Set<String> served = new HashSet<>();
  private final Set<ResourceClaim.Id> due = new HashSet<>();

  private ClaimController(World world, ApiServer api) {
    this.world = world;
    this.api = api;
  }

  public static void start(World world, ApiServer api) {
    api.tellAtOnce(new ClaimController(world, api));
  }

  @Override
  public void putPod(PodInfo pod) {
    if (Pods.isFinished(pod)) {
      claimsOf(pod.ref()).forEach(this::syncLater);
    } else if (FirstFit.hasClaims(pod) && served.add(pod.ref().uid())) {
      world.agenda().expect(world.lag(5, 300), () -> createClaims(pod));
    }
  }

  private void createClaims(PodInfo pod) {
    Map<String, String> names = new TreeMap<>();
    for (Constraints.DeviceClaim wanted : pod.spec().constraints().deviceClaims()) {
      DeviceFact.Template template = api.facts().template(pod.ref().namespace(), wanted.source());
      if (wanted.fromTemplate() && template != null && !isOver(pod.ref().uid())) {
        String name = wanted.name() + "-" + pod.ref().uid();
        names.put(wanted.name(), name);
        api.putDevices(
            ResourceClaim.of(
                new ResourceClaim.Id(template.namespace(), name),
                template.spec(),
                pod.ref().uid()));
      }
    }
    world
        .agenda()
        .expect(world.lag(1, 20), () -> api.edit(pod.ref(), it -> it.withClaimNames(names)));
  }

  @Override
  public void removePod(PodRef pod) {
    for (ResourceClaim claim : claimsOf(pod)) {
      if (claim.owner() != null) {
        world.agenda().expect(world.lag(5, 100), () -> collect(claim.id()));
      }
      syncLater(claim);
    }
  }

  /** kube-scheduler may reserve a claim for a pod that has just gone. */
  @Override
  public void putDevices(DeviceFact fact) {
    if (fact instanceof ResourceClaim claim && claim.consumers().stream().anyMatch(this::isOver)) {
      syncLater(claim);
    }
  }

  private List<ResourceClaim> claimsOf(PodRef pod) {
    return api.facts().resourceClaims().stream()
        .filter(it -> pod.uid().equals(it.owner()) || it.consumers().contains(pod.uid()))
        .toList();
  }

  private boolean isOver(String uid) {
    PodInfo pod = api.facts().pod(uid);
    return pod == null || Pods.isFinished(pod);
  }

  /** The garbage collector deletes it, and its finalizer keeps it. */
  private void collect(ResourceClaim.Id id) {
    ResourceClaim it = api.facts().resourceClaim(id);
    if (it != null) {
      api.putDevices(
          new ResourceClaim(
              id,
              it.spec(),
              it.owner(),
              it.forPlainRequests(),
              true,
              it.allocation(),
              it.consumers()));
    }
  }

  private void syncLater(ResourceClaim claim) {
    Duration delay = world.lag(20, world.dice().chance(SLOW) ? 60_000 : 3_000);
    if (due.add(claim.id())) {
      world.agenda().expect(delay, () -> sync(claim.id()));
    }
  }

  private void sync(ResourceClaim.Id id) {
    due.remove(id);
    ResourceClaim claim = api.facts().resourceClaim(id);
    if (claim == null) {
      return;
    }
    List<String> left = claim.consumers().stream().filter(uid -> !isOver(uid)).toList();
    if (left.size() < claim.consumers().size()) {
      world.log(History.Kind.RELEASED, claim.name(), left.isEmpty() ? "" : "but for " + left);
      api.putDevices(claim.with(left.isEmpty() ? null : claim.allocation(), left));
    }
    if (claim.owner() != null && isOver(claim.owner())) {
      api.removeDevices(claim);
    }
  }
}
