package dev.berth.sandbox;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life of one bound pod. It keeps its own stage, because the watch lags behind its writes and a
 * pod that has exited must never be reported as running.
 */
final class PodWorker {
  private static final int EXIT_ON_SIGKILL = 137;

  private enum Stage {
    BOUND,
    RUNNING,
    EXITED,
    REMOVED
  }

  private record Exit(Instant at, int code) {}

  private final Requests requests;
  private volatile Pod pod;
  private Stage stage = Stage.BOUND;
  private boolean connected = true;
  private @Nullable Instant startedAt;
  private @Nullable Instant signalledAt;
  private @Nullable Instant expiredAt;

  PodWorker(Requests requests, Pod pod) {
    this.requests = requests;
    this.pod = pod;
  }

  void observe(Pod latest) {
    pod = latest;
  }

  /** Does whatever is due, and returns when more will be, if that is known. Safe to repeat. */
  synchronized Optional<Instant> advance(Instant now) throws IOException {
    if (!connected) {
      return Optional.empty();
    }
    Pod seen = pod;
    String phase = seen.getStatus().getPhase();
    if (isAlive() && (phase.equals("Succeeded") || phase.equals("Failed"))) {
      stage = Stage.EXITED;
    }
    if (signalledAt == null && seen.isMarkedForDeletion()) {
      signalledAt = now;
    }
    PodScript script = scriptOrReject(seen);
    if (stage == Stage.BOUND && signalledAt == null) {
      report(PodStatuses.running(seen, now), Stage.RUNNING);
      startedAt = now;
    }
    Optional<Instant> deadline = expiredAt == null ? activeDeadline(seen) : Optional.empty();
    if (deadline.isPresent() && !deadline.get().isAfter(now)) {
      expiredAt = now;
      deadline = Optional.empty();
    }
    Optional<Exit> exit = isAlive() ? nextExit(seen, script) : Optional.empty();
    if (exit.isPresent() && !exit.get().at().isAfter(now)) {
      exit(exit.get().code(), now);
    }
    if (isAlive()) {
      return Stream.concat(exit.map(Exit::at).stream(), deadline.stream()).min(naturalOrder());
    }
    if (stage == Stage.EXITED && signalledAt != null && script.stopAfter().isPresent()) {
      Map<String, String> uid = Map.of("uid", seen.getMetadata().getUid());
      requests.delete(path(), Map.of("gracePeriodSeconds", 0, "preconditions", uid));
      stage = Stage.REMOVED;
    }
    return Optional.empty();
  }

  /** Does nothing to a pod that has exited already. */
  synchronized void exit(int exitCode, Instant now) throws IOException {
    if (connected && isAlive()) {
      PodStatus status = PodStatuses.exited(pod, exitCode, now);
      report(expiredAt == null ? status : PodStatuses.pastItsDeadline(status), Stage.EXITED);
    }
  }

  /** While it is not connected, it reports nothing. */
  synchronized void setConnected(boolean connected) {
    this.connected = connected;
  }

  private boolean isAlive() {
    return stage == Stage.BOUND || stage == Stage.RUNNING;
  }

  private PodScript scriptOrReject(Pod seen) throws IOException {
    try {
      return PodScript.of(seen);
    } catch (IllegalArgumentException e) {
      if (isAlive()) {
        report(PodStatuses.rejected(String.valueOf(e.getMessage())), Stage.EXITED);
      }
      return PodScript.DEFAULT;
    }
  }

  private Optional<Exit> nextExit(Pod seen, PodScript script) {
    Optional<Exit> completion =
        Optional.ofNullable(startedAt)
            .flatMap(start -> script.runFor().map(runFor -> new Exit(start.plus(runFor), 0)));
    // The grace period is read each time, since a second deletion may shorten it.
    Optional<Exit> deletion =
        termination(signalledAt, seen.getMetadata().getDeletionGracePeriodSeconds(), script);
    Optional<Exit> expiry =
        termination(expiredAt, seen.getSpec().getTerminationGracePeriodSeconds(), script);
    return Stream.of(completion, deletion, expiry)
        .flatMap(Optional::stream)
        .min(comparing(Exit::at));
  }

  private static Optional<Exit> termination(
      @Nullable Instant signal, @Nullable Long graceSeconds, PodScript script) {
    if (signal == null || graceSeconds == null) {
      return Optional.empty();
    }
    Duration grace = Duration.ofSeconds(graceSeconds);
    return script
        .stopAfter()
        .map(
            wait ->
                wait.compareTo(grace) <= 0
                    ? new Exit(signal.plus(wait), script.stopCode())
                    : new Exit(signal.plus(grace), EXIT_ON_SIGKILL));
  }

  /** It counts from {@code status.startTime}, which has whole seconds. */
  private Optional<Instant> activeDeadline(Pod seen) {
    Long seconds = seen.getSpec().getActiveDeadlineSeconds();
    return seconds == null || startedAt == null
        ? Optional.empty()
        : Optional.of(startedAt.truncatedTo(ChronoUnit.SECONDS).plusSeconds(seconds));
  }

  private void report(PodStatus status, Stage reached) throws IOException {
    // The UID keeps the patch from landing on a new pod of the same name.
    Map<String, String> uid = Map.of("uid", pod.getMetadata().getUid());
    requests.patch(path() + "/status", Map.of("metadata", uid, "status", status));
    stage = reached;
  }

  private String path() {
    return "/api/v1/namespaces/%s/pods/%s"
        .formatted(pod.getMetadata().getNamespace(), pod.getMetadata().getName());
  }
}
