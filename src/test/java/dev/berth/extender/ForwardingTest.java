package dev.berth.extender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.kube.loop.Authority;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.metrics.Metrics.Verb;
import dev.berth.sandbox.Loopback;
import dev.berth.tls.Certificate;
import dev.berth.tls.SecretVolumes;
import dev.berth.tls.TlsEndpoints;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.junit.QuarkusMock;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.Json;
import io.vertx.ext.web.Router;
import jakarta.inject.Inject;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A standby, and whatever listens at the address in the Lease. */
@QuarkusTest
class ForwardingTest {
  private static final String NAME = "berth.test";
  private static final String REFUSED = "Berth is planning it";

  @Inject Router main;
  private Vertx vertx;
  private TlsEndpoints tls;
  private final int port = Loopback.freePort();
  private final AtomicInteger received = new AtomicInteger();

  @BeforeAll
  static void issue(@TempDir Path scratch) {
    Certificate certificate = Certificate.forName(NAME, scratch);
    certificate.mount(SecretVolumes.of("extender"), certificate);
  }

  @BeforeEach
  void start() {
    vertx = Vertx.vertx();
    tls = SecretVolumes.open(vertx, "extender");
  }

  @AfterEach
  void stop() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  @Test
  void theLeadersReplyIsPassedOnAsItCame() {
    leader(request -> request.response().end("{\"NodeNames\":[\"é\"]}"));

    assertThat(filter(standby(NAME), "berth")).isEqualTo("{\"NodeNames\":[\"é\"]}");
  }

  @Test
  void anUnmanagedPodDoesNotDependOnTheLeader() {
    leader(request -> request.connection().close());

    assertThat(filter(standby(NAME), "default-scheduler")).isEqualTo("{\"NodeNames\":[\"n1\"]}");
    assertThat(received).hasValue(0);
  }

  @Test
  void aCallIsForwardedOnlyOnce() {
    Verbs standby = standby(NAME);
    leader(standby);

    assertThat(filter(standby, "berth")).contains(REFUSED);
    assertThat(received).hasValue(1);
  }

  @Test
  void aServerWithAnotherNameIsToldNothing() {
    leader(request -> request.response().end("{}"));

    assertThat(filter(standby("other.test"), "berth")).contains(REFUSED);
    assertThat(received).hasValue(0);
  }

  @Test
  void aPodIsRefusedWhileTheLeaderIsGone() {
    assertThat(filter(standby(NAME), "berth")).contains(REFUSED);
  }

  @Test
  void aCallThatTheLeaderMayHaveActedOnIsAnError() {
    leader(request -> request.connection().close());

    assertThat(filter(standby(NAME), "berth"))
        .isEqualTo("{\"Error\":\"berth: the leader did not answer\"}");
  }

  @Test
  void theTlsListenerRefusesABodyThatIsTooLargeAndSaysSo() {
    leader(standby(NAME));

    var refusal =
        tls.client(new HttpClientOptions())
            .request(HttpMethod.POST, port, "127.0.0.1", "/extender/filter")
            .onSuccess(
                it -> it.putHeader("Content-Length", "" + (RequestLimits.BYTES + 1)).sendHead())
            .compose(request -> request.response().compose(HttpClientResponse::body));

    assertThat(refusal.toCompletionStage().toCompletableFuture().join().toString())
        .contains("the body is larger than 64 MiB");
  }

  @Test
  void theTlsListenerServesNothingButTheVerbs() {
    leader(standby(NAME));

    for (String path : List.of("/", "/api/v1/status", "/extender/../api/v1/status")) {
      var answer =
          tls.client(new HttpClientOptions())
              .request(HttpMethod.GET, port, "127.0.0.1", path)
              .compose(request -> request.send());
      assertThat(answer.toCompletionStage().toCompletableFuture().join().statusCode())
          .as(path)
          .isEqualTo(404);
    }
  }

  private void leader(Verbs verbs) {
    QuarkusMock.installMockForType(verbs, Verbs.class);
    leader(ExtenderBeans.verbsOf(main, vertx));
  }

  private void leader(Handler<HttpServerRequest> handler) {
    tls.listen(
        "127.0.0.1",
        port,
        request -> {
          received.incrementAndGet();
          handler.handle(request);
        });
  }

  private Verbs standby(String serverName) {
    Metrics metrics = new Metrics(new SimpleMeterRegistry());
    PlannerLoop loop =
        new PlannerLoop(InstantSource.system(), Authority.NONE, metrics, Duration.ZERO);
    URI leader = URI.create("https://127.0.0.1:" + port);
    return new Verbs(
        () -> loop,
        new TlsForwarder(tls, Optional.of(serverName), () -> Optional.of(leader)),
        new PodTranslator(List.of("berth"), List.of()),
        metrics);
  }

  private static String filter(Verbs verbs, String scheduler) {
    String request =
        """
        {"Pod": {"metadata": {"namespace": "lab", "name": "p", "uid": "u"}, "spec": {"schedulerName": "%s"}}, "NodeNames": ["n1"]}
        """;
    Call call = new Call(Verb.FILTER, request.formatted(scheduler).getBytes(UTF_8), false);
    return Json.encode(verbs.answer(call).join().body());
  }
}
