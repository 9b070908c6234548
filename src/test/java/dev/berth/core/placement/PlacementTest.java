package dev.berth.core.placement;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Taint;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Location;
import dev.berth.core.model.storage.Reach;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Node names start with their rack's. */
class PlacementTest {
  private static final String ZONE = "topology.kubernetes.io/zone";

  private final PlannerRig rig = new PlannerRig();

  @Test
  void packFillsTheFullestNodeThatFits() {
    rig.nodes(node("a1", "a", gpus(8)), node("a2", "a", gpus(8)), node("b1", "b", gpus(8)))
        .add(pod("seven", gpus(7)).on("a2"), pod("five", gpus(5)).on("b1"))
        .add(pod("two", gpus(2)))
        .add(pod("whole", gpus(8)));

    assertThat(rig.nodeOf("two")).isEqualTo("b1");
    assertThat(rig.nodeOf("whole")).isEqualTo("a1");
  }

  @ParameterizedTest
  @EnumSource(
      value = Placement.class,
      names = {"PROXIMITY", "PACK", "SPREAD"})
  void aPodWithoutGpusStaysOffGpuNodes(Placement placement) {
    rig.nodes(node("a-gpu", "a", cpus(8).plus(gpus(8))), node("a-plain", "a", cpus(8)))
        .add(pod("p", cpus(1)).annotation(Keys.PLACEMENT, placement.publicName()));

    assertThat(rig.nodeOf("p")).isEqualTo("a-plain");
  }

  @Test
  void aDeploymentIsSpreadOverZonesAndThenRacks() {
    rig.nodes(
        node("a1", "a", cpus(90), ZONE, "east"),
        node("b1", "b", cpus(80), ZONE, "east"),
        node("c1", "c", cpus(8), ZONE, "west"));
    IntFunction<Facts.PodFacts> replica =
        i ->
            pod("web-" + i, cpus(1))
                .ownedBy("ReplicaSet", "web-abc")
                .label("pod-template-hash", "abc");

    assertThat(rig.addEach(2, replica).nodesOf("web")).containsExactly("a1", "c1");
    assertThat(rig.addEach(3, replica).nodesOf("web")).containsExactly("a1", "c1", "b1");
  }

  @Test
  void aLabelledDeploymentIsKeptTogether() {
    rig.nodes(node("a1", "a", cpus(8)), node("b1", "b", cpus(8)))
        .addEach(
            3,
            i ->
                pod("web-" + i, cpus(1))
                    .ownedBy("ReplicaSet", "web-abc")
                    .label("pod-template-hash", "abc")
                    .workload("web"));

    assertThat(rig.nodesOf("web")).containsExactly("a1", "a1", "a1");
  }

  @Test
  void jobsWhosePodsArriveInTurnDoNotCountOnTheSameRack() {
    rig.nodes(node("a1", "a", gpus(8)), node("b1", "b", gpus(8)), node("c1", "c", gpus(8)))
        .add(pod("other", gpus(6)).on("c1"));
    for (String job : List.of("x", "y")) {
      rig.planner.putController(new ControllerInfo("team", "Job", job, START, 6));
    }
    for (int i = 0; i < 6; i++) {
      rig.add(pod("x" + i, gpus(1)).ownedBy("Job", "x"))
          .add(pod("y" + i, gpus(1)).ownedBy("Job", "y"));
    }

    assertThat(rig.nodesOf("x")).hasSize(6).containsOnly("a1");
    assertThat(rig.nodesOf("y")).hasSize(6).containsOnly("b1");
  }

  @Test
  void aGangPassesOverARoomierRackThatIsTooFragmented() {
    rig.nodes(
            node("a1", "a", cpus(7)),
            node("a2", "a", cpus(7)),
            node("a3", "a", cpus(3)),
            node("b1", "b", cpus(8)),
            node("b2", "b", cpus(4)))
        .addEach(3, i -> pod("g" + i, cpus(4)).gang("g", 3));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("b1", "b1", "b2");
  }

  @Test
  void aGangThatNoRackHoldsTakesTheFewest() {
    rig.nodes(
            node("a1", "a", gpus(1)),
            node("b1", "b", gpus(2)),
            node("c1", "c", gpus(4)),
            node("d1", "d", gpus(3)))
        .addEach(7, i -> pod("g" + i, gpus(1)).gang("g", 7));

    assertThat(rig.nodesOf("g")).hasSize(7).containsOnly("c1", "d1");
  }

