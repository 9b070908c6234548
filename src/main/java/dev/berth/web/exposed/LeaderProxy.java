package dev.berth.web.exposed;

import dev.berth.tls.TlsEndpoints;
import dev.berth.web.api.ApiError;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * On a standby, passes each request to the leader, who checks its token again. The token goes only
 * to a listener that has this replica's own certificate.
 */
final class LeaderProxy implements Handler<RoutingContext> {
  private static final Logger LOG = Logger.getLogger(LeaderProxy.class);
  private static final String FORWARDED = "Berth-Forwarded";
  private static final int CONNECT_MILLIS = 2_000;
  private static final int ANSWER_MILLIS = 60_000;
  private static final int CONNECTIONS = 16;
  private static final int MOST_IN_LINE = 64;

  private final HttpClient client;
  private final int port;
  private final BooleanSupplier leads;
  private final Supplier<CompletableFuture<Optional<String>>> leaderAddress;
  private final AtomicBoolean failing = new AtomicBoolean();

  LeaderProxy(
      TlsEndpoints tls,
      int port,
      BooleanSupplier leads,
      Supplier<CompletableFuture<Optional<String>>> leaderAddress) {
    // The certificate names the Service, not the pod.
    client =
        tls.client(
            new HttpClientOptions()
                .setVerifyHost(false)
                .setConnectTimeout(CONNECT_MILLIS)
                .setMaxPoolSize(CONNECTIONS)
                .setMaxWaitQueueSize(MOST_IN_LINE));
    this.port = port;
    this.leads = leads;
    this.leaderAddress = leaderAddress;
  }

  @Override
  public void handle(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (leads.getAsBoolean()) {
      context.next();
      return;
    }
    if (request.headers().contains(FORWARDED)) {
      throw new ApiError(503, "The leader is changing");
    }
    var address = leaderAddress.get();
    request.pause();
    Future.fromCompletionStage(address, context.vertx().getOrCreateContext())
        .map(host -> host.orElseThrow(() -> new ApiError(503, "No leader is known at the moment")))
        .compose(host -> client.request(towards(host, request)))
        .compose(outgoing -> send(request, outgoing))
        .onSuccess(answer -> relay(answer, context))
        .onFailure(cause -> fail(cause, context));
  }

  private RequestOptions towards(String host, HttpServerRequest request) {
    return new RequestOptions()
        .setMethod(request.method())
        .setHost(host)
        .setPort(port)
        .setURI(request.uri())
        .putHeader(HttpHeaders.AUTHORIZATION, request.getHeader(HttpHeaders.AUTHORIZATION))
        .putHeader(FORWARDED, "true")
        .setIdleTimeout(ANSWER_MILLIS);
  }

  private static Future<HttpClientResponse> send(
      HttpServerRequest request, HttpClientRequest outgoing) {
    if (!request.method().equals(HttpMethod.POST) || request.isEnded()) {
      request.resume();
      return outgoing.send();
    }
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (length != null) {
      outgoing.putHeader(HttpHeaders.CONTENT_LENGTH, length);
    }
    // Half a body must not pass for a whole one.
    request
        .pipe()
        .endOnFailure(false)
        .to(outgoing.setChunked(length == null))
        .onFailure(cause -> outgoing.reset());
    return outgoing.response();
  }

  private void relay(HttpClientResponse answer, RoutingContext context) {
    failing.set(false);
    context.response().setStatusCode(answer.statusCode()).headers().addAll(answer.headers());
    answer
        .pipe()
        .endOnFailure(false)
        .to(context.response())
        .onFailure(
            cause -> {
              answer.request().reset();
              context.response().reset();
            });
  }

  private void fail(Throwable cause, RoutingContext context) {
    context.request().resume();
    if (cause instanceof ApiError || cause instanceof CompletionException) {
      context.fail(cause);
      return;
    }
    if (!failing.getAndSet(true)) {
      LOG.warnf("Cannot pass API requests to the leader: %s", cause.toString());
    }
    context.fail(new ApiError(503, "This replica stands by, and cannot reach the leader"));
  }
}
