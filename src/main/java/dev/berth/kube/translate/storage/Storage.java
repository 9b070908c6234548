package dev.berth.kube.translate.storage;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts.Attachment;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Location;
import dev.berth.core.model.storage.Reach;
import dev.berth.core.model.storage.StorageFact;
import dev.berth.core.model.storage.StorageFact.SpareVolume;
import dev.berth.core.model.storage.Traits;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import dev.berth.kube.translate.fields.Quantities;
import dev.berth.kube.translate.fields.Selectors;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimSpec;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TopologySelectorTerm;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads claims and attachments, and the two kinds that they must be joined with. */
public final class Storage {
  private static final String BIND_COMPLETED = "pv.kubernetes.io/bind-completed";
  private static final String OLD_CLASS = "volume.beta.kubernetes.io/storage-class";
  private static final String SELECTED_NODE = "volume.kubernetes.io/selected-node";
  private static final String NO_PROVISIONER = "kubernetes.io/no-provisioner";

  // Thousands of volumes are in one zone, and thousands of claims come from one template.
  private static final Interner<Location> LOCATIONS = new Interner<>();
  private static final Interner<Traits> TRAITS = new Interner<>();

  /** A PersistentVolume. One that is not {@code csi} may have the attachment of a migrated disk. */
  public record Disk(
      String name,
      Location location,
      @Nullable Attachment attachment,
      boolean csi,
      @Nullable SpareVolume spare) {}

  /** A StorageClass. Its {@code provisioner} is null if it makes no volumes. */
  public record Provisioner(
      String name, boolean waitsForPod, @Nullable String provisioner, Reach topologies) {}

  /** A PersistentVolumeClaim. It can name its volume before it is {@code bound}. */
  public record Claim(
      ClaimInfo.Id id,
      @Nullable String volume,
      Traits traits,
      LabelSelector selector,
      @Nullable String selectedNode,
      String owner,
      boolean bound,
      boolean lostOrLeaving) {
    /** Joins it with its volume and its class, each null if it does not exist. */
    public ClaimInfo join(@Nullable Disk disk, @Nullable Provisioner itsClass) {
      Attachment attachment = disk != null ? disk.attachment() : attachmentToCome(itsClass);
      ClaimInfo.State state = ClaimInfo.State.UNUSABLE;
      Location location = Location.ANYWHERE;
      ClaimInfo.Request request = null;
      if (!lostOrLeaving && bound && disk != null) {
        state = ClaimInfo.State.BOUND;
        location = disk.location();
      } else if (!lostOrLeaving && volume == null && itsClass != null && itsClass.waitsForPod()) {
        state = ClaimInfo.State.WAITS_FOR_POD;
        request =
            new ClaimInfo.Request(
                traits, selector, itsClass.provisioner(), itsClass.topologies(), selectedNode);
      }
      Attachment inTree =
          attachment != null && isInTree(disk, itsClass)
              ? InTreeDisks.unmigrated(attachment)
              : null;
      return new ClaimInfo(
          id, state, location, request, attachment, inTree, traits.isForOnePod(), owner);
    }

    private static boolean isInTree(@Nullable Disk disk, @Nullable Provisioner itsClass) {
      String provisioner = itsClass == null ? null : itsClass.provisioner();
      return disk != null ? !disk.csi() : provisioner != null && Attachment.isInTree(provisioner);
    }

    private @Nullable Attachment attachmentToCome(@Nullable Provisioner itsClass) {
      String provisioner = itsClass == null ? null : itsClass.provisioner();
      String driver = provisioner == null ? null : InTreeDisks.driverOf(provisioner);
      return driver == null ? null : new Attachment(driver, "for claim " + id);
    }
  }

  /** A VolumeAttachment. It has no {@code volume} if a pod names the disk itself. */
  public record Link(String name, String node, @Nullable String volume, boolean failsToDetach) {
    /** Null unless kube-scheduler counts it. */
    public StorageFact.@Nullable Attached join(@Nullable Disk disk) {
      Attachment attachment = disk == null || !disk.csi() ? null : disk.attachment();
      return attachment == null
          ? null
          : new StorageFact.Attached(name, node, attachment, failsToDetach);
    }
  }

  private Storage() {}

  public static Claim claim(PersistentVolumeClaim claim) {
    ObjectMeta metadata = claim.getMetadata();
    PersistentVolumeClaimSpec spec = claim.getSpec();
    Map<String, String> annotations = Fields.orEmpty(metadata.getAnnotations());
    String volume = Fields.textOrNull(spec.getVolumeName());
    Traits traits =
        traits(
            annotations.getOrDefault(OLD_CLASS, spec.getStorageClassName()),
            spec.getResources() == null ? null : spec.getResources().getRequests(),
            spec.getAccessModes(),
            spec.getVolumeMode(),
            spec.getVolumeAttributesClassName());
    return new Claim(
        new ClaimInfo.Id(metadata.getNamespace().intern(), metadata.getName()),
        volume,
        TRAITS.intern(traits),
        spec.getSelector() == null
            ? LabelSelector.EVERYTHING
            : Selectors.labels(spec.getSelector()),
        volume == null ? annotations.get(SELECTED_NODE) : null,
        Fields.orEmpty(metadata.getOwnerReferences()).stream()
            .filter(owner -> Boolean.TRUE.equals(owner.getController()))
            .map(OwnerReference::getUid)
            .findFirst()
            .orElse(""),
        volume != null && annotations.containsKey(BIND_COMPLETED),
        metadata.getDeletionTimestamp() != null
            || (claim.getStatus() != null && "Lost".equals(claim.getStatus().getPhase())));
  }

