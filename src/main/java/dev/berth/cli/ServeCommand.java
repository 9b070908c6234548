package dev.berth.cli;

import dev.berth.kube.Clients;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "serve",
    description = "Run the service, for the cluster that KUBECONFIG names or that it runs in.")
final class ServeCommand implements Runnable {
  private static final int HIGHEST_PORT = 65_535;

  @Spec CommandSpec command;

  @Option(names = "--port", paramLabel = "PORT", description = "Port of the verbs (default: 8080).")
  @Nullable Integer port;

  @Option(
      names = "--management-port",
      paramLabel = "PORT",
      description = "Port of the metrics and health checks (default: 9000).")
  @Nullable Integer managementPort;

  @Override
  public void run() {
    override("quarkus.http.port", "--port", port);
    override("quarkus.management.port", "--management-port", managementPort);
    if (port != null && port.equals(managementPort)) {
      throw new ParameterException(
          command.commandLine(), "--port and --management-port must differ");
    }
    // A missing cluster is told before any port is bound.
    Clients.configuration();
    Boot.run(Serving.class);
  }

  /** An option that is not given leaves the setting to the environment. */
  private void override(String setting, String option, @Nullable Integer value) {
    if (value == null) {
      return;
    }
    if (value < 1 || value > HIGHEST_PORT) {
      throw new ParameterException(
          command.commandLine(),
          "%s must be from 1 to %d, not %d".formatted(option, HIGHEST_PORT, value));
    }
    System.setProperty(setting, value.toString());
  }
}
