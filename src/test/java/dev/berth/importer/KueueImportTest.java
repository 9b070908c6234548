package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KueueImportTest {
  private static final String A100 = object("ResourceFlavor", "a100", "nodeLabels: {gpu: a100}");
  private static final String ANY = object("ResourceFlavor", "any", "");

  @TempDir Path directory;

  @Test
  void flavorsBecomePartitionsThatAreTriedInOrder() {
    Imported imported = Imported.by("kueue", "deploy/examples/import/kueue.yaml");

    assertThat(imported.queueNames()).containsExactly("labs", "genomics", "robotics");
    assertThat(imported.queue("robotics", "/partitions/0/max")).isEqualTo("{'nvidia.com/gpu':'4'}");
    assertThat(imported.queue("robotics", "/partitions/1"))
        .isEqualTo("{'name':'spot','guarantee':{'nvidia.com/gpu':'4'}}");
    assertThat(imported.queue("robotics", "/defaultPartition")).isEqualTo("'reserved'");
    assertThat(imported.queue("robotics", "/fallbackPartitions")).isEqualTo("['spot']");
    assertThat(imported.queue("robotics", "/max/nvidia.com~1gpu")).isEqualTo("'0'");
    assertThat(imported.report())
        .contains("genomics: spec.resourceGroups[0].flavors[0].resources[0].lendingLimit");
  }

  @ParameterizedTest
  @CsvSource({"cohort, parent", "cohortName, parentName"})
  void aCohortHasItsOwnQuotaAndItsMembers(String cohort, String parent) throws IOException {
    Imported imported =
        imported(
            ANY,
            object("Cohort", "dept", parent + ": org, " + cpu("2, borrowingLimit: 1")),
            object("ClusterQueue", "a", cohort + ": dept, " + cpu("4, borrowingLimit: 500m")),
            object("ClusterQueue", "b", cohort + ": org, " + cpu("10")),
            object("ClusterQueue", "alone", cpu("3, borrowingLimit: 9")));

    assertThat(imported.shares("cpu", "100"))
        .containsEntry("org", "16 to 16")
        .containsEntry("dept", "6 to 7")
        .containsEntry("alone", "3 to 3");
    assertThat(imported.queue("a", "/max")).isEqualTo("{'cpu':'4.5'}");
    assertThat(imported.queue("b", "/max")).isEmpty();
  }

  @Test
  void cpuOfAnotherGroupLimitsTheGpuNodesAndAQueueGetsNoDeviceThatItLacks() throws IOException {
    Imported imported =
        imported(
            ANY,
            A100,
            object(
                "ClusterQueue",
                "gpus",
                "resourceGroups: [%s, %s]"
                    .formatted(group("a100", "nvidia.com/gpu", "8"), group("any", "cpu", "64"))),
            object("ClusterQueue", "cpus", cpu("4")));

    assertThat(imported.queue("gpus", "/partitions/0/max"))
        .isEqualTo("{'cpu':'64','nvidia.com/gpu':'8'}");
    assertThat(imported.queue("gpus", "/partitions/0/guarantee"))
        .isEqualTo("{'nvidia.com/gpu':'8'}");
    assertThat(imported.queue("gpus", "/fallbackPartitions")).isEqualTo("['a100']");
    assertThat(imported.queue("cpus", "/max")).isEqualTo("{'cpu':'4','nvidia.com/gpu':'0'}");
    assertThat(imported.queue("cpus", "/partitions")).isEqualTo("[]");
  }

  @Test
  void aNodeOfTwoFlavorsGoesToTheOneWithDevices() throws IOException {
    Imported imported =
        imported(
            A100,
            object("ResourceFlavor", "spot", "nodeLabels: {price: spot}"),
            object(
                "ClusterQueue",
                "q",
                "resourceGroups: [%s, %s]"
                    .formatted(
                        group("spot", "memory", "1.5Gi"), group("a100", "nvidia.com/gpu", "8"))));

    assertThat(imported.partition("spot", "/nodeSelector/matchExpressions"))
        .isEqualTo("[{'key':'gpu','operator':'NotIn','values':['a100']}]");
    assertThat(imported.queue("q", "/partitions/0/guarantee")).isEqualTo("{'memory':'1536Mi'}");
  }

  @Test
  void aNamespaceNeedsALocalQueueThatIsOpenAndTheLabels() throws IOException {
    Imported imported =
        imported(
            ANY,
            object(
                "ClusterQueue",
                "ml.prod",
                "namespaceSelector: {matchLabels: {team: ml}}, " + cpu("1")),
            object("ClusterQueue", "nobodys", cpu("1")),
            object("LocalQueue", "default, namespace: a", "clusterQueue: ml.prod"),
            object("LocalQueue", "x, namespace: b", "clusterQueue: ml.prod, stopPolicy: Hold"),
            object("LocalQueue", "x, namespace: c", "clusterQueue: nobodys"),
            object("LocalQueue", "x, namespace: d", "clusterQueue: absent"));

    String both =
        "{'matchLabels':{'team':'ml'},'matchExpressions':"
            + "[{'key':'kubernetes.io/metadata.name','operator':'In','values':['a']}]}";
    assertThat(imported.queue("ml-prod", "/submitters/namespaceSelector")).isEqualTo(both);
    assertThat(imported.policy("/mappings/rules/0/namespaceSelector")).isEqualTo(both);
    assertThat(imported.queue("nobodys", "/submitters")).isEmpty();
    assertThat(imported.queue("held", ""))
        .isEqualTo("{'state':'Stopped','submitters':{'namespaces':['b','c','d']}}");
    assertThat(imported.policy("/mappings/aliases/1"))
        .isEqualTo("{'namespace':'b','name':'x','queue':'held'}");
  }

  @ParameterizedTest
  @CsvSource({
    "Never, Never, Disabled",
    "Any, Never, Observe",
    "LowerPriority, LowerPriority, Observe",
    "Any, LowerPriority, Enforce"
  })
  void itEnforcesOnlyIfKueueEvictedAsMuch(String reclaim, String within, String mode)
      throws IOException {
    String spec =
        "cohortName: c, preemption: {reclaimWithinCohort: %s, withinClusterQueue: %s}"
            .formatted(reclaim, within);

    assertThat(imported(object("ClusterQueue", "q", spec)).policy("/eviction/mode"))
        .isEqualTo("'" + mode + "'");
  }

  @Test
  void aTopologyBecomesLevels() throws IOException {
    Imported imported =
        imported(
            object("ClusterQueue", "q", ""),
            object(
                "Topology",
                "t",
                "levels: [{nodeLabel: x.io/hall}, {nodeLabel: x.io/shelf}, {nodeLabel:"
                    + " kubernetes.io/hostname}]"));

    assertThat(imported.policy("/topology/levels"))
        .isEqualTo("[{'name':'hall','labels':['x.io/hall']},{'name':'rack'}]");
    assertThat(imported.policy("/topology/rack")).isEqualTo("['x.io/shelf']");
  }

  @Test
  void whatTheApiServerAddsIsNotReportedAndAMisspeltFieldIs() throws IOException {
    Imported imported =
        imported(
            """
            apiVersion: v1
            kind: List
            items:
              - apiVersion: kueue.x-k8s.io/v1beta1
                kind: ClusterQueue
                metadata: {name: q, uid: "1", finalizers: [kueue.x-k8s.io/resource-in-use]}
                spec:
                  cohrot: c
                  flavorFungibility: {whenCanBorrow: Borrow, whenCanPreempt: TryNextFlavor}
                  preemption: {borrowWithinCohort: {policy: Never}, reclaimWithinCohort: Never}
                  queueingStrategy: BestEffortFIFO
                  stopPolicy: None
                status: {pendingWorkloads: 3}
            """,
            object("AdmissionCheck", "check", ""));

    assertThat(imported.report().lines())
        .filteredOn(line -> line.startsWith("  "))
        .containsExactly("  ClusterQueue q: spec.cohrot", "  AdmissionCheck check");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ClusterQueue | resourceGroups: 3  | :9: ClusterQueue x: spec.resourceGroups must be a list
          ClusterQueue | stopPolicy: hold   | spec.stopPolicy must be one of None, Hold, HoldAndDrain
          ClusterQueue | resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, nominalQuota: 4GB}]}]}] | nominalQuota must be a quantity
          Cohort       | parentName: x      | its parents form a cycle
          LocalQueue   | stopPolicy: None   | spec.clusterQueue is missing
          """)
  void badInputIsRefusedWithItsCause(String kind, String spec, String cause) throws IOException {
    Cli run =
        Cli.run("import", "kueue", file(object("ClusterQueue", "q", ""), object(kind, "x", spec)));

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(cause);
  }

  private static String cpu(String quota) {
    return "resourceGroups: [" + group("any", "cpu", quota) + "]";
  }

  private static String group(String flavor, String resource, String quota) {
    return "{coveredResources: [%s], flavors: [{name: %s, resources: [{name: %s, nominalQuota: %s}]}]}"
        .formatted(resource, flavor, resource, quota);
  }

  private static String object(String kind, String name, String spec) {
    return "apiVersion: kueue.x-k8s.io/v1beta2\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n"
        .formatted(kind, name, spec);
  }

  private Imported imported(String... objects) throws IOException {
    return Imported.by("kueue", file(objects));
  }

  private String file(String... objects) throws IOException {
    return Files.writeString(directory.resolve("kueue.yaml"), String.join("---\n", objects))
        .toString();
  }

  @Test
  void admissionFairSharingIsNamedWithItsNearestMatch() throws IOException {
    String scope = "admissionScope: {admissionMode: %s}, " + cpu("4");

    Imported imported =
        imported(
            ANY,
            object("ClusterQueue", "a", scope.formatted("UsageBasedAdmissionFairSharing")),
            object("ClusterQueue", "b", scope.formatted("NoAdmissionFairSharing")));

    assertThat(imported.report())
        .contains("a: spec.admissionScope.admissionMode", "order History is the nearest match")
        .doesNotContain("b: spec.admissionScope");
  }
}
