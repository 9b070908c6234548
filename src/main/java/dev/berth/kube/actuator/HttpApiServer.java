package dev.berth.kube.actuator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.berth.kube.loop.Authority;
import dev.berth.metrics.Metrics;
import dev.berth.metrics.Metrics.Write;
import dev.berth.metrics.Metrics.WriteResult;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Writes over the client's connection, without decoding the object that comes back. Every write of
 * Berth's passes here, so this is where they are allowed and counted.
 */
public final class HttpApiServer implements ApiServer {
  /** Above the ten seconds for which the API server may retry an eviction. */
  private static final long TIMEOUT_SECONDS = 15;

  private static final String METADATA_ONLY =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

  private final KubernetesClient client;
  private final Authority authority;
  private final Metrics metrics;

  /** The client must have its retries turned off. */
  public HttpApiServer(KubernetesClient client, Authority authority, Metrics metrics) {
    this.client = client;
    this.authority = authority;
    this.metrics = metrics;
  }

  @Override
  public Answer send(Request request) {
    if (!authority.mayAct()) {
      return new Answer(Answer.NOT_SENT, "this process may not act");
    }
    Answer answer = exchange(request);
    metrics.wrote(request.kind(), result(answer));
    return answer;
  }

  private Answer exchange(Request request) {
    HttpClient http = client.getHttpClient();
    HttpRequest call =
        http.newHttpRequestBuilder()
            .uri(URLUtils.join(client.getMasterUrl().toString(), request.path()))
            .header("Accept", request.kind() == Write.NOMINATE ? METADATA_ONLY : "application/json")
            .method(
                request.method(),
                request.contentType(),
                client.getKubernetesSerialization().asJson(request.body()))
            .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .build();
    if ((request.kind() == Write.EVICT || request.kind() == Write.DELETE) && !authority.confirm()) {
      // Not a refusal, which the planner would blame on a budget.
      return new Answer(Answer.NO_ANSWER, "the API server did not confirm that this replica leads");
    }
    try {
      HttpResponse<byte[]> response =
          http.sendAsync(call, byte[].class).get(2 * TIMEOUT_SECONDS, TimeUnit.SECONDS);
      return new Answer(response.code(), response.isSuccessful() ? "" : cause(response));
    } catch (ExecutionException | TimeoutException failure) {
      return new Answer(
          Answer.NO_ANSWER, requireNonNullElse(failure.getCause(), failure).toString());
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      return new Answer(Answer.NO_ANSWER, "Berth is stopping");
    }
  }

  private String cause(HttpResponse<byte[]> response) {
    String body = response.body() == null ? "" : new String(response.body(), UTF_8);
    try {
      return requireNonNullElse(
          client.getKubernetesSerialization().unmarshal(body, Status.class).getMessage(), body);
    } catch (RuntimeException notAStatus) {
      return body;
    }
  }

  private static WriteResult result(Answer answer) {
    if (answer.succeeded()) {
      return WriteResult.OK;
    }
    if (answer.objectIsGone()) {
      return WriteResult.GONE;
    }
    return PodWrites.isRefusal(answer) ? WriteResult.REFUSED : WriteResult.FAILED;
  }
}
