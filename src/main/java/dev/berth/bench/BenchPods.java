package dev.berth.bench;

import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The pods that the benchmark creates. */
final class BenchPods {
  private BenchPods() {}

  /** Bare pods, so that no controller's work is counted. */
  static List<Pod> job(String name, Contender contender) {
    return IntStream.range(0, Settings.JOB_SIZE)
        .mapToObj(i -> member(name, name + "-" + i, contender))
        .toList();
  }

  static Pod member(String job, String name, Contender contender) {
    Pod pod = pod(name, Settings.POD_CORES);
    pod.getMetadata().setLabels(Map.of(Keys.WORKLOAD, job));
    pod.getSpec().setSchedulerName(contender.usesBerth() ? "berth" : "default-scheduler");
    switch (contender) {
      case AFFINITY -> pod.getSpec().setAffinity(nearItsJob(job));
      case GANGS ->
          pod.getMetadata()
              .setAnnotations(Map.of(Keys.MIN_PODS, Integer.toString(Settings.JOB_SIZE)));
      case GATED -> pod.getSpec().setSchedulingGates(List.of(new PodSchedulingGate(Keys.GATE)));
      case STOCK, BERTH -> {}
    }
    return pod;
  }

  /** One that no scheduler here has placed. */
  static Pod bound(String name, int cores, String node) {
    Pod pod = pod(name, cores);
    pod.getSpec().setSchedulerName("another");
    pod.getSpec().setNodeName(node);
    return pod;
  }

  private static Affinity nearItsJob(String job) {
    return new AffinityBuilder()
        .withNewPodAffinity()
        .addNewPreferredDuringSchedulingIgnoredDuringExecution()
        .withWeight(100)
        .withNewPodAffinityTerm()
        .withTopologyKey(FakeNode.RACK_LABEL)
        .withNewLabelSelector()
        .addToMatchLabels(Keys.WORKLOAD, job)
        .endLabelSelector()
        .endPodAffinityTerm()
        .endPreferredDuringSchedulingIgnoredDuringExecution()
        .endPodAffinity()
        .build();
  }

  private static Pod pod(String name, int cores) {
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("main")
        .withImage("registry.k8s.io/pause:3.10")
        .withNewResources()
        .addToRequests("cpu", new Quantity(Integer.toString(cores)))
        .addToRequests("memory", new Quantity(4 * cores + "Gi"))
        .endResources()
        .endContainer()
        .endSpec()
        .build();
  }
}
