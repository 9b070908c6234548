package dev.berth.kube.translate;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.keys.Frameworks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A gang has so many pods of each role, by Berth's keys or by its framework's. */
class RolesTest {
  private static final String KUBEFLOW = "training.kubeflow.org/";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(5)));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    compute: 2, store: 2 | 3 | 2
    store: 1             | 4 | 1
    compute: 4, store: 2 | 5 | 0
    compute: -1, store: 2 | 5 | 0
    """)
  void volcanosTasksCountUnlessTheyNeedMoreThanTheGang(String tasks, int compute, int store) {
    declare(Frameworks.VOLCANO_GROUP, null, "minMember: 5, minTaskMember: {" + tasks + "}");
    rig.addEach(6, i -> volcano("compute", i)).addEach(2, i -> volcano("store", i));

    assertThat(rig.nodesOf("compute")).hasSize(compute);
    assertThat(rig.nodesOf("store")).hasSize(store);
  }

  @Test
  void aGangStartsJustWhenEachRoleIsThereInWhateverOrderItsPodsCome() {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      int[] least = random.ints(3, 0, 3).toArray();
      int[] there = random.ints(3, 0, 5).toArray();
      int size = Math.max(1, least[0] + least[1] + least[2] + random.nextInt(3));
      List<PodFacts> pods = new ArrayList<>();
      for (int role = 0; role < 3; role++) {
        for (int i = 0; i < there[role]; i++) {
          pods.add(
              member(
                      "r" + role,
                      i,
                      size,
                      "r0=%d, r1=%d, r2=%d".formatted(least[0], least[1], least[2]))
                  .aged(random.nextInt(99)));
        }
      }
      Collections.shuffle(pods, random);
      PlannerRig exact = new PlannerRig().nodes(node("n", "r", cpus(size)));
      pods.forEach(exact::add);

      boolean whole =
          pods.size() >= size
              && there[0] >= least[0]
              && there[1] >= least[1]
              && there[2] >= least[2];
      assertThat(exact.nodesOf("r")).as("seed %d", seed).hasSize(whole ? size : 0);
      for (int role = 0; whole && role < 3; role++) {
        assertThat(exact.nodesOf("r" + role)).hasSizeGreaterThanOrEqualTo(least[role]);
      }
      assertThat(exact.faults).isEmpty();
    }
  }

  @Test
  void aLostMembersPlaceIsKeptForAPodOfItsRole() {
    PodFacts lost = member("store", 0, 5, "2").on("n");
    rig.add(lost, member("store", 1, 5, "2").on("n"))
        .addEach(3, i -> member("compute", i, 5, "2").on("n"));
    rig.add(member("compute", 3, 5, "2"));

    rig.planner.removePod(lost.info().ref());

    assertThat(rig.after(Duration.ofMinutes(10)).victims()).isEmpty();
    assertThat(rig.refusalOf("compute3").detail())
        .isEqualTo("4 of 5 are there and able to start; role store has 1 of 2");
    assertThat(rig.add(member("store", 2, 5, "2")).nodeOf("store2")).isEqualTo("n");
  }

  @Test
  void aGangThatStartedWithoutARoleIsRolledBackIfThatFindsNoRoom() {
    rig.addEach(5, i -> member("compute", i, 5, "2").on("n")).add(member("store", 0, 5, "1"));

    assertThat(rig.after(Duration.ofMinutes(4)).victims()).isEmpty();
    assertThat(rig.after(Duration.ofMinutes(2)).victims()).hasSize(5);
  }

  @Test
  void whatAJobHasCountedAsSucceededCountsForItsRole() {
    rig.add(member("store", 0, 4, "2").ownedBy("Job", "store"))
        .addEach(3, i -> member("compute", i, 4, "2"));
    assertThat(rig.nodesOf("")).isEmpty();

    rig.planner.putController(new ControllerInfo("team", "Job", "store", START, 1, 1));

    assertThat(rig.plan().nodesOf("")).hasSize(3);
    assertThat(rig.nodeOf("store0")).isEqualTo("n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    a | two     | INVALID_ANNOTATION | role-min-pods is "two", but must be a whole number, or up to 64 roles
    a | -1      | INVALID_ANNOTATION | must be a whole number
    a | a=1,a=1 | INVALID_ANNOTATION | must be a whole number
    a | a=1,    | INVALID_ANNOTATION | must be a whole number
    a | 4       | INVALID_ANNOTATION | must be no more than the gang's 3 pods
    '' | 1      | INVALID_ANNOTATION | so it needs berth.dev/role
    a | 1       | MEMBERS_DISAGREE   | is a=1 for pod z, but other pods ask for a=2
    b | 2       | MEMBERS_DISAGREE   | with a=2 that is more than the gang's 3 pods
    """)
  void aBadValueIsNamed(String role, String least, Reason reason, String detail) {
    rig.add(
        member("a", 0, 3, "2"),
        pod("z", cpus(1))
            .gang("w", 3)
            .label(Keys.ROLE, role)
            .annotation(Keys.ROLE_MIN_PODS, least));

    assertThat(rig.refusalOf("z").reason()).isEqualTo(reason);
    assertThat(rig.refusalOf("z").detail()).contains(detail);
  }

  @Test
  void aMinimumNeedsAGangAndARoleAloneNeedsNothing() {
    rig.add(
        pod("a", cpus(1)).label(Keys.ROLE, "a"),
        pod("b", cpus(1)).label(Keys.ROLE, "b").annotation(Keys.ROLE_MIN_PODS, "1"));

    assertThat(rig.nodeOf("a")).isEqualTo("n");
    assertThat(rig.refusalOf("b").detail()).endsWith("so it needs berth.dev/min-pods");
  }

  @Test
  void aTrainingJobThatCanDoWithFewerPodsKeepsItsParameterServers() {
    declare(
        "TFJob",
        null,
        "tfReplicaSpecs: {PS: {replicas: 2}, Worker: {replicas: 6}}, runPolicy: {schedulingPolicy: {minAvailable: 5}}");
    rig.addEach(6, i -> tf("worker", i).aged(9));
    assertThat(rig.nodesOf("")).isEmpty();

    assertThat(rig.addEach(2, i -> tf("ps", i)).nodesOf("ps")).hasSize(2);
  }

  @Test
  void aLauncherThatWaitsForItsWorkersIsNoRoleOfTheirGang() {
    String spec =
        "launcherCreationPolicy: WaitForWorkersReady, mpiReplicaSpecs: {Launcher: {}, Worker: {replicas: 3}}, runPolicy: {schedulingPolicy: {minAvailable: 2}}";

    assertThat(
            FrameworksTest.kind("MPIJob")
                .translate(FrameworksTest.object(null, spec))
                .terms()
                .roles())
        .isEmpty();
  }

  @Test
  void eachOfRaysGroupsHasItsMinReplicas() {
    declare(
        Frameworks.RAY,
        "labels: {ray.io/gang-scheduling-enabled: 'true'}",
        "workerGroupSpecs: [{groupName: cpu, minReplicas: 2}, {groupName: gpu, minReplicas: 1, numOfHosts: 2}]");
    rig.addEach(6, i -> ray("cpu", i)).addEach(2, i -> ray("gpu", i));
    assertThat(rig.refusalOf("cpu0").detail()).endsWith("role headgroup has 0 of 1");

    assertThat(rig.add(ray("headgroup", 0)).nodesOf("gpu")).hasSize(2);
    assertThat(rig.nodesOf("cpu")).hasSize(2);
  }

  @Test
  void yuniKornsTaskGroupsAreTheRolesOfAGangOfTheirSize() {
    String groups = "[{\"name\": \"a\", \"minMember\": 3}, {\"name\": \"b\", \"minMember\": 2}]";
    rig.addEach(6, i -> yuniKorn("a", i, groups)).addEach(2, i -> yuniKorn("b", i, groups));

    assertThat(rig.nodesOf("a")).hasSize(3);
    assertThat(rig.nodesOf("b")).hasSize(2);
  }

  private static PodFacts member(String role, int index, int size, String least) {
    return pod(role + index, cpus(1))
        .gang("w", size)
        .label(Keys.ROLE, role)
        .annotation(Keys.ROLE_MIN_PODS, least);
  }

  private static PodFacts volcano(String task, int index) {
    return annotated(
        task + index, Map.of("scheduling.k8s.io/group-name", "x", "volcano.sh/task-spec", task));
  }

  private static PodFacts yuniKorn(String group, int index, String groups) {
    return annotated(
            group + index,
            Map.of(Frameworks.YUNIKORN_TASK_GROUP, group, Frameworks.YUNIKORN_SIZE, groups))
        .label("applicationId", "x")
        .annotation(Keys.MIN_PODS, "5");
  }

  private static PodFacts annotated(String name, Map<String, String> annotations) {
    Map<String, String> kept = new HashMap<>();
    FrameworkAnnotations.copy(annotations, kept);
    PodFacts pod = pod(name, cpus(1));
    kept.forEach(pod::annotation);
    return pod;
  }

  private static PodFacts tf(String type, int index) {
    return pod(type + index, cpus(1))
        .label(KUBEFLOW + "operator-name", "tfjob-controller")
        .label(KUBEFLOW + "job-name", "x")
        .label(KUBEFLOW + "replica-type", type);
  }

  private static PodFacts ray(String group, int index) {
    return pod(group + index, cpus(1)).label("ray.io/cluster", "x").label("ray.io/group", group);
  }

  private void declare(String kind, String metadata, String spec) {
    rig.planner.putController(
        FrameworksTest.kind(kind).translate(FrameworksTest.object(metadata, spec)));
  }
}
