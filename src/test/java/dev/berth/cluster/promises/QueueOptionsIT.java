package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@RealCluster
class QueueOptionsIT {
  @Test
  void aPodAtItsUsersLimitStartsWhenAnotherEnds(Cluster cluster) {
    cluster.createNamespace("lab");
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.declare(
        queue("lab")
            .guarantee("cpu", 4)
            .with("order", "Fair")
            .with("defaultPriority", 10)
            .with("evictable", false)
            .with("placement", Map.of("default", "Pack", "allowed", List.of("Spread", "Pack")))
            .with("limits", Map.of("runningWorkloads", 5, "largestPod", Map.of("cpu", 2)))
            .with("users", Map.of("limitFactor", 0.25, "weights", Map.of("lab", 2))));
    Workload first = Workload.named("lab", "first").cpu("2");
    Workload second = Workload.named("lab", "second").cpu("1");
    Workload large = Workload.named("lab", "large").cpu("3");
    cluster.run(first);
    cluster.create(second.pod());
    cluster.create(large.pod());

    assertThat(cluster.awaitEvent(large, "PodTooLarge")).contains("may ask for 2 cpu");
    assertThat(cluster.awaitEvent(second, "UserLimit"))
        .contains("user lab of queue lab may use 2 cpu, uses 2");

    cluster.client().resource(first.pod()).delete();
    cluster.awaitRunning(second, 1);
  }
}
