package dev.berth.sandbox;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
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
    Optional<Exit> exit = isAlive() ? nextExit(seen, script) : Optional.empty();
    if (exit.isPresent()) {
      if (exit.get().at().isAfter(now)) {
        return exit.map(Exit::at);
      }
      exit(exit.get().code(), now);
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
      report(PodStatuses.exited(pod, exitCode, now), Stage.EXITED);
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
    Optional<Exit> termination =
        Optional.ofNullable(signalledAt)
            .flatMap(
                signal ->
                    script
                        .stopAfter()
                        .map(wait -> termination(seen, signal, wait, script.stopCode())));
    return Stream.concat(completion.stream(), termination.stream()).min(comparing(Exit::at));
  }

  /** The grace period is read each time, since a second deletion may shorten it. */
  private static Exit termination(Pod seen, Instant signal, Duration stopAfter, int stopCode) {
    Duration grace = Duration.ofSeconds(seen.getMetadata().getDeletionGracePeriodSeconds());
    return stopAfter.compareTo(grace) <= 0
        ? new Exit(signal.plus(stopAfter), stopCode)
        : new Exit(signal.plus(grace), EXIT_ON_SIGKILL);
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
