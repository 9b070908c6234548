package dev.berth.cluster;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;

/** A ValidatingAdmissionPolicy that denies one pod's eviction or binding. */
public final class Denial {
  private static final String MESSAGE = "the platform team forbids this";

  private static final String PROBE = "denial-probe";
  private static final String MANIFESTS =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: denial}
      spec:
        matchConstraints:
          resourceRules:
            - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/%s, configmaps]}
        validations:
          - expression: "request.name != '%s' && !(%s)"
            message: %s
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: denial}
      spec: {policyName: denial, validationActions: [Deny]}
      """;

  private final KubernetesClient client;
  private final List<HasMetadata> resources;

  private Denial(Cluster cluster, String subresource, String denied) {
    client = cluster.client();
    resources =
        client
            .getKubernetesSerialization()
            .unmarshal(MANIFESTS.formatted(subresource, PROBE, denied, MESSAGE));
  }

  public static Denial ofEviction(Cluster cluster, Pod pod) {
    return new Denial(cluster, "eviction", isFor(pod));
  }

  /** A refusal that no dry run foresees. */
  public static Denial ofRealEviction(Cluster cluster, Pod pod) {
    return new Denial(cluster, "eviction", isFor(pod) + " && !request.dryRun");
  }

  public static Denial ofBinding(Cluster cluster, Pod pod) {
    return new Denial(cluster, "binding", isFor(pod));
  }

  /** Puts it in force for these steps, and lifts it however they end. */
  public void during(Runnable steps) {
    client.resourceList(resources).create();
    try {
      await("the policy to be in force").until(this::isInForce);
      steps.run();
    } finally {
      client.resourceList(resources).delete();
      await("the policy to be lifted").until(() -> !isInForce());
    }
  }

  private static String isFor(Pod pod) {
    return "request.name == '%s'".formatted(pod.getMetadata().getName());
  }

  /** Admission learns of a policy through a cache, so a dry run shows when it applies. */
  private boolean isInForce() {
    ConfigMap probe =
        new ConfigMapBuilder().withNewMetadata().withName(PROBE).endMetadata().build();
    try {
      client.resource(probe).inNamespace("default").dryRun().create();
      return false;
    } catch (KubernetesClientException refusal) {
      if (String.valueOf(refusal.getMessage()).contains(MESSAGE)) {
        return true;
      }
      throw refusal;
    }
  }
}
