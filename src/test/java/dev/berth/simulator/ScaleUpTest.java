package dev.berth.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.policy.AutoscalingRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A pool grows from zero to just the three nodes that a gang needs, while small pods arrive. */
class ScaleUpTest {
  private static final Duration BOOT = Duration.ofMinutes(1);

  private final Workload small = Workload.deployment("default", "small", 1).cpu(2);
  private final Workload gang = Workload.job("default", "solver", 3).cpu(7).gang();
  private final Simulation simulation = PromiseChecker.simulation(1);

  @Test
  void theGangStartsWholeThoughBerthRestartsAfterEachNode() {
    start(new AutoscalingRule(Duration.ofMinutes(15), true));

    for (int node = 1; node <= 2; node++) {
      addNode(node).restart().runFor(BOOT);
      assertThat(simulation.view().nodes()).allMatch(each -> each.marks().isComplete());
      assertThat(simulation.view().reasons(small)).containsOnly(Reason.NODES_HELD);
    }
    addNode(3).runUntilQuiet();

    assertThat(simulation.view().running(gang)).hasSize(3);
    assertThat(simulation.view().evictions()).isEmpty();
    assertThat(simulation.view().nodes())
        .map(NodeInfo::marks)
        .allMatch(marks -> marks.present().isEmpty());
  }

  @Test
  void withoutTheHoldItNeverStarts() {
    start(new AutoscalingRule(Duration.ZERO, false));

    addNode(1);
    addNode(2);
    addNode(3).runUntilQuiet();

    assertThat(simulation.view().running(gang)).isEmpty();
  }

  @Test
  void smallPodsGetTheNodesOfAPoolThatStaysTooSmall() {
    start(new AutoscalingRule(Duration.ofMinutes(5), true));

    addNode(1);
    assertThat(simulation.view().running(small)).isEmpty();
    simulation.runFor(Duration.ofMinutes(5));

    assertThat(simulation.view().running(small)).hasSize(2);
    assertThat(simulation.view().node("pool1-1").marks().present()).isEmpty();
  }

  @Test
  void everyPromiseHoldsInRandomStoriesWithScaleUps() {
    List<View> runs = LongStream.range(0, 12).mapToObj(RandomCluster::play).toList();

    assertThat(runs)
        .as("stories in which a pod is kept off a node that came for a gang")
        .filteredOn(
            run ->
                run.decisions().stream()
                    .anyMatch(
                        it -> it.reason() == Reason.NODES_HELD && it.message().contains("pool")))
        .hasSizeGreaterThan(1);
  }

  private void start(AutoscalingRule rule) {
    simulation.apply(Policy.DEFAULT.with(rule)).submit(small).runFor(BOOT);
    simulation.submit(gang).runFor(BOOT);
  }

  private Simulation addNode(int number) {
    return simulation
        .provision(Nodes.named("pool" + number, 1).cpu(8))
        .scale(small, 1 + number)
        .runFor(BOOT);
  }
}
