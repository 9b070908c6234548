package dev.berth.core.view;

import static dev.berth.core.Facts.GPU;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlacementFiguresTest {
  private static final Resources NODE = cpus(8).plus(gpus(4));

  private final PlannerRig rig = new PlannerRig();

  @Test
  void freeDevicesAreFragmentedBesideTakenOnesAndStrandedWithoutCpu() {
    rig.nodes(node("idle", "a", NODE), node("partly", "a", NODE), node("starved", "a", NODE))
        .add(pod("one", cpus(1).plus(gpus(1))).on("partly"), pod("busy", cpus(7)).on("starved"));

    assertThat(figures().fragmentedDevices()).isEqualTo(Map.of(GPU, 3L));
    assertThat(figures().strandedDevices()).isEqualTo(Map.of(GPU, 4L));
  }

  @Test
  void aLevelShowsItsDomainsAndTheNodesOutsideThem() {
    rig.nodes(
        node("a1", "a", NODE, "berth.dev/block", "east"),
        node("b1", "b", NODE),
        node("b2", "b", NODE));

    assertThat(figures().domains()).isEqualTo(Map.of("block", 1L, "rack", 2L, "host", 3L));
    assertThat(figures().unlabelledNodes()).isEqualTo(Map.of("block", 2L, "rack", 0L, "host", 0L));
    PlanView view = rig.planner.view();
    assertThat(view.copyNodes(view.listNodes()))
        .map(NodeView::levels)
        .containsExactly(Map.of("block", "east"), Map.of(), Map.of());
  }

  @Test
  void aFrameworksWorkloadCountsOnceAndUntilItsLastPodGoes() {
    Facts.PodFacts first = pod("first", cpus(1)).label("spark-app-selector", "x");
    Facts.PodFacts second = pod("second", cpus(1)).label("spark-app-selector", "x");
    rig.nodes(node("a1", "a", NODE)).add(first, second);
    assertThat(figures().frameworkWorkloads())
        .containsEntry("Spark", 1L)
        .containsEntry("Flink", 0L);

    rig.planner.removePod(first.info().ref());
    assertThat(figures().frameworkWorkloads()).containsEntry("Spark", 1L);

    rig.add(second.workload("its-own"));
    assertThat(figures().frameworkWorkloads()).containsEntry("Spark", 0L);
  }

  @Test
  void onlyRefusedPodsCountAsLimited() {
    rig.nodes(node("a1", "a", NODE))
        .add(pod("shut-out", cpus(1)).annotation(Keys.EXCLUDED, "a1"))
        .addEach(3, i -> pod("db" + i, cpus(1)).workload("db").annotation(Keys.MAX_PER_NODE, "1"));

    assertThat(figures().limitedPods())
        .isEqualTo(
            Map.of(
                Keys.EXCLUDED, 1L, Keys.MAX_PER_NODE, 2L, Keys.WITHIN, 0L, Keys.SEGMENT_SIZE, 0L));
  }

  private PlacementFigures figures() {
    return rig.planner.placementFigures();
  }
}
