package dev.berth.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The chart, installed by the real helm in a namespace that enforces restricted Pod Security. */
record Release(Cluster cluster, Tools tools) implements AutoCloseable {
  static final String NAME = "berth";
  static final String NAMESPACE = "berth";

  private static final String KINDS =
      "deployments,services,configmaps,serviceaccounts,roles,rolebindings,clusterroles,"
          + "clusterrolebindings,networkpolicies,poddisruptionbudgets,priorityclasses,jobs,flowschemas,"
          + "mutatingwebhookconfigurations,validatingadmissionpolicies";

  static Release in(Cluster cluster) {
    Tools tools = new Tools(cluster.sandbox());
    tools.kubectl("apply", "-f", "deploy/namespace.yaml").succeeded();
    return new Release(cluster, tools);
  }

  /** Returns the notes. */
  String install(String... options) {
    return withoutWarning(List.of("install", NAME, Tools.CHART), options);
  }

  void upgrade(String... options) {
    withoutWarning(List.of("upgrade", NAME, Tools.CHART, "--reset-then-reuse-values"), options);
  }

  /** Needs a stock scheduler for the pod of the hook, whose container it runs. */
  void uninstall() {
    CompletableFuture<String> helm =
        CompletableFuture.supplyAsync(() -> withoutWarning(List.of("uninstall", NAME)));
    var hooks =
        cluster
            .client()
            .pods()
            .inNamespace(NAMESPACE)
            .withLabel("app.kubernetes.io/name", "berth-lift-gates");
    Pod hook =
        await("the hook's pod")
            .until(
                () -> hooks.list().getItems(),
                pods -> pods.stream().anyMatch(pod -> pod.getSpec().getNodeName() != null))
            .get(0);
    PodProcesses.runToItsEnd(tools, hook).succeeded();
    cluster.sandbox().kubelet().finish(hook);
    helm.join();
    await().untilAsserted(() -> assertThat(pods()).isEmpty());
    String selector = "--selector=app.kubernetes.io/name=berth";
    assertThat(tools.kubectl("get", KINDS, "-A", selector, "-o=name").succeeded()).isEmpty();
  }

  /** Waits until it has just so many pods, all running an image with this tag. */
  List<Pod> awaitPods(int count, String tag) {
    return await(count + " running pods of " + tag)
        .until(this::pods, pods -> pods.size() == count && pods.stream().allMatch(runs(tag)));
  }

  @Override
  public void close() {
    tools
        .helm("uninstall", NAME, "--namespace", NAMESPACE, "--ignore-not-found", "--no-hooks")
        .succeeded();
  }

  private static Predicate<Pod> runs(String tag) {
    return pod ->
        pod.getStatus().getPhase().equals("Running")
            && PodProcesses.container(pod, "berth").getImage().endsWith(":" + tag);
  }

  private List<Pod> pods() {
    var inNamespace = cluster.client().pods().inNamespace(NAMESPACE);
    return inNamespace.withLabel("app.kubernetes.io/name", "berth").list().getItems();
  }

  private String withoutWarning(List<String> command, String... options) {
    String[] arguments =
        Stream.of(command, List.of("--namespace", NAMESPACE), List.of(options))
            .flatMap(List::stream)
            .toArray(String[]::new);
    String output = tools.helm(arguments).succeeded();
    assertThat(output).doesNotContainIgnoringCase("warn").doesNotContain("PodSecurity");
    return output;
  }
}
