package dev.berth.core.remedy;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Why;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.plan.Copying;
import dev.berth.core.queue.spec.InvalidQueue;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueSpec;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemedySearchTest {
  private final PlannerRig rig = new PlannerRig();

  private Why why() {
    return rig.planner.why("team", "p");
  }

  private Advice advice() {
    Advice advice =
        Remedies.of(rig.planner, why().waitingPod()).orElseThrow().adviceOr(why().remedy());
    assertThat(rig.faults).isEmpty();
    return advice;
  }

  private static NodeInfo with(NodeInfo node, boolean schedulable, Taint... taints) {
    return new NodeInfo(
        node.name(), node.labels(), List.of(taints), node.allocatable(), schedulable);
  }

  @Test
  void aPodWhoseOnlyLargeNodeIsTaintedIsToldTheToleration() {
    rig.nodes(
        node("cpu", "r", cpus(8)),
        with(node("gpu", "r", gpus(8)), true, new Taint(GPU, "", Taint.Effect.NO_SCHEDULE)));
    rig.add(pod("p", gpus(1)));

    assertThat(why().cause())
        .isEqualTo(
            "Every node that has nvidia.com/gpu=1 is ruled out: untolerated taint"
                + " nvidia.com/gpu:NoSchedule.");
    assertThat(why().remedy()).contains("untolerated taint");
    assertThat(advice().text())
        .isEqualTo("Add a toleration for the taint nvidia.com/gpu:NoSchedule.");
  }

  @Test
  void aPodThatDeclaresMoreThanItsQueueAllowsIsToldTheLimit() {
    QueueSpec team = Facts.queue("team", cpus(1), cpus(8));
    QueueLimits limits = QueueLimits.NONE.withMaxRuntime(Duration.ofDays(1));
    rig.planner.putQueue(team.with(team.options().with(limits, null)));
    rig.nodes(node("n", "r", cpus(8)))
        .add(pod("p", cpus(1)).annotation(Keys.EXPECTED_RUNTIME, "2d"));

    assertThat(advice().commands())
        .containsExactly(
            "kubectl annotate pod -n team p --overwrite berth.dev/expected-runtime=1d");
  }

  @Test
  void soTooForACordon() {
    rig.nodes(node("cpu", "r", cpus(8)), with(node("gpu", "r", gpus(8)), false))
        .add(pod("p", gpus(1)));

    assertThat(advice())
        .isEqualTo(new Advice("Uncordon node gpu.", List.of("kubectl uncordon gpu"), true));
  }

  @Test
  void aPartitionTakesALabelAndAccess() {
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.planner.putPartition(
        new PartitionSpec(
            "a100", START, LabelSelector.of("pool", "a100"), PartitionSpec.Mode.EXCLUSIVE));
    rig.nodes(node("cpu", "r", cpus(8)), node("gpu", "r", gpus(8), "pool", "a100"))
        .add(pod("p", gpus(1)));

    assertThat(advice().text())
        .isEqualTo(
            "No single change would do. Do these in order: (1) set the label"
                + " berth.dev/partition=a100; (2) add a100 to the partitions of queue team.");
  }

  @Test
  void aMaximumMustCoverWhatIsInUse() {
    rig.planner.putQueue(queue("team", Resources.NONE, gpus(2)));
    rig.nodes(node("n", "r", gpus(16))).add(pod("old", gpus(2)).on("n"), pod("p", gpus(4)));

    assertThat(why().remedy()).contains("nvidia.com/gpu=6");
    assertThat(advice().text()).isEqualTo("Raise the max of queue team to nvidia.com/gpu=6.");
    assertThat(advice().commands())
        .containsExactly(
            "kubectl patch queue.berth.dev team --type merge -p"
                + " '{\"spec\":{\"max\":{\"nvidia.com/gpu\":\"6\"}}}'");
  }

  @Test
  void andThePodsAheadAndAParentsMaximumToo() {
    rig.planner.putQueue(queue("org", Resources.NONE, gpus(4)));
    rig.planner.putQueue(queue("team", Resources.NONE, gpus(2)).with(new Position("org", 0)));
    rig.nodes(node("n", "r", gpus(16)));
    rig.add(pod("old", gpus(2)).on("n"), pod("ahead", gpus(2)).aged(60), pod("p", gpus(2)));

    assertThat(advice().text())
        .startsWith(
            "No single change would do. Do these in order: (1) raise the max of queue team to"
                + " nvidia.com/gpu=6, as other pods wait too; (2) raise the max of queue org to"
                + " nvidia.com/gpu=6, as other pods wait too.");
  }

  @Test
  void noGuaranteeIsOfferedThatWouldNotMakeRoom() {
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.planner.putQueue(queue("other", gpus(8), Resources.NONE));
    rig.nodes(node("a", "r", gpus(8)), node("b", "r", gpus(8)));
    rig.add(
        pod("1", gpus(4)).in("other").on("a").aged(9),
        pod("2", gpus(4)).in("other").on("b").aged(9),
        pod("3", gpus(1)).in("other").on("b"),
        pod("p", gpus(8)));

    assertThat(why().cause())
        .isEqualTo(
            "Waiting for nvidia.com/gpu=8 on one node. The closest is a, with nvidia.com/gpu=4"
                + " free.");
    assertThat(advice().text())
        .isEqualTo("Add 1 node like a. It may also start as running pods end.");
  }

  @Test
  void aGuaranteeIsOfferedWhereItWould() {
    rig.planner.putQueue(queue("team", gpus(1), Resources.NONE));
    rig.nodes(node("n", "r", gpus(8)))
        .add(pod("1", gpus(8)).in("other").on("n"), pod("p", gpus(8)).neverEvicts());
    assertThat(advice().text()).doesNotStartWith("Raise the guarantee");

    rig.planner.putQueue(queue("other", gpus(4), Resources.NONE));
    rig.add(pod("p", gpus(4)), pod("1", gpus(5)).in("other").on("n")).after(Duration.ofSeconds(2));
    assertThat(advice().text())
        .startsWith("Raise the guarantee of queue team to nvidia.com/gpu=4. Or add 1 node like n.");
  }

  @Test
  void aGangIsToldWhichRack() {
    rig.nodes(
        node("a1", "r1", gpus(8)),
        node("a2", "r1", gpus(8)),
        node("b1", "r2", gpus(8)),
        node("b2", "r2", gpus(8)));
    rig.add(pod("1", gpus(8)).on("a1"), pod("2", gpus(8)).on("a2"), pod("3", gpus(8)).on("b1"));
    rig.add(
        Stream.of("p", "q")
            .map(name -> pod(name, gpus(8)).gang("g", 2).annotation(Keys.WITHIN, "rack"))
            .toArray(Facts.PodFacts[]::new));

    assertThat(advice().text()).startsWith("Add 1 node like b1, in rack r2.");
  }

  @Test
  void soItIsIfBothRacksAreFull() {
    rig.nodes(
        node("a", "r1", gpus(8)),
        node("a2", "r1", gpus(8)),
        node("b", "r2", gpus(8)),
        node("b2", "r2", gpus(8)));
    Stream.of("a", "a2", "b", "b2").forEach(node -> rig.add(pod("on-" + node, gpus(8)).on(node)));
    rig.add(
        pod("p", gpus(8)).gang("g", 2).annotation(Keys.WITHIN, "rack"),
        pod("q", gpus(8)).gang("g", 2).annotation(Keys.WITHIN, "rack"));

    assertThat(advice().text()).startsWith("Add 2 nodes like a, in rack r1.");
  }

  @Test
  void anUnknownQueueIsCreatedWithItsSubmitter() {
    rig.nodes(node("n", "r", cpus(8))).add(pod("p", cpus(1)).label(Keys.QUEUE, "research"));

    assertThat(advice().text())
        .isEqualTo(
            "Remove the label berth.dev/queue, to use its namespace's queue. Or create the Queue"
                + " research, with namespace team among its submitters.");
    assertThat(advice().commands()).singleElement().asString().startsWith("kubectl label");
    assertThat(advice().otherCommands())
        .singleElement()
        .asString()
        .contains("research", "submitters");
    assertThat(why().tree().state())
        .as("the queue that it did not ask for")
        .isEqualTo(Step.State.INFO);
  }

  @Test
  void aMisspeltQueueIsCorrected() {
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.nodes(node("n", "r", cpus(8))).add(pod("p", cpus(1)).label(Keys.QUEUE, "taem"));

    assertThat(advice().commands())
        .containsExactly("kubectl label pod -n team p --overwrite berth.dev/queue=team");
  }

  @Test
  void aParentsLeafIsNamedOnlyWithTheAccessThatItTakes() {
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.planner.putQueue(
        queue("leaf", Resources.NONE, Resources.NONE).with(new Position("team", 0)));
    rig.nodes(node("n", "r", cpus(8))).add(pod("p", cpus(1)));

    assertThat(advice().text())
        .isEqualTo(
            "No single change would do. Do these in order: (1) set the label berth.dev/queue=leaf;"
                + " (2) add namespace team to the submitters of queue leaf.");
  }

  @Test
  void anInvalidQueueIsCorrectedAndNotCreated() {
    rig.planner.setInvalidQueues(
        new InvalidQueues(
            List.of(
                new InvalidQueue(
                    "lab", "a slip", true, null, List.of("team"), Submitters.NOBODY, null))));
    rig.nodes(node("n", "r", cpus(8))).add(pod("p", cpus(1)));

    assertThat(advice())
        .isEqualTo(
            new Advice(
                "Correct the Queue lab.", List.of("kubectl edit queue.berth.dev lab"), true));
  }

  @Test
  void itSaysWhoseMinRuntime() {
    rig.planner.putQueue(
        queue("team", Resources.NONE, Resources.NONE)
            .with(new EvictionTimes.Overrides(Duration.ofMinutes(20), null, null)));
    rig.nodes(node("n", "r", cpus(4)));
    rig.planner.putPod(
        pod("young", cpus(4)).info().withStatus(PodStatus.running("n", START.minusSeconds(150))));
    rig.add(pod("p", cpus(4)).priority(10));

    assertThat(why().cause()).endsWith("by the minRuntime of queue team.");
    assertThat(advice().text())
        .startsWith(
            "Wait: it should start within 19m. To start it sooner, lower eviction.minRuntime of"
                + " queue team to 2m.");
  }

  @Test
  void aCappedPriorityIsNamed() {
    rig.planner.putQueue(queue("team", Resources.NONE, Resources.NONE));
    rig.nodes(node("n", "r", cpus(4)))
        .add(pod("old", cpus(4)).on("n").aged(9), pod("p", cpus(4)).annotation(Keys.PRIORITY, "7"));

    assertThat(why().cause())
        .endsWith("Its priority of 7 is capped at 0 by the maxPriority of queue team.");
    assertThat(advice().text()).startsWith("Raise maxPriority of queue team to 7.");
  }

  @Test
  void guaranteesAboveTheCapacityAreTheCause() {
    rig.planner.putQueue(queue("team", gpus(4), Resources.NONE));
    rig.planner.putQueue(queue("other", gpus(8), Resources.NONE));
    rig.nodes(node("n", "r", gpus(8)))
        .addEach(2, i -> pod("o" + i, gpus(4)).in("other").on("n"))
        .add(pod("p", gpus(4)));

    assertThat(why().cause())
        .isEqualTo(
            "Waiting inside its guarantee, because guarantees of nvidia.com/gpu add up to 12, but"
                + " the capacity is 8.");
    assertThat(advice().text())
        .startsWith(
            "Lower the guarantee of queue other to nvidia.com/gpu=4. Or add 1 node like n.");
  }

  @Test
  void aGangThatHasLostAPodIsToldOfItsRackAndOfTheRollback() {
    rig.nodes(node("a", "r1", gpus(4)), node("b", "r2", gpus(8)));
    Facts.PodFacts lost = pod("p", gpus(4)).gang("g", 2).annotation(Keys.WITHIN, "rack");
    rig.add(pod("q", gpus(4)).gang("g", 2).annotation(Keys.WITHIN, "rack").on("a"), lost);

    assertThat(why().cause())
        .startsWith(
            "Its gang lacks 1 pod, for which there is no room in rack r1. After gangTimeout (5m)");
  }

  @Test
  void aTaintThatWasForgottenAfterAnOutageIsRemoved() {
    Taint forgotten =
        new Taint("node.kubernetes.io/out-of-service", "nodeshutdown", Taint.Effect.NO_EXECUTE);
    rig.nodes(with(node("n", "r", cpus(4)), true, forgotten)).add(pod("p", cpus(1)));

    assertThat(advice().commands())
        .containsExactly("kubectl taint node n node.kubernetes.io/out-of-service-");
  }

  @Test
  void aSelectorThatNoNodeMatchesIsNamedOnce() {
    rig.nodes(node("open", "r", cpus(4)), with(node("cordoned", "r", cpus(4)), false));
    rig.add(pod("p", cpus(1)).selecting("type", "a100"));

    assertThat(advice().text())
        .isEqualTo(
            "Submit it again without the node selector or affinity {type=a100}. Or add 1 node with"
                + " cpu=1 free, matching {type=a100}.");
  }

  @Test
  void aCommandForAControllersPodsRecallsItsTemplate() {
    rig.nodes(node("n", "r", cpus(8)))
        .add(pod("p", cpus(1)).ownedBy("Job", "train").label(Keys.QUEUE, "none"));

    assertThat(advice().text()).contains("its namespace's queue. Change the pod template too. Or ");
  }

  @Test
  void aRunningPodIsToldThatItsNodeIsNotReady() {
    NodeInfo node = node("n", "r", cpus(4));
    rig.nodes(
        new NodeInfo(
            "n", node.labels(), List.of(), node.allocatable(), START, false, false, node.marks()));

    assertThat(rig.add(pod("p", cpus(1)).on("n")).planner.why("team", "p").cause())
        .endsWith("But that node is not ready.");
  }

  /** An extra gets no room until its gang runs, and by then a replacement may have taken node m. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRemedyThatRestsOnARaceWithAVictimsReplacementIsNotOffered(boolean replaced) {
    Facts.PodFacts victim = pod("victim", cpus(2)).in("guest").on("n");
    rig.planner.putQueue(queue("team", cpus(4), Resources.NONE));
    rig.nodes(with(node("n", "r", cpus(2), "pool", "x"), false), node("m", "r", cpus(2)));
    rig.add(
        replaced ? victim.ownedBy("ReplicaSet", "web") : victim,
        pod("member", cpus(2)).gang("g", 1).aged(9).selecting("pool", "x"),
        pod("p", cpus(2)).gang("g", 1));

    assertThat(
            advice().text().contains("Uncordon node n")
                || advice().text().contains("Or uncordon node n"))
        .as(advice().text())
        .isEqualTo(!replaced);
  }

  @Test
  void whereNothingWorksItSaysSo() {
    rig.nodes(node("n", "r", cpus(4)));
    rig.add(pod("p", cpus(1)).gang("g", 2), pod("q", cpus(1)).gang("g", 3));

    assertThat(advice().checked()).isFalse();
    assertThat(advice().text())
        .startsWith("No change that Berth tried would start it. Give every pod");
  }

  @Test
  void aSearchThatIsOutOfTimeClaimsNothing() {
    rig.nodes(node("n", "r", cpus(4))).add(pod("p", cpus(8)));

    assertThat(
            RemedySearch.find(
                Copying.atOnce(rig.planner, 1).orElseThrow(), why().waitingPod(), () -> true))
        .isEmpty();
  }
}
