package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;

/** One thing that decides fit, which it varies at random. {@link RandomCase} lists them all. */
interface Aspect {
  /** Its own objects, which are created before any node or pod. Call it once the nodes are made. */
  default List<HasMetadata> objects(List<Node> nodes) {
    return List.of();
  }

  default void vary(Node node) {}

  /** A resident has its node's name already, and a probe has none. */
  void vary(Pod pod);

  static boolean isProbe(Pod pod) {
    return pod.getSpec().getNodeName() == null;
  }

  static Affinity affinityOf(Pod pod) {
    if (pod.getSpec().getAffinity() == null) {
      pod.getSpec().setAffinity(new Affinity());
    }
    return pod.getSpec().getAffinity();
  }
}
