package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Node names start with their block's letter and their rack's number. */
class LevelsTest {
  private static final String BLOCK = "berth.dev/block";
  private static final String CLIQUE = "nvidia.com/gpu.clique";

  private final PlannerRig rig = new PlannerRig();

  private static NodeInfo inBlock(String name, int gpus) {
    return node(name, name.substring(0, 2), gpus(gpus), BLOCK, name.substring(0, 1));
  }

  private static Facts.PodFacts member(int index, int size) {
    return pod("g" + index, gpus(1)).gang("g", size);
  }

  @ParameterizedTest
  @CsvSource({
    "cloud.google.com/gce-topology-block, cloud.google.com/gce-topology-subblock",
    "topology.k8s.aws/network-node-layer-3, topology.k8s.aws/network-node-layer-4",
    "topology.k8s.aws/network-node-layer-2, topology.k8s.aws/network-node-layer-3",
    "topology.k8s.aws/network-node-layer-1, topology.k8s.aws/network-node-layer-2",
    "oci.oraclecloud.com/host.network_block_id, oci.oraclecloud.com/host.rack_id",
    "topology.rook.io/row, topology.rook.io/rack",
    "topology.rook.io/datacenter, topology.rook.io/room",
    "fabric.topograph.run/tier-1, fabric.topograph.run/tier-0",
    "network.topology.nvidia.com/spine, network.topology.nvidia.com/leaf",
    "topology.kubernetes.io/region, topology.kubernetes.io/zone",
    "topology.kubernetes.io/zone, nvidia.com/gpu.clique"
  })
  void aProvidersLabelsAreFoundUnaided(String wide, String narrow) {
    rig.nodes(
            node("a1", "", gpus(5), wide, "a", narrow, "1"),
            node("b1", "", gpus(3), wide, "b", narrow, "2"),
            node("b2", "", gpus(3), wide, "b", narrow, "3"),
            node("c1", "", gpus(1), wide, "c", narrow, "4"),
            node("c2", "", gpus(1), wide, "c", narrow, "5"))
        .addEach(6, i -> member(i, 6));

    assertThat(rig.nodesOf("g")).hasSize(6).containsOnly("b1", "b2");
  }

