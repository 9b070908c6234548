package dev.berth.bench;

import dev.berth.core.model.Keys;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The pods that the benchmark creates. */
final class BenchPods {
  static final String JOB = "job";

  private BenchPods() {}

  /** So many bare pods like the template, as one workload. */
  static List<Pod> copies(Pod template, int count) {
    String job = jobOf(template);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new PodBuilder(template)
                    .editMetadata()
                    .withName(job + "-" + i)
                    .addToLabels(Keys.WORKLOAD, job)
                    .endMetadata()
                    .build())
        .toList();
  }

  static Job job(Pod template, int count) {
    return new JobBuilder()
        .withNewMetadata()
        .withName(jobOf(template))
        .endMetadata()
        .withNewSpec()
        .withParallelism(count)
        .withCompletions(count)
        .withNewTemplate()
        .withMetadata(new ObjectMetaBuilder(template.getMetadata()).withName(null).build())
        .withSpec(template.getSpec())
        .endTemplate()
        .endSpec()
        .build();
  }

  static String jobOf(Pod pod) {
    return pod.getMetadata().getLabels().getOrDefault(JOB, "");
  }

  /** Thousands of these fit. */
  static Pod small(String job) {
    Pod pod = template(job, Contender.BERTH);
    pod.getSpec()
        .getContainers()
        .get(0)
        .getResources()
        .setRequests(Map.of("cpu", new Quantity("100m")));
    return pod;
  }

  static Pod inPool(Pod template) {
    template.getSpec().setNodeSelector(Map.of(Racks.POOL, "true"));
    return template;
  }

  static Pod template(String job, Contender contender) {
    Pod pod = pod(job, Settings.POD_CORES);
    pod.getMetadata().setLabels(Map.of(JOB, job));
    pod.getSpec().setRestartPolicy("Never");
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
        .addToMatchLabels(JOB, job)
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
