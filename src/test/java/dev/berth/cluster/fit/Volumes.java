package dev.berth.cluster.fit;

import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Claims that are bound and unbound, their classes and volumes, and what CSI drivers report. */
final class Volumes implements Aspect {
  private static final String DRIVER = "disk.example.com";
  private static final int CLAIMS = 8;

  private final Draw draw;
  private final int minorVersion;
  private final boolean inUse;
  private final List<HasMetadata> objects = new ArrayList<>();

  Volumes(Draw draw, int minorVersion) {
    this.draw = draw;
    this.minorVersion = minorVersion;
    inUse = draw.percent(50);
  }

  @Override
  public List<HasMetadata> objects(List<Node> nodes) {
    if (!inUse) {
      return List.of();
    }
    List<String> names = nodes.stream().map(node -> node.getMetadata().getName()).toList();
    addClasses();
    names.stream().filter(name -> draw.percent(70)).forEach(this::addLimit);
    for (int i = 0; i < CLAIMS; i++) {
      if (draw.percent(50)) {
        addBoundClaim("claim-" + i, names);
      } else {
        addUnboundClaim("claim-" + i, names);
      }
    }
    for (int i = draw.between(0, 4); i > 0; i--) {
      addVolume("free-" + i, draw.oneOf("local", "local", "late"), mode(), null, names);
    }
    return objects;
  }

  @Override
  public void vary(Node node) {
    Map<String, Quantity> offer = node.getStatus().getAllocatable();
    if (inUse && minorVersion <= 31 && draw.percent(50)) {
      offer.put("attachable-volumes-csi-" + DRIVER, new Quantity(draw.oneOf("0", "1", "2")));
    }
    if (inUse && minorVersion <= 30 && draw.percent(50)) {
      offer.put("attachable-volumes-gce-pd", new Quantity(draw.oneOf("0", "1", "2")));
    }
  }

  @Override
  public void vary(Pod pod) {
    if (!inUse || !pod.getMetadata().getNamespace().equals("red")) {
      return;
    }
    List<Volume> volumes = pod.getSpec().getVolumes();
    if (draw.percent(60)) {
      // The last of these numbers is of a claim that does not exist.
      int last = draw.percent(20) ? CLAIMS : CLAIMS - 1;
      for (int claim : draw.several(1, 2, () -> draw.between(0, last))) {
        volumes.add(
            Manifests.read(
                "{name: v%1$d, persistentVolumeClaim: {claimName: claim-%1$d}}".formatted(claim),
                Volume.class));
      }
    }
    if (minorVersion <= 30 && draw.percent(30)) {
      volumes.add(
          Manifests.read(
              "{name: old, gcePersistentDisk: {pdName: d%d, readOnly: true}}"
                  .formatted(draw.between(1, 3)),
              Volume.class));
    }
    if (draw.percent(15)) {
      volumes.add(
          Manifests.read(
              "{name: disk, iscsi: {targetPortal: 127.0.0.1, iqn: 'iqn.2025-01.com.example:%d', lun: 0, readOnly: %s}}"
                  .formatted(draw.between(1, 2), draw.percent(50)),
              Volume.class));
    }
  }

  private void addClasses() {
    add(
        StorageClass.class,
        "{metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}");
    add(StorageClass.class, "{metadata: {name: early}, provisioner: " + DRIVER + "}");
    String topologies =
        draw.percent(50)
            ? "{matchLabelExpressions: [{key: %s, values: %s}]}".formatted(Labels.ZONE, zones())
            : "";
    add(
        StorageClass.class,
        "{metadata: {name: late}, provisioner: %s, volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [%s]}"
            .formatted(DRIVER, topologies));
    add(
        CSIDriver.class,
        "{metadata: {name: %s}, spec: {storageCapacity: %s}}".formatted(DRIVER, draw.percent(50)));
    for (String zone : zones()) {
      add(
          CSIStorageCapacity.class,
          "{metadata: {namespace: red, name: in-%s}, storageClassName: late, nodeTopology: {matchLabels: {%s: %s}}, capacity: %s, maximumVolumeSize: %s}"
              .formatted(zone, Labels.ZONE, zone, size(), draw.percent(30) ? size() : null));
    }
  }

