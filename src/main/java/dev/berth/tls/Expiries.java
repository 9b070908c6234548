package dev.berth.tls;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemTrustOptions;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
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

  private final Vertx vertx;
  private final InstantSource clock;
  private final Map<X500Principal, Sighting> clients = new ConcurrentHashMap<>();
  private volatile @Nullable Instant serving;
  private volatile @Nullable Instant authority;

  Expiries(Vertx vertx, InstantSource clock) {
    this.vertx = vertx;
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

  void loaded(Buffer chain, @Nullable Buffer authorities) {
    serving = firstIn(chain);
    authority = authorities == null ? null : firstIn(authorities);
  }

  void presented(X509Certificate client) {
    clients.put(
        client.getSubjectX500Principal(),
        new Sighting(client.getNotAfter().toInstant(), clock.instant()));
  }

  private @Nullable Instant firstIn(Buffer pem) {
    try {
      KeyStore store = new PemTrustOptions().addCertValue(pem).loadKeyStore(vertx);
      List<Instant> expiries = new ArrayList<>();
      for (String alias : Collections.list(store.aliases())) {
        expiries.add(((X509Certificate) store.getCertificate(alias)).getNotAfter().toInstant());
      }
      return Collections.min(expiries);
    } catch (Exception unreadable) {
      // Only a ca.crt that the listener has no use for can be, and that must not stop it.
      return null;
    }
  }
}
