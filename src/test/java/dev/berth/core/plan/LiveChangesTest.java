package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.queue.spec.UserLimits;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LiveChangesTest {
  private static final Duration REVIEW = Duration.ofSeconds(2);

  private final PlannerRig rig = cluster();

  @Test
  void aStoppedParentLetsStartedWorkloadsFinishAndStartsNoOther() {
    rig.add(job("j1").on("n"), pod("big", cpus(8)).in("a"));
    rig.planner.putQueue(queue("top", null, 100).with(QueueState.STOPPED));
    rig.add(job("j2"), pod("new", cpus(1)).in("a")).after(REVIEW);

    assertThat(rig.nodeOf("j2")).isEqualTo("n");
    assertThat(rig.refusalOf("new").detail()).isEqualTo("queue top is stopped");
    assertThat(rig.refusalOf("big").reason()).isEqualTo(Reason.QUEUE_STOPPED);

    rig.planner.putQueue(queue("top", null, 100));
    assertThat(rig.after(REVIEW).nodeOf("new")).isEqualTo("n");
  }

  @Test
  void stoppingTakesBackTheRoomHeldForAWorkloadThatHasNotStarted() {
    rig.add(pod("borrower", cpus(8)).on("n"), job("j1")).after(REVIEW);
    assertThat(rig.nodesOf("j1")).containsExactly("n");

    rig.planner.putQueue(queue("top", null, 100).with(QueueState.STOPPED));

    assertThat(rig.after(REVIEW).nodesOf("j1")).isEmpty();
    assertThat(rig.refusalOf("j1").reason()).isEqualTo(Reason.QUEUE_STOPPED);
  }

  @Test
  void aWorkloadWhoseLastRunningPodIsGoneCountsAsNew() {
    rig.planner.putQueue(queue("top", null, 100).with(QueueState.STOPPED));
    rig.add(job("j1").on("n"), pod("other", cpus(6)).in("a").on("n"), job("j2"));
    assertThat(rig.refusalOf("j2").reason()).isEqualTo(Reason.NO_ROOM);

    rig.planner.removePod(job("j1").info().ref());

    assertThat(rig.after(REVIEW).refusalOf("j2").reason()).isEqualTo(Reason.QUEUE_STOPPED);
  }

  @Test
  void aRunningGangMovesAlthoughTheCommonParentIsAtItsMaximum() {
    rig.planner.putQueue(queue("top", null, 4));
    rig.add(job("j1").gang("job", 2).on("n"), job("j2").gang("job", 2).on("n"));

    rig.add(moved("j2", "b").gang("job", 2)).add(moved("j1", "b").gang("job", 2));

    assertThat(boundPods(rig)).isEqualTo(Map.of("top", 2, "b", 2));
    assertThat(rig.victims()).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "small | queue small may use 3 cpu, and this asks for 4",
        "typo | its queue does not exist",
        "closed | may not submit",
        "stopped | queue stopped is stopped",
        "top | only a leaf holds pods"
      })
  void aRefusedMoveLeavesTheWholeWorkloadWhereItWasAlsoAfterARestart(String to, String cause) {
    rig.add(moved("j1", "b"), moved("j2", "b"));

    rig.add(moved("j1", to), moved("j2", to));

    assertThat(boundPods(rig)).isEqualTo(Map.of("top", 2, "b", 2));
    assertThat(warnings(Reason.MOVE_REFUSED))
        .hasSize(2)
        .allSatisfy(it -> assertThat(it).startsWith("It stays in queue b: ").contains(cause));
    assertThat(rig.actions)
        .contains(new Action.Note(job("j1").info().ref(), Keys.REFUSED_MOVE, "b>" + to));
    PlannerRig restarted = cluster().add(moved("j1", to).annotation(Keys.REFUSED_MOVE, "b>" + to));
    assertThat(boundPods(restarted)).isEqualTo(Map.of("top", 1, "b", 1));
  }

  @Test
  void anotherSchedulersQueueNameIsCheckedLikeAnyMove() {
    String kueue = "kueue.x-k8s.io/queue-name";
    rig.add(job("j1").on("n"), job("j2").on("n"), pod("p", cpus(1)).in("a").on("n"));

    rig.add(job("j1").on("n").label(kueue, "small"), job("j2").on("n").label(kueue, "small"));
    rig.add(pod("p", cpus(1)).in("a").on("n").label(kueue, "b"));

    assertThat(boundPods(rig)).isEqualTo(Map.of("top", 3, "a", 2, "b", 1));
    assertThat(rig.actions)
        .contains(new Action.Note(job("j1").info().ref(), Keys.REFUSED_MOVE, "a>"));
    var noted = job("j1").on("n").label(kueue, "small").annotation(Keys.REFUSED_MOVE, "a>");
    assertThat(boundPods(rig.add(noted))).doesNotContainKey("small");
    assertThat(boundPods(cluster().add(noted))).isEqualTo(Map.of("top", 1, "a", 1));
    assertThat(boundPods(cluster().add(noted).add(noted.label(kueue, "b"))))
        .isEqualTo(Map.of("top", 1, "b", 1));
  }

  @Test
  void aPodThatRunsInAnotherQueueDoesNotOpenAStoppedOne() {
    rig.add(job("j1").on("n"), job("j2").label(Keys.QUEUE, "stopped")).after(REVIEW);

    assertThat(rig.nodesOf("j2")).isEmpty();
    assertThat(rig.refusalOf("j2").reason()).isEqualTo(Reason.QUEUE_STOPPED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thereIsTimeToUndoDeletingAParentOrMakingOne(boolean deleted) {
    PlannerRig full = new PlannerRig().nodes(node("n", "r", cpus(8)));
    QueueSpec parent = Facts.queue("parent", cpus(8), Resources.NONE);
    full.planner.putQueue(parent);
    full.planner.putQueue(
        new QueueSpec(
                "team",
                Facts.START,
                List.of("team"),
                List.of(),
                Map.of(Resources.CPU, new Amount.Weight(BigDecimal.ONE)),
                Map.of(),
                null,
                EvictionTimes.Overrides.NONE)
            .with(new Position("parent", 0)));
    full.planner.putQueue(Facts.queue("other", cpus(8), Resources.NONE));
    full.add(pod("owned", cpus(8)).in("team").on("n"), pod("asker", cpus(8)).in("other"));

    if (deleted) {
      full.planner.removeQueue("parent");
    } else {
      full.planner.putQueue(queue("child", "team", 1));
    }

    assertThat(full.plan().actions)
        .singleElement()
        .isInstanceOfSatisfying(
            Action.Mark.class,
            it -> assertThat(it.mark().deadline()).isEqualTo(Facts.START.plusSeconds(30)));
    full.planner.putQueue(parent);
    full.planner.removeQueue("child");
    assertThat(full.after(Duration.ofMinutes(1)).victims()).isEmpty();
  }

  private void limit(String name, @Nullable String parent, int runningWorkloads) {
    QueueLimits limits = new QueueLimits(null, runningWorkloads, null, Map.of());
    rig.planner.putQueue(
        queue(name, parent, 100).with(new QueueOptions(null, null, null, null, limits, null)));
  }

  @Test
  void aMoveKeepsToTheLimitsOfTheQueuesThatItEnters() {
    rig.add(job("j1").on("n"), job("j2").on("n"));
    limit("top", null, 1);
    limit("b", "top", 0);
    rig.add(moved("j1", "b"));
    assertThat(warnings(Reason.MOVE_REFUSED))
        .singleElement()
        .asString()
        .contains("queue b may run 0 workloads");

    limit("b", "top", 1);
    rig.add(moved("j1", "b"), moved("j2", "b"));
    assertThat(boundPods(rig)).isEqualTo(Map.of("top", 2, "b", 2));
  }

  @ParameterizedTest(name = "{0} pods of 2 cpu, a gang: {1}, a limit of {2} cpu")
  @CsvSource({"3, false, 3, a", "3, false, 6, b", "1, false, 1, b", "3, true, 3, b"})
  void onlyAWorkloadOfOneUnitMayMovePastItsUsersLimit(
      int pods, boolean gang, int mostCpus, String charged) {
    UserLimits users = new UserLimits(UserLimits.By.NAMESPACE, 100, 1.0, Map.of(), null, null);
    rig.planner.putQueue(
        new QueueSpec(
                "b",
                Facts.START,
                List.of(),
                List.of("a"),
                Facts.amounts(cpus(mostCpus)),
                Map.of(),
                null,
                EvictionTimes.Overrides.NONE)
            .with(new Position("top", 0))
            .with(new QueueOptions(null, null, null, null, QueueLimits.NONE, users)));
    List<Facts.PodFacts> members =
        IntStream.range(0, pods)
            .mapToObj(index -> job("j" + index).on("n"))
            .map(pod -> gang ? pod.gang("job", pods) : pod)
            .toList();
    members.forEach(rig::add);

    members.forEach(pod -> rig.add(pod.label(Keys.QUEUE, "b")));

    assertThat(boundPods(rig)).isEqualTo(Map.of("top", pods, charged, pods));
    assertThat(warnings(Reason.MOVE_REFUSED)).hasSize(charged.equals("a") ? pods : 0);
  }

  @Test
  void aForgedNoteOpensNoQueue() {
    rig.add(moved("j1", "b").annotation(Keys.REFUSED_MOVE, "closed>b"));

    assertThat(boundPods(rig)).doesNotContainKey("closed");
  }

  @Test
  void podsOfAQueueThatIsGoneOrBecomesAParentKeepRunningInDefault() {
    rig.add(job("j1").on("n"), pod("p", cpus(1)).in("b").on("n"));

    rig.planner.removeQueue("a");
    rig.planner.putQueue(queue("child", "b", 1));

    assertThat(boundPods(rig.after(REVIEW))).isEqualTo(Map.of("default", 2));
    assertThat(rig.victims()).isEmpty();
    assertThat(warnings(Reason.QUEUE_LOST))
        .containsExactly(
            "Queue a is gone. The pod keeps running, and is charged to queue default",
            "Queue b has become a parent. The pod keeps running, and is charged to queue default");
  }

  @Test
  void aRunningPodWhoseLabelNamesADeletedQueueIsChargedToDefault() {
    rig.add(moved("j1", "b"));

    rig.planner.removeQueue("b");

    assertThat(boundPods(rig.plan())).isEqualTo(Map.of("default", 1));
  }

  @Test
  void aRunningPodThatLowersItsPriorityBecomesAVictim() {
    rig.add(pod("old", cpus(8)).on("n"), pod("new", cpus(8)).aged(-1));
    assertThat(rig.victims()).isEmpty();

    rig.add(pod("old", cpus(8)).on("n").annotation(Keys.PRIORITY, "-1"));

    assertThat(rig.after(Duration.ofMinutes(6)).victims()).containsExactly("old");
  }

  private List<String> warnings(Reason reason) {
    return rig.decisions.stream()
        .filter(it -> it.reason() == reason)
        .map(Decision::message)
        .toList();
  }

  private static Map<String, Integer> boundPods(PlannerRig rig) {
    return rig.planner.queueReports().stream()
        .filter(it -> it.boundPods() > 0)
        .collect(Collectors.toMap(QueueReport::name, QueueReport::boundPods));
  }

  private static Facts.PodFacts job(String name) {
    return pod(name, cpus(2)).in("a").workload("job");
  }

  private static Facts.PodFacts moved(String name, String queue) {
    return job(name).on("n").label(Keys.QUEUE, queue);
  }

  private static PlannerRig cluster() {
    PlannerRig rig = new PlannerRig();
    List.of(
            queue("top", null, 100),
            queue("a", "top", 100),
            queue("b", "top", 4),
            queue("small", null, 3),
            queue("stopped", null, 100).with(QueueState.STOPPED),
            Facts.queue("closed", Resources.NONE, Resources.NONE))
        .forEach(rig.planner::putQueue);
    return rig.nodes(node("n", "r", cpus(8)));
  }

  /** One that namespace {@code a} may submit to. */
  private static QueueSpec queue(String name, String parent, int maxCpus) {
    return new QueueSpec(
            name,
            Facts.START,
            List.of(name),
            List.of("a"),
            Map.of(),
            Facts.amounts(cpus(maxCpus)),
            null,
            EvictionTimes.Overrides.NONE)
        .with(new Position(parent, 0));
  }
}