  private void addLimit(String node) {
    add(
        CSINode.class,
        "{metadata: {name: %1$s}, spec: {drivers: [{name: %2$s, nodeID: %1$s, allocatable: {count: %3$s}}]}}"
            .formatted(node, DRIVER, draw.oneOf(0, 1, 1, 2, 2, 3, null)));
  }

  private void addBoundClaim(String name, List<String> nodes) {
    String mode = mode();
    addVolume("of-" + name, "late", mode, name, nodes);
    add(
        PersistentVolumeClaim.class,
        """
        metadata: {namespace: red, name: %1$s, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
        spec: {storageClassName: late, volumeName: of-%1$s, accessModes: [%2$s], resources: {requests: {storage: 1Gi}}}
        status: {phase: %3$s}
        """
            .formatted(name, mode, draw.percent(5) ? "Lost" : "Bound"));
    // Berth counts these on every version.
    if (draw.percent(25) && minorVersion >= 32) {
      add(
          VolumeAttachment.class,
          "{metadata: {name: of-%1$s}, spec: {attacher: %2$s, nodeName: %3$s, source: {persistentVolumeName: of-%1$s}}}"
              .formatted(name, DRIVER, draw.among(nodes)));
    }
  }

  private void addUnboundClaim(String name, List<String> nodes) {
    String storageClass = draw.oneOf("late", "late", "late", "late", "local", "local", "early");
    String mode = mode();
    add(
        PersistentVolumeClaim.class,
        """
        metadata: {namespace: red, name: %s, annotations: {%s}}
        spec: {storageClassName: %s, accessModes: [%s], resources: {requests: {storage: %s}}, selector: %s}
        """
            .formatted(
                name,
                draw.percent(12) ? "volume.kubernetes.io/selected-node: " + draw.among(nodes) : "",
                storageClass,
                mode,
                size(),
                draw.percent(20) ? "{matchLabels: {speed: fast}}" : null));
    // Where a class makes volumes, kube-scheduler would try a node that this one does not reach.
    if (draw.percent(40) && storageClass.equals("local")) {
      addVolume("for-" + name, storageClass, mode, name, nodes);
    }
  }

  private void addVolume(
      String name, String storageClass, String mode, String claim, List<String> nodes) {
    String place =
        draw.percent(30)
            ? "{key: %s, operator: In, values: [%s]}".formatted(Labels.HOST, draw.among(nodes))
            : "{key: %s, operator: In, values: %s}".formatted(Labels.ZONE, zones());
    add(
        PersistentVolume.class,
        """
        metadata: {name: %1$s, labels: {speed: %2$s, %3$s}}
        spec:
          csi: {driver: %4$s, volumeHandle: %1$s}
          storageClassName: %5$s
          accessModes: [%6$s]
          capacity: {storage: %7$s}
          claimRef: %8$s
          nodeAffinity: %9$s
        status: {phase: %10$s}
        """
            .formatted(
                name,
                draw.oneOf("fast", "slow"),
                draw.percent(15) ? Labels.ZONE + ": " + String.join("__", zones()) : "",
                DRIVER,
                storageClass,
                mode,
                size(),
                claim == null ? null : "{namespace: red, name: " + claim + "}",
                draw.percent(50)
                    ? "{required: {nodeSelectorTerms: [{matchExpressions: [" + place + "]}]}}"
                    : null,
                name.startsWith("of-") ? "Bound" : draw.percent(90) ? "Available" : "Released"));
  }

  private List<String> zones() {
    return draw.several(1, 3, () -> draw.oneOf("a", "b", "c"));
  }

  private String size() {
    return draw.oneOf("1Gi", "2Gi", "3Gi", "8Gi");
  }

  private String mode() {
    return draw.percent(15)
        ? "ReadWriteOncePod"
        : draw.percent(80) ? "ReadWriteOnce" : "ReadWriteMany";
  }

  private void add(Class<? extends HasMetadata> kind, String yaml) {
    objects.add(Manifests.read(yaml, kind));
  }
}
