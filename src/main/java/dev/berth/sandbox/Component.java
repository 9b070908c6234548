package dev.berth.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** One program of the sandbox. It comes back with the same arguments, and so on the same ports. */
public final class Component {
  private static final int STOP_SECONDS = 15;
  private static final int LOG_LINES_ON_FAILURE = 20;

  private final ProcessGroup group;
  private final String name;
  private final ProcessBuilder builder;
  private final URI health;
  private final BooleanSupplier ready;
  private volatile Process process;
  private volatile boolean paused;

  /** Launches the program, and does not wait for it. */
  Component(
      ProcessGroup group,
      String name,
      List<String> command,
      Map<String, String> environment,
      URI health,
      BooleanSupplier ready) {
    this.group = group;
    this.name = name;
    this.health = health;
    this.ready = ready;
    builder =
        new ProcessBuilder(command)
            .directory(group.directory().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log().toFile()));
    builder.environment().keySet().removeIf(Component::pointsOutOfTheSandbox);
    builder.environment().putAll(environment);
    process = launch();
  }

  public String name() {
    return name;
  }

  /** A path on the port that answers this program's health check, such as {@code /metrics}. */
  public URI url(String path) {
    return health.resolve(path);
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  /** Whether the process exists, paused or not. */
  public boolean isAlive() {
    return process.isAlive();
  }

  public boolean isRunning() {
    return isAlive() && !paused;
  }

  /** CPU used since the last start. */
  public Duration cpuTime() {
    return process
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new SandboxException(name + " is not running"));
  }

  /** Brings it back from any state, and returns once it is ready. */
  public void start() {
    if (isAlive()) {
      resume();
    } else {
      paused = false;
      process = launch();
    }
    awaitReady();
  }

  /** SIGTERM, then SIGKILL if that is not enough. Returns once the process is gone. */
  public void stop() {
    resume();
    process.destroy();
    try {
      if (!process.waitFor(STOP_SECONDS, SECONDS)) {
        kill();
      }
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    }
  }

  /** SIGKILL. Returns once the process is gone. */
  public void kill() {
    ProcessGroup.awaitExit(process.destroyForcibly());
  }

  /** A crash and a new start. */
  public void restart() {
    kill();
    start();
  }

  /** SIGSTOP: connections stay open, and nothing answers. */
  public void pause() {
    signal("STOP");
    paused = true;
  }

  public void resume() {
    if (paused && isAlive()) {
      signal("CONT");
    }
    paused = false;
  }

  /** Output of all its runs. Removed with the sandbox. */
  public Path log() {
    return group.directory().resolve(name + ".log");
  }

  public String logTail(int lines) {
    try {
      List<String> all = new String(Files.readAllBytes(log()), UTF_8).lines().toList();
      return all.stream().skip(Math.max(0, all.size() - lines)).collect(joining("\n"));
    } catch (IOException e) {
      return "cannot read the log: " + e;
    }
  }

  void awaitReady() {
    await(ready);
  }

  /** Waits for a step of its start-up, and gives up at once if it exits. */
  void await(BooleanSupplier step) {
    if (!Polling.until(() -> !isAlive() || step.getAsBoolean()) || !isAlive()) {
      String problem =
          isAlive() ? "did not become ready" : "exited with status " + process.exitValue();
      throw new SandboxException(
          "%s %s. Its log ends:%n%s".formatted(name, problem, logTail(LOG_LINES_ON_FAILURE)));
    }
  }

  private Process launch() {
    try {
      return group.start(builder);
    } catch (IOException e) {
      throw new SandboxException("cannot start " + name, e);
    }
  }

  private void signal(String signal) {
    if (!isAlive()) {
      throw new SandboxException(name + " is not running");
    }
    group.run("/bin/sh", "-c", "kill -s " + signal + " " + process.pid());
  }

  /** Settings that the user has for a real cluster must never reach a program of the sandbox. */
  private static boolean pointsOutOfTheSandbox(String variable) {
    return variable
        .toUpperCase(Locale.ROOT)
        .matches("KUBECONFIG|(QUARKUS_)?KUBERNETES_.*|ETCD_.*|(HTTPS?|ALL)_PROXY");
  }
}
