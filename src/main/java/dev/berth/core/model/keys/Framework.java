package dev.berth.core.model.keys;

import dev.berth.core.model.PodInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@link Frameworks}: the keys by which an operator or another scheduler says which pods
 * belong together, how many they are and which queue they want.
 *
 * @param kind names its workloads' kind, and the kind of object that may state their {@link Terms}
 * @param marks labels that a pod must have for the row to apply
 * @param group the first of these that a pod has names its group
 * @param part a label that splits a group into workloads
 * @param size holds the number of pods that must start together, a driver included
 * @param queue these may name its queue, the first ahead of the others
 * @param role the first of these that a pod has names its role
 */
public record Framework(
    String kind,
    Map<String, String> marks,
    List<Key> group,
    @Nullable String part,
    @Nullable Key size,
    List<Key> queue,
    @Nullable Driver driver,
    List<Key> role) {
  /** A label or an annotation of a pod. */
  public record Key(String name, boolean isLabel) {
    public static Key label(String name) {
      return new Key(name, true);
    }

    public static Key annotation(String name) {
      return new Key(name, false);
    }

    /** Null if the pod lacks it, or it is blank. */
    public @Nullable String of(PodInfo pod) {
      String value = (isLabel ? pod.labels() : pod.annotations()).get(name);
      return value == null || value.isBlank() ? null : value.strip();
    }
  }

  /** The pod that leads the others, known by the value of a label. */
  public record Driver(String label, String value, Start start) {
    public boolean is(PodInfo pod) {
      return value.equals(pod.labels().get(label));
    }
  }

  /** When a driver is created, which decides whether it can be in a gang. */
  public enum Start {
    /** With its workers. */
    TOGETHER,
    /** Perhaps only once they run, or they once it does. Its {@link Terms} may rule that out. */
    APART,
    /** As {@link #APART}, and its operator lets neither it nor its workers outlive the other. */
    TIED_TO_WORKERS,
    /** First. It then creates as many workers as it sees fit, in batches. */
    CREATES_WORKERS
  }

  static Framework of(String kind, Key... group) {
    return new Framework(kind, Map.of(), List.of(group), null, null, List.of(), null, List.of());
  }

  Framework marked(String label, String value) {
    return new Framework(kind, Map.of(label, value), group, part, size, queue, driver, role);
  }

  Framework splitBy(String label) {
    return new Framework(kind, marks, group, label, size, queue, driver, role);
  }

  Framework sizedBy(Key key) {
    return new Framework(kind, marks, group, part, key, queue, driver, role);
  }

  Framework queuedBy(Key... keys) {
    return new Framework(kind, marks, group, part, size, List.of(keys), driver, role);
  }

  Framework ledBy(String label, String value, Start start) {
    return new Framework(
        kind, marks, group, part, size, queue, new Driver(label, value, start), role);
  }

  Framework withRoleIn(Key... keys) {
    return new Framework(kind, marks, group, part, size, queue, driver, List.of(keys));
  }

  /** Null if the pod names none. */
  public @Nullable String roleOf(PodInfo pod) {
    String name = first(role, pod);
    return name != null && Frameworks.isName(name) ? name : null;
  }

  /** The name of the pod's group; null if this row does not know the pod. */
  public @Nullable String groupOf(PodInfo pod) {
    String name = first(group, pod);
    return name != null
            && pod.labels().entrySet().containsAll(marks.entrySet())
            && (part == null || pod.labels().containsKey(part))
            && Frameworks.isName(name)
        ? name
        : null;
  }

  private static @Nullable String first(List<Key> keys, PodInfo pod) {
    for (Key key : keys) {
      String value = key.of(pod);
      if (value != null) {
        return value;
      }
    }
    return null;
  }
}
