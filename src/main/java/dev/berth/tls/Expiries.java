package dev.berth.tls;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** When the certificates of one listener expire. Of several, the first to do so. Thread-safe. */
public final class Expiries {
  /** A client that has been silent for so long may have been retired, or renewed unseen. */
  private static final Duration CLIENT_MEMORY = Duration.ofDays(1);

  private record Sighting(Instant expiry, Instant at) {}

  private final InstantSource clock;
  private final Map<X500Principal, Sighting> clients = new ConcurrentHashMap<>();
  private volatile @Nullable Instant serving;
  private volatile @Nullable Instant authority;

  Expiries(InstantSource clock) {

    this.clock = clock;
  }

  /** Of the chain in use. */
  public Optional<Instant> serving() {
    return Optional.ofNullable(serving);
  }

  /** Of {@code ca.crt}, if there is one. */
  public Optional<Instant> authority() {
    return Optional.ofNullable(authority);
  }

  /** Of what each client last presented. kube-scheduler's is in no file that Berth could read. */
  public Optional<Instant> client() {
    Instant oldest = clock.instant().minus(CLIENT_MEMORY);
    clients.values().removeIf(sighting -> sighting.at().isBefore(oldest));
    return clients.values().stream().map(Sighting::expiry).min(Comparator.naturalOrder());
  }

  void loaded(List<X509Certificate> chain, List<X509Certificate> authorities) {
    serving = firstIn(chain);
    authority = firstIn(authorities);
  }

  void presented(X509Certificate client) {
    clients.put(
        client.getSubjectX500Principal(),
        new Sighting(client.getNotAfter().toInstant(), clock.instant()));
  }

  private static @Nullable Instant firstIn(List<X509Certificate> certificates) {
    return certificates.stream()
        .map(certificate -> certificate.getNotAfter().toInstant())
        .min(Comparator.naturalOrder())
        .orElse(null);
  }
}