  @Test
  void theLowestOfFourLayersIsTheRack() {
    String layer = "topology.k8s.aws/network-node-layer-";
    rig.nodes(
            node("a", "", gpus(1), layer + 3, "x", layer + 4, "1"),
            node("b", "", gpus(1), layer + 3, "x", layer + 4, "2"),
            node("c", "", gpus(1), layer + 3, "x", layer + 4, "2"))
        .addEach(2, i -> member(i, 2));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void aGangThatOneHostHoldsIsNotScatteredOverItsRack() {
    rig.nodes(inBlock("a1x", 1), inBlock("a1y", 1), inBlock("a1z", 4))
        .addEach(3, i -> member(i, 3));

    assertThat(rig.nodesOf("g")).hasSize(3).containsOnly("a1z");
  }

  @Test
  void aGangWithoutGpusDoesNotTakeAGpuNodeToShareAHost() {
    rig.nodes(
            node("x", "r", cpus(2)), node("y", "r", cpus(2)), node("z", "r", cpus(4).plus(gpus(8))))
        .addEach(2, i -> pod("g" + i, cpus(2)).gang("g", 2).annotation(Keys.PLACEMENT, "Pack"));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("x", "y");
  }

  @Test
  void ofTheBlocksThatHoldAGangItTakesTheOneWithTheFewestRacks() {
    rig.nodes(inBlock("a1", 2), inBlock("a2", 2), inBlock("a3", 2))
        .nodes(inBlock("b1", 3), inBlock("b2", 3))
        .addEach(6, i -> member(i, 6));

    assertThat(rig.nodesOf("g")).hasSize(6).containsOnly("b1", "b2");
  }

  @Test
  void aGangThatNoBlockHoldsTakesTheFewestBlocksBeforeTheFewestRacks() {
    rig.nodes(inBlock("a1", 2), inBlock("a2", 2), inBlock("b1", 2), inBlock("b2", 2))
        .nodes(inBlock("c1", 3), inBlock("d1", 3))
        .addEach(8, i -> member(i, 8));

    assertThat(rig.nodesOf("g")).hasSize(8).containsOnly("a1", "a2", "b1", "b2");
  }

  @Test
  void aRelabelledNodeChangesItsBlock() {
    rig.nodes(inBlock("a1", 1), inBlock("b1", 1))
        .addEach(2, i -> member(i, 2).annotation(Keys.WITHIN, "block"));
    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.TOO_BIG);

    rig.nodes(node("b1", "b1", gpus(1), BLOCK, "a")).after(Duration.ofSeconds(1));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("a1", "b1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"clique", "zone", "blok", "example.com/aisle"})
  void aLevelThatNoNodeHasIsNamedAndNothingIsHeld(String level) {
    rig.nodes(inBlock("a1", 8)).addEach(2, i -> member(i, 2).annotation(Keys.WITHIN, level));

    assertThat(rig.refusalOf("g0").reason()).isEqualTo(Reason.NO_MATCHING_NODE);
    assertThat(rig.refusalOf("g0").toString()).contains("no label for berth.dev/within=" + level);
    assertThat(rig.nodesOf("g")).isEmpty();
  }

  @Test
  void aNodeLabelThatIsNamedLikeALevelStillServesWithin() {
    rig.nodes(node("n", "r", gpus(2), "block", "x"))
        .addEach(2, i -> member(i, 2).annotation(Keys.WITHIN, "block"));

    assertThat(rig.nodesOf("g")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"block, 1", "block, 2", "berth.dev/block, 1", "berth.dev/block, 2"})
  void replacementsWaitForRoomInTheirWorkloadsDomain(String level, int lost) {
    rig.nodes(inBlock("a1", 1), inBlock("b1", 8))
        .add(member(9, lost + 1).annotation(Keys.WITHIN, level).on("a1"))
        .addEach(lost, i -> member(i, lost + 1).annotation(Keys.WITHIN, level));
    assertThat(rig.nodesOf("g")).isEmpty();

    rig.nodes(inBlock("a2", 2));

    assertThat(rig.nodesOf("g")).hasSize(lost).containsOnly("a2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void replacementsWithoutWithinStayAsNearAsTheyCan(int lost) {
    rig.nodes(inBlock("a1", 1), inBlock("a2", 4), inBlock("b1", 2), inBlock("c1", 8))
        .add(member(9, lost + 1).on("a1"))
        .addEach(lost, i -> member(i, lost + 1));

    assertThat(rig.nodesOf("g")).hasSize(lost).containsOnly("a2");
  }

  /** The borrower's youngest pods, which rank lowest, lie in all three cliques in turn. */
  @ParameterizedTest
  @ValueSource(strings = {"clique", CLIQUE, ""})
  void evictionPicksTheCliqueAndThenVictimsInsideIt(String within) {
    rig.planner.putQueue(queue("owner", gpus(64), Resources.NONE));
    for (int i = 0; i < 48; i++) {
      rig.planner.putNode(node("n" + i, "", gpus(4), CLIQUE, "c" + i % 3));
    }
    rig.addEach(48, i -> pod("b" + i, gpus(4)).aged(100 + i).on("n" + i));

    rig.addEach(
        16,
        i -> {
          Facts.PodFacts pod = pod("g" + i, gpus(4)).in("owner").gang("g", 16);
          return within.isEmpty() ? pod : pod.annotation(Keys.WITHIN, within);
        });

    assertThat(rig.victims()).hasSize(16);
    assertThat(rig.victims().stream().map(LevelsTest::cliqueOf).distinct()).hasSize(1);
    assertThat(rig.nodesOf("g"))
        .containsExactlyInAnyOrderElementsOf(
            rig.victims().stream().map(victim -> victim.replace('b', 'n')).toList());
  }

  @Test
  void nobodyIsEvictedForAGangThatNoDomainCanBeClearedFor() {
    rig.nodes(inBlock("a1", 1), inBlock("a2", 1), inBlock("b1", 1), inBlock("b2", 1))
        .add(pod("x", gpus(1)).on("a1"), pod("y", gpus(1)).on("b1"))
        .add(pod("u", gpus(1)).in("owner").priority(9).on("a2"))
        .add(pod("v", gpus(1)).in("owner").priority(9).on("b2"));
    rig.planner.putQueue(queue("owner", gpus(4), Resources.NONE));

    rig.addEach(2, i -> member(i, 2).in("owner").annotation(Keys.WITHIN, "block"));

    assertThat(rig.victims()).isEmpty();
    assertThat(rig.nodesOf("g")).isEmpty();
  }

  private static int cliqueOf(String name) {
    return Integer.parseInt(name.substring(1)) % 3;
  }
}
