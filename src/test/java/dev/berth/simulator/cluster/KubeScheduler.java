package dev.berth.simulator.cluster;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus.BindFailure;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One pod at a time: built-in filters on its own cache, the extender, then a bind that lags. */
public final class KubeScheduler implements Watcher {
  private static final int SMALLEST_SAMPLE = 100;

  private final World world;
  private final ApiServer api;
  private final Extender extender;
  private final SchedulerCache cache = new SchedulerCache();
  private final Plugins plugins;
  private final SchedulingQueue queue;
  private final DefaultPreemption preemption;
  private final Map<String, PodInfo> unbound = new HashMap<>();
  private final Map<String, String> binding;
  private BiPredicate<PodInfo, String> hiddenRefusal = (pod, node) -> false;
  private boolean wakesOnEveryEvent;
  private boolean offersAllNodes;
  private int nextNode;

  /**
   * Starts watching.
   *
   * @param binding kept up to date: the node of each pod whose bind is under way, by UID
   */
  public static KubeScheduler start(
      World world, ApiServer api, Extender extender, Map<String, String> binding) {
    KubeScheduler scheduler = new KubeScheduler(world, api, extender, binding);
    api.listAndWatch("kube-scheduler", Stage.WRITES, change -> change.tell(scheduler));
    return scheduler;
  }

  private KubeScheduler(
      World world, ApiServer api, Extender extender, Map<String, String> binding) {
    this.world = world;
    this.api = api;
    this.extender = extender;
    this.binding = binding;
    this.plugins = new Plugins(world, api, cache);
    this.preemption = new DefaultPreemption(world, api, cache, plugins, extender);
    this.queue = new SchedulingQueue(world, this::attempt);
  }

  /**
   * Retries the pods that the extender refused whenever a bound pod changes, as Kubernetes 1.32 and
   * later do. Otherwise only the wake annotation does, so that a lost wake-up shows.
   */
  public void wakeOnEveryEvent() {
    wakesOnEveryEvent = true;
  }

  /** Tries a pod now if one is ready, instead of a few milliseconds from now. */
  public void tryNextPod() {
    queue.tryNextPod();
  }

  /** Adds a built-in filter that the planner knows nothing of. */
  public void refuse(BiPredicate<PodInfo, String> podOnNode) {
    hiddenRefusal = hiddenRefusal.or(podOnNode);
  }

  @Override
  public void putNode(NodeInfo node) {
    cache.nodes().put(node.name(), node);
    plugins.seen.putNode(node);
    roomCameFree();
  }

  @Override
  public void removeNode(String name) {
    cache.nodes().remove(name);
    plugins.seen.removeNode(name);
    peersChanged();
  }

  @Override
  public void putClaim(ClaimInfo claim) {
    plugins.seen.putClaim(claim);
    roomCameFree();
  }

  @Override
  public void putStorage(StorageFact fact) {
    plugins.seen.putStorage(fact);
  }

  @Override
  public void removeStorage(StorageFact fact) {
    plugins.seen.removeStorage(fact);
    roomCameFree();
  }

  @Override
  public void putDevices(DeviceFact fact) {
    plugins.seen.putDevices(fact);
    plugins.devices.watchShows(fact);
    roomCameFree();
  }

  @Override
  public void removeDevices(DeviceFact fact) {
    plugins.seen.removeDevices(fact);
    roomCameFree();
  }

  private void peersChanged() {
    if (plugins.dependOnOtherPods()) {
      queue.wakeAll(SchedulingQueue.Blocker.FIT);
    }
  }

  @Override
  public void putPod(PodInfo pod) {
    String uid = pod.ref().uid();
    plugins.notice(pod);
    if (Pods.isFinished(pod)) {
      removePod(pod.ref());
    } else if (Pods.isOnNode(pod)) {
      dropUnbound(uid);
      if (cache.place(pod, Pods.nodeOf(pod))) {
        roomCameFree();
      }
      peersChanged();
      if (wakesOnEveryEvent) {
        queue.wakeAll(SchedulingQueue.Blocker.EXTENDER);
      }
    } else {
      PodInfo before = unbound.put(uid, pod);
      String node = pod.status().nominatedNode();
      boolean moved = before == null || !Objects.equals(before.status().nominatedNode(), node);
      if (moved && !cache.isPlaced(uid) && cache.nominate(pod, node)) {
        roomCameFree();
      }
      if ((before == null || isGated(before)) && !isGated(pod)) {
        queue.add(pod);
      } else if (before != null
          && !(before.spec().equals(pod.spec()) && before.claimNames().equals(pod.claimNames()))) {
        // Such as a toleration that was added.
        queue.wake(uid, SchedulingQueue.Blocker.FIT);
      }
    }
  }

  @Override
  public void removePod(PodRef pod) {
    dropUnbound(pod.uid());
    if (cache.unplace(pod.uid())) {
      roomCameFree();
    }
  }

  @Override
  public void woken(PodRef pod) {
    queue.wake(pod.uid(), SchedulingQueue.Blocker.EXTENDER);
  }

  private static boolean isGated(PodInfo pod) {
    return pod.spec().gated() || pod.status().behindGate();
  }

  private void dropUnbound(String uid) {
    PodInfo pod = unbound.remove(uid);
    queue.remove(uid);
    if (pod != null && cache.nominate(pod, null)) {
      roomCameFree();
    }
  }

  private void roomCameFree() {
    queue.wakeAll(SchedulingQueue.Blocker.FIT);
    if (wakesOnEveryEvent) {
      queue.wakeAll(SchedulingQueue.Blocker.EXTENDER);
    }
  }

