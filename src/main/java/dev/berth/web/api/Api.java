package dev.berth.web.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.web.api.Endpoint.Kind;
import dev.berth.web.api.Endpoint.Parameter;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/** Serves endpoints on threads of its own, so that no caller can hold up the verbs. */
public final class Api implements AutoCloseable {
  public static final String ROOT = "/api/v1";
  public static final int LARGEST_BODY_BYTES = 4 << 20;

  private static final Logger LOG = Logger.getLogger(Api.class);
  private static final int WORKERS = 4;
  private static final int MOST_REQUESTS = 64;
  private static final ObjectMapper JSON =
      new ObjectMapper().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

  private final List<Endpoint> endpoints = new ArrayList<>();
  private final Semaphore admitted = new Semaphore(MOST_REQUESTS);
  private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS, Api::daemon);

  /** Serves the views of the planner, and {@code more}. */
  public Api(PlannerSource source, List<Endpoint> more) {
    InstantSource clock = InstantSource.system();
    Reader reader = new Reader(source);
    String version = version();
    endpoints.add(new StatusRoute(version, source).endpoint());
    endpoints.addAll(new QueueRoutes(clock, reader).endpoints());
    endpoints.addAll(new AccessRoutes(reader).endpoints());
    endpoints.add(new WorkloadRoutes(clock, reader).endpoint());
    endpoints.add(new NodeRoutes(clock, reader).endpoint());
    endpoints.add(new PartitionRoute(clock, reader).endpoint());
    endpoints.add(new ReservationRoute(clock, reader).endpoint());
    endpoints.addAll(new DecisionRoutes(reader).endpoints());
    endpoints.addAll(more);
    endpoints.add(
        new Endpoint(
            "getOpenApi",
            Kind.ONE,
            "/openapi",
            "This document",
            List.of(),
            Object.class,
            request -> OpenApi.of(version, endpoints)));
  }

  /** An earlier handler on the router must attach a {@link Viewer}. */
  public void mountOn(Router router) {
    BodyHandler body = BodyHandler.create(false).setBodyLimit(LARGEST_BODY_BYTES);
    for (Endpoint endpoint : endpoints) {
      String path = ROOT + endpoint.path().replace('{', ':').replace("}", "");
      HttpMethod method = endpoint.kind() == Kind.QUESTION ? HttpMethod.POST : HttpMethod.GET;
      if (endpoint.kind() == Kind.QUESTION) {
        router.post(path).handler(Api::takeAsBytes);
        router.post(path).handler(body);
      }
      router.route(method, path).handler(context -> serve(endpoint, context));
      router.route(path).handler(context -> refuseMethod(context, method));
    }
    router.route("/api/*").handler(Api::refusePath).failureHandler(Api::explainFailure);
  }

  /** Ends the request with the error's status and sentence. */
  public static void refuse(RoutingContext context, ApiError error) {
    if (error.status() == 429 || error.status() == 503) {
      context.response().putHeader("Retry-After", "1");
    }
    send(context, error.status(), toJson(error.problem()));
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }

  private void serve(Endpoint endpoint, RoutingContext context) {
    Request request =
        new Request(
            Viewer.of(context).orElseThrow(() -> new ApiError(401, "The caller is not known")),
            parameters(endpoint, context),
            Objects.requireNonNullElseGet(context.body().buffer(), Buffer::buffer));
    if (!admitted.tryAcquire()) {
      throw new ApiError(429, "Berth is answering " + MOST_REQUESTS + " requests already");
    }
    CompletableFuture<Buffer> answer =
        CompletableFuture.supplyAsync(() -> toJson(endpoint.handler().apply(request)), workers)
            .whenComplete((json, failure) -> admitted.release());
    Future.fromCompletionStage(answer, context.vertx().getOrCreateContext())
        .onSuccess(json -> send(context, 200, json))
        .onFailure(context::fail);
  }

  /** A misspelt filter must not pass for one that matches everything. */
  private static Map<String, String> parameters(Endpoint endpoint, RoutingContext context) {
    List<Parameter> known = endpoint.allParameters();
    Map<String, String> values = new HashMap<>(context.pathParams());
    for (Map.Entry<String, String> given : context.queryParams()) {
      Parameter parameter =
          known.stream()
              .filter(candidate -> candidate.name().equals(given.getKey()))
              .findFirst()
              .orElseThrow(() -> unknownParameter(given.getKey(), known));
      String value = given.getValue();
      if (!value.isEmpty() && values.put(parameter.name(), chosen(parameter, value)) != null) {
        throw new ApiError(400, parameter.name() + " is given more than once");
      }
    }
    return values;
  }

  private static String chosen(Parameter parameter, String value) {
    if (parameter.choices().isEmpty()) {
      return value;
    }
    return parameter.choices().stream()
        .filter(value::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new ApiError(
                    400,
                    "%s must be one of %s, not \"%s\""
                        .formatted(
                            parameter.name(), String.join(", ", parameter.choices()), value)));
  }

  private static ApiError unknownParameter(String name, List<Parameter> known) {
    String names = String.join(", ", known.stream().map(Parameter::name).toList());
    return new ApiError(
        400,
        "There is no parameter \"%s\". This route takes %s"
            .formatted(name, known.isEmpty() ? "none" : names));
  }

  /** curl calls any body a form, which Vert.x would then try to decode. */
  private static void takeAsBytes(RoutingContext context) {
    context.request().headers().remove(HttpHeaders.CONTENT_TYPE);
    context.next();
  }

  private static void refuseMethod(RoutingContext context, HttpMethod allowed) {
    context.response().putHeader(HttpHeaders.ALLOW, allowed.name());
    refuse(context, new ApiError(405, "The API is read-only, and this route takes " + allowed));
  }

  private static void refusePath(RoutingContext context) {
    refuse(context, new ApiError(404, "There is no such route. " + ROOT + "/openapi lists them"));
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

  private static void send(RoutingContext context, int status, Buffer json) {
    HttpServerResponse response = context.response();
    if (!response.closed() && !response.ended()) {
      response
          .setStatusCode(status)
          .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
          .putHeader("X-Content-Type-Options", "nosniff")
          .end(json);
    }
  }

  private static Buffer toJson(Object answer) {
    try {
      return Buffer.buffer(JSON.writeValueAsBytes(answer));
    } catch (JsonProcessingException defect) {
      throw new UncheckedIOException(defect);
    }
  }

  private static String version() {
    try (InputStream text = Api.class.getResourceAsStream("/dev/berth/cli/version.txt")) {
      return new String(Objects.requireNonNull(text).readAllBytes(), StandardCharsets.UTF_8)
          .strip();
    } catch (IOException broken) {
      throw new UncheckedIOException(broken);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "berth-api");
    thread.setDaemon(true);
    return thread;
  }
}
