package dev.berth.tls;

import static java.util.Objects.requireNonNull;

import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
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
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManagerFactory;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The listeners and clients of one TLS configuration. They use new certificates for new
 * connections, and files that cannot be used leave the last good ones in force. With a trust store
 * it is mutual TLS.
 */
public final class TlsEndpoints implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(TlsEndpoints.class);
  private static final String FROM_LISTENER = TlsEndpoints.class.getName();
  private static final Duration RELOAD_PERIOD = Duration.ofSeconds(1);

  /** Above the 90 seconds after which Go's clients close an idle connection themselves. */
  private static final int IDLE_SECONDS = 120;

  private final Vertx vertx;
  private final TlsConfiguration tls;
  private final @Nullable Path directory;
  private final boolean mutual;
  private final Expiries expiries = new Expiries(InstantSource.system());
  private final long timer;

  // Guarded by this.
  private final List<Function<SSLOptions, Future<?>>> users = new ArrayList<>();
  private List<Object> inForce;
  private SSLOptions options;
  private @Nullable String trouble;

  /** {@code directory} is where the files are, if there are any. */
  public TlsEndpoints(Vertx vertx, TlsConfiguration tls, @Nullable Path directory) {
    this.vertx = vertx;
    this.tls = tls;
    this.directory = directory;
    mutual = tls.getTrustStore() != null;
    inForce = contents();
    options = options();
    noteExpiries();
    timer =
        vertx.setPeriodic(RELOAD_PERIOD.toMillis(), unused -> vertx.executeBlocking(this::reload));
  }

  /** For a listener that {@link TlsDirectories} has entered. */
  public static TlsEndpoints of(
      Vertx vertx, TlsConfigurationRegistry registry, String listener, Path directory) {
    return new TlsEndpoints(vertx, registry.get(listener).orElseThrow(), directory);
  }

  /** Serves the main router's paths that match, behind the guards, and nothing else of it. */
  public static Router partOf(Router main, Vertx vertx, String paths, Consumer<Router> guards) {
    Pattern served = Pattern.compile(paths);
    Router router = Router.router(vertx);
    router
        .route()
        .handler(
            context -> {
              if (served.matcher(context.normalizedPath()).matches()) {
                context.put(FROM_LISTENER, true).next();
              } else {
                context.response().setStatusCode(HttpURLConnection.HTTP_NOT_FOUND).end();
              }
            });
    guards.accept(router);
    router.route().subRouter(main);
    return router;
  }

  /** Whether the request came through {@link #partOf}, and so not on the main port. */
  public static boolean brought(RoutingContext context) {
    return context.get(FROM_LISTENER, false);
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

  /** Says whether there were new certificates. */
  synchronized boolean reload() {
    String fault = tls.reload() ? null : fault();
    if (fault != null && !fault.equals(trouble)) {
      LOG.warnf("Keeping the certificates in use: %s", fault);
    }
    trouble = fault;
    noteExpiries();
    List<Object> contents = contents();
    // A rotation between the reads of two files would pair a certificate with another's key.
    if (contents.equals(inForce) || !tls.reload() || !contents.equals(contents())) {
      return false;
    }
    inForce = contents;
    options = options();
    for (Function<SSLOptions, Future<?>> user : users) {
      user.apply(options).onFailure(cause -> LOG.error("Cannot apply new certificates", cause));
    }
    LOG.infof("Loaded new certificates%s", directory == null ? "" : " from " + directory);
    return true;
  }

  /** The registry does not say why a reload failed. */
  private String fault() {
    Path files = requireNonNull(directory);
    try {
      new PemKeyCertOptions()
          .setCertPath(files + "/tls.crt")
          .setKeyPath(files + "/tls.key")
          .loadKeyStore(vertx);
      return "cannot use %s in %s".formatted(mutual ? "ca.crt" : "the files", files);
    } catch (Exception unusable) {
      return "cannot use tls.crt or tls.key in %s: %s".formatted(files, unusable.getMessage());
    }
  }

  private List<Object> contents() {
    PemKeyCertOptions identity = (PemKeyCertOptions) tls.getKeyStoreOptions();
    return List.of(
        identity.getCertValues(),
        identity.getKeyValues(),
        Set.copyOf(certificatesIn(tls.getTrustStore())));
  }

  private SSLOptions options() {
    try {
      // Of a key's chain this takes the first certificate alone, and no authority.
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(mutual ? tls.getTrustStore() : tls.getKeyStore());
      return new SSLOptions()
          .setKeyCertOptions(tls.getKeyStoreOptions())
          .setTrustOptions(TrustOptions.wrap(trust));
    } catch (GeneralSecurityException defect) {
      throw new IllegalStateException(defect);
    }
  }

  private void noteExpiries() {
    expiries.loaded(
        certificatesIn(tls.getKeyStore()),
        certificatesIn(mutual ? tls.getTrustStore() : callersAuthorities()));
  }

  /** Without mutual TLS it is the callers who trust ca.crt, so its expiry matters all the same. */
  private @Nullable KeyStore callersAuthorities() {
    try {
      return directory == null
          ? null
          : new PemTrustOptions()
              .addCertPath(directory.resolve("ca.crt").toString())
              .loadKeyStore(vertx);
    } catch (Exception missingOrUnreadable) {
      return null;
    }
  }

  private static List<X509Certificate> certificatesIn(@Nullable KeyStore store) {
    List<Certificate> all = new ArrayList<>();
    try {
      for (String alias : store == null ? List.<String>of() : Collections.list(store.aliases())) {
        all.addAll(
            requireNonNull(store).isKeyEntry(alias)
                ? List.of(store.getCertificateChain(alias))
                : List.of(store.getCertificate(alias)));
      }
    } catch (GeneralSecurityException defect) {
      throw new IllegalStateException(defect);
    }
    return all.stream().map(X509Certificate.class::cast).toList();
  }
}
