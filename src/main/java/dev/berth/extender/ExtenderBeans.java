package dev.berth.extender;

import dev.berth.kube.Service;
import dev.berth.kube.Settings;
import dev.berth.kube.Settings.ExtenderTls;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsDirectory;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Puts the verbs on their listeners. Vert.x closes the TLS listener as Quarkus stops. */
@Singleton
class ExtenderBeans {
  private static final Logger LOG = Logger.getLogger(ExtenderBeans.class);

  private record Secured(ExtenderTls settings, TlsDirectory files) {}

  private final Vertx vertx;
  private final Optional<Secured> secured;

  ExtenderBeans(Vertx vertx, Settings settings) {
    this.vertx = vertx;
    secured =
        settings
            .extenderTls()
            .map(
                tls ->
                    new Secured(tls, orStop(() -> new TlsDirectory(vertx, tls.directory(), true))));
  }

  @Produces
  @Singleton
  Verbs verbs(Service service, PodTranslator pods, Metrics metrics) {
    Forwarder forwarder =
        secured
            .<Forwarder>map(
                tls ->
                    new TlsForwarder(
                        tls.files(), tls.settings().serverName(), service::leaderElsewhere))
            .orElse(Forwarder.NOWHERE);
    return new Verbs(service::loop, forwarder, pods, metrics);
  }

  void limitSize(@Observes Router main, Verbs verbs) {
    new VerbRoutes(verbs).limitSizeOn(main);
  }

  /**
   * Before the service starts, since a replica may take the Lease only once its port is its own.
   */
  void listen(
      @Observes @Priority(Interceptor.Priority.APPLICATION) StartupEvent event,
      Verbs verbs,
      Metrics metrics) {
    secured.ifPresent(
        tls -> {
          String host = tls.settings().host();
          int port = tls.settings().port();
          orStop(() -> tls.files().listen(host, port, new VerbRoutes(verbs).verbsOnly(vertx)));
          metrics.listening(Metrics.Listener.EXTENDER, tls.files().expiries());
          LOG.infof("Taking verbs over mutual TLS on %s port %d", host, port);
        });
  }

  private static <T> T orStop(Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException unusable) {
      throw new ConfigurationException("berth: " + unusable.getMessage());
    }
  }
}
