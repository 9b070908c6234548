package dev.berth.kube.translate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.Taint;
import dev.berth.core.model.disruption.Replacement;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.Location;
import dev.berth.kube.translate.storage.Storage;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherKindsTest {
  @ParameterizedTest
  @CsvSource({
    "False, False, false",
    "Unknown, False, false",
    "True, True, false",
    "True, False, true"
  })
  void aNodeIsSchedulableWhenReadyAndNotCordoned(
      String ready, boolean cordoned, boolean schedulable) {
    assertThat(node(ready, cordoned, "10:00").schedulable()).isEqualTo(schedulable);
  }

  @Test
  void aHeartbeatChangesNothingAboutANode() {
    NodeInfo node = node("True", false, "10:00");

    assertThat(node("True", false, "10:05")).isEqualTo(node);
    assertThat(node.allocatable()).hasToString("cpu=7500m, pods=110");
    assertThat(node.taints())
        .containsExactly(new Taint("spot", "", Taint.Effect.PREFER_NO_SCHEDULE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{} | 1",
        "{parallelism: 8} | 8",
        "{parallelism: 8, completions: 3} | 3",
        "{parallelism: 2, completions: 9} | 2"
      })
  void aJobRunsNoMorePodsAtOnceThanItNeeds(String spec, int expected) {
    Job job =
        Manifests.read("{metadata: {namespace: lab, name: j}, spec: " + spec + "}", Job.class);

    assertThat(Controllers.job(job).expectedPods()).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "up to date | {} | {observedGeneration: 2, disruptionsAllowed: 1, currentHealthy: 3,"
            + " desiredHealthy: 2} | 1 | true",
        "behind its spec | {} | {observedGeneration: 1, disruptionsAllowed: 1} | 0 | false",
        "short of healthy pods | {} | {observedGeneration: 2, currentHealthy: 1, desiredHealthy: 2}"
            + " | 0 | false",
        "always lets unready pods go | {unhealthyPodEvictionPolicy: AlwaysAllow} |"
            + " {observedGeneration: 2, desiredHealthy: 2} | 0 | true"
      })
  void aBudgetAllowsWhatTheEvictionApiWould(
      String story, String spec, String status, int allowed, boolean freesUnready) {
    BudgetInfo budget = budget(spec, status);

    assertThat(budget.disruptionsAllowed()).isEqualTo(allowed);
    assertThat(budget.freesUnready()).isEqualTo(freesUnready);
  }

  @Test
  void aBudgetWithNoSelectorCoversNoPodAndWithAnEmptyOneAll() {
    assertThat(budget("{}", "{}").selector().matches(Map.of("a", "b"))).isFalse();
    assertThat(budget("{selector: {}}", "{}").selector().matches(Map.of("a", "b"))).isTrue();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "bound | annotations: {pv.kubernetes.io/bind-completed: 'yes'} | volumeName: v | Immediate"
            + " | BOUND",
        "still binding | | volumeName: v | WaitForFirstConsumer | UNUSABLE",
        "provisioned for its pod | | | WaitForFirstConsumer | WAITS_FOR_POD",
        "not provisioned yet | | | Immediate | UNUSABLE",
        "being deleted | deletionTimestamp: '2026-01-01T10:00:00Z' | | WaitForFirstConsumer |"
            + " UNUSABLE"
      })
  void aClaimIsUsableWhenBoundOrWaitingForItsPod(
      String story, String metadata, String spec, String mode, ClaimInfo.State expected) {
    Storage.Claim claim =
        Storage.claim(
            Manifests.read(
                "{metadata: {namespace: lab, name: c, %s}, spec: {storageClassName: s, %s}}"
                    .formatted(Objects.toString(metadata, ""), Objects.toString(spec, "")),
                PersistentVolumeClaim.class));
    Storage.Provisioner provisioner =
        Storage.storageClass(
            Manifests.read(
                "{metadata: {name: s}, volumeBindingMode: " + mode + "}", StorageClass.class));

    assertThat(
            claim
                .join(new Storage.Disk("v", Location.ANYWHERE, null, false, null), provisioner)
                .state())
        .isEqualTo(expected);
  }

  @Test
  void onlyANumberOfPodsIsKeptAsABudgetsMinimum() {
    assertThat(budget("{minAvailable: 3}", "{}").minAvailable()).isEqualTo(3);
    assertThat(budget("{minAvailable: 30%}", "{}").minAvailable()).isNull();
    assertThat(budget("{maxUnavailable: 3}", "{}").minAvailable()).isNull();
  }

  private static BudgetInfo budget(String spec, String status) {
    return Budgets.translate(
        Manifests.read(
            "{metadata: {namespace: lab, name: b, generation: 2}, spec: %s, status: %s}"
                .formatted(spec, status),
            PodDisruptionBudget.class));
  }

  private static NodeInfo node(String ready, boolean cordoned, String heartbeat) {
    return Nodes.translate(
        Manifests.read(
            """
            metadata: {name: n1, resourceVersion: '%3$s'}
            spec: {unschedulable: %2$s, taints: [{key: spot, effect: PreferNoSchedule}]}
            status:
              allocatable: {cpu: 7500m, pods: 110}
              conditions: [{type: Ready, status: '%1$s', lastHeartbeatTime: '2026-01-01T%3$s:00Z'}]
            """
                .formatted(ready, cordoned, heartbeat),
            Node.class));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{parallelism: 3} | 0 | ALWAYS",
        "{parallelism: 3} | 1 | NEVER",
        "{parallelism: 3, completions: 3} | 1 | ALWAYS",
        "{suspend: true} | 0 | NEVER"
      })
  void aJobReplacesPodsOnlyWhileItCreatesAny(String spec, int succeeded, Replacement expected) {
    String job = "{metadata: {namespace: lab, name: j}, spec: %s, status: {succeeded: %d}}";

    assertThat(
            Controllers.job(Manifests.read(job.formatted(spec, succeeded), Job.class))
                .replacement())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{parallelism: 3} | 0 | 0",
        "{parallelism: 3, completions: 10} | 2 | 5",
        "{parallelism: 3, completions: 10} | 8 | 0"
      })
  void aJobHasPodsToComeBeyondThoseThatItRunsAtOnce(String spec, int succeeded, int expected) {
    String job = "{metadata: {namespace: lab, name: j}, spec: %s, status: {succeeded: %d}}";

    assertThat(
            Controllers.job(Manifests.read(job.formatted(spec, succeeded), Job.class)).podsToCome())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "OrderedReady, null, IN_ORDER",
    "Parallel, null, ALWAYS",
    "Parallel, \"2025-01-01T00:00:00Z\", NEVER"
  })
  void aStatefulSetReplacesPodsByItsPolicy(String policy, String deleted, Replacement expected) {
    StatefulSet set =
        Manifests.read(
            "{metadata: {namespace: lab, name: s, deletionTimestamp: %s}, spec: {podManagementPolicy: %s}}"
                .formatted(deleted, policy),
            StatefulSet.class);

    assertThat(Controllers.statefulSet(set).replacement()).isEqualTo(expected);
  }
}
