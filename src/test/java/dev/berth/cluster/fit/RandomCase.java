package dev.berth.cluster.fit;

import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster and the pods to try on it, which follow from a seed and the version of Kubernetes.
 *
 * @param cluster nodes, the <i>residents</i> that are bound to them, and any other objects
 * @param probes pods that are never bound, so that each meets the same cluster
 */
record RandomCase(List<HasMetadata> cluster, List<Pod> probes) {
  static final int PROBES = 100;

  private static List<Aspect> aspects(Draw draw, int minorVersion, DeviceLayout layout) {
    List<Aspect> all =
        new ArrayList<>(
            List.of(
                new Labels(draw),
                new Taints(draw),
                new NodeAffinities(draw, minorVersion),
                new Requests(draw, minorVersion, layout),
                new HostPorts(draw, minorVersion),
                new PodAffinities(draw, minorVersion),
                new Spreads(draw),
                new Volumes(draw, minorVersion),
                new Lives(draw)));
    if (layout != DeviceLayout.NONE) {
      all.add(new Devices(draw, layout));
    }
    return all;
  }

  static RandomCase of(long seed, int minorVersion) {
    Draw draw = new Draw(seed);
    List<Aspect> aspects = aspects(draw, minorVersion, DeviceLayout.of(seed, minorVersion));
    List<Node> nodes =
        IntStream.range(0, draw.between(3, 10))
            .mapToObj(index -> FakeNode.named("n" + index).build())
            .toList();
    nodes.forEach(node -> aspects.forEach(aspect -> aspect.vary(node)));
    List<HasMetadata> cluster = new ArrayList<>(nodes);
    aspects.forEach(aspect -> cluster.addAll(aspect.objects(nodes)));

    List<Pod> residents = new ArrayList<>();
    for (int left = draw.between(2, 3 * nodes.size()); left > 0; left--) {
      Pod resident = pod("resident-" + left);
      resident.getSpec().setSchedulerName(draw.oneOf(Stage.SCHEDULER, "another"));
      resident
          .getSpec()
          .setNodeName(draw.percent(3) ? "gone" : draw.among(nodes).getMetadata().getName());
      residents.add(resident);
    }
    List<Pod> probes = IntStream.range(0, PROBES).mapToObj(index -> pod("probe-" + index)).toList();
    Stream.concat(residents.stream(), probes.stream())
        .forEach(pod -> aspects.forEach(aspect -> aspect.vary(pod)));
    cluster.addAll(residents);
    return new RandomCase(cluster, probes);
  }

  static Pod pod(String name) {
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace("red")
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .withSchedulerName(Stage.SCHEDULER)
        .withContainers(container("main"))
        .endSpec()
        .build();
  }

  static Container container(String name) {
    return new ContainerBuilder().withName(name).withImage("pause").build();
  }
}
