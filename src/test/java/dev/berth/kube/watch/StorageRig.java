package dev.berth.kube.watch;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.plan.Planner;
import dev.berth.kube.translate.Manifests;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.kube.translate.storage.CsiObjects;
import dev.berth.kube.translate.storage.Storage;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Gives manifests to a planner as the watches would. A claim that names its volume is bound, and a
 * pod's UID is its name.
 */
final class StorageRig {
  final PlannerRig rig = new PlannerRig();
  final Planner planner = rig.planner;

  private final PodTranslator translator = new PodTranslator(List.of("berth"), List.of());
  private final Map<String, Object> facts = new HashMap<>();
  private final ClaimJoin join =
      new ClaimJoin(
          feeding(planner::putClaim, it -> planner.removeClaim(it.namespace(), it.name())),
          storage());

  /** Creates or updates them in one batch. */
  PlannerRig apply(String... manifests) {
    give(manifests);
    return rig.after(Duration.ofSeconds(1));
  }

  /** The same, with no pass afterwards. */
  void give(String... manifests) {
    Stream.of(manifests).forEach(manifest -> change(manifest, true));
  }

  PlannerRig delete(String... manifests) {
    Stream.of(manifests).forEach(manifest -> change(manifest, false));
    return rig.after(Duration.ofSeconds(1));
  }

  PodInfo podOf(String manifest) {
    Pod pod = Manifests.read(manifest, Pod.class);
    pod.getMetadata().setUid(pod.getMetadata().getName());
    pod.getMetadata().setCreationTimestamp(Facts.START.toString());
    PodInfo info = translator.translate(pod);
    String node = pod.getSpec().getNodeName();
    return node == null
        ? info
        : info.withStatus(PodStatus.running(node, Facts.START.minusSeconds(3600)));
  }

  private void change(String manifest, boolean exists) {
    HasMetadata object = Manifests.read(manifest, HasMetadata.class);
    Change change = new Change(object.getKind() + "/" + object.getMetadata().getName(), exists);
    if (object instanceof Pod) {
      change.of(podOf(manifest), feeding(planner::putPod, pod -> planner.removePod(pod.ref())));
    } else if (object instanceof PersistentVolumeClaim claim) {
      if (claim.getSpec().getVolumeName() != null) {
        claim.getMetadata().setAnnotations(Map.of("pv.kubernetes.io/bind-completed", "yes"));
      }
      change.of(Storage.claim(claim), join::claimChanged);
    } else if (object instanceof PersistentVolume volume) {
      if (volume.getStatus() == null) {
        volume.setStatus(new PersistentVolumeStatusBuilder().withPhase("Available").build());
      }
      change.of(Storage.volume(volume), join::volumeChanged);
    } else if (object instanceof StorageClass storageClass) {
      change.of(Storage.storageClass(storageClass), join::classChanged);
    } else if (object instanceof VolumeAttachment attachment) {
      change.of(Storage.attachment(attachment), join::attachmentChanged);
    } else if (object instanceof CSINode node) {
      change.of(CsiObjects.node(node), storage());
    } else if (object instanceof CSIDriver driver) {
      change.of(CsiObjects.driver(driver), storage());
    } else {
      change.of(CsiObjects.capacity((CSIStorageCapacity) object), storage());
    }
  }

  private final class Change {
    private final String key;
    private final boolean exists;

    Change(String key, boolean exists) {
      this.key = key;
      this.exists = exists;
    }

    @SuppressWarnings("unchecked") // The key starts with the kind.
    <F> void of(F fact, Mirror.Listener<F> listener) {
      F before = (F) (exists ? facts.put(key, fact) : facts.remove(key));
      listener.changed(before, exists ? fact : null);
    }
  }

  private Mirror.Listener<StorageFact> storage() {
    return feeding(planner::putStorage, planner::removeStorage);
  }

  private static <F> Mirror.Listener<F> feeding(Consumer<F> put, Consumer<F> remove) {
    return (before, after) -> {
      if (after != null) {
        put.accept(after);
      } else if (before != null) {
        remove.accept(before);
      }
    };
  }
}
