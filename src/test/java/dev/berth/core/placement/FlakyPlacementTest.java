package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.keys.Placement;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FlakyPlacementTest {
  @Property(tries = 300, seed = "7")
  void aFlakyNodeIsUsedExactlyWhenTheOthersHaveTooLittleRoom(
      @ForAll long seed, @ForAll Placement placement) {
    Random random = new Random(seed);
    PlannerRig rig = new PlannerRig();
    Set<String> flaky = new HashSet<>();
    int room = 0;
    int steadyRoom = 0;
    for (int i = 2 + random.nextInt(7); i > 0; i--) {
      int cores = 1 + random.nextInt(3);
      NodeInfo node = node("n" + i, "r" + random.nextInt(3), cpus(cores));
      rig.nodes(node);
      room += cores;
      if (random.nextInt(3) == 0) {
        makeFlaky(rig, node);
        flaky.add(node.name());
      } else {
        steadyRoom += cores;
      }
    }
    int size = 1 + random.nextInt(room);
    boolean isGang = random.nextBoolean();

    rig.addEach(
        size,
        i ->
            (isGang ? pod("p" + i, cpus(1)).gang("w", size) : pod("p" + i, cpus(1)).workload("w"))
                .annotation(Keys.PLACEMENT, placement.publicName()));

    assertThat(rig.nodesOf("p")).hasSize(size);
    assertThat(rig.nodesOf("p").stream().anyMatch(flaky::contains)).isEqualTo(size > steadyRoom);
  }

  @Test
  void theRecordNamesTheFlakyNodeThatWasPassedOver() {
    NodeInfo roomy = node("roomy", "r", cpus(8));
    PlannerRig rig = new PlannerRig().nodes(roomy, node("small", "r", cpus(2)));
    makeFlaky(rig, roomy);
    rig.add(pod("p", cpus(1)));

    assertThat(rig.planner.filter(pod("p", cpus(1)).info(), List.of("roomy", "small")).passed())
        .containsExactly("small");
    rig.add(pod("p", cpus(1)).on("small"));

    Step tree = rig.decisions.get(rig.decisions.size() - 1).tree();
    assertThat(tree.toString()).contains("flaky node roomy", "passed over");
  }

  private static void makeFlaky(PlannerRig rig, NodeInfo node) {
    for (int strike = 0; strike < 3; strike++) {
      rig.planner.removeNode(node.name());
      rig.nodes(node);
    }
  }
}
