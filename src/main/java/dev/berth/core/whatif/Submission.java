package dev.berth.core.whatif;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.workload.WorkloadKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A Pod, or a controller with the pods that it would run at once.
 *
 * @param oneAtATime whether each pod is created only when the one before it runs
 * @param completions after how many successes a Job ends; else {@link #ENDLESS}
 * @param terms what the controller itself says of its pods
 */
public record Submission(
    Id id, List<PodInfo> pods, boolean oneAtATime, int completions, Terms terms) {
  public static final String POD = "Pod";
  public static final String JOB = "Job";
  public static final String STATEFUL_SET = "StatefulSet";
  public static final int ENDLESS = Integer.MAX_VALUE;

  public Submission(Id id, List<PodInfo> pods, boolean oneAtATime, int completions) {
    this(id, pods, oneAtATime, completions, Terms.NONE);
  }

  /** Names a Pod or a controller. */
  public record Id(String kind, String namespace, String name) {
    /** Whether a pod and its replacement share their name, so that one must go first. */
    boolean hasFixedNames() {
      return kind.equals(POD) || kind.equals(STATEFUL_SET);
    }
  }

  boolean isManaged() {
    return pods.stream().allMatch(PodInfo::managed);
  }

  /** For each submission, those of these pods that are its own. */
  static Map<Id, List<PodInfo>> podsOf(List<Submission> submissions, Collection<PodInfo> pods) {
    Map<Id, List<PodInfo>> own = new HashMap<>();
    submissions.forEach(submission -> own.put(submission.id(), new ArrayList<>()));
    for (PodInfo pod : pods) {
      String namespace = pod.ref().namespace();
      WorkloadKey controller = WorkloadKey.ofController(pod);
      List<PodInfo> list = own.get(new Id(POD, namespace, pod.ref().name()));
      if (list == null && controller != null) {
        list = own.get(new Id(controller.kind(), namespace, controller.name()));
      }
      if (list != null) {
        list.add(pod);
      }
    }
    return own;
  }
}