  @Test
  void aGangOfUnlikePodsIsPlacedWhereFirstFitFails() {
    rig.nodes(node("a1", "a", cpus(6)), node("a2", "a", cpus(4)))
        .add(
            pod("g-big", cpus(4)).gang("g", 3),
            pod("g-1", cpus(3)).gang("g", 3),
            pod("g-2", cpus(3)).gang("g", 3));

    assertThat(rig.nodesOf("g")).containsExactly("a1", "a1", "a2");
  }

  @Test
  void withinKeepsALaterPodWaitingOnceItsRackIsFull() {
    rig.nodes(node("a1", "a", cpus(1)), node("b1", "b", cpus(8)))
        .add(pod("first", cpus(1)).workload("w").annotation(Keys.WITHIN, "rack").on("a1"))
        .add(pod("second", cpus(1)).workload("w").annotation(Keys.WITHIN, "rack"));

    assertThat(rig.refusalOf("second").reason()).isEqualTo(Reason.NO_ROOM);
  }

  @Test
  void nodesWithoutARackNeverSatisfyWithin() {
    rig.nodes(node("n", "", cpus(8))).add(pod("p", cpus(1)).annotation(Keys.WITHIN, "rack"));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.NO_MATCHING_NODE);
  }

  @Test
  void racksOfOneNameInTwoZonesAreTwoRacks() {
    rig.nodes(node("a1", "a", cpus(1), ZONE, "east"), node("a2", "a", cpus(1), ZONE, "west"))
        .addEach(2, i -> pod("g" + i, cpus(1)).gang("g", 2).annotation(Keys.WITHIN, "rack"));

    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.TOO_BIG);
  }

  static Stream<Arguments> constraints() {
    return Stream.of(
        Arguments.of("node selector", pod("p", cpus(1)).selecting("disk", "ssd")),
        Arguments.of("preferred affinity", pod("p", cpus(1)).preferring("disk", "ssd")),
        Arguments.of("excluded rack", pod("p", cpus(1)).annotation(Keys.EXCLUDED, "x, a")),
        Arguments.of("favored node", pod("p", cpus(1)).annotation(Keys.FAVORED_NODES, "gone,b1")),
        Arguments.of("unfavored node", pod("p", cpus(1)).annotation(Keys.UNFAVORED_NODES, "a1")),
        Arguments.of(
            "max-per-node", pod("p", cpus(1)).workload("db").annotation(Keys.MAX_PER_NODE, "1")),
        Arguments.of("host port", pod("p", cpus(1)).hostPort(80)),
        Arguments.of("bound volume", pod("p", cpus(1)).claiming("data")),
        Arguments.of("pod affinity", pod("p", cpus(1)).near("cache", "berth.dev/rack")),
        Arguments.of("own anti-affinity", pod("p", cpus(1)).awayFrom("db", "berth.dev/rack")),
        Arguments.of("another's anti-affinity", pod("p", cpus(1)).label("app", "noisy")),
        Arguments.of(
            "spread", pod("p", cpus(1)).label("app", "db").spreading("db", "berth.dev/rack")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("constraints")
  void aConstraintSendsAPodPastTheBestNode(String unused, Facts.PodFacts pod) {
    rig.planner.putClaim(
        new ClaimInfo(
            new ClaimInfo.Id("team", "data"),
            ClaimInfo.State.BOUND,
            Location.of(Reach.of(LabelSelector.of("disk", "ssd"))),
            null,
            null,
            false,
            ""));
    rig.nodes(node("a1", "a", cpus(64)), node("b1", "b", cpus(4), "disk", "ssd"))
        .add(
            pod("db", cpus(1))
                .workload("db")
                .label("app", "db")
                .hostPort(80)
                .awayFrom("noisy", "berth.dev/rack")
                .on("a1"),
            pod("cache", cpus(1)).label("app", "cache").on("b1"))
        .add(pod("plain", cpus(1)))
        .add(pod);

    assertThat(rig.nodeOf("plain")).isEqualTo("a1");
    assertThat(rig.nodeOf("p")).isEqualTo("b1");
  }

  @ParameterizedTest
  @EnumSource(Taint.Effect.class)
  void aTaintedNodeIsLeftToPodsThatTolerateIt(Taint.Effect effect) {
    NodeInfo big = node("a1", "a", cpus(64));
    rig.nodes(
            new NodeInfo(
                "a1",
                big.labels(),
                List.of(new Taint("spot", "", effect)),
                big.allocatable(),
                true),
            node("b1", "b", cpus(4)))
        .add(pod("plain", cpus(1)), pod("tolerant", cpus(1)).tolerating("spot"));

    assertThat(rig.nodeOf("plain")).isEqualTo("b1");
    assertThat(rig.nodeOf("tolerant")).isEqualTo("a1");
  }
}
