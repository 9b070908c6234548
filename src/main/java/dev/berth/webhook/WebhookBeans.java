package dev.berth.webhook;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.PodInfo;
import dev.berth.kube.Service;
import dev.berth.kube.Settings;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsDirectory;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Opens the webhook's TLS listener, if one is configured. It serves nothing else. */
@Singleton
class WebhookBeans {
  private static final Logger LOG = Logger.getLogger(WebhookBeans.class);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The API server takes objects of up to 3 MiB. */
  private static final int MOST_BYTES = 4 << 20;

  /** Well inside the shortest timeout that a webhook can have. */
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private static final Duration CERTIFICATE_CHECK = Duration.ofSeconds(5);

  void start(
      @Observes StartupEvent event,
      Vertx vertx,
      Settings settings,
      PodTranslator pods,
      Metrics metrics,
      Service service) {
    PodMutation mutation =
        new PodMutation(
            pods,
            settings.gates()
                ? (pod, dryRun) -> wouldWait(service.loop(), pod, dryRun)
                : PodMutation.Forecast.NO_GATES);
    try {
      settings
          .webhook()
          .ifPresent(
              webhook -> {
                webhook
                    .ownCertificate()
                    .ifPresent(
                        own -> keepCertificate(own, webhook.directory(), service.client(), vertx));
                listen(webhook, vertx, mutation, metrics);
              });
    } catch (IllegalArgumentException unusable) {
      throw new ConfigurationException("berth: " + unusable.getMessage());
    }
  }

  /** A pod would wait for a planner that gives no answer, too. */
  private static CompletableFuture<Boolean> wouldWait(
      PlannerLoop loop, PodInfo pod, boolean dryRun) {
    return !loop.isReady()
        ? CompletableFuture.completedFuture(true)
        : loop.read(planner -> planner.wouldWait(pod, dryRun))
            .exceptionally(failure -> true)
            .completeOnTimeout(true, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static void keepCertificate(
      Settings.OwnCertificate own, Path directory, KubernetesClient client, Vertx vertx) {
    CertificateKeeper keeper =
        new CertificateKeeper(
            own.serverName(),
            directory,
            new CaBundle(client, own.configuration())::add,
            InstantSource.system());
    vertx.setPeriodic(
        1, CERTIFICATE_CHECK.toMillis(), timer -> vertx.executeBlocking(keeper::check));
  }

  private static void listen(
      Settings.Webhook webhook, Vertx vertx, PodMutation mutation, Metrics metrics) {
    Router router = Router.router(vertx);
    router
        .post("/webhook/pods")
        .consumes("application/json")
        .handler(BodyHandler.create(false).setBodyLimit(MOST_BYTES))
        .handler(context -> serve(mutation, context));
    TlsDirectory files = new TlsDirectory(vertx, webhook.directory(), false);
    files.listen(webhook.host(), webhook.port(), router);
    metrics.listening(Metrics.Listener.WEBHOOK, files.expiries());
    LOG.infof("Serving the webhook over TLS on %s port %d", webhook.host(), webhook.port());
  }

  private static void serve(PodMutation mutation, RoutingContext context) {
    Buffer body = context.body().buffer();
    try {
      Future.fromCompletionStage(
              mutation.answer(JSON.readTree(body == null ? new byte[0] : body.getBytes())),
              context.vertx().getOrCreateContext())
          .onSuccess(
              answer ->
                  context
                      .response()
                      .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                      .end(answer.toString()))
          .onFailure(context::fail);
    } catch (IOException | IllegalArgumentException malformed) {
      context
          .response()
          .setStatusCode(HttpURLConnection.HTTP_BAD_REQUEST)
          .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
          .end("This is no AdmissionReview: " + malformed.getMessage());
    }
  }
}
