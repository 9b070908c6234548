package dev.berth.install;

import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Objects that were stored under the CRDs of 0.1.0 are in force before and after the new ones. */
@RealCluster
class UpgradeIT {
  private static final String CRDS = Tools.CHART + "/crds";
  private static final String RELEASED_CRDS = "src/test/resources/released-crds";
  private static final String OBJECTS = "src/test/resources/released-objects.yaml";

  private Tools tools;

  @BeforeEach
  void storeTheObjectsUnderTheReleasedCrds(Cluster cluster) {
    tools = new Tools(cluster.sandbox());
    cluster.berth().kill();
    tools.kubectl("delete", "-f", CRDS).succeeded();
    tools.kubectl("create", "-f", RELEASED_CRDS).succeeded();
    tools.kubectl("wait", "--for=condition=Established", "-f", RELEASED_CRDS).succeeded();
    tools.kubectl("apply", "-f", OBJECTS).succeeded();
  }

  @AfterEach
  void upgradeTheCrds() {
    tools.kubectl("apply", "--server-side", "--force-conflicts", "-f", CRDS).succeeded();
  }

  @Test
  void theyOpenWholeAndStayInForce(Cluster cluster) {
    Workload borrower = Workload.named("guest", "borrower").gpus(1);
    Workload owner = Workload.named("owner", "asker").gpus(1).gang(2);
    cluster.create(
        FakeNode.named("n1").gpus(4).build(),
        FakeNode.named("vault").gpus(4).label("pool", "secure").build());
    String stored = specs();

    // The operator has upgraded the release, and has yet to apply the CRDs.
    cluster.berth().start();
    cluster.create(borrower.job(4));
    cluster.awaitRunning(borrower, 3);
    cluster.awaitRefused(borrower, 1, "its queue is at its maximum");

    upgradeTheCrds();
    cluster.create(owner.job(2));

    assertThat(cluster.awaitRunning(owner, 2))
        .allMatch(pod -> pod.getSpec().getNodeName().equals("n1"));
    assertThat(cluster.history().of(borrower, MARKED)).hasSize(1);
    assertThat(cluster.history().of(borrower, TERMINATING)).hasSize(1);
    tools.kubectl("wait", "--for=condition=Ready", "queues", "--all").succeeded();
    tools.kubectl("wait", "--for=condition=Accepted", "bres/nightly").succeeded();
    // A running Berth takes up the new kind.
    await()
        .untilAsserted(
            () ->
                assertThat(tools.kubectl("get", "records.berth.dev").succeeded())
                    .contains(".evictions."));
    assertThat(specs()).isEqualTo(stored).contains("maxShare", "Exclusive", "minRuntime", "24h");
  }

  private String specs() {
    return tools.kubectl("get", "-f", OBJECTS, "-o=jsonpath={.items[*].spec}").succeeded();
  }
}