  private void attempt(String uid) {
    PodInfo pod = Objects.requireNonNull(unbound.get(uid));
    if (!plugins.devices.claimsExist(pod)) {
      queue.park(uid, SchedulingQueue.Blocker.FIT);
      return;
    }
    NodeInfo nominated = cache.nodes().get(cache.nominationOf(pod));
    List<String> offered =
        nominated != null && fits(pod, nominated) ? List.of(nominated.name()) : List.of();
    List<String> passed = filter(pod, offered);
    if (passed.isEmpty()) {
      offered = sample(pod);
      passed = filter(pod, offered);
    }
    if (!passed.isEmpty()) {
      assume(pod, passed.size() == 1 ? passed.get(0) : best(pod, passed));
    } else if (!offered.isEmpty() && !extender.isUp()) {
      fail(pod, null, BindFailure.NONE);
      queue.retry(uid);
    } else {
      queue.park(
          uid, offered.isEmpty() ? SchedulingQueue.Blocker.FIT : SchedulingQueue.Blocker.EXTENDER);
      plugins.devices.postFilter(pod, () -> feasibleButForDevices(pod));
      fail(pod, preemption.attempt(pod, node -> isUsable(pod, node)), BindFailure.NONE);
    }
  }

  private List<String> filter(PodInfo pod, List<String> offered) {
    if (offered.isEmpty() || !extender.isUp()) {
      return List.of();
    }
    List<String> passed = extender.filter(pod, offered);
    if (!offered.containsAll(passed)) {
      throw new IllegalStateException("filter passed " + passed + " of " + offered);
    }
    return passed;
  }

  private boolean isUsable(PodInfo pod, NodeInfo node) {
    return Pods.mayUse(pod, node) && !hiddenRefusal.test(pod, node.name());
  }

  private boolean fits(PodInfo pod, NodeInfo node) {
    return hasRoom(pod, node) && plugins.pass(pod, node, List.of());
  }

  private boolean hasRoom(PodInfo pod, NodeInfo node) {
    return plugins.footprint(pod, node).fitsIn(cache.roomFor(pod, node)) && isUsable(pod, node);
  }

  private List<String> feasibleButForDevices(PodInfo pod) {
    return cache.nodes().values().stream()
        .filter(node -> hasRoom(pod, node) && plugins.passButForDevices(pod, node, List.of()))
        .map(NodeInfo::name)
        .toList();
  }

  public void offerAllNodes() {
    offersAllNodes = true;
  }

  /** The search stops at enough feasible nodes, and the next one goes on from there. */
  private List<String> sample(PodInfo pod) {
    List<NodeInfo> nodes = List.copyOf(cache.nodes().values());
    int percent = Math.max(5, 50 - nodes.size() / 125);
    int enough =
        offersAllNodes ? nodes.size() : Math.max(SMALLEST_SAMPLE, nodes.size() * percent / 100);
    List<String> feasible = new ArrayList<>();
    for (int seen = 0; seen < nodes.size() && feasible.size() < enough; seen++) {
      nextNode = (nextNode + 1) % nodes.size();
      if (fits(pod, nodes.get(nextNode))) {
        feasible.add(nodes.get(nextNode).name());
      }
    }
    return feasible;
  }

  /** The extender's weight outranks the built-in scores, for which the dice stand in. */
  private String best(PodInfo pod, List<String> passed) {
    int[] scores = extender.prioritize(pod, passed);
    List<String> best = new ArrayList<>();
    int top = Integer.MIN_VALUE;
    for (int i = 0; i < scores.length; i++) {
      if (scores[i] > top) {
        top = scores[i];
        best.clear();
      }
      if (scores[i] == top) {
        best.add(passed.get(i));
      }
    }
    return world.dice().oneOf(best);
  }

  private void assume(PodInfo pod, String node) {
    String nomination = cache.nominationOf(pod);
    cache.place(pod, node);
    cache.nominate(pod, null);
    if (nomination != null && !nomination.equals(node)) {
      roomCameFree();
    }
    binding.put(pod.ref().uid(), node);
    NodeInfo chosen = Objects.requireNonNull(cache.nodes().get(node));
    List<ResourceClaim> claims = plugins.devices.reserve(pod, chosen);
    extender.chosen(pod, node, claims.stream().mapToInt(FirstFit::sizeOf).sum());
    Duration delay = world.lag(2, world.dice().strikes(Fault.SLOW_BIND) ? 2_000 : 20);
    Instant due = world.now().plus(delay).plus(plugins.provision(pod, chosen));
    world.agenda().at(due, Stage.SCHEDULING, () -> bind(pod, node, claims));
  }

  private void bind(PodInfo pod, String node, List<ResourceClaim> claims) {
    String uid = pod.ref().uid();
    binding.remove(uid);
    if (!plugins.devices.preBind(pod, claims)
        || world.dice().strikes(Fault.FAILED_BIND)
        || !api.bind(pod.ref(), node)) {
      world.log(History.Kind.FAULT, pod.ref(), "fails to bind to " + node);
      plugins.devices.unreserve(pod, claims);
      cache.unplace(uid);
      roomCameFree();
      if (unbound.containsKey(uid)) {
        fail(pod, null, Denial.keepsFromBinding(pod) ? BindFailure.DENIED : BindFailure.ERROR);
        queue.retry(uid);
      }
    }
  }

  /** The patch holds only what differs from kube-scheduler's own copy of the pod. */
  private void fail(PodInfo pod, @Nullable String nomination, BindFailure failure) {
    if (cache.nominate(pod, nomination)) {
      roomCameFree();
    }
    boolean moved = !Objects.equals(nomination, pod.status().nominatedNode());
    api.editStatus(
        pod.ref(),
        status -> {
          status.unschedulable = true;
          status.bindFailure = failure;
          status.nominatedNode = moved ? nomination : status.nominatedNode;
        });
  }
}
