package dev.berth.install;

import static dev.berth.install.Tools.CHART;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the chart renders and refuses, and the files that are generated from it. */
@RealCluster
class ChartIT {
  private static final String KUBERNETES = "--kube-version=1.34.3";

  private Tools tools;

  @BeforeEach
  void openAShell(Cluster cluster) {
    tools = new Tools(cluster.sandbox());
  }

  @Test
  void deployIsWhatTheChartRenders(@TempDir Path fresh) throws IOException {
    tools.script("deploy/generate", "helm", fresh.toString()).succeeded();

    try (Stream<Path> files = Files.walk(fresh)) {
      assertThat(files.filter(Files::isRegularFile))
          .hasSize(4)
          .allSatisfy(
              file ->
                  assertThat(Path.of("deploy").resolve(fresh.relativize(file)))
                      .as("run deploy/generate, and commit what it changes")
                      .hasSameTextualContentAs(file));
    }
  }

  @Test
  void theApiServerTakesThePlainManifestsWithoutAWarning() {
    tools.kubectl("apply", "-f", "deploy/namespace.yaml").succeeded();

    for (String file : List.of("deploy/berth.yaml", "deploy/attached/berth.yaml")) {
      assertThat(tools.kubectl("apply", "--dry-run=server", "-f", file).succeeded())
          .contains("deployment.apps/berth")
          .doesNotContain("Warning");
    }
  }

  @Test
  void aPodBelowTheRestrictedLevelWouldBeWarnedOf() {
    tools.kubectl("apply", "-f", "deploy/namespace.yaml").succeeded();
    String lax = "--set=podSecurityContext.seccompProfile.type=Unconfined";

    try {
      assertThat(tools.helm("install", "berth", CHART, "-n=berth", lax).succeeded())
          .contains("PodSecurity");
    } finally {
      tools.helm("uninstall", "berth", "-n=berth", "--no-hooks").succeeded();
    }
  }

  @Test
  void kubeSchedulerHasTheClustersVersionWithoutTheVendorsSuffix() {
    for (String version :
        List.of("v1.31.2", "v1.31.2-eks-7f9249a", "v1.31.2-gke.100", "v1.31.2+k3s1")) {
      assertThat(tools.helm("template", CHART, "--kube-version=" + version).succeeded())
          .contains("image: \"registry.k8s.io/kube-scheduler:v1.31.2\"");
    }
    assertThat(tools.helm("template", CHART, "--kube-version=v1.29.9").failed()).contains("1.30");
  }

  /**
   * Argo CD renders without a cluster, and undoes any field of its own that another has changed.
   */
  @Test
  void theWebhookSuitsManagedClustersAndItsCertificateIsNotRendered() {
    assertThat(tools.helm("template", "berth", CHART, KUBERNETES).succeeded())
        .contains("admissions.enforcer/disabled: \"true\"", "targetPort: 10250")
        .doesNotContain("caBundle:", "kind: Secret", "kind: Certificate");
  }

  @Test
  void certManagerFillsTheSecretThatThePodsMount() {
    String rendered =
        tools
            .helm(
                "template",
                "berth",
                CHART,
                KUBERNETES,
                "--namespace=berth",
                "--values=deploy/attached/values.yaml",
                "--set=attached.tls.certManager.enabled=true,attached.tls.secretName=mine")
            .succeeded();

    assertThat(rendered)
        .contains(
            "dnsNames: [berth-extender.berth.svc]\n  secretName: \"mine\"",
            "secret:\n            secretName: \"mine\"",
            "serverName: berth-extender.berth.svc");
  }

  @Test
  void theExposedApiGetsItsCertificateAndAdmitsTheChosenPeers() {
    String rendered =
        tools
            .helm(
                "template",
                "berth",
                CHART,
                KUBERNETES,
                "--namespace=berth",
                "--set=api.enabled=true,api.tls.certManager.issuerRef.name=ca",
                "--set=api.tls.certManager.dnsNames={berth.example.com}",
                "--set=networkPolicy.apiFrom[0].ipBlock.cidr=192.0.2.0/24")
            .succeeded();

    assertThat(rendered)
        .contains(
            "- berth.example.com\n    - berth-api.berth.svc\n  secretName: \"berth-api-tls\"",
            "secret:\n            secretName: \"berth-api-tls\"")
        .containsSubsequence("port: 8444}\n      from:", "podSelector", "cidr: 192.0.2.0/24");
  }

  @Test
  void nodesMayBePatchedOnlyOnRequest() {
    String rule = "resources: [nodes]\n    verbs: [patch]";

    assertThat(tools.helm("template", CHART, KUBERNETES).succeeded()).doesNotContain(rule);
    for (String value : List.of("rbac.patchNodes", "policy.autoscaling.preventScaleDown")) {
      assertThat(tools.helm("template", CHART, KUBERNETES, "--set=" + value + "=true").succeeded())
          .contains(rule);
    }
  }

  @Test
  void podGroupsMayBePatchedOnlyInVolcanosPlace() {
    String rule = "resources: [podgroups]\n    verbs: [patch]";
    String names = "--set=extraSchedulerNames=";

    assertThat(tools.helm("template", CHART, KUBERNETES, names + "{yunikorn}").succeeded())
        .doesNotContain(rule);
    assertThat(tools.helm("template", CHART, KUBERNETES, names + "{volcano}").succeeded())
        .contains(rule);
  }

  @Test
  void theNameOfAnInstalledSchedulerIsRefused(Cluster cluster) {
    cluster.create(Workload.named("other", "yunikorn-scheduler").unmanaged().deployment(1));
    String names = "--set=extraSchedulerNames=";

    assertThat(tools.helm("template", CHART, "--dry-run=server", names + "{yunikorn}").failed())
        .contains("installed as Deployment other/yunikorn-scheduler");
    tools.helm("template", CHART, "--dry-run=server", names + "{volcano}").succeeded();
  }

  @Test
  void wrongValuesAreRefusedByName() {
    Map.ofEntries(
            Map.entry("mode=sidecar", "side-by-side"),
            Map.entry("replicaCount=3", "replicaCount"),
            Map.entry("replicas=0", "replicas"),
            Map.entry("schedulerName=My Scheduler", "schedulerName"),
            Map.entry("policy.eviction.mode=observe", "Observe"),
            Map.entry("attached.clusterIP=berth.berth.svc", "clusterIP"),
            Map.entry("api.service.type=Ingress", "LoadBalancer"),
            Map.entry("mode=attached", "needs attached.nodeNames"),
            Map.entry("schedulerName=default-scheduler", "only with mode=attached"),
            Map.entry("extraSchedulerNames={default-scheduler}", "cannot list default-scheduler"),
            Map.entry("admissionPolicy.enabled=true", "needs admissionPolicy.namespaces"),
            Map.entry(
                "admissionPolicy.enabled=true,admissionPolicy.namespaces={kube-system}",
                "lists kube-system"))
        .forEach(
            (values, cause) ->
                assertThat(tools.helm("template", CHART, KUBERNETES, "--set=" + values).failed())
                    .as(values)
                    .contains(cause));
  }
}
