package dev.berth.core.model.workload;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.keys.KeySlips;
import dev.berth.core.model.keys.PodKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a managed pod belongs, by Berth's own keys and by those of its framework.
 *
 * @param size its gang's size; null if it is in no gang
 * @param index null if it has none, or is in no gang
 * @param queues the queues that it names for other schedulers, the first ahead of the others
 * @param createsWorkers whether it is a driver outside any gang, whose workers need it to run first
 * @param joinsWorkers whether it starts alone, and is then a member of its workers' gang
 * @param statement what it says for the other pods of its group
 * @param sources its controller, and each other object whose terms count for it
 * @param unseen an object that may yet give it a gang or a queue, and that the watch has not shown
 * @param unreadable set while Berth cannot read the kind of object that gives its gang's size. It
 *     then neither starts nor is evicted, since either could split a gang
 */
public record Membership(
    WorkloadKey workload,
    @Nullable Size size,
    Role role,
    @Nullable Index index,
    Segmenting segmenting,
    List<String> queues,
    boolean isDriver,
    boolean createsWorkers,
    boolean joinsWorkers,
    StatedSizes.@Nullable Statement statement,
    List<WorkloadKey> sources,
    @Nullable WorkloadKey unseen,
    @Nullable Refusal unreadable) {
  /** It binds the pods of one template, which only in a plain Job are the whole workload. */
  public static final String KUEUE_WITHIN = "kueue.x-k8s.io/podset-required-topology";

  /**
   * A gang's size, which may not be a number.
   *
   * @param source the key or the object that states it
   */
  public record Size(String source, String text) {
    static final String MISPLACED = "not in the pod template";
  }

  /** What states the size, for a message. */
  public String sizeSource() {
    return size == null ? Keys.MIN_PODS : size.source();
  }

  public boolean hasSourceOf(String kind) {
    return sources.stream().anyMatch(source -> source.kind().equals(kind));
  }

  public PodOptions optionsOf(PodInfo pod) {
    Map<String, String> own = PodKeys.optionsOf(pod);
    KeySlips slips = KeySlips.of(pod);
    slips.nearMisses().forEach(own::remove);
    own.remove(Keys.MIN_PODS);
    own.remove(Keys.SEGMENT_SIZE);
    own.remove(Keys.SEGMENT_WITHIN);
    if (size != null) {
      own.put(Keys.MIN_PODS, size.text());
    }
    List<String> problems = new ArrayList<>(slips.problems());
    String level = pod.annotations().get(KUEUE_WITHIN);
    if (level != null && workload.kind().equals("Job") && !own.containsKey(Keys.WITHIN)) {
      if (PodOptions.LEVEL.matcher(level).matches()) {
        own.put(Keys.WITHIN, level);
      } else {
        problems.add(PodOptions.complaint(KUEUE_WITHIN, level, PodOptions.A_LEVEL));
      }
    }
    problems.addAll(segmenting.problems());
    // A framework's group may be a gang at one stage and none at the next.
    if (size == null
        && own.containsKey(Keys.ROLE_MIN_PODS)
        && !workload.uid().equals(WorkloadKey.RECOGNISED)) {
      problems.add(Keys.ROLE_MIN_PODS + " is for a gang, so it needs " + Keys.MIN_PODS);
    }
    return PodOptions.parse(own, role.name(), problems);
  }

  /** Any size is checked as {@code min-pods}, but its owner knows it by the key they wrote. */
  public Refusal underItsOwnKey(Refusal invalid) {
    return new Refusal(
        invalid.reason(),
        size != null && size.text().equals(Size.MISPLACED)
            ? "%s is on %s itself, but belongs in its pod template"
                .formatted(Keys.MIN_PODS, size.source())
            : invalid.detail().replace(Keys.MIN_PODS + " is ", sizeSource() + " is "));
  }
}
