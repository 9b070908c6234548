package dev.berth.kube.translate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.RoleMinimums;
import dev.berth.kube.translate.fields.Fields;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
  private static final String RAY_HEAD_GROUP = "headgroup";

  /** The replica types that a job can be short of. It needs every master and parameter server. */
  private static final Set<String> ELASTIC_TYPES = Set.of("worker", "evaluator");

  private static final String LWS_EXCLUSIVE = "leaderworkerset.sigs.k8s.io/exclusive-topology";

  public static final GroupKind VOLCANO =
      podGroup(Frameworks.VOLCANO_GROUP, "scheduling.volcano.sh", "v1beta1");

  public static final List<GroupKind> ALL =
      List.of(
          podGroup(Frameworks.COSCHEDULING_GROUP, "scheduling.x-k8s.io", "v1alpha1"),
          VOLCANO,
          new GroupKind("JobSet", "jobset.x-k8s.io", "v1alpha2", "jobsets", JobSets::size),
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
    int pods = asCount(size.applyAsLong(object));
    int least = row.equals(Frameworks.RAY) ? asCount(rayCluster(object, true)) : pods;
    return new ControllerInfo(
        resource.getMetadata().getNamespace().intern(),
        row,
        resource.getMetadata().getName(),
        Fields.createdAt(resource),
        0,
        0,
        new Terms(
            pods,
            isCreatedTogether(object),
            queue,
            stagesOf(object),
            least < pods ? least : 0,
            rolesOf(object, pods),
            JobSets.podsPerJob(object)));
  }

  /** As in Volcano, roles that need more than the whole gang count for nothing. */
  private Map<String, Integer> rolesOf(JsonNode object, int pods) {
    Map<String, Integer> roles = new HashMap<>();
    if (row.equals(Frameworks.VOLCANO_GROUP)) {
      object
          .at("/spec/minTaskMember")
          .properties()
          .forEach(task -> roles.put(task.getKey(), task.getValue().asInt()));
    } else if (row.equals(Frameworks.RAY)) {
      roles.put(RAY_HEAD_GROUP, 1);
      for (JsonNode workers : object.at("/spec/workerGroupSpecs")) {
        roles.merge(
            workers.path("groupName").asText(),
            asCount(rayGroup(workers, autoscales(object))),
            Integer::sum);
      }
    } else if (group.equals(KUBEFLOW) && (!row.equals("MPIJob") || isCreatedTogether(object))) {
      object.path("spec").properties().stream()
          .filter(field -> field.getKey().endsWith("ReplicaSpecs"))
          .flatMap(field -> field.getValue().properties().stream())
          .forEach(
              type ->
                  roles.put(
                      type.getKey().toLowerCase(Locale.ROOT),
                      type.getValue().path("replicas").asInt(1)));
      roles.keySet().removeAll(ELASTIC_TYPES);
    }
    return RoleMinimums.total(roles) <= pods ? RoleMinimums.usable(roles) : Map.of();
  }

  static int asCount(long pods) {
    return (int) Math.max(0, Math.min(pods, Integer.MAX_VALUE));
  }

  private Map<String, Integer> stagesOf(JsonNode object) {
    if (row.equals("MPIJob") && !isCreatedTogether(object)) {
      return Map.of("worker", object.at("/spec/mpiReplicaSpecs/Worker/replicas").asInt());
    }
    return row.equals("JobSet") ? JobSets.stages(object) : Map.of();
  }

  private boolean isCreatedTogether(JsonNode object) {
    if (row.equals("LeaderWorkerSet")) {
      return !object.at("/spec/startupPolicy").asText().equals("LeaderReady")
          && !object.at("/metadata/annotations").has(LWS_EXCLUSIVE);
    }
    // The v1 API has no such field, and never holds the launcher back.
    return row.equals("MPIJob")
        && !object.at("/spec/launcherCreationPolicy").asText().equals("WaitForWorkersReady");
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

  /**
   * Counts minReplicas, so that a cluster which cannot grow is not rolled back for it. A group of a
   * fixed size need not state that, and the CRD then gives it 0.
   */
  private static long rayCluster(JsonNode cluster) {
    return rayCluster(cluster, autoscales(cluster));
  }

  private static boolean autoscales(JsonNode cluster) {
    return cluster.at("/spec/enableInTreeAutoscaling").asBoolean();
  }

  private static long rayCluster(JsonNode cluster, boolean autoscales) {
    JsonNode optIn = cluster.at("/metadata/labels").path("ray.io/gang-scheduling-enabled");
    if (optIn.isMissingNode() || optIn.asText().equalsIgnoreCase("false")) {
      return 0;
    }
    long pods = 1;
    for (JsonNode group : cluster.at("/spec/workerGroupSpecs")) {
      pods += rayGroup(group, autoscales);
    }
    return pods;
  }

  private static long rayGroup(JsonNode group, boolean autoscales) {
    if (group.path("suspend").asBoolean()) {
      return 0;
    }
    int least = group.path("minReplicas").asInt();
    int fixed =
        Math.min(
            group.path("replicas").asInt(), group.path("maxReplicas").asInt(Integer.MAX_VALUE));
    return (long) (autoscales || least > 0 ? least : fixed) * group.path("numOfHosts").asInt(1);
  }
}
