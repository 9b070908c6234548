package dev.berth.core.model;

import java.util.List;
import java.util.Set;

/**
 * What a pod's spec says of its volumes, besides the names of its claims.
 *
 * @param ephemeral those of its claims that are made for it, and go with it
 * @param disks the disks that it names itself, and that other pods may conflict with
 * @param attachments the disks that it names itself, under their CSI driver and their in-tree
 *     plugin
 */
public record Mounts(Set<String> ephemeral, List<Disk> disks, List<Attachment> attachments) {
  public static final Mounts NONE = new Mounts(Set.of(), List.of(), List.of());

  /** Two pods on one node may have the same disk only if it is {@code shareable} for both. */
  public record Disk(String id, boolean shareable) {}

  /** A volume as a node's attach limit counts it: once, however many pods there use it. */
  public record Attachment(String driver, String handle) {
    /** Whether the driver is an in-tree plugin, and not one of CSI. */
    public static boolean isInTree(String driver) {
      return driver.startsWith("kubernetes.io/");
    }
  }

  public boolean hasDisks() {
    return !disks.isEmpty() || !attachments.isEmpty();
  }
}
