package dev.berth.kube.watch;

import static dev.berth.kube.watch.VolumeYaml.DRIVER;
import static dev.berth.kube.watch.VolumeYaml.HOST;
import static dev.berth.kube.watch.VolumeYaml.NO_PROVISIONER;
import static dev.berth.kube.watch.VolumeYaml.affinity;
import static dev.berth.kube.watch.VolumeYaml.allowing;
import static dev.berth.kube.watch.VolumeYaml.attachment;
import static dev.berth.kube.watch.VolumeYaml.boundClaim;
import static dev.berth.kube.watch.VolumeYaml.capacity;
import static dev.berth.kube.watch.VolumeYaml.claim;
import static dev.berth.kube.watch.VolumeYaml.driver;
import static dev.berth.kube.watch.VolumeYaml.limit;
import static dev.berth.kube.watch.VolumeYaml.local;
import static dev.berth.kube.watch.VolumeYaml.pod;
import static dev.berth.kube.watch.VolumeYaml.storageClass;
import static dev.berth.kube.watch.VolumeYaml.using;
import static dev.berth.kube.watch.VolumeYaml.volume;

import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pod with volumes, and two nodes of which it prefers {@code $-a} to {@code $-b}. Berth and the
 * real kube-scheduler are both held to these. Each {@code $} stands for the case's name.
 *
 * @param refusal Berth's words for what keeps the pod off the first node, if anything does
 * @param ownLimit what the first node itself has among its resources
 */
