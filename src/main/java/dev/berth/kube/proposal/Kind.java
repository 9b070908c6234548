package dev.berth.kube.proposal;

import dev.berth.kube.manifest.Manifest;
import dev.berth.kube.resources.Schemas;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The kinds that a proposal is made of. */
enum Kind {
  POD("v1", "Pod"),
  JOB("batch/v1", "Job"),
  DEPLOYMENT("apps/v1", "Deployment"),
  STATEFUL_SET("apps/v1", "StatefulSet"),
  CLAIM("v1", "PersistentVolumeClaim"),
  PRIORITY_CLASS("scheduling.k8s.io/v1", "PriorityClass"),
  QUEUE("berth.dev/v1alpha1", "Queue"),
  PARTITION("berth.dev/v1alpha1", "Partition"),
  RESERVATION("berth.dev/v1alpha1", "Reservation"),
  POLICY("berth.dev/v1alpha1", "SchedulingPolicy");

  private final String apiVersion;
  private final String publicName;

  Kind(String apiVersion, String publicName) {
    this.apiVersion = apiVersion;
    this.publicName = publicName;
  }

  /** Other projects have a Job or a Queue too, so the name alone does not tell. */
  static Optional<Kind> of(Manifest manifest) {
    return namesake(manifest).filter(kind -> kind.apiVersion.equals(manifest.apiVersion()));
  }

  static Optional<Kind> namesake(Manifest manifest) {
    return Stream.of(values()).filter(kind -> kind.publicName.equals(manifest.kind())).findFirst();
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
    return isWorkload() || this == CLAIM;
  }
}
