package dev.berth.web.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.plan.Planner;
import dev.berth.simulator.Simulation;
import dev.berth.tls.TlsEndpoints;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ArcContainer;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.jackson.DatabindCodec;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** In a {@code QuarkusTest}: the API and the console over a given planner, and a client of them. */
public final class ApiRig implements AutoCloseable {
  /**
   * Names the one namespace that a caller may see, as on the TLS listener. Without it, the main
   * port's guard decides.
   */
  static final String TENANT = "X-Tenant";

  record Answer(int status, String text, MultiMap headers) {
    JsonNode json() {
      try {
        return DatabindCodec.mapper().readTree(text);
      } catch (IOException notJson) {
        throw new UncheckedIOException(notJson);
      }
    }
  }

  private record Tenant(String own) implements Viewer {
    @Override
    public boolean seesAll() {
      return false;
    }

    @Override
    public boolean maySee(String namespace) {
      return own.equals(namespace);
    }
  }

  private final Vertx vertx = Arc.container().instance(Vertx.class).get();
  private final HttpClient client =
      vertx.createHttpClient(new HttpClientOptions(), new PoolOptions().setHttp1MaxSize(100));
  private final HttpServer server;
  final int port;

  public ApiRig(PlannerSource source) {
    this(source, router -> {});
  }

  /** {@code ahead} may add handlers that see each request first. */
  public ApiRig(PlannerSource source, Consumer<Router> ahead) {
    ArcContainer beans = Arc.container();
    // The resources keep snapshots of the planner that they served before.
    beans
        .getContexts(ApplicationScoped.class)
        .forEach(
            context ->
                context.getState().getContextualInstances().keySet().stream()
                    .filter(bean -> bean.getBeanClass().isAnnotationPresent(ApiResource.class))
                    .forEach(context::destroy));
    beans.instance(Reader.class).get().serve(source);
    Router main = beans.instance(Router.class).get();
    Router router = Router.router(vertx);
    ahead.accept(router);
    Router secured =
        TlsEndpoints.partOf(
            main, vertx, Api.WITH_CONSOLE, guards -> guards.route().handler(ApiRig::admitTenant));
    router.route().subRouter(main);
    server =
        future(
                vertx
                    .createHttpServer()
                    .requestHandler(
                        request ->
                            (request.headers().contains(TENANT) ? secured : router).handle(request))
                    .listen(0, "127.0.0.1"))
            .join();
    port = server.actualPort();
  }

  private static void admitTenant(RoutingContext context) {
    String tenant = context.request().getHeader(TENANT);
    if (!tenant.isEmpty()) {
      new Tenant(tenant).attachTo(context);
    }
    context.next();
  }

  /** Whoever runs the simulation further must hold its monitor meanwhile. */
  public static PlannerSource sourceOf(Simulation simulation) {
    return new PlannerSource() {
      @Override
      public <T> CompletableFuture<T> read(Function<Planner, T> query) {
        synchronized (simulation) {
          return CompletableFuture.completedFuture(simulation.view().planner()).thenApply(query);
        }
      }
    };
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + port);
  }

  /** {@code headers} are names and values in turn. */
  CompletableFuture<Answer> send(HttpMethod method, String path, String body, String... headers) {
    RequestOptions options =
        new RequestOptions().setMethod(method).setHost("127.0.0.1").setPort(port);
    for (int i = 0; i < headers.length; i += 2) {
      options.putHeader(headers[i], headers[i + 1]);
    }
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    vertx.runOnContext(
        start ->
            client
                .request(options.setURI(Api.ROOT + path))
                .compose(request -> request.send(Buffer.buffer(body)))
                .compose(
                    response ->
                        response
                            .body()
                            .map(
                                text ->
                                    new Answer(
                                        response.statusCode(), "" + text, response.headers())))
                .onSuccess(answer::complete)
                .onFailure(answer::completeExceptionally));
    return answer.orTimeout(2, TimeUnit.MINUTES);
  }

  Answer call(String path, String... headers) {
    return send(HttpMethod.GET, path, "", headers).join();
  }

  JsonNode get(String path, String... headers) {
    Answer answer = call(path, headers);
    assertThat(answer.status()).as("%s: %s", path, answer.text()).isEqualTo(200);
    return answer.json();
  }

  /** One field of each item of a page. */
  static List<String> column(JsonNode page, String field) {
    return page.required("items").valueStream().map(item -> item.path(field).asText()).toList();
  }

  static void assertRefused(Answer answer, int status, String cause) {
    assertThat(answer.status()).as(answer.text()).isEqualTo(status);
    assertThat(answer.json().get("error").asText()).contains(cause);
  }

  @Override
  public void close() {
    future(client.close()).join();
    future(server.close()).join();
  }

  private static <T> CompletableFuture<T> future(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture();
  }
}
