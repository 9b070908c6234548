package dev.berth.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.ExecEnvVar;
import io.fabric8.kubernetes.api.model.NamedExtension;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * A kubeconfig's {@code exec} plugin. fabric8 runs one without a terminal and without {@code
 * KUBERNETES_EXEC_INFO}, and reads its prompts as its answer.
 *
 * @param file the kubeconfig that names it
 */
record CredentialPlugin(ExecConfig plugin, Path file, Cluster cluster, Config config) {
  /** Puts the token or the client certificate that it issues into the config. */
  void logIn() {
    JsonNode issued = run().path("status");
    config.setAutoOAuthToken(issued.path("token").textValue());
    if (issued.hasNonNull("clientCertificateData")) {
      config.setClientCertData(issued.path("clientCertificateData").textValue());
      config.setClientKeyData(issued.path("clientKeyData").textValue());
    }
  }

  // Java 22 to 24 claim a console in a pipe too. A plugin then finds no terminal, and says so.
  @SuppressWarnings("SystemConsoleNull")
  private JsonNode run() {
    String name = plugin.getCommand();
    List<String> command =
        new ArrayList<>(List.of(name.contains("/") ? file.resolveSibling(name).toString() : name));
    command.addAll(requireNonNullElse(plugin.getArgs(), List.of()));
    boolean interactive = System.console() != null && !"Never".equals(plugin.getInteractiveMode());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectError(Redirect.INHERIT)
            .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE);
    requireNonNullElse(plugin.getEnv(), List.<ExecEnvVar>of())
        .forEach(variable -> builder.environment().put(variable.getName(), variable.getValue()));
    builder.environment().put("KUBERNETES_EXEC_INFO", request(interactive));
    String what = "the kubeconfig's credential plugin " + name;
    try {
      Process process = builder.start();
      process.getOutputStream().close();
      byte[] output = process.getInputStream().readAllBytes();
      int exitCode = process.onExit().join().exitValue();
      if (exitCode != 0) {
        throw new IllegalStateException(what + " failed with exit code " + exitCode);
      }
      return Json.MAPPER.readTree(output);
    } catch (JsonProcessingException notJson) {
      throw new IllegalStateException(what + " printed no ExecCredential", notJson);
    } catch (IOException failure) {
      throw new IllegalStateException(
          ("cannot run " + what + ". " + requireNonNullElse(plugin.getInstallHint(), "")).strip(),
          failure);
    }
  }

  private String request(boolean interactive) {
    ObjectNode request =
        Json.MAPPER
            .createObjectNode()
            .put("apiVersion", plugin.getApiVersion())
            .put("kind", "ExecCredential");
    ObjectNode spec = request.putObject("spec").put("interactive", interactive);
    if (Boolean.TRUE.equals(plugin.getProvideClusterInfo())) {
      ObjectNode described = spec.putObject("cluster").put("server", cluster.getServer());
      String authority =
          config.getCaCertData() != null || config.getCaCertFile() == null
              ? config.getCaCertData()
              : Base64.getEncoder()
                  .encodeToString(Kubeconfig.read(Path.of(config.getCaCertFile())));
      described.put("certificate-authority-data", authority);
      requireNonNullElse(cluster.getExtensions(), List.<NamedExtension>of()).stream()
          .filter(it -> it.getName().equals("client.authentication.k8s.io/exec"))
          .forEach(it -> described.set("config", Json.tree(it.getExtension())));
    }
    return request.toString();
  }
}
