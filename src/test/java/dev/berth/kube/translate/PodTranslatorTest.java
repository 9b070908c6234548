package dev.berth.kube.translate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Constraints.HostPort;
import dev.berth.core.model.Constraints.PodSelector;
import dev.berth.core.model.Constraints.Spread;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodSpec;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Requirement;
import dev.berth.core.model.Requirement.Operator;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.Toleration;
import dev.berth.core.model.disruption.EvictionMark;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodTranslatorTest {
  private static final Instant TEN = Instant.parse("2026-01-01T10:00:00Z");

  private final PodTranslator translator =
      new PodTranslator(List.of("berth", "batch"), List.of("kube-system"));

  @ParameterizedTest
  @CsvSource({
    "berth, lab, true",
    "batch, lab, true",
    "default-scheduler, lab, false",
    ", lab, false",
    "berth, kube-system, false"
  })
  void managesThePodsOfItsSchedulersOutsideExcludedNamespaces(
      String scheduler, String namespace, boolean managed) {
    Pod pod = Manifests.pod("spec: {}");
    pod.getSpec().setSchedulerName(scheduler);
    pod.getMetadata().setNamespace(namespace);

    assertThat(translator.translate(pod).managed()).isEqualTo(managed);
  }

  @Test
  void keepsItsControllerAndOnlyBerthsAnnotationsWithoutTheWake() {
    PodInfo pod =
        translate(
            """
            metadata:
              annotations: {berth.dev/min-pods: '4', berth.dev/wake: now, other: x}
              ownerReferences: [{kind: ConfigMap, name: c, uid: '1'}, {apiVersion: batch/v1, kind: Job, name: j, uid: '2', controller: true}]
            spec: {priority: 7, preemptionPolicy: Never, terminationGracePeriodSeconds: 5, schedulingGates: [{name: g}]}
            """);

    assertThat(pod.annotations()).isEqualTo(Map.of("berth.dev/min-pods", "4"));
    assertThat(pod.owner()).isEqualTo(new Owner("Job", "j", "2", true));
    assertThat(pod.spec())
        .isEqualTo(
            new PodSpec(
                Resources.NONE, 7, false, Duration.ofSeconds(5), List.of("g"), Constraints.NONE));
  }

  @ParameterizedTest
  @CsvSource({"1970-01-01T00:00:01.000007Z, 1000007", "soon, 0", "+999999999-01-01T00:00:00Z, 0"})
  void theWebhooksTimeIsKeptApartFromTheAnnotations(String time, long micros) {
    PodInfo pod =
        translate(
            "metadata: {annotations: {berth.dev/admitted-at: '%s'}}\nspec: {}".formatted(time));

    assertThat(pod.admittedMicros()).isEqualTo(micros);
    assertThat(pod.annotations()).isEmpty();
  }

  @Test
  void equalPodsShareTheirParts() {
    String yaml =
        """
        metadata:
          labels: {app: web}
          annotations: {berth.dev/within: rack}
          ownerReferences: [{kind: Job, name: j, uid: '2', controller: true}]
        spec: {nodeSelector: {disk: ssd}, containers: [{resources: {requests: {cpu: 1}}}]}
        """;
    PodInfo first = translate(yaml);
    PodInfo second = translate(yaml);

    assertThat(second.labels()).isSameAs(first.labels());
    assertThat(second.annotations()).isSameAs(first.annotations());
    assertThat(second.owner()).isSameAs(first.owner());
    assertThat(second.spec()).isSameAs(first.spec());
    assertThat(translate(yaml.replace("cpu: 1", "cpu: 2")).spec().constraints())
        .isSameAs(first.spec().constraints());
  }

  @Test
  void theLongestGracePeriodCanStillBeAddedToATime() {
    Duration grace =
        translate("spec: {terminationGracePeriodSeconds: 9223372036854775807}")
            .spec()
            .gracePeriod();

    assertThat(TEN.plus(grace)).isAfter(TEN.plus(Duration.ofDays(3650)));
  }

  @ParameterizedTest
  @CsvSource({
    "False, Unschedulable, true",
    "False, SchedulerError, true",
    "False, SchedulingGated, false",
    "True, x, false"
  })
  void isUnschedulableOnlyOnceKubeSchedulerHasTried(
      String status, String reason, boolean expected) {
    String yaml =
        "status: {conditions: [{type: PodScheduled, status: '%s', reason: %s}]}"
            .formatted(status, reason);

    assertThat(translate(yaml).status().unschedulable()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"berth.dev/queue-limits, SHOWN", "example.com/other, NONE"})
  void aPodThatBerthHasShownToAutoscalersWasNotTried(String gate, PodStatus.Gate expected) {
    String yaml =
        """
        spec: {schedulingGates: [{name: %s}]}
        status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: '%s'}]}
        """
            .formatted(gate, ScaleUpRequest.condition().getMessage());

    assertThat(translate(yaml).status())
        .returns(expected, PodStatus::gate)
        .returns(false, PodStatus::unschedulable);
  }

  @ParameterizedTest(name = "{0} with {1} restarts")
  @CsvSource({
    "Pending, 0,",
    "Running, 0, 2026-01-01T10:05:00Z",
    "Running, 3, 2026-01-01T10:00:00Z"
  })
  void runsFromItsContainersStartUnlessThatRestarted(String phase, int restarts, Instant expected) {
    String yaml =
        """
        status:
          phase: %s
          startTime: '2026-01-01T10:00:00Z'
          containerStatuses: [{name: a, restartCount: %d, state: {running: {startedAt: '2026-01-01T10:05:00Z'}}}]
        """
            .formatted(phase, restarts);

    assertThat(translate(yaml).status().runningSince()).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}, with {1} and {2}")
  @CsvSource({
    "Succeeded, initContainerStatuses, containerStatuses, 2026-01-01T11:00:00Z",
    "Failed, containerStatuses, initContainerStatuses, 2026-01-01T11:00:00Z",
    "Running, initContainerStatuses, containerStatuses,"
  })
  void finishesWithItsLastContainer(String phase, String first, String last, Instant expected) {
    String yaml =
        """
        status:
          phase: %s
          %s: [{name: a, state: {terminated: {finishedAt: '2026-01-01T10:05:00Z'}}}, {name: b}]
          %s: [{name: c, state: {terminated: {finishedAt: '2026-01-01T11:00:00Z'}}}, {name: d, state: {terminated: {}}}]
        """
            .formatted(phase, first, last);

    assertThat(translate(yaml).status().finishedAt()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lab/train (queue research)",
        "",
        " a for b at 2026-01-01T00:00:00Z for c ",
        "100% \"ü\"\n$1"
      })
  void aMarkComesBackExactly(String asker) {
    EvictionMark mark = new EvictionMark(asker, TEN);
    Pod pod = Manifests.pod("status: {}");
    pod.getStatus().setConditions(List.of(EvictionNotice.of(mark, Instant.EPOCH)));

    assertThat(translator.translate(pod).status().mark()).isEqualTo(mark);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hello", "Berth will evict this pod at noon for you"})
  void aNoticeThatBerthDidNotWriteIsNoMark(String message) {
    String yaml =
        "status: {conditions: [{type: berth.dev/EvictionNotice, status: 'True', message: %s}]}"
            .formatted(message);

    assertThat(translate(yaml).status().mark()).isNull();
  }

  static Stream<Arguments> peerTerms() {
    LabelSelector web = LabelSelector.of("app", "web");
    return Stream.of(
        arguments(
            "no selector matches no pod",
            "",
            PodSelector.inNamespace("lab", LabelSelector.NOTHING)),
        arguments(
            "an empty one matches all",
            "labelSelector: {}",
            PodSelector.inNamespace("lab", LabelSelector.EVERYTHING)),
        arguments(
            "listed namespaces replace its own",
            "labelSelector: {matchLabels: {app: web}}, namespaces: [a]",
            PodSelector.inNamespace("a", web)),
        arguments(
            "an empty namespace selector matches all",
            "labelSelector: {matchLabels: {app: web}}, namespaceSelector: {}",
            new PodSelector(web, List.of(), LabelSelector.EVERYTHING)),
        arguments(
            "matchLabelKeys takes its own values",
            "labelSelector: {}, matchLabelKeys: [app, absent]",
            PodSelector.inNamespace("lab", web)),
        arguments(
            "mismatchLabelKeys excludes them",
            "labelSelector: {}, mismatchLabelKeys: [app]",
            PodSelector.inNamespace(
                "lab",
                new LabelSelector(
                    List.of(new Requirement("app", Operator.NOT_IN, List.of("web")))))));
  }

  @Test
  void aLabelThatChangesAfterThePodIsStoredCountsForItsSpreadAndNotForItsAffinity() {
    String rule =
        "topologyKey: zone, matchLabelKeys: [app, added],"
            + " labelSelector: {matchExpressions: [{key: app, operator: In, values: [old]}]}";
    Constraints constraints =
        translate(
                """
                metadata: {resourceVersion: '7', labels: {app: web, added: later}}
                spec:
                  topologySpreadConstraints: [{maxSkew: 1, %1$s}]
                  affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{%1$s}]}}
                """
                    .formatted(rule))
            .spec()
            .constraints();

    assertThat(constraints.affinity().get(0).pods().labels()).hasToString("app=old");
    assertThat(constraints.spread().get(0).pods().labels())
        .hasToString("app=old,app=web,added=later");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("peerTerms")
  void readsWhichPodsAnAffinityTermMeans(String story, String term, PodSelector expected) {
    Constraints constraints =
        constraints(
            "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, %s}]}}"
                .formatted(term));

    assertThat(constraints.antiAffinity())
        .containsExactly(new Constraints.PeerTerm(expected, "zone"));
    assertThat(constraints.affinity()).isEmpty();
  }

  @Test
  void aHardSpreadIsAConstraintAndASoftOneAWish() {
    Constraints constraints =
        constraints(
            """
            topologySpreadConstraints: [
              {topologyKey: a, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app]},
              {topologyKey: b, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, minDomains: 3,
               nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor},
              {topologyKey: c, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}]
            """);

    assertThat(constraints.spread())
        .containsExactly(
            new Spread(
                PodSelector.inNamespace("lab", LabelSelector.of("app", "web")),
                "a",
                1,
                1,
                true,
                false),
            new Spread(
                PodSelector.inNamespace("lab", LabelSelector.NOTHING), "b", 2, 3, false, true));
    assertThat(constraints.sizeOfPeerWishes()).isOne();
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "{matchExpressions: [{key: cores, operator: Gt, values: ['8']}]} | true",
        "{matchExpressions: [{key: cores, operator: Lt, values: ['8']}]} | false",
        "{matchExpressions: [{key: gpu, operator: Exists}]}, {matchExpressions: [{key: gpu,"
            + " operator: DoesNotExist}]} | true",
        "{matchFields: [{key: metadata.name, operator: In, values: [n1]}]} | true",
        "{matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]} | false",
        "{matchExpressions: [{key: cores, operator: Gt, values: ['-1']}]} | false",
        "{matchExpressions: [{key: disk, operator: In, values: [ssd, 'no such']}]} | false",
        "{} | false"
      })
  void aNodeMustMeetTheSelectorAndOneAffinityTerm(String terms, boolean matches) {
    Constraints constraints =
        constraints(
            "nodeSelector: {disk: ssd}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%s]}}}"
                .formatted(terms));

    assertThat(constraints.selects(node(Map.of("disk", "ssd", "cores", "16")))).isEqualTo(matches);
    assertThat(constraints.selects(node(Map.of("cores", "16")))).isFalse();
  }

  @Test
  void readsTolerationsHostPortsAndClaims() {
    Constraints constraints =
        constraints(
            """
            tolerations: [{operator: Exists}, {key: a, effect: NoExecute}, {key: b, operator: Equal, value: c}],
            initContainers: [{ports: [{hostPort: 1}]}, {restartPolicy: Always, ports: [{hostPort: 2, protocol: UDP}]}],
            containers: [{ports: [{containerPort: 80}, {hostPort: 3, hostIP: 127.0.0.1}]}],
            volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: tmp, ephemeral: {}}, {name: e, emptyDir: {}}]
            """);

    assertThat(constraints.tolerations())
        .containsExactly(
            new Toleration(null, null, null),
            new Toleration("a", "", Taint.Effect.NO_EXECUTE),
            new Toleration("b", "c", null));
    assertThat(constraints.hostPorts())
        .containsExactly(new HostPort("0.0.0.0", "UDP", 2), new HostPort("127.0.0.1", "TCP", 3));
    assertThat(constraints.claims()).containsExactly("data", "p-tmp");
  }

  private static NodeInfo node(Map<String, String> labels) {
    return new NodeInfo("n1", labels, List.of(), Resources.NONE, true);
  }

  private Constraints constraints(String spec) {
    return translate("{metadata: {labels: {app: web}}, spec: {" + spec + "}}").spec().constraints();
  }

  private PodInfo translate(String yaml) {
    return translator.translate(Manifests.pod(yaml));
  }
}
