package dev.berth.kube.proposal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What it takes to read a pod that the API server has not seen.
 *
 * @param priorityClasses asks the cluster, and may block or throw
 * @param openApi likewise, for the document of an apiVersion
 */
public record Admission(
    PodTranslator pods,
    Supplier<List<PriorityClass>> priorityClasses,
    Function<String, JsonNode> openApi) {
  /** Nothing is watched for it, since nothing else needs these. */
  public static Admission of(KubernetesClient client, PodTranslator pods) {
    return new Admission(
        pods,
        () -> client.scheduling().v1().priorityClasses().list().getItems(),
        version -> {
          String path = "/openapi/v3/" + (version.contains("/") ? "apis/" : "api/") + version;
          return client
              .getKubernetesSerialization()
              .unmarshal(requireNonNullElse(client.raw(path), "{}"), JsonNode.class);
        });
  }

  /** For a simulation. */
  public static Admission withoutCluster() {
    return new Admission(
        new PodTranslator(List.of("berth"), List.of()),
        List::of,
        version -> MissingNode.getInstance());
  }
}
