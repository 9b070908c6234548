package dev.berth.cluster.scale;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.speed.RealisticPods;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** The objects behind one running pod's volume or GPU, as controllers and drivers leave them. */
record StoredClaims(String namespace, String pod, String node, String device) {
  static final String DRIVER = "ebs.csi.aws.com";
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  /** The claim's UID. The names of the volume and its attachment have it too. */
  String uid() {
    return RealisticPods.uidOf(pod + "/claim");
  }

  String claim() {
    return pod + "-claim";
  }

  String volume() {
    return "pvc-" + uid();
  }

  String withVolume(String podJson) {
    ObjectNode json = YAML.unmarshal(podJson, ObjectNode.class);
    json.withArray("/spec/volumes")
        .add(read("{name: data, persistentVolumeClaim: {claimName: $claim}}"));
    return json.toString();
  }

  String withDevice(String podJson) {
    ObjectNode json = YAML.unmarshal(podJson, ObjectNode.class);
    json.withArray("/spec/resourceClaims")
        .add(read("{name: gpu, resourceClaimTemplateName: one-gpu}"));
    json.withArray("/status/resourceClaimStatuses")
        .add(read("{name: gpu, resourceClaimName: $claim}"));
    return json.toString();
  }

  String persistentVolumeClaim() {
    return read("""
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          {namespace: $namespace, name: $claim, uid: $uid, finalizers: [kubernetes.io/pvc-protection], annotations:
            {pv.kubernetes.io/bind-completed: 'yes', pv.kubernetes.io/bound-by-controller: 'yes',
             volume.kubernetes.io/selected-node: $node, volume.kubernetes.io/storage-provisioner: $driver}}
        spec: {storageClassName: gp3, volumeName: $volume, volumeMode: Filesystem, accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Gi}}}
        status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 100Gi}}
        """)
        .toString();
  }

  String persistentVolume() {
    return read("""
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: $volume, uid: $uid, finalizers: [kubernetes.io/pv-protection]}
        spec:
          csi: {driver: $driver, volumeHandle: vol-$uid, fsType: ext4}
          storageClassName: gp3
          accessModes: [ReadWriteOnce]
          capacity: {storage: 100Gi}
          claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: $namespace, name: $claim, uid: $uid}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}
        status: {phase: Bound}
        """)
        .toString();
  }

  String volumeAttachment() {
    return read("""
        apiVersion: storage.k8s.io/v1
        kind: VolumeAttachment
        metadata: {name: $volume, uid: $uid}
        spec: {attacher: $driver, nodeName: $node, source: {persistentVolumeName: $volume}}
        status: {attached: true}
        """)
        .toString();
  }

  String resourceClaim() {
    return read("""
        apiVersion: resource.k8s.io/v1
        kind: ResourceClaim
        metadata:
          {namespace: $namespace, name: $claim, uid: $uid, finalizers: [resource.kubernetes.io/delete-protection],
           annotations: {resource.kubernetes.io/pod-claim-name: gpu},
           ownerReferences: [{apiVersion: v1, kind: Pod, name: $pod, uid: $owner, controller: true}]}
        spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com, allocationMode: ExactCount, count: 1}}]}}
        status:
          allocation:
            devices: {results: [{request: gpu, driver: gpu.nvidia.com, pool: $node, device: $device}]}
            nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [$node]}]}]}
          reservedFor: [{resource: pods, name: $pod, uid: $owner}]
        """)
        .toString();
  }

  private ObjectNode read(String yaml) {
    return Manifests.read(
        yaml.replace("$namespace", namespace)
            .replace("$pod", pod)
            .replace("$owner", RealisticPods.uidOf(pod))
            .replace("$node", node)
            .replace("$device", device)
            .replace("$driver", DRIVER)
            .replace("$claim", claim())
            .replace("$volume", volume())
            .replace("$uid", uid()),
        ObjectNode.class);
  }
}
