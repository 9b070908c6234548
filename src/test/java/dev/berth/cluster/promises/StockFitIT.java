package dev.berth.cluster.promises;

import static dev.berth.cluster.BerthResource.queue;
import static dev.berth.cluster.PodHistory.Change.BOUND;
import static dev.berth.cluster.PodHistory.Change.CREATED;
import static dev.berth.cluster.PodHistory.Change.NOMINATED;
import static dev.berth.cluster.PodHistory.Change.RUNNING;
import static dev.berth.cluster.PodHistory.Change.TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.PodHistory;
import dev.berth.cluster.RealCluster;
import dev.berth.cluster.Workload;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pod that kube-scheduler alone would run also runs under Berth. */
@RealCluster
class StockFitIT {
  private static final String ZONE = "topology.kubernetes.io/zone";

  @Test
  void aPodThatToleratesTheCordonRunsOnTheOnlyNode(Cluster cluster) {
    Node node = FakeNode.named("n1").build();
    node.getSpec().setUnschedulable(true);
    Workload plain = Workload.named("lab", "plain").cpu("1");
    cluster.create(node, plain.pod());

    Pod pod = cluster.run(tolerating("unschedulable", Workload.named("lab", "repair").cpu("1")));

    assertThat(pod.getSpec().getNodeName()).isEqualTo("n1");
    cluster.awaitRefused(plain, 1, "unschedulable");
  }

  @Test
  void aNodeThatIsNotReadyTakesOnlyAPodThatToleratesThatForScheduling(Cluster cluster) {
    Node node = FakeNode.named("n1").build();
    // It has no taint as yet, so kube-scheduler offers it for any pod.
    node.getStatus().getConditions().get(0).setStatus("False");
    Workload plain = Workload.named("lab", "plain").cpu("1");
    cluster.create(node, plain.pod());

    cluster.run(tolerating("not-ready", tolerating("unreachable", Workload.named("lab", "cni"))));

    assertThat(cluster.awaitRefused(plain, 1, "berth: ").get(0).getSpec().getTolerations())
        .extracting(Toleration::getEffect)
        .containsExactly("NoExecute", "NoExecute");
    assertThat(cluster.history().of(plain, BOUND)).isEmpty();
  }

  /**
   * Each node gets several pods. kube-scheduler counts the nominees of the node that it tests and
   * of no other, so with all of them nominated every zone would look ahead of the rest.
   */
  @ParameterizedTest(name = "{1} pods on {2} nodes in {3} zones, as a gang: {0}")
  @CsvSource({"true, 240, 120, 6", "false, 36, 3, 3"})
  void manyPodsWithAHardSpreadAllStart(
      boolean asGang, int pods, int nodes, int zones, Cluster cluster) {
    Workload spread =
        Workload.named("lab", "spread-" + asGang)
            .cpu("1")
            .spec(
                pod ->
                    pod.addNewTopologySpreadConstraint()
                        .withMaxSkew(1)
                        .withTopologyKey(ZONE)
                        .withWhenUnsatisfiable("DoNotSchedule")
                        .withNewLabelSelector()
                        .addToMatchLabels("app", "spread-" + asGang)
                        .endLabelSelector()
                        .endTopologySpreadConstraint());
    cluster.createNodes(
        IntStream.range(0, nodes)
            .mapToObj(i -> FakeNode.named("n" + i).zone("z" + i % zones))
            .map(node -> node.cpu(Integer.toString(pods / nodes)).build())
            .toList());
    cluster.declare(queue("lab").max("cpu", 0));
    cluster.create((asGang ? spread.gang(pods) : spread).job(pods));
    cluster.history().await(spread, CREATED, pods);
    double lost = cluster.metrics().value("berth_holds_lost_total", "cause", "turned_down");

    cluster.declare(queue("lab").max("cpu", pods));

    cluster.history().await(spread, RUNNING, pods);
    assertThat(cluster.history().of(spread, NOMINATED)).isEmpty();
    assertThat(cluster.history().harmTo(spread)).isEmpty();
    assertThat(cluster.metrics().value("berth_holds_lost_total", "cause", "turned_down"))
        .isEqualTo(lost);
  }

  @Test
  void aTerminatingPodStillAttracts(Cluster cluster) {
    leaveTerminatingInZoneB(cluster);

    Pod pod = cluster.run(nearTheGroup(Workload.named("lab", "follower")));

    assertThat(pod.getSpec().getNodeName()).isEqualTo("b");
    assertThat(cluster.history().of(PodHistory.Change.EXITED)).isEmpty();
  }

  @Test
  void aGangIsNotTheFirstOfItsGroupWhileAnEarlierPodTerminates(Cluster cluster) {
    leaveTerminatingInZoneB(cluster);
    Workload gang = nearTheGroup(Workload.named("lab", "next")).label("group", "g").gang(2);

    cluster.createAll(gang.annotation("berth.dev/favored-nodes", "a").pods(2));

    assertThat(cluster.awaitRunning(gang, 2))
        .allMatch(pod -> pod.getSpec().getNodeName().equals("b"));
    assertThat(cluster.history().of(gang, NOMINATED)).noneMatch(it -> "a".equals(it.detail()));
  }

  private static void leaveTerminatingInZoneB(Cluster cluster) {
    cluster.createNodes(List.of(node("a").build(), node("b").build()));
    Workload old = Workload.named("lab", "old").label("group", "g").on("b").stopAfter("30s");
    cluster.client().resource(cluster.run(old)).delete();
    cluster.history().await(old, TERMINATING);
  }

  private static FakeNode node(String zone) {
    return FakeNode.named(zone).zone(zone);
  }

  private static Workload nearTheGroup(Workload workload) {
    return workload.spec(
        pod ->
            pod.withNewAffinity()
                .withNewPodAffinity()
                .addNewRequiredDuringSchedulingIgnoredDuringExecution()
                .withTopologyKey(ZONE)
                .withNewLabelSelector()
                .addToMatchLabels("group", "g")
                .endLabelSelector()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endPodAffinity()
                .endAffinity());
  }

  private static Workload tolerating(String condition, Workload workload) {
    return workload.spec(
        pod ->
            pod.addNewToleration()
                .withKey("node.kubernetes.io/" + condition)
                .withOperator("Exists")
                .withEffect("NoSchedule")
                .endToleration());
  }
}
