package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.policy;
import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.MARKED;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static dev.berth.sandbox.FakeNode.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cli.Cli;
import dev.berth.cluster.BerthResource;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.PodHistory.Entry;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A tenant reads the other queue's name, and never those of its pods, workloads or budgets. */
@RealCluster
class TenantNamesIT {
  private static final String ASKER = "apollo";
  private static final String VICTIM = "borealis";
  private static final String BUDGET = "cerberus";

  private final Workload asker = Workload.named("east", ASKER).gpus(1);
  private final Workload victim = Workload.named("west", VICTIM).gpus(1);
  private Cluster cluster;
  private PodHistory history;

  @BeforeEach
  void lendEveryGpu(Cluster cluster) {
    this.cluster = cluster;
    history = cluster.history();
    cluster.create(FakeNode.named("n1").gpus(4).build());
    cluster.declare(research().guarantee(GPU, 1), queue("vision").namespaces("west"));
    cluster.deploy(victim, 4);
  }

  @ParameterizedTest(name = "the asker is a gang: {0}")
  @ValueSource(booleans = {false, true})
  void anEvictionWithNotice(boolean gang) {
    cluster.declare(policy().eviction("notice", "2s"), research().guarantee(GPU, 2));
    cluster.create(gang ? asker.gang(2).job(2) : asker.pod());

    String askingPod = history.await(asker, BOUND).name();
    String evictedPod = history.await(victim, TERMINATING).name();
    assertThat(history.await(victim, MARKED).detail()).contains("research");
    assertThat(cluster.awaitEvent(victim, "Evicted")).contains("research");
    assertThat(cluster.awaitEvent(asker, "Evicting")).contains("vision");
    assertThat(why("west", evictedPod)).contains(ASKER);
    assertThat(why("east", askingPod)).contains(VICTIM);
    assertAudited("Evicted", evictedPod);
    assertNeitherReadsTheOthersNames();
  }

  @Test
  void whatObserveWouldEvict() {
    cluster.declare(policy().eviction("mode", "Observe"));
    cluster.create(asker.pod());

    cluster.awaitEvent(asker, "EvictionOff");
    assertThat(cluster.awaitEvent(victim, "WouldBeEvicted")).contains("research");
    assertThat(cluster.awaitEvent(asker, "WouldEvict")).contains("vision");
    assertThat(why("east", ASKER)).contains(VICTIM);
    assertAudited("WouldBeEvicted", VICTIM);
    assertNeitherReadsTheOthersNames();
  }

  @Test
  void aWaitForABudget() {
    var budget = victim.budget(4);
    budget.getMetadata().setName(BUDGET);
    cluster.create(budget);
    await()
        .until(
            () -> cluster.client().resource(budget).require().getStatus().getCurrentHealthy() == 4);
    cluster.probe();
    cluster.create(asker.pod());

    assertThat(cluster.awaitEvent(asker, "Budget")).contains("vision");
    assertThat(why("east", ASKER)).contains(BUDGET);
    Workload blocked = Workload.named("west", VICTIM + "-more").cpu("1");
    cluster.create(blocked.pod());
    cluster.awaitEvent(blocked, "BorrowingBlocked");
    assertNeitherReadsTheOthersNames();
  }

  @Test
  void aWaitForMinRuntime() {
    cluster.declare(research());
    cluster.create(asker.pod());

    assertThat(cluster.awaitEvent(asker, "MinRuntime")).contains("vision");
    assertThat(why("east", ASKER)).contains(VICTIM);
    assertNeitherReadsTheOthersNames();
  }

  private static BerthResource research() {
    return queue("research").namespaces("east");
  }

  private String why(String namespace, String pod) {
    return Cli.run(cluster, "why", "-n" + namespace, pod).output();
  }

  private void assertAudited(String kind, String victimName) {
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.berth().logTail(100).lines())
                    .anySatisfy(
                        line ->
                            assertThat(line)
                                .contains("{\"audit\":\"" + kind + "\"", victimName, ASKER)));
  }

  private void assertNeitherReadsTheOthersNames() {
    cluster.probe();
    assertThat(readableIn("east"))
        .noneMatch(text -> text.contains(VICTIM) || text.contains(BUDGET));
    assertThat(readableIn("west")).noneMatch(text -> text.contains(ASKER));
  }

  /** Its Events, and its pods as they are now and were at each change. */
  private List<String> readableIn(String namespace) {
    KubernetesClient client = cluster.client();
    List<HasMetadata> objects = new ArrayList<>();
    objects.addAll(client.v1().events().inNamespace(namespace).list().getItems());
    objects.addAll(client.pods().inNamespace(namespace).list().getItems());
    history.all().stream()
        .map(Entry::pod)
        .filter(pod -> pod.getMetadata().getNamespace().equals(namespace))
        .forEach(objects::add);
    return objects.stream().map(client.getKubernetesSerialization()::asJson).toList();
  }
}
