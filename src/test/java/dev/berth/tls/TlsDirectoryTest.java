package dev.berth.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsDirectoryTest {
  private static Certificate first;
  private static Certificate second;

  private final Vertx vertx = Vertx.vertx();
  @TempDir Path volume;
  private int port;

  @BeforeAll
  static void issue(@TempDir Path scratch) {
    first = Certificate.forName("first.test", scratch);
    second = Certificate.forName("second.test", scratch, 5);
  }

  @AfterEach
  void stop() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  @Test
  void aMutualListenerRefusesACallerWithNoCertificateOrAStrangers() {
    listen(first.mount(volume, first), true);

    assertThat(reaches(first.caller(first))).isTrue();
    assertThat(reaches(first.caller(null))).isFalse();
    assertThat(reaches(first.caller(second))).isFalse();
  }

  @Test
  void anotherListenerNeedsNeitherAuthorityNorClientCertificate() throws IOException {
    Files.delete(first.mount(volume).resolve("ca.crt"));
    listen(volume, false);

    assertThat(reaches(first.caller(null))).isTrue();
  }

  @Test
  void withoutMutualTlsAClientTrustsOnlyItsOwnCertificate(@TempDir Path other) {
    listen(first.mount(volume), false);

    assertThat(call(clientOf(volume))).isEqualTo(200);
    assertThatThrownBy(() -> call(clientOf(second.mount(other, first))))
        .hasCauseInstanceOf(SSLHandshakeException.class);
  }

  @Test
  void listenerAndClientBothFollowARotation() {
    TlsDirectory files = listen(first.mount(volume, first), true);
    var client = files.client(new HttpClientOptions().setKeepAlive(false));

    second.mount(volume, second);

    await().until(() -> reaches(second.caller(second)));
    assertThat(reaches(second.caller(first))).isFalse();
    await().ignoreExceptions().until(() -> call(client), status -> status == 200);
  }

  @Test
  void brokenFilesLeaveTheLastGoodOnesInForce() throws IOException {
    TlsDirectory files = listen(first.mount(volume, first), true);

    Files.writeString(volume.resolve("tls.key"), "half a key");

    assertThat(files.reload()).isFalse();
    assertThat(reaches(first.caller(first))).isTrue();
  }

  @Test
  void expiriesAreThoseOfTheFilesInForceAndOfTheCallers() {
    TlsDirectory files = listen(first.mount(volume, first, second), true);
    assertThat(files.expiries().serving()).contains(first.expiry());
    assertThat(files.expiries().authority()).contains(second.expiry());
    assertThat(files.expiries().client()).isEmpty();

    assertThat(reaches(first.caller(second))).isTrue();
    assertThat(reaches(first.caller(first))).isTrue();
    assertThat(files.expiries().client()).contains(second.expiry());

    second.mount(volume, first);
    files.reload();
    assertThat(files.expiries().serving()).contains(second.expiry());
    assertThat(files.expiries().authority()).contains(first.expiry());
  }

  @Test
  void anAuthorityThatOnlyTheCallersNeedIsWatchedAndMayBeUnreadable() {
    TlsDirectory files = listen(first.mount(volume, second), false);
    assertThat(files.expiries().authority()).contains(second.expiry());

    second.mount(volume);
    files.reload();

    assertThat(files.expiries().serving()).contains(second.expiry());
    assertThat(files.expiries().authority()).isEmpty();
  }

  @Test
  void aClientThatHasNotCalledForADayIsForgotten() throws GeneralSecurityException {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Expiries expiries = new Expiries(vertx, now::get);
    expiries.presented((X509Certificate) first.store().getCertificate("key"));
    assertThat(expiries.client()).isPresent();

    now.set(Instant.EPOCH.plus(Duration.ofHours(25)));

    assertThat(expiries.client()).isEmpty();
  }

  @Test
  void filesSavedOnWindowsWork() throws IOException {
    first.mount(volume, second, first);
    for (String name : List.of("tls.crt", "tls.key", "ca.crt")) {
      Path file = volume.resolve(name);
      Files.writeString(file, "\uFEFF" + Files.readString(file).strip().replace("\n", "\r\n"));
    }
    listen(volume, true);

    assertThat(reaches(first.caller(first))).isTrue();
  }

  @Test
  void aFileThatCannotBeUsedAtTheStartIsNamed() {
    assertThatThrownBy(() -> listen(volume, true))
        .hasMessageContaining("cannot read " + volume.resolve("tls.crt"));
    assertThatThrownBy(() -> listen(first.mount(volume), true))
        .hasMessageContaining("cannot use ca.crt");
  }

  private TlsDirectory listen(Path directory, boolean mutual) {
    TlsDirectory files = new TlsDirectory(vertx, directory, mutual);
    port = files.listen("127.0.0.1", 0, request -> request.response().end()).actualPort();
    return files;
  }

  private io.vertx.core.http.HttpClient clientOf(Path directory) {
    return new TlsDirectory(vertx, directory, false)
        .client(new HttpClientOptions().setVerifyHost(false));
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
