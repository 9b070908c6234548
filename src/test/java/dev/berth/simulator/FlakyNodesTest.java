package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.cluster.Workload.deployment;
import static dev.berth.simulator.cluster.Workload.job;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.FakeOutbox;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.policy.FlakyRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.plan.Copying;
import dev.berth.core.plan.Planner;
import dev.berth.core.view.NodeView;
import dev.berth.core.view.PlanView;
import dev.berth.core.whatif.Forecasts;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FlakyNodesTest {
  private final Simulation simulation = cluster(Nodes.named("n", 4).cpu(4).inRacksOf(2));

  @Test
  void aFlakyNodeIsTriedLastEvenIfItIsFavored() {
    dropOut("n-1", 3);
    Workload first = job("team", "first", 3).cpu(4).annotation(Keys.FAVORED_NODES, "n-1");
    Workload last = job("team", "last", 1).cpu(4);

    View view = simulation.submit(first).runFor(MOMENT).submit(last).runFor(MOMENT).view();

    assertThat(view.nodesOf(first)).containsExactlyInAnyOrder("n-2", "n-3", "n-4");
    assertThat(view.nodesOf(last)).containsExactly("n-1");
  }

  @Test
  void aGangTakesTwoRacksRatherThanAFlakyNode() {
    dropOut("n-1", 3);
    dropOut("n-3", 3);
    Workload gang = job("team", "gang", 2).cpu(4).gang();

    assertThat(simulation.submit(gang).runFor(MOMENT).view().nodesOf(gang))
        .containsExactlyInAnyOrder("n-2", "n-4");
  }

  @Test
  void nobodyIsEvictedToAvoidOne() {
    dropOut("n-1", 3);
    Workload low = deployment("team", "low", 2).cpu(4);
    Workload high = job("team", "high", 2).cpu(4).gang().priority(9);

    View view = simulation.submit(low).runFor(ofMinutes(6)).submit(high).runUntilQuiet().view();

    assertThat(view.nodesOf(high)).hasSize(2).contains("n-1");
    assertThat(view.evictions()).isEmpty();
  }

  @Test
  void goingAndComingBackIsAStrike() {
    NodeInfo node = simulation.view().node("n-1");
    dropOut("n-1", 2);
    assertThat(flaky()).isEmpty();

    simulation.removeNode("n-1").runFor(MOMENT).put(node).runFor(MOMENT);

    assertThat(flaky()).containsExactly("n-1");
  }

  @Test
  void neitherACordonNorARebootBehindOneIsAStrike() {
    for (int i = 0; i < 3; i++) {
      simulation.cordon("n-1").runFor(ofSeconds(2));
      dropOut("n-1", 1);
      simulation.uncordon("n-1").runFor(ofSeconds(2));
    }

    assertThat(flaky()).isEmpty();
  }

  @Test
  void oldStrikesLapse() {
    dropOut("n-1", 2);
    simulation.runFor(ofMinutes(5));
    dropOut("n-1", 2);

    assertThat(flaky()).isEmpty();
  }

  @Test
  void laterStrikesDoNotExtendTheTimeButRecentOnesBeginItAfresh() {
    dropOut("n-1", 3);
    dropOut("n-2", 3);
    simulation.runFor(ofMinutes(10));
    dropOut("n-1", 3);
    simulation.runFor(ofMinutes(17));
    dropOut("n-2", 3);
    assertThat(flaky()).containsExactly("n-1", "n-2");

    simulation.runFor(ofMinutes(4));

    assertThat(flaky()).containsExactly("n-2");
  }

  @Test
  void theNodesOfItsHostAreFlakyToo() {
    simulation.add(Nodes.named("vm", 2).label("berth.dev/host", "metal"));
    dropOut("vm-1", 3);

    assertThat(flaky()).containsExactly("vm-1", "vm-2");
  }

  @Test
  void aNewPolicyAppliesAtOnce() {
    dropOut("n-1", 1);
    simulation.apply(striking(1)).runFor(MOMENT);
    assertThat(flaky()).containsExactly("n-1");

    simulation.apply(striking(0)).runFor(MOMENT);
    dropOut("n-2", 3);

    assertThat(flaky()).isEmpty();
  }

  @Test
  void aCopyForWhatIfKnowsThem() {
    dropOut("n-1", 3);
    View view = simulation.view();
    Planner copy =
        Forecasts.finish(new Copying(view.planner())).newPlanner(view::now, new FakeOutbox());

    copy.plan(() -> {});

    assertThat(flakyIn(copy)).containsExactly("n-1");
  }

  private static Policy striking(int strikes) {
    return Policy.DEFAULT.with(new FlakyRule(strikes, ofMinutes(5), ofMinutes(30)));
  }

  private void dropOut(String node, int times) {
    Duration pause = ofSeconds(2);
    simulation.runFor(pause);
    for (int i = 0; i < times; i++) {
      simulation.setReady(node, false).runFor(pause).setReady(node, true).runFor(pause);
    }
  }

  private List<String> flaky() {
    return flakyIn(simulation.view().planner());
  }

  private static List<String> flakyIn(Planner planner) {
    PlanView view = planner.view();
    return view.copyNodes(view.listNodes()).stream()
        .filter(node -> node.flakyUntil() != null)
        .map(NodeView::name)
        .sorted()
        .toList();
  }

  @Test
  void strikesAndFlakyNodesOutliveARestartAndStillLapse() {
    dropOut("n-1", 3);
    dropOut("n-2", 2);

    simulation.restart().runFor(ofSeconds(20));
    assertThat(flaky()).containsExactly("n-1");
    dropOut("n-2", 1);
    assertThat(flaky()).containsExactly("n-1", "n-2");

    simulation.runFor(ofMinutes(31));
    assertThat(flaky()).isEmpty();
  }
}
