package dev.berth.core.placement;

import static dev.berth.core.StormVectors.resources;
import static dev.berth.core.StormVectors.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.core.Facts;
import dev.berth.core.StormVectors;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.placement.fit.Fit;
import dev.berth.core.placement.fit.FitContext;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.order.ListedOrder;
import dev.berth.core.placement.order.NodeOrder;
import dev.berth.core.placement.order.NodeOrders;
import dev.berth.core.queue.Assigner;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StormNodeOrderTest {
  private static final Map<String, String> PLACEMENTS =
      Map.of(
          "COMMON",
          "Proximity",
          "GENERIC_RAS",
          "ProximityAverage",
          "DEFAULT_RAS",
          "ProximityMinimum");

  static Stream<Named<JsonNode>> vectors() throws IOException {
    return StormVectors.read("node-order.jsonl");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("vectors")
  void ordersNodesAsStormDoes(JsonNode vector) {
    ClusterState state = clusterOf(vector);
    // Greylisted nodes go last, whatever other list they are on.
    List<String> greylisted = texts(vector.path("greylisted"));
    Pod pod =
        state.putPod(
            Facts.pod("next", resources(vector.get("request")))
                .workload("own")
                .annotation(Keys.PLACEMENT, PLACEMENTS.get(vector.get("sort").asText()))
                .annotation(Keys.FAVORED_NODES, String.join(",", texts(vector.path("favored"))))
                .annotation(Keys.UNFAVORED_NODES, String.join(",", texts(vector.path("unfavored"))))
                .info(),
            true);
    NodeOrder order =
        new ListedOrder(
            List.of(),
            NodeOrders.of(pod, state),
            greylisted.stream().map(state.topology()::node).toList());
    Scope cluster = Scope.cluster(state.topology());

    List<Node> sorted = order.sort(cluster);

    assertThat(sorted)
        .extracting(Node::name)
        .containsExactlyElementsOf(texts(vector.get("expectedOrder")));
    Fit fit = new Fit(pod, state, FitContext.NOW);
    assertThat(order.first(cluster, fit))
        .as("the search, which sorts only what it must")
        .isEqualTo(sorted.stream().filter(fit).findFirst().orElse(null));
  }

  private static ClusterState clusterOf(JsonNode vector) {
    ClusterState state = new ClusterState(new Assigner(new QueueTree()));
    for (JsonNode node : vector.get("nodes")) {
      String name = node.get("name").asText();
      state.putNode(
          Facts.node(
              name,
              node.path("rack").asText(""),
              resources(node.get("allocatable")),
              "berth.dev/host",
              node.get("host").asText()));
      state.putPod(Facts.pod("on-" + name, resources(node.get("used"))).on(name).info(), true);
      for (int i = 0; i < node.get("ownPods").asInt(); i++) {
        state.putPod(
            Facts.pod("own-" + i + "-" + name, Resources.NONE).workload("own").on(name).info(),
            true);
      }
    }
    return state;
  }
}
