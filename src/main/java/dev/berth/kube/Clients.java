package dev.berth.kube;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;

/** Connects to the cluster that the kubeconfig names, or else to the one that Berth runs in. */
public final class Clients {
  private static final Duration LIST_TIMEOUT = Duration.ofMinutes(1);

  private Clients() {}

  /** Throws an {@link IllegalStateException} if nothing names a cluster. */
  public static Config configuration() {
    Config config = Config.autoConfigure(null);
    if (config.getCurrentContext() == null && System.getenv("KUBERNETES_SERVICE_HOST") == null) {
      throw new IllegalStateException(
          "found no cluster: set KUBECONFIG to a kubeconfig that has a current context, or run in a pod");
    }
    return config;
  }

  /**
   * A client that repeats nothing by itself. A repeated eviction could come long after the plan
   * that wanted it, and a watch that reconnects unseen would hide an outage.
   */
  public static KubernetesClient connect(Config config) {
    return connect(config, LIST_TIMEOUT);
  }

  public static KubernetesClient connect(Config config, Duration timeout) {
    config.setRequestRetryBackoffLimit(0);
    config.setWatchReconnectLimit(0);
    config.setRequestTimeout(Math.toIntExact(timeout.toMillis()));
    // The API server takes the name of the field manager from this.
    config.setUserAgent("berth");
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withKubernetesSerialization(skippingBulk())
        .build();
  }

  /** Half of a pod's text is in fields that Berth never reads. */
  private static KubernetesSerialization skippingBulk() {
    ObjectMapper json = new ObjectMapper();
    json.configOverride(ObjectMeta.class)
        .setIgnorals(JsonIgnoreProperties.Value.forIgnoredProperties("managedFields"));
    json.configOverride(Container.class)
        .setIgnorals(
            JsonIgnoreProperties.Value.forIgnoredProperties(
                "env", "volumeMounts", "args", "command"));
    return new KubernetesSerialization(json, true);
  }
}
