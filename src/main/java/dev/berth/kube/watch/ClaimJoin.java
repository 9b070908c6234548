package dev.berth.kube.watch;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.kube.translate.storage.Storage.Claim;
import dev.berth.kube.translate.storage.Storage.Disk;
import dev.berth.kube.translate.storage.Storage.Link;
import dev.berth.kube.translate.storage.Storage.Provisioner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins claims and attachments with their volumes and classes, which may arrive in any order. Of
 * the volumes it passes on only the spare ones. Thread-safe.
 */
final class ClaimJoin {
  private final Mirror.Listener<ClaimInfo> listener;
  private final Mirror.Listener<StorageFact> storage;
  private final Map<Claim, ClaimInfo> joined = new HashMap<>();
  private final ByVolume<Claim> claims = new ByVolume<>();
  private final ByVolume<Link> links = new ByVolume<>();
  private final Map<String, Disk> disks = new HashMap<>();
  private final Map<String, Provisioner> provisioners = new HashMap<>();

  /** What names each volume. */
  private static final class ByVolume<T> {
    private final Map<String, Set<T>> items = new HashMap<>();

    void add(@Nullable String volume, T item) {
      if (volume != null) {
        items.computeIfAbsent(volume, unused -> new HashSet<>(2)).add(item);
      }
    }

    void remove(@Nullable String volume, T item) {
      if (volume != null) {
        items.computeIfPresent(
            volume, (unused, its) -> its.remove(item) && its.isEmpty() ? null : its);
      }
    }

    Set<T> of(String volume) {
      return items.getOrDefault(volume, Set.of());
    }
  }

  ClaimJoin(Mirror.Listener<ClaimInfo> listener, Mirror.Listener<StorageFact> storage) {
    this.listener = listener;
    this.storage = storage;
  }

  synchronized void claimChanged(@Nullable Claim before, @Nullable Claim after) {
    ClaimInfo old = before == null ? null : joined.remove(before);
    if (before != null) {
      claims.remove(before.volume(), before);
    }
    if (after == null) {
      listener.changed(old, null);
      return;
    }
    claims.add(after.volume(), after);
    join(after, old);
  }

  synchronized void volumeChanged(@Nullable Disk before, @Nullable Disk after) {
    String name = requireNonNull(after == null ? before : after).name();
    disks.compute(name, (unused, old) -> after);
    claims.of(name).forEach(claim -> join(claim, joined.get(claim)));
    links.of(name).forEach(link -> pass(link.join(before), link.join(after)));
    pass(before == null ? null : before.spare(), after == null ? null : after.spare());
  }

  /** Classes are few and hardly ever change, so this may read every claim. */
  synchronized void classChanged(@Nullable Provisioner before, @Nullable Provisioner after) {
    String name = requireNonNull(after == null ? before : after).name();
    provisioners.compute(name, (unused, old) -> after);
    joined.keySet().stream()
        .filter(claim -> name.equals(claim.traits().storageClass()))
        .toList()
        .forEach(claim -> join(claim, joined.get(claim)));
  }

  synchronized void attachmentChanged(@Nullable Link before, @Nullable Link after) {
    if (before != null) {
      links.remove(before.volume(), before);
    }
    if (after != null) {
      links.add(after.volume(), after);
    }
    pass(attachedBy(before), attachedBy(after));
  }

  private @Nullable StorageFact attachedBy(@Nullable Link link) {
    return link == null ? null : link.join(disks.get(link.volume()));
  }

  private void pass(@Nullable StorageFact before, @Nullable StorageFact after) {
    if (!Objects.equals(before, after)) {
      storage.changed(before, after);
    }
  }

  private void join(Claim claim, @Nullable ClaimInfo old) {
    ClaimInfo info =
        claim.join(disks.get(claim.volume()), provisioners.get(claim.traits().storageClass()));
    joined.put(claim, info);
    if (!info.equals(old)) {
      listener.changed(old, info);
    }
  }
}
