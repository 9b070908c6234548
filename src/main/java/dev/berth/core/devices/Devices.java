package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.devices.Demand.Need;
import dev.berth.core.model.devices.Demand.Range;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.DeviceFact.DeviceClass;
import dev.berth.core.model.devices.DeviceFact.TaintRule;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.ClusterGraph;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of devices and their claims. Facts only note what is out of date, and {@link
 * #settle} carries that into the nodes' and pods' figures. A pod without devices is in no index
 * here.
 */
public final class Devices {
  private final Steps steps;
  private final Classes classes = new Classes();
  private final Inventory inventory;
  private final Claims claims;
  private final Estimates estimates;
  private final Doubts doubts;
  private final DemandOf.Sources sources;
  private final Set<String> unserved = new TreeSet<>();
  private final Map<ResourceClaim.Id, Carriers> carriers = new HashMap<>();
  private final Map<List<?>, ClaimSpec> plainSpecs = new HashMap<>();

  private final Set<Pod> unbound = new LinkedHashSet<>();
  private final PlacedPods placed;
  private final Set<Pod> pinned = new LinkedHashSet<>();

  private final Set<Pod> stalePods = new LinkedHashSet<>();
  private final Set<ResourceClaim.Id> staleClaims = new LinkedHashSet<>();
  private boolean allStale;

  /** {@code pods} finds a pod by its UID. */
  public Devices(Function<String, @Nullable Pod> pods, Steps steps) {
    this.steps = steps;
    inventory = new Inventory(classes, steps);
    claims = new Claims(pods);
    placed = new PlacedPods(claims);
    estimates = new Estimates(classes, inventory, steps);
    doubts = new Doubts(classes, inventory, unserved);
    sources =
        new DemandOf.Sources(
            classes,
            inventory,
            claims,
            estimates,
            id -> carriers.computeIfAbsent(id, unused -> new Carriers(claims.usersOf(id))),
            (name, count) ->
                plainSpecOf(name, (int) Math.min(count, DeviceSearch.MOST_DEVICES + 1)));
  }

  private ClaimSpec plainSpecOf(String deviceClass, int count) {
    return plainSpecs.computeIfAbsent(
        List.of(deviceClass, count), unused -> ClaimSpec.of(deviceClass, count));
  }

  /** Puts the fact in the place of its namesake, or removes that. */
  public void set(DeviceFact fact, boolean exists, ClusterGraph graph) {
    placed.noteNewFact();
    if (fact instanceof ResourceClaim claim) {
      set(claim, exists, graph);
    } else if (fact instanceof ResourceSlice slice) {
      inventory.set(slice, exists);
    } else if (fact instanceof DeviceFact.Template template) {
      claims.set(template, exists);
      unbound.stream()
          .filter(
              pod ->
                  pod.demand().problem() != null
                      && pod.ref().namespace().equals(template.namespace()))
          .forEach(stalePods::add);
    } else if (fact instanceof DeviceClass deviceClass) {
      restateIf(classes.set(deviceClass, exists));
    } else if (fact instanceof TaintRule rule) {
      restateIf(classes.set(rule, exists));
    } else {
      restateIf(exists ? unserved.add(fact.name()) : unserved.remove(fact.name()));
    }
  }

  private void set(ResourceClaim claim, boolean exists, ClusterGraph graph) {
    ResourceClaim before = claims.set(claim, exists);
    if (before == null
        || !exists
        || !before.with(before.allocation(), claim.consumers()).equals(claim)) {
      Stream.of(before, claim)
          .filter(Objects::nonNull)
          .flatMap(claims::concernedBy)
          .forEach(stalePods::add);
    }
    List<ResourceClaim.Result> had = Claims.resultsOf(before);
    List<ResourceClaim.Result> has = Claims.resultsOf(exists ? claim : null);
    if (unbound.isEmpty() || (had.isEmpty() && has.isEmpty())) {
      return;
    }
    Stream.concat(had.stream(), has.stream())
        .map(result -> inventory.find(result.device()))
        .filter(Objects::nonNull)
        .map(device -> Objects.requireNonNullElse(device.device.node(), Pool.NETWORK))
        .distinct()
        .forEach(node -> touchHoldsOn(node, graph));
    if (!had.isEmpty()) {
      graph.changes().freeRoom();
    }
  }

  private void touchHoldsOn(String name, ClusterGraph graph) {
    if (name.equals(Pool.NETWORK)) {
      placed.inNeed().forEach(pod -> graph.changes().touch(requireNonNull(pod.node())));
    } else {
      Optional.ofNullable(graph.topology().node(name)).ifPresent(graph.changes()::touch);
    }
  }

  /** Takes the policy's names for classes. */
  public void countAs(Map<String, String> resourcesByClass) {
    restateIf(classes.override(resourcesByClass));
  }

  private void restateIf(boolean changed) {
    if (changed) {
      inventory.classesChanged();
      plainSpecs.clear();
      allStale = true;
    }
  }

  /** Of a pod that is not finished: with -1 before what it asks for changes, and with 1 after. */
  public void index(Pod pod, int sign) {
    if (concerns(pod)) {
      for (ResourceClaim.Id id : Claims.idsOf(pod.info())) {
        claims.countUser(pod, id, sign);
        if (pod.isBound() || claims.usersOf(id).size() <= 2) {
          staleClaims.add(id);
        }
      }
      stalePods.add(pod);
    }
    if (sign < 0 && !(stalePods.isEmpty() && unbound.isEmpty())) {
      stalePods.remove(pod);
      unbound.remove(pod);
    }
  }

  private boolean concerns(Pod pod) {
    return !pod.constraints().deviceClaims().isEmpty()
        || !pod.demand().equals(Demand.NONE)
        || (!classes.among(pod.info().spec().requests()).isEmpty() && !pod.ref().isStandIn());
  }

  /** A pod on a node is counted out with -1 before a change, and in with 1 after it. */
  public void count(Pod pod, int sign) {
    if (!pod.demand().equals(Demand.NONE)) {
      placed.count(pod, sign);
    }
    // A pod that has just changed is among the stale, and not yet among the unbound.
    if (sign > 0
        && pod.isBound()
        && ((!unbound.isEmpty() && unbound.remove(pod)) || stalePods.contains(pod))) {
      stalePods.add(pod);
      staleClaims.addAll(Claims.idsOf(pod.info()));
    }
  }

  /** Call it before the graph hears of the change. */
  public void nodeChanges(String name) {
    placed.noteNewFact();
    inventory.nodeChanged(name);
    estimates.forget();
  }

  /** The slices with devices of that node alone. */
  public List<ResourceSlice> slicesOf(String node) {
    return inventory
        .poolsOn(node)
        .filter(pool -> pool.nodes().equals(Set.of(node)))
        .flatMap(pool -> pool.slices().stream())
        .toList();
  }

  public boolean isSettled() {
    return !allStale && !inventory.isStale() && stalePods.isEmpty() && staleClaims.isEmpty();
  }

  /** Brings the figures up to date. The units must be sound, and no trial open. */
  public void settle(ClusterGraph graph) {
    placed.noteNewFact();
    if (inventory.isStale()) {
      restock(graph);
    }
    if (allStale) {
      allStale = false;
      estimates.forget();
      graph.pods().stream()
          .filter(pod -> (pod.isBound() || pod.isLive()) && concerns(pod))
          .forEach(stalePods::add);
      graph.changes().changeSupply();
    }
    for (ResourceClaim.Id id : List.copyOf(staleClaims)) {
      staleClaims.remove(id);
      carryAnew(id);
    }
    for (Pod pod : List.copyOf(stalePods)) {
      stalePods.remove(pod);
      restate(pod, graph);
    }
  }

  /**
   * Thousands of pods may wait for one claim, and most changes of those that run leave them as they
   * are.
   */
  private void carryAnew(ResourceClaim.Id id) {
    Carriers before = carriers.remove(id);
    Set<Pod> users = claims.usersOf(id);
    Carriers after = users.size() > 2 ? sources.carriers().apply(id) : null;
    stalePods.addAll(
        before != null && after != null && after.isAlikeForWaiting(before) ? after.bound() : users);
  }

  private void restock(ClusterGraph graph) {
    Inventory.News news = inventory.refresh();
    estimates.forget();
    for (String node : news.nodes()) {
      // Without the claims, every device would look free.
      Resources offered = unserved.isEmpty() ? inventory.offeredOn(node) : Resources.NONE;
      if (node.equals(Pool.NETWORK)) {
        graph.setNetworkDevices(offered);
      } else {
        graph.setDevices(node, offered);
      }
      touchHoldsOn(node, graph);
    }
    news.pools().stream()
        .flatMap(pool -> claims.holdingsIn(pool).stream())
        .flatMap(List::stream)
        .flatMap(holding -> claims.concernedBy(holding.claim()))
        .forEach(stalePods::add);
    if (news.kinds()) {
      stalePods.addAll(unbound);
      stalePods.addAll(placed.inNeed());
    }
    if (!unbound.isEmpty()) {
      graph.changes().changeSupply();
      graph.changes().freeRoom();
    }
  }

  /**
   * A hold outlasts a change that only lowers the pod's figures, or its gang would be planned anew.
   */
  private void restate(Pod pod, ClusterGraph graph) {
    Demand before = pod.demand();
    Demand after = refresh(pod, spec -> null, graph);
    boolean holdStands =
        pod.hasReached(Hold.Stage.PASSED)
            || (pod.hold() != null
                && after.isMeasured()
                && after.problem() == null
                && after.charge().fitsIn(before.charge()));
    if (pod.isWaiting() && !after.equals(before) && !holdStands) {
      graph.changes().touch(pod.unit());
    }
  }

  private Demand refresh(
      Pod pod, Function<ClaimSpec, @Nullable Range> surveyed, ClusterGraph graph) {
    boolean counts = unserved.isEmpty() && (pod.isBound() || pod.isLive());
    Demand demand = counts ? new DemandOf(pod, surveyed, sources).get() : Demand.NONE;
    PlacedPods.list(unbound, pod, counts && !pod.isBound());
    graph.setDemand(pod, demand);
    return demand;
  }

  /** The maximums have changed, on which it depends where a claim may be allocated. */
  public void forgetSurveys() {
    estimates.forget();
  }

  /**
   * Whether the pod's charge depends on its node, and has not been worked out for the cluster as it
   * is.
   */
  public boolean needsSurvey(Pod pod) {
    return unsurveyed(pod).findAny().isPresent();
  }

  private Stream<ClaimSpec> unsurveyed(Pod pod) {
    return pod.demand().needs().stream()
        .filter(need -> !need.fixed())
        .map(Need::spec)
        .filter(spec -> estimates.known(spec, pod) == null);
  }

  /** A search over the nodes that the pod may use. It changes no figure. */
  public void survey(Pod pod, Iterable<Node> nodes, Predicate<Resources> withinMaximums) {
    unsurveyed(pod).toList().forEach(spec -> estimates.survey(spec, pod, nodes, withinMaximums));
  }

  /** Gives a pod that has no node the figures that the surveys have found. */
  public void measure(Pod pod, ClusterGraph graph) {
    refresh(
        pod,
        spec ->
            Optional.ofNullable(estimates.known(spec, pod))
                .map(Estimates.Survey::range)
                .orElse(null),
        graph);
  }

  /** A node for each amount that one of the pod's claims may come to, if it has more than one. */
  public List<Node> kindsOfNodeFor(Pod pod) {
    return pod.demand().needs().stream()
        .filter(need -> !need.fixed())
        .flatMap(need -> Stream.ofNullable(estimates.known(need.spec(), pod)))
        .filter(survey -> survey.kinds().size() > 1)
        .flatMap(survey -> survey.kinds().stream())
        .distinct()
        .toList();
  }

  /** Its figures if it went only to nodes that give it no more than this one. */
  public Demand demandOn(Pod pod, Node node) {
    return pod.demand().isFixed()
        ? pod.demand()
        : new DemandOf(pod, spec -> estimates.on(spec, node), sources).get();
  }

  /** A pod that waits pays for a shared claim only in a partition where no running pod does. */
  public Demand demandAfterMoving(Pod pod) {
    return pod.isBound() || pod.demand().shared().isEmpty()
        ? pod.demand()
        : new DemandOf(pod, spec -> null, sources).get();
  }

  /** Gives it those figures for as long as it is held. */
  public void pin(Pod pod, Node node, ClusterGraph graph) {
    pinned.add(pod);
    graph.setDemand(pod, demandOn(pod, node));
  }

  /** Has the units judged again whose pinned pods have lost their holds. */
  public void unpinWaiting(ClusterGraph graph) {
    pinned.stream()
        .filter(pod -> pod.isWaiting() && pod.hold() == null)
        .forEach(pod -> graph.changes().touch(pod.unit()));
    pinned.removeIf(pod -> pod.hold() == null);
  }

  /** Null unless devices bear on where it fits. */
  public @Nullable PodDevices of(Pod pod) {
    return pod.demand().bearsOnFit() ? new PodDevices(pod, sources, placed, steps) : null;
  }

  /** What a held pod's devices have yet to wait for on its node. */
  public @Nullable DeviceObstacle awaitedBy(Pod pod) {
    PodDevices devices = of(pod);
    return devices == null ? null : devices.shortageOn(requireNonNull(pod.node()), true);
  }

  /**
   * What the queue keeps although the pods that are charged for it leave, since others share their
   * claims.
   */
  public Resources stillSharedUnder(Account queue) {
    return placed.stillSharedUnder(queue);
  }

  /** By node: the devices of pods with no place, whose claims a failed bind has left allocated. */
  public Map<String, Resources> keptByWaitingPods() {
    Map<String, Resources> kept = new HashMap<>();
    steps.spend(unbound.size() / 4);
    unbound.stream()
        .filter(pod -> pod.node() == null)
        .flatMap(pod -> pod.demand().allocated().stream())
        .distinct()
        .flatMap(id -> Stream.ofNullable(claims.get(id)))
        .filter(claim -> claims.placedUsersOf(claim.id()).isEmpty() && !claims.isLeaving(claim))
        .flatMap(claim -> Claims.resultsOf(claim).stream())
        .flatMap(result -> Stream.ofNullable(inventory.find(result.device())))
        .filter(Listed::takesRoom)
        .forEach(it -> kept.merge(requireNonNull(it.device.node()), it.countsAs, Resources::plus));
    return kept;
  }

  /** What the node's leaving pods take of it, and others that share their claims will keep. */
  public Resources stillSharedOn(Node node) {
    return placed.stillSharedOn(node, sources.carriers());
  }

  /**
   * What the queue would be charged for running pods that move into it, whichever carry claims now.
   */
  public Resources chargeOnMoving(List<Pod> pods, Account queue) {
    return placed.chargeOnMoving(pods, queue);
  }

  /** Why an eviction for these pods would rest on a guess. */
  public @Nullable String doubtAbout(List<Pod> pods) {
    return doubts.about(pods);
  }

  public @Nullable ResourceClaim claim(ResourceClaim.Id id) {
    return claims.get(id);
  }

  /** What each class counts as, of those that select any device. */
  public SortedMap<String, String> stockedClasses() {
    SortedMap<String, String> resources = new TreeMap<>();
    inventory.stockedClasses().forEach(name -> resources.put(name, classes.resourceOf(name)));
    return resources;
  }

  public @Nullable String classServing(String resource) {
    return classes.serving(resource);
  }

  public @Nullable ClaimSpec template(String namespace, String name) {
    return claims.template(namespace, name);
  }

  /** Those of the pod's claims that exist, kube-scheduler's for its plain requests too. */
  public List<ResourceClaim> claimsOf(PodInfo pod) {
    return Stream.concat(
            Claims.idsOf(pod).stream().map(claims::get), Stream.of(claims.plainOf(pod.ref().uid())))
        .filter(Objects::nonNull)
        .toList();
  }

  /** About what a pod that is being created will be charged for its claims. */
  public Resources expectedOf(PodInfo pod) {
    Resources sum = Resources.NONE;
    for (Constraints.DeviceClaim named : pod.spec().constraints().deviceClaims()) {
      ResourceClaim claim = claims.get(Claims.idOf(pod, named));
      ClaimSpec spec =
          named.fromTemplate()
              ? template(pod.ref().namespace(), named.source())
              : claim == null || claim.allocation() != null ? null : claim.spec();
      sum = spec == null ? sum : sum.plus(estimates.byClass(spec).most());
    }
    return sum;
  }

  /** The pod's claims as kube-scheduler would leave them on binding it there. */
  public List<ResourceClaim> claimsOnceBound(Pod pod, Node node) {
    PodDevices devices = of(pod);
    return BoundClaims.of(
        pod, node, claimsOf(pod.info()), devices == null ? Map.of() : devices.picksOn(node));
  }
}
