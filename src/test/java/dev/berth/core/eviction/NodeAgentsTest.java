package dev.berth.core.eviction;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Step;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.core.model.policy.Policy;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class NodeAgentsTest {
  private static final int CRITICAL = 2_000_000_000;
  private static final String HOSTNAME = "kubernetes.io/hostname";
  private static final Resources WHOLE = cpus(8).plus(gibibytes(32)).plus(gpus(1));

  private final PlannerRig rig = new PlannerRig();

  @BeforeEach
  void declare() {
    rig.planner.setPolicy(Policy.DEFAULT.with(new IsolationRule(List.of("default"))));
    rig.planner.putQueue(queue("owner", WHOLE, Resources.NONE));
    rig.planner.putQueue(queue("tenant", Resources.NONE, Resources.NONE));
    rig.nodes(node("n", "r", WHOLE));
  }

  static Stream<Arguments> agents() {
    return Stream.of(
        arguments("of a DaemonSet", daemon("p", cpus(2).plus(gibibytes(8)))),
        arguments("system-critical", pod("p", cpus(1)).priority(CRITICAL)),
        arguments("both, in a queue", daemon("p", cpus(1)).priority(CRITICAL).in("tenant")),
        arguments("apart from its like", daemon("p", cpus(1)).awayFrom("p", HOSTNAME)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("agents")
  void anAgentIsNoVictim(String story, PodFacts agent) {
    rig.add(agent.on("n"), owner(WHOLE));

    assertThat(rig.victims()).isEmpty();
    assertThat(rig.planner.why("owner", "owner").tree().walk().map(Step::name))
        .contains("NodeAgent");
  }

  static Stream<Arguments> attempts() {
    return Stream.of(
        arguments("a GPU", daemon("p", gpus(1)).priority(CRITICAL)),
        arguments("much cpu", daemon("p", cpus(3)).priority(CRITICAL)),
        arguments("a quarter, in a queue", daemon("p", cpus(2)).priority(CRITICAL).in("tenant")),
        arguments("much memory", daemon("p", gibibytes(9)).priority(CRITICAL)),
        arguments("nearly critical", pod("p", cpus(1)).priority(CRITICAL - 1)),
        arguments("only a DaemonSet's, in a queue", daemon("p", cpus(1)).in("tenant")),
        arguments("only critical, in a queue", pod("p", cpus(1)).priority(CRITICAL).in("tenant")),
        arguments("an unknown queue", daemon("p", cpus(1)).in("tenant").label(Keys.QUEUE, "none")),
        arguments("a gang", daemon("p", cpus(1)).gang("g", 1)),
        arguments("an isolated pod", daemon("p", cpus(1)).annotation(Keys.ISOLATED, "true")),
        arguments(
            "repelling another namespace",
            daemon("p", cpus(1)).in("owner").awayFrom("x", HOSTNAME).in("team")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("attempts")
  void anythingMoreIsABorrower(String story, PodFacts borrower) {
    rig.add(borrower.on("n"), owner(WHOLE));

    assertThat(rig.victims()).containsExactly("p");
  }

  @Test
  void theOldestAgentsHaveTheQuarter() {
    rig.add(
        daemon("old", cpus(1)).aged(4).on("n"),
        daemon("large", cpus(2)).aged(3).on("n"),
        daemon("young", cpus(1)).aged(2).on("n"),
        daemon("youngest", cpus(1)).aged(1).on("n"),
        owner(cpus(6)));

    assertThat(rig.victims()).containsExactly("large", "youngest");
  }

  @Test
  void aSmallNodeStillHasOneCpuForItsAgents() {
    rig.nodes(node("n", "r", cpus(2))).add(daemon("p", cpus(1)).on("n"), owner(cpus(2)));

    assertThat(rig.victims()).isEmpty();
  }

  @Test
  void podsThatRequestNothingCannotKeepEverySlot() {
    rig.addEach(110, i -> daemon("p" + i, Resources.NONE).on("n")).add(owner(cpus(1)));

    assertThat(rig.victims()).hasSize(1);
  }

  @Test
  void aNodeHoldKeepsOffALikePodButNoAgent() {
    rig.nodes(node("full", "r", cpus(100)));
    rig.add(pod("service", cpus(100)).aged(9000).ownedBy("StatefulSet", "s").on("full"));
    rig.add(
        pod("job", cpus(4)).aged(3700).ownedBy("Job", "j").on("n"), pod("big", cpus(8)).aged(7200));
    rig.after(Duration.ofMinutes(20)).after(Duration.ofSeconds(2));
    assertThat(rig.planner.snapshot().heldNodes()).containsOnlyKeys("n");

    rig.add(pod("plain", cpus(1)).aged(1), daemon("agent", cpus(1)));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("agent");
  }

  @Test
  void aDaemonSetsAgentJoinsAnIsolatedPod() {
    rig.add(pod("alone", cpus(1)).annotation(Keys.ISOLATED, "true").on("n"));

    rig.add(pod("plain", cpus(1)).aged(1), daemon("agent", cpus(1)), daemon("large", cpus(3)));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("agent");
  }

  @Test
  void anIsolatedPodJoinsADaemonSetsAgent() {
    rig.add(
        daemon("agent", cpus(1)).on("n"), pod("alone", cpus(1)).annotation(Keys.ISOLATED, "true"));

    assertThat(rig.nodeOf("alone")).isEqualTo("n");
  }

  @ParameterizedTest
  @EnumSource(PartitionSpec.Mode.class)
  void aDaemonSetsAgentStartsInAnyPartition(PartitionSpec.Mode mode) {
    rig.planner.putPartition(new PartitionSpec("pool", START, LabelSelector.of("pool", "x"), mode));
    rig.nodes(node("apart", "r", WHOLE, "pool", "x"));

    rig.add(daemon("agent", cpus(1)).selecting(HOSTNAME, "apart"));

    assertThat(rig.nodeOf("agent")).isEqualTo("apart");
  }

  @Test
  void nothingElseEntersAnExclusivePartition() {
    rig.planner.putPartition(
        new PartitionSpec(
            "pool", START, LabelSelector.of("pool", "x"), PartitionSpec.Mode.EXCLUSIVE));
    rig.nodes(node("apart", "r", WHOLE, "pool", "x"));

    rig.add(
        daemon("gpu", gpus(1)).selecting(HOSTNAME, "apart"),
        daemon("tenants", cpus(1)).in("tenant").selecting(HOSTNAME, "apart"),
        pod("critical", cpus(1)).priority(CRITICAL).selecting(HOSTNAME, "apart"));

    assertThat(rig.nodesOf("")).isEmpty();
  }

  private static PodFacts daemon(String name, Resources requests) {
    return pod(name, requests).ownedBy("DaemonSet", name);
  }

  private static PodFacts owner(Resources requests) {
    return pod("owner", requests).in("owner");
  }

  private static Resources gibibytes(long count) {
    return Resources.of(Resources.MEMORY, count << 30);
  }
}
