package dev.berth.cluster.fit;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Host ports, on one address or all, and through the host's network. */
record HostPorts(Draw draw, int minorVersion, Set<List<?>> takenByResidents) implements Aspect {
  HostPorts(Draw draw, int minorVersion) {
    this(draw, minorVersion, new HashSet<>());
  }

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
    // No kubelet runs two pods on one port, and kube-scheduler forgets both when one of them ends.
    if (!Aspect.isProbe(pod) && !takenByResidents.add(List.of(spec.getNodeName(), port))) {
      return;
    }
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
