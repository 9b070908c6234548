package dev.berth.web.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.web.wire.Problem;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** The JSON API's address and limits, and what every route under it has in common. */
@Singleton
public class Api {
  public static final String ROOT = "/api/v1";

  /** Matches every path of the API and of the console. */
  public static final String WITH_CONSOLE = "/|/console/[-a-z]+\\.\\w+|/api/.*";

  public static final int LARGEST_BODY_BYTES = 4 << 20;

  private static final Logger LOG = Logger.getLogger(Api.class);
  private static final String ENCODED = Api.class.getName();
  private static final String EVERY_ROUTE = "/api/*";
  private static final ObjectMapper JSON =
      new ObjectMapper().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

  /** A body is read before a thread is given to it, so that a slow caller holds none. */
  void mount(@Observes Router main) {
    main.route(EVERY_ROUTE).handler(Api::ignoreMediaTypes);
    main.post(EVERY_ROUTE).handler(BodyHandler.create(false).setBodyLimit(LARGEST_BODY_BYTES));
    main.route(EVERY_ROUTE).failureHandler(Api::explainFailure);
  }

  @Produces
  @RequestScoped
  Viewer viewer(RoutingContext context) {
    return Viewer.of(context).orElseThrow();
  }

  /** Jackson's own writer would stream, and so hold a thread for as long as a caller is slow. */
  @ServerResponseFilter
  public void encode(ContainerResponseContext response, RoutingContext context) {
    if (isUnderApi(context) && response.hasEntity()) {
      setHeaders(context.response(), response.getStatus());
      byte[] ready = context.get(ENCODED);
      response.setEntity(
          ready != null ? ready : toJson(response.getEntity()),
          null,
          MediaType.APPLICATION_JSON_TYPE);
    }
  }

  /** A large page is costly to encode, so that is done in its call's turn. */
  static void encodeEarly(Object answer, RoutingContext context) {
    context.put(ENCODED, toJson(answer));
  }

  @ServerExceptionMapper
  public Response explain(ApiError error) {
    return Response.status(error.status()).entity(error.problem()).build();
  }

  @ServerExceptionMapper
  public Response explainMismatch(WebApplicationException mismatch, RoutingContext context) {
    if (!isUnderApi(context)) {
      return mismatch.getResponse();
    }
    int status = mismatch.getResponse().getStatus();
    String method = context.normalizedPath().endsWith("/what-if") ? "POST" : "GET";
    String sentence =
        switch (status) {
          case 404 -> "There is no such route. " + ROOT + "/openapi lists them";
          case 405 -> "The API is read-only, and this route takes " + method;
          default -> "The request is malformed";
        };
    return Response.status(status)
        .header("Allow", status == 405 ? method : null)
        .entity(new Problem(sentence, null))
        .build();
  }

  /** Ends the request with the error's status and sentence. */
  public static void refuse(RoutingContext context, ApiError error) {
    HttpServerResponse response = context.response();
    if (!response.closed() && !response.ended()) {
      setHeaders(response, error.status());
      response
          .setStatusCode(error.status())
          .putHeader(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON)
          .end(Buffer.buffer(toJson(error.problem())));
    }
  }

  public static boolean isUnderApi(RoutingContext context) {
    return (context.normalizedPath() + "/").startsWith("/api/");
  }

  /** Every answer is JSON. curl calls any body a form, which Vert.x would then try to decode. */
  private static void ignoreMediaTypes(RoutingContext context) {
    context.request().headers().remove(HttpHeaders.CONTENT_TYPE).remove(HttpHeaders.ACCEPT);
    context.next();
  }

  private static void explainFailure(RoutingContext context) {
    Throwable failure =
        context.failure() instanceof CompletionException wrapper
            ? wrapper.getCause()
            : context.failure();
    if (failure instanceof ApiError error) {
      refuse(context, error);
    } else if (context.statusCode() == 413) {
      context.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      refuse(context, new ApiError(413, "The body is over " + (LARGEST_BODY_BYTES >> 20) + " MiB"));
    } else if (context.statusCode() == 400) {
      refuse(context, new ApiError(400, "The request is malformed"));
    } else {
      LOG.errorf(failure, "Answering %s failed", context.request().path());
      refuse(context, new ApiError(500, "Berth failed to answer. Its log has the cause"));
    }
  }

  private static void setHeaders(HttpServerResponse response, int status) {
    response
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
        .putHeader("X-Content-Type-Options", "nosniff");
    if (status == 429 || status == 503) {
      response.putHeader("Retry-After", "1");
    }
  }

  private static byte[] toJson(Object answer) {
    try {
      return JSON.writeValueAsBytes(answer);
    } catch (JsonProcessingException defect) {
      throw new UncheckedIOException(defect);
    }
  }
}
