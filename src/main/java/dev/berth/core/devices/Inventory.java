package dev.berth.core.devices;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.state.graph.Node;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that slices offer, and which nodes reach them. A change counts from the next refresh.
 */
final class Inventory {
  /** What the devices of a class can differ in, as far as a pod's figures go. */
  record Kind(Resources countsAs, boolean takesRoom, boolean roams, boolean slowToBind) {}

  /**
   * What a refresh has changed.
   *
   * @param nodes with {@link Pool#NETWORK} if any device has none
   * @param kinds whether some class has gained or lost a kind
   */
  record News(Set<Pool.Id> pools, Set<String> nodes, boolean kinds) {}

  private final Classes classes;
  private final Matches matches;
  private final Steps steps;
  private final Map<String, ResourceSlice> slices = new HashMap<>();
  private final Map<Pool.Id, Map<String, ResourceSlice>> slicesByPool = new HashMap<>();
  private final Map<Pool.Id, Pool> pools = new HashMap<>();
  private final Map<String, Set<Pool.Id>> poolsByNode = new HashMap<>();
  private final Map<String, Map<Kind, Integer>> kindsByClass = new HashMap<>();
  private final Map<String, Resources> commonByClass = new HashMap<>();
  private final Map<String, Site> sites = new HashMap<>();
  private Set<Pool.Id> stale = new TreeSet<>();

  Inventory(Classes classes, Steps steps) {
    this.classes = classes;
    this.steps = steps;
    matches = new Matches(steps);
  }

  void set(ResourceSlice slice, boolean exists) {
    ResourceSlice before = exists ? slices.put(slice.name(), slice) : slices.remove(slice.name());
    if (before != null) {
      slicesBeside(before).remove(before.name());
    }
    if (exists) {
      slicesBeside(slice).put(slice.name(), slice);
    }
  }

  private Map<String, ResourceSlice> slicesBeside(ResourceSlice slice) {
    Pool.Id pool = new Pool.Id(slice.driver(), slice.pool());
    stale.add(pool);
    return slicesByPool.computeIfAbsent(pool, unused -> new TreeMap<>());
  }

  void classesChanged() {
    commonByClass.clear();
    stale.addAll(pools.keySet());
  }

  boolean isStale() {
    return !stale.isEmpty();
  }

  News refresh() {
    Map<String, Set<Kind>> kindsBefore = kinds();
    Set<Pool.Id> changed = stale;
    stale = new TreeSet<>();
    Set<String> nodes = new TreeSet<>();
    for (Pool.Id id : changed) {
      Pool before = pools.remove(id);
      if (before != null) {
        count(before, -1, nodes);
        before.devices.forEach(matches::forget);
      }
      Collection<ResourceSlice> its = slicesByPool.getOrDefault(id, Map.of()).values();
      if (its.isEmpty()) {
        slicesByPool.remove(id);
      } else {
        Pool pool = new Pool(id, its, classes, matches::nextIndex);
        pools.put(id, pool);
        count(pool, 1, nodes);
      }
    }
    sites.keySet().removeIf(node -> nodes.contains(node) || nodes.contains(Pool.NETWORK));
    kindsByClass.forEach(
        (name, kinds) ->
            kinds.keySet().stream()
                .map(Kind::countsAs)
                .reduce(Resources::min)
                .ifPresent(common -> commonByClass.put(name, common)));
    return new News(changed, nodes, !kinds().equals(kindsBefore));
  }

  private Map<String, Set<Kind>> kinds() {
    return kindsByClass.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, it -> Set.copyOf(it.getValue().keySet())));
  }

  private void count(Pool pool, int sign, Set<String> changedNodes) {
    for (String node : pool.nodes()) {
      changedNodes.add(node);
      if (sign > 0) {
        poolsByNode.computeIfAbsent(node, unused -> new TreeSet<>()).add(pool.id);
      } else {
        poolsByNode.computeIfPresent(
            node, (unused, its) -> its.remove(pool.id) && its.isEmpty() ? null : its);
      }
    }
    for (Listed listed : pool.devices) {
      Kind kind =
          new Kind(
              listed.countsAs,
              listed.takesRoom(),
              listed.device.node() == null,
              listed.device.slowToBind());
      for (String name : listed.classes.keySet()) {
        if (listed.isOf(name)) {
          Map<Kind, Integer> kinds = kindsByClass.computeIfAbsent(name, unused -> new HashMap<>());
          kinds.merge(kind, sign, (sum, more) -> sum + more == 0 ? null : sum + more);
          kindsByClass.remove(name, Map.of());
        }
      }
    }
  }

  Set<String> stockedClasses() {
    return kindsByClass.keySet();
  }

  Set<Kind> kindsOf(String deviceClass) {
    return kindsByClass.getOrDefault(deviceClass, Map.of()).keySet();
  }

  /** What every device of the class counted as, when it last had any. */
  Resources lastCommonTo(String deviceClass) {
    return commonByClass.getOrDefault(deviceClass, Resources.NONE);
  }

  /** Why a selector of the request has failed on some device. */
  @Nullable String failureOf(Alternative request) {
    return matches.failureAmong(request.selectors());
  }

  /** Whether the claim could get a device of such a kind. */
  boolean mayGet(ClaimSpec spec, Predicate<Kind> test) {
    for (ClaimSpec.Request request : spec.requests()) {
      for (Alternative alternative : request.alternatives()) {
        for (Kind kind : kindsOf(alternative.deviceClass())) {
          if (test.test(kind)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  @Nullable Listed find(Device.Id id) {
    Pool pool = pools.get(Pool.Id.of(id));
    return pool == null ? null : pool.device(id.name());
  }

  /** Takes {@link Pool#NETWORK} too. */
  Resources offeredOn(String node) {
    return poolsOn(node).map(pool -> pool.offeredOn(node)).reduce(Resources.NONE, Resources::plus);
  }

  Stream<Pool> poolsOn(String node) {
    return poolsByNode.getOrDefault(node, Set.of()).stream()
        .map(id -> requireNonNull(pools.get(id)));
  }

  Site siteOf(Node node) {
    Site site = sites.get(node.name());
    if (site == null) {
      site =
          new Site(
              node.info(),
              Stream.concat(poolsOn(node.name()), poolsOn(Pool.NETWORK)).distinct().toList(),
              matches,
              steps);
      sites.put(node.name(), site);
    }
    return site;
  }

  void nodeChanged(String node) {
    sites.remove(node);
  }
}
