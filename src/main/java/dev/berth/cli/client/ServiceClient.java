package dev.berth.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/** The JSON API of one service. Each request throws {@link Refused} or {@link Unreachable}. */
public final class ServiceClient {
  private static final int PAGE_SIZE = 10_000;

  private final Transport transport;

  ServiceClient(Transport transport) {
    this.transport = transport;
  }

  /** The route is relative to {@code /api/v1}. */
  public JsonNode get(Route route) {
    return exchange(route, null, new byte[0]);
  }

  /** All items of a list, as one page. */
  public JsonNode list(Route route) {
    return list(route, Integer.MAX_VALUE);
  }

  /** The first {@code limit} items of a list, as one page. */
  public JsonNode list(Route route, int limit) {
    ObjectNode all = Json.MAPPER.createObjectNode();
    ArrayNode items = all.putArray("items");
    String next = null;
    do {
      JsonNode page =
          get(
              route
                  .with("limit", Math.min(PAGE_SIZE, limit - items.size()))
                  .with("continue", next));
      page.path("items").forEach(items::add);
      all.put("total", page.path("total").asLong());
      next = page.path("items").isEmpty() ? null : page.path("continue").textValue();
    } while (next != null && items.size() < limit);
    return all;
  }

  public JsonNode post(Route route, String contentType, byte[] body) {
    return exchange(route, contentType, body);
  }

  boolean leads() {
    try {
      return get(Route.to("status")).at("/leader/self").asBoolean();
    } catch (Refused | Unreachable failure) {
      return false;
    }
  }

  private JsonNode exchange(Route route, @Nullable String contentType, byte[] body) {
    Transport.Answer answer = transport.send("/api/v1/" + route, contentType, body);
    if (answer.status() == HttpURLConnection.HTTP_OK && answer.body().isObject()) {
      return answer.body();
    }
    String error = answer.body().path("error").textValue();
    if (error == null) {
      error = transport + " answered HTTP " + answer.status() + ", and not as Berth's API does";
    } else if (answer.status() == HttpURLConnection.HTTP_UNAUTHORIZED
        && transport instanceof Endpoint endpoint
        && !endpoint.sendsAToken()) {
      error += " (no token was sent: that takes https, and --token or a kubeconfig that has one)";
    }
    throw new Refused(answer.status(), error);
  }
}
