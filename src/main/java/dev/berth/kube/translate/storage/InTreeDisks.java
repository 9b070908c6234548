package dev.berth.kube.translate.storage;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Mounts.Attachment;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.storage.Location;
import dev.berth.core.model.storage.Reach;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The old volume plugins whose disks kube-scheduler counts as those of a CSI driver. */
enum InTreeDisks {
  EBS(
      "kubernetes.io/aws-ebs",
      "ebs.csi.aws.com",
      "topology.ebs.csi.aws.com/zone",
      volume -> Optional.ofNullable(volume.getAwsElasticBlockStore()).map(it -> it.getVolumeID()),
      spec -> Optional.ofNullable(spec.getAwsElasticBlockStore()).map(it -> it.getVolumeID())),
  GCE(
      "kubernetes.io/gce-pd",
      "pd.csi.storage.gke.io",
      "topology.gke.io/zone",
      volume -> Optional.ofNullable(volume.getGcePersistentDisk()).map(it -> it.getPdName()),
      spec -> Optional.ofNullable(spec.getGcePersistentDisk()).map(it -> it.getPdName())),
  CINDER(
      "kubernetes.io/cinder",
      "cinder.csi.openstack.org",
      "topology.cinder.csi.openstack.org/zone",
      volume -> Optional.ofNullable(volume.getCinder()).map(it -> it.getVolumeID()),
      spec -> Optional.ofNullable(spec.getCinder()).map(it -> it.getVolumeID())),
  AZURE(
      "kubernetes.io/azure-disk",
      "disk.csi.azure.com",
      null,
      volume -> Optional.ofNullable(volume.getAzureDisk()).map(it -> it.getDiskURI()),
      spec -> Optional.ofNullable(spec.getAzureDisk()).map(it -> it.getDiskURI())),
  PORTWORX(
      "kubernetes.io/portworx-volume",
      "pxd.portworx.com",
      null,
      volume -> Optional.ofNullable(volume.getPortworxVolume()).map(it -> it.getVolumeID()),
      spec -> Optional.ofNullable(spec.getPortworxVolume()).map(it -> it.getVolumeID()));

  private final String plugin;
  private final String driver;
  private final @Nullable String zoneLabel;

  @SuppressWarnings("ImmutableEnumChecker") // Both are pure functions.
  private final Function<Volume, Optional<String>> inlineId;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<PersistentVolumeSpec, Optional<String>> persistentId;

  InTreeDisks(
      String plugin,
      String driver,
      @Nullable String zoneLabel,
      Function<Volume, Optional<String>> inlineId,
      Function<PersistentVolumeSpec, Optional<String>> persistentId) {
    this.plugin = plugin;
    this.driver = driver;
    this.zoneLabel = zoneLabel;
    this.inlineId = inlineId;
    this.persistentId = persistentId;
  }

  /** The CSI driver that attaches a provisioner's volumes. Null for any other in-tree plugin. */
  static @Nullable String driverOf(String provisioner) {
    for (InTreeDisks kind : values()) {
      if (kind.plugin.equals(provisioner)) {
        return kind.driver;
      }
    }
    return Attachment.isInTree(provisioner) ? null : provisioner;
  }

  static @Nullable Attachment attachmentOf(Volume volume) {
    return find(kind -> kind.inlineId.apply(volume).map(kind::attachment));
  }

  static @Nullable Attachment attachmentOf(PersistentVolumeSpec spec) {
    return find(kind -> kind.persistentId.apply(spec).map(kind::attachment));
  }

  /** A migrated disk as its in-tree plugin would count it. */
  static @Nullable Attachment unmigrated(Attachment disk) {
    return find(
        kind ->
            Optional.of(new Attachment(kind.plugin, disk.handle()))
                .filter(it -> kind.driver.equals(disk.driver())));
  }

  static Location.@Nullable Migration migrationOf(
      PersistentVolumeSpec spec, Map<String, String> labels, Reach affinity) {
    return find(
        kind ->
            kind.persistentId
                .apply(spec)
                .map(id -> kind.zoneLabel)
                .map(
                    label ->
                        new Location.Migration(kind.plugin, rezoned(affinity, labels, label))));
  }

  private static <T> @Nullable T find(Function<InTreeDisks, Optional<T>> reading) {
    for (InTreeDisks kind : values()) {
      Optional<T> found = reading.apply(kind);
      if (found.isPresent()) {
        return found.get();
      }
    }
    return null;
  }

  /** An EBS volume may be written as {@code aws://ZONE/ID}. */
  private Attachment attachment(String id) {
    return new Attachment(driver, this == EBS ? id.substring(id.lastIndexOf('/') + 1) : id);
  }

  /** With the driver's own zone label in place of the one that its affinity or its labels have. */
  private static Reach rezoned(Reach affinity, Map<String, String> labels, String driversLabel) {
    Set<String> tested =
        affinity.terms().stream()
            .flatMap(term -> term.requirements().stream())
            .map(Requirement::key)
            .collect(Collectors.toSet());
    String zone =
        Stream.of(tested, labels.keySet())
            .flatMap(keys -> Stream.of(Location.ZONE, Location.OLD_ZONE).filter(keys::contains))
            .findFirst()
            .orElse(Location.ZONE);
    Map<String, String> renamed =
        zone.equals(Location.OLD_ZONE)
            ? Map.of(zone, driversLabel, Location.OLD_REGION, Location.REGION)
            : Map.of(zone, driversLabel);
    List<Requirement> added =
        tested.contains(zone) || !labels.containsKey(zone)
            ? List.of()
            : List.of(
                new Requirement(
                    driversLabel,
                    Requirement.Operator.IN,
                    List.of(labels.get(zone).split("__", -1))));
    List<LabelSelector> terms = new ArrayList<>();
    for (LabelSelector term : affinity.terms()) {
      Stream<Requirement> tests =
          term.requirements().stream()
              .map(
                  it ->
                      new Requirement(
                          renamed.getOrDefault(it.key(), it.key()), it.operator(), it.values()));
      terms.add(new LabelSelector(Stream.concat(tests, added.stream()).toList()));
    }
    return new Reach(List.copyOf(terms));
  }
}
