package dev.berth.kube.translate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Frameworks;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A custom resource that states the terms of a group of pods.
 *
 * @param row the kind of its row in {@link Frameworks}
 * @param size reads from the whole object how many pods exist before any runs, and need each other
 */
public record GroupKind(
    String row, String group, String version, String plural, ToLongFunction<JsonNode> size) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String KUBEFLOW = "kubeflow.org";
  private static final String JOBSET_EXCLUSIVE = "alpha.jobset.sigs.k8s.io/exclusive-topology";
  private static final String LWS_EXCLUSIVE = "leaderworkerset.sigs.k8s.io/exclusive-topology";

  public static final List<GroupKind> ALL =
      List.of(
          podGroup(Frameworks.COSCHEDULING_GROUP, "scheduling.x-k8s.io", "v1alpha1"),
          podGroup(Frameworks.VOLCANO_GROUP, "scheduling.volcano.sh", "v1beta1"),
          new GroupKind("JobSet", "jobset.x-k8s.io", "v1alpha2", "jobsets", GroupKind::jobSet),
          // Each pod carries its size, which differs between revisions.
          new GroupKind(
              "LeaderWorkerSet", "leaderworkerset.x-k8s.io", "v1", "leaderworkersets", set -> 0),
          new GroupKind("RayCluster", "ray.io", "v1", "rayclusters", GroupKind::rayCluster),
          training("MPIJob", "v2beta1", "mpijobs", "mpiReplicaSpecs"),
          training("MPIJob", "v1", "mpijobs", "mpiReplicaSpecs"),
          training("PyTorchJob", "v1", "pytorchjobs", "pytorchReplicaSpecs"),
          training("TFJob", "v1", "tfjobs", "tfReplicaSpecs"),
          training("XGBoostJob", "v1", "xgboostjobs", "xgbReplicaSpecs"),
          training("PaddleJob", "v1", "paddlejobs", "paddleReplicaSpecs"),
          training("JAXJob", "v1", "jaxjobs", "jaxReplicaSpecs"));

  /** As kubectl takes it. */
  public String name() {
    return plural + "." + version + "." + group;
  }

  public ResourceDefinitionContext definition() {
    return new ResourceDefinitionContext.Builder()
        .withGroup(group)
        .withVersion(version)
        .withKind(row.replaceFirst("\\..*", ""))
        .withPlural(plural)
        .withNamespaced(true)
        .build();
  }

  public ControllerInfo translate(GenericKubernetesResource resource) {
    JsonNode object = JSON.valueToTree(resource);
    String queue = Controllers.queueOf(resource);
    for (String path : List.of("/spec/queue", "/spec/runPolicy/schedulingPolicy/queue")) {
      queue = queue == null ? object.at(path).textValue() : queue;
    }
    int pods = (int) Math.max(0, Math.min(size.applyAsLong(object), Integer.MAX_VALUE));
    return new ControllerInfo(
        resource.getMetadata().getNamespace().intern(),
        row,
        resource.getMetadata().getName(),
        Fields.createdAt(resource),
        0,
        0,
        new Terms(pods, isCreatedTogether(object), queue));
  }

  private boolean isCreatedTogether(JsonNode object) {
    if (row.equals("LeaderWorkerSet")) {
      return !object.at("/spec/startupPolicy").asText().equals("LeaderReady")
          && !object.at("/metadata/annotations").has(LWS_EXCLUSIVE);
    }
    return object.at("/spec/launcherCreationPolicy").asText().equals("AtStartup");
  }

  private static GroupKind podGroup(String row, String group, String version) {
    return new GroupKind(row, group, version, "podgroups", it -> it.at("/spec/minMember").asInt());
  }

  private static GroupKind training(String kind, String version, String plural, String replicas) {
    return new GroupKind(kind, KUBEFLOW, version, plural, job -> training(job, replicas));
  }

  private static long training(JsonNode job, String replicaSpecs) {
    JsonNode spec = job.path("spec");
    long pods = 0;
    for (JsonNode role : spec.path(replicaSpecs)) {
      pods += role.path("replicas").asInt(1);
    }
    // An elastic job can do with fewer, and one with dynamic workers names no least number.
    long elastic = spec.at("/elasticPolicy/minReplicas").asLong(pods);
    long least = spec.path("enableDynamicWorker").asBoolean() ? 0 : elastic;
    return Math.min(pods, spec.at("/runPolicy/schedulingPolicy/minAvailable").asLong(least));
  }

  /** No gang if some pods are created only after others are placed, or if some are done. */
  private static long jobSet(JsonNode set) {
    boolean staged =
        set.at("/spec/startupPolicy/startupPolicyOrder").asText().equals("InOrder")
            || set.at("/metadata/annotations").has(JOBSET_EXCLUSIVE);
    for (JsonNode status : set.at("/status/replicatedJobsStatus")) {
      staged |= status.path("succeeded").asInt() > 0;
    }
    long pods = 0;
    for (JsonNode job : set.at("/spec/replicatedJobs")) {
      staged |=
          !job.path("dependsOn").isEmpty()
              || job.at("/template/metadata/annotations").has(JOBSET_EXCLUSIVE);
      int parallelism = job.at("/template/spec/parallelism").asInt(1);
      pods +=
          (long) job.path("replicas").asInt(1)
              * Math.min(parallelism, job.at("/template/spec/completions").asInt(parallelism));
    }
    return staged ? 0 : pods;
  }

  /** Counts minReplicas, so that a cluster which cannot grow is not rolled back for it. */
  private static long rayCluster(JsonNode cluster) {
    JsonNode optIn = cluster.at("/metadata/labels").path("ray.io/gang-scheduling-enabled");
    if (optIn.isMissingNode() || optIn.asText().equalsIgnoreCase("false")) {
      return 0;
    }
    long pods = 1;
    for (JsonNode group : cluster.at("/spec/workerGroupSpecs")) {
      if (!group.path("suspend").asBoolean()) {
        pods += (long) group.path("minReplicas").asInt() * group.path("numOfHosts").asInt(1);
      }
    }
    return pods;
  }
}
