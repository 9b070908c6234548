package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.keys.KeySlips;
import dev.berth.kube.translate.fields.Fields;
import dev.berth.kube.translate.fields.Interner;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads pods, on any thread. The pods of one workload come out sharing their labels, annotations,
 * owner and spec, which is what lets a large cluster fit in a small heap.
 */
public final class PodTranslator {
  private static final long DEFAULT_GRACE_SECONDS = 30;
  // The API takes any int64, which would overflow when added to a time.
  private static final long LONGEST_GRACE_SECONDS = Integer.MAX_VALUE;

  private final List<String> schedulerNames;
  private final Set<String> excludedNamespaces;
  private final Interner<Map<String, String>> labels = new Interner<>();
  private final Interner<Map<String, String>> annotations = new Interner<>();
  private final Interner<Owner> owners = new Interner<>();
  private final Interner<PodSpec> specs = new Interner<>();
  private final Interner<Constraints> constraints = new Interner<>();

  public PodTranslator(Collection<String> schedulerNames, Collection<String> excludedNamespaces) {
    this.schedulerNames = List.copyOf(schedulerNames);
    this.excludedNamespaces = Set.copyOf(excludedNamespaces);
  }

  public String firstSchedulerName() {
    return schedulerNames.get(0);
  }

  public boolean answersTo(String schedulerName) {
    return schedulerNames.contains(schedulerName);
  }

  public Set<String> excludedNamespaces() {
    return excludedNamespaces;
  }

  public boolean isManaged(Pod pod) {
    return schedulerNames.contains(
            requireNonNullElse(pod.getSpec().getSchedulerName(), "default-scheduler"))
        && !excludedNamespaces.contains(pod.getMetadata().getNamespace());
  }

  public PodInfo translate(Pod pod) {
    ObjectMeta metadata = pod.getMetadata();
    return new PodInfo(
        new PodRef(metadata.getNamespace().intern(), metadata.getName(), metadata.getUid()),
        isManaged(pod),
        Fields.createdAt(pod),
        labels.intern(Fields.labels(pod)),
        annotations.intern(knownAnnotations(metadata)),
        owner(metadata),
        specs.intern(spec(pod)),
        PodStatuses.of(pod),
        PodStatuses.claimNames(pod),
        admittedMicros(metadata));
  }

  /** Anybody can write the annotation, but it orders only their own workload's pods. */
  private static long admittedMicros(ObjectMeta metadata) {
    String time = Fields.orEmpty(metadata.getAnnotations()).get(Keys.ADMITTED_AT);
    try {
      return time == null ? 0 : ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(time));
    } catch (DateTimeParseException | ArithmeticException unreadable) {
      return 0;
    }
  }

  private static Map<String, String> knownAnnotations(ObjectMeta metadata) {
    Map<String, String> kept = new TreeMap<>();
    Fields.orEmpty(metadata.getAnnotations())
        .forEach(
            (key, value) -> {
              if (KeySlips.isMeantForBerth(key)
                  && !key.equals(Keys.WAKE)
                  && !key.equals(Keys.ADMITTED_AT)) {
                kept.put(key, requireNonNullElse(value, ""));
              }
            });
    FrameworkAnnotations.copy(Fields.orEmpty(metadata.getAnnotations()), kept);
    WorkerAnnotations.copy(Fields.orEmpty(metadata.getAnnotations()), kept);
    return Collections.unmodifiableMap(kept);
  }

  private @Nullable Owner owner(ObjectMeta metadata) {
    return Fields.orEmpty(metadata.getOwnerReferences()).stream()
        .filter(owner -> Boolean.TRUE.equals(owner.getController()))
        .findFirst()
        .map(PodTranslator::asOwner)
        .map(owners::intern)
        .orElse(null);
  }

  private static Owner asOwner(OwnerReference owner) {
    String version = owner.getApiVersion();
    return new Owner(
        owner.getKind(),
        owner.getName(),
        owner.getUid(),
        "batch/v1".equals(version) || "apps/v1".equals(version));
  }

  /** The copy of an empty list is shared. */
  private static List<String> gatesOf(Pod pod) {
    return List.copyOf(
        Fields.orEmpty(pod.getSpec().getSchedulingGates()).stream()
            .map(gate -> requireNonNullElse(gate.getName(), ""))
            .filter(name -> !name.equals(Keys.GATE))
            .toList());
  }

  private PodSpec spec(Pod pod) {
    long graceSeconds =
        requireNonNullElse(pod.getSpec().getTerminationGracePeriodSeconds(), DEFAULT_GRACE_SECONDS);
    Long deadlineSeconds = pod.getSpec().getActiveDeadlineSeconds();
    return new PodSpec(
        EffectiveRequest.of(pod),
        requireNonNullElse(pod.getSpec().getPriority(), 0),
        !"Never".equals(pod.getSpec().getPreemptionPolicy()),
        // The API server reads a negative period as one second.
        Duration.ofSeconds(graceSeconds < 0 ? 1 : Math.min(graceSeconds, LONGEST_GRACE_SECONDS)),
        gatesOf(pod),
        constraints.intern(new PodConstraints(pod).read()),
        deadlineSeconds == null
            ? null
            : Duration.ofSeconds(Math.min(deadlineSeconds, Integer.MAX_VALUE)),
        serviceAccountOf(pod));
  }

  /** A manifest may leave it out or use the older field, which the API server then resolves. */
  private static String serviceAccountOf(Pod pod) {
    String name = pod.getSpec().getServiceAccountName();
    if (name == null || name.isEmpty()) {
      name = pod.getSpec().getServiceAccount();
    }
    return name == null || name.isEmpty() ? PodSpec.DEFAULT_SERVICE_ACCOUNT : name.intern();
  }
}
