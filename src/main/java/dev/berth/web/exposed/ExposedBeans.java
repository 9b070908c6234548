package dev.berth.web.exposed;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import dev.berth.kube.Clients;
import dev.berth.kube.Service;
import dev.berth.kube.ServiceStart;
import dev.berth.kube.Settings;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsEndpoints;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Opens the API's TLS listener, if one is configured. No request there can reach the verbs. Vert.x
 * closes it as Quarkus stops.
 */
@Singleton
class ExposedBeans {
  private static final Logger LOG = Logger.getLogger(ExposedBeans.class);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Duration ADDRESS_MEMORY = Duration.ofSeconds(5);
  private static final int ASKERS = 4;
  private static final int MOST_IN_LINE = 64;

  private final Settings settings;
  private final Service service;
  private final Executor askers = askers();
  private final ShortMemory<String, Optional<String>> addresses =
      new ShortMemory<>(1, ADDRESS_MEMORY, System::nanoTime);

  ExposedBeans(Settings settings, Service service) {
    this.settings = settings;
    this.service = service;
  }

  void start(
      @Observes ServiceStart event,
      Vertx vertx,
      Router main,
      TlsConfigurationRegistry registry,
      Metrics metrics) {
    settings
        .api()
        .directory()
        .map(files -> TlsEndpoints.of(vertx, registry, "api", files))
        .ifPresent(
            tls -> {
              listen(tls, vertx, main);
              metrics.listening(Metrics.Listener.API, tls.expiries());
            });
  }

  private void listen(TlsEndpoints tls, Vertx vertx, Router main) {
    Settings.Api api = settings.api();
    ClusterQuestions cluster =
        new ClusterQuestions(Clients.connect(Clients.configuration(), PATIENCE));
    TokenGuard guard = new TokenGuard(new Callers(cluster, askers, System::nanoTime));
    LeaderProxy proxy =
        new LeaderProxy(tls, api.port(), service::mayAct, () -> leaderAddress(cluster));
    tls.listen(
        api.host(),
        api.port(),
        TlsEndpoints.partOf(
            main,
            vertx,
            Api.WITH_CONSOLE,
            router -> router.route("/api/*").handler(guard).handler(proxy)));
    LOG.infof("Serving the API over TLS on %s port %d", api.host(), api.port());
  }

  /** Berth's own Lease has the address. kube-scheduler's has only the pod's name. */
  private CompletableFuture<Optional<String>> leaderAddress(ClusterQuestions cluster) {
    Optional<String> advertised = service.leaderElsewhere().map(URI::getHost);
    String pod = service.leader().orElse(null);
    if (advertised.isPresent() || pod == null) {
      return completedFuture(advertised);
    }
    return supplyAsync(
        () -> addresses.get(pod, () -> cluster.addressOf(settings.lease().namespace(), pod)),
        askers);
  }

  private static Executor askers() {
    return new ThreadPoolExecutor(
        ASKERS,
        ASKERS,
        0,
        TimeUnit.SECONDS,
        new ArrayBlockingQueue<>(MOST_IN_LINE),
        work -> {
          Thread thread = new Thread(work, "berth-reviews");
          thread.setDaemon(true);
          return thread;
        },
        (work, pool) -> {
          throw new ApiError(429, "Too many callers are waiting for the Kubernetes API server");
        });
  }
}
