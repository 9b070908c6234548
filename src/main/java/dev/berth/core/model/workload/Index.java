package dev.berth.core.model.workload;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Frameworks;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A pod's number among those that its controller counts together.
 *
 * @param series tells apart the runs of numbers in one workload, such as those of two Jobs
 */
public record Index(String series, int number) implements Comparable<Index> {
  public static final String OF_A_JOB = "batch.kubernetes.io/job-completion-index";

  static final String VOLCANO = "volcano.sh/task-index";
  static final String WORKER = Frameworks.LWS + "worker-index";

  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
  private static final Comparator<Index> ORDER =
      Comparator.comparing(Index::series).thenComparingInt(Index::number);

  /** An outer controller's numbers go ahead of those of the ones that it is built of. */
  static @Nullable Index of(PodInfo pod, Terms ofOperator) {
    String owner = pod.owner() == null ? "" : pod.owner().name();
    Index index = in(pod, WORKER, "");
    index =
        index != null
            ? index
            : in(
                pod,
                Frameworks.KUBEFLOW + "replica-index",
                valueOf(pod, Frameworks.KUBEFLOW + "replica-type"));
    index = index != null ? index : inJobSet(pod, ofOperator);
    index = index != null ? index : in(pod, "kueue.x-k8s.io/pod-group-pod-index", "");
    index = index != null ? index : in(pod, VOLCANO, valueOf(pod, Frameworks.VOLCANO_TASK));
    index = index != null ? index : in(pod, OF_A_JOB, owner);
    index = index != null ? index : in(pod, "apps.kubernetes.io/pod-index", owner);
    return index != null || pod.owner() != null ? index : inName(pod.ref().name());
  }

  /** The Jobs of a replicated job are counted through, as Kueue counts them. */
  private static @Nullable Index inJobSet(PodInfo pod, Terms terms) {
    String series = valueOf(pod, Frameworks.JOBSET_ROLE);
    Integer podsPerJob = terms.podsPerJob().get(series);
    Index job = in(pod, "jobset.sigs.k8s.io/job-index", series);
    Index inJob = in(pod, OF_A_JOB, series);
    if (podsPerJob == null || job == null || inJob == null || inJob.number >= podsPerJob) {
      return null;
    }
    long number = (long) job.number * podsPerJob + inJob.number;
    return number > Integer.MAX_VALUE ? null : new Index(series, (int) number);
  }

  private static @Nullable Index inName(String name) {
    int dash = name.lastIndexOf('-');
    return dash < 0 ? null : parse(name.substring(0, dash), name.substring(dash + 1));
  }

  private static @Nullable Index in(PodInfo pod, String key, String series) {
    return parse(series, valueOf(pod, key));
  }

  private static @Nullable Index parse(String series, String text) {
    return !text.isEmpty() && NUMBER.matcher(text).matches()
        ? new Index(series, Integer.parseInt(text))
        : null;
  }

  private static String valueOf(PodInfo pod, String key) {
    return Objects.requireNonNullElse(
        pod.labels().get(key), pod.annotations().getOrDefault(key, ""));
  }

  @Override
  public int compareTo(Index other) {
    return ORDER.compare(this, other);
  }
}
