package dev.berth.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@QuarkusTest
class TlsEndpointsTest {
  private static Certificate first;
  private static Certificate second;

  private Vertx vertx;
  private Path mutual;
  private Path plain;
  private int port;

  @BeforeAll
  static void issue(@TempDir Path scratch) {
    first = Certificate.forName("first.test", scratch);
    second = Certificate.forName("second.test", scratch, 5);
  }

  @BeforeEach
  void start() {
    vertx = Vertx.vertx();
    mutual = SecretVolumes.of("extender");
    plain = SecretVolumes.of("api");
  }

  @AfterEach
  void stop() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  @Test
  void aMutualListenerRefusesACallerWithNoCertificateOrAStrangers() {
    listen(first.mount(mutual, first));

    assertThat(reaches(first.caller(first))).isTrue();
    assertThat(reaches(first.caller(null))).isFalse();
    assertThat(reaches(first.caller(second))).isFalse();
  }

  @Test
  void anotherListenerNeedsNeitherAuthorityNorClientCertificate() throws IOException {
    Files.delete(first.mount(plain).resolve("ca.crt"));
    listen(plain);

    assertThat(reaches(first.caller(null))).isTrue();
  }

  @Test
  void withoutMutualTlsAClientTrustsOnlyItsOwnCertificate() {
    try (TlsEndpoints files = listen(first.mount(plain))) {
      assertThat(call(files.client(new HttpClientOptions().setVerifyHost(false)))).isEqualTo(200);
    }

    second.mount(plain, first);
    var stranger =
        SecretVolumes.open(vertx, "api").client(new HttpClientOptions().setVerifyHost(false));
    assertThatThrownBy(() -> call(stranger)).hasCauseInstanceOf(SSLHandshakeException.class);
  }

  @Test
  void listenerAndClientBothFollowARotation() {
    TlsEndpoints files = listen(first.mount(mutual, first));
    var client = files.client(new HttpClientOptions().setKeepAlive(false));

    second.mount(mutual, second);

    await().until(() -> reaches(second.caller(second)));
    assertThat(reaches(second.caller(first))).isFalse();
    await().ignoreExceptions().until(() -> call(client), status -> status == 200);
  }

  @Test
  void brokenFilesLeaveTheLastGoodOnesInForce() throws IOException {
    TlsEndpoints files = listen(first.mount(mutual, first));

    Files.writeString(mutual.resolve("tls.key"), "half a key");

    assertThat(files.reload()).isFalse();
    assertThat(reaches(first.caller(first))).isTrue();
  }

  @Test
  void expiriesAreThoseOfTheFilesInForceAndOfTheCallers() {
    TlsEndpoints files = listen(first.mount(mutual, first, second));
    assertThat(files.expiries().serving()).contains(first.expiry());
    assertThat(files.expiries().authority()).contains(second.expiry());
    assertThat(files.expiries().client()).isEmpty();

    assertThat(reaches(first.caller(second))).isTrue();
    assertThat(reaches(first.caller(first))).isTrue();
    assertThat(files.expiries().client()).contains(second.expiry());

    second.mount(mutual, first);
    files.reload();
    assertThat(files.expiries().serving()).contains(second.expiry());
    assertThat(files.expiries().authority()).contains(first.expiry());
  }

  @Test
  void anAuthorityThatOnlyTheCallersNeedIsWatchedAndMayBeUnreadable() {
    TlsEndpoints files = listen(first.mount(plain, second));
    assertThat(files.expiries().authority()).contains(second.expiry());

    second.mount(plain);
    files.reload();

    assertThat(files.expiries().serving()).contains(second.expiry());
    assertThat(files.expiries().authority()).isEmpty();
  }

  @Test
  void aClientThatHasNotCalledForADayIsForgotten() throws GeneralSecurityException {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Expiries expiries = new Expiries(now::get);
    expiries.presented((X509Certificate) first.store().getCertificate("key"));
    assertThat(expiries.client()).isPresent();

    now.set(Instant.EPOCH.plus(Duration.ofHours(25)));

    assertThat(expiries.client()).isEmpty();
  }

  @Test
  void filesSavedOnWindowsWork() throws IOException {
    first.mount(mutual, second, first);
    for (String name : List.of("tls.crt", "tls.key", "ca.crt")) {
      Path file = mutual.resolve(name);
      Files.writeString(file, "\uFEFF" + Files.readString(file).strip().replace("\n", "\r\n"));
    }
    listen(mutual);

    assertThat(reaches(first.caller(first))).isTrue();
  }

  private TlsEndpoints listen(Path directory) {
    TlsEndpoints files = SecretVolumes.open(vertx, directory.getFileName().toString());
    port = files.listen("127.0.0.1", 0, request -> request.response().end()).actualPort();
    return files;
  }

  private int call(io.vertx.core.http.HttpClient client) {
    return client
        .request(HttpMethod.GET, port, "127.0.0.1", "/")
        .compose(HttpClientRequest::send)
        .toCompletionStage()
        .toCompletableFuture()
        .join()
        .statusCode();
  }

  private boolean reaches(HttpClient caller) {
    HttpRequest request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port)).build();
    return caller
        .sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .handle((response, refused) -> response != null)
        .join();
  }
}
