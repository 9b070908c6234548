package dev.berth.core.volumes;

import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Reach;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.storage.StorageFact.Pool;
import dev.berth.core.model.storage.StorageFact.SpareVolume;
import dev.berth.core.model.storage.StorageFact.Unreadable;
import dev.berth.core.model.storage.Traits;
import dev.berth.core.state.graph.Node;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What unbound claims can draw on: the volumes that are available, and room for new ones. */
final class Stock {
  private static final Comparator<SpareVolume> SMALLEST_FIRST =
      Comparator.comparingLong((SpareVolume volume) -> volume.traits().bytes())
          .thenComparing(SpareVolume::name);

  private final Set<Unreadable> unreadable;
  private final LongConsumer work;
  // Both by storage class.
  private final Map<String, LabelIndex<SpareVolume>> volumes = new HashMap<>();
  private final Map<String, LabelIndex<Pool>> pools = new HashMap<>();
  private final Map<ClaimInfo.Id, Set<SpareVolume>> promised = new HashMap<>();
  private final Set<String> trackingDrivers = new HashSet<>();

  Stock(Set<Unreadable> unreadable, LongConsumer work) {
    this.unreadable = unreadable;
    this.work = work;
  }

  void count(SpareVolume volume, int sign) {
    ClaimInfo.Id claim = volume.promisedTo();
    if (claim == null) {
      count(
          volumes,
          volume.traits().storageClass(),
          () -> new LabelIndex<>(SpareVolume::nodes, SMALLEST_FIRST),
          volume,
          sign);
    } else if (sign > 0) {
      promised.computeIfAbsent(claim, unused -> new TreeSet<>(SMALLEST_FIRST)).add(volume);
    } else {
      promised.computeIfPresent(
          claim, (unused, its) -> its.remove(volume) && its.isEmpty() ? null : its);
    }
  }

  void count(Pool pool, int sign) {
    count(
        pools,
        pool.storageClass(),
        () -> new LabelIndex<Pool>(it -> Reach.of(it.nodes()), Comparator.comparing(Pool::name)),
        pool,
        sign);
  }

  void count(StorageFact.Driver driver, int sign) {
    if (sign > 0 && driver.tracksCapacity()) {
      trackingDrivers.add(driver.name());
    } else {
      trackingDrivers.remove(driver.name());
    }
  }

  private static <T> void count(
      Map<String, LabelIndex<T>> byClass,
      String storageClass,
      Supplier<LabelIndex<T>> empty,
      T item,
      int sign) {
    LabelIndex<T> index = byClass.computeIfAbsent(storageClass, unused -> empty.get());
    if (sign > 0) {
      index.add(item);
    } else {
      index.remove(item);
    }
    if (index.isEmpty()) {
      byClass.remove(storageClass);
    }
  }

  /** The volume that names the claim, and that is about to be bound to it. */
  @Nullable SpareVolume promisedTo(ClaimInfo.Id claim, Traits wanted) {
    for (SpareVolume volume : promised.getOrDefault(claim, Set.of())) {
      if (volume.traits().satisfy(wanted)) {
        return volume;
      }
    }
    return null;
  }

  @Nullable SpareVolume smallestFor(
      ClaimInfo.Request request, Node node, Predicate<SpareVolume> free) {
    LabelIndex<SpareVolume> index = volumes.get(request.traits().storageClass());
    return index == null
        ? null
        : index.first(
            node.info(),
            volume -> {
              work.accept(1 + request.selector().requirements().size());
              return free.test(volume)
                  && volume.traits().satisfy(request.traits())
                  && request.selector().matches(volume.labels());
            });
  }

  @Nullable Pool poolFor(ClaimInfo.Request request, Node node, Predicate<Pool> free) {
    LabelIndex<Pool> index = pools.get(request.traits().storageClass());
    return index == null
        ? null
        : index.first(
            node.info(),
            pool -> {
              work.accept(1);
              return pool.largest() >= request.traits().bytes() && free.test(pool);
            });
  }

  /** Whether a new volume needs room in a pool, as far as Berth can tell. */
  boolean needsPool(ClaimInfo.Request request) {
    return trackingDrivers.contains(request.provisioner()) && unreadableFor(request) == null;
  }

  /** Whether what one pod takes can be missing for another. */
  boolean isScarce(ClaimInfo.Request request) {
    return volumes.containsKey(request.traits().storageClass()) || needsPool(request);
  }

  /** The kind without which Berth cannot tell where there is room for a new volume. */
  @Nullable Unreadable unreadableFor(ClaimInfo.Request request) {
    if (request.provisioner() != null && unreadable.contains(Unreadable.CSIDRIVERS)) {
      return Unreadable.CSIDRIVERS;
    }
    return trackingDrivers.contains(request.provisioner())
            && unreadable.contains(Unreadable.CSISTORAGECAPACITIES)
        ? Unreadable.CSISTORAGECAPACITIES
        : null;
  }
}
