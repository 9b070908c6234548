package dev.berth.cluster.fit;

import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.SchedulerConfig;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * A real kube-scheduler with the default filters. Its extender notes the nodes that it is offered,
 * and refuses them all. It may only read, which spares the API server two writes for each pod.
 */
final class StockScheduler implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String ACCOUNT = "reader";
  private static final String DEFAULT_GATES =
      "--feature-gates=DRAExtendedResource=false,DRAPartitionableDevices=false,"
          + "DRAConsumableCapacity=false,DRADeviceTaints=false";

  private final Vertx vertx = Vertx.vertx();
  private final Map<String, Set<String>> offers = new ConcurrentHashMap<>();

  /** Where the sandbox has the alpha gates for devices, a second one runs with those. */
  StockScheduler(Sandbox sandbox) {
    int port =
        vertx
            .createHttpServer()
            .requestHandler(request -> request.bodyHandler(body -> filter(request, body)))
            .listen(0, LOOPBACK)
            .toCompletionStage()
            .toCompletableFuture()
            .join()
            .actualPort();
    Path kubeconfig = sandbox.kubeconfigFor(ACCOUNT, readersToken(sandbox.client()));
    if (sandbox.hasDevices()) {
      sandbox.startScheduler(
          Stage.GATED_SCHEDULER, config(Stage.GATED_SCHEDULER, port).connectedTo(kubeconfig));
    }
    sandbox.startScheduler(
        "stock",
        config(Stage.SCHEDULER, port).connectedTo(kubeconfig),
        sandbox.hasDevices() ? new String[] {DEFAULT_GATES} : new String[0]);
  }

  private static SchedulerConfig config(String profile, int port) {
    String yaml =
        """
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      percentageOfNodesToScore: 100
      parallelism: 1
      profiles:
        - schedulerName: %s
          plugins: {postFilter: {disabled: [{name: '*'}]}}
      extenders:
        - {urlPrefix: 'http://%s:%d', filterVerb: filter, nodeCacheCapable: true}
      """
            .formatted(profile, LOOPBACK, port);
    return new SchedulerConfig(yaml);
  }

  /**
   * Empty until it has tried the pod, and for good if no node is feasible: it then calls nobody.
   */
  Set<String> feasibleNodes(String uid) {
    return offers.getOrDefault(uid, Set.of());
  }

  void forget() {
    offers.clear();
  }

  @Override
  public void close() {
    vertx.close();
  }

  private void filter(HttpServerRequest request, Buffer body) {
    JsonObject call = body.toJsonObject();
    offers.put(
        call.getJsonObject("Pod").getJsonObject("metadata").getString("uid"),
        call.getJsonArray("NodeNames").stream()
            .map(String::valueOf)
            .collect(Collectors.toCollection(TreeSet::new)));
    request.response().end("{\"NodeNames\": []}");
  }

  private static String readersToken(KubernetesClient client) {
    client
        .resourceList(
            """
            apiVersion: v1
            kind: ServiceAccount
            metadata: {namespace: red, name: %1$s}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata: {name: %1$s}
            rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRoleBinding
            metadata: {name: %1$s}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %1$s}
            subjects: [{kind: ServiceAccount, namespace: red, name: %1$s}]
            """
                .formatted(ACCOUNT))
        .create();
    return client
        .serviceAccounts()
        .inNamespace("red")
        .withName(ACCOUNT)
        .tokenRequest(
            new TokenRequestBuilder()
                .withNewSpec()
                .withExpirationSeconds(Duration.ofDays(7).toSeconds())
                .endSpec()
                .build())
        .getStatus()
        .getToken();
  }
}
