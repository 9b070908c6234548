package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.core.model.policy.AutoscalingRule;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.state.graph.NodeHold;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Nodes that are created while a gang waits. Each has 8 cpus, and each member needs 7. */
class NewNodesTest {
  private static final List<String> KEYS = ScaleDownMarks.KEYS;

  private final PlannerRig rig = new PlannerRig();

  @Test
  void theyAreHeldAgainstOlderPodsUntilTheGangIsBound() {
    rig.add(pod("older", cpus(2)).aged(600));
    gang("g", 3, member -> member);

    arrive("a", "r");
    arrive("b", "r");
    assertThat(rig.refusalOf("g-0").reason()).isEqualTo(Reason.TOO_BIG);
    assertThat(rig.refusalOf("older").reason()).isEqualTo(Reason.NODES_HELD);

    arrive("c", "r");
    rig.after(ofSeconds(2));
    assertThat(rig.nodesOf("g-")).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(rig.nodesOf("older")).isEmpty();
  }

  @Test
  void aNodeThatWasThereFirstIsNotHeld() {
    rig.nodes(node("old", "r", cpus(8)).withCreation(START.minusSeconds(60)));
    gang("g", 3, member -> member.aged(30));

    assertThat(held()).isEmpty();
  }

  @Test
  void gangsTakeWhatTheyNeedInTurnAndTheRestIsFree() {
    rig.nodes(node("busy", "r", cpus(1)));
    gang("second", 2, member -> member.aged(10));
    gang("first", 3, member -> member.aged(20));

    arrive("a", "r");
    arrive("b", "r");
    assertThat(held()).containsExactly("a first", "b first");
    assertThat(rig.refusalOf("second-0").reason()).isEqualTo(Reason.NODES_HELD);

    List.of("c", "d", "e", "f").forEach(name -> arrive(name, "r"));
    rig.add(pod("small", cpus(2)));
    assertThat(rig.nodesOf("first")).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(rig.nodesOf("second")).containsExactlyInAnyOrder("d", "e");
    assertThat(rig.nodeOf("small")).isEqualTo("f");
  }

  @Test
  void onlyNodesOfOneDomainAreHeldForAGangThatMustStayInOne() {
    gang("g", 3, member -> member.annotation(Keys.WITHIN, "rack"));

    arrive("a", "r1");
    arrive("b", "r2");
    assertThat(held()).containsExactly("a g");

    arrive("c", "r2");
    assertThat(held()).containsExactly("b g", "c g");
  }

  @Test
  void aNodeInARackThatIsTooSmallIsNotHeldWhileOthersAreLargeEnough() {
    rig.nodes(node("a1", "r1", cpus(8)), node("a2", "r1", cpus(8)));
    rig.add(pod("1", cpus(8)).on("a1"), pod("2", cpus(8)).on("a2"));
    gang("g", 2, member -> member.annotation(Keys.WITHIN, "rack"));

    arrive("elsewhere", "r3");
    assertThat(held()).isEmpty();

    arrive("a3", "r1");
    assertThat(held()).containsExactly("a3 g");
  }

  @Test
  void aGangThatMoreNodesWouldNotHelpHoldsNothing() {
    rig.planner.putQueue(queue("capped", Resources.NONE, cpus(10)));
    gang("capped", 2, member -> member.in("capped"));
    gang("one-host", 2, member -> member.annotation(Keys.WITHIN, "host"));
    gang("no-level", 2, member -> member.annotation(Keys.WITHIN, "example.com/none"));
    gang("invalid", 2, member -> member.annotation(Keys.MAX_PER_NODE, "many"));
    gang("elsewhere", 2, member -> member.selecting("pool", "gpu"));
    rig.add(pod("incomplete", cpus(7)).gang("incomplete", 2));
    rig.addEach(2, i -> pod("wide-" + i, cpus(9)).gang("wide", 2));

    arrive("a", "r");

    assertThat(held()).isEmpty();
  }

