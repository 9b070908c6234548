package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.PodStatus.BindFailure;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.kube.translate.fields.Fields;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads where a pod stands. */
final class PodStatuses {
  private static final Pattern BIND_PLUGIN = Pattern.compile("running (Pre)?Bind plugin");
  private static final Pattern DENIAL = Pattern.compile("denied (the )?request");

  private PodStatuses() {}

  static PodStatus of(Pod pod) {
    Phase phase = phase(pod);
    PodCondition scheduled = condition(pod, "PodScheduled");
    PodCondition ready = condition(pod, "Ready");
    PodCondition notice = condition(pod, EvictionNotice.TYPE);
    return new PodStatus(
            phase,
            Fields.textOrNull(pod.getSpec().getNodeName()),
            pod.getStatus() == null
                ? null
                : Fields.textOrNull(pod.getStatus().getNominatedNodeName()),
            scheduled != null
                && "False".equals(scheduled.getStatus())
                && !"SchedulingGated".equals(scheduled.getReason())
                && !ScaleUpRequest.isWrittenIn(scheduled),
            ready != null && "True".equals(ready.getStatus()),
            phase == Phase.PENDING ? null : runningSince(pod),
            Fields.instantOrNull(pod.getMetadata().getDeletionTimestamp()),
            notice == null ? null : EvictionNotice.read(notice),
            gate(pod, scheduled),
            condition(pod, Keys.UNTRACKED) != null,
            bindFailure(scheduled),
            interimReason(scheduled),
            pod.getStatus() == null ? null : Fields.instantOrNull(pod.getStatus().getStartTime()),
            phase == Phase.SUCCEEDED || phase == Phase.FAILED ? finishedAt(pod) : null,
            null)
        .with(TimeLimitCondition.read(condition(pod, TimeLimitCondition.TYPE)));
  }

  static Map<String, String> claimNames(Pod pod) {
    return pod.getStatus() == null
        ? Map.of()
        : Map.copyOf(
            Fields.orEmpty(pod.getStatus().getResourceClaimStatuses()).stream()
                .collect(
                    Collectors.toMap(
                        claim -> claim.getName().intern(),
                        claim -> requireNonNullElse(claim.getResourceClaimName(), ""),
                        (first, second) -> first)));
  }

  private static PodStatus.Gate gate(Pod pod, @Nullable PodCondition scheduled) {
    if (Fields.orEmpty(pod.getSpec().getSchedulingGates()).stream()
        .noneMatch(gate -> Keys.GATE.equals(gate.getName()))) {
      return PodStatus.Gate.NONE;
    }
    return scheduled != null && ScaleUpRequest.isWrittenIn(scheduled)
        ? PodStatus.Gate.SHOWN
        : PodStatus.Gate.HIDDEN;
  }

  private static @Nullable String interimReason(@Nullable PodCondition scheduled) {
    String message = scheduled == null ? null : scheduled.getMessage();
    return message == null
        ? null
        : Reason.INTERIM.stream()
            .map(Reason::summary)
            .filter(message::contains)
            .findFirst()
            .orElse(null);
  }

  private static BindFailure bindFailure(@Nullable PodCondition scheduled) {
    String message =
        scheduled == null || !"SchedulerError".equals(scheduled.getReason())
            ? ""
            : requireNonNullElse(scheduled.getMessage(), "");
    if (!BIND_PLUGIN.matcher(message).find()) {
      return BindFailure.NONE;
    }
    return DENIAL.matcher(message).find() ? BindFailure.DENIED : BindFailure.ERROR;
  }

  static @Nullable PodCondition condition(Pod pod, String type) {
    if (pod.getStatus() != null) {
      for (PodCondition condition : Fields.orEmpty(pod.getStatus().getConditions())) {
        if (type.equals(condition.getType())) {
          return condition;
        }
      }
    }
    return null;
  }

  private static Phase phase(Pod pod) {
    String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
    return switch (requireNonNullElse(phase, "Pending")) {
      case "Running", "Unknown" -> Phase.RUNNING;
      case "Succeeded" -> Phase.SUCCEEDED;
      case "Failed" -> Phase.FAILED;
      default -> Phase.PENDING;
    };
  }

  /**
   * When its first container started, which is after the image was pulled. A restarted container
   * does not count, or a pod that keeps crashing would never reach its minimum runtime.
   */
  private static Instant runningSince(Pod pod) {
    return Fields.orEmpty(pod.getStatus().getContainerStatuses()).stream()
        .filter(container -> requireNonNullElse(container.getRestartCount(), 0) == 0)
        .map(container -> startedAt(container.getState()))
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .or(() -> Optional.ofNullable(Fields.instantOrNull(pod.getStatus().getStartTime())))
        .orElseGet(() -> Fields.createdAt(pod));
  }

  private static @Nullable Instant startedAt(@Nullable ContainerState state) {
    if (state != null && state.getRunning() != null) {
      return Fields.instantOrNull(state.getRunning().getStartedAt());
    }
    return state == null || state.getTerminated() == null
        ? null
        : Fields.instantOrNull(state.getTerminated().getStartedAt());
  }

  private static @Nullable Instant finishedAt(Pod pod) {
    return Stream.of(
            pod.getStatus().getInitContainerStatuses(), pod.getStatus().getContainerStatuses())
        .flatMap(containers -> Fields.orEmpty(containers).stream())
        .map(ContainerStatus::getState)
        .filter(state -> state != null && state.getTerminated() != null)
        .map(state -> Fields.instantOrNull(state.getTerminated().getFinishedAt()))
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .orElse(null);
  }
}
