package dev.berth.demo;

import dev.berth.core.model.Keys;
import dev.berth.demo.Stage.Task;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.List;
import java.util.Map;

/** The story's queues and Jobs as Kubernetes objects. */
final class Manifests {
  static final String APP = "app";

  private Manifests() {}

  static GenericKubernetesResource queue(String team, int gpus) {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion("berth.dev/v1alpha1")
        .withKind("Queue")
        .withNewMetadata()
        .withName(team)
        .endMetadata()
        .addToAdditionalProperties(
            "spec", Map.of("namespaces", List.of(team), "guarantee", Map.of(FakeNode.GPU, gpus)))
        .build();
  }

  static Job job(Task task) {
    return new JobBuilder()
        .withNewMetadata()
        .withNamespace(task.team())
        .withName(task.name())
        .endMetadata()
        .withNewSpec()
        .withParallelism(task.pods())
        .withCompletions(task.pods())
        .withTemplate(template(task))
        .endSpec()
        .build();
  }

  private static PodTemplateSpec template(Task task) {
    return new PodTemplateSpecBuilder()
        .withNewMetadata()
        .addToLabels(APP, task.name())
        .addToAnnotations(
            task.gang() ? Map.of(Keys.MIN_PODS, Integer.toString(task.pods())) : Map.of())
        .addToAnnotations(
            task.runtime() == null ? Map.of() : Map.of(Keys.EXPECTED_RUNTIME, task.runtime()))
        .endMetadata()
        .withNewSpec()
        .withSchedulerName("berth")
        .withRestartPolicy("Never")
        .addNewContainer()
        .withName("main")
        .withImage("registry.k8s.io/pause:3.10")
        .withNewResources()
        .addToLimits(FakeNode.GPU, new Quantity(Integer.toString(task.gpusEach())))
        .endResources()
        .endContainer()
        .endSpec()
        .build();
  }
}
