package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;

/** What happens to a pod once it is created. It is kept in annotations, so a case prints whole. */
final class Later {
  private static final String PATCH = "later/patch";
  private static final String STATUS = "later/status";
  private static final String DELETE = "later/delete";
  private static final KubernetesSerialization JSON = new KubernetesSerialization();
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private Later() {}

  /** Null removes the label. A probe is gated until it has been changed. */
  static void relabel(Pod pod, String key, String value) {
    String quoted = value == null ? "null" : '"' + value + '"';
    note(
        pod,
        PATCH,
        """
        {"metadata": {"labels": {"%s": %s}}, "spec": {"schedulingGates": null}}"""
            .formatted(key, quoted));
    if (Aspect.isProbe(pod)) {
      pod.getSpec().getSchedulingGates().add(new PodSchedulingGate("later/relabel"));
    }
  }

  static void setStatus(Pod pod, PodStatus status) {
    note(pod, STATUS, JSON.asJson(Map.of("status", status)));
  }

  /** With no kubelet, it stays terminating. */
  static void delete(Pod pod) {
    note(pod, DELETE, "true");
  }

  static void carryOut(Pod pod, KubernetesClient client) {
    Map<String, String> notes = pod.getMetadata().getAnnotations();
    PodResource stored =
        client
            .pods()
            .inNamespace(pod.getMetadata().getNamespace())
            .withName(pod.getMetadata().getName());
    if (notes.containsKey(PATCH)) {
      stored.patch(MERGE, notes.get(PATCH));
    }
    if (notes.containsKey(STATUS)) {
      stored.subresource("status").patch(MERGE, notes.get(STATUS));
    }
    if (notes.containsKey(DELETE)) {
      stored.delete();
    }
  }

  private static void note(Pod pod, String key, String value) {
    pod.getMetadata().getAnnotations().put(key, value);
  }
}
