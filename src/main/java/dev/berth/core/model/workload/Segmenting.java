package dev.berth.core.model.workload;

import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.PodKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pod says of segments, in Berth's keys or in another project's.
 *
 * @param problems with its keys, which then give it no segment
 */
public record Segmenting(@Nullable Segment segment, List<String> problems) {
  public static final String KUEUE_SIZE = "kueue.x-k8s.io/podset-slice-size";
  public static final String KUEUE_LEVEL = "kueue.x-k8s.io/podset-slice-required-topology";

  private static final String LWS_SIZE = Frameworks.LWS + "subgroup-size";
  private static final String LWS_POLICY = Frameworks.LWS + "subgroup-policy-type";

  private static final String LWS_LEVEL = Frameworks.LWS + "subgroup-exclusive-topology";
  private static final String KAI_SIZE = "kai.scheduler/segment-size";
  private static final String KAI_LEVEL = "kai.scheduler/segment-topology-required-placement";

  /** The index of the first pod that Kueue's slices count. */
  private static final String KUEUE_OFFSET = "kueue.x-k8s.io/pod-index-offset";

  // In each list the first that a pod has counts, after Berth's own.
  private static final List<String> SIZES = List.of(LWS_SIZE, KUEUE_SIZE, KAI_SIZE);
  private static final List<String> LEVELS = List.of(LWS_LEVEL, KUEUE_LEVEL, KAI_LEVEL);

  /** A level goes only with the sizes that its own project would read. */
  private static final Map<String, List<String>> SIZES_BY_LEVEL =
      Map.of(
          LWS_LEVEL, List.of(LWS_SIZE),
          KUEUE_LEVEL, List.of(KUEUE_SIZE),
          KAI_LEVEL, List.of(LWS_SIZE, KAI_SIZE));

  /** Those of other projects that are read here, and that a {@link PodInfo} must therefore keep. */
  public static final Set<String> ANNOTATIONS =
      Stream.of(SIZES, LEVELS, List.of(LWS_POLICY, KUEUE_OFFSET, Index.VOLCANO))
          .flatMap(List::stream)
          .collect(Collectors.toUnmodifiableSet());

  private static final Segmenting NONE = new Segmenting(null, List.of());

  private record Stated(String key, String text) {
    boolean isOwn() {
      return key.startsWith(Keys.PREFIX);
    }
  }

  static Segmenting of(PodInfo pod, Terms ofOperator) {
    Stated level = first(pod, Keys.SEGMENT_WITHIN, LEVELS);
    Stated size =
        first(
            pod,
            Keys.SEGMENT_SIZE,
            level == null ? SIZES : SIZES_BY_LEVEL.getOrDefault(level.key(), SIZES));
    if (level == null) {
      return size != null && size.isOwn() ? lacking(size, Keys.SEGMENT_WITHIN) : NONE;
    }
    Integer podsPerJob =
        ofOperator.podsPerJob().get(pod.labels().getOrDefault(Frameworks.JOBSET_ROLE, ""));
    if (size == null && level.key().equals(KUEUE_LEVEL) && podsPerJob != null) {
      size = new Stated(KUEUE_SIZE, podsPerJob.toString());
    }
    if (size == null) {
      return level.isOwn() ? lacking(level, Keys.SEGMENT_SIZE) : NONE;
    }
    return read(pod, size, level, Index.of(pod, ofOperator));
  }

  private static Segmenting read(PodInfo pod, Stated size, Stated level, @Nullable Index index) {
    List<String> problems = new ArrayList<>(0);
    int pods = numberIn(size.text());
    if (pods < 1 || pods > PodOptions.MOST_PODS) {
      problems.add(
          PodOptions.complaint(
              size.key(), size.text(), "a whole number from 1 to " + PodOptions.MOST_PODS));
    }
    if (!PodOptions.LEVEL.matcher(level.text()).matches()) {
      problems.add(PodOptions.complaint(level.key(), level.text(), PodOptions.A_LEVEL));
    }
    if (index == null && (size.isOwn() || level.isOwn())) {
      problems.add(
          "%s and %s are for pods with an index, such as those of a Job with completionMode: Indexed"
              .formatted(size.key(), level.key()));
    }
    if (index == null || !problems.isEmpty()) {
      return new Segmenting(null, List.copyOf(problems));
    }
    int place = index.number();
    if (size.key().equals(KUEUE_SIZE) && pod.annotations().containsKey(KUEUE_OFFSET)) {
      place = Math.max(0, place - numberIn(pod.annotations().getOrDefault(KUEUE_OFFSET, "")));
    } else if (!size.isOwn() && pod.labels().containsKey(Index.WORKER)) {
      if (place == 0 && "LeaderExcluded".equals(pod.annotations().get(LWS_POLICY))) {
        return NONE;
      }
      // Where the workers alone fill the subgroups, their leader joins the first.
      int groupSize = numberIn(pod.annotations().getOrDefault(Frameworks.LWS + "size", ""));
      place = pods > 1 && (groupSize - 1) % pods == 0 ? Math.max(0, place - 1) : place;
    }
    return new Segmenting(new Segment(index.series(), place / pods, pods, level.text()), List.of());
  }

  private static Segmenting lacking(Stated stated, String other) {
    return new Segmenting(null, List.of(stated.key() + " and " + other + " must be set together"));
  }

  private static @Nullable Stated first(PodInfo pod, String own, List<String> others) {
    String text = PodKeys.valueOf(pod, own);
    if (text != null) {
      return new Stated(own, text.strip());
    }
    for (String key : others) {
      text = pod.annotations().get(key);
      if (text != null) {
        return new Stated(key, text.strip());
      }
    }
    return null;
  }

  /** Zero if it is none. */
  private static int numberIn(String text) {
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
  }
}
