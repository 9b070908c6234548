package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.stream.Stream;

/** Host ports, on one address or all, and through the host's network. */
record HostPorts(Draw draw, int minorVersion) implements Aspect {
  @Override
  public void vary(Pod pod) {
    if (!draw.percent(30)) {
      return;
    }
    PodSpec spec = pod.getSpec();
    Container container =
        draw.among(
            Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                // Berth counts a sidecar's ports on every version, and kube-scheduler from 1.34.
                .filter(it -> it.getRestartPolicy() == null || minorVersion >= 34)
                .toList());
    boolean hostNetwork = draw.percent(20);
    spec.setHostNetwork(hostNetwork);
    int port = draw.oneOf(80, 80, 443);
    container
        .getPorts()
        .add(
            new ContainerPortBuilder()
                .withContainerPort(port)
                .withHostPort(hostNetwork || draw.percent(10) ? null : port)
                .withHostIP(draw.oneOf(null, null, "0.0.0.0", "127.0.0.1", "127.0.0.2", "::"))
                .withProtocol(draw.oneOf(null, "TCP", "TCP", "UDP"))
                .build());
  }
}
