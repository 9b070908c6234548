package dev.berth.core.model;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pod.
 *
 * @param managed whether Berth serves its scheduler name and namespace
 * @param annotations only those under {@link Keys#PREFIX} and near misses of them, without {@link
 *     Keys#WAKE} and {@link Keys#ADMITTED_AT}, and {@link Frameworks#ANNOTATIONS}
 * @param claimNames the ResourceClaim that was made for each of its templates, by the pod's name
 *     for it; empty text where none is needed
 * @param admittedMicros its {@link Keys#ADMITTED_AT} since the epoch, or 0
 */
public record PodInfo(
    PodRef ref,
    boolean managed,
    Instant createdAt,
    Map<String, String> labels,
    Map<String, String> annotations,
    @Nullable Owner owner,
    PodSpec spec,
    PodStatus status,
    Map<String, String> claimNames,
    long admittedMicros) {
  /** For a pod that has no claim from a template, and no {@link Keys#ADMITTED_AT}. */
  public PodInfo(
      PodRef ref,
      boolean managed,
      Instant createdAt,
      Map<String, String> labels,
      Map<String, String> annotations,
      @Nullable Owner owner,
      PodSpec spec,
      PodStatus status) {
    this(ref, managed, createdAt, labels, annotations, owner, spec, status, Map.of(), 0);
  }

  public PodInfo withClaimNames(Map<String, String> names) {
    return new PodInfo(
        ref, managed, createdAt, labels, annotations, owner, spec, status, names, admittedMicros);
  }

  /** The older first. Pods of one second go by name, which keeps a gang's indexes together. */
  public static int byAge(PodInfo one, PodInfo other) {
    int order = one.createdAt.compareTo(other.createdAt);
    order = order != 0 ? order : one.ref.name().compareTo(other.ref.name());
    return order != 0 ? order : one.ref.uid().compareTo(other.ref.uid());
  }

  /** As {@link #byAge}, but pods of one second go in the order that they were admitted. */
  public static int inLine(PodInfo one, PodInfo other) {
    return one.admittedMicros != other.admittedMicros && one.createdAt.equals(other.createdAt)
        ? Long.compare(one.admittedMicros, other.admittedMicros)
        : byAge(one, other);
  }

  /** As Queues and the policy name it: {@code namespace/name}. */
  public String serviceAccount() {
    return ref.namespace() + "/" + spec.serviceAccount();
  }

  public PodInfo withStatus(PodStatus newStatus) {
    return new PodInfo(
        ref,
        managed,
        createdAt,
        labels,
        annotations,
        owner,
        spec,
        newStatus,
        claimNames,
        admittedMicros);
  }

  public PodInfo withSpec(PodSpec newSpec) {
    return new PodInfo(
        ref,
        managed,
        createdAt,
        labels,
        annotations,
        owner,
        newSpec,
        status,
        claimNames,
        admittedMicros);
  }

  /** A new pod from the same template. */
  public PodInfo recreated(PodRef newRef, Instant at, @Nullable Owner newOwner) {
    return new PodInfo(newRef, managed, at, labels, annotations, newOwner, spec, PodStatus.NEW);
  }

  /** With the other's requests, labels and annotations. */
  public PodInfo withTermsOf(PodInfo other) {
    PodSpec resized = spec.requesting(other.spec.requests());
    return new PodInfo(
        ref,
        managed,
        createdAt,
        other.labels,
        other.annotations,
        owner,
        resized,
        status,
        claimNames,
        admittedMicros);
  }

  /** Null removes it. */
  public PodInfo withLabel(String key, @Nullable String value) {
    return new PodInfo(
        ref,
        managed,
        createdAt,
        edited(labels, key, value),
        annotations,
        owner,
        spec,
        status,
        claimNames,
        admittedMicros);
  }

  /** Null removes it. */
  public PodInfo withAnnotation(String key, @Nullable String value) {
    return new PodInfo(
        ref,
        managed,
        createdAt,
        labels,
        edited(annotations, key, value),
        owner,
        spec,
        status,
        claimNames,
        admittedMicros);
  }

  private static Map<String, String> edited(
      Map<String, String> map, String key, @Nullable String value) {
    Map<String, String> copy = new HashMap<>(map);
    copy.compute(key, (unused, old) -> value);
    return copy;
  }
}
