package dev.berth.cluster;

import static org.awaitility.Awaitility.await;

import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.storage.CSIDriver;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.CSIStorageCapacity;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The one control plane, Berth and kube-scheduler of a test run. */
final class SharedSandbox implements AutoCloseable {
  /** Owners come before what they would recreate. */
  private static final List<Class<? extends HasMetadata>> EMPTIED =
      List.of(
          CronJob.class,
          Deployment.class,
          ReplicaSet.class,
          StatefulSet.class,
          DaemonSet.class,
          Job.class,
          Pod.class,
          PodDisruptionBudget.class,
          PersistentVolumeClaim.class,
          PersistentVolume.class,
          StorageClass.class,
          VolumeAttachment.class,
          CSINode.class,
          CSIDriver.class,
          CSIStorageCapacity.class,
          Node.class);

  private static final List<Class<? extends HasMetadata>> DEVICES =
      List.of(
          ResourceClaimTemplate.class, ResourceClaim.class, ResourceSlice.class, DeviceClass.class);

  final Sandbox sandbox;
  final BerthLaunch launch =
      BerthLaunch.onFreePorts()
          .withJavaOptions("-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g");
  final Component berth;
  final Component scheduler;

  private final KubernetesClient client;
  private final List<Component> lasting;
  private final List<ResourceDefinitionContext> emptied;

  SharedSandbox(Sandbox sandbox) {
    this.sandbox = sandbox;
    client = sandbox.client();
    berth = sandbox.startBerth(launch);
    scheduler = sandbox.startScheduler(launch);
    lasting = sandbox.components();
    emptied =
        Stream.<ResourceDefinitionContext>concat(
                Stream.concat(
                        EMPTIED.stream(), sandbox.hasDevices() ? DEVICES.stream() : Stream.empty())
                    .map(ResourceDefinitionContext::fromResourceType),
                client.apiextensions().v1().customResourceDefinitions().list().getItems().stream()
                    .map(CustomResourceDefinitionContext::fromCrd))
            .toList();
  }

  /** Undoes the last test: its processes, its faults and its objects. Namespaces stay. */
  void reset() {
    sandbox.components().stream().filter(it -> !lasting.contains(it)).forEach(Component::kill);
    lasting.forEach(Component::start);
    cordonAll();
    // A controller may create one more pod after it is deleted, so look until a pass finds nothing.
    await("an empty cluster")
        .atMost(Duration.ofMinutes(3))
        // The guard of a chart that was just uninstalled may hold for a moment longer.
        .ignoreExceptionsMatching(
            refusal -> String.valueOf(refusal.getMessage()).contains("allow-deletion"))
        .until(() -> emptied.stream().mapToInt(this::deleteAll).sum() == 0);
    deleteAll(ResourceDefinitionContext.fromResourceType(Event.class));
    client.scheduling().v1().priorityClasses().list().getItems().stream()
        .filter(priority -> !priority.getMetadata().getName().startsWith("system-"))
        .forEach(priority -> client.resource(priority).delete());
  }

  /** Tests reuse node names, and Berth takes a node that keeps going uncordoned to be flaky. */
  private void cordonAll() {
    client.nodes().list().getItems().parallelStream()
        .map(node -> client.nodes().withName(node.getMetadata().getName()))
        .forEach(
            node ->
                node.patch(
                    PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"unschedulable\":true}}"));
  }

  /** Returns how many there were. */
  private int deleteAll(ResourceDefinitionContext kind) {
    var all = client.genericKubernetesResources(kind);
    var found = (kind.isNamespaceScoped() ? all.inAnyNamespace() : all).list().getItems();
    found.stream()
        .map(item -> item.getMetadata().getNamespace())
        .distinct()
        .forEach(
            namespace ->
                (namespace == null ? all : all.inNamespace(namespace)).withGracePeriod(0).delete());
    return found.size();
  }

  @Override
  public void close() {
    sandbox.close();
  }
}
