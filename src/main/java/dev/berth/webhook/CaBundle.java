package dev.berth.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The certificates that one MutatingWebhookConfiguration trusts. Every replica adds its own. */
record CaBundle(KubernetesClient client, String configuration) {
  /** Those of replicas that are gone drop out in time. One that still runs adds its own again. */
  private static final int MOST_KEPT = 32;

  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----\\R");
  private static final int MOST_TRIES = 3;

  void add(String certificate) {
    for (int tries = 1; ; tries++) {
      try {
        tryToAdd(certificate);
        return;
      } catch (KubernetesClientException refused) {
        // Replicas that start together race.
        if (refused.getCode() != HttpURLConnection.HTTP_CONFLICT || tries == MOST_TRIES) {
          throw refused;
        }
      }
    }
  }

  private void tryToAdd(String certificate) {
    Resource<MutatingWebhookConfiguration> resource =
        client.admissionRegistration().v1().mutatingWebhookConfigurations().withName(configuration);
    MutatingWebhookConfiguration stored = resource.require();
    ArrayNode patch = JsonNodeFactory.instance.arrayNode();
    for (int index = 0; index < stored.getWebhooks().size(); index++) {
      String encoded =
          requireNonNullElse(stored.getWebhooks().get(index).getClientConfig().getCaBundle(), "");
      String bundle = new String(Base64.getDecoder().decode(encoded), UTF_8);
      if (!bundle.contains(certificate)) {
        patch
            .addObject()
            .put("op", "add")
            .put("path", "/webhooks/" + index + "/clientConfig/caBundle")
            .put("value", with(bundle, certificate).getBytes(UTF_8));
      }
    }
    if (!patch.isEmpty()) {
      patch
          .addObject()
          .put("op", "replace")
          .put("path", "/metadata/resourceVersion")
          .put("value", stored.getMetadata().getResourceVersion());
      resource.patch(PatchContext.of(PatchType.JSON), patch.toString());
    }
  }

  static String with(String bundle, String certificate) {
    List<String> earlier = CERTIFICATE.matcher(bundle).results().map(MatchResult::group).toList();
    return String.join(
            "", earlier.subList(Math.max(0, earlier.size() - MOST_KEPT + 1), earlier.size()))
        + certificate;
  }
}