  @Test
  void anEntitledPodAndAHigherPriorityPassAndTheNextNodeIsHeldInstead() {
    rig.planner.putQueue(queue("owed", cpus(2), Resources.NONE));
    gang("g", 3, member -> member);
    arrive("a", "r");

    rig.add(pod("entitled", cpus(2)).in("owed"), pod("urgent", cpus(2)).priority(5));
    arrive("b", "r");

    assertThat(List.of(rig.nodeOf("entitled"), rig.nodeOf("urgent"))).containsOnly("a");
    assertThat(held()).containsExactly("b g");
  }

  @Test
  void theHoldLapsesAndTheGangRestsAsLongBeforeItHoldsAgain() {
    gang("g", 9, member -> member);
    arrive("a", "r");
    rig.after(ofMinutes(14));
    arrive("b", "r");
    assertThat(held()).containsExactly("a g", "b g");

    rig.after(ofMinutes(1));
    arrive("c", "r");
    assertThat(held()).isEmpty();

    rig.after(ofMinutes(15));
    arrive("d", "r");
    assertThat(held()).containsExactly("d g");
  }

  @Test
  void aTimeOfZeroTurnsItOff() {
    rig.planner.setPolicy(Policy.DEFAULT.with(new AutoscalingRule(Duration.ZERO, true)));
    gang("g", 3, member -> member);

    arrive("a", "r");

    assertThat(held()).isEmpty();
    assertThat(rig.markings).isEmpty();
  }

  @Test
  void noNodeIsMarkedUnlessThePolicyAsks() {
    gang("g", 3, member -> member);

    arrive("a", "r");

    assertThat(held()).containsExactly("a g");
    assertThat(rig.markings).isEmpty();
  }

  @Test
  void aMarkIsRepeatedUntilItShowsAndRemovedWhenTheHoldEnds() {
    rig.planner.setPolicy(Policy.DEFAULT.with(new AutoscalingRule(ofMinutes(5), true)));
    gang("g", 3, member -> member);
    NodeInfo node = arrive("a", "r");
    NodeMarking add = new NodeMarking("a", KEYS, true);
    assertThat(rig.markings).containsExactly(add);

    rig.after(ofSeconds(30));
    rig.nodes(node.withMarks(new ScaleDownMarks(KEYS, KEYS))).after(ofMinutes(1));
    assertThat(rig.markings).containsExactly(add, add);

    rig.after(ofMinutes(4));
    assertThat(rig.markings).containsExactly(add, add, new NodeMarking("a", KEYS, false));
  }

  @Test
  void anAnnotationOfSomebodyElsesIsNeitherSetNorRemoved() {
    List<String> theirs = KEYS.subList(0, 1);
    List<String> ours = KEYS.subList(1, 2);
    rig.planner.setPolicy(Policy.DEFAULT.with(new AutoscalingRule(ofMinutes(5), true)));
    gang("g", 3, member -> member);
    NodeInfo node = node("a", "r", cpus(8)).withCreation(START.plusSeconds(1));

    rig.nodes(node.withMarks(new ScaleDownMarks(theirs, List.of())));
    rig.nodes(node.withMarks(new ScaleDownMarks(KEYS, ours)));
    rig.planner.setPolicy(Policy.DEFAULT);
    rig.plan();

    assertThat(rig.markings)
        .containsExactly(new NodeMarking("a", ours, true), new NodeMarking("a", ours, false));
  }

  private void gang(String name, int size, UnaryOperator<PodFacts> edit) {
    rig.addEach(size, i -> edit.apply(pod(name + "-" + i, cpus(7)).gang(name, size)));
  }

  private NodeInfo arrive(String name, String rack) {
    rig.after(ofSeconds(2));
    NodeInfo node = node(name, rack, cpus(8)).withCreation(rig.planner.parts().timers.now());
    rig.nodes(node).after(ofSeconds(1));
    return node;
  }

  private List<String> held() {
    assertThat(rig.faults).isEmpty();
    return rig.planner.parts().state.nodeHolds().all().stream()
        .flatMap(
            hold ->
                hold.nodes(NodeHold.Cause.ARRIVAL).stream()
                    .map(node -> node.name() + " " + hold.holder().workloadKey().name()))
        .sorted()
        .toList();
  }
}
