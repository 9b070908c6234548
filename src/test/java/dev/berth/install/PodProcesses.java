package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.Loopback;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SchedulerConfig;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs the containers of one of the chart's pods as processes: with their arguments, variables and
 * volumes, and a token of the pod's ServiceAccount. Only addresses, ports and the root directory
 * differ from what a kubelet would do.
 */
final class PodProcesses {
  private static final String EVERY_ADDRESS = "0.0.0.0";

  private final Tools tools;
  private final Sandbox sandbox;
  private final Pod pod;
  private final String name;
  private final String address;
  private final Path root;
  private final Path kubeconfig;
  private final Map<Integer, Integer> ports;

  /**
   * @param name stands for the pod's name, which is also its host name
   * @param address on loopback, stands for the pod's
   * @param verbsPort stands for 8443, and is the same for all pods of a release
   * @param apiPort likewise, for 8444
   */
  PodProcesses(Tools tools, Pod pod, String name, String address, int verbsPort, int apiPort)
      throws IOException {
    this.tools = tools;
    this.pod = pod;
    this.name = name;
    this.address = address;
    sandbox = tools.sandbox();
    ports =
        Map.of(
            8080,
            Loopback.freePort(),
            9000,
            Loopback.freePort(),
            8443,
            verbsPort,
            8444,
            apiPort,
            10250,
            Loopback.freePort());
    root = Files.createTempDirectory(sandbox.directory(), "pod");
    String account = pod.getSpec().getServiceAccountName();
    String token = tools.kubectl("create", "token", account, "-n", Release.NAMESPACE).succeeded();
    kubeconfig = sandbox.kubeconfigFor(podName(), token.strip());
  }

  /** For a pod with one container of Berth's image. */
  static Tools.Result runToItsEnd(Tools tools, Pod pod) {
    try {
      PodProcesses processes = new PodProcesses(tools, pod, "", "127.0.0.1", 0, 0);
      List<String> command = new ArrayList<>(List.of("KUBECONFIG=" + processes.kubeconfig));
      command.addAll(Dockerfile.layOut(tools, processes.root));
      command.addAll(pod.getSpec().getContainers().get(0).getArgs());
      return tools.run("env", command.toArray(String[]::new));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Container container(Pod pod, String name) {
    return Stream.concat(
            pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
        .filter(container -> container.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** A scheduler configuration with another kubeconfig, and another address for the extender. */
  static SchedulerConfig redirect(Sandbox sandbox, String yaml, Path kubeconfig, String authority) {
    var serialization = sandbox.client().getKubernetesSerialization();
    ObjectNode config = serialization.unmarshal(yaml, ObjectNode.class);
    config.withObjectProperty("clientConnection").put("kubeconfig", kubeconfig.toString());
    ObjectNode extender = (ObjectNode) config.at("/extenders/0");
    URI url = URI.create(extender.get("urlPrefix").asText());
    extender.put("urlPrefix", url.getScheme() + "://" + authority + url.getPath());
    return new SchedulerConfig(serialization.asYaml(config));
  }

  /** Where other pods reach a port of this one. */
  String authority(int port) {
    return address + ":" + ports.get(port);
  }

  int port(int inThePod) {
    return ports.get(inThePod);
  }

  URI url(Probe probe) {
    int port = probe.getHttpGet().getPort().getIntVal();
    return URI.create("http://" + authority(port) + probe.getHttpGet().getPath());
  }

  /** Starts the image's entry point, and returns once the start-up probe passes. */
  Component startBerth() throws IOException {
    Container container = container(pod, "berth");
    mountVolumes(container);
    List<String> command = new ArrayList<>(Dockerfile.layOut(tools, root));
    command.addAll(container.getArgs());
    Map<String, String> environment = new HashMap<>();
    container.getEnv().forEach(variable -> environment.put(variable.getName(), valueOf(variable)));
    environment.put("KUBECONFIG", kubeconfig.toString());
    environment.put("QUARKUS_HTTP_PORT", ports.get(8080).toString());
    environment.put("QUARKUS_MANAGEMENT_PORT", ports.get(9000).toString());
    environment.put("BERTH_EXTENDER_TLS_PORT", ports.get(8443).toString());
    environment.put("BERTH_WEBHOOK_TLS_PORT", ports.get(10250).toString());
    environment.put("BERTH_API_TLS_PORT", ports.get(8444).toString());
    environment.put(
        "JDK_JAVA_OPTIONS",
        "-XX:TieredStopAtLevel=1 -XX:MaxRAM=%s -Djava.io.tmpdir=%s/tmp"
            .formatted(
                container.getResources().getLimits().get("memory").getNumericalAmount(), root));
    return sandbox.start(podName(), command, environment, url(container.getStartupProbe()));
  }

  Component startKubeScheduler() throws IOException {
    Container container = container(pod, "kube-scheduler");
    mountVolumes(container);
    List<String> arguments = new ArrayList<>(container.getArgs());
    String configFlag = arguments.remove(0);
    assertThat(configFlag).startsWith("--config=");
    String yaml = Files.readString(Path.of(configFlag.replace("--config=", root.toString())));
    assertThat(yaml).contains("http://127.0.0.1:8080/");
    // The sandbox's default would override the configuration.
    arguments.add("--leader-elect=true");
    return sandbox.startScheduler(
        podName() + "-kube-scheduler",
        redirect(sandbox, yaml, kubeconfig, "127.0.0.1:" + ports.get(8080)),
        arguments.toArray(String[]::new));
  }

  private String podName() {
    return pod.getMetadata().getName();
  }

  private String valueOf(EnvVar variable) {
    if (variable.getValueFrom() != null) {
      String field = variable.getValueFrom().getFieldRef().getFieldPath();
      return Map.of("metadata.name", name, "status.podIP", address).get(field);
    }
    String value = variable.getValue();
    return value.startsWith("/") ? root + value : value.replace(EVERY_ADDRESS, address);
  }

  private void mountVolumes(Container container) throws IOException {
    for (VolumeMount mount : container.getVolumeMounts()) {
      Path directory = Files.createDirectories(Path.of(root + mount.getMountPath()));
      Volume volume =
          pod.getSpec().getVolumes().stream()
              .filter(candidate -> candidate.getName().equals(mount.getName()))
              .findFirst()
              .orElseThrow();
      KubernetesClient client = sandbox.client();
      if (volume.getConfigMap() != null) {
        var maps = client.configMaps().inNamespace(Release.NAMESPACE);
        var files = maps.withName(volume.getConfigMap().getName()).require().getData();
        for (var file : files.entrySet()) {
          Files.writeString(directory.resolve(file.getKey()), file.getValue());
        }
      } else if (volume.getSecret() != null) {
        var secrets = client.secrets().inNamespace(Release.NAMESPACE);
        var files = secrets.withName(volume.getSecret().getSecretName()).require().getData();
        for (var file : files.entrySet()) {
          Files.write(
              directory.resolve(file.getKey()), Base64.getDecoder().decode(file.getValue()));
        }
      }
    }
  }
}
