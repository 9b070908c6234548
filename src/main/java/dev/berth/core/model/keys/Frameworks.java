package dev.berth.core.model.keys;

import static dev.berth.core.model.keys.Framework.Key.annotation;
import static dev.berth.core.model.keys.Framework.Key.label;
import static dev.berth.core.model.keys.Framework.Start.APART;
import static dev.berth.core.model.keys.Framework.Start.CREATES_WORKERS;
import static dev.berth.core.model.keys.Framework.Start.TIED_TO_WORKERS;
import static dev.berth.core.model.keys.Framework.Start.TOGETHER;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The operators and schedulers whose keys Berth knows. In each list the first match counts. */
public final class Frameworks {
  public static final String COSCHEDULING_GROUP = "PodGroup.scheduling.x-k8s.io";
  public static final String VOLCANO_GROUP = "PodGroup.scheduling.volcano.sh";
  public static final String RAY = "RayCluster";
  public static final String YUNIKORN = "YuniKorn";
  public static final String KUEUE_QUEUE = "kueue.x-k8s.io/queue-name";
  public static final String KUEUE_SIZE = "kueue.x-k8s.io/pod-group-total-count";
  public static final String VOLCANO_QUEUE = "scheduling.volcano.sh/queue-name";
  public static final String YUNIKORN_SIZE = "yunikorn.apache.org/task-groups";
  public static final String YUNIKORN_TASK_GROUP = "yunikorn.apache.org/task-group-name";

  /** No annotation, but where a pod keeps its task groups, as {@link RoleMinimums} reads them. */
  public static final String YUNIKORN_ROLES = YUNIKORN_SIZE + "/roles";

  /** The label that names a pod's role among the {@link Terms#stages} of its JobSet. */
  public static final String JOBSET_ROLE = "jobset.sigs.k8s.io/replicatedjob-name";

  public static final String KUBEFLOW = "training.kubeflow.org/";
  public static final String LWS = "leaderworkerset.sigs.k8s.io/";
  public static final String VOLCANO_TASK = "volcano.sh/task-spec";
  private static final String RAY_ROLE = "ray.io/node-type";
  private static final Pattern NAME = Pattern.compile("[-\\w.]{1,253}");

  /** What creates pods. An outer group comes before one that it may be built of. */
  public static final List<Framework> OPERATORS =
      List.of(
          Framework.of("JobSet", label("jobset.sigs.k8s.io/jobset-name"))
              .withRoleIn(label(JOBSET_ROLE)),
          Framework.of("LeaderWorkerSet", label(LWS + "name"))
              .splitBy(LWS + "group-index")
              .sizedBy(annotation(LWS + "size"))
              .ledBy(LWS + "worker-index", "0", TIED_TO_WORKERS),
          Framework.of("Spark", label("spark-app-selector"))
              .ledBy("spark-role", "driver", CREATES_WORKERS),
          Framework.of("Flink", label("app"))
              .marked("type", "flink-native-kubernetes")
              .ledBy("component", "jobmanager", CREATES_WORKERS),
          Framework.of(RAY, label("ray.io/cluster"))
              .ledBy(RAY_ROLE, "head", TOGETHER)
              .withRoleIn(label("ray.io/group")),
          kubeflow("MPIJob", "mpi-operator")
              .ledBy(KUBEFLOW + "job-role", "launcher", APART)
              .withRoleIn(label(KUBEFLOW + "job-role")),
          kubeflow("MPIJob", "mpijob-controller")
              .ledBy(KUBEFLOW + "replica-type", "launcher", APART),
          training("PyTorchJob", "pytorchjob-controller"),
          training("TFJob", "tfjob-controller"),
          training("XGBoostJob", "xgboostjob-controller"),
          training("PaddleJob", "paddlejob-controller"),
          training("JAXJob", "jaxjob-controller"));

  /** What a manifest says to another scheduler. It may come on top of an operator's keys. */
  public static final List<Framework> SCHEDULERS =
      List.of(
          Framework.of(COSCHEDULING_GROUP, label("scheduling.x-k8s.io/pod-group")),
          Framework.of("PodGroup", label("pod-group.scheduling.sigs.k8s.io/name"))
              .sizedBy(label("pod-group.scheduling.sigs.k8s.io/min-available")),
          Framework.of(
                  VOLCANO_GROUP,
                  annotation("scheduling.k8s.io/group-name"),
                  annotation("scheduling.volcano.sh/group-name"))
              .queuedBy(
                  annotation(VOLCANO_QUEUE),
                  annotation("volcano.sh/queue-name"),
                  label("volcano.sh/queue-name"))
              .withRoleIn(annotation(VOLCANO_TASK), label(VOLCANO_TASK)),
          Framework.of(
                  "Kueue",
                  label("kueue.x-k8s.io/pod-group-name"),
                  annotation("kueue.x-k8s.io/pod-group-name"))
              .sizedBy(annotation(KUEUE_SIZE))
              .queuedBy(label(KUEUE_QUEUE)),
          Framework.of(
                  YUNIKORN,
                  label("yunikorn.apache.org/app-id"),
                  annotation("yunikorn.apache.org/app-id"),
                  label("applicationId"),
                  label("spark-app-selector"))
              .sizedBy(annotation(YUNIKORN_SIZE))
              .withRoleIn(annotation(YUNIKORN_TASK_GROUP))
              .queuedBy(
                  label("yunikorn.apache.org/queue"),
                  annotation("yunikorn.apache.org/queue"),
                  label("queue")));

  /** The annotations that the rows read, and that a {@link PodInfo} must therefore keep. */
  public static final Set<String> ANNOTATIONS =
      Stream.concat(OPERATORS.stream(), SCHEDULERS.stream())
          .flatMap(
              row ->
                  Stream.concat(
                      Stream.of(row.group(), row.queue(), row.role()).flatMap(List::stream),
                      Stream.ofNullable(row.size())))
          .filter(key -> !key.isLabel())
          .map(Framework.Key::name)
          .collect(Collectors.toUnmodifiableSet());

  private static final Set<String> WITH_OBJECTS =
      Set.of(
          COSCHEDULING_GROUP,
          VOLCANO_GROUP,
          "JobSet",
          "LeaderWorkerSet",
          "RayCluster",
          "MPIJob",
          "PyTorchJob",
          "TFJob",
          "XGBoostJob",
          "PaddleJob",
          "JAXJob");

  private Frameworks() {}

  /** Whether a custom resource says if a group of this kind is a gang. */
  public static boolean hasObjects(String kind) {
    return WITH_OBJECTS.contains(kind);
  }

  /** Whether an operator made it from a member's template, to run after the gang is gone. */
  public static boolean cleansUp(PodInfo pod) {
    return "redis-cleanup".equals(pod.labels().get(RAY_ROLE));
  }

  /** An annotation can hold any text, and only a name is fit to be shown as a workload's. */
  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  private static Framework kubeflow(String kind, String operator) {
    return Framework.of(kind, label(KUBEFLOW + "job-name"))
        .marked(KUBEFLOW + "operator-name", operator)
        .withRoleIn(label(KUBEFLOW + "replica-type"));
  }

  private static Framework training(String kind, String operator) {
    return kubeflow(kind, operator).ledBy(KUBEFLOW + "job-role", "master", TOGETHER);
  }
}
