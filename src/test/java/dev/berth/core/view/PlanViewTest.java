package dev.berth.core.view;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PlanViewTest {
  static LongStream seeds() {
    return LongStream.range(0, 25);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theRankShownIsThePlannersOwn(long seed) {
    PlanView view = overfill(seed, rig -> {}).planner.view();

    List<WorkloadView> workloads = workloadsOf(view);

    assertThat(workloads).hasSize(20).extracting(WorkloadView::rank).isSorted();
    for (WorkloadView workload : workloads) {
      List<Unit> units =
          view.listUnits().stream()
              .filter(unit -> unit.workloadKey().equals(workload.key()))
              .toList();
      IntSummaryStatistics ranks = units.stream().mapToInt(Unit::rank).summaryStatistics();
      assertThat(List.of(workload.rank(), workload.lastRank()))
          .containsExactly(ranks.getMin(), ranks.getMax());
      assertThat(workload.entitledPods())
          .isEqualTo(
              units.stream().filter(Unit::isEntitled).mapToInt(unit -> unit.pods().size()).sum());
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void lookingChangesNoPlan(long seed) {
    PlannerRig watched =
        overfill(
            seed,
            rig -> {
              PlanView view = rig.planner.view();
              workloadsOf(view);
              view.copyNodes(view.listNodes());
              view.totals();
            });
    PlannerRig alone = overfill(seed, rig -> {});

    assertThat(watched.actions).isNotEmpty().isEqualTo(alone.actions);
    assertThat(watched.planner.snapshot()).isEqualTo(alone.planner.snapshot());
  }

  @Test
  void unitsThatNeverCompetedAreShownRankedAndStayUnranked() {
    PlannerRig rig = new PlannerRig().nodes(node("n1", "r1", cpus(8)));
    rig.planner.putQueue(queue("team", cpus(1), Resources.NONE));
    rig.add(pod("young", cpus(1)), pod("old", cpus(1)).aged(60));
    PlanView view = rig.planner.view();

    assertThat(workloadsOf(view))
        .map(workload -> workload.key().name() + " " + workload.entitledPods())
        .containsExactly("old 1", "young 0");
    assertThat(view.listUnits()).map(Unit::rank).containsOnly(Unit.UNRANKED);
  }

  @Test
  void whatGoesBetweenTwoSlicesIsLeftOut() {
    PodFacts gone = pod("gone", cpus(1));
    PlannerRig rig =
        new PlannerRig()
            .nodes(node("n1", "r1", cpus(1)), node("n2", "r1", cpus(1)))
            .add(gone, pod("kept", cpus(1)));
    PlanView view = rig.planner.view();
    List<Unit> units = view.listUnits();
    List<Node> nodes = view.listNodes();

    rig.planner.removePod(gone.info().ref());
    rig.planner.removeNode("n1");
    rig.plan();

    assertThat(view.copyUnits(units)).map(unit -> unit.podName).containsExactly("kept");
    assertThat(view.copyNodes(nodes)).map(NodeView::name).containsExactly("n2");
  }

  private static List<WorkloadView> workloadsOf(PlanView view) {
    return WorkloadView.inRankOrder(view.ranking(), view.copyUnits(view.listUnits()));
  }

  /** Twenty workloads of two pods or more on 24 cpus, so that they compete in the end. */
  private static PlannerRig overfill(long seed, Consumer<PlannerRig> afterEach) {
    Random random = new Random(seed);
    PlannerRig rig = new PlannerRig().nodes(node("n1", "r1", cpus(12)), node("n2", "r2", cpus(12)));
    for (int i = 0; i < 3; i++) {
      rig.planner.putQueue(queue("q" + i, cpus(random.nextInt(10)), Resources.NONE));
    }
    for (int i = 0; i < 20; i++) {
      String name = "w" + i;
      String namespace = "q" + random.nextInt(4);
      Resources request = cpus(1 + random.nextInt(3));
      boolean gang = random.nextBoolean();
      int priority = random.nextInt(3);
      int age = random.nextInt(5);
      rig.addEach(
          2 + random.nextInt(3),
          member -> {
            PodFacts pod = pod(name + "-" + member, request).in(namespace).workload(name);
            return (gang ? pod.gang(name, 2) : pod).priority(priority).aged(age);
          });
      afterEach.accept(rig.after(Duration.ofSeconds(2)));
    }
    return rig;
  }
}
