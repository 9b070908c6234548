package dev.berth.metrics;

import dev.berth.metrics.Metrics.Listener;
import dev.berth.tls.Expiries;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** When each certificate expires. One that is not in use is NaN, since zero would be overdue. */
final class CertificateMeters {
  private final Map<Listener, Expiries> open = new ConcurrentHashMap<>();

  CertificateMeters(MeterRegistry registry) {
    for (Listener listener : Listener.values()) {
      register(registry, listener, "serving", Expiries::serving);
      register(registry, listener, "ca", Expiries::authority);
    }
    register(registry, Listener.EXTENDER, "client", Expiries::client);
  }

  void follow(Listener listener, Expiries expiries) {
    open.put(listener, expiries);
  }

  private void register(
      MeterRegistry registry,
      Listener listener,
      String certificate,
      Function<Expiries, Optional<Instant>> expiry) {
    Gauge.builder(
            "berth.certificate.expiration.timestamp",
            () ->
                Optional.ofNullable(open.get(listener))
                    .flatMap(expiry)
                    .map(at -> (double) at.getEpochSecond())
                    .orElse(Double.NaN))
        .baseUnit("seconds")
        .description("When the certificate expires, in Unix time, or NaN if there is none")
        .tags("listener", listener.label(), "certificate", certificate)
        .register(registry);
  }
}
