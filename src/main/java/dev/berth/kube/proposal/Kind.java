package dev.berth.kube.proposal;

import dev.berth.core.model.keys.Spelling;
import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.manifest.UnknownFields;
import dev.berth.kube.resources.PartitionResource;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.resources.ReservationResource;
import dev.berth.kube.resources.Schemas;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds that a proposal is made of. */
enum Kind {
  POD("v1", "Pod", Pod.class),
  JOB("batch/v1", "Job", Job.class),
  DEPLOYMENT("apps/v1", "Deployment", Deployment.class),
  STATEFUL_SET("apps/v1", "StatefulSet", StatefulSet.class),
  CLAIM("v1", "PersistentVolumeClaim", PersistentVolumeClaim.class),
  DEVICE_CLAIM("resource.k8s.io/v1", "ResourceClaim", ResourceClaim.class),
  CLAIM_TEMPLATE("resource.k8s.io/v1", "ResourceClaimTemplate", ResourceClaimTemplate.class),
  DEVICE_CLASS("resource.k8s.io/v1", "DeviceClass", DeviceClass.class),
  NAMESPACE("v1", "Namespace", Namespace.class),
  PRIORITY_CLASS("scheduling.k8s.io/v1", "PriorityClass", PriorityClass.class),
  QUEUE("berth.dev/v1alpha1", "Queue", QueueResource.class),
  PARTITION("berth.dev/v1alpha1", "Partition", PartitionResource.class),
  RESERVATION("berth.dev/v1alpha1", "Reservation", ReservationResource.class),
  POLICY("berth.dev/v1alpha1", "SchedulingPolicy", PolicyResource.class);

  private final String apiVersion;
  private final String publicName;
  private final Class<?> type;

  Kind(String apiVersion, String publicName, Class<?> type) {
    this.apiVersion = apiVersion;
    this.publicName = publicName;
    this.type = type;
  }

  /** Other projects have a Job or a Queue too, so the name alone does not tell. */
  static Optional<Kind> of(Manifest manifest) {
    return namesake(manifest).filter(kind -> kind.apiVersion.equals(manifest.apiVersion()));
  }

  static Optional<Kind> namesake(Manifest manifest) {
    return Stream.of(values()).filter(kind -> kind.publicName.equals(manifest.kind())).findFirst();
  }

  /** For a manifest of none of these kinds: a question to follow the verdict, if one is near. */
  static String hintFor(Manifest manifest) {
    return Stream.of(values())
        .filter(kind -> Spelling.isNearMiss(manifest.kind(), kind.publicName))
        .filter(
            kind ->
                Spelling.suggestion(
                        groupOf(manifest.apiVersion()), List.of(groupOf(kind.apiVersion)))
                    .isPresent())
        .findFirst()
        .map(
            kind ->
                ". Did you mean kind %s with apiVersion %s?"
                    .formatted(kind.publicName, kind.apiVersion))
        .orElse("");
  }

  private static String groupOf(String apiVersion) {
    return apiVersion.replaceFirst("/.*", "");
  }

  /** For a manifest that has not been cut down. One of another kind has none. */
  static List<UnknownFields.Field> unknownFieldsOf(Manifest manifest) {
    return of(manifest).map(kind -> UnknownFields.of(manifest, kind.type)).orElse(List.of());
  }

  String apiVersion() {
    return apiVersion;
  }

  boolean isBerths() {
    return apiVersion.startsWith(Schemas.GROUP + "/");
  }

  /** Of one of Berth's own kinds. */
  String plural() {
    return publicName.toLowerCase(Locale.ROOT).replaceFirst("y$", "ie") + "s";
  }

  boolean isWorkload() {
    return this == POD || this == JOB || this == DEPLOYMENT || this == STATEFUL_SET;
  }

  boolean isNamespaced() {
    return isWorkload() || this == CLAIM || this == DEVICE_CLAIM || this == CLAIM_TEMPLATE;
  }
}
