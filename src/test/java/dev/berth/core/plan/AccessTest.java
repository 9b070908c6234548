package dev.berth.core.plan;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.berth.core.Facts;
import dev.berth.core.PlannerRig;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.kube.resources.PolicyResource;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.specs.Specs;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final String VOLCANO = "scheduling.volcano.sh/queue-name";
  private static final String LABS =
      "guarantee: {cpu: 8}, namespaceQueues: {namespaceSelector: {matchLabels: {team: lab}},"
          + " template: {guarantee: {cpu: 1w}, max: {cpu: 8}}}";

  private final PlannerRig rig = new PlannerRig().nodes(node("n", "r", cpus(8)));
  private final Planner planner = rig.planner;

  @Test
  void submittersAddUpDownTheTreeAndFollowTheirAncestors() {
    queue("org", "submitters: {namespaces: [a]}");
    queue("ml", "parent: org, submitters: {namespaces: [b]}");
    queue("vision", "parent: ml");
    queue("web", "parent: org");
    rig.add(asking("a1", "a", "vision"), asking("b1", "b", "vision"), asking("b2", "b", "web"));

    assertThat(List.of(queueOf("a1"), queueOf("b1"))).containsOnly("vision");
    assertThat(rig.refusalOf("b2").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);

    queue("ml", "submitters: {namespaces: [b]}");
    assertThat(rig.refusalOf("a1").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
    queue("org", "submitters: {namespaceSelector: {}}");
    assertThat(queueOf("b2")).isEqualTo("web");
  }

  @Test
  void aSelectorFollowsTheNamespacesLabelsAndWaitsToSeeThem() {
    queue(
        "gold",
        "submitters: {namespaceSelector: {matchExpressions: [{key: tier, operator: NotIn, values:"
            + " [guest]}]}}");
    rig.add(asking("waits", "a", "gold"), asking("runs", "a", "gold").on("n"));
    assertThat(rig.refusalOf("waits").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);

    namespace("a", "tier", "staff");
    assertThat(queueOf("runs")).isEqualTo("gold");
    assertThat(rig.nodeOf("waits")).isEqualTo("n");

    namespace("a", "tier", "guest");
    assertThat(queueOf("runs")).isEqualTo("default");
    assertThat(rig.refusalOf("waits").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
    assertThat(planner.snapshot().holds()).isEmpty();
  }

  @Test
  void aPodThatIsListedBeforeAClosedQueueIsNotToldThatItIsMissing() {
    planner.putPod(asking("early", "a", "gold").info());
    queue("gold", "");

    assertThat(rig.refusalOf("early").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
  }

  @Test
  void aServiceAccountCountsOnlyInItsOwnNamespace() {
    queue("gold", "submitters: {serviceAccounts: [ci/runner]}");
    addAs("runner", asking("own", "ci", "gold"));
    addAs("runner", asking("namesake", "other", "gold"));
    addAs("web", asking("neighbour", "ci", "gold"));

    assertThat(queueOf("own")).isEqualTo("gold");
    assertThat(rig.refusalOf("namesake").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
    assertThat(rig.refusalOf("neighbour").toString()).contains("nor is its service account web");
  }

  @Test
  void theFirstRuleWithALeafWinsThenTheQueuesThenTheDefaultQueue() {
    List.of("builds", "ml", "rest").forEach(name -> queue(name, ""));
    queue("tools", "namespaces: [ci]");
    namespace("lab", "team", "ml");
    addAs("runner", pod("runner", cpus(1)).in("ci"));
    addAs("runner", asking("stays", "ci", "tools"));
    rig.add(pod("tool", cpus(1)).in("ci"), pod("lab", cpus(1)).in("lab"), pod("stray", cpus(1)));

    mappings(
        "defaultQueue: rest, rules: [{namespace: lab, queue: later}, {serviceAccount: ci/runner,"
            + " queue: builds}, {namespaceSelector: {matchLabels: {team: ml}}, queue: ml}]");
    assertThat(List.of("runner", "stays", "tool", "lab", "stray"))
        .map(this::queueOf)
        .containsExactly("builds", "tools", "tools", "ml", "rest");

    queue("later", "");
    assertThat(queueOf("lab")).isEqualTo("later");
    queue("child", "parent: later");
    assertThat(queueOf("lab")).isEqualTo("ml");
    namespace("lab", "team", "web");
    assertThat(queueOf("lab")).isEqualTo("rest");
  }

  @Test
  void overrideSetsAsideWhatAMappedPodAsksFor() {
    queue("open", "submitters: {namespaceSelector: {}}");
    queue("mapped", "");
    rig.add(
        asking("label", "a", "open"),
        asking("typo", "a", "opne"),
        pod("foreign", cpus(1)).in("a").annotation(VOLCANO, "open"),
        asking("unmapped", "b", "open"));

    mappings("rules: [{namespace: a, queue: mapped}]");
    assertThat(List.of("label", "foreign")).map(this::queueOf).containsOnly("open");

    mappings("override: true, rules: [{namespace: a, queue: mapped}]");
    assertThat(List.of("label", "typo", "foreign")).map(this::queueOf).containsOnly("mapped");
    assertThat(rig.nodeOf("typo")).isEqualTo("n");
    assertThat(queueOf("unmapped")).isEqualTo("open");
  }

  @Test
  void namespacesShareTheirParentsGuaranteeAsTheyComeAndGo() {
    namespace("a", "team", "lab");
    queue("labs", LABS);
    rig.addEach(8, i -> pod("a" + i, cpus(1)).in("a").on("n"));
    assertThat(guarantees()).containsEntry("labs.a", 8000L);

    namespace("b", "team", "lab");
    rig.addEach(6, i -> pod("b" + i, cpus(1)).in("b"));
    assertThat(guarantees()).containsEntry("labs.a", 4000L).containsEntry("labs.b", 4000L);
    assertThat(rig.after(Duration.ofSeconds(5)).victims()).hasSize(4);

    planner.removeNamespace("b");
    rig.plan();
    assertThat(guarantees()).containsOnlyKeys("default", "labs", "labs.a");
    planner.removeQueue("labs");
    rig.plan();
    assertThat(guarantees()).containsOnlyKeys("default");
    assertThat(queueOf("a0")).isEqualTo("default");
  }

  @Test
  void noLabelOrForeignKeyReachesAnotherNamespacesLeaf() {
    queue("labs", LABS + ", submitters: {namespaceSelector: {}}");
    rig.add(asking("parent", "b", "labs"));
    assertThat(rig.refusalOf("parent").reason()).isEqualTo(Reason.QUEUE_IS_PARENT);

    namespace("a", "team", "lab");
    namespace("b", "team", "lab");
    rig.add(
        asking("label", "b", "labs.a"),
        asking("bound", "b", "labs.a").on("n"),
        pod("foreign", cpus(1)).in("b").annotation(VOLCANO, "labs.a"));
    assertThat(rig.refusalOf("label").reason()).isEqualTo(Reason.QUEUE_FORBIDDEN);
    assertThat(List.of("bound", "foreign")).map(this::queueOf).containsOnly("labs.b");
  }

  @Test
  void aDeclaredQueueKeepsItsNameAndItsNamespacesFromATemplate() {
    queue("labs", LABS);
    namespace("a", "team", "lab");
    rig.add(pod("p", cpus(1)).in("a").on("n"));

    queue("labs.a", "guarantee: {cpu: 1}, namespaces: [other]");
    assertThat(queueOf("p")).isEqualTo("default");
    planner.removeQueue("labs.a");
    rig.plan();
    assertThat(queueOf("p")).isEqualTo("labs.a");
    queue("own", "namespaces: [a]");
    assertThat(queueOf("p")).isEqualTo("own");
    assertThat(guarantees()).doesNotContainKey("labs.a");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"'ci/driver', default", "'ci/driver, ci/worker', gold"})
  void aWorkloadMovesOnlyIfEachOfItsServiceAccountsMaySubmit(String submitters, String charged) {
    queue("gold", "submitters: {serviceAccounts: [" + submitters + "]}");
    List<String> names = List.of("driver", "worker");
    names.forEach(name -> addAs(name, pod(name, cpus(1)).in("ci").workload("job").on("n")));

    for (String name : names) {
      addAs(name, pod(name, cpus(1)).in("ci").workload("job").on("n").label(Keys.QUEUE, "gold"));
    }

    assertThat(names).map(this::queueOf).containsOnly(charged);
  }

  @Test
  void headroomIsUnderTheTightestMaximum() {
    queue("org", "max: {cpu: 6}");
    queue("home", "parent: org, namespaces: [a], guarantee: {cpu: 3}, max: {cpu: 5}");
    queue("busy", "parent: org, namespaces: [b], submitters: {serviceAccounts: [a/runner]}");
    rig.add(pod("a", cpus(1)).in("a").on("n"), pod("b", cpus(3)).in("b").on("n"));

    assertThat(planner.accessOf("a"))
        .containsExactly(
            new QueueAccess(
                "busy",
                List.of(),
                List.of("runner"),
                Map.of("cpu", 0L),
                Map.of("cpu", 2000L),
                false,
                List.of()),
            new QueueAccess(
                "home",
                List.of("*"),
                List.of("*"),
                Map.of("cpu", 2000L),
                Map.of("cpu", 2000L),
                false,
                List.of()));
  }

  @Test
  void aNamespacesLeafStopsWithItsParent() {
    namespace("a", "team", "lab");
    planner.putQueue(
        Specs.queue("labs", Facts.START, read(LABS, QueueResource.Spec.class))
            .with(QueueState.STOPPED));
    rig.add(pod("p", cpus(1)).in("a"));

    assertThat(rig.refusalOf("p").reason()).isEqualTo(Reason.QUEUE_STOPPED);
    assertThat(planner.accessOf("a")).map(QueueAccess::stopped).containsExactly(true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          submitters: {serviceAccounts: [runner]} | "runner" in place of a service account as namespace/name
          submitters: {namespaceSelector: {matchLabels: {team: }}} | nothing in place of a label's value
          submitters: {namespaceSelector: {matchExpressions: [{key: a, operator: NotIn}]}} | needs values
          submitters: {namespaceSelector: {matchExpressions: [{key: a, operator: in}]}} | operator is not
          namespaceQueues: {template: {}} | needs a namespaceSelector
          namespaceQueues: {namespaceSelector: {}, template: {guarantee: {cpu: 4}}} | must be a weight
          namespaceQueues: {namespaceSelector: {}, template: {guarantee: {cpu: 1w}}} | own guarantee does not name
          namespaceQueues: {namespaceSelector: {}, template: {max: {cpu: 1w}}} | only a guarantee can be a weight
          namespaceQueues: {namespaceSelector: {}, template: {max: {gpu: 1}}} | template.max names "gpu"
          """)
  void anUnclearQueueIsRefused(String spec, String cause) {
    assertThatThrownBy(() -> queue("q", spec))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rules: [{namespace: a, queue: q}, {queue: q}] | rules[1] must have exactly one of
          rules: [{namespace: a, serviceAccount: a/b, queue: q}] | rules[0] must have exactly one of
          rules: [{namespace: a}] | rules[0].queue has nothing in place of
          defaultQueue: Root.A | "Root.A" in place of a queue's name
          """)
  void anUnclearMappingIsRefused(String spec, String cause) {
    assertThatThrownBy(() -> mappings(spec))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  private static Facts.PodFacts asking(String name, String namespace, String queue) {
    return pod(name, cpus(1)).in(namespace).label(Keys.QUEUE, queue);
  }

  private void addAs(String serviceAccount, Facts.PodFacts facts) {
    planner.putPod(facts.serviceAccount(serviceAccount).info());
    rig.plan();
  }

  private void queue(String name, String spec) {
    planner.putQueue(Specs.queue(name, Facts.START, read(spec, QueueResource.Spec.class)));
    rig.plan();
  }

  private void mappings(String spec) {
    planner.setPolicy(Specs.policy(read("mappings: {" + spec + "}", PolicyResource.Spec.class)));
    rig.plan();
  }

  private void namespace(String name, String key, String value) {
    planner.putNamespace(name, Map.of(key, value));
    rig.plan();
  }

  private String queueOf(String pod) {
    assertThat(rig.faults).isEmpty();
    return planner.parts().state.pod(pod).account().name();
  }

  private Map<String, Long> guarantees() {
    return planner.queueReports().stream()
        .collect(
            Collectors.toMap(
                QueueReport::name, queue -> queue.guarantee().getOrDefault("cpu", 0L)));
  }

  private static <T> T read(String fields, Class<T> type) {
    try {
      return YAML.readValue("{" + fields + "}", type);
    } catch (JsonProcessingException invalid) {
      throw new UncheckedIOException(invalid);
    }
  }
}
