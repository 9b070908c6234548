package dev.berth.sandbox;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;

/** Gives a node the condition and the taints that the node lifecycle controller would. */
final class NodeHealth {
  private static final String UNREACHABLE = "node.kubernetes.io/unreachable";

  private NodeHealth() {}

  static void markUnreachable(KubernetesClient client, String node) {
    set(
        client,
        node,
        "Unknown",
        "NodeStatusUnknown",
        unreachable("NoSchedule"),
        unreachable("NoExecute"));
  }

  static void markReady(KubernetesClient client, String node) {
    set(client, node, "True", "KubeletReady");
  }

  private static void set(
      KubernetesClient client, String node, String ready, String reason, Taint... taints) {
    var resource = client.nodes().withName(node);
    resource.edit(
        before ->
            new NodeBuilder(before)
                .editSpec()
                .removeMatchingFromTaints(taint -> UNREACHABLE.equals(taint.getKey()))
                .addToTaints(taints)
                .endSpec()
                .build());
    resource
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.STRATEGIC_MERGE),
            """
            {"status": {"conditions": [{"type": "Ready", "status": "%s", "reason": "%s"}]}}
            """
                .formatted(ready, reason));
  }

  private static Taint unreachable(String effect) {
    return new TaintBuilder().withKey(UNREACHABLE).withEffect(effect).build();
  }
}
