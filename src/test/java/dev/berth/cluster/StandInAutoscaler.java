package dev.berth.cluster;

import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Grows one pool of like nodes, a node at a time, on the grounds that Cluster Autoscaler and
 * Karpenter have: it tries all unschedulable pods without a nomination on the nodes that exist, and
 * orders a node if one is left over. It knows nothing of gangs, holds or extenders, and counts only
 * cpus.
 */
public final class StandInAutoscaler {
  private static final String STARTUP_TAINT = "example.com/starting";

  /** The newest node takes a step for each of these. */
  private enum Stage {
    ORDERED,
    REGISTERED,
    READY
  }

  private final KubernetesClient client;
  private final long cpusPerNode;
  private final int mostNodes;
  private int nodes;
  private Stage newest = Stage.READY;

  public StandInAutoscaler(Cluster cluster, int cpusPerNode, int mostNodes) {
    client = cluster.client();
    this.cpusPerNode = cpusPerNode;
    this.mostNodes = mostNodes;
  }

  /** Whether the pod is one that an autoscaler acts on. */
  public static boolean isVisible(Pod pod) {
    return nodeOf(pod).isEmpty()
        && Cluster.conditionOf(pod, "PodScheduled")
            .filter(condition -> condition.getStatus().equals("False"))
            .map(PodCondition::getReason)
            .equals(Optional.of("Unschedulable"));
  }

  public int readyNodes() {
    return newest == Stage.READY ? nodes : nodes - 1;
  }

  /** One turn of its loop. */
  public void step() {
    if (newest == Stage.REGISTERED) {
      client
          .nodes()
          .withName("pool-" + nodes)
          .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"taints\":null}}");
      newest = Stage.READY;
    }
    if (newest == Stage.ORDERED) {
      FakeNode node = FakeNode.named("pool-" + nodes).cpu(Long.toString(cpusPerNode));
      client.resource(node.taint(STARTUP_TAINT, "", "NoSchedule").build()).create();
      newest = Stage.REGISTERED;
    } else if (nodes < mostNodes && isAnyPodLeftOver()) {
      nodes++;
      newest = Stage.ORDERED;
    }
  }

  private boolean isAnyPodLeftOver() {
    Map<String, Long> free = new LinkedHashMap<>();
    for (Node node : client.nodes().list().getItems()) {
      free.put(node.getMetadata().getName(), cpusPerNode);
    }
    List<Pod> pods =
        client.pods().inAnyNamespace().list().getItems().stream()
            .filter(pod -> !Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase()))
            .toList();
    pods.forEach(pod -> nodeOf(pod).ifPresent(node -> free.merge(node, -cpusOf(pod), Long::sum)));
    for (Pod pod : pods) {
      if (isVisible(pod) && cpusOf(pod) <= cpusPerNode) {
        Optional<String> node =
            free.keySet().stream().filter(name -> free.get(name) >= cpusOf(pod)).findFirst();
        if (node.isEmpty()) {
          return true;
        }
        free.merge(node.get(), -cpusOf(pod), Long::sum);
      }
    }
    return false;
  }

  private static Optional<String> nodeOf(Pod pod) {
    return Optional.ofNullable(pod.getSpec().getNodeName())
        .or(() -> Optional.ofNullable(pod.getStatus().getNominatedNodeName()));
  }

  private static long cpusOf(Pod pod) {
    return Workload.requestOf(pod, "cpu");
  }
}
