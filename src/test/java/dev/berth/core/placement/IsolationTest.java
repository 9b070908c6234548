package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.policy.IsolationRule;
import dev.berth.core.model.policy.Policy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class IsolationTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("a", "r1", cpus(8)));

  @Test
  void itWaitsUntilThePolicyListsItsQueue() {
    rig.add(isolated("alone"));
    assertThat(rig.refusalOf("alone").reason()).isEqualTo(Reason.INVALID_ANNOTATION);
    assertThat(rig.refusalOf("alone").message()).contains("isolation.queues", "queue default");

    assertThat(allow("default").nodeOf("alone")).isEqualTo("a");
    assertThat(allow("another").nodesOf("alone")).isEmpty();
  }

  @Test
  void aRunningPodKeepsOthersOutOnlyWhileItsQueueIsListed() {
    allow("default").add(isolated("alone").on("a"), pod("stranger", cpus(1)));
    assertThat(rig.refusalOf("stranger").reason()).isEqualTo(Reason.NO_ROOM);

    assertThat(allow("another").nodeOf("stranger")).isEqualTo("a");
  }

  @Test
  void itSharesWithUnmanagedPodsAndItsOwnWorkload() {
    allow("default")
        .add(pod("daemon", cpus(1)).unmanaged().on("a"), isolated("alone"))
        .add(pod("stranger", cpus(1)).aged(-1), pod("twin", cpus(1)).workload("w").aged(-1));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("alone", "twin");
  }

  @Test
  void aValueThatIsNeitherTrueNorFalseHoldsNothing() {
    allow("default").add(pod("vague", cpus(1)).annotation(Keys.ISOLATED, "2"));

    assertThat(rig.refusalOf("vague").message()).contains("must be true or false");
    assertThat(rig.nodesOf("vague")).isEmpty();
  }

  private PlannerRig allow(String queue) {
    rig.planner.setPolicy(Policy.DEFAULT.with(new IsolationRule(List.of(queue))));
    return rig.after(Duration.ofSeconds(2));
  }

  private static PodFacts isolated(String name) {
    return pod(name, cpus(1)).workload("w").annotation(Keys.ISOLATED, "true");
  }
}
