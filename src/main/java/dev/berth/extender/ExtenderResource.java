package dev.berth.extender;

import dev.berth.metrics.Metrics.Verb;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The verbs, on the main port and on the TLS listener. */
@Path("/extender")
@Produces(MediaType.APPLICATION_JSON)
public final class ExtenderResource {
  private final Verbs verbs;

  ExtenderResource(Verbs verbs) {
    this.verbs = verbs;
  }

  @POST
  @Path("filter")
  public CompletionStage<Response> filter(HttpServerRequest request, byte @Nullable [] body) {
    return serve(Verb.FILTER, request, body);
  }

  @POST
  @Path("prioritize")
  public CompletionStage<Response> prioritize(HttpServerRequest request, byte @Nullable [] body) {
    return serve(Verb.PRIORITIZE, request, body);
  }

  @POST
  @Path("preempt")
  public CompletionStage<Response> preempt(HttpServerRequest request, byte @Nullable [] body) {
    return serve(Verb.PREEMPT, request, body);
  }

  private CompletionStage<Response> serve(
      Verb verb, HttpServerRequest request, byte @Nullable [] body) {
    boolean forwarded = request.headers().contains(Call.FORWARDED_HEADER);
    return verbs
        .answer(new Call(verb, body == null ? new byte[0] : body, forwarded))
        .thenApply(reply -> Response.status(reply.status()).entity(reply.body()).build());
  }
}
