package dev.berth.kube.config;

import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.spec.InvalidQueues;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * From Queues as they are written to the pod in namespace {@code team}. BAD is an invalid field.
 */
class InvalidQueuesTest {
  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", gpus(8)));
  private final DeclaredQueues declared = new DeclaredQueues();
  private final Map<String, Declared<QueueResource.Spec, QueueSpec>> judged = new TreeMap<>();

  @BeforeEach
  void labelTheNamespace() {
    rig.planner.putNamespace("team", Map.of("tier", "lab"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          by namespace | q BAD, namespaces: [team] | | | q
          of the wrong type | q priority: high, namespaces: [team] | | | q
          by label | q BAD | | berth.dev/queue=q | q
          naming default is no way round | q BAD, namespaces: [team] | | berth.dev/queue=default | q
          by template | q BAD, namespaceQueues: {namespaceSelector: {matchLabels: {tier: lab}}} | | | q
          by a template's leaf | q BAD, namespaceQueues: {namespaceSelector: {}} | | berth.dev/queue=q.team | q
          listed, ahead of a template | t namespaceQueues: {namespaceSelector: {}}; q BAD, namespaces: [team] | | | q
          under an invalid parent | p BAD; q parent: p, namespaces: [team] | | | q
          under a missing parent | q parent: p, namespaces: [team] | | | q
          split off its parent | p namespaces: [team]; q BAD, parent: p, namespaces: [team] | | | q
          added by an invalid edit | q namespaces: [x]; q BAD, namespaces: [x, team] | | | q
          default itself | default BAD | | | default
          by rule | q BAD; v namespaces: [team] | rules: [{namespace: team, queue: q}] | | q
          by overriding rule | q BAD; v namespaces: [team] | override: true, rules: [{namespace: team, queue: q}] | berth.dev/queue=v | q
          by defaultQueue | q BAD | defaultQueue: q | | q
          by Kueue's label | q BAD, submitters: {namespaces: [team]} | | kueue.x-k8s.io/queue-name=q | q
          by its parent's submitters | p submitters: {namespaces: [team]}; q BAD, parent: p | | kueue.x-k8s.io/queue-name=q | q
          not another namespace's | q BAD, namespaces: [x] | | |
          not an unselected one | q BAD, namespaceQueues: {namespaceSelector: {matchLabels: {tier: x}}} | | |
          not with a last valid spec | q namespaces: [team]; q BAD, namespaces: [team] | | |
          not if made its own parent | q namespaces: [team]; q parent: q, namespaces: [team] | | |
          not with a last valid default | default priority: 1; default BAD | | |
          not from a valid Queue | v namespaces: [team]; q BAD, namespaces: [team] | | |
          not if it asks for an open one | v submitters: {namespaces: [team]}; q BAD, namespaces: [team] | | berth.dev/queue=v |
          not behind a live rule | v priority: 1; q BAD, namespaces: [team] | rules: [{namespace: team, queue: v}] | |
          not by defaultQueue with its own | v namespaces: [team]; q BAD | defaultQueue: q | |
          not by a closed Kueue name | q BAD | | kueue.x-k8s.io/queue-name=q |
          """)
  void aPodWaitsForTheInvalidQueueThatWouldTakeIt(
      String story, String queues, String mappings, String label, String awaited) {
    PodFacts pod = pod("p", gpus(1));
    if (label != null) {
      pod.label(label.split("=", -1)[0], label.split("=", -1)[1]);
    }
    if (mappings != null) {
      rig.planner.setPolicy(
          Specs.policy(
              Manifests.read("{mappings: {" + mappings + "}}", PolicyResource.Spec.class)));
    }

    apply(queues);
    rig.add(pod);

    if (awaited == null) {
      assertThat(rig.nodeOf("p")).isEqualTo("n");
    } else {
      assertThat(rig.refusalOf("p").message())
          .isEqualTo("its Queue is invalid: Queue %s: %s", awaited, judged.get(awaited).problem());
    }
  }

  @Test
  void runningPodsAreLeftAloneAndWaitingOnesStartOnceItIsMended() {
    rig.add(pod("running", gpus(1)).on("n"), pod("held", gpus(1)));

    apply("q BAD, namespaces: [team]");

    assertThat(rig.plan().refusalOf("held").reason()).isEqualTo(Reason.QUEUE_INVALID);
    assertThat(rig.victims()).isEmpty();
    assertThat(rig.decisions).noneMatch(it -> it.outcome() == Outcome.WARNED);

    apply("q namespaces: [team]");
    assertThat(rig.plan().nodeOf("held")).isEqualTo("n");
  }

  @Test
  void eachResourceThatNoNodeOffersIsNamedUntilOneDoes() {
    apply(
        "q max: {nvidia.com/gpus: 2, nvidia.com/gpu: 2}, limits: {largestPod: {amd.com/gpu: 1}},"
            + " partitions: [{name: fast, guarantee: {nvidia.com/gpus: 1}}]");
    String nearest = ", which no node offers (the nearest that one does is nvidia.com/gpu)";

    assertThat(unoffered())
        .containsExactly(
            "max names nvidia.com/gpus" + nearest,
            "limits.largestPod names amd.com/gpu" + nearest,
            "partitions[0].guarantee names nvidia.com/gpus" + nearest);

    rig.nodes(node("m", "r", Resources.of("nvidia.com/gpus", 1)));
    assertThat(unoffered()).singleElement().asString().contains("amd.com/gpu");
  }

  private List<String> unoffered() {
    return rig.plan().planner.queueReports().stream()
        .flatMap(it -> it.unoffered().stream())
        .toList();
  }

  /** One after the other. Each is a name and a spec. */
  private void apply(String queues) {
    for (String queue : queues.replace("BAD", "guarantee: {gpu: 8}").split("; ", -1)) {
      String[] parts = queue.split(" ", 2);
      String text =
          "{metadata: {name: %s, uid: u, creationTimestamp: '2026-01-01T10:00:00Z'}, spec: {%s}}"
              .formatted(parts[0], parts[1]);
      declared.put(
          parts[0], Configuration.readQueue(Manifests.read(text, GenericKubernetesResource.class)));
      judged.putAll(declared.judge());
    }
    judged.values().stream()
        .map(Declared::value)
        .filter(Objects::nonNull)
        .forEach(rig.planner::putQueue);
    rig.planner.setInvalidQueues(
        new InvalidQueues(
            judged.values().stream().flatMap(it -> InvalidQueueSpecs.read(it).stream()).toList()));
  }
}
