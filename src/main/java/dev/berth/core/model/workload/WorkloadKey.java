package dev.berth.core.model.workload;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.PodKeys;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a workload.
 *
 * @param kind its controller's or its framework's kind, {@link #LABEL} or {@link #POD}
 * @param uid its controller's, where a namesake must not be taken for it; else empty
 */
public record WorkloadKey(String namespace, String kind, String name, String uid)
    implements Comparable<WorkloadKey> {
  static final String LABEL = "";
  static final String POD = "Pod";

  /** In place of a uid, for a workload that a framework's key names. */
  public static final String RECOGNISED = "recognised";

  private static final Comparator<WorkloadKey> ORDER =
      Comparator.comparing(WorkloadKey::name)
          .thenComparing(WorkloadKey::namespace)
          .thenComparing(WorkloadKey::kind)
          .thenComparing(WorkloadKey::uid);

  static WorkloadKey of(PodInfo pod) {
    String namespace = pod.ref().namespace();
    String label = PodKeys.valueOf(pod, Keys.WORKLOAD);
    if (label != null && !label.isEmpty()) {
      return new WorkloadKey(namespace, LABEL, label, "");
    }
    return Objects.requireNonNullElse(
        ofController(pod), new WorkloadKey(namespace, POD, pod.ref().name(), ""));
  }

  /** The pod's controller; for a ReplicaSet, its Deployment. */
  public static @Nullable WorkloadKey ofController(PodInfo pod) {
    Owner owner = pod.owner();
    if (owner == null) {
      return null;
    }
    if (owner.kind().equals("ReplicaSet")) {
      // A Deployment names each ReplicaSet after itself and the template's hash.
      String suffix = "-" + pod.labels().get("pod-template-hash");
      if (owner.name().endsWith(suffix)) {
        String deployment = owner.name().substring(0, owner.name().length() - suffix.length());
        return new WorkloadKey(pod.ref().namespace(), "Deployment", deployment, "");
      }
    }
    return new WorkloadKey(pod.ref().namespace(), owner.kind(), owner.name(), owner.uid());
  }

  public WorkloadKey withoutUid() {
    return new WorkloadKey(namespace, kind, name, "");
  }

  /** Whether a key on its pods names it, be that Berth's or a framework's. */
  public boolean isFromLabel() {
    return kind.equals(LABEL) || uid.equals(RECOGNISED);
  }

  /** Whether its pods are replicas that are there to survive a failure. */
  public boolean isService() {
    return kind.equals("Deployment") || kind.equals("StatefulSet");
  }

  @Override
  public int compareTo(WorkloadKey other) {
    return equals(other) ? 0 : ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
