package dev.berth.core.model.keys;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@link Keys} that users set, each of which may be a label or an annotation. Its usual
 * place wins. A pod's labels stay as they are, since selectors match them.
 *
 * <p>Older versions of Berth read only the usual place. A pod that one of them started must not
 * change its queue or its gang by an upgrade, so on a bound pod the other place counts only with
 * {@link Keys#EITHER_PLACE}.
 */
public final class PodKeys {
  /** Those that name something, and are usually labels. An empty one is as good as none. */
  static final Set<String> NAMES =
      Set.of(Keys.QUEUE, Keys.WORKLOAD, Keys.PARTITION, Keys.RESERVATION, Keys.ROLE);

  /** Those that are usually annotations. */
  private static final Set<String> OPTIONS =
      Set.of(
          Keys.MIN_PODS,
          Keys.ROLE_MIN_PODS,
          Keys.WITHIN,
          Keys.SEGMENT_SIZE,
          Keys.SEGMENT_WITHIN,
          Keys.FALLBACK_PARTITIONS,
          Keys.PLACEMENT,
          Keys.PRIORITY,
          Keys.EXCLUDED,
          Keys.FAVORED_NODES,
          Keys.UNFAVORED_NODES,
          Keys.MAX_PER_NODE,
          Keys.EXPECTED_RUNTIME,
          Keys.CARDINALITY,
          Keys.WORKERS,
          Keys.WORKER_REQUESTS,
          Keys.EVICTABLE,
          Keys.MOVABLE,
          Keys.ISOLATED);

  static final Set<String> ALL =
      Stream.concat(NAMES.stream(), OPTIONS.stream()).collect(Collectors.toUnmodifiableSet());

  private PodKeys() {}

  public static boolean isUsuallyALabel(String key) {
    return NAMES.contains(key);
  }

  public static @Nullable String valueOf(PodInfo pod, String key) {
    if (!NAMES.contains(key)) {
      String usual = pod.annotations().get(key);
      return usual == null && readsEitherPlace(pod) ? pod.labels().get(key) : usual;
    }
    String usual = pod.labels().get(key);
    String other = usual == null || usual.isEmpty() ? pod.annotations().get(key) : null;
    return other != null && readsEitherPlace(pod) && Frameworks.isName(other.strip())
        ? other.strip()
        : usual;
  }

  /** Empty if the pod names none. */
  public static String nameIn(PodInfo pod, String key) {
    String name = valueOf(pod, key);
    return name == null ? "" : name;
  }

  /** "label" or "annotation", for a name that the pod has. */
  public static String placeOf(PodInfo pod, String key) {
    return pod.labels().getOrDefault(key, "").isEmpty() ? "annotation" : "label";
  }

  /** The pod as if that were all that it said of the key. Null removes it. */
  public static PodInfo with(PodInfo pod, String key, @Nullable String value) {
    boolean isName = NAMES.contains(key);
    PodInfo set = isName ? pod.withLabel(key, value) : pod.withAnnotation(key, value);
    if (!readsEitherPlace(pod)) {
      return set;
    }
    return isName ? set.withAnnotation(key, null) : set.withLabel(key, null);
  }

  /** Its options from either place, and whatever it has under the prefix that is no known key. */
  public static Map<String, String> optionsOf(PodInfo pod) {
    Map<String, String> options = new HashMap<>();
    if (readsEitherPlace(pod)) {
      copy(pod.labels(), OPTIONS, options);
    }
    pod.labels()
        .forEach(
            (key, value) -> {
              if (key.startsWith(Keys.PREFIX) && !ALL.contains(key)) {
                options.put(key, value);
              }
            });
    pod.annotations()
        .forEach(
            (key, value) -> {
              if (key.startsWith(Keys.PREFIX)
                  && !NAMES.contains(key)
                  && !key.equals(Keys.EITHER_PLACE)) {
                options.put(key, value);
              }
            });
    return options;
  }

  /** The keys that it has in the place that is not their usual one, whether they count or not. */
  public static Map<String, String> inOtherPlace(PodInfo pod) {
    Map<String, String> found = new HashMap<>();
    copy(pod.labels(), OPTIONS, found);
    copy(pod.annotations(), NAMES, found);
    return found;
  }

  static boolean readsEitherPlace(PodInfo pod) {
    return pod.status().node() == null || pod.annotations().containsKey(Keys.EITHER_PLACE);
  }

  private static void copy(Map<String, String> from, Set<String> keys, Map<String, String> to) {
    from.forEach(
        (key, value) -> {
          if (keys.contains(key)) {
            to.put(key, value);
          }
        });
  }
}
