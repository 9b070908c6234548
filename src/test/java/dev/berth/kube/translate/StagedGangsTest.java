package dev.berth.kube.translate;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.kube.translate.FrameworksTest.kind;
import static dev.berth.kube.translate.FrameworksTest.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Frameworks;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A gang counts the pods that its operator creates together, and no others. */
class StagedGangsTest {
  private static final String KUBEFLOW = "training.kubeflow.org/";
  private static final String GROUP = "scheduling.x-k8s.io/pod-group";
  private static final String NODES = "name: node, template: {spec: {parallelism: 3}}";
  private static final String EXCLUSIVE = "alpha.jobset.sigs.k8s.io/exclusive-topology: rack";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));

  @ParameterizedTest
  @CsvSource({"2, false", "3, false", "4, false", "2, true", "3, true", "4, true"})
  void workersThatALauncherWaitsForAreAGangOfAsManyAsWereAskedFor(int least, boolean podGroup) {
    declare(
        "MPIJob",
        "launcherCreationPolicy: WaitForWorkersReady,"
            + " mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 3}},"
            + " runPolicy: {schedulingPolicy: {minAvailable: %d}}".formatted(least));
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: " + (podGroup ? least : 0));
    int size = Math.min(least, 3);

    assertThat(rig.addEach(size - 1, StagedGangsTest::mpiWorker).nodesOf("w")).isEmpty();
    assertThat(rig.add(mpiWorker(size - 1)).nodesOf("w")).hasSize(size);
  }

  @Test
  void aLauncherOfTheV1ApiIsAMember() {
    declare("MPIJob", "mpiReplicaSpecs: {Launcher: {replicas: 1}, Worker: {replicas: 2}}");

    assertThat(rig.add(mpiV1("w0", "worker"), mpiV1("w1", "worker")).nodesOf("")).isEmpty();
    assertThat(rig.add(mpiV1("launcher", "launcher")).nodesOf("")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "3, 3"})
  void aRayClusterWhoseScaleUpFindsNoRoomIsRolledBackOnlyBelowItsMinReplicas(
      int least, int victims) {
    String optIn = "labels: {ray.io/gang-scheduling-enabled: 'true'}";
    String groups = "workerGroupSpecs: [{replicas: 3, minReplicas: %d}]".formatted(least);
    rig.planner.putController(kind(Frameworks.RAY).translate(object(optIn, groups)));
    rig.add(pod("other", cpus(2)).in("other").priority(9).on("n"));
    rig.planner.putQueue(Facts.queue("other", cpus(2), Resources.NONE));

    rig.addEach(
        4,
        i -> {
          Facts.PodFacts pod =
              pod("ray" + i, cpus(2))
                  .label("ray.io/cluster", "x")
                  .label("ray.io/node-type", i == 0 ? "head" : "worker");
          return i < 3 ? pod.on("n") : pod;
        });
    rig.after(Duration.ofHours(1)).after(Duration.ofSeconds(2));

    assertThat(rig.victims()).hasSize(victims);
  }

  @Test
  void rayCleansUpAloneWhateverTheHeadsTemplateSays() {
    rig.planner.putController(
        kind(Frameworks.RAY)
            .translate(
                object(
                    "labels: {ray.io/gang-scheduling-enabled: 'true'}",
                    "workerGroupSpecs: [{minReplicas: 4}]")));

    rig.add(cleanUp("plain"), cleanUp("sized").annotation(Keys.MIN_PODS, "5"));

    assertThat(rig.nodesOf("")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "replicatedJobs: [{name: init}, {dependsOn: [{name: init, status: Ready}], " + NODES + "}]",
        "replicatedJobs: [{name: init}, {"
            + NODES
            + "}], startupPolicy: {startupPolicyOrder: InOrder}"
      })
  void underAPodGroupOfAllStagesTheLargestIsTheGang(String spec) {
    declare("JobSet", spec);
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 4");

    assertThat(rig.add(staged("init", 0)).nodesOf("init")).hasSize(1);
    assertThat(rig.addEach(2, i -> staged("node", i)).nodesOf("node")).isEmpty();
    assertThat(rig.refusalOf("node0").detail()).startsWith("2 of 3 ");
    assertThat(rig.add(staged("node", 2)).nodesOf("node")).hasSize(3);
  }

  @Test
  void aPodGroupThatOneStageCanFillKeepsItsSize() {
    declare("JobSet", "replicatedJobs: [{name: init}, {dependsOn: [{name: init}], " + NODES + "}]");
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 2");

    assertThat(rig.add(staged("node", 0)).nodesOf("node")).isEmpty();
    assertThat(rig.add(staged("node", 1)).nodesOf("node")).hasSize(2);
  }

  @Test
  void aPodGroupMayBeLargerThanAJobSetWithNoStages() {
    declare("JobSet", "replicatedJobs: [{" + NODES + "}]");
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 4");

    rig.addEach(3, i -> staged("node", i));

    assertThat(rig.refusalOf("node0").reason()).isEqualTo(Reason.GANG_INCOMPLETE);
  }

  @ParameterizedTest
  @CsvSource({"'', 1", "', alpha.jobset.sigs.k8s.io/node-selector: s', 0"})
  void aPodThatItsJobsOthersWaitForStartsAlone(String strategy, int started) {
    rig.planner.putController(
        kind("JobSet")
            .translate(
                object(
                    "annotations: {" + EXCLUSIVE + strategy + "}",
                    "replicatedJobs: [{" + NODES + "}]")));
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 3");

    assertThat(rig.add(staged("node", 0)).nodesOf("node")).hasSize(started);
  }

  @Test
  void aReplacementDoesNotWaitForAJobOfItsStageThatIsDone() {
    GenericKubernetesResource set =
        object(
            null,
            "replicatedJobs: [{name: data}, {name: model}, {name: node, dependsOn: [{name: data}]}]");
    rig.planner.putController(kind("JobSet").translate(set));
    declare(Frameworks.COSCHEDULING_GROUP, "minMember: 3");
    assertThat(rig.add(staged("model", 0)).nodesOf("model")).isEmpty();

    set.setAdditionalProperty(
        "status", Map.of("replicatedJobsStatus", List.of(Map.of("name", "data", "succeeded", 1))));
    rig.planner.putController(kind("JobSet").translate(set));

    assertThat(rig.plan().nodesOf("model")).hasSize(1);
  }

  private static PodFacts mpiWorker(int index) {
    return pod("w" + index, cpus(1))
        .label(KUBEFLOW + "operator-name", "mpi-operator")
        .label(KUBEFLOW + "job-name", "x")
        .label(KUBEFLOW + "job-role", "worker")
        .label(GROUP, "x");
  }

  private static PodFacts mpiV1(String name, String type) {
    return pod(name, cpus(1))
        .label(KUBEFLOW + "operator-name", "mpijob-controller")
        .label(KUBEFLOW + "job-name", "x")
        .label(KUBEFLOW + "replica-type", type);
  }

  private static PodFacts cleanUp(String name) {
    return pod(name, cpus(1))
        .ownedBy("Job", "x-redis-cleanup")
        .label("ray.io/cluster", "x")
        .label("ray.io/node-type", "redis-cleanup");
  }

  private static PodFacts staged(String job, int index) {
    return pod(job + index, cpus(1))
        .ownedBy("Job", "x-" + job + "-0")
        .label("jobset.sigs.k8s.io/jobset-name", "x")
        .label("jobset.sigs.k8s.io/replicatedjob-name", job)
        .label(GROUP, "x");
  }

  private void declare(String kind, String spec) {
    rig.planner.putController(kind(kind).translate(object(null, spec)));
  }
}