public record VolumeCase(
    String name,
    @Nullable String refusal,
    String volumes,
    List<String> objects,
    @Nullable OwnLimit ownLimit) {
  /** kube-scheduler reads it up to that minor version, and no later. */
  private record OwnLimit(String resource, int count, int lastVersion) {}

  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String OLD_ZONE = "failure-domain.beta.kubernetes.io/zone";
  private static final String EBS = "ebs.csi.aws.com";
  private static final String OUT_OF_REACH = "out of reach of the volume of claim $";
  private static final String NO_SPARE = "no available volume matches claim $";
  private static final String NO_CAPACITY = "too little storage capacity for claim $";
  private static final String FULL = "no room to attach its volumes of driver ";
  private static final String DISK_IN_USE = "another pod there uses the disk ";

  public static List<VolumeCase> all() {
    return Stream.of(bound(), unbound(), limits(), ownLimits(), disks()).flatMap(it -> it).toList();
  }

  private static Stream<VolumeCase> bound() {
    String byName =
        "nodeAffinity: {required: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [$-b]}]}]}}";
    return Stream.of(
        withVolume("affinity", OUT_OF_REACH, "", affinity(ZONE, "b")),
        withVolume("match-fields", null, "", byName),
        withVolume("zone-label", OUT_OF_REACH, ZONE + ": b", ""),
        withVolume("two-zones", null, ZONE + ": b__a", ""),
        withVolume("old-zone-label", OUT_OF_REACH, OLD_ZONE + ": b", ""),
        of(
            "migrated-affinity",
            OUT_OF_REACH,
            using("$"),
            volume(
                "$", "", "", "awsElasticBlockStore: {volumeID: vol-1}, " + affinity(OLD_ZONE, "b")),
            boundClaim("$"),
            limit("$-a", EBS, 9),
            limit("$-b", EBS, 9)));
  }

  private static Stream<VolumeCase> unbound() {
    String byHand = storageClass("$", NO_PROVISIONER, "");
    String onB = local("$-b", "$", "$-b", "");
    return Stream.of(
        unbound(
            "topology",
            "outside the allowedTopologies of the class of claim $",
            storageClass("$", DRIVER, allowing(ZONE, "b"))),
        unbound(
            "spare-outside-topology",
            null,
            storageClass("$", DRIVER, allowing(ZONE, "b")),
            local("$-a", "$", "$-a", "")),
        unbound("no-spare", NO_SPARE, byHand, onB),
        unbound(
            "small", NO_SPARE, byHand, onB, local("$-a", "$", "$-a", "capacity: {storage: 1Gi}")),
        unbound("block", NO_SPARE, byHand, onB, local("$-a", "$", "$-a", "volumeMode: Block")),
        unbound(
            "modes",
            NO_SPARE,
            byHand,
            onB,
            local("$-a", "$", "$-a", "accessModes: [ReadOnlyMany]")),
        unbound("other-class", NO_SPARE, byHand, onB, local("$-a", "other", "$-a", "")),
        unbound(
            "anothers",
            NO_SPARE,
            byHand,
            onB,
            local("$-a", "$", "$-a", "claimRef: {namespace: other, name: $}")),
        of(
            "selector",
            NO_SPARE,
            using("$"),
            byHand,
            claim("$", "$", "", "selector: {matchLabels: {speed: fast}}"),
            local("$-a", "$", "$-a", ""),
            volume("$-b", "$", "speed: fast", affinity(HOST, "$-b"))),
        of(
            "one-each",
            NO_SPARE,
            using("$") + ", " + using("$-small"),
            byHand,
            claim("$", "$"),
            claim("$-small", "$", "", "resources: {requests: {storage: 1Gi}}"),
            local("$-a", "$", "$-a", ""),
            onB,
            local("$-small", "$", "$-b", "capacity: {storage: 1Gi}")),
        withCapacity("capacity", NO_CAPACITY, true, "capacity: 1Gi"),
        withCapacity("largest", NO_CAPACITY, true, "capacity: 9Gi, maximumVolumeSize: 1Gi"),
        withCapacity("thin", null, true, "capacity: 1Gi, maximumVolumeSize: 9Gi"),
        withCapacity("untracked", null, false, "capacity: 1Gi"));
  }

  private static Stream<VolumeCase> limits() {
    String inline = "{name: v, awsElasticBlockStore: {volumeID: vol-%s}}";
    return Stream.of(
        besideAVolume("limit", FULL + DRIVER, 1, volume("$"), boundClaim("$")),
        besideAVolume("below-limit", null, 2, volume("$"), boundClaim("$")),
        besideAVolume(
            "limit-unbound", FULL + DRIVER, 1, storageClass("$", DRIVER, ""), claim("$", "$")),
        besideAVolume(
            "other-driver", null, 1, storageClass("$", "other.example.com", ""), claim("$", "$")),
        besideAVolume(
            "same-handle",
            null,
            0,
            volume("$", "", "", "csi: {driver: %s, volumeHandle: $-old}".formatted(DRIVER)),
            boundClaim("$")),
        of(
            "migrated-limit",
            FULL + EBS,
            using("$"),
            storageClass("$", "kubernetes.io/aws-ebs", ""),
            claim("$", "$"),
            limit("$-a", EBS, 1),
            pod("$-old", inline.formatted(1), "nodeName: $-a")),
        of(
            "still-attached",
            FULL + DRIVER,
            using("$"),
            volume("$"),
            boundClaim("$"),
            volume("$-old"),
            attachment("$-old", "$-a", ""),
            limit("$-a", DRIVER, 1)));
  }

  private static Stream<VolumeCase> ownLimits() {
    String csi = "csi-" + DRIVER;
    String wordy = "block-storage.csi.of-a-long-name.example.com";
    String ebs = "{name: v, awsElasticBlockStore: {volumeID: vol-1}}";
    String gce = "{name: v%1$d, gcePersistentDisk: {pdName: d%1$d, readOnly: true}}";
    String sixteen =
        IntStream.range(0, 16).mapToObj(gce::formatted).collect(Collectors.joining(", "));
    return Stream.of(
        unbound("own-limit", FULL + DRIVER, storageClass("$", DRIVER, "")).with(csi, 0, 31),
        unbound("own-limit-hashed", FULL + wordy, storageClass("$", wordy, ""))
            .with("csi-block-storage.csi.of-a-3a5d8bcfa72e281e", 0, 31),
        besideAVolume("own-limit-overruled", null, 2, volume("$"), boundClaim("$"))
            .with(csi, 1, 31),
        unbound(
                "in-tree-claim",
                FULL + "kubernetes.io/aws-ebs",
                storageClass("$", "kubernetes.io/aws-ebs", ""),
                pod("$-old", ebs, "nodeName: $-a"))
            .with("aws-ebs", 1, 30),
        of(
                "in-tree-volume",
                FULL + "kubernetes.io/aws-ebs",
                using("$"),
                volume("$", "", "", "awsElasticBlockStore: {volumeID: vol-2}"),
                boundClaim("$"))
            .with("aws-ebs", 0, 30),
        of("in-tree-migrated", null, ebs, limit("$-a", EBS, 9)).with("aws-ebs", 0, 30),
        of("in-tree-unlisted", null, gce.formatted(0), limit("$-a", EBS, 9)).with("gce-pd", 0, 30),
        unbound("in-tree-not-csi", null, storageClass("$", EBS, "")).with("aws-ebs", 0, 30),
        of(
                "in-tree-shared",
                FULL + "kubernetes.io/gce-pd",
                gce.formatted(0),
                pod("$-old", sixteen, "nodeName: $-a"))
            .with("gce-pd", 15, 30),
        of(
                "in-tree-default",
                FULL + "kubernetes.io/gce-pd",
                gce.formatted(16),
                pod("$-old", sixteen, "nodeName: $-a"))
            .with("aws-ebs", 25, 30));
  }

  private static Stream<VolumeCase> disks() {
    String iscsi =
        "iscsi: {targetPortal: 127.0.0.1, iqn: 'iqn.2025-01.com.example:d', lun: 0, readOnly: %s}";
    String gce = "gcePersistentDisk: {pdName: d, readOnly: %s}";
    String ebs = "awsElasticBlockStore: {volumeID: vol-1, readOnly: true}";
    String rbd = "rbd: {image: i, pool: p, monitors: [%s]}";
    return Stream.of(
        besideADisk("iscsi", DISK_IN_USE + "iscsi", iscsi.formatted(true), iscsi.formatted(false)),
        besideADisk("iscsi-read", null, iscsi.formatted(true), iscsi.formatted(true)),
        besideADisk("gce", DISK_IN_USE + "gce", gce.formatted(false), gce.formatted(true)),
        besideADisk("gce-read", null, gce.formatted(true), gce.formatted(true)),
        besideADisk("ebs-read", DISK_IN_USE + "aws", ebs, ebs),
        besideADisk("rbd", DISK_IN_USE + "rbd", rbd.formatted("m1, m2"), rbd.formatted("m2, m3")),
        besideADisk("rbd-elsewhere", null, rbd.formatted("m1"), rbd.formatted("m2")));
  }

  private static VolumeCase withVolume(
      String name, @Nullable String refusal, String labels, String spec) {
    return of(name, refusal, using("$"), volume("$", "", labels, spec), boundClaim("$"));
  }

  private static VolumeCase unbound(String name, @Nullable String refusal, String... objects) {
    return of(name, refusal, using("$"), objects).and(claim("$", "$"));
  }

  private static VolumeCase withCapacity(
      String name, @Nullable String refusal, boolean tracked, String onA) {
    return unbound(
        name,
        refusal,
        storageClass("$", "$.example.com", ""),
        driver("$.example.com", tracked),
        capacity("$", "$-a", onA),
        capacity("$", "$-b", "capacity: 2Gi"));
  }

  /** Two pods on the first node share one volume. */
  private static VolumeCase besideAVolume(
      String name, @Nullable String refusal, int limit, String... objects) {
    return of(name, refusal, using("$"), objects)
        .and(
            limit("$-a", DRIVER, limit),
            volume("$-old"),
            boundClaim("$-old"),
            pod("$-old", using("$-old"), "nodeName: $-a"),
            pod("$-older", using("$-old"), "nodeName: $-a"));
  }

  private static VolumeCase besideADisk(
      String name, @Nullable String refusal, String own, String other) {
    return of(
        name,
        refusal,
        "{name: v, " + own + "}",
        pod("$-old", "{name: v, " + other + "}", "nodeName: $-a"));
  }

  private static VolumeCase of(
      String name, @Nullable String refusal, String volumes, String... objects) {
    return new VolumeCase(
            name,
            refusal == null ? null : refusal.replace("$", name),
            volumes.replace("$", name),
            List.of(),
            null)
        .and(objects);
  }

  private VolumeCase and(String... more) {
    Stream<String> named = Stream.of(more).map(object -> object.replace("$", name));
    return new VolumeCase(
        name, refusal, volumes, Stream.concat(objects.stream(), named).toList(), ownLimit);
  }

  private VolumeCase with(String limit, int count, int lastVersion) {
    return new VolumeCase(
        name,
        refusal,
        volumes,
        objects,
        new OwnLimit("attachable-volumes-" + limit, count, lastVersion));
  }

  public List<Node> nodes() {
    return Stream.of("a", "b")
        .map(
            zone -> {
              FakeNode node =
                  FakeNode.named(name + "-" + zone)
                      .zone(zone)
                      .label("topology." + EBS + "/zone", zone)
                      .label("case", name);
              if (ownLimit != null && zone.equals("a")) {
                node.resource(ownLimit.resource(), Integer.toString(ownLimit.count()));
              }
              return node.build();
            })
        .toList();
  }

  public String podPreferringTheFirst() {
    String wish =
        """
        nodeSelector: {case: %s}, affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
         {weight: 100, preference: {matchExpressions: [{key: %s, operator: In, values: [a]}]}}]}}""";
    return pod(name, volumes, wish.formatted(name, ZONE));
  }

  String podNeedingTheFirst() {
    return pod(name, volumes, "nodeSelector: {%s: %s-a}".formatted(HOST, name));
  }

  public String expectedNode(int minorVersion) {
    boolean outdated = ownLimit != null && minorVersion > ownLimit.lastVersion();
    return name + (refusal == null || outdated ? "-a" : "-b");
  }

  @Override
  public String toString() {
    return name;
  }
}
