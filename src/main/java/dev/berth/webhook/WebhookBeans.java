package dev.berth.webhook;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.kube.Settings;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsDirectory;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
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
import org.jboss.logging.Logger;

/** Opens the webhook's TLS listener, if one is configured. It serves nothing else. */
@Singleton
class WebhookBeans {
  private static final Logger LOG = Logger.getLogger(WebhookBeans.class);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The API server takes objects of up to 3 MiB. */
  private static final int MOST_BYTES = 4 << 20;

  void start(
      @Observes StartupEvent event,
      Vertx vertx,
      Settings settings,
      PodTranslator pods,
      Metrics metrics) {
    try {
      settings.webhook().ifPresent(webhook -> listen(webhook, vertx, pods, metrics));
    } catch (IllegalArgumentException unusable) {
      throw new ConfigurationException("berth: " + unusable.getMessage());
    }
  }

  private static void listen(
      Settings.Webhook webhook, Vertx vertx, PodTranslator pods, Metrics metrics) {
    PodMutation mutation =
        new PodMutation(pods.firstSchedulerName(), pods.excludedNamespaces(), webhook.gates());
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
      String answer =
          mutation.answer(JSON.readTree(body == null ? new byte[0] : body.getBytes())).toString();
      context.response().putHeader(HttpHeaders.CONTENT_TYPE, "application/json").end(answer);
    } catch (IOException | IllegalArgumentException malformed) {
      context
          .response()
          .setStatusCode(HttpURLConnection.HTTP_BAD_REQUEST)
          .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
          .end("This is no AdmissionReview: " + malformed.getMessage());
    }
  }
}
