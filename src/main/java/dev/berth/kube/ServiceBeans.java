package dev.berth.kube;

import dev.berth.kube.leadership.Leadership;
import dev.berth.kube.leadership.LeadershipSettings;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Builds the service from its settings, and ties it to Quarkus' life cycle and health checks. */
@Singleton
class ServiceBeans {
  @Produces
  @Singleton
  PodTranslator podTranslator(
      @ConfigProperty(name = "berth.scheduler-names") List<String> schedulerNames,
      @ConfigProperty(name = "berth.excluded-namespaces")
          Optional<List<String>> excludedNamespaces) {
    return new PodTranslator(
        stripped(schedulerNames), stripped(excludedNamespaces.orElse(List.of())));
  }

  @Produces
  @Singleton
  Metrics metrics(MeterRegistry registry) {
    return new Metrics(registry);
  }

  @Produces
  @Singleton
  Settings settings(Config config) {
    return new Settings(property -> config.getOptionalValue(property, String.class));
  }

  @Produces
  @Singleton
  Service service(Settings settings, PodTranslator pods, Metrics metrics) {
    LeadershipSettings leadership = settings.leadership();
    KubernetesClient client = Clients.connect(Clients.configuration());
    return new Service(
        client, pods, Leadership.of(leadership, client), metrics, settings.plannerSetUp());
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
    return () -> HealthCheckResponse.named("planner").status(service.isAlive()).build();
  }

  void start(@Observes StartupEvent event, Service service) {
    service.start();
  }

  void stop(@Observes ShutdownEvent event, Service service) {
    service.close();
  }

  private static List<String> stripped(List<String> names) {
    return names.stream().map(String::strip).toList();
  }
}
