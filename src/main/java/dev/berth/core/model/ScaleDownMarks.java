package dev.berth.core.model;

import java.util.List;

/**
 * Which of the annotations that keep an autoscaler from removing a node it has.
 *
 * @param present those of {@link #KEYS} that it has, with any value
 * @param ours those of {@link #KEYS} that its {@link #MARKER} lists
 */
public record ScaleDownMarks(List<String> present, List<String> ours) {
  public static final List<String> KEYS =
      List.of(
          "cluster-autoscaler.kubernetes.io/scale-down-disabled", "karpenter.sh/do-not-disrupt");

  /** Lists the annotations that Berth added, so that it removes no others. */
  public static final String MARKER = Keys.PREFIX + "scale-down-marks";

  public static final ScaleDownMarks NONE = new ScaleDownMarks(List.of(), List.of());

  public boolean isComplete() {
    return present.containsAll(KEYS);
  }

  /** Those that nobody else has set. */
  public List<String> available() {
    return KEYS.stream().filter(key -> ours.contains(key) || !present.contains(key)).toList();
  }
}
