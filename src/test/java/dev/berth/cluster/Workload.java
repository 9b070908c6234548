package dev.berth.cluster;

import dev.berth.sandbox.FakeNode;
import dev.berth.sandbox.Kubelet;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Describes a pod once, and makes pods, controllers and budgets from it. It also finds those pods
 * again, in {@link Cluster} and {@link PodHistory}. The pods ask for the scheduler {@code berth}.
 */
public final class Workload {
  private final String namespace;
  private final String name;
  private final Map<String, String> labels = new TreeMap<>();
  private final Map<String, String> annotations = new TreeMap<>();
  private final PodSpecBuilder spec =
      new PodSpecBuilder()
          .withSchedulerName("berth")
          .addNewContainer()
          .withName("main")
          .withImage("registry.k8s.io/pause:3.10")
          .endContainer();

  private Workload(String namespace, String name) {
    this.namespace = namespace;
    this.name = name;
    labels.putAll(selector());
  }

  public static Workload named(String namespace, String name) {
    return new Workload(namespace, name);
  }

  public Workload cpu(String quantity) {
    return request("cpu", quantity);
  }

  public Workload memory(String quantity) {
    return request("memory", quantity);
  }

  public Workload gpus(int count) {
    return request(FakeNode.GPU, Integer.toString(count));
  }

  /** Sets the limit too, as an extended resource requires. */
  public Workload request(String resource, String quantity) {
    spec.editFirstContainer()
        .editOrNewResources()
        .addToRequests(resource, new Quantity(quantity))
        .addToLimits(resource, new Quantity(quantity))
        .endResources()
        .endContainer();
    return this;
  }

  /** Each pod gets a ResourceClaim of its own from the template. */
  public Workload claiming(String template) {
    return using(new PodResourceClaim("gpus", null, template));
  }

  /** All pods use that one ResourceClaim. */
  public Workload sharing(String claim) {
    return using(new PodResourceClaim("gpus", claim, null));
  }

  private Workload using(PodResourceClaim claim) {
    spec.addToResourceClaims(claim)
        .editFirstContainer()
        .editOrNewResources()
        .addNewClaim()
        .withName(claim.getName())
        .endClaim()
        .endResources()
        .endContainer();
    return this;
  }

  public Workload label(String key, String value) {
    labels.put(key, value);
    return this;
  }

  public Workload annotation(String key, String value) {
    annotations.put(key, value);
    return this;
  }

  /** One workload for Berth, even as bare pods, of which this many start together. */
  public Workload gang(int minPods) {
    return label("berth.dev/workload", name)
        .annotation("berth.dev/min-pods", Integer.toString(minPods));
  }

  public Workload runFor(String duration) {
    return annotation(Kubelet.RUN_FOR, duration);
  }

  public Workload stopAfter(String duration) {
    return annotation(Kubelet.STOP_AFTER, duration);
  }

  public Workload stopCode(int exitCode) {
    return annotation(Kubelet.STOP_CODE, Integer.toString(exitCode));
  }

  public Workload graceSeconds(long seconds) {
    return spec(pod -> pod.withTerminationGracePeriodSeconds(seconds));
  }

  public Workload priorityClass(String priorityClass) {
    return spec(pod -> pod.withPriorityClassName(priorityClass));
  }

  /** For the scheduler of {@code Sandbox.startStockScheduler}. */
  public Workload unmanaged() {
    return spec(pod -> pod.withSchedulerName("default-scheduler"));
  }

  /** Bound from the start, with no scheduler involved. */
  public Workload on(String node) {
    return spec(pod -> pod.withNodeName(node));
  }

  public Workload onlyOn(String node) {
    return spec(pod -> pod.addToNodeSelector("kubernetes.io/hostname", node));
  }

  /** Gives it a preferred node affinity. */
  public Workload preferring(String node) {
    return spec(
        pod ->
            pod.editOrNewAffinity()
                .editOrNewNodeAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPreference()
                .addNewMatchExpression()
                .withKey("kubernetes.io/hostname")
                .withOperator("In")
                .withValues(node)
                .endMatchExpression()
                .endPreference()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .endAffinity());
  }

  public Workload spec(Consumer<PodSpecBuilder> edit) {
    edit.accept(spec);
    return this;
  }

  public Pod pod() {
    return pod(name);
  }

  public Pod pod(String podName) {
    return new PodBuilder()
        .withMetadata(metadata(podName))
        .editMetadata()
        .addToLabels(labels)
        .addToAnnotations(annotations)
        .endMetadata()
        .withSpec(spec.build())
        .build();
  }

  /** Bare pods, named {@code name-0} and on. */
  public List<Pod> pods(int count) {
    return IntStream.range(0, count).mapToObj(index -> pod(name + "-" + index)).toList();
  }

  public Deployment deployment(int replicas) {
    return new DeploymentBuilder()
        .withMetadata(metadata(name))
        .withNewSpec()
        .withReplicas(replicas)
        .withSelector(labelSelector())
        .withTemplate(template("Always"))
        .endSpec()
        .build();
  }

  public StatefulSet statefulSet(int replicas) {
    return new StatefulSetBuilder()
        .withMetadata(metadata(name))
        .withNewSpec()
        .withReplicas(replicas)
        .withServiceName(name)
        .withPodManagementPolicy("Parallel")
        .withSelector(labelSelector())
        .withTemplate(template("Always"))
        .endSpec()
        .build();
  }

  /** A plain Job that runs all its pods at once. It fails as soon as one failure is counted. */
  public Job job(int pods) {
    return new JobBuilder()
        .withMetadata(metadata(name))
        .withNewSpec()
        .withParallelism(pods)
        .withCompletions(pods)
        .withBackoffLimit(0)
        .withTemplate(template("Never"))
        .endSpec()
        .build();
  }

  /** It replaces the pods that it loses. */
  public Job indexedJob(int pods) {
    return new JobBuilder(job(pods))
        .editSpec()
        .withCompletionMode("Indexed")
        .withBackoffLimit(6)
        .endSpec()
        .build();
  }

  public PodDisruptionBudget budget(int minAvailable) {
    return new PodDisruptionBudgetBuilder()
        .withMetadata(metadata(name))
        .withNewSpec()
        .withMinAvailable(new IntOrString(minAvailable))
        .withSelector(labelSelector())
        .endSpec()
        .build();
  }

  /** What a pod made here requests, in whole cores, bytes or devices. */
  public static long requestOf(Pod pod, String resource) {
    Quantity amount =
        pod.getSpec().getContainers().get(0).getResources().getRequests().get(resource);
    return amount == null ? 0 : amount.getNumericalAmount().longValueExact();
  }

  String namespace() {
    return namespace;
  }

  Map<String, String> selector() {
    return Map.of("app", name);
  }

  boolean includes(Pod pod) {
    return pod.getMetadata().getNamespace().equals(namespace)
        && pod.getMetadata().getLabels().entrySet().containsAll(selector().entrySet());
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }

  private ObjectMeta metadata(String objectName) {
    return new ObjectMetaBuilder().withNamespace(namespace).withName(objectName).build();
  }

  private LabelSelector labelSelector() {
    return new LabelSelectorBuilder().addToMatchLabels(selector()).build();
  }

  private PodTemplateSpec template(String restartPolicy) {
    return new PodTemplateSpecBuilder()
        .withNewMetadata()
        .addToLabels(labels)
        .addToAnnotations(annotations)
        .endMetadata()
        .withNewSpecLike(spec.build())
        .withRestartPolicy(restartPolicy)
        .endSpec()
        .build();
  }
}
