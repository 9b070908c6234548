package dev.berth.sandbox;

import dev.berth.core.model.keys.Durations;
import io.fabric8.kubernetes.api.model.Pod;
import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * How a pod's imaginary process behaves, from its annotations. Empty means never.
 *
 * @param runFor from its start until it succeeds
 * @param stopAfter from SIGTERM until it exits, if the grace period allows
 * @param stopCode what it then exits with
 */
record PodScript(Optional<Duration> runFor, Optional<Duration> stopAfter, int stopCode) {
  private static final int EXIT_ON_SIGTERM = 143;

  static final PodScript DEFAULT =
      new PodScript(Optional.empty(), Optional.of(Duration.ZERO), EXIT_ON_SIGTERM);

  /** Throws {@link IllegalArgumentException}, naming the annotation, if one has a bad value. */
  static PodScript of(Pod pod) {
    Map<String, String> annotations = pod.getMetadata().getAnnotations();
    return new PodScript(
        parse(Kubelet.RUN_FOR, annotations.getOrDefault(Kubelet.RUN_FOR, Kubelet.NEVER)),
        parse(Kubelet.STOP_AFTER, annotations.getOrDefault(Kubelet.STOP_AFTER, "0s")),
        Optional.ofNullable(annotations.get(Kubelet.STOP_CODE))
            .map(PodScript::parseCode)
            .orElse(EXIT_ON_SIGTERM));
  }

  private static int parseCode(String value) {
    if (!value.matches("[0-9]{1,3}") || Integer.parseInt(value) > 255) {
      throw new IllegalArgumentException(
          "%s is '%s', not an exit code from 0 to 255".formatted(Kubelet.STOP_CODE, value));
    }
    return Integer.parseInt(value);
  }

  private static Optional<Duration> parse(String annotation, String value) {
    if (value.equals(Kubelet.NEVER)) {
      return Optional.empty();
    }
    String problem =
        "%s is '%s', not a duration such as 30s or '%s'"
            .formatted(annotation, value, Kubelet.NEVER);
    Duration duration;
    try {
      duration =
          value.matches(Durations.PATTERN)
              ? Durations.parse(annotation, value)
              : DurationConverter.parseDuration(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(problem, e);
    }
    if (duration == null || duration.isNegative()) {
      throw new IllegalArgumentException(problem);
    }
    return Optional.of(duration);
  }
}
