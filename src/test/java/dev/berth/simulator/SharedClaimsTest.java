package dev.berth.simulator;

import static dev.berth.simulator.Stories.MOMENT;
import static dev.berth.simulator.Stories.cluster;
import static dev.berth.simulator.Stories.owedGpus;
import static dev.berth.simulator.cluster.Workload.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Submitters;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.Needs;
import dev.berth.simulator.cluster.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A claim that several pods name has its devices for as long as any of them runs. */
class SharedClaimsTest {
  private static final List<String> TWO = List.of("large", "large");

  @Test
  void aPodThatSharesAClaimMovesOnlyWhereTheDevicesFit() {
    Consumer<Needs> shares = it -> it.sharedDevices("common", Gpus.claim(2, null));
    Workload first = deployment("team", "first", 1).cpu(1).needs(shares);
    Workload second = deployment("team", "second", 1).cpu(1).needs(shares);
    Submitters team = new Submitters(Set.of("team"), null, Set.of());

    View view =
        cluster(
                Nodes.named("n", 1).devices(TWO),
                Queue.named("team"),
                Queue.named("small").max(Workload.GPU, 1).submitters(team))
            .apply(Gpus.deviceClass(false))
            .submit(first)
            .runFor(MOMENT)
            .submit(second)
            .runFor(MOMENT)
            .label(second, Keys.QUEUE, "small")
            .runUntilQuiet()
            .view();

    assertThat(view.queue("small").usage().isEmpty()).isTrue();
  }

  @Test
  void podsThatShareAClaimMoveOneByOneUnderAMaximumThatHasRoomForIt() {
    Workload pair =
        deployment("team", "pair", 2)
            .cpu(1)
            .needs(it -> it.sharedDevices("common", Gpus.claim(2, null)));
    Submitters team = new Submitters(Set.of("team"), null, Set.of());

    View view =
        cluster(
                Nodes.named("n", 1).devices(TWO),
                Queue.named("team"),
                Queue.named("small").max(Workload.GPU, 2).submitters(team))
            .apply(Gpus.deviceClass(false))
            .submit(pair)
            .runFor(MOMENT)
            .label(pair, Keys.QUEUE, "small")
            .runUntilQuiet()
            .view();

    assertThat(view.queue("small").usage().cpuMillis()).isEqualTo(2_000);
    assertThat(view.queue("small").usage().get(Workload.GPU)).isEqualTo(2);
  }

  @Test
  void aReservationTakesASharedClaimFromAllItsPods() {
    Workload pair =
        deployment("lab", "pair", 2).needs(it -> it.sharedDevices("common", Gpus.claim(2, null)));

    View view =
        cluster(Nodes.named("n", 1).devices(TWO), owedGpus("owner", 2).bookable())
            .apply(Gpus.deviceClass(false))
            .submit(pair)
            .runFor(MOMENT)
            .apply(
                new Reservation("dawn", "owner", Resources.of(Workload.GPU, 2))
                    .opensIn(Duration.ofMinutes(9)))
            .runFor(Duration.ofMinutes(10))
            .view();

    assertThat(view.evictions()).hasSize(2);
    assertThat(view.running(pair)).isEmpty();
  }
}
