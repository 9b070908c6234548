package dev.berth.core.explain;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static dev.berth.core.explain.Trees.all;
import static dev.berth.core.explain.Trees.figures;
import static dev.berth.core.explain.Trees.groups;
import static dev.berth.core.explain.Trees.step;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Step.Kind;
import dev.berth.core.decision.Why;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitGroundsTest {
  private static final String HOSTNAME = "kubernetes.io/hostname";

  private final PlannerRig rig = new PlannerRig();

  private Why why(String pod, Reason expected) {
    Why why = rig.planner.why("team", pod);
    assertThat(rig.faults).isEmpty();
    assertThat(why.state()).isEqualTo(Why.State.WAITING);
    assertThat(why.reason()).isEqualTo(expected);
    return why;
  }

  private static Resources gibibytes(long count) {
    return Resources.of(Resources.MEMORY, count << 30);
  }

  @Test
  void everyShortResourceIsNamedWithWhatTheClosestNodeHas() {
    Resources whole = cpus(4).plus(gibibytes(8));
    rig.nodes(
        node("a", "r", whole),
        node("b", "r", whole),
        node("c", "r", whole),
        node("tiny", "r", cpus(1).plus(gibibytes(8))));
    rig.add(
        pod("1", cpus(4)).on("a"),
        pod("2", cpus(3)).on("b"),
        pod("3", cpus(4).plus(gibibytes(7))).on("c"),
        pod("p", cpus(2).plus(gibibytes(2))).aged(-1));

    Why why = why("p", Reason.NO_ROOM);

    assertThat(groups(why, Kind.NODES))
        .containsExactly(
            "2 too little cpu free",
            "1 too little cpu and memory free",
            "1 too little cpu even when empty");
    assertThat(all(why, Kind.NODES).get(0).nodes()).containsExactly("b", "a");
    assertThat(figures(all(why, Kind.NODES).get(0)))
        .containsExactly("required cpu=2", "available cpu=1");
    assertThat(figures(all(why, Kind.NODES).get(1)))
        .containsExactly(
            "required cpu=2", "available cpu=0", "required memory=2Gi", "available memory=1Gi");
    assertThat(why.remedy()).startsWith("It fits once cpu=1 more is free on node b.");
  }

  @Test
  void whyHasTheFiguresOfNowAndTheRecordThoseOfThen() {
    rig.nodes(node("n", "r", cpus(4)));
    rig.add(pod("1", cpus(3)).on("n"), pod("2", cpus(1)).on("n"), pod("p", cpus(2)));
    rig.planner.removePod(pod("2", cpus(1)).info().ref());
    rig.plan();

    Why why = why("p", Reason.NO_ROOM);

    assertThat(why.summary()).contains("the closest, n, has cpu=1");
    assertThat(why.decisions())
        .singleElement()
        .extracting(Decision::summary)
        .asString()
        .contains("the closest, n, has cpu=0");
  }

  @Test
  void aResourceThatNoNodeOffersIsNotToBeAskedForAtZero() {
    rig.nodes(node("plain", "r", cpus(4))).add(pod("p", gpus(1)));

    assertThat(why("p", Reason.TOO_BIG).remedy()).startsWith("Do without nvidia.com/gpu, or add");
  }

  @Test
  void aPodTooBigIsToldTheLargestNode() {
    rig.nodes(node("small", "r", gpus(4)), node("large", "r", gpus(8))).add(pod("p", gpus(16)));

    assertThat(why("p", Reason.TOO_BIG).remedy())
        .isEqualTo(
            "Ask for at most nvidia.com/gpu=8 in a pod, or add a node that offers nvidia.com/gpu=16.");
  }

  @Test
  void nodesAreGroupedByTheSelectorTaintOrListThatRulesThemOut() {
    NodeInfo ssd = node("tainted", "r", cpus(4), "disk", "ssd");
    Taint taint = new Taint("dedicated", "db", Taint.Effect.NO_SCHEDULE);
    rig.nodes(
        node("a", "r", cpus(4)),
        node("b", "r", cpus(4), "disk", "hdd"),
        node("listed", "r", cpus(4), "disk", "ssd"),
        new NodeInfo("tainted", ssd.labels(), List.of(taint), ssd.allocatable(), true),
        new NodeInfo("cordoned", ssd.labels(), List.of(), ssd.allocatable(), false));
    rig.add(pod("p", cpus(1)).selecting("disk", "ssd").annotation(Keys.EXCLUDED, "listed"));

    assertThat(groups(why("p", Reason.NO_MATCHING_NODE), Kind.NODES))
        .containsExactlyInAnyOrder(
            "2 no match for the node selector or affinity disk=ssd",
            "1 listed in berth.dev/excluded",
            "1 untolerated taint dedicated=db:NoSchedule",
            "1 cordoned or not ready");
    assertThat(rig.refusalOf("p").detail()).contains("disk=ssd (2 of 5 nodes)");
  }

  @Test
  void aTaintForEachNodeStillGivesAShortTree() {
    for (int i = 0; i < 100; i++) {
      Taint taint = new Taint("owner", "team-" + i, Taint.Effect.NO_SCHEDULE);
      rig.planner.putNode(new NodeInfo("n" + i, Map.of(), List.of(taint), cpus(4), true));
    }
    rig.add(pod("p", cpus(1)));

    assertThat(groups(why("p", Reason.NO_MATCHING_NODE), Kind.NODES))
        .hasSize(9)
        .endsWith("92 other causes");
  }

  @Test
  void theConstraintOnOtherPodsIsNamed() {
    rig.nodes(node("n", "r", cpus(8)));
    rig.add(
        pod("db", cpus(1)).label("app", "db").hostPort(80).on("n"),
        pod("port", cpus(1)).hostPort(80),
        pod("away", cpus(1)).awayFrom("db", HOSTNAME),
        pod("near", cpus(1)).near("cache", HOSTNAME));

    assertThat(why("port", Reason.POD_CONSTRAINTS).summary()).contains("host port 80/TCP in use");
    assertThat(why("away", Reason.POD_CONSTRAINTS).summary())
        .contains("anti-affinity over " + HOSTNAME);
    assertThat(why("near", Reason.POD_CONSTRAINTS).remedy())
        .contains("{app=cache} over " + HOSTNAME);
  }

  @Test
  void theExtraPodsOfAGangThatRunsAreToldTheMaximumAndNotTheGang() {
    rig.planner.putQueue(queue("team", cpus(4), cpus(7)));
    rig.nodes(node("n", "r", cpus(100)));
    rig.addEach(
        96,
        i -> {
          Facts.PodFacts executor = pod("exec-" + i, cpus(1)).gang("spark", 1).aged(100 - i);
          return i < 7 ? executor.on("n") : executor;
        });

    Why why = why("exec-95", Reason.AT_MAXIMUM);

    assertThat(figures(step(why, Kind.LIMIT, "team")))
        .containsExactly("maximum cpu=7", "usage cpu=7", "required cpu=1", "available cpu=0");
    assertThat(why.remedy())
        .isEqualTo(
            "Raise the max of queue team to at least cpu=8, or wait until its pods give back cpu=1.");
    assertThat(groups(why, Kind.AHEAD)).containsExactly("88 88 waiting units rank ahead of it");
    assertThat(all(why, Kind.AHEAD).get(0).children())
        .extracting(Step::name)
        .startsWith("exec-7", "exec-8");
    assertThat(why.tree().state()).isEqualTo(Step.State.REJECTED);
  }

  @Test
  void aPodAboveTheMaximumIsToldBothWaysOut() {
    rig.planner.putQueue(queue("team", Resources.NONE, cpus(2)));
    rig.nodes(node("n", "r", cpus(8))).add(pod("p", cpus(3)));

    assertThat(why("p", Reason.ABOVE_MAXIMUM).remedy())
        .isEqualTo("Raise the max of queue team to at least cpu=3, or ask for cpu=1 less.");
  }

  @Test
  void anIncompleteGangCountsItsMissingMembers() {
    rig.nodes(node("n", "r", cpus(8))).addEach(2, i -> pod("g-" + i, cpus(1)).gang("g", 5));

    Why why = why("g-0", Reason.GANG_INCOMPLETE);

    assertThat(figures(step(why, Kind.GANG, "g")))
        .containsExactly("required=5", "present=2", "missing=3");
    assertThat(why.remedy()).startsWith("Create 3 more pods of workload g");
  }

  @Test
  void theMemberThatHoldsUpAGangIsNamed() {
    rig.nodes(node("n", "r", cpus(8)));
    rig.add(
        pod("good", cpus(1)).gang("g", 2),
        pod("bad", cpus(1)).gang("g", 2).label(Keys.QUEUE, "typo"));

    assertThat(why("good", Reason.GANG_INCOMPLETE).remedy())
        .startsWith("Correct pod bad: its queue does not exist");
    assertThat(why("bad", Reason.UNKNOWN_QUEUE).summary()).contains("\"typo\"");
  }

  @Test
  void aGangIsToldHowManyOfItsPodsOneRackTakes() {
    rig.nodes(node("a", "r1", cpus(4)), node("b", "r2", cpus(4)));
    rig.add(pod("1", cpus(1)).on("a"), pod("2", cpus(2)).on("b"));
    rig.addEach(4, i -> pod("g-" + i, cpus(1)).gang("g", 4).annotation(Keys.WITHIN, "rack"));
    rig.addEach(5, i -> pod("h-" + i, cpus(1)).gang("h", 5).annotation(Keys.WITHIN, "rack"));

    assertThat(why("g-0", Reason.NO_ROOM).summary())
        .contains("at most 3 of its 4 pods in one rack");
    assertThat(why("h-0", Reason.TOO_BIG).summary())
        .contains("at most 4 of its 5 pods in one rack");
  }

  @Test
  void aPodBeyondItsGangIsSentToTheGang() {
    rig.nodes(node("n", "r", cpus(4))).add(pod("1", cpus(3)).on("n"));
    rig.addEach(3, i -> pod("g-" + i, cpus(1)).gang("g", 2));

    Why why = why("g-2", Reason.GANG_FIRST);

    assertThat(step(why, Kind.GANG, "g").diagnostic()).isEqualTo(Reason.NO_ROOM.summary());
    assertThat(why.remedy()).contains("pod g-0");
  }

  @Test
  void itSaysWhatProtectsEachRunningPodAndWhichGuaranteeWouldDo() {
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.planner.putQueue(queue("other", cpus(2), Resources.NONE));
    rig.nodes(node("n", "r", cpus(4)));
    rig.addEach(3, i -> pod("other-" + i, cpus(1)).in("other").on("n"));
    rig.add(pod("own", cpus(1)).on("n"), pod("p", cpus(2)).priority(100));

    Why why = why("p", Reason.NO_ROOM);

    assertThat(all(why, Kind.PODS))
        .extracting(step -> step.count() + " " + step.name())
        .containsExactly("1 RanksAhead", "1 OwnEntitled", "2 Entitled");
    assertThat(figures(step(why, Kind.QUEUE, "other")))
        .containsExactly("usage cpu=3", "guarantee cpu=2");
    assertThat(why.remedy())
        .contains("A guarantee of cpu=3 for queue team")
        .contains("never evicts its own queue's entitled units");

    rig.planner.putQueue(queue("team", cpus(3), Resources.NONE));
    assertThat(rig.after(Duration.ofSeconds(1)).victims()).isNotEmpty();
  }

  @Test
  void aBudgetOfAnotherNamespaceIsNamedOnlyByItsOwnStep() {
    rig.planner.putQueue(queue("team", cpus(4), Resources.NONE));
    rig.planner.putBudget(
        new BudgetInfo("secret", "secret-pdb", LabelSelector.EVERYTHING, 1, Set.of(), false));
    rig.nodes(node("n", "r", cpus(4)));
    rig.addEach(2, i -> pod("secret-" + i, cpus(2)).in("secret").on("n")).add(pod("p", cpus(4)));

    Why why = why("p", Reason.BUDGET);

    Step budget = step(why, Kind.BUDGET, "secret-pdb");
    assertThat(budget.namespace()).isEqualTo("secret");
    assertThat(figures(budget)).containsExactly("required=2", "available=1");
    assertThat(why.summary()).contains("it needs 2 disruptions, and the budget allows 1");
    assertThat(why.summary() + why.remedy() + why.decisions().get(0).summary())
        .doesNotContain("secret");
  }

  @Test
  void minRuntimeSaysUntilWhen() {
    rig.nodes(node("n", "r", cpus(4)));
    rig.planner.putPod(
        pod("young", cpus(4))
            .info()
            .withStatus(
                new PodStatus(PodStatus.Phase.RUNNING, "n", null, false, true, START, null, null)));
    rig.add(pod("p", cpus(4)).priority(10)).after(Duration.ofSeconds(60));

    Why why = why("p", Reason.MIN_RUNTIME);

    assertThat(why.summary()).contains("240s of 300s to go");
    assertThat(why.remedy()).startsWith("Wait until 2030-01-01T00:05:00Z");
  }

  @Test
  void likePodsShareOneSurvey() {
    rig.nodes(node("n", "r", cpus(4)))
        .add(pod("1", cpus(4)).on("n"))
        .addEach(50, i -> pod("p-" + i, cpus(1)));

    assertThat(rig.decisions)
        .hasSize(50)
        .allSatisfy(each -> assertThat(each.grounds()).isSameAs(rig.decisions.get(0).grounds()));
  }

  @Test
  void aStormOfUnlikePodsIsRecordedBrieflyAndWhyStillSaysAll() {
    rig.nodes(
        IntStream.range(0, 1000)
            .mapToObj(i -> node("n" + i, "r", cpus(1)))
            .toArray(NodeInfo[]::new));
    rig.addEach(150, i -> pod("p-" + i, cpus(2 + i)));

    Why why = why("p-149", Reason.TOO_BIG);

    assertThat(why.decisions().get(0).grounds().steps())
        .extracting(Step::name)
        .containsExactly("NotSurveyed");
    assertThat(groups(why, Kind.NODES)).containsExactly("1000 too little cpu even when empty");

    rig.after(Duration.ofSeconds(1)).add(pod("later", cpus(500)));
    assertThat(why("later", Reason.TOO_BIG).decisions().get(0).grounds().steps())
        .extracting(Step::name)
        .containsExactly("TooSmall");
  }
}
