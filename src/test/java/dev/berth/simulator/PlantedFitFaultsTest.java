package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedCpu;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Volume;
import dev.berth.simulator.cluster.Watcher;
import dev.berth.simulator.cluster.Workload;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Each story keeps the promises, and breaks one once the planner is told a lie about fit. */
class PlantedFitFaultsTest {
  @Test
  void aHiddenPortCostsAUselessEviction() {
    Workload listener = deployment("owner", "listener", 1).cpu(1).needs(it -> it.hostPort(80));
    Workload asker = deployment("owner", "asker", 1).cpu(3).needs(it -> it.hostPort(80));
    UnaryOperator<Watcher> withoutPorts =
        feed ->
            new Watcher() {
              @Override
              public void putPod(PodInfo pod) {
                feed.putPod(
                    listener.owns(pod) ? pod.withSpec(pod.spec().with(Constraints.NONE)) : pod);
              }
            };
    Supplier<Simulation> cluster =
        () -> cluster(Nodes.named("n", 1).cpu(4), owedCpu("owner", 4_000));

    assertThat(reclaim(cluster.get(), listener, asker).evictions()).isEmpty();
    assertThatThrownBy(
            () -> reclaim(cluster.get().mislead(Change.Kind.POD, withoutPorts), listener, asker))
        .hasMessageContainingAll("promise 4", "which does not fit");
  }

  @Test
  void aHiddenAttachLimitCostsAUselessEviction() {
    Workload first =
        deployment("owner", "first", 1).cpu(1).needs(it -> it.volume(Volume.ofEachPod("a")));
    Workload asker =
        deployment("owner", "asker", 1).cpu(3).needs(it -> it.volume(Volume.ofEachPod("b")));
    Supplier<Simulation> cluster =
        () -> cluster(Nodes.named("n", 1).cpu(4).attaching(1), owedCpu("owner", 4_000));

    assertThat(reclaim(cluster.get(), first, asker).evictions()).isEmpty();
    assertThatThrownBy(
            () ->
                reclaim(
                    cluster.get().mislead(Change.Kind.CSI_NODE, feed -> new Watcher() {}),
                    first,
                    asker))
        .hasMessageContainingAll("promise 4", "which does not fit");
  }

  @Test
  void aDeviceOfTheWrongModelCostsAUselessEviction() {
    Workload first =
        deployment("owner", "first", 1).cpu(1).needs(it -> it.devices(Gpus.claim(1, "large")));
    Workload asker =
        deployment("owner", "asker", 1).cpu(3).needs(it -> it.devices(Gpus.claim(1, "large")));
    UnaryOperator<Watcher> allLarge =
        feed ->
            new Watcher() {
              @Override
              public void putDevices(DeviceFact fact) {
                feed.putDevices(Gpus.slice(fact.name(), List.of("large", "large"), 1));
              }
            };
    Supplier<Simulation> cluster =
        () ->
            cluster(
                    Nodes.named("n", 1).cpu(4).devices(List.of("large", "small")),
                    owedCpu("owner", 4_000))
                .apply(Gpus.deviceClass(false));

    assertThat(reclaim(cluster.get(), first, asker).evictions()).isEmpty();
    assertThatThrownBy(
            () -> reclaim(cluster.get().mislead(Change.Kind.SLICE, allLarge), first, asker))
        .hasMessageContainingAll("promise 4", "which does not fit");
  }

  @Test
  void aClaimThatIsTakenForSmallerPassesAMaximum() {
    Workload greedy = deployment("team", "greedy", 1).needs(it -> it.devices(Gpus.claim(2, null)));
    UnaryOperator<Watcher> smaller =
        feed ->
            new Watcher() {
              @Override
              public void putDevices(DeviceFact fact) {
                ResourceClaim claim = (ResourceClaim) fact;
                feed.putDevices(ResourceClaim.of(claim.id(), Gpus.claim(1, null), claim.owner()));
              }
            };
    Supplier<Simulation> cluster =
        () ->
            cluster(
                    Nodes.named("n", 1).devices(List.of("large", "large")),
                    Queue.named("team").max(Workload.GPU, 1))
                .apply(Gpus.deviceClass(false));

    assertThat(cluster.get().submit(greedy).runUntilQuiet().view().running(greedy)).isEmpty();
    assertThatThrownBy(
            () ->
                cluster
                    .get()
                    .mislead(Change.Kind.RESOURCE_CLAIM, smaller)
                    .submit(greedy)
                    .runUntilQuiet())
        .hasMessageContainingAll("promise 3", "starts while team uses");
  }

  /** A borrower takes the cpu that the asker needs, and the first workload what else it needs. */
  private static View reclaim(Simulation simulation, Workload first, Workload asker) {
    return simulation
        .submit(first)
        .submit(deployment("lab", "borrower", 1).cpu(3))
        .runFor(MOMENT)
        .submit(asker)
        .runUntilQuiet()
        .view();
  }
}
