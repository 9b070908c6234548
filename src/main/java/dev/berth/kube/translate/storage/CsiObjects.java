package dev.berth.kube.translate.storage;

import dev.berth.core.model.storage.StorageFact;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import dev.berth.kube.translate.fields.Selectors;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.CSINodeDriver;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what CSI drivers say of themselves, their nodes and their capacity. */
public final class CsiObjects {
  private static final String MIGRATED = "storage.alpha.kubernetes.io/migrated-plugins";

  private static final Interner<Set<String>> PLUGINS = new Interner<>();

  private CsiObjects() {}

  public static StorageFact node(CSINode node) {
    Map<String, Integer> limits = new HashMap<>();
    for (CSINodeDriver driver : Fields.orEmpty(node.getSpec().getDrivers())) {
      if (driver.getAllocatable() != null && driver.getAllocatable().getCount() != null) {
        limits.put(driver.getName().intern(), driver.getAllocatable().getCount());
      }
    }
    String migrated =
        Fields.orEmpty(node.getMetadata().getAnnotations()).getOrDefault(MIGRATED, "");
    return new StorageFact.NodeDrivers(
        node.getMetadata().getName().intern(),
        Map.copyOf(limits),
        PLUGINS.intern(Set.copyOf(List.of(migrated.split(",", -1)))));
  }

  public static StorageFact driver(CSIDriver driver) {
    return new StorageFact.Driver(
        driver.getMetadata().getName(), Boolean.TRUE.equals(driver.getSpec().getStorageCapacity()));
  }

  public static StorageFact capacity(CSIStorageCapacity capacity) {
    Quantity free = capacity.getCapacity();
    Quantity largest = capacity.getMaximumVolumeSize();
    return new StorageFact.Pool(
        capacity.getMetadata().getNamespace() + "/" + capacity.getMetadata().getName(),
        capacity.getStorageClassName().intern(),
        Selectors.labels(capacity.getNodeTopology()),
        Storage.bytes(largest != null ? largest : free),
        free == null ? Long.MAX_VALUE : Storage.bytes(free));
  }
}
