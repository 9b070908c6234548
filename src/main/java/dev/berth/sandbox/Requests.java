package dev.berth.sandbox;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * Plain requests over a fabric8 client's connections. Its typed calls read an object before they
 * patch it and parse each reply, which costs too much for thousands of pods.
 */
public record Requests(KubernetesClient client) {
  private static final int TIMEOUT_SECONDS = 30;
  private static final String METADATA_ONLY =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

  String get(URI url) throws IOException {
    HttpResponse<String> response = send(request().uri(url.toString()));
    if (!response.isSuccessful()) {
      throw refusal(response);
    }
    return response.body();
  }

  boolean isHealthy(URI url) {
    try {
      return send(request().uri(url.toString())).isSuccessful();
    } catch (IOException notListening) {
      return false;
    }
  }

  public void create(String path, Object object) throws IOException {
    HttpResponse<String> response = exchange("POST", path, "application/json", object);
    if (!response.isSuccessful()) {
      throw refusal(response);
    }
  }

  /** Succeeds too when the object is gone, or has been replaced by one with another UID. */
  public void patch(String path, Object patch) throws IOException {
    write("PATCH", path, "application/strategic-merge-patch+json", patch);
  }

  /** Succeeds too when the object is gone, or has been replaced by one with another UID. */
  public void delete(String path, Object options) throws IOException {
    write("DELETE", path, "application/json", options);
  }

  private void write(String method, String path, String contentType, Object body)
      throws IOException {
    HttpResponse<String> response = exchange(method, path, contentType, body);
    if (!response.isSuccessful() && !isGone(response)) {
      throw refusal(response);
    }
  }

  private HttpResponse<String> exchange(String method, String path, String contentType, Object body)
      throws IOException {
    return send(
        request()
            .uri(URI.create(client.getMasterUrl().toString()).resolve(path).toString())
            .header("Accept", METADATA_ONLY)
            .method(method, contentType, client.getKubernetesSerialization().asJson(body)));
  }

  private static boolean isGone(HttpResponse<String> response) {
    return switch (response.code()) {
      case 404 -> true;
      case 409 -> response.body().contains("UID");
      case 422 -> response.body().contains("metadata.uid");
      default -> false;
    };
  }

  private HttpRequest.Builder request() {
    return client.getHttpClient().newHttpRequestBuilder().timeout(TIMEOUT_SECONDS, SECONDS);
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws IOException {
    try {
      return client
          .getHttpClient()
          .sendAsync(request.build(), String.class)
          .get(TIMEOUT_SECONDS, SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException(e.getMessage(), e);
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    }
  }

  private static IOException refusal(HttpResponse<String> response) {
    return new IOException(
        "%s answered %d: %s".formatted(response.request().uri(), response.code(), response.body()));
  }
}
