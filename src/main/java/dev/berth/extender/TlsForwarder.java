package dev.berth.extender;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.berth.tls.TlsEndpoints;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.SocketAddress;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Forwards calls to the leader's TLS listener, and presents Berth's own certificate there. */
final class TlsForwarder implements Forwarder {
  private static final Logger LOG = Logger.getLogger(TlsForwarder.class);

  // Together below kube-scheduler's httpTimeout. The second is above the leader's own patience.
  private static final int CONNECT_MILLIS = 2_000;
  private static final int ANSWER_MILLIS = 2_000;

  private final HttpClient client;
  private final Optional<String> serverName;
  private final Supplier<Optional<URI>> leader;
  private final AtomicBoolean failing = new AtomicBoolean();

  TlsForwarder(TlsEndpoints tls, Optional<String> serverName, Supplier<Optional<URI>> leader) {
    client = tls.client(new HttpClientOptions().setConnectTimeout(CONNECT_MILLIS));
    this.serverName = serverName;
    this.leader = leader;
  }

  @Override
  public CompletableFuture<Optional<RawValue>> forward(Call call) {
    return leader
        .get()
        .map(address -> forward(call, address))
        .orElseGet(() -> NOWHERE.forward(call));
  }

  private CompletableFuture<Optional<RawValue>> forward(Call call, URI address) {
    RequestOptions request =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setServer(SocketAddress.inetSocketAddress(address.getPort(), address.getHost()))
            .setHost(serverName.orElse(address.getHost()))
            .setPort(address.getPort())
            .setURI(Call.pathOf(call.verb()))
            .putHeader(Call.FORWARDED_HEADER, "true")
            .setConnectTimeout(CONNECT_MILLIS)
            .setIdleTimeout(ANSWER_MILLIS);
    return client
        .request(request)
        .onFailure(cause -> failed(address, cause))
        .compose(
            connected -> send(connected, call).onFailure(cause -> failed(address, cause)),
            unreachable -> Future.succeededFuture(Optional.<RawValue>empty()))
        .toCompletionStage()
        .toCompletableFuture();
  }

  private Future<Optional<RawValue>> send(HttpClientRequest request, Call call) {
    return request
        .send(Buffer.buffer(call.body()))
        .expecting(HttpResponseExpectation.SC_OK)
        .compose(HttpClientResponse::body)
        .timeout(ANSWER_MILLIS, TimeUnit.MILLISECONDS)
        .onSuccess(body -> failing.set(false))
        .map(body -> Optional.of(new RawValue(body.toString())));
  }

  private void failed(URI address, Throwable cause) {
    if (!failing.getAndSet(true)) {
      LOG.warnf("Cannot forward verbs to the leader at %s: %s", address.getAuthority(), cause);
    }
  }
}
