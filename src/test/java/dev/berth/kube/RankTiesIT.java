package dev.berth.kube;

import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import org.junit.jupiter.api.Test;

@RealCluster
class RankTiesIT {
  @Test
  void ofTwoBorrowersThatTieTheOneWithNoGuaranteeLoses(Cluster cluster) {
    cluster.createNodes(FakeNode.racks(1, 3, node -> node.cpu("1")));
    cluster.declare(queue("a"), queue("b").guarantee("cpu", 1), queue("c").guarantee("cpu", 1));
    Workload a = Workload.named("a", "one").cpu("1");
    Workload b = Workload.named("b", "two").cpu("1");
    cluster.deploy(a, 1);
    cluster.deploy(b, 2);

    cluster.run(Workload.named("c", "asker").cpu("1"));

    assertThat(cluster.history().harmTo(b)).isEmpty();
    assertThat(cluster.running(a)).isEmpty();
  }
}
