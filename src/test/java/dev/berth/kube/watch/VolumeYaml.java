package dev.berth.kube.watch;

/** Short ways to write storage objects, and the pods that use them. */
public final class VolumeYaml {
  /** The shared sandbox leaves its pods to kube-scheduler alone. */
  public static final String NAMESPACE = "kube-system";

  public static final String DRIVER = "disks.example.com";
  public static final String HOST = "kubernetes.io/hostname";
  public static final String NO_PROVISIONER = "kubernetes.io/no-provisioner";

  private VolumeYaml() {}

  /** It waits for the first consumer. */
  public static String storageClass(String name, String provisioner, String more) {
    return """
        {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: %s,
         volumeBindingMode: WaitForFirstConsumer, %s}"""
        .formatted(name, provisioner, more);
  }

  public static String allowing(String label, String value) {
    return "allowedTopologies: [{matchLabelExpressions: [{key: %s, values: [%s]}]}]"
        .formatted(label, value);
  }

  /** A claim of 2Gi, unless {@code spec} says otherwise. */
  public static String claim(String name, String storageClass, String metadata, String spec) {
    return """
        {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s, %s},
         spec: {storageClassName: '%s', %s %s %s}}"""
        .formatted(
            NAMESPACE,
            name,
            metadata,
            storageClass,
            unless(spec, "accessModes: [ReadWriteOnce],"),
            unless(spec, "resources: {requests: {storage: 2Gi}},"),
            spec);
  }

  public static String claim(String name, String storageClass) {
    return claim(name, storageClass, "", "");
  }

  /** For the volume of the same name. */
  public static String boundClaim(String name) {
    return claim(name, "", "", "volumeName: " + name);
  }

  /** A volume of 2Gi and of {@link #DRIVER}, unless {@code spec} says otherwise. */
  public static String volume(String name, String storageClass, String labels, String spec) {
    return """
        {apiVersion: v1, kind: PersistentVolume, metadata: {name: %s, labels: {%s}},
         spec: {storageClassName: '%s', %s %s %s %s}}"""
        .formatted(
            name,
            labels,
            storageClass,
            unless(spec, "accessModes: [ReadWriteOnce],"),
            unless(spec, "capacity: {storage: 2Gi},"),
            spec.contains("awsElasticBlockStore")
                ? ""
                : unless(spec, "csi: {driver: %s, volumeHandle: %s},".formatted(DRIVER, name)),
            spec);
  }

  public static String volume(String name) {
    return volume(name, "", "", "");
  }

  private static String unless(String spec, String field) {
    return spec.contains(field.substring(0, field.indexOf(':') + 1)) ? "" : field;
  }

  public static String affinity(String label, String value) {
    return "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}"
        .formatted(label, value);
  }

  /** An available volume on one node. */
  public static String local(String name, String storageClass, String node, String spec) {
    return volume(name, storageClass, "", affinity(HOST, node) + ", " + spec);
  }

  public static String limit(String node, String driver, int count) {
    return """
        {apiVersion: storage.k8s.io/v1, kind: CSINode,
         metadata: {name: %s, annotations: {storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs}},
         spec: {drivers: [{name: %s, nodeID: id, allocatable: {count: %d}}]}}"""
        .formatted(node, driver, count);
  }

  public static String driver(String name, boolean tracksCapacity) {
    return "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: %s}, spec: {storageCapacity: %s}}"
        .formatted(name, tracksCapacity);
  }

  public static String capacity(String storageClass, String node, String sizes) {
    return """
        {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {namespace: %s, name: %s},
         storageClassName: %s, nodeTopology: {matchLabels: {%s: %s}}, %s}"""
        .formatted(NAMESPACE, node, storageClass, HOST, node, sizes);
  }

  public static String attachment(String volume, String node, String status) {
    return """
        {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: %s},
         spec: {attacher: %s, nodeName: %s, source: {persistentVolumeName: %s}}, status: {attached: true, %s}}"""
        .formatted(volume, DRIVER, node, volume, status);
  }

  /** An entry of a pod's {@code volumes}. */
  public static String using(String claim) {
    return "{name: %s, persistentVolumeClaim: {claimName: %s}}".formatted(claim, claim);
  }

  /** A managed pod of one cpu, unless its namespace is excluded. */
  public static String pod(String name, String volumes, String spec) {
    return """
        {apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s},
         spec: {schedulerName: berth, terminationGracePeriodSeconds: 0, volumes: [%s],
                containers: [{name: main, image: pause, resources: {requests: {cpu: 1}}}], %s}}"""
        .formatted(NAMESPACE, name, volumes, spec);
  }
}
