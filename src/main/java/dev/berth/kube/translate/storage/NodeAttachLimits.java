package dev.berth.kube.translate.storage;

import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import dev.berth.kube.translate.fields.Quantities;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the attach limits that kube-scheduler takes from a Node itself, up to Kubernetes 1.31. */
public final class NodeAttachLimits {
  private static final String PREFIX = "attachable-volumes-";
  private static final String CSI = PREFIX + "csi-";
  private static final String IN_TREE = "kubernetes.io/";

  /** No kubelet is newer than its control plane, so these limits are not read for such a node. */
  private static final Pattern FROM_1_32 = Pattern.compile("v1\\.(3[2-9]|[4-9]\\d)\\..*");

  private static final Pattern NITRO = Pattern.compile("^[cmr]5|t3|z1d");
  private static final Interner<Map<String, Integer>> LIMITS = new Interner<>();

  private NodeAttachLimits() {}

  public static Map<String, Integer> of(NodeStatus status, Map<String, String> labels) {
    String kubelet = status.getNodeInfo() == null ? null : status.getNodeInfo().getKubeletVersion();
    if (kubelet != null && FROM_1_32.matcher(kubelet).matches()) {
      return Map.of();
    }
    String instance =
        labels.getOrDefault(
            "node.kubernetes.io/instance-type",
            labels.getOrDefault("beta.kubernetes.io/instance-type", ""));
    Map<String, Integer> limits = new HashMap<>();
    limits.put(IN_TREE + "aws-ebs", NITRO.matcher(instance).find() ? 25 : 39);
    limits.put(IN_TREE + "gce-pd", 16);
    limits.put(IN_TREE + "azure-disk", 16);
    Fields.orEmpty(status.getAllocatable())
        .forEach(
            (name, amount) -> {
              if (name.startsWith(CSI)) {
                limits.put(name.substring(CSI.length()), countOf(amount));
              } else if (name.startsWith(PREFIX)) {
                limits.replace(IN_TREE + name.substring(PREFIX.length()), countOf(amount));
              }
            });
    return LIMITS.intern(Map.copyOf(limits));
  }

  private static int countOf(Quantity amount) {
    return (int) Quantities.inUnits(PREFIX, Quantities.value(amount), Integer.MAX_VALUE);
  }
}
