package dev.berth.core.devices;

import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Device;
import dev.berth.core.model.devices.ResourceSlice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The devices in the newest slices of one pool. */
final class Pool {
  /** A driver names its pools. */
  record Id(String driver, String name) implements Comparable<Id> {
    static Id of(Device.Id device) {
      return new Id(device.driver(), device.pool());
    }

    @Override
    public int compareTo(Id other) {
      int order = driver.compareTo(other.driver);
      return order != 0 ? order : name.compareTo(other.name);
    }
  }

  /** Where devices have no node, this stands for it. */
  static final String NETWORK = "";

  private record CounterName(String slice, String set, String counter) {}

  /** The devices of one resource that draw on one counter set. */
  private record Rivals(String resource, String set) {}

  final Id id;

  /** In the order in which kube-scheduler tries them. */
  final List<Listed> devices = new ArrayList<>();

  /** Whether all its slices are there, and no device is listed twice. */
  final boolean sound;

  /** For the latest few requests. Like claims share one object. */
  final IdentityHashMap<Alternative, List<Site.Candidate>> candidates = new IdentityHashMap<>(2);

  private final List<ResourceSlice> slices;
  private final Map<String, Listed> byName = new HashMap<>();

  Pool(Id id, Collection<ResourceSlice> all, Classes classes, IntSupplier indexes) {
    this.id = id;
    long newest = all.stream().mapToLong(ResourceSlice::generation).max().orElse(0);
    slices = all.stream().filter(slice -> slice.generation() == newest).toList();
    List<String> names =
        slices.stream().flatMap(slice -> slice.devices().stream()).map(Device::name).toList();
    boolean valid = Set.copyOf(names).size() == names.size();
    sound = valid && slices.size() == slices.get(0).slicesInPool();
    Map<CounterName, Counter> counters = new HashMap<>();
    for (ResourceSlice slice : valid ? slices : List.<ResourceSlice>of()) {
      for (Device device : slice.devices()) {
        Listed listed =
            new Listed(
                slice, device, indexes.getAsInt(), classes, countersOf(device, slice, counters));
        devices.add(listed);
        byName.put(device.name(), listed);
      }
    }
  }

  /** A counter set is in the device's own slice up to Kubernetes 1.34, and in another later. */
  private Map<Counter, Long> countersOf(
      Device device, ResourceSlice own, Map<CounterName, Counter> known) {
    if (device.consumes().isEmpty()) {
      return Map.of();
    }
    Map<Counter, Long> consumed = new HashMap<>();
    device
        .consumes()
        .forEach(
            (set, amounts) -> {
              ResourceSlice home =
                  Stream.concat(Stream.of(own), slices.stream())
                      .filter(slice -> slice.counterSets().containsKey(set))
                      .findFirst()
                      .orElse(own);
              Map<String, Long> totals = home.counterSets().getOrDefault(set, Map.of());
              amounts.forEach(
                  (name, amount) ->
                      consumed.put(
                          known.computeIfAbsent(
                              new CounterName(home.name(), set, name),
                              unused -> new Counter(totals.getOrDefault(name, 0L))),
                          amount));
            });
    return consumed;
  }

  @Nullable Listed device(String name) {
    return byName.get(name);
  }

  List<ResourceSlice> slices() {
    return slices;
  }

  /** The nodes that it has devices on, and {@link #NETWORK}. */
  Set<String> nodes() {
    return slices.stream()
        .flatMap(slice -> slice.devices().stream())
        .map(Pool::nodeOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static String nodeOf(Device device) {
    return Objects.requireNonNullElse(device.node(), NETWORK);
  }

  /** At most how many of its devices there can be allocated together, by what they count as. */
  Resources offeredOn(String node) {
    Map<Rivals, List<Listed>> groups = new HashMap<>();
    for (Listed listed : devices) {
      if (nodeOf(listed.device).equals(node)) {
        String set =
            listed.device.consumes().keySet().stream().min(Comparator.naturalOrder()).orElse("");
        listed
            .countsAs
            .names()
            .forEach(
                resource ->
                    groups
                        .computeIfAbsent(new Rivals(resource, set), unused -> new ArrayList<>())
                        .add(listed));
      }
    }
    return groups.entrySet().stream()
        .map(it -> Resources.of(it.getKey().resource(), mostTogether(it.getValue())))
        .reduce(Resources.NONE, Resources::plus);
  }

  /** Partitions of one GPU overlap, so a counter that all of them draw on bounds their number. */
  private static long mostTogether(List<Listed> rivals) {
    long most = rivals.size();
    for (Counter counter : rivals.get(0).counters.keySet()) {
      long least =
          rivals.stream()
              .mapToLong(it -> it.counters.getOrDefault(counter, 0L))
              .min()
              .orElseThrow();
      most = least == 0 ? most : Math.min(most, counter.total / least);
    }
    return most;
  }
}