  public static Disk volume(PersistentVolume volume) {
    PersistentVolumeSpec spec = volume.getSpec();
    Map<String, String> labels = Fields.orEmpty(volume.getMetadata().getLabels());
    Reach affinity = affinityOf(spec);
    Location location =
        new Location(affinity, zonesOf(labels), InTreeDisks.migrationOf(spec, labels, affinity));
    var csi = spec.getCsi();
    return new Disk(
        volume.getMetadata().getName().intern(),
        LOCATIONS.intern(location),
        csi == null
            ? InTreeDisks.attachmentOf(spec)
            : new Attachment(csi.getDriver().intern(), csi.getVolumeHandle()),
        csi != null,
        spareOf(volume, affinity));
  }

  /** kube-scheduler tests it against a node's labels alone, so any {@code matchFields} pass. */
  private static Reach affinityOf(PersistentVolumeSpec spec) {
    if (spec.getNodeAffinity() == null || spec.getNodeAffinity().getRequired() == null) {
      return Reach.EVERYWHERE;
    }
    return new Reach(
        Selectors.nodes(spec.getNodeAffinity().getRequired()).terms().stream()
            .filter(term -> !term.labels().requirements().isEmpty() || !term.name().isEmpty())
            .map(term -> term.labels())
            .toList());
  }

  /** A label may list several zones, and is passed over if one of them is empty. */
  private static List<Requirement> zonesOf(Map<String, String> labels) {
    return Location.LABELS.stream()
        .map(
            key ->
                new Requirement(
                    key,
                    Requirement.Operator.IN,
                    List.of(labels.getOrDefault(key, "").split("__", -1))))
        .filter(zones -> !zones.values().contains(""))
        .toList();
  }

  private static @Nullable SpareVolume spareOf(PersistentVolume volume, Reach affinity) {
    ObjectMeta metadata = volume.getMetadata();
    PersistentVolumeSpec spec = volume.getSpec();
    String phase = volume.getStatus() == null ? null : volume.getStatus().getPhase();
    var claim = spec.getClaimRef();
    // With no uid, the reference holds for any claim of that name, whatever the volume's phase.
    boolean promised =
        claim != null
            && ("Pending".equals(phase) || requireNonNullElse(claim.getUid(), "").isEmpty());
    if (metadata.getDeletionTimestamp() != null || !("Available".equals(phase) || promised)) {
      return null;
    }
    Traits traits =
        traits(
            Fields.orEmpty(metadata.getAnnotations())
                .getOrDefault(OLD_CLASS, spec.getStorageClassName()),
            spec.getCapacity(),
            spec.getAccessModes(),
            spec.getVolumeMode(),
            spec.getVolumeAttributesClassName());
    return new SpareVolume(
        metadata.getName().intern(),
        TRAITS.intern(traits),
        Fields.labels(volume),
        affinity,
        claim == null
            ? null
            : new ClaimInfo.Id(
                requireNonNullElse(claim.getNamespace(), ""),
                requireNonNullElse(claim.getName(), "")));
  }

  private static Traits traits(
      @Nullable String storageClass,
      @Nullable Map<String, Quantity> resources,
      @Nullable List<String> accessModes,
      @Nullable String volumeMode,
      @Nullable String attributesClass) {
    return new Traits(
        requireNonNullElse(storageClass, ""),
        bytes(Fields.orEmpty(resources).get("storage")),
        Set.copyOf(Fields.orEmpty(accessModes)),
        "Block".equals(volumeMode),
        requireNonNullElse(attributesClass, ""));
  }

  static long bytes(@Nullable Quantity size) {
    return size == null
        ? 0
        : Quantities.inUnits("storage", Quantities.value(size), Quantities.MOST_FOR_A_NODE);
  }

  public static Provisioner storageClass(StorageClass storageClass) {
    String provisioner = Fields.textOrNull(storageClass.getProvisioner());
    List<TopologySelectorTerm> topologies = Fields.orEmpty(storageClass.getAllowedTopologies());
    return new Provisioner(
        storageClass.getMetadata().getName(),
        "WaitForFirstConsumer".equals(storageClass.getVolumeBindingMode()),
        NO_PROVISIONER.equals(provisioner) ? null : provisioner,
        topologies.isEmpty()
            ? Reach.EVERYWHERE
            : new Reach(topologies.stream().map(Storage::topology).toList()));
  }

  private static LabelSelector topology(TopologySelectorTerm term) {
    List<Requirement> tests =
        Fields.orEmpty(term.getMatchLabelExpressions()).stream()
            .map(
                test ->
                    new Requirement(
                        test.getKey(),
                        Requirement.Operator.IN,
                        List.copyOf(Fields.orEmpty(test.getValues()))))
            .toList();
    return tests.isEmpty() ? LabelSelector.NOTHING : new LabelSelector(tests);
  }

  public static Link attachment(VolumeAttachment attachment) {
    return new Link(
        attachment.getMetadata().getName(),
        attachment.getSpec().getNodeName().intern(),
        Fields.textOrNull(attachment.getSpec().getSource().getPersistentVolumeName()),
        attachment.getStatus() != null && attachment.getStatus().getDetachError() != null);
  }
}
