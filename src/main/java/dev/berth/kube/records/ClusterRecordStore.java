package dev.berth.kube.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.berth.kube.loop.Authority;
import dev.berth.kube.resources.RecordResource;
import dev.berth.kube.resources.Schemas;
import dev.berth.metrics.Metrics;
import dev.berth.metrics.Metrics.Write;
import dev.berth.metrics.Metrics.WriteResult;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Records as objects named {@code INSTALLATION.TOPIC.KEY}. It speaks HTTP itself, since the typed
 * client can neither list without the data nor tell a missing object from a missing CRD.
 */
public final class ClusterRecordStore implements RecordStore {
  private static final String PATH = "/apis/" + Schemas.GROUP + "/" + Schemas.VERSION + "/records";
  private static final String INSTALLATION_LABEL = "berth.dev/installation";
  private static final String TOPIC_LABEL = "berth.dev/topic";
  private static final String JSON = "application/json";
  private static final String METADATA = JSON + ";g=meta.k8s.io;v=v1;as=PartialObjectMetadata";
  private static final long TIMEOUT_SECONDS = 15;
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final KubernetesClient client;
  private final String installation;
  private final Authority authority;
  private final Metrics metrics;

  /** It writes only while {@code authority} may act. */
  public ClusterRecordStore(
      KubernetesClient client, String installation, Authority authority, Metrics metrics) {
    this.client = client;
    this.installation = installation;
    this.authority = authority;
    this.metrics = metrics;
  }

  @Override
  public List<Listed> list(String topic) throws StoreException {
    String labels = INSTALLATION_LABEL + "=" + installation + "," + TOPIC_LABEL + "=" + topic;
    String query = PATH + "?labelSelector=" + URLEncoder.encode(labels, UTF_8);
    String prefix = installation + "." + topic + ".";
    List<Listed> listed = new ArrayList<>();
    for (JsonNode item : send(request(query, METADATA + "List")).success().path("items")) {
      String name = item.at("/metadata/name").asText();
      // A copy that somebody made under another name has the labels too.
      if (name.startsWith(prefix) && RecordName.isPart(name.substring(prefix.length()))) {
        listed.add(
            new Listed(new RecordName(topic, name.substring(prefix.length())), versionOf(item)));
      }
    }
    listed.sort(Comparator.comparing(each -> each.name().key()));
    return listed;
  }

  @Override
  public Optional<Stored> read(RecordName name) throws StoreException {
    Reply reply = send(request(pathOf(name), JSON));
    if (reply.lacksObject()) {
      return Optional.empty();
    }
    JsonNode object = reply.success();
    return Optional.of(
        new Stored(
            object.at("/spec/format").asInt(),
            decode(object.at("/spec/data").asText()),
            versionOf(object)));
  }

  @Override
  public String write(RecordName name, int format, byte[] data, @Nullable String version)
      throws StoreException {
    RecordStore.checkWrite(name, format, data);
    RecordResource object = new RecordResource();
    object.setMetadata(
        new ObjectMetaBuilder()
            .withName(objectName(name))
            .withResourceVersion(version)
            .addToLabels(INSTALLATION_LABEL, installation)
            .addToLabels(TOPIC_LABEL, name.topic())
            .build());
    object.setSpec(
        new RecordResource.Spec(name.topic(), format, Base64.getEncoder().encodeToString(data)));
    Reply reply =
        version == null ? change("POST", PATH, object) : change("PUT", pathOf(name), object);
    if (reply.code == 409 || reply.lacksObject()) {
      throw new StoreException.Conflict(name);
    }
    return versionOf(reply.success());
  }

  @Override
  public void delete(RecordName name, String version) throws StoreException {
    Reply reply =
        change("DELETE", pathOf(name), Map.of("preconditions", Map.of("resourceVersion", version)));
    if (reply.code == 409) {
      throw new StoreException.Conflict(name);
    }
    if (!reply.lacksObject()) {
      var unused = reply.success();
    }
  }

  private Reply change(String method, String path, Object body) throws StoreException {
    if (!authority.mayAct()) {
      throw new StoreException("this replica does not lead");
    }
    WriteResult result = WriteResult.FAILED;
    try {
      String text = client.getKubernetesSerialization().asJson(body);
      Reply reply = send(request(path, METADATA + "," + JSON).method(method, JSON, text));
      result = reply.result();
      return reply;
    } finally {
      metrics.wrote(Write.RECORD, result);
    }
  }

  private HttpRequest.Builder request(String path, String accept) {
    return client
        .getHttpClient()
        .newHttpRequestBuilder()
        .uri(URLUtils.join(client.getMasterUrl().toString(), path))
        .header("Accept", accept)
        .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  private Reply send(HttpRequest.Builder request) throws StoreException {
    try {
      HttpResponse<byte[]> response =
          client
              .getHttpClient()
              .sendAsync(request.build(), byte[].class)
              .get(2 * TIMEOUT_SECONDS, TimeUnit.SECONDS);
      return new Reply(response.code(), parse(response.body()));
    } catch (ExecutionException | TimeoutException failure) {
      throw new StoreException(
          "the API server did not answer: " + requireNonNullElse(failure.getCause(), failure));
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      throw new StoreException("Berth is stopping");
    }
  }

  private String objectName(RecordName name) {
    return installation + "." + name;
  }

  private String pathOf(RecordName name) {
    return PATH + "/" + objectName(name);
  }

  private static String versionOf(JsonNode object) {
    return object.at("/metadata/resourceVersion").asText();
  }

  private static JsonNode parse(byte @Nullable [] body) {
    try {
      return body == null ? MissingNode.getInstance() : MAPPER.readTree(body);
    } catch (IOException plainText) {
      return MissingNode.getInstance();
    }
  }

  /** What is not base64 is handed on as it is, for its keeper to find damaged. */
  private static byte[] decode(String data) {
    try {
      return Base64.getDecoder().decode(data);
    } catch (IllegalArgumentException damaged) {
      return data.getBytes(UTF_8);
    }
  }

  private record Reply(int code, JsonNode body) {
    /** A 404 for the whole kind names no object. */
    boolean lacksObject() {
      return code == 404 && !body.at("/details/name").asText().isEmpty();
    }

    WriteResult result() {
      if (code / 100 == 2) {
        return WriteResult.OK;
      }
      if (lacksObject()) {
        return WriteResult.GONE;
      }
      return code == 409 ? WriteResult.REFUSED : WriteResult.FAILED;
    }

    JsonNode success() throws StoreException {
      if (code / 100 == 2 && body.isObject()) {
        return body;
      }
      throw new StoreException(
          code == 404
              ? "the CRD records.berth.dev is not installed. Apply helm/berth/crds/"
              : body.path("message")
                  .asText("the API server answered " + code + ", with no object"));
    }
  }
}
