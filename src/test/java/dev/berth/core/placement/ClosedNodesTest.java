package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that are cordoned or not ready, and the pods that tolerate that. */
class ClosedNodesTest {
  private static final String PREFIX = "node.kubernetes.io/";
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final PlannerRig rig = new PlannerRig();

  @ParameterizedTest(name = "cordoned {0}, ready {1}, tainted {2}, tolerating {3}: {4}")
  @CsvSource({
    "true,  true,  ,            unschedulable,               true",
    "true,  true,  ,            not-ready unreachable,       false",
    "false, false, not-ready,   not-ready,                   true",
    "false, false, unreachable, not-ready,                   false",
    "false, false, ,            not-ready,                   false",
    "false, false, ,            not-ready unreachable,       true",
    "false, false, ,            unschedulable,               false",
    "true,  false, not-ready,   not-ready,                   false",
    "true,  false, not-ready,   not-ready unschedulable,     true"
  })
  void aPodMustTolerateAllThatClosesTheNode(
      boolean cordoned, boolean ready, String taint, String tolerated, boolean placed) {
    rig.nodes(closed("n", cordoned, ready, taint == null ? List.of() : List.of(taint)));
    PodFacts pod = pod("p", cpus(1));
    Stream.of(tolerated.split(" ", -1)).forEach(key -> pod.tolerating(PREFIX + key));

    assertThat(rig.add(pod).nodesOf("p")).hasSize(placed ? 1 : 0);
  }

  @Test
  void theDefaultTolerationsOpenNoNode() {
    Constraints defaults =
        Constraints.NONE
            .tolerating(new Toleration(PREFIX + "not-ready", null, Taint.Effect.NO_EXECUTE))
            .tolerating(new Toleration(PREFIX + "unreachable", null, Taint.Effect.NO_EXECUTE));
    rig.nodes(
        dead("untainted"),
        closed("not-ready", false, false, List.of("not-ready")),
        closed("unreachable", false, false, List.of("unreachable")));

    rig.add(pod("p", cpus(1)).constrained(defaults));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.NO_MATCHING_NODE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Proximity", "Spread", "Pack"})
  void openNodesGoFirstAndDeadOnesLast(String placement) {
    rig.nodes(dead("a"), cordoned("b"), node("c", "c", cpus(4)));

    for (String name : List.of("p1", "p2", "p3")) {
      rig.add(tolerant(name, 4).annotation(Keys.PLACEMENT, placement));
    }

    assertThat(rig.nodesOf("p")).containsExactly("c", "b", "a");
  }

  @Test
  void aGangTakesMoreRacksRatherThanACordonedNode() {
    rig.nodes(cordoned("a"), node("b", "b", cpus(2)), node("c", "c", cpus(2)));

    rig.addEach(2, i -> tolerant("p" + i, 2).gang("g", 2));

    assertThat(rig.nodesOf("p")).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void aGangOfUnlikePodsFindsRoomOnCordonedNodesAlone() {
    rig.nodes(cordoned("a"), cordoned("b"));

    rig.addEach(2, i -> tolerant("p" + i, 3 + i).gang("g", 2));

    assertThat(rig.nodesOf("p")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void kubeSchedulersScoresAreNotGivenAClosedNodeBesideAnOpenOne() {
    PodFacts pod = tolerant("p", 1).preferring("kubernetes.io/hostname", "a");
    rig.nodes(cordoned("a"), node("b", "b", cpus(4))).add(pod);

    assertThat(rig.planner.filter(pod.info(), List.of("a", "b")).passed()).containsExactly("b");
  }

  @Test
  void aPodEvictsOnACordonedNode() {
    rig.nodes(cordoned("n")).add(pod("low", cpus(4)).on("n"));

    rig.add(tolerant("p", 4).priority(1)).after(SECOND);

    assertThat(rig.victims()).containsExactly("low");
  }

  @Test
  void nobodyIsEvictedForRoomOrAPortOnANodeThatIsNotReady() {
    rig.nodes(dead("n")).add(pod("low", cpus(3)).hostPort(80).on("n"));

    rig.add(tolerant("large", 4).priority(1), tolerant("port", 1).hostPort(80).priority(1));

    assertThat(rig.after(SECOND).victims()).isEmpty();
    assertThat(rig.planner.snapshot().waits()).containsOnlyKeys("large", "port");
  }

  @Test
  void aHoldGoesWithItsNode() {
    rig.nodes(cordoned("n")).add(tolerant("p", 1));

    rig.planner.removeNode("n");

    assertThat(rig.plan().nodesOf("p")).isEmpty();
  }

  private static PodFacts tolerant(String name, int cores) {
    return pod(name, cpus(cores))
        .tolerating(PREFIX + "unschedulable")
        .tolerating(PREFIX + "not-ready")
        .tolerating(PREFIX + "unreachable");
  }

  private static NodeInfo cordoned(String name) {
    return closed(name, true, true, List.of());
  }

  private static NodeInfo dead(String name) {
    return closed(name, false, false, List.of());
  }

  private static NodeInfo closed(String name, boolean cordoned, boolean ready, List<String> keys) {
    NodeInfo node = node(name, name, cpus(4));
    List<Taint> taints =
        keys.stream().map(key -> new Taint(PREFIX + key, "", Taint.Effect.NO_SCHEDULE)).toList();
    return new NodeInfo(
        name,
        node.labels(),
        taints,
        node.allocatable(),
        node.createdAt(),
        cordoned,
        ready,
        node.marks());
  }
}
