package dev.berth.core.plan;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.queue.spec.QueueSpec;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));

  @ParameterizedTest
  @CsvSource({
    "min-pods, many",
    "min-pods, 0",
    "min-pods, 2.5",
    "min-pods, 99999999999999999999",
    "min-pods, ''",
    "priority, high",
    "max-per-node, -1",
    "placement, Tight",
    "within, the rack",
    "excluded, [n]"
  })
  void aBadAnnotationKeepsThatPodAloneWaitingAndIsNamed(String key, String value) {
    rig.add(
        pod("bad", cpus(1)).workload("w").annotation("berth.dev/" + key, value),
        pod("good", cpus(1)).workload("w"));

    assertThat(rig.nodeOf("good")).isEqualTo("n");
    assertThat(rig.decisions)
        .singleElement()
        .satisfies(
            decision -> {
              assertThat(decision.reason()).isEqualTo(Reason.INVALID_ANNOTATION);
              assertThat(decision.message()).contains("berth.dev/" + key + " is \"" + value + "\"");
            });
  }

  @Test
  void annotationsAsPeopleTypeThemReadAsCleanOnes() {
    PodOptions typed =
        PodOptions.parse(
            Map.of(
                Keys.MIN_PODS,
                " 4\n",
                Keys.PLACEMENT,
                "pack",
                Keys.EXCLUDED,
                "a, b,\r\nc,,a\n",
                Keys.PRIORITY,
                "+5"));

    assertThat(typed)
        .isEqualTo(
            PodOptions.parse(
                Map.of(
                    Keys.MIN_PODS,
                    "4",
                    Keys.PLACEMENT,
                    "Pack",
                    Keys.EXCLUDED,
                    "a,b,c",
                    Keys.PRIORITY,
                    "5")));
    assertThat(typed.problem()).isNull();
  }

  @Test
  void anUnknownAnnotationGetsOneWarning() {
    Facts.PodFacts pod = pod("p", cpus(1)).annotation("berth.dev/colour", "4");
    rig.add(pod).add(pod.nominated("n"));

    assertThat(rig.decisions)
        .singleElement()
        .extracting(Decision::message)
        .asString()
        .contains("berth.dev/colour");
  }

  @Test
  void aPodStartsOnceItsQueueExistsAndLetsItsNamespaceIn() {
    rig.add(pod("p", cpus(1)).label(Keys.QUEUE, "gold"));
    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.UNKNOWN_QUEUE);

    rig.planner.putQueue(queue("gold", cpus(4), Resources.NONE));
    assertThat(rig.plan().refusalOf("p").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);

    rig.planner.putQueue(
        new QueueSpec(
            "gold",
            START,
            List.of(),
            List.of("team"),
            Map.of(),
            Map.of(),
            null,
            EvictionTimes.Overrides.NONE));
    assertThat(rig.plan().nodeOf("p")).isEqualTo("n");
  }

  @Test
  void namingTheDefaultQueueIsNoWayRoundAMaximum() {
    rig.planner.putQueue(queue("team", Resources.NONE, cpus(1)));
    rig.add(pod("p", cpus(2)).label(Keys.QUEUE, "default"));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
  }

  @Test
  void aPriorityAnnotationCannotRaiseAPodAboveItsClass() {
    rig.add(
        pod("running", cpus(8)).on("n"), pod("climber", cpus(8)).annotation(Keys.PRIORITY, "100"));
    assertThat(rig.victims()).isEmpty();

    rig.planner.putQueue(
        new QueueSpec(
            "team",
            START,
            List.of("team"),
            List.of(),
            Map.of(),
            Map.of(),
            10,
            EvictionTimes.Overrides.NONE));
    assertThat(rig.plan().victims()).containsExactly("running");
  }

  @Test
  void aGangWhoseMembersDisagreeHoldsNothing() {
    rig.add(pod("g0", cpus(1)).gang("g", 2), pod("g1", cpus(1)).gang("g", 3));

    assertThat(rig.nodesOf("g")).isEmpty();
    assertThat(rig.refusalOf("g0").message()).contains("berth.dev/min-pods is 3 for pod g1, but 2");
  }

  @Test
  void aFaultInPlanningOneWorkloadStopsNoOther() {
    NodeInfo sound = node("n", "r", cpus(8));
    Map<String, String> failsOnOneKey =
        new AbstractMap<>() {
          @Override
          public Set<Map.Entry<String, String>> entrySet() {
            return sound.labels().entrySet();
          }

          @Override
          public String get(Object key) {
            if (key.equals("cursed")) {
              throw new IllegalStateException("a defect");
            }
            return super.get(key);
          }
        };
    rig.nodes(new NodeInfo("m", failsOnOneKey, List.of(), sound.allocatable(), true))
        .add(
            pod("a-selects", cpus(1)).selecting("cursed", "x"),
            pod("b-prefers", cpus(1)).preferring("cursed", "x"),
            pod("c-plain", cpus(1)));

    assertThat(rig.planner.snapshot().holds()).containsOnlyKeys("c-plain");
    assertThat(rig.planner.snapshot().waits().values())
        .extracting(Refusal::reason)
        .containsExactly(Reason.FAULT, Reason.FAULT);
    assertThat(rig.faults)
        .anyMatch(fault -> fault.startsWith("team/a-selects"))
        .anyMatch(fault -> fault.startsWith("team/b-prefers"));
  }
}
