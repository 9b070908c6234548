package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Terms;
import dev.berth.core.model.disruption.JobEviction;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.kube.translate.fields.Fields;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicy;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicyOnExitCodesRequirement;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicyOnPodConditionsPattern;
import io.fabric8.kubernetes.api.model.batch.v1.PodFailurePolicyRule;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the controllers that give a workload its age and size. */
public final class Controllers {
  private static final String VOLCANO_SIZE = "scheduling.volcano.sh/group-min-member";

  /**
   * How a process most often ends when it is told to stop: in an error, by SIGKILL or by SIGTERM.
   */
  private static final List<Integer> EXITS_OF_A_VICTIM = List.of(1, 137, 143);

  private Controllers() {}

  public static ControllerInfo deployment(Deployment deployment) {
    return controller(
        deployment, "Deployment", requireNonNullElse(deployment.getSpec().getReplicas(), 1), 0);
  }

  public static ControllerInfo statefulSet(StatefulSet set) {
    return controller(set, "StatefulSet", requireNonNullElse(set.getSpec().getReplicas(), 1), 0);
  }

  public static ControllerInfo job(Job job) {
    int parallelism = requireNonNullElse(job.getSpec().getParallelism(), 1);
    int succeeded =
        job.getStatus() == null ? 0 : requireNonNullElse(job.getStatus().getSucceeded(), 0);
    int left =
        Math.max(0, requireNonNullElse(job.getSpec().getCompletions(), parallelism) - succeeded);
    return controller(job, "Job", Math.min(parallelism, left), succeeded)
        .withPodsToCome(Math.max(0, left - parallelism));
  }

  /** The first rule that an evicted pod matches decides, as it does in the Job controller. */
  private static JobEviction onEviction(Job job) {
    PodFailurePolicy policy = job.getSpec().getPodFailurePolicy();
    JobEviction needed = JobEviction.UNTRACK;
    for (PodFailurePolicyRule rule : Fields.orEmpty(policy == null ? null : policy.getRules())) {
      if (Fields.orEmpty(rule.getOnPodConditions()).stream().anyMatch(Controllers::isDisruption)) {
        return "Ignore".equals(rule.getAction()) ? needed : JobEviction.COUNT;
      }
      if ("FailJob".equals(rule.getAction()) && mayMatchAVictim(rule.getOnExitCodes())) {
        needed = JobEviction.ORPHAN;
      }
    }
    return needed;
  }

  private static boolean isDisruption(PodFailurePolicyOnPodConditionsPattern pattern) {
    return "DisruptionTarget".equals(pattern.getType())
        && "True".equals(requireNonNullElse(pattern.getStatus(), "True"));
  }

  private static boolean mayMatchAVictim(@Nullable PodFailurePolicyOnExitCodesRequirement codes) {
    return codes != null
        && EXITS_OF_A_VICTIM.stream()
            .anyMatch(
                code ->
                    Fields.orEmpty(codes.getValues()).contains(code)
                        == "In".equals(codes.getOperator()));
  }

  /** The queue that an owner names for Kueue or Volcano. */
  static @Nullable String queueOf(HasMetadata owner) {
    String queue = Fields.orEmpty(owner.getMetadata().getLabels()).get(Frameworks.KUEUE_QUEUE);
    return queue != null ? queue : annotationOf(owner, Frameworks.VOLCANO_QUEUE);
  }

  private static @Nullable String annotationOf(HasMetadata owner, String key) {
    return Fields.orEmpty(owner.getMetadata().getAnnotations()).get(key);
  }

  /** A StatefulSet that creates one pod at a time can have no gang. */
  public static Terms termsOf(HasMetadata owner) {
    String size = requireNonNullElse(annotationOf(owner, VOLCANO_SIZE), "").strip();
    int stated = size.matches("[0-9]{1,9}") ? Integer.parseInt(size) : Terms.NOT_A_NUMBER;
    boolean misplaced =
        annotationOf(owner, Keys.MIN_PODS) != null
            || Fields.orEmpty(owner.getMetadata().getLabels()).containsKey(Keys.MIN_PODS);
    int unstated = misplaced ? Terms.MISPLACED : 0;
    return new Terms(
        size.isEmpty() || createsOneAtATime(owner) ? unstated : stated, false, queueOf(owner));
  }

  private static ControllerInfo controller(
      HasMetadata object, String kind, int expectedPods, int succeededPods) {
    ObjectMeta metadata = object.getMetadata();
    return new ControllerInfo(
        metadata.getNamespace().intern(),
        kind,
        metadata.getName(),
        Fields.createdAt(object),
        expectedPods,
        succeededPods,
        termsOf(object),
        object instanceof Job job ? onEviction(job) : JobEviction.UNTRACK,
        object instanceof Job job ? deadlineOf(job) : null,
        replacementBy(object, succeededPods),
        0);
  }

  /** A Job without {@code completions} creates no more pods once one has succeeded. */
  private static Replacement replacementBy(HasMetadata owner, int succeededPods) {
    if (owner.isMarkedForDeletion()
        || (owner instanceof Job job
            && (Boolean.TRUE.equals(job.getSpec().getSuspend())
                || (job.getSpec().getCompletions() == null && succeededPods > 0)))) {
      return Replacement.NEVER;
    }
    return createsOneAtATime(owner) ? Replacement.IN_ORDER : Replacement.ALWAYS;
  }

  private static boolean createsOneAtATime(HasMetadata owner) {
    return owner instanceof StatefulSet set
        && !"Parallel".equals(set.getSpec().getPodManagementPolicy());
  }

  /** The status can lag behind the first pods, which are created as the Job starts. */
  private static @Nullable Instant deadlineOf(Job job) {
    Long seconds = job.getSpec().getActiveDeadlineSeconds();
    String started = job.getStatus() == null ? null : job.getStatus().getStartTime();
    if (seconds == null || Boolean.TRUE.equals(job.getSpec().getSuspend())) {
      return null;
    }
    return (started == null ? Fields.createdAt(job) : Instant.parse(started))
        .plusSeconds(Math.min(seconds, Integer.MAX_VALUE));
  }
}
