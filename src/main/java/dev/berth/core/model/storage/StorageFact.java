package dev.berth.core.model.storage;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts.Attachment;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the cluster's storage offers, and what is attached. A kind and a name identify each. */
public sealed interface StorageFact {
  /** That of the object that it comes from. */
  String kind();

  String name();

  /**
   * A PersistentVolume that is not bound yet.
   *
   * @param promisedTo the claim that it names, which alone may have it
   */
  record SpareVolume(
      String name,
      Traits traits,
      Map<String, String> labels,
      Reach nodes,
      ClaimInfo.@Nullable Id promisedTo)
      implements StorageFact {
    @Override
    public String kind() {
      return "PersistentVolume";
    }
  }

  /**
   * The CSI drivers of the node with that name.
   *
   * @param limits how many volumes each driver can attach, for those that say
   */
  record NodeDrivers(String name, Map<String, Integer> limits, Set<String> migratedPlugins)
      implements StorageFact {
    @Override
    public String kind() {
      return "CSINode";
    }
  }

  /** A CSI driver, and whether it makes volumes only where a {@link Pool} has room. */
  record Driver(String name, boolean tracksCapacity) implements StorageFact {
    @Override
    public String kind() {
      return "CSIDriver";
    }
  }

  /**
   * Room for new volumes of one class.
   *
   * @param name with its namespace
   * @param largest the bytes that one volume may have
   * @param free the bytes that all may have together
   */
  record Pool(String name, String storageClass, LabelSelector nodes, long largest, long free)
      implements StorageFact {
    @Override
    public String kind() {
      return "CSIStorageCapacity";
    }
  }

  /**
   * A volume that is attached to a node, which it stays for a while after its last pod has gone.
   *
   * @param stuck whether it is not worth waiting for it to be detached
   */
  record Attached(String name, String node, Attachment volume, boolean stuck)
      implements StorageFact {
    public Attached asStuck() {
      return new Attached(name, node, volume, true);
    }

    @Override
    public String kind() {
      return "VolumeAttachment";
    }
  }

  /** Berth cannot list or watch this kind, so what it has of it may be wrong. */
  enum Unreadable implements StorageFact {
    CSINODES,
    CSIDRIVERS,
    CSISTORAGECAPACITIES,
    VOLUMEATTACHMENTS;

    /** As RBAC names it. */
    public String resource() {
      return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String kind() {
      return "Watch";
    }
  }
}
