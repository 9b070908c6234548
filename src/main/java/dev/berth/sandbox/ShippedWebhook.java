package dev.berth.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Keys;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.WebhookClientConfig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** The webhook as a plain install has it, but called on loopback. */
public final class ShippedWebhook {
  private static final String SHIPPED = "/deploy/berth.yaml";

  /** Not the chart's own name, so that the chart can be installed beside it. */
  private static final String NAME = "sandbox-webhook";

  private final Sandbox sandbox;
  private final int port = Loopback.freePort();
  private final List<HasMetadata> objects;

  public ShippedWebhook(Sandbox sandbox) {
    this.sandbox = sandbox;
    try (InputStream file = requireNonNull(ShippedWebhook.class.getResourceAsStream(SHIPPED))) {
      byte[] renamed =
          new String(file.readAllBytes(), UTF_8).replace("berth-webhook", NAME).getBytes(UTF_8);
      objects =
          sandbox.client().load(new ByteArrayInputStream(renamed)).items().stream()
              .filter(
                  it ->
                      it.getApiVersion().startsWith("admissionregistration.")
                          && it.getMetadata().getName().equals(NAME))
              .toList();
    } catch (IOException e) {
      throw new SandboxException("cannot read " + SHIPPED, e);
    }
    for (HasMetadata object : objects) {
      if (object instanceof MutatingWebhookConfiguration configuration) {
        configuration
            .getWebhooks()
            .forEach(
                hook ->
                    hook.setClientConfig(
                        new WebhookClientConfig(
                            null,
                            null,
                            "https://localhost:"
                                + port
                                + hook.getClientConfig().getService().getPath())));
      }
    }
  }

  /** What has Berth serve it. */
  public Map<String, String> environment() {
    return Map.of(
        "BERTH_WEBHOOK_TLS_PORT",
        Integer.toString(port),
        "BERTH_WEBHOOK_CONFIGURATION",
        NAME,
        "BERTH_WEBHOOK_TLS_SERVER_NAME",
        "localhost");
  }

  /** Returns once the API server calls Berth, which must be running. */
  public void install() {
    objects.forEach(object -> sandbox.client().resource(object).create());
    await(true);
  }

  public void remove() {
    objects.forEach(object -> sandbox.client().resource(object).delete());
    await(false);
  }

  private void await(boolean gates) {
    Pod waiting =
        new PodBuilder()
            .withNewMetadata()
            .withName("probe")
            .withNamespace("default")
            .addToLabels(Keys.QUEUE, "no-such-queue")
            .endMetadata()
            .withNewSpec()
            .withSchedulerName("berth")
            .addNewContainer()
            .withName("main")
            .withImage("probe")
            .endContainer()
            .endSpec()
            .build();
    if (!Polling.until(
        () ->
            sandbox
                    .client()
                    .resource(waiting)
                    .dryRun()
                    .create()
                    .getSpec()
                    .getSchedulingGates()
                    .isEmpty()
                != gates)) {
      throw new SandboxException(
          "the API server did not " + (gates ? "start" : "stop") + " calling the webhook");
    }
  }
}
