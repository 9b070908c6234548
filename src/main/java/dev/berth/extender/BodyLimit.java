package dev.berth.extender;

import dev.berth.metrics.Metrics.Verb;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;

/** Reads a verb's body on the event loop, and refuses one that is too large with the cause. */
@Singleton
class BodyLimit {
  /** Behind the main port's guard, and ahead of Quarkus' own check, which names no cause. */
  private static final int ORDER = Integer.MIN_VALUE + 1;

  void mount(@Observes Router main, Verbs verbs) {
    BodyHandler body = BodyHandler.create(false).setBodyLimit(RequestLimits.BYTES);
    for (Verb verb : Verb.values()) {
      main.post(Call.pathOf(verb)).order(ORDER).handler(BodyLimit::takeAsJson);
      main.post(Call.pathOf(verb))
          .order(ORDER + 1)
          .handler(body)
          .failureHandler(
              context -> {
                if (context.statusCode() == HttpURLConnection.HTTP_ENTITY_TOO_LARGE) {
                  refuse(context, verbs.tooLarge(verb));
                } else {
                  context.next();
                }
              });
    }
  }

  /** curl calls any body a form, which Vert.x would then try to decode. */
  private static void takeAsJson(RoutingContext context) {
    context.request().headers().remove(HttpHeaders.CONTENT_TYPE);
    context.next();
  }

  private static void refuse(RoutingContext context, Verbs.Reply reply) {
    context
        .response()
        .setStatusCode(reply.status())
        .putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    context.json(reply.body()).onComplete(sent -> context.request().connection().close());
  }
}
