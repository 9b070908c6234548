package dev.berth.core.rank;

import static dev.berth.core.StormVectors.resources;
import static dev.berth.core.StormVectors.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.Facts;
import dev.berth.core.StormVectors;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StormWorkloadOrderTest {
  private static final Interleaver.Traits<JsonNode> WORKLOADS =
      new Interleaver.Traits<>() {
        @Override
        public Resources request(JsonNode workload) {
          return resources(workload.get("request"));
        }

        @Override
        public Instant createdAt(JsonNode workload) {
          return Facts.START.minusSeconds(workload.get("ageSeconds").asLong());
        }

        @Override
        public int compareNames(JsonNode left, JsonNode right) {
          return nameOf(left).compareTo(nameOf(right));
        }
      };

  static Stream<Named<JsonNode>> plain() throws IOException {
    return StormVectors.read("workload-order.jsonl")
        .filter(vector -> vector.getPayload().get("quirks").isEmpty());
  }

  static Stream<Named<JsonNode>> quirky() throws IOException {
    return StormVectors.read("workload-order.jsonl")
        .filter(vector -> !vector.getPayload().get("quirks").isEmpty());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("plain")
  void interleavesQueuesAsStormDoes(JsonNode vector) {
    assertThat(orderOf(vector)).containsExactlyElementsOf(texts(vector.get("expectedOrder")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("quirky")
  void departsFromStormWhereItsQuirksShow(JsonNode vector) {
    List<String> storms = texts(vector.get("expectedOrder"));
    int agreed =
        texts(vector.get("quirks")).contains("Q6") ? 0 : vector.get("beforeExhaustion").asInt();

    List<String> order = orderOf(vector);

    assertThat(order).containsExactlyInAnyOrderElementsOf(storms).isNotEqualTo(storms);
    assertThat(order.subList(0, agreed)).isEqualTo(storms.subList(0, agreed));
  }

  private static List<String> orderOf(JsonNode vector) {
    String strategy = vector.get("strategy").asText();
    Resources capacity = resources(vector.get("capacity"));
    List<String> scored =
        strategy.equals("GENERIC") ? capacity.names() : List.of(Resources.CPU, Resources.MEMORY);
    Interleaver<JsonNode> interleaver =
        new Interleaver<>(
            WORKLOADS,
            scored,
            capacity,
            strategy.equals("FIFO") ? Policy.Order.NEWEST_FIRST : Policy.Order.GUARANTEE,
            () -> {});
    Comparator<JsonNode> inQueue =
        Comparator.comparingInt((JsonNode workload) -> -workload.get("priority").asInt())
            .thenComparing(WORKLOADS::createdAt)
            .thenComparing(WORKLOADS::compareNames);
    for (JsonNode tenant : vector.get("tenants")) {
      interleaver
          .root()
          .addLane(resources(tenant.get("guarantee")), 0)
          .load(
              vector
                  .get("workloads")
                  .valueStream()
                  .filter(workload -> workload.get("tenant").asText().equals(nameOf(tenant)))
                  .sorted(inQueue)
                  .toList());
    }
    List<String> order = new ArrayList<>();
    interleaver.merge(workload -> order.add(nameOf(workload)));
    return order;
  }

  private static String nameOf(JsonNode item) {
    return item.get("name").asText();
  }
}
