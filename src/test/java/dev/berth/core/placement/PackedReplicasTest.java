package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class PackedReplicasTest {
  private static final String ZONE = "topology.kubernetes.io/zone";

  private final PlannerRig rig = new PlannerRig();

  @Test
  void thirtyTwoReplicasFillFourNodesInTwoRacks() {
    addNodes(32, 4);

    rig.addEach(32, PackedReplicasTest::replica);

    assertThat(replicasBy(node -> node)).containsExactly(8L, 8L, 8L, 8L);
    assertThat(replicasBy(node -> node.substring(0, 2))).containsExactly(16L, 16L);
  }

  @Test
  void inOneRackTheyTakeTwoHosts() {
    addNodes(4, 1);

    rig.addEach(4, PackedReplicasTest::replica);

    assertThat(replicasBy(node -> node)).containsExactly(2L, 2L);
  }

  /** The old replicas are about to go, so they keep nothing alive. */
  @Test
  void aRolloutLeavesThemInTwoRacks() {
    addNodes(4, 2);
    rig.add(ofRevision("old", 0).on("r0-00"), ofRevision("old", 1).on("r1-01"));

    rig.add(ofRevision("new", 0));
    assertThat(rig.nodeOf("web-new-0")).isEqualTo("r0-00");
    rig.planner.removePod(ofRevision("old", 0).info().ref());
    rig.add(ofRevision("new", 1));

    assertThat(rig.nodesOf("web-new-")).containsExactlyInAnyOrder("r0-00", "r1-01");
  }

  @Test
  void zonesComeBeforeRacks() {
    rig.nodes(
        node("a1", "a1", gpus(8), ZONE, "a"),
        node("a2", "a2", gpus(8), ZONE, "a"),
        node("b1", "b1", gpus(8), ZONE, "b"));

    rig.addEach(6, PackedReplicasTest::replica);

    assertThat(replicasBy(node -> node.substring(0, 1))).containsExactly(3L, 3L);
  }

  @Test
  void theyShareOneNodeRatherThanWait() {
    rig.nodes(node("gpu", "a", gpus(8)), node("cpu", "b", cpus(8)));

    rig.addEach(8, PackedReplicasTest::replica);

    assertThat(replicasBy(node -> node)).containsExactly(8L);
  }

  @Test
  void theirOwnSpreadRulesStillDecide() {
    addNodes(4, 2);

    rig.addEach(4, i -> replica(i).label("app", "web").spreading("web", "kubernetes.io/hostname"));

    assertThat(replicasBy(node -> node)).containsExactly(1L, 1L, 1L, 1L);
  }

  @Test
  void theAnnotationStillSpreadsThem() {
    addNodes(4, 2);

    rig.addEach(4, i -> replica(i).annotation(Keys.PLACEMENT, "Spread"));

    assertThat(replicasBy(node -> node)).containsExactly(1L, 1L, 1L, 1L);
  }

  @Test
  void aWholeNodeIsTakenFromTheFullerRackSoThatAGangFindsTheOther() {
    rig.nodes(node("a1", "a", gpus(8)), node("a2", "a", gpus(8)), node("b1", "b", gpus(8)));

    rig.add(pod("whole", gpus(8))).addEach(2, i -> pod("g" + i, gpus(8)).gang("g", 2));

    assertThat(rig.nodesOf("g")).containsExactlyInAnyOrder("a1", "a2");
  }

  /** By name, each node would have one of the two entitled pods. */
  @Test
  void theBorrowersAmongPodsOfOneSecondAreThoseThatCameLast() {
    rig.planner.putQueue(queue("vision", gpus(8), Resources.NONE));
    rig.planner.putQueue(queue("research", gpus(8), Resources.NONE));
    addNodes(2, 1);
    List<String> names = List.of("a", "c", "b", "d");
    rig.addEach(
        4,
        i ->
            pod(names.get(i), gpus(4))
                .in("vision")
                .workload("sweep")
                .admitted(i)
                .on("r0-0" + i / 2));

    rig.add(pod("owner", gpus(8)).in("research")).after(Duration.ofSeconds(2));

    assertThat(rig.nodeOf("owner")).isEqualTo("r0-01");
  }

  private void addNodes(int nodes, int racks) {
    for (int i = 0; i < nodes; i++) {
      rig.nodes(node("r%d-%02d".formatted(i % racks, i), "r" + i % racks, gpus(8)));
    }
  }

  private static PodFacts replica(int index) {
    return pod("web-" + index, gpus(1)).ownedBy("StatefulSet", "web");
  }

  private static PodFacts ofRevision(String hash, int index) {
    return pod("web-%s-%d".formatted(hash, index), gpus(1))
        .ownedBy("ReplicaSet", "web-" + hash)
        .label("pod-template-hash", hash);
  }

  private Collection<Long> replicasBy(UnaryOperator<String> domain) {
    return rig.nodesOf("web-").stream().collect(groupingBy(domain, counting())).values();
  }
}
