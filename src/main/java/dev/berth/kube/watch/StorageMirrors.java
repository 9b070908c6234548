package dev.berth.kube.watch;

import dev.berth.core.fault.Subject;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.storage.StorageFact.Unreadable;
import dev.berth.core.plan.Planner;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.storage.CsiObjects;
import dev.berth.kube.translate.storage.Storage;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The watches of claims, volumes and classes, and those of CSI's kinds, which Berth can lack. */
final class StorageMirrors {
  private StorageMirrors() {}

  static List<Mirror<?, ?>> of(KubernetesClient client, PlannerLoop loop) {
    Mirror.Listener<StorageFact> facts =
        ClusterMirrors.feeding(
            loop,
            it -> new Subject(it.kind(), "", it.name()),
            Planner::putStorage,
            Planner::removeStorage);
    ClaimJoin join =
        new ClaimJoin(
            ClusterMirrors.feeding(
                loop,
                it -> new Subject("PersistentVolumeClaim", it.namespace(), it.name()),
                Planner::putClaim,
                (planner, gone) -> planner.removeClaim(gone.namespace(), gone.name())),
            facts);
    var api = client.storage().v1();
    List<Mirror<?, ?>> mirrors = new ArrayList<>();
    mirrors.add(
        new Mirror<>(
            "persistentvolumeclaims",
            client.persistentVolumeClaims().inAnyNamespace(),
            false,
            Storage::claim,
            join::claimChanged));
    mirrors.add(
        new Mirror<>(
            "persistentvolumes",
            client.persistentVolumes(),
            false,
            Storage::volume,
            join::volumeChanged));
    mirrors.add(
        new Mirror<>(
            "storageclasses",
            api.storageClasses(),
            false,
            Storage::storageClass,
            join::classChanged));
    mirrors.forEach(mirror -> mirror.reportTo(loop));
    mirrors.add(optional(Unreadable.CSINODES, api.csiNodes(), CsiObjects::node, facts, loop));
    mirrors.add(optional(Unreadable.CSIDRIVERS, api.csiDrivers(), CsiObjects::driver, facts, loop));
    mirrors.add(
        optional(
            Unreadable.CSISTORAGECAPACITIES,
            api.csiStorageCapacities().inAnyNamespace(),
            CsiObjects::capacity,
            facts,
            loop));
    mirrors.add(
        optional(
            Unreadable.VOLUMEATTACHMENTS,
            api.volumeAttachments(),
            Storage::attachment,
            join::attachmentChanged,
            loop));
    return mirrors;
  }

  private static <T extends HasMetadata, F> Mirror<T, F> optional(
      Unreadable kind,
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source,
      Function<T, F> translation,
      Mirror.Listener<F> listener,
      PlannerLoop loop) {
    Mirror<T, F> mirror = new Mirror<>(kind.resource(), source, false, translation, listener);
    mirror.makeOptional(
        status -> loop.submit(planner -> planner.putStorage(kind)),
        () -> loop.submit(planner -> planner.removeStorage(kind)));
    return mirror;
  }
}
