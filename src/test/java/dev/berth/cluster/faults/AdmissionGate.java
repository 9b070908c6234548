package dev.berth.cluster.faults;

import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * An admission webhook on loopback that lets the first eviction or binding in a namespace through
 * and holds the rest, so that a test can strike exactly between two of them. Dry runs always pass.
 */
public final class AdmissionGate implements AutoCloseable {
  private static final String WEBHOOK =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: gate}
      webhooks:
        - name: gate.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          timeoutSeconds: 30
          clientConfig: {url: "https://127.0.0.1:%d/", caBundle: "%s"}
          namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: "%s"}
          rules:
            - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/%s, configmaps]}
      """;

  private final Vertx vertx = Vertx.vertx();
  private final KubernetesClient client;
  private final ValidatingWebhookConfiguration webhook;

  // Guarded by this.
  private final List<Consumer<Boolean>> unanswered = new ArrayList<>();
  private boolean called;
  private int passesLeft;
  private boolean open;

  private AdmissionGate(Cluster cluster, String namespace, String subresource, int passes)
      throws IOException {
    passesLeft = passes;
    client = cluster.client();
    // The API server's own certificate is good for any port on loopback.
    String certificate = client.getConfiguration().getCaCertFile();
    PemKeyCertOptions identity =
        new PemKeyCertOptions()
            .setCertPath(certificate)
            .setKeyPath(certificate.replaceFirst("crt$", "key"));
    int port =
        vertx
            .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(identity))
            .requestHandler(call -> call.body().onSuccess(it -> review(call, it.toJsonObject())))
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join()
            .actualPort();
    String trust = Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(certificate)));
    webhook =
        client
            .getKubernetesSerialization()
            .unmarshal(
                WEBHOOK.formatted(port, trust, namespace, subresource),
                ValidatingWebhookConfiguration.class);
    cluster.create(webhook);
    await("the API server to call the gate").until(() -> isCalledIn(namespace));
  }

  /** The namespace must exist. */
  public static AdmissionGate onEvictions(Cluster cluster, String namespace) throws IOException {
    return new AdmissionGate(cluster, namespace, "eviction", 1);
  }

  /** Holds the first eviction too. The namespace must exist. */
  public static AdmissionGate onAllEvictions(Cluster cluster, String namespace) throws IOException {
    return new AdmissionGate(cluster, namespace, "eviction", 0);
  }

  /** The namespace must exist. */
  public static AdmissionGate onBindings(Cluster cluster, String namespace) throws IOException {
    return new AdmissionGate(cluster, namespace, "binding", 1);
  }

  public void awaitHeld(int requests) {
    await(requests + " requests at the gate").until(() -> held() >= requests);
  }

  /** Refuses what it holds, as if that had never been sent, and holds nothing more. */
  public synchronized void dropHeldAndOpen() {
    open(false);
  }

  /** Allows what it holds, and holds nothing more. */
  public synchronized void passHeldAndOpen() {
    open(true);
  }

  @Override
  public void close() {
    dropHeldAndOpen();
    client.resource(webhook).delete();
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  private synchronized void open(boolean allowHeld) {
    open = true;
    unanswered.forEach(answer -> answer.accept(allowHeld));
    unanswered.clear();
  }

  private synchronized int held() {
    return unanswered.size();
  }

  /** Admission learns of a webhook through a cache, so a dry run shows when it is in force. */
  private boolean isCalledIn(String namespace) {
    client
        .resource(new ConfigMapBuilder().withNewMetadata().withName("probe").endMetadata().build())
        .inNamespace(namespace)
        .dryRun()
        .create();
    synchronized (this) {
      return called;
    }
  }

  private synchronized void review(HttpServerRequest call, JsonObject review) {
    called = true;
    if (open
        || review.getJsonObject("request").getBoolean("dryRun", false)
        || !review.getJsonObject("request").containsKey("subResource")) {
      answer(call, review, true);
    } else if (passesLeft > 0) {
      passesLeft--;
      answer(call, review, true);
    } else {
      unanswered.add(allowed -> answer(call, review, allowed));
    }
  }

  private static void answer(HttpServerRequest call, JsonObject review, boolean allowed) {
    String uid = review.getJsonObject("request").getString("uid");
    review.put("response", Map.of("uid", uid, "allowed", allowed)).remove("request");
    call.response().putHeader("Content-Type", "application/json").end(review.encode());
  }
}
