package dev.berth.cli.client;

import dev.berth.kube.actuator.ApiServer.Answer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.fabric8.kubernetes.client.utils.Utils;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpVersion;
import java.io.EOFException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends each request to the leader's loopback port, through the API server. It opens no local port,
 * so nobody else on this machine gets at the verbs: Netty's codec speaks HTTP on the forwarded
 * stream itself.
 */
record PortForward(KubernetesClient client, Leader leader) implements Transport {
  @Override
  public Answer send(String path, @Nullable String contentType, byte[] body) {
    EmbeddedChannel http =
        new EmbeddedChannel(new HttpClientCodec(), new HttpObjectAggregator(Integer.MAX_VALUE));
    try {
      Pipe replies = Pipe.open();
      try (Pipe.SourceChannel reply = replies.source();
          var forward =
              client
                  .pods()
                  .inNamespace(leader.namespace())
                  .withName(leader.pod())
                  .portForward(
                      leader.port(), encoded(http, path, contentType, body), replies.sink())) {
        CompletableFuture.delayedExecutor(READ_MILLIS, TimeUnit.MILLISECONDS)
            .execute(() -> Utils.closeQuietly(replies.sink()));
        ByteBuffer chunk = ByteBuffer.allocate(1 << 16);
        while (http.inboundMessages().isEmpty() && reply.read(chunk.clear()) >= 0) {
          http.writeInbound(Unpooled.copiedBuffer(chunk.flip()));
        }
        FullHttpResponse response = (FullHttpResponse) http.inboundMessages().peek();
        if (response == null) {
          throw failure(
              forward.getServerThrowables().stream()
                  .findFirst()
                  .orElse(new EOFException("the connection ended without an answer")));
        }
        return Answer.of(response.status().code(), ByteBufUtil.getBytes(response.content()));
      }
    } catch (IOException broken) {
      throw failure(broken);
    } finally {
      http.releaseInbound();
    }
  }

  private ReadableByteChannel encoded(
      EmbeddedChannel http, String path, @Nullable String contentType, byte[] body) {
    FullHttpRequest request =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            contentType == null ? HttpMethod.GET : HttpMethod.POST,
            path,
            Unpooled.wrappedBuffer(body));
    request.headers().set("Host", "127.0.0.1:" + leader.port()).set("Accept", "application/json");
    if (contentType != null) {
      request.headers().set("Content-Type", contentType).set("Content-Length", body.length);
    }
    http.writeOutbound(request);
    return Channels.newChannel(
        new ByteBufInputStream(
            Unpooled.wrappedBuffer(http.outboundMessages().toArray(ByteBuf[]::new)), true));
  }

  private Unreachable failure(Throwable cause) {
    boolean forbidden =
        Stream.iterate(cause, Objects::nonNull, Throwable::getCause)
            .anyMatch(
                it ->
                    it instanceof WebSocketHandshakeException refusal
                        && refusal.getResponse().code() == HttpURLConnection.HTTP_FORBIDDEN);
    return forbidden
        ? new Unreachable(
            "you may not open " + this + ": that takes get and create on pods/portforward")
        : new Unreachable("no answer from " + this, cause);
  }

  @Override
  public String toString() {
    return "a port-forward to " + leader;
  }
}
