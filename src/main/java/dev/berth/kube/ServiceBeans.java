package dev.berth.kube;

import dev.berth.core.plan.Planner;
import dev.berth.kube.leadership.Leadership;
import dev.berth.kube.leadership.LeadershipSettings;
import dev.berth.kube.records.FlushHook;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.vertx.http.ManagementInterface;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** Builds the service from its settings, and ties it to Quarkus' life cycle and health checks. */
@Singleton
class ServiceBeans {
  private volatile @Nullable Service started;

  @Produces
  @Singleton
  PodTranslator podTranslator(Settings settings) {
    return new PodTranslator(
        stripped(settings.schedulerNames()),
        stripped(settings.excludedNamespaces().orElse(List.of())));
  }

  @Produces
  @Singleton
  Metrics metrics(MeterRegistry registry) {
    return new Metrics(registry);
  }

  @Produces
  @Singleton
  Service service(Settings settings, PodTranslator pods, Metrics metrics) {
    LeadershipSettings leadership = Replica.leadership(settings);
    KubernetesClient client = Clients.connect(Clients.configuration());
    return new Service(
        client,
        pods,
        settings.installation(),
        Leadership.of(leadership, client),
        metrics,
        planner -> setUp(planner, settings));
  }

  /** Tells a new planner how it is installed. */
  private static void setUp(Planner planner, Settings settings) {
    if (!settings.webhook().gate()) {
      planner.liftEveryGate();
    }
    if (settings.extender().allNodes()) {
      planner.expectAllNodes();
    }
  }

  @Produces
  @Singleton
  @Readiness
  HealthCheck readiness(Service service) {
    return () -> {
      var response = HealthCheckResponse.named("cluster").status(service.isReady());
      List<String> missing = service.waitingFor();
      return (missing.isEmpty()
              ? response
              : response.withData("waitingFor", String.join(", ", missing)))
          .build();
    };
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck liveness(Service service) {
    return () ->
        HealthCheckResponse.named("planner").status(started == null || service.isAlive()).build();
  }

  /** After the listeners, since a replica may take the Lease only once its ports are its own. */
  void start(
      @Observes @Priority(Interceptor.Priority.LIBRARY_AFTER) ServiceStart event, Service service) {
    service.start();
    started = service;
  }

  void serveFlush(@Observes ManagementInterface management) {
    FlushHook hook =
        new FlushHook(
            () -> Optional.ofNullable(started).ifPresent(Service::flushRecords), System::nanoTime);
    management
        .router()
        .get(FlushHook.PATH)
        .blockingHandler(
            call -> call.response().setStatusCode(hook.call() ? 204 : 429).end(), false);
  }

  void stop(@Observes ShutdownEvent event) {
    Optional.ofNullable(started).ifPresent(Service::close);
  }

  private static List<String> stripped(List<String> names) {
    return names.stream().map(String::strip).toList();
  }
}
