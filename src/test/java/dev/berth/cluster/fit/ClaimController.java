package dev.berth.cluster.fit;

import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodResourceClaimStatus;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Does for a {@link Stage} what ties claims to pods, whose UIDs no case can know. */
record ClaimController(KubernetesClient client) {
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  /** Creates it with its status. Its owner and consumers are pods of the namespace, by name. */
  void create(ResourceClaim manifest, Map<String, String> uidsByName) {
    ResourceClaim claim = new ResourceClaimBuilder(manifest).build();
    claim
        .getMetadata()
        .getOwnerReferences()
        .forEach(it -> it.setUid(uidsByName.getOrDefault(it.getName(), it.getName())));
    ResourceClaim stored = client.resource(claim).create();
    if (claim.getStatus() != null) {
      claim
          .getStatus()
          .getReservedFor()
          .forEach(it -> it.setUid(uidsByName.getOrDefault(it.getName(), it.getName())));
      stored.setStatus(claim.getStatus());
      client.resource(stored).updateStatus();
    }
  }

  /** Makes a stored pod's claims from those of its templates that the cluster has. */
  void makeClaimsOf(Pod pod, List<HasMetadata> cluster) {
    List<PodResourceClaimStatus> made = new ArrayList<>();
    for (PodResourceClaim wanted : pod.getSpec().getResourceClaims()) {
      for (HasMetadata object : cluster) {
        if (object instanceof ResourceClaimTemplate template
            && template.getMetadata().getNamespace().equals(pod.getMetadata().getNamespace())
            && template.getMetadata().getName().equals(wanted.getResourceClaimTemplateName())) {
          String name = pod.getMetadata().getUid() + "-" + wanted.getName();
          ResourceClaim claim =
              new ResourceClaimBuilder()
                  .withNewMetadata()
                  .withNamespace(pod.getMetadata().getNamespace())
                  .withName(name)
                  .endMetadata()
                  .withSpec(template.getSpec().getSpec())
                  .build();
          claim.addOwnerReference(pod).setController(true);
          client.resource(claim).create();
          made.add(new PodResourceClaimStatus(wanted.getName(), name));
        }
      }
    }
    if (!made.isEmpty()) {
      Object status = Map.of("status", Map.of("resourceClaimStatuses", made));
      client
          .resource(pod)
          .subresource("status")
          .patch(MERGE, client.getKubernetesSerialization().asJson(status));
    }
  }

  /** A class and a device on the node of that name, which only {@link #claimOnBeacon} asks for. */
  void createBeacon(String beacon) {
    client
        .resource(
            Manifests.read(
                "{metadata: {name: %s}, spec: {selectors: [%s]}}"
                    .formatted(beacon, Slices.selector("device.driver == 'beacon.example.com'")),
                DeviceClass.class))
        .create();
    client
        .resource(
            Manifests.read(
                "{metadata: {name: %1$s}, spec: {driver: beacon.example.com, nodeName: %1$s, pool: {name: %1$s, generation: 1, resourceSliceCount: 1}, devices: [{name: light}]}}"
                    .formatted(beacon),
                ResourceSlice.class))
        .create();
  }

  PodResourceClaim claimOnBeacon(String beacon, String name) {
    create(
        Manifests.read(
            "{metadata: {namespace: red, name: %s}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: %s, tolerations: [{operator: Exists}]}}]}}}"
                .formatted(name, beacon),
            ResourceClaim.class),
        Map.of());
    return new PodResourceClaim(name, name, null);
  }
}
