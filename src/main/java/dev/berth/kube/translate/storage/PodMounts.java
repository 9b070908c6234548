package dev.berth.kube.translate.storage;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Mounts;
import dev.berth.kube.translate.fields.Fields;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what a pod's volumes are, besides the names of its claims. */
public final class PodMounts {
  private PodMounts() {}

  public static Mounts of(String pod, List<Volume> volumes) {
    Set<String> ephemeral = new HashSet<>();
    List<Mounts.Disk> disks = new ArrayList<>();
    List<Mounts.Attachment> attachments = new ArrayList<>();
    for (Volume volume : volumes) {
      if (volume.getEphemeral() != null) {
        ephemeral.add(pod + "-" + volume.getName());
      }
      disks.addAll(disksOf(volume));
      Mounts.Attachment disk = InTreeDisks.attachmentOf(volume);
      if (disk != null) {
        attachments.add(disk);
        attachments.add(requireNonNull(InTreeDisks.unmigrated(disk)));
      }
    }
    return ephemeral.isEmpty() && disks.isEmpty() && attachments.isEmpty()
        ? Mounts.NONE
        : new Mounts(Set.copyOf(ephemeral), List.copyOf(disks), List.copyOf(attachments));
  }

  private static List<Mounts.Disk> disksOf(Volume volume) {
    var gce = volume.getGcePersistentDisk();
    if (gce != null) {
      return List.of(disk("gcePersistentDisk " + gce.getPdName(), gce.getReadOnly()));
    }
    var ebs = volume.getAwsElasticBlockStore();
    if (ebs != null) {
      return List.of(disk("awsElasticBlockStore " + ebs.getVolumeID(), false));
    }
    var iscsi = volume.getIscsi();
    if (iscsi != null) {
      return List.of(disk("iscsi " + iscsi.getIqn(), iscsi.getReadOnly()));
    }
    var rbd = volume.getRbd();
    // Two images of one name are the same if they have any monitor in common.
    return rbd == null
        ? List.of()
        : Fields.orEmpty(rbd.getMonitors()).stream()
            .map(monitor -> "rbd %s/%s at %s".formatted(rbd.getPool(), rbd.getImage(), monitor))
            .map(id -> disk(id, rbd.getReadOnly()))
            .toList();
  }

  private static Mounts.Disk disk(String id, @Nullable Boolean shareable) {
    return new Mounts.Disk(id, Boolean.TRUE.equals(shareable));
  }
}
