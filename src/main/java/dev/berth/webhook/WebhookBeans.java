package dev.berth.webhook;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.core.model.PodInfo;
import dev.berth.kube.Service;
import dev.berth.kube.ServiceStart;
import dev.berth.kube.SettingValues;
import dev.berth.kube.Settings;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsEndpoints;
import io.quarkus.tls.TlsConfigurationRegistry;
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
      @Observes ServiceStart event,
      Vertx vertx,
      Settings settings,
      TlsConfigurationRegistry registry,
      PodTranslator pods,
      Metrics metrics,
      Service service) {
    Settings.Webhook webhook = settings.webhook();
    PodMutation mutation =
        new PodMutation(
            pods,
            webhook.gate()
                ? (pod, dryRun) -> wouldWait(service.loop(), pod, dryRun)
                : PodMutation.Forecast.NO_GATES,
            InstantSource.system());
    webhook
        .configuration()
        .map(name -> withOwnCertificate(webhook, new CaBundle(service.client(), name), vertx))
        .or(
            () ->
                webhook
                    .directory()
                    .map(files -> TlsEndpoints.of(vertx, registry, "webhook", files)))
        .ifPresent(
            tls -> {
              tls.listen(webhook.host(), webhook.port(), routerOf(mutation, vertx));
              metrics.listening(Metrics.Listener.WEBHOOK, tls.expiries());
              LOG.infof(
                  "Serving the webhook over TLS on %s port %d", webhook.host(), webhook.port());
            });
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

  private static TlsEndpoints withOwnCertificate(
      Settings.Webhook webhook, CaBundle bundle, Vertx vertx) {
    String name = webhook.serverName().orElse("");
    if (!name.matches("[a-z0-9][-a-z0-9.]*")) {
      throw new IllegalArgumentException(
          SettingValues.complaint(
              "berth.webhook.tls.server-name",
              "the DNS name by which the API server calls the webhook",
              name));
    }
    CertificateKeeper keeper =
        new CertificateKeeper(name, vertx, bundle::add, InstantSource.system());
    vertx.setPeriodic(
        1, CERTIFICATE_CHECK.toMillis(), timer -> vertx.executeBlocking(keeper::check));
    return new TlsEndpoints(vertx, keeper, null);
  }

  private static Router routerOf(PodMutation mutation, Vertx vertx) {
    Router router = Router.router(vertx);
    router
        .post("/webhook/pods")
        .consumes("application/json")
        .handler(BodyHandler.create(false).setBodyLimit(MOST_BYTES))
        .handler(context -> serve(mutation, context));
    return router;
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
