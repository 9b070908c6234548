package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.Action;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.verbs.NodeVictims;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerVerbsTest {
  private static final List<String> ALL = List.of("a1", "a2", "b1");

  private final PlannerRig rig =
      new PlannerRig()
          .nodes(node("a1", "a", cpus(4)), node("a2", "a", cpus(3)), node("b1", "b", cpus(2)));
  private final Planner planner = rig.planner;

  @Test
  void aLoosePodPassesWhereverItTouchesNoOtherHold() {
    rig.add(pod("other", cpus(2)).annotation(Keys.FAVORED_NODES, "b1"), pod("p", cpus(1)));

    assertThat(planner.filter(pod("p", cpus(1)).info(), ALL).passed()).containsExactly("a1", "a2");
  }

  @Test
  void aGangMemberPassesOnlyOnItsHeldNode() {
    rig.addEach(2, i -> pod("g" + i, cpus(1)).gang("g", 2));

    assertThat(planner.filter(pod("g0", cpus(1)).gang("g", 2).info(), ALL).passed())
        .containsExactly("a1");
  }

  @Test
  void aPodThatTheWatchHasNotShownIsPlannedAtOnce() {
    assertThat(planner.filter(pod("p", cpus(4)).info(), ALL).passed()).containsExactly("a1");
    assertThat(planner.filter(pod("q", cpus(4)).info(), ALL).passed()).isEmpty();
  }

  @Test
  void aPodThatOnlyAVerbHasShownEvictsNobodyAndSoonLosesItsRoom() {
    rig.add(pod("low", cpus(4)).on("a1"));
    planner.filter(pod("forged-small", cpus(3)).info(), ALL);
    planner.filter(pod("forged-big", cpus(4)).priority(100).info(), ALL);

    assertThat(rig.after(Duration.ofSeconds(2)).victims()).isEmpty();
    assertThat(rig.nodesOf("forged")).containsExactly("a2");
    assertThat(rig.after(Duration.ofSeconds(30)).nodesOf("forged")).isEmpty();
  }

  @Test
  void aLeftOverNominationIsClearedWhileTheEvictionIsOnlyAnnounced() {
    Facts.PodFacts asker = pod("asker", cpus(4)).priority(100).nominated("a1");

    rig.add(pod("low", cpus(4)).on("a1"), asker);

    assertThat(rig.nodesOf("asker")).containsExactly("a1");
    assertThat(rig.actions).contains(new Action.Nominate(asker.info().ref(), null, false));
  }

  @Test
  void aLateVerbDoesNotBringADeletedPodBack() {
    PodInfo pod = pod("p", cpus(1)).info();
    planner.putPod(pod);
    planner.removePod(pod.ref());

    assertThat(planner.filter(pod, ALL).passed()).isEmpty();
    assertThat(rig.plan().nodesOf("p")).isEmpty();
  }

  @Test
  void aSampleWithoutTheWorkloadsRackIsRefusedUntilTheNominationArrives() {
    List<String> sample = IntStream.range(0, 100).mapToObj(i -> "z" + i).toList();
    sample.forEach(name -> planner.putNode(node(name, "z", cpus(1))));
    Facts.PodFacts second = pod("second", cpus(1)).workload("w");
    rig.add(pod("first", cpus(1)).workload("w").on("a1"), second);

    assertThat(planner.filter(second.info(), sample).passed()).isEmpty();
    rig.after(Duration.ofMillis(100));
    assertThat(rig.actions).last().isEqualTo(new Action.Nominate(second.info().ref(), "a1", true));
    assertThat(planner.filter(second.nominated("a1").info(), List.of("a1")).passed())
        .containsExactly("a1");
  }

  @ParameterizedTest
  @CsvSource({"true, 99, 1", "true, 100, 0", "true, 2000, 0", "true, 2001, 1", "false, 100, 1"})
  void aPodIsNotNominatedWhereKubeSchedulerWillOfferItsNodeAnyway(
      boolean allNodes, int nodes, int nominations) {
    if (allNodes) {
      planner.expectAllNodes();
    }
    IntStream.range(ALL.size(), nodes).forEach(i -> planner.putNode(node("z" + i, "z", cpus(1))));

    rig.add(pod("p", cpus(4))).after(Duration.ofMinutes(1));

    assertThat(rig.actions.stream().distinct()).hasSize(nominations);
    assertThat(planner.filter(pod("p", cpus(4)).info(), List.of("a1")).passed())
        .containsExactly("a1");
  }

  @Test
  void aPodWhoseNodeWasNotOfferedAfterAllIsNominatedAndWoken() {
    planner.expectAllNodes();
    List<String> others = IntStream.range(0, 100).mapToObj(i -> "z" + i).toList();
    others.forEach(name -> planner.putNode(node(name, "z", cpus(1))));
    Facts.PodFacts member = pod("p", cpus(4)).gang("g", 1);
    rig.add(member);

    assertThat(planner.filter(member.info(), others).passed()).isEmpty();

    assertThat(rig.plan().actions)
        .containsExactly(new Action.Nominate(member.info().ref(), "a1", true));
  }

  @Test
  void ofASampleOnlyTheBestNodePassesUnlessThePodHasWishes() {
    List<String> sample = IntStream.range(0, 100).mapToObj(i -> "z" + i).toList();
    sample.forEach(name -> planner.putNode(node(name, "z", cpus(2))));
    Facts.PodFacts heldOutside = pod("outside", cpus(1));
    Facts.PodFacts wishful = pod("wishful", cpus(1)).preferring("disk", "ssd");
    Facts.PodFacts plain = pod("plain", cpus(1));
    rig.add(heldOutside, wishful, plain);

    assertThat(planner.filter(wishful.info(), sample).passed()).hasSizeGreaterThan(90);
    List<String> everyNode = Stream.concat(ALL.stream(), sample.stream()).toList();
    assertThat(planner.filter(plain.info(), everyNode).passed())
        .isEqualTo(rig.nodesOf("plain"))
        .hasSize(1);
    List<String> others =
        everyNode.stream().filter(name -> !rig.nodesOf("outside").contains(name)).toList();
    assertThat(planner.filter(heldOutside.info(), others).passed()).hasSize(1);
  }

  @Test
  void ofAllNodesAPodWithWishesIsPassedASampleThatRotates() {
    planner.expectAllNodes();
    List<String> all = IntStream.range(0, 1_000).mapToObj(i -> "z" + i).toList();
    all.forEach(name -> planner.putNode(node(name, "z", cpus(20))));
    List<Facts.PodFacts> wishful =
        IntStream.range(0, 3)
            .mapToObj(i -> pod("p" + i, cpus(5)).preferring("disk", "ssd"))
            .toList();
    rig.addEach(3, wishful::get);
    List<String> offered = Stream.concat(ALL.stream(), all.stream()).toList();

    List<List<String>> passed =
        wishful.stream().map(pod -> planner.filter(pod.info(), offered).passed()).toList();

    assertThat(passed).allSatisfy(nodes -> assertThat(nodes).hasSizeBetween(400, 425));
    assertThat(passed.stream().flatMap(List::stream)).containsAll(all);
  }

  @Test
  void aPodInKubeSchedulersBacklogIsNotWokenAgainAndAgain() {
    Facts.PodFacts pod = pod("p", cpus(1));
    planner.putPod(pod.info());
    planner.filter(pod.info(), List.of("unknown"));
    rig.plan().add(pod.nominated("a1"));

    assertThat(rig.after(Duration.ofSeconds(9)).actions).hasSize(1);
    assertThat(rig.after(Duration.ofSeconds(1)).actions).hasSize(2);
  }

  @Test
  void theBestOfferedNodeIsAloneOnTop() {
    rig.add(pod("p", cpus(1)));

    int[] scores =
        planner.prioritize(pod("p", cpus(1)).info(), List.of("b1", "unknown", "a2", "a1"));

    assertThat(scores).containsExactly(4, 0, 9, 10);
  }

  @Test
  void aPodWithWishesGetsNoNominationAndFlatScores() {
    Facts.PodFacts pod = pod("p", cpus(1)).preferring("berth.dev/rack", "b");
    rig.add(pod);

    assertThat(rig.actions).isEmpty();
    assertThat(planner.filter(pod.info(), ALL).passed()).containsExactlyInAnyOrderElementsOf(ALL);
    assertThat(planner.prioritize(pod.info(), ALL)).containsOnly(0);
  }

  @Test
  void aGangDoesNotStartWhereAPodInFlightMayStillLand() {
    Facts.PodFacts loose = pod("loose", cpus(1)).annotation(Keys.FAVORED_NODES, "b1");
    rig.add(loose);
    assertThat(planner.filter(loose.info(), ALL).passed()).hasSize(3);
    Facts.PodFacts member = pod("g", cpus(4)).gang("g", 1);

    rig.add(member);
    assertThat(planner.filter(member.info(), ALL).passed()).isEmpty();
    rig.add(loose.on("b1"));
    assertThat(planner.filter(member.info(), ALL).passed()).containsExactly("a1");
  }

  private static PlannerRig observing() {
    Policy usual = Policy.DEFAULT;
    PlannerRig observing = new PlannerRig().nodes(node("n", "r", cpus(2)));
    observing.planner.setPolicy(
        new Policy(
            usual.order(),
            usual.placement(),
            usual.gangTimeout(),
            Policy.Mode.OBSERVE,
            usual.times(),
            usual.topology()));
    return observing;
  }

  @Test
  void stockPreemptionIsVetoedIfKubeSchedulerHadNodesToOffer() {
    PlannerRig observing = observing().nodes(node("full", "r", cpus(2)));
    Facts.PodFacts asker = pod("asker", cpus(2)).priority(1);
    observing.add(pod("low", cpus(2)).on("full"), asker);
    List<NodeVictims> proposed = List.of(new NodeVictims("full", List.of("low"), 0));

    assertThat(observing.planner.filter(asker.info(), List.of("unknown")).passed()).isEmpty();
    assertThat(observing.planner.preempt(asker.info(), proposed)).isEmpty();
    assertThat(observing.planner.preempt(asker.info(), proposed))
        .as("with no node to offer")
        .isEqualTo(proposed);
  }

  @Test
  void stockPreemptionIsNotRepeatedOnceItsVictimsHaveGone() {
    PlannerRig observing = observing();
    Facts.PodFacts first = pod("first", cpus(1)).on("n");
    Facts.PodFacts asker = pod("asker", cpus(1)).priority(1);
    observing.add(first, pod("second", cpus(1)).on("n"), asker);
    assertThat(
            observing.planner.preempt(
                asker.info(), List.of(new NodeVictims("n", List.of("first"), 0))))
        .hasSize(1);

    observing.planner.removePod(first.info().ref());
    observing.plan();

    assertThat(
            observing.planner.preempt(
                asker.info(), List.of(new NodeVictims("n", List.of("second"), 0))))
        .isEmpty();
  }

  @Test
  void preemptIsVetoedUntilThePlannersVictimsAreDueAndThenNamesThem() {
    Facts.PodFacts victim = pod("victim", cpus(4)).on("a1");
    Facts.PodFacts asker = pod("asker", cpus(4)).priority(1);
    List<NodeVictims> proposed = List.of(new NodeVictims("a2", List.of("someone"), 0));
    rig.add(victim, asker);
    assertThat(planner.preempt(asker.info(), proposed)).isEmpty();

    EvictionMark mark = ((Action.Mark) rig.actions.get(0)).mark();
    planner.putPod(
        victim
            .info()
            .withStatus(
                new PodStatus(
                    PodStatus.Phase.RUNNING,
                    "a1",
                    null,
                    false,
                    true,
                    START.minusSeconds(3600),
                    null,
                    mark)));
    rig.plan();

    assertThat(planner.preempt(asker.info(), proposed))
        .containsExactly(new NodeVictims("a1", List.of("victim"), 0));
  }

  @Test
  void anUnmanagedAskerIsSteeredToABorrowerAndNeverBlocked() {
    planner.putQueue(queue("team", cpus(4), Resources.NONE));
    rig.add(
        pod("owned", cpus(4)).on("a1"), pod("borrowed", cpus(3)).in("guest").priority(9).on("a2"));
    PodInfo asker = pod("system", cpus(3)).unmanaged().info();
    NodeVictims owned = new NodeVictims("a1", List.of("owned"), 0);
    NodeVictims borrowed = new NodeVictims("a2", List.of("borrowed"), 0);

    assertThat(planner.preempt(asker, List.of(owned, borrowed))).containsExactly(borrowed);
    assertThat(planner.preempt(asker, List.of(owned))).containsExactly(owned);
  }
}
