package dev.berth.kube.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.QueueReport;
import dev.berth.kube.actuator.ApiServer;
import dev.berth.kube.translate.Manifests;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusWriterTest {
  private final List<JsonNode> written = new ArrayList<>();
  private Instant now = Instant.parse("2026-01-01T10:00:00Z");
  private int code = 200;
  private final StatusWriter writer =
      new StatusWriter(
          request -> {
            written.add(Declared.JSON.valueToTree(request.body()).at("/1/value"));
            return new ApiServer.Answer(code, "");
          },
          () -> now);

  @Test
  void anUnchangedStatusIsNotWrittenAgainBeforeOrAfterTheWatchShowsIt() {
    writer.write(view("{}", 0));
    now = now.plusSeconds(5);
    writer.write(view("{}", 0));
    writer.write(view(written.get(0).toString(), 0));

    assertThat(written).hasSize(1);
  }

  @Test
  void newFiguresLeaveTheConditionsTimesAlone() {
    writer.write(view("{}", 0));
    now = now.plusSeconds(5);
    writer.write(view(written.get(0).toString(), 3));

    assertThat(written)
        .extracting(status -> status.get("waitingPods").asInt())
        .containsExactly(0, 3);
    assertThat(written.get(1).get("conditions")).isEqualTo(written.get(0).get("conditions"));
  }

  @Test
  void aFailedWriteIsMadeAgain() {
    code = 503;
    writer.write(view("{}", 0));
    writer.write(view("{}", 0));

    assertThat(written).hasSize(2);
  }

  private static Configuration.View view(String status, int waitingPods) {
    GenericKubernetesResource queue =
        Manifests.read(
            "{metadata: {name: q, uid: u, generation: 1, creationTimestamp:"
                + " '2026-01-01T10:00:00Z'}, spec: {max: {cpu: 0.5}}, status: "
                + status
                + "}",
            GenericKubernetesResource.class);
    QueueReport report =
        new QueueReport(
            "q",
            Map.of(),
            Map.of("cpu", 500L),
            Resources.NONE,
            Resources.NONE,
            Resources.NONE,
            0,
            waitingPods,
            0,
            Map.of(),
            List.of(),
            List.of(),
            false,
            QueueReport.Place.LEAF_UNDER_ROOT);
    return new Configuration.View(
        List.of(Configuration.readQueue(queue)), List.of(), List.of(report), Map.of());
  }
}
