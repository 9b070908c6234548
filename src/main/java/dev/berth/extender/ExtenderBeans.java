package dev.berth.extender;

import dev.berth.kube.Service;
import dev.berth.kube.ServiceStart;
import dev.berth.kube.Settings;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.tls.TlsEndpoints;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Puts the verbs on their listeners. Vert.x closes the TLS listener as Quarkus stops. */
@Singleton
class ExtenderBeans {
  private static final Logger LOG = Logger.getLogger(ExtenderBeans.class);

  private final Settings.Extender settings;
  private final Optional<TlsEndpoints> secured;

  ExtenderBeans(Vertx vertx, Settings all, TlsConfigurationRegistry registry) {
    settings = all.extender();
    secured =
        settings.directory().map(files -> TlsEndpoints.of(vertx, registry, "extender", files));
  }

  @Produces
  @ApplicationScoped
  Verbs verbs(Service service, PodTranslator pods, Metrics metrics) {
    Forwarder forwarder =
        secured
            .<Forwarder>map(
                tls -> new TlsForwarder(tls, settings.serverName(), service::leaderElsewhere))
            .orElse(Forwarder.NOWHERE);
    return new Verbs(service::loop, forwarder, pods, metrics);
  }

  void listen(@Observes ServiceStart event, Router main, Vertx vertx, Metrics metrics) {
    secured.ifPresent(
        tls -> {
          tls.listen(settings.host(), settings.port(), verbsOf(main, vertx));
          metrics.listening(Metrics.Listener.EXTENDER, tls.expiries());
          LOG.infof("Taking verbs over mutual TLS on %s port %d", settings.host(), settings.port());
        });
  }

  static Router verbsOf(Router main, Vertx vertx) {
    return TlsEndpoints.partOf(main, vertx, "/extender/\\w+", router -> {});
  }
}
