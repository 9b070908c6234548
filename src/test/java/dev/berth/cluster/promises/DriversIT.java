package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.kube.translate.Manifests;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The test stands in for each driver, and creates its executors once it runs. */
@RealCluster
class DriversIT {
  private static Workload spark(int number, String role) {
    return Workload.named("lab", "s" + number + "-" + role)
        .label("spark-app-selector", "spark-" + number)
        .label("spark-role", role)
        .cpu("1");
  }

  @Test
  void tenDriversThatStartTogetherLeaveRoomForExecutors(Cluster cluster) {
    cluster.createNamespace("lab");
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.declare(queue("lab").max("cpu", 6));
    List<Workload> drivers = IntStream.range(0, 10).mapToObj(i -> spark(i, "driver")).toList();
    drivers.forEach(driver -> cluster.create(driver.pod()));

    assertThat(cluster.awaitEvent(drivers.get(9), "DriverShare"))
        .contains("50% of queue lab, which is 3 cpu");
    for (int i = 0; i < 3; i++) {
      cluster.awaitRunning(drivers.get(i), 1);
      cluster.run(spark(i, "executor"));
    }

    cluster.client().resource(spark(0, "executor").pod()).delete();
    cluster.client().resource(drivers.get(0).pod()).delete();
    cluster.awaitRunning(drivers.get(3), 1);
    cluster.run(spark(3, "executor"));
    assertThat(drivers.subList(4, 10)).allMatch(driver -> cluster.running(driver).isEmpty());
  }

  @Test
  void roomIsKeptForTheExecutorsThatTheExampleDeclares(Cluster cluster) throws IOException {
    cluster.createNodes(FakeNode.racks(1, 1, node -> {}));
    cluster.declare(queue("default").max("cpu", 5));
    Path example = Path.of("deploy/examples/drivers/driver.yaml");
    cluster.create(Manifests.read(Files.readString(example), Pod.class));
    cluster.awaitRunning(Workload.named("default", "report"), 1);
    Workload other = Workload.named("default", "other").cpu("1");
    cluster.create(other.pod());
    assertThat(cluster.awaitEvent(other, "RoomForWorkers")).contains("2 still to come");

    Workload executors =
        Workload.named("default", "executor").label("spark-app-selector", "spark-report").cpu("2");
    cluster.createAll(executors.pods(2));
    cluster.awaitRunning(executors, 2);
    assertThat(cluster.running(other)).isEmpty();
  }

  @Test
  void aDriverIsEvictedLastAndTakesItsExecutorsWithIt(Cluster cluster) {
    cluster.createNamespace("lab");
    cluster.createNamespace("owner");
    cluster.createNodes(FakeNode.racks(1, 1, node -> node.gpus(3)));
    cluster.declare(queue("owner").guarantee(FakeNode.GPU, 3));
    Workload driver = spark(0, "driver").gpus(1);
    Workload large = spark(0, "executor").gpus(2);
    Workload small = Workload.named("lab", "small").label("spark-app-selector", "spark-0").cpu("1");
    List.of(driver, large, small).forEach(cluster::run);

    cluster.run(Workload.named("owner", "first").gpus(1));
    assertThat(cluster.running(large)).isEmpty();
    assertThat(cluster.running(driver)).hasSize(1);
    assertThat(cluster.running(small)).hasSize(1);

    cluster.run(Workload.named("owner", "second").gpus(2));
    assertThat(cluster.running(driver)).isEmpty();
    await().until(() -> cluster.running(small).isEmpty());
  }
}
