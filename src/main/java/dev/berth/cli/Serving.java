package dev.berth.cli;

import dev.berth.cli.client.LocalServices;
import dev.berth.kube.Clients;
import dev.berth.kube.ServiceStart;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import java.net.URI;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;

/** Starts the service once the ports are bound, and tells this user's commands where to ask. */
public final class Serving implements QuarkusApplication {
  private static final Set<String> ON_LOOPBACK = Set.of("127.0.0.1", "localhost", "0.0.0.0");

  @Override
  public int run(String... args) {
    Arc.container().beanManager().getEvent().fire(new ServiceStart());
    Config settings = ConfigProvider.getConfig();
    if (ON_LOOPBACK.contains(settings.getValue("quarkus.http.host", String.class))) {
      URI url = URI.create("http://127.0.0.1:" + settings.getValue("quarkus.http.port", int.class));
      LocalServices.ofUser().announce(Clients.configuration().getMasterUrl(), url);
    }
    Quarkus.waitForExit();
    return 0;
  }
}
