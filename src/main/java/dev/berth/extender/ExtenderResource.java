package dev.berth.extender;

import dev.berth.metrics.Metrics.Verb;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;

/** The verbs, on the main port and on the TLS listener. {@link BodyLimit} has read the body. */
@Path("/extender")
@Produces(MediaType.APPLICATION_JSON)
public final class ExtenderResource {
  private final Verbs verbs;

  ExtenderResource(Verbs verbs) {
    this.verbs = verbs;
  }

  @POST
  @Path("filter")
  public CompletionStage<Response> filter(RoutingContext context) {
    return serve(Verb.FILTER, context);
  }

  @POST
  @Path("prioritize")
  public CompletionStage<Response> prioritize(RoutingContext context) {
    return serve(Verb.PRIORITIZE, context);
  }

  @POST
  @Path("preempt")
  public CompletionStage<Response> preempt(RoutingContext context) {
    return serve(Verb.PREEMPT, context);
  }

  private CompletionStage<Response> serve(Verb verb, RoutingContext context) {
    Buffer body = context.body().buffer();
    boolean forwarded = context.request().headers().contains(Call.FORWARDED_HEADER);
    return verbs
        .answer(new Call(verb, body == null ? new byte[0] : body.getBytes(), forwarded))
        .thenApply(reply -> Response.status(reply.status()).entity(reply.body()).build());
  }
}
