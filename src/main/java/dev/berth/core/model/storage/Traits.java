package dev.berth.core.model.storage;

import java.util.Set;

/**
 * What a claim asks of a volume, or what a volume offers.
 *
 * @param storageClass empty for none, as is {@code attributesClass}
 * @param block whether its {@code volumeMode} is {@code Block}
 */
public record Traits(
    String storageClass,
    long bytes,
    Set<String> accessModes,
    boolean block,
    String attributesClass) {
  /** For a volume of the class that is {@code wanted}. */
  public boolean satisfy(Traits wanted) {
    return bytes >= wanted.bytes
        && block == wanted.block
        && attributesClass.equals(wanted.attributesClass)
        && accessModes.containsAll(wanted.accessModes);
  }

  public boolean isForManyNodes() {
    return accessModes.contains("ReadWriteMany") || accessModes.contains("ReadOnlyMany");
  }

  public boolean isForOnePod() {
    return accessModes.contains("ReadWriteOncePod");
  }
}
