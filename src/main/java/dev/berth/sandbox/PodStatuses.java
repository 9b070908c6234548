package dev.berth.sandbox;

import static java.time.temporal.ChronoUnit.SECONDS;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import java.time.Instant;
import java.util.List;

/** What a kubelet reports about a pod, as patches that leave others' conditions alone. */
final class PodStatuses {
  private PodStatuses() {}

  static PodStatus running(Pod pod, Instant now) {
    ContainerState state =
        new ContainerStateBuilder().withNewRunning().withStartedAt(text(now)).endRunning().build();
    return status(pod, "Running", state, now)
        .withStartTime(text(now))
        .addToConditions(condition("Initialized", true, now))
        .build();
  }

  static PodStatus exited(Pod pod, int exitCode, Instant now) {
    ContainerState state =
        new ContainerStateBuilder()
            .withNewTerminated()
            .withExitCode(exitCode)
            .withReason(exitCode == 0 ? "Completed" : "Error")
            .withFinishedAt(text(now))
            .endTerminated()
            .build();
    return status(pod, exitCode == 0 ? "Succeeded" : "Failed", state, now).build();
  }

  /** A kubelet fails such a pod whatever its exit code. */
  static PodStatus pastItsDeadline(PodStatus exited) {
    return new PodStatusBuilder(exited)
        .withPhase("Failed")
        .withReason("DeadlineExceeded")
        .withMessage("Pod was active on the node longer than the specified deadline")
        .build();
  }

  static PodStatus rejected(String message) {
    return new PodStatusBuilder()
        .withPhase("Failed")
        .withReason("InvalidSandboxAnnotation")
        .withMessage(message)
        .build();
  }

  private static PodStatusBuilder status(Pod pod, String phase, ContainerState state, Instant now) {
    boolean running = state.getRunning() != null;
    List<ContainerStatus> containers =
        pod.getSpec().getContainers().stream()
            .map(
                container ->
                    new ContainerStatusBuilder()
                        .withName(container.getName())
                        .withImage(container.getImage())
                        // The API server resizes only a pod whose status has this.
                        .withResources(container.getResources())
                        .withReady(running)
                        .withStarted(running)
                        .withState(state)
                        .build())
            .toList();
    return new PodStatusBuilder()
        .withPhase(phase)
        .withContainerStatuses(containers)
        .addToConditions(condition("ContainersReady", running, now))
        .addToConditions(condition("Ready", running, now));
  }

  private static PodCondition condition(String type, boolean holds, Instant now) {
    return new PodConditionBuilder()
        .withType(type)
        .withStatus(holds ? "True" : "False")
        .withLastTransitionTime(text(now))
        .build();
  }

  private static String text(Instant time) {
    return time.truncatedTo(SECONDS).toString();
  }
}
