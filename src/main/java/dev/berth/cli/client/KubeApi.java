package dev.berth.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Reads from the API server. */
public final class KubeApi {
  private final KubernetesClient client;

  KubeApi(KubernetesClient client) {
    this.client = client;
  }

  /** Throws {@link Refused} or {@link Unreachable}. */
  public JsonNode get(Route route) {
    URL server = client.getMasterUrl();
    HttpClient http = client.getHttpClient();
    try {
      HttpResponse<byte[]> response =
          http.sendAsync(
                  http.newHttpRequestBuilder()
                      .uri(server.toString() + route)
                      .header("Accept", "application/json")
                      .build(),
                  byte[].class)
              .orTimeout(Transport.READ_MILLIS, TimeUnit.MILLISECONDS)
              .join();
      JsonNode body =
          Transport.Answer.of(response.code(), requireNonNullElse(response.body(), new byte[0]))
              .body();
      if (response.code() != HttpURLConnection.HTTP_OK) {
        throw new Refused(
            response.code(),
            body.path("message").asText(server + " answered HTTP " + response.code()));
      }
      return body;
    } catch (IOException | CompletionException failure) {
      throw new Unreachable("no answer from " + server, failure);
    }
  }
}
