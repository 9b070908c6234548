package dev.berth.cluster;

import static org.awaitility.Awaitility.await;

import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Other projects' custom resources, with no schema and no status subresource. */
public final class OperatorKinds implements AutoCloseable {
  private final KubernetesClient client;
  private final Map<String, CustomResourceDefinition> crds = new HashMap<>();

  public OperatorKinds(Cluster cluster) {
    client = cluster.client();
  }

  /**
   * The API server delays each create by two seconds while its kind is less than five seconds old.
   */
  public void install(String apiVersion, String kind) {
    String[] api = apiVersion.split("/", -1);
    String crd =
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %1$s.%2$s}
        spec:
          group: %2$s
          scope: Namespaced
          names: {plural: %1$s, kind: %3$s}
          versions:
            - name: %4$s
              served: true
              storage: true
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        """
            .formatted(pluralOf(kind), api[0], kind, api[1]);
    crds.computeIfAbsent(
        crd,
        yaml -> client.resource(Manifests.read(yaml, CustomResourceDefinition.class)).create());
  }

  /** Installs the object's kind, unless it has already, and creates the object. */
  public Resource<GenericKubernetesResource> create(String manifest) {
    GenericKubernetesResource object = Manifests.read(manifest, GenericKubernetesResource.class);
    install(object.getApiVersion(), object.getKind());
    String[] api = object.getApiVersion().split("/", -1);
    Resource<GenericKubernetesResource> resource =
        client
            .genericKubernetesResources(
                new ResourceDefinitionContext.Builder()
                    .withGroup(api[0])
                    .withVersion(api[1])
                    .withPlural(pluralOf(object.getKind()))
                    .withNamespaced(true)
                    .build())
            .inNamespace(object.getMetadata().getNamespace())
            .resource(object);
    await().ignoreException(KubernetesClientException.class).until(() -> resource.create() != null);
    return resource;
  }

  private static String pluralOf(String kind) {
    return kind.toLowerCase(Locale.ROOT) + "s";
  }

  /** Waits until the kinds are gone, since the next test may install one again. */
  @Override
  public void close() {
    crds.values().forEach(crd -> client.resource(crd).delete());
    crds.values().forEach(crd -> await().until(() -> client.resource(crd).get() == null));
  }
}
