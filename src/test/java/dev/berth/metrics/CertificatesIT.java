package dev.berth.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Metrics;
import dev.berth.cluster.RealCluster;
import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.Loopback;
import dev.berth.tls.Certificate;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@RealCluster
class CertificatesIT {
  private static final String EXPIRY = "berth_certificate_expiration_timestamp_seconds";

  @Test
  void eachListenerPublishesWhenItsCertificatesExpire(Cluster cluster, @TempDir Path scratch)
      throws IOException, InterruptedException {
    Certificate serving = Certificate.forName("berth.test", scratch, 90);
    Certificate scheduler = Certificate.forName("scheduler.test", scratch, 5);
    Path volume = serving.mount(scratch.resolve("tls"), serving, scheduler);
    Map<String, String> settings = new HashMap<>();
    List<String> listeners = List.of("extender", "webhook", "api");
    for (String listener : listeners) {
      String prefix = "BERTH_" + listener.toUpperCase(Locale.ROOT) + "_TLS_";
      settings.put(prefix + "DIR", volume.toString());
      settings.put(prefix + "HOST", "127.0.0.1");
      settings.put(prefix + "PORT", Integer.toString(Loopback.freePort()));
    }
    Component berth =
        cluster
            .sandbox()
            .startBerth(
                "berth-tls",
                BerthLaunch.onFreePorts()
                    .withJavaOptions("-XX:TieredStopAtLevel=1")
                    .withEnvironment(settings));
    URI verbs = URI.create("https://127.0.0.1:" + settings.get("BERTH_EXTENDER_TLS_PORT"));
    serving
        .caller(scheduler)
        .send(HttpRequest.newBuilder(verbs).build(), BodyHandlers.discarding());

    Metrics scrape = Metrics.parse(cluster.sandbox().get(berth.url("/metrics")));

    for (String listener : listeners) {
      assertThat(scrape.value(EXPIRY, "listener", listener, "certificate", "serving"))
          .isEqualTo((double) serving.expiry().getEpochSecond());
      assertThat(scrape.value(EXPIRY, "listener", listener, "certificate", "ca"))
          .isEqualTo((double) scheduler.expiry().getEpochSecond());
    }
    assertThat(scrape.value(EXPIRY, "certificate", "client"))
        .isEqualTo((double) scheduler.expiry().getEpochSecond());
    assertThat(cluster.metrics().series(EXPIRY))
        .hasSize(7)
        .allMatch(it -> Double.isNaN(it.value()));
  }
}
