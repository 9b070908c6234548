package dev.berth.tls;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SSLOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManagerFactory;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A directory with {@code tls.crt}, {@code tls.key} and, for mutual TLS, {@code ca.crt}, as a
 * Secret's volume has them. Its listeners and clients use new files for new connections. Files that
 * cannot be used leave the last good ones in force.
 */
public final class TlsDirectory implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(TlsDirectory.class);
  private static final Duration RELOAD_PERIOD = Duration.ofSeconds(1);

  /** Above the 90 seconds after which Go's clients close an idle connection themselves. */
  private static final int IDLE_SECONDS = 120;

  private record Pems(Buffer certificate, Buffer key, @Nullable Buffer authorities) {}

  private final Vertx vertx;
  private final Path directory;
  private final boolean mutual;
  private final Expiries expiries;
  private final long timer;

  // Guarded by this.
  private final List<Function<SSLOptions, Future<?>>> users = new ArrayList<>();
  private Pems inForce;
  private SSLOptions options;
  private @Nullable String trouble;

  /**
   * Throws an {@link IllegalArgumentException} that names the file that cannot be used.
   *
   * @param mutual whether both ends must present a certificate that {@code ca.crt} has signed
   */
  public TlsDirectory(Vertx vertx, Path directory, boolean mutual) {
    this.vertx = vertx;
    this.directory = directory;
    this.mutual = mutual;
    inForce = read();
    options = parse(inForce);
    expiries = new Expiries(vertx, InstantSource.system());
    expiries.loaded(inForce.certificate(), inForce.authorities());
    timer =
        vertx.setPeriodic(RELOAD_PERIOD.toMillis(), unused -> vertx.executeBlocking(this::reload));
  }

  /**
   * Blocks until it listens. It speaks HTTP/1.1 only: there a caller whose request times out dials
   * again, and so can reach another replica.
   */
  public synchronized HttpServer listen(String host, int port, Handler<HttpServerRequest> handler) {
    HttpServer server =
        vertx.createHttpServer(
            new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(options.getKeyCertOptions())
                .setTrustOptions(options.getTrustOptions())
                .setClientAuth(mutual ? ClientAuth.REQUIRED : ClientAuth.NONE)
                .setIdleTimeout(IDLE_SECONDS));
    server.exceptionHandler(refused -> LOG.debugf("Refused a connection: %s", refused));
    try {
      server
          .requestHandler(mutual ? notingTheClient(handler) : handler)
          .listen(port, host)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException failure) {
      throw new IllegalArgumentException(
          "cannot listen on %s port %d: %s".formatted(host, port, failure.getMessage()), failure);
    }
    users.add(server::updateSSLOptions);
    return server;
  }

  private Handler<HttpServerRequest> notingTheClient(Handler<HttpServerRequest> handler) {
    return request -> {
      try {
        expiries.presented((X509Certificate) request.sslSession().getPeerCertificates()[0]);
      } catch (SSLPeerUnverifiedException impossible) {
        throw new IllegalStateException("the listener requires a certificate", impossible);
      }
      handler.handle(request);
    };
  }

  public Expiries expiries() {
    return expiries;
  }

  /**
   * A client that presents the certificate. With mutual TLS it trusts {@code ca.crt} alone, and
   * otherwise only a server that has the very same certificate.
   */
  public synchronized HttpClient client(HttpClientOptions settings) {
    HttpClient client =
        vertx.createHttpClient(
            new HttpClientOptions(settings)
                .setSsl(true)
                .setKeyCertOptions(options.getKeyCertOptions())
                .setTrustOptions(options.getTrustOptions()));
    users.add(client::updateSSLOptions);
    return client;
  }

  @Override
  public void close() {
    vertx.cancelTimer(timer);
  }

  /** Says whether there were new files. */
  synchronized boolean reload() {
    try {
      Pems pems = read();
      // A rotation between two of the reads would pair one certificate with another's key.
      if (pems.equals(inForce) || !pems.equals(read())) {
        return false;
      }
      options = parse(pems);
      inForce = pems;
      expiries.loaded(pems.certificate(), pems.authorities());
      trouble = null;
      for (Function<SSLOptions, Future<?>> user : users) {
        user.apply(options).onFailure(cause -> LOG.errorf(cause, "Cannot apply %s", directory));
      }
      LOG.infof("Loaded new certificates from %s", directory);
      return true;
    } catch (IllegalArgumentException unusable) {
      if (!String.valueOf(unusable.getMessage()).equals(trouble)) {
        LOG.warnf("Keeping the certificates in use: %s", unusable.getMessage());
      }
      trouble = unusable.getMessage();
      return false;
    }
  }

  private Pems read() {
    // Without mutual TLS it is the callers who trust ca.crt, so its expiry matters all the same.
    boolean withAuthorities = mutual || Files.isReadable(directory.resolve("ca.crt"));
    return new Pems(read("tls.crt"), read("tls.key"), withAuthorities ? read("ca.crt") : null);
  }

  private Buffer read(String name) {
    Path file = directory.resolve(name);
    try {
      return Buffer.buffer(Files.readAllBytes(file));
    } catch (IOException failure) {
      throw new IllegalArgumentException(
          "cannot read %s (%s)".formatted(file, failure.getClass().getSimpleName()));
    }
  }

  private SSLOptions parse(Pems pems) {
    PemKeyCertOptions identity =
        new PemKeyCertOptions().setCertValue(pems.certificate()).setKeyValue(pems.key());
    SSLOptions parsed = new SSLOptions().setKeyCertOptions(identity);
    String files = "tls.crt or tls.key";
    try {
      identity.getKeyManagerFactory(vertx);
      if (!mutual) {
        // Of a key's chain this takes the first certificate alone, and no authority.
        TrustManagerFactory itself = TrustManagerFactory.getInstance("PKIX");
        itself.init(identity.loadKeyStore(vertx));
        parsed.setTrustOptions(TrustOptions.wrap(itself));
      } else {
        files = "ca.crt";
        PemTrustOptions trust =
            new PemTrustOptions().addCertValue(requireNonNull(pems.authorities()));
        trust.getTrustManagerFactory(vertx);
        parsed.setTrustOptions(trust);
      }
      return parsed;
    } catch (Exception invalid) {
      throw new IllegalArgumentException(
          "cannot use %s in %s: %s".formatted(files, directory, invalid.getMessage()));
    }
  }
}
